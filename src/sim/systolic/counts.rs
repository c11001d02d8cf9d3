//! Busy cells and buffer traffic, in closed form.

use super::{Dataflow, Fold, Moment, Phase, Plan};

/// Values that cross the array's edges, to or from the on-chip buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub activation_reads: u64,
    pub weight_reads: u64,
    /// Partial sums, read back so that a later fold can add to them.
    pub accumulator_reads: u64,
    /// The array writes only to the accumulators.
    pub writes: u64,
}

impl Traffic {
    pub fn reads(self) -> u64 {
        self.activation_reads + self.weight_reads + self.accumulator_reads
    }

    pub fn accesses(self) -> u64 {
        self.reads() + self.writes
    }
}

impl Plan {
    /// The held matrix crosses an edge once. The others cross again for each fold that needs them.
    pub fn traffic(&self) -> Traffic {
        let [m, n, k] = [self.m, self.n, self.k].map(|size| size as u64);
        let (down, across) = (self.folds_down(), self.folds() / self.folds_down());
        let [a_trips, b_trips, c_trips] = match self.dataflow {
            Dataflow::Weight => [across, 1, down],
            Dataflow::Output => [across, down, 1],
            Dataflow::Input => [1, across, down],
        };
        Traffic {
            activation_reads: m * k * a_trips,
            weight_reads: k * n * b_trips,
            accumulator_reads: m * n * (c_trips - 1),
            writes: m * n * c_trips,
        }
    }

    /// How many cells multiply in this cycle.
    pub fn busy(&self, moment: &Moment) -> usize {
        let Phase::Compute(tick) = moment.phase else { return 0 };
        let earlier = if self.overlaps() { moment.fold.index } else { 0 };
        let ticks = (tick..self.wave_cycles()).step_by(self.period());
        let waves = (0..=earlier).zip(ticks);
        waves.map(|(back, tick)| self.busy_in(&self.fold(moment.fold.index - back), tick)).sum()
    }

    fn busy_in(&self, fold: &Fold, tick: usize) -> usize {
        let in_row = |row: usize| {
            let other = if self.holds_sums() { row } else { self.skew[row] };
            let front = (tick + 1).saturating_sub(self.skew[row].max(other));
            let back = (tick + 1).saturating_sub(self.skew[row].min(other) + self.stream());
            front.min(fold.cols.len()).saturating_sub(back)
        };
        (0..fold.rows.len()).map(in_row).sum()
    }

    /// The first folds are the fullest, and a fold's count stops rising once every row is under
    /// way. Where several share the array, twice that many cover every mix of whole and cut tiles.
    pub fn peak_busy(&self) -> usize {
        let sharing = self.wave_cycles().div_ceil(self.period()) as u64;
        let folds = if self.overlaps() { self.folds().min(2 * sharing) } else { 1 };
        let rising = self.skew.iter().copied().fold(self.rows, usize::max) + self.cols;
        let last_start = (folds - 1) * self.period() as u64;
        let starts = (0..last_start).step_by(self.period());
        let early = starts.flat_map(|start| start..start + rising.min(self.period()) as u64);
        let ticks = early.chain(last_start..last_start + rising as u64);
        let cycles = ticks.map(|tick| self.cycles().min(self.load_cycles() as u64 + tick + 1));
        cycles.map(|cycle| self.busy(&self.moment(cycle))).max().unwrap_or(0)
    }
}
