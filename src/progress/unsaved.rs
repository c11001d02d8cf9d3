//! Kernels that the disk has refused. Each stays in memory, whatever screen is open, until a later
//! try succeeds.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Draft;
use crate::sync::lock;

/// Which of a draft's files a text is meant for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Purpose {
    /// The draft itself, which grew from this starter.
    Draft { starter: String },
    /// One of at most this many backups.
    Backup { most: usize },
    /// A backup, because newer work or a reset came while the text was put away.
    Superseded,
}

/// The file that a text was brought back from. It may be the only copy on any disk.
#[derive(Clone)]
pub(super) struct RescueFile {
    pub path: PathBuf,
    /// The text has not been edited since.
    pub is_current: bool,
}

impl RescueFile {
    /// With its folder. Another tutor may have been first.
    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
        let _ = self.path.parent().map(fs::remove_dir);
    }
}

#[derive(Clone)]
pub struct UnsavedDraft {
    pub draft: Draft,
    pub text: String,
    /// Why the last try failed.
    pub why: String,
    pub(super) purpose: Purpose,
    pub(super) rescue_file: Option<RescueFile>,
}

#[derive(Default)]
struct State {
    drafts: Vec<UnsavedDraft>,
    notices: Vec<String>,
}

/// Clones share one list.
#[derive(Clone, Default)]
pub struct UnsavedDrafts(Arc<Mutex<State>>);

impl UnsavedDraft {
    pub fn is_backup(&self) -> bool {
        !matches!(self.purpose, Purpose::Draft { .. })
    }

    fn is_text_of(&self, draft: &Draft) -> bool {
        !self.is_backup() && self.draft.path() == draft.path()
    }

    fn write(&mut self, notices: &mut Vec<String>) -> Result<()> {
        let is_rescued = self.rescue_file.as_ref().is_some_and(|file| file.is_current);
        if is_rescued && !self.is_backup() && !self.draft.may_take_older_text() {
            self.purpose = Purpose::Superseded;
        }
        let starter = match &self.purpose {
            Purpose::Superseded => return self.write_superseded(notices),
            Purpose::Backup { most } => return self.draft.back_up_among(*most, &self.text),
            Purpose::Draft { starter } => starter,
        };
        // To load such a change would drop the only copy of this text.
        if let Some(backup) = self.draft.set_aside_news()? {
            notices.push(format!(
                "The file changed while your code was unsaved. That version is now in {}",
                backup.display()
            ));
        }
        self.draft.save_edit(&self.text, starter, notices)
    }

    fn write_superseded(&self, notices: &mut Vec<String>) -> Result<()> {
        if !self.draft.holds(&self.text) && !self.draft.has_backup(&self.text) {
            let backup = self.draft.back_up(&self.text)?;
            notices.push(format!(
                "Your code for {} has changed since a version of it went unsaved. That older \
                 version is in {}",
                self.draft.name(),
                backup.display()
            ));
        }
        Ok(())
    }
}

impl UnsavedDrafts {
    pub fn is_empty(&self) -> bool {
        lock(&self.0).drafts.is_empty()
    }

    pub fn all(&self) -> Vec<UnsavedDraft> {
        lock(&self.0).drafts.clone()
    }

    /// What belongs in this draft's file and has not reached it.
    pub fn of(&self, draft: &Draft) -> Option<UnsavedDraft> {
        lock(&self.0).drafts.iter().find(|unsaved| unsaved.is_text_of(draft)).cloned()
    }

    /// Saves the text, or else keeps it.
    pub fn save(&self, draft: &mut Draft, text: &str, starter: &str) -> Result<()> {
        let state = &mut *lock(&self.0);
        let Some(index) = state.drafts.iter().position(|unsaved| unsaved.is_text_of(draft)) else {
            let saved = draft.save_edit(text, starter, &mut state.notices);
            if let Err(error) = &saved {
                state.keep(draft, text, Purpose::Draft { starter: starter.to_owned() }, error);
            }
            return saved;
        };
        let mut unsaved = state.drafts.remove(index);
        if let Some(file) = &mut unsaved.rescue_file {
            file.is_current &= unsaved.text == text;
        }
        text.clone_into(&mut unsaved.text);
        let saved = state.try_again(&mut unsaved);
        *draft = unsaved.draft;
        saved
    }

    /// Keeps a text that could not be made one of the draft's `most` backups.
    pub fn keep_backup(&self, draft: &Draft, text: &str, most: usize, error: &anyhow::Error) {
        lock(&self.0).keep(draft, text, Purpose::Backup { most }, error);
    }

    pub(super) fn add(&self, unsaved: UnsavedDraft) {
        let drafts = &mut lock(&self.0).drafts;
        // Two tutors can each leave a text for one file. The earlier becomes a backup.
        if !unsaved.is_backup()
            && let Some(earlier) = drafts.iter_mut().find(|it| it.is_text_of(&unsaved.draft))
        {
            earlier.purpose = Purpose::Superseded;
        }
        drafts.push(unsaved);
    }

    pub fn retry(&self) {
        let state = &mut *lock(&self.0);
        for mut unsaved in std::mem::take(&mut state.drafts) {
            // A failure puts it back in the list, with the reason.
            let _ = state.try_again(&mut unsaved);
        }
    }

    /// What later tries have done that the learner should hear of.
    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0).notices)
    }
}

impl State {
    fn keep(&mut self, draft: &Draft, text: &str, purpose: Purpose, error: &anyhow::Error) {
        let (draft, text, why) = (draft.clone(), text.to_owned(), format!("{error:#}"));
        self.drafts.push(UnsavedDraft { draft, text, why, purpose, rescue_file: None });
    }

    fn try_again(&mut self, unsaved: &mut UnsavedDraft) -> Result<()> {
        let saved = unsaved.write(&mut self.notices);
        match &saved {
            Ok(()) if unsaved.is_backup() => {}
            Ok(()) => {
                self.notices.push(format!("Your code for {} is now saved.", unsaved.draft.name()));
            }
            Err(error) => {
                self.drafts.push(UnsavedDraft { why: format!("{error:#}"), ..unsaved.clone() });
            }
        }
        if let (Ok(()), Some(file)) = (&saved, &unsaved.rescue_file) {
            file.remove();
        }
        saved
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Language;
    use crate::progress::StepKey;

    #[test]
    fn a_change_to_the_file_does_not_displace_an_unsaved_text_and_is_kept_too() {
        let dir = tempfile::tempdir().unwrap();
        let key = StepKey { course: "c".into(), lesson: "l".into(), step: "s".into() };
        let (mut draft, unsaved) =
            (Draft::new(dir.path(), &key, Language::Wgsl), UnsavedDrafts::default());
        fs::create_dir_all(draft.path()).unwrap();
        assert!(unsaved.save(&mut draft, "ours", "starter").is_err());
        unsaved.retry();
        assert_eq!(unsaved.of(&draft).unwrap().text, "ours");

        fs::remove_dir(draft.path()).unwrap();
        fs::write(draft.path(), "theirs").unwrap();
        unsaved.retry();
        assert!(unsaved.is_empty());
        assert_eq!(fs::read_to_string(draft.path()).unwrap(), "ours");
        assert!(draft.has_backup("theirs"));
        assert!(unsaved.take_notices()[0].contains("s.backup-1.wgsl"));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_stays_when_a_change_to_its_file_is_set_aside() {
        let dir = tempfile::tempdir().unwrap();
        let key = StepKey { course: "c".into(), lesson: "l".into(), step: "s".into() };
        let (mut draft, unsaved) =
            (Draft::new(dir.path(), &key, Language::Wgsl), UnsavedDrafts::default());
        fs::create_dir_all(draft.path()).unwrap();
        assert!(unsaved.save(&mut draft, "ours", "starter").is_err());

        let project = dir.path().join("project.wgsl");
        fs::write(&project, "theirs").unwrap();
        fs::remove_dir(draft.path()).unwrap();
        std::os::unix::fs::symlink(&project, draft.path()).unwrap();
        unsaved.retry();
        assert!(draft.path().is_symlink() && draft.has_backup("theirs"));
        assert_eq!(fs::read_to_string(project).unwrap(), "ours");
    }
}
