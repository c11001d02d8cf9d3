//! Steps one warp of a kernel forwards and backwards, through a recorded trace of its workgroup.

use serde::{Deserialize, Serialize};

/// Where the debugger opens. If the run has no such place, it opens at the beginning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    Beginning,
    FirstFinding,
    /// The costliest visit to this line.
    CostliestLine(usize),
    /// The last write to this scalar of a buffer.
    Output {
        buffer: String,
        index: usize,
    },
}
