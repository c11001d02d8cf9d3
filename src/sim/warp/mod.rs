//! Runs WGSL in 32-lane lockstep, counting what it costs and finding what is unsafe.

mod counters;
mod finding;
pub mod ops;

mod trace;

pub use counters::Counters;
pub use finding::{Finding, FindingKind, Thread};
pub use trace::{Access, Step, StepKind, Trace, Variable};
