//! The debugger for C: plain variables, and what a core's cache and predictor did at each step.

mod cache;
mod events;
mod keys;
mod names;
#[cfg(test)]
mod tests;
pub mod view;
