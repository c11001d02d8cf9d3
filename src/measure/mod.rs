//! Timing work, saying how far to trust the result, and describing the machine that it ran on.

mod gap;
pub mod host;
pub mod limits;
mod noise;
mod sampler;
mod timing;
mod too_large;
mod topology;
mod usage;

pub use gap::Gap;
pub use noise::{Load, add_warning, warn_of_crowding};
pub use sampler::{LEAST_CALLS, take_turns, take_turns_within, time, time_in_turns};
pub use timing::Timing;
pub use too_large::TooLarge;
pub use usage::Usage;
