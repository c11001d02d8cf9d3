//! A systolic array computing C = A × B, register by register.
//!
//! `Plan` is the timetable, in closed form for any size. `Job` adds the matrices and says what
//! enters at the edges. `Array` moves the values. The timing follows SCALE-Sim, except that
//! shifting results out of an output-stationary array is counted.

mod array;
mod job;
mod plan;
#[cfg(test)]
mod tests;

pub use array::{Array, Cell};
pub use job::{Job, Term};
pub use plan::{Dataflow, Fold, Moment, Phase, Plan, Stage};

pub use super::matrix::{Matrix, Spot};
