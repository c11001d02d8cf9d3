//! What a graph compiler does: fusion drawn and then run for real, and a cache of shapes.

mod cache;
mod fusion;
mod race;
mod wgsl;

pub use cache::LAB as CACHE;
pub use fusion::LAB as FUSION;
pub use race::LAB;

use super::{Kind, Param};

const OPS: Param = Param::new(
    "ops",
    Kind::Text { longest: 60 },
    "scale bias relu skip",
    "up to 6 of scale, bias, relu, skip, custom",
);
