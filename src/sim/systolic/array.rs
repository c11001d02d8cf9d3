//! The registers. A cell sees only its neighbours to the left and above, and the clock.

use std::sync::Arc;

use super::{Fold, Job, Phase, Spot};
use crate::sim::replay::Step;

/// A number or nothing. Nothing is a NaN, so that a whole row updates in vector instructions.
#[derive(Clone, Copy, Debug)]
struct Register(f32);

impl Register {
    const EMPTY: Register = Register(f32::NAN);

    fn holding(value: Option<f32>) -> Register {
        value.map_or(Register::EMPTY, Register)
    }

    fn get(self) -> Option<f32> {
        (!self.0.is_nan()).then_some(self.0)
    }

    fn add(&mut self, other: Register) {
        let base = if self.0.is_nan() { 0.0 } else { self.0 };
        self.0 = if other.0.is_nan() { self.0 } else { base + other.0 };
    }
}

/// One cell's registers at the end of a cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// Came from the left, and moves right.
    pub input: Option<f32>,
    /// Came from above. It stays, unless the array is output-stationary.
    pub weight: Option<f32>,
    /// Includes this cycle's product.
    pub sum: Option<f32>,
}

impl Cell {
    /// What the cell multiplied in this cycle, if it was busy.
    pub fn factors(self) -> Option<(f32, f32)> {
        self.input.zip(self.weight)
    }
}

#[derive(Clone, Debug)]
pub struct Array {
    job: Arc<Job>,
    cycle: u64,
    inputs: Vec<Register>,
    weights: Vec<Register>,
    sums: Vec<Register>,
    /// C, in the accumulators under the array, which add up the folds.
    outputs: Vec<Register>,
}

impl Array {
    pub fn new(job: Arc<Job>) -> Array {
        let empty = vec![Register::EMPTY; job.plan.cells()];
        let outputs = vec![Register::EMPTY; job.plan.m * job.plan.n];
        Array { job, cycle: 0, inputs: empty.clone(), weights: empty.clone(), sums: empty, outputs }
    }

    pub fn job(&self) -> &Arc<Job> {
        &self.job
    }

    /// The cycles that have run.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    pub fn cell(&self, (row, col): Spot) -> Cell {
        let at = row * self.job.plan.cols + col;
        let (input, weight) = (self.inputs[at].get(), self.weights[at].get());
        Cell { input, weight, sum: self.sums[at].get() }
    }

    /// What has reached an entry of C so far.
    pub fn output(&self, (i, j): Spot) -> Option<f32> {
        self.outputs[i * self.job.plan.n + j].get()
    }

    pub fn busy(&self) -> usize {
        let pairs = self.inputs.iter().zip(&self.weights);
        pairs.filter(|(input, weight)| !(input.0 * weight.0).is_nan()).count()
    }

    /// How many entries of C differ from the product.
    pub fn wrong_outputs(&self) -> usize {
        let plan = &self.job.plan;
        let spots = (0..plan.m).flat_map(|i| (0..plan.n).map(move |j| (i, j)));
        spots.filter(|&spot| self.output(spot).unwrap_or(0.0) != self.job.expected(spot)).count()
    }

    fn compute(&mut self, fold: &Fold, tick: usize) {
        let (job, cols) = (&*self.job, self.job.plan.cols);
        // Whatever wraps round from the end of a row is overwritten at the left edge.
        self.inputs.copy_within(..job.plan.cells() - 1, 1);
        for row in 0..job.plan.rows {
            self.inputs[row * cols] = Register::holding(job.left_edge(fold, row, tick));
        }
        if job.plan.holds_sums() {
            shift_down(&mut self.weights, cols, |col| {
                job.top_edge(fold, col, Phase::Compute(tick))
            });
        } else {
            let starts = |col| col < fold.cols.len() && job.place_in_stream(tick, col).is_some();
            shift_down(&mut self.sums, cols, |col| starts(col).then_some(0.0));
        }
        for ((sum, input), weight) in self.sums.iter_mut().zip(&self.inputs).zip(&self.weights) {
            sum.add(Register(input.0 * weight.0));
        }
    }

    fn collect(&mut self, fold: &Fold, phase: Phase) {
        let plan = &self.job.plan;
        for (col, sum) in self.sums[plan.cells() - plan.cols..].iter().enumerate() {
            if let Some((i, j)) = self.job.destination(fold, col, phase) {
                self.outputs[i * plan.n + j].add(*sum);
            }
        }
    }
}

fn shift_down(registers: &mut [Register], cols: usize, top: impl Fn(usize) -> Option<f32>) {
    registers.copy_within(..registers.len() - cols, cols);
    for (col, register) in registers[..cols].iter_mut().enumerate() {
        *register = Register::holding(top(col));
    }
}

impl Step for Array {
    fn step(&mut self) -> bool {
        if self.cycle == self.job.plan.cycles() {
            return false;
        }
        self.cycle += 1;
        let moment = self.job.plan.moment(self.cycle);
        let (fold, phase, cols) = (&moment.fold, moment.phase, self.job.plan.cols);
        if moment.offset == 0 {
            self.sums.fill(Register::EMPTY);
        }
        if moment.offset == 0 || phase == Phase::Unload(0) {
            self.inputs.fill(Register::EMPTY);
            self.weights.fill(Register::EMPTY);
        }
        match phase {
            Phase::Load(_) => {
                shift_down(&mut self.weights, cols, |col| self.job.top_edge(fold, col, phase));
            }
            Phase::Compute(tick) => {
                self.compute(fold, tick);
                self.collect(fold, phase);
            }
            Phase::Unload(_) => {
                self.collect(fold, phase);
                shift_down(&mut self.sums, cols, |_| None);
            }
        }
        true
    }

    fn bytes(&self) -> usize {
        (3 * self.sums.len() + self.outputs.len()) * size_of::<Register>()
    }
}
