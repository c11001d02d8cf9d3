//! Unsaved kernels between one run and the next. They wait in the system's temporary folder, which
//! is often on another disk, because after a hang-up there is no terminal to print them on.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::draft::Contents;
use super::unsaved::{Purpose, RescueFile, UnsavedDraft};
use super::{Draft, Journal, StepKey, UnsavedDrafts};
use crate::files::{is_private_folder, new_private_folder, save_secret};
use crate::kernel::Language;

/// Each kernel has a folder to itself, with this one file. Release 0.1 looks only for the first
/// name, and so does not take CUDA or C for WGSL.
fn file_name(language: Language) -> &'static str {
    match language {
        Language::Wgsl => "kernel.json",
        Language::Cuda => "kernel.cu.json",
        Language::C => "kernel.c.json",
    }
}

#[derive(Serialize, Deserialize)]
struct Rescued {
    key: StepKey,
    text: String,
    purpose: Purpose,
    /// What the draft's file held, so that work done on it since is noticed.
    seen: Option<Contents>,
    /// The time of the lesson's latest reset, so that another is noticed.
    reset: Option<u64>,
    put_away: SystemTime,
}

/// The rescued kernels of one data folder.
pub struct Rescue {
    data_dir: PathBuf,
    temporary_dir: PathBuf,
    /// The rest of a folder's name is random, so that no other account can take it first.
    prefix: String,
}

impl Rescue {
    /// Touches nothing on the disk.
    pub fn new(data_dir: &Path, temporary_dir: &Path) -> Rescue {
        let place = std::path::absolute(data_dir).unwrap_or_else(|_| data_dir.to_owned());
        let hash = xxhash_rust::xxh3::xxh3_64(place.as_os_str().as_encoded_bytes());
        Rescue {
            data_dir: data_dir.to_owned(),
            temporary_dir: temporary_dir.to_owned(),
            prefix: format!("hwtutor-unsaved-{hash:016x}-"),
        }
    }

    pub fn put_away(&self, unsaved: &UnsavedDrafts, journal: &Journal) -> Result<()> {
        for UnsavedDraft { draft, text, purpose, rescue_file, .. } in unsaved.all() {
            if rescue_file.as_ref().is_some_and(|file| file.is_current && file.path.exists()) {
                continue;
            }
            let (key, put_away) = (draft.key().clone(), SystemTime::now());
            let file = file_name(draft.language());
            let reset = journal.latest_reset_of_lesson(&key);
            let rescued = Rescued { key, text, purpose, seen: draft.seen, reset, put_away };
            let folder = new_private_folder(&self.temporary_dir, &self.prefix)?;
            save_secret(&folder.path().join(file), &serde_json::to_vec(&rescued)?)?;
            let _ = folder.keep();
            if let Some(outdated) = rescue_file {
                outdated.remove();
            }
        }
        Ok(())
    }

    /// Adds whatever was put away to `unsaved`, and tries to save it. A kernel's file stays until
    /// that succeeds, or until a later text is put away.
    pub fn bring_back(&self, unsaved: &UnsavedDrafts, journal: &Journal) {
        for (path, language, Rescued { key, text, mut purpose, seen, reset, .. }) in self.find() {
            if journal.latest_reset_of_lesson(&key) > reset {
                purpose = Purpose::Superseded;
            }
            let draft = Draft::new(&self.data_dir, &key, language).having_seen(seen);
            let rescue_file = Some(RescueFile { path, is_current: true });
            unsaved.add(UnsavedDraft { draft, text, purpose, rescue_file, why: String::new() });
        }
        unsaved.retry();
    }

    /// The oldest comes first. A file that cannot be read is left where it is.
    fn find(&self) -> Vec<(PathBuf, Language, Rescued)> {
        let mut found = Vec::new();
        for entry in fs::read_dir(&self.temporary_dir).into_iter().flatten().flatten() {
            let has_prefix = entry.file_name().to_string_lossy().starts_with(&self.prefix);
            if !has_prefix || !is_private_folder(&entry.path()) {
                continue;
            }
            for language in Language::ALL {
                let path = entry.path().join(file_name(language));
                let bytes = fs::read(&path).unwrap_or_default();
                if let Ok(rescued) = serde_json::from_slice::<Rescued>(&bytes)
                    && rescued.key.check().is_ok()
                {
                    found.push((path, language, rescued));
                }
            }
        }
        found.sort_by_key(|(.., rescued)| rescued.put_away);
        found
    }
}
