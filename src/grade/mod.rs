//! Judging a kernel. Verdicts rest on the simulator alone, so they are the same on every host.

mod account;
mod exercise;
mod result;

pub use exercise::{Budget, Exercise, KnownWrong, Verdict};
pub use result::{Difference, Grade, Mismatch, Spending};
