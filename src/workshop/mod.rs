//! Hosting a room of learners. `docs/workshop.md` is the run-book.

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
