//! Timing work, saying how far to trust the result, and describing the machine that it ran on.

pub mod host;
mod noise;
mod sampler;
mod timing;
mod usage;

pub use noise::{Load, add_warning, noise_warning, warn_of_crowding};
pub use sampler::{time, time_best, time_reported};
pub use timing::Timing;
pub use usage::Usage;
