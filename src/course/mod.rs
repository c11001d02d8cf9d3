//! From TOML to a validated course.

mod condition;
mod model;

pub use condition::Condition;
pub use model::*;
