//! Hosting a room of learners. `docs/workshop.md` is the run-book.

pub mod attendance;
#[cfg(unix)]
pub mod capacity;
pub mod class;

pub mod control;

pub mod layout;

#[cfg(unix)]
pub mod queue;

pub mod roster;

pub mod board;
#[cfg(unix)]
pub use crate::worker::socket;

#[cfg(unix)]
pub mod class_folder;

pub mod presence;

/// Every learner in a workshop is told this.
pub const WHAT_THE_INSTRUCTOR_SEES: &str = "The instructor can see your name, the step you are on, \
    your answers, predictions, results and errors, the hints you take and your drafts of code.";
#[cfg(unix)]
pub mod server;
