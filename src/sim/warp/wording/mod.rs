//! Findings as sentences that teach, one for each distinct fault.

mod addresses;
mod control;
pub mod for_c;
mod parts;
mod races;
mod undefined;

pub use addresses::{blame_select, misaligned, out_of_bounds, uninitialised};
pub use control::{Absence, assertion, divergent_barrier, divergent_warp_barrier, step_limit};
pub use parts::{Accessed, Actor, is_new};
pub use races::{Clash, race, race_lines};
pub use undefined::{LaneAbsence, absent_lane, bad_mask, skipped_barrier};
