//! A plan with its matrices: what the buffers feed to the array's edges, and where results go.

use super::{Dataflow, Fold, Matrix, Phase, Plan, Spot};

#[derive(Clone, Debug)]
pub struct Job {
    pub plan: Plan,
    pub a: Matrix,
    pub b: Matrix,
}

/// One multiply-add of an output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub cycle: u64,
    /// The value from the left, then the other. Absent when a wrong skew leaves a gap.
    pub factors: Option<(f32, f32)>,
}

impl Job {
    /// The value that enters `row` from the left in this tick of computing.
    pub fn left_edge(&self, fold: &Fold, row: usize, tick: usize) -> Option<f32> {
        let down = fold.rows.clone().nth(row)?;
        let time = self.place_in_stream(tick, self.plan.skew[row])?;
        Some(match self.plan.dataflow {
            Dataflow::Weight => self.a[(time, down)],
            Dataflow::Output => self.a[(down, time)],
            Dataflow::Input => self.b[(down, time)],
        })
    }

    /// The operand that enters `col` from above. A tile is loaded bottom row first.
    pub fn top_edge(&self, fold: &Fold, col: usize, phase: Phase) -> Option<f32> {
        match phase {
            Phase::Load(tick) => self.held(fold, (self.plan.rows.checked_sub(tick + 1)?, col)),
            Phase::Compute(tick) if self.plan.holds_sums() => {
                Some(self.b[(self.place_in_stream(tick, col)?, fold.cols.clone().nth(col)?)])
            }
            _ => None,
        }
    }

    fn held(&self, fold: &Fold, (row, col): Spot) -> Option<f32> {
        let (down, across) = (fold.rows.clone().nth(row)?, fold.cols.clone().nth(col)?);
        match self.plan.dataflow {
            Dataflow::Weight => Some(self.b[(down, across)]),
            Dataflow::Output => None,
            Dataflow::Input => Some(self.a[(across, down)]),
        }
    }

    pub(super) fn place_in_stream(&self, tick: usize, delay: usize) -> Option<usize> {
        tick.checked_sub(delay).filter(|time| *time < self.plan.stream())
    }

    /// The entry of C that takes whatever leaves the bottom of `col`. It goes by the clock alone,
    /// as hardware does, which is why a wrong skew gives a wrong product.
    pub fn destination(&self, fold: &Fold, col: usize, phase: Phase) -> Option<Spot> {
        let across = fold.cols.clone().nth(col)?;
        let last_row = self.plan.rows - 1;
        let time = |tick| self.place_in_stream(tick, last_row + col);
        match (self.plan.dataflow, phase) {
            (Dataflow::Weight, Phase::Compute(tick)) => Some((time(tick)?, across)),
            (Dataflow::Input, Phase::Compute(tick)) => Some((across, time(tick)?)),
            (_, Phase::Unload(tick)) => Some((fold.rows.clone().nth(last_row - tick)?, across)),
            _ => None,
        }
    }

    /// The multiply-adds that the array puts into an output, in order.
    pub fn terms(&self, output: Spot) -> impl Iterator<Item = Term> {
        (0..self.plan.k).map(move |term| {
            let (cycle, (row, col)) = self.plan.meeting(output, term);
            let moment = self.plan.moment(cycle);
            let factors = || {
                let Phase::Compute(tick) = moment.phase else { return None };
                let other = self.held(&moment.fold, (row, col));
                let other = other.unwrap_or_else(|| self.b[(term, output.1)]);
                Some((self.left_edge(&moment.fold, row, tick - col)?, other))
            };
            Term { cycle, factors: factors() }
        })
    }

    /// An entry of the product, by the definition.
    pub fn expected(&self, (i, j): Spot) -> f32 {
        (0..self.plan.k).map(|term| self.a[(i, term)] * self.b[(term, j)]).sum()
    }
}
