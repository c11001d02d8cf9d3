//! A CPU's core, as it would fare on what the interpreter does with a C function.
//! `docs/cpu.md` defines the model.

mod addresses;
mod cache;
mod contention;
mod costs;
mod mark;
mod model;
mod record;

pub use addresses::Array;
pub use cache::{L1_SETS, L1_WAYS, LINE_BYTES, Level};
pub use costs::Cost;
pub use mark::Mark;
pub use model::{HISTORY, Model};
pub use record::{Event, Record, RecordedStep, Totals, Touch};
