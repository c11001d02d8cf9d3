//! From TOML to a validated course.

mod chips;
mod condition;
mod expression;
mod fields;
mod folder;
mod kernel_step;
#[cfg(test)]
mod kernel_tests;
mod lab_step;
mod launch;
mod lesson;
mod load;
mod lookup;
mod model;
mod outline;
mod picture;
mod problem;
mod quiz;
#[cfg(test)]
mod shipped_tests;
mod template;
#[cfg(test)]
mod tests;

pub use condition::Condition;
pub use load::Loaded;
pub use model::*;
pub use problem::Problem;
