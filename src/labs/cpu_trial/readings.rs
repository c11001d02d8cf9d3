//! What this CPU made of a draft.

use serde::{Deserialize, Serialize};

use crate::labs::answers::Times;

#[derive(Serialize, Deserialize)]
pub struct Readings {
    pub times: Times,
    /// The draft has the very time of its twin, since the two were run as one.
    pub twin: Option<Twin>,
    pub is_over_budget: bool,
    /// The CPU's name.
    pub cpu: String,
    /// How many the launch asks for.
    pub wanted_cores: usize,
    pub cores: usize,
}

/// The exercise's own code that a draft is a copy of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Twin {
    Starter,
    Solution,
}
