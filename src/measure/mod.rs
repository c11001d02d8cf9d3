//! Timing work, saying how far to trust the result, and describing the machine that it ran on.

pub mod host;
mod noise;
mod sampler;
mod timing;

pub use noise::noise_warning;
pub use sampler::{time, time_reported};
pub use timing::Timing;
