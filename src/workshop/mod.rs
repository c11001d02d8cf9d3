//! Hosting a room of learners. `docs/workshop.md` is the run-book.

pub mod control;

pub mod layout;

pub mod roster;

#[cfg(unix)]
pub mod socket;
