//! What the adapter made of a kernel.

use serde::{Deserialize, Serialize};

use super::suspect::Suspect;
use crate::gpu::Feature;
use crate::grade::Mismatch;
use crate::kernel::Language;
use crate::labs::answers::Times;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Readings {
    /// The conditions say why.
    NotTried,
    Refused {
        launch: String,
        said: String,
        lacks: Option<Feature>,
    },
    Differs {
        launch: String,
        mismatch: Mismatch,
        suspect: Suspect,
        #[serde(default)]
        language: Language,
    },
    Agrees(Timed),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timed {
    NoLargeLaunch,
    NotOnSoftware,
    Failed(String),
    Times(Times),
}
