//! The way through the interpreter for C, which has one lane and a model of a CPU beside it.
//!
//! The registers, the mask stack, the memory and each operation's meaning are those of any warp.
//! Only the loops over lanes are left out, and what is rare goes to `execute` as it is.

mod accesses;
mod late_steps;
mod operations;
mod plan;
mod recording;
mod run;

pub use plan::Core;
