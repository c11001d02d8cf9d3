//! Running labs: in this process, in a child that speaks JSON lines, or through a room's queue.

mod child;
mod handler;
#[cfg(unix)]
pub mod keeper;
mod launch;
#[cfg(unix)]
pub mod launcher;
mod pipes;
mod protocol;
mod runner;
mod serve;
mod simulation;
#[cfg(unix)]
pub mod socket;
mod tail;
#[cfg(all(test, unix))]
mod tests;
#[cfg(unix)]
pub mod ticket;

pub use child::{PATIENCE, own_program};
pub use launch::{AdapterRun, CpuRun, run_on_adapter, run_on_cpu};
pub use protocol::{Remarks, Reply, Request, Subject, encode, receive};
pub use runner::{Runner, Workers, ask, run_to_end};
pub use serve::serve;
pub use simulation::Simulation;
