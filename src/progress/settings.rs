//! Choices that outlast a run, in one small file that is replaced whole.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::files::replace_file;
use crate::kernel::Language;
use crate::model::chips::Chips;
use crate::model::gpu::Gpu;

const FILE: &str = "settings.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub track: Option<String>,
    /// Whether a seat draws in ASCII, once the learner has said if the boxes look right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ascii: Option<bool>,
    /// Whether the learner has read a seat's welcome.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub welcomed: bool,
    /// The id of the language that the learner chose for kernels. It is text, so that one from a
    /// later release does not make the whole file unreadable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// The exercises that have been switched to another language, by `course/lesson/step`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub switched: BTreeMap<String, String>,
    /// The id of the GPU on which times are modelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chip: Option<String>,
    /// Keys of a later release, kept as they are.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

impl Settings {
    /// The defaults if the file is missing or damaged: it holds nothing that cannot be chosen again.
    pub fn read(dir: &Path) -> Settings {
        let bytes = std::fs::read(dir.join(FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn chosen_language(&self) -> Option<Language> {
        Language::of_id(self.language.as_deref()?).filter(|it| Language::FOR_GPU.contains(it))
    }

    /// The id of the chosen GPU, or of the usual one if `chips` cannot model that.
    pub fn chosen_chip(&self, chips: &Chips) -> String {
        let gpu = self.chip.as_deref().and_then(|id| Gpu::find(chips, id).ok());
        gpu.map_or_else(|| Gpu::USUAL_ID.to_owned(), |gpu| gpu.id)
    }

    pub fn write(&self, dir: &Path) -> Result<()> {
        replace_file(&dir.join(FILE), &serde_json::to_vec_pretty(self)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_keeps_the_keys_of_a_later_release() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join(FILE), r#"{"later": 1, "language": "zig"}"#).unwrap();
        let changed = Settings { track: Some("taster".into()), ..Settings::read(dir.path()) };
        changed.write(dir.path()).unwrap();
        let settings = Settings::read(dir.path());
        assert_eq!(settings.track.as_deref(), Some("taster"));
        assert_eq!(settings.unknown["later"], 1);
        assert_eq!((settings.language.as_deref(), settings.chosen_language()), (Some("zig"), None));
    }
}
