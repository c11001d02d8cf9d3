//! Tests of the real binary. They form one crate, so that it is linked once.

mod chips;
mod command_line;
mod differential;
mod docs;
#[cfg(unix)]
mod exercise;
mod exercises;
mod grade;
#[cfg(unix)]
mod journey;
mod kernel;
mod peers;
mod progress;
mod services;
mod support;
#[cfg(unix)]
mod terminal;
