//! A learner's kernel, kept as an ordinary file that any editor may change.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::StepKey;
use crate::files::replace_file;
use crate::kernel::{Language, MOST_SOURCE_BYTES, decode, decode_noting_damage};

/// Reading stops here, well past what a kernel takes in any encoding.
const MOST_FILE_BYTES: u64 = 4 * MOST_SOURCE_BYTES as u64;

/// The bytes of a file, or why it could not be read.
pub(super) type Contents = Result<Vec<u8>, String>;

/// How much of the file has no copy in the editor.
#[derive(Clone, Copy, PartialEq)]
enum Loss {
    Nothing,
    /// They are in another encoding.
    SomeLetters,
    /// It is too large, or is not text.
    Everything,
}

#[derive(Clone)]
pub struct Draft {
    key: StepKey,
    language: Language,
    path: PathBuf,
    /// What was last found in the file or put there.
    pub(super) seen: Option<Contents>,
    loss: Loss,
}

impl Draft {
    /// Touches nothing on the disk.
    pub fn new(data_dir: &Path, key: &StepKey, language: Language) -> Draft {
        let folder = data_dir.join("drafts").join(&key.course).join(&key.lesson);
        let path = folder.join(format!("{}.{}", key.step, language.extension()));
        Draft { key: key.clone(), language, path, seen: None, loss: Loss::Nothing }
    }

    /// As an earlier tutor left it.
    pub(super) fn having_seen(mut self, seen: Option<Contents>) -> Draft {
        // That tutor has reported any fault.
        let _ = self.take_in(seen);
        self
    }

    pub fn key(&self) -> &StepKey {
        &self.key
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// Its step, for a message. A step may have two drafts, so the one in CUDA says so.
    pub fn name(&self) -> String {
        match self.language {
            Language::Wgsl | Language::C => self.key.to_string(),
            Language::Cuda => format!("{} in CUDA", self.key),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's text, if someone else has changed it. A fault is reported once.
    pub fn news(&mut self) -> Result<Option<String>> {
        let found = self.contents();
        if found == self.seen {
            return Ok(None);
        }
        self.take_in(found).with_context(|| {
            format!("cannot use {}, which your next edit will set aside", self.path.display())
        })
    }

    fn take_in(&mut self, found: Option<Contents>) -> Result<Option<String>> {
        (self.seen, self.loss) = (found.clone(), Loss::Nothing);
        let Some(bytes) = found else { return Ok(None) };
        self.loss = Loss::Everything;
        let (text, is_damaged) = decode_noting_damage(&bytes.map_err(anyhow::Error::msg)?)?;
        ensure!(!text.contains('\0'), "it holds a zero byte, so it is not text");
        ensure!(text.len() <= MOST_SOURCE_BYTES, "it is over {MOST_SOURCE_BYTES} bytes long");
        self.loss = if is_damaged { Loss::SomeLetters } else { Loss::Nothing };
        Ok(Some(text))
    }

    /// Whether the text that was last taken in has U+FFFD in place of some of the file's bytes.
    pub fn has_lost_letters(&self) -> bool {
        self.loss == Loss::SomeLetters
    }

    pub(super) fn holds(&self, text: &str) -> bool {
        self.contents() == Some(Ok(text.into()))
    }

    /// Whether a text from an earlier run can be saved without undoing anything done since, and
    /// without replacing a link.
    pub(super) fn may_take_older_text(&self) -> bool {
        match self.path.symlink_metadata() {
            Ok(found) if found.is_symlink() => {
                self.path.is_file() && self.loss != Loss::Everything && self.contents() == self.seen
            }
            // A folder that is out of reach says nothing about its file, and the save will fail.
            Err(error) if error.kind() != ErrorKind::NotFound => true,
            _ => self.contents() == self.seen,
        }
    }

    fn contents(&self) -> Option<Contents> {
        self.path.is_file().then(|| read(&self.path).map_err(|error| error.to_string()))
    }

    /// Makes a backup of the file in place of taking it in, if someone else has changed it.
    pub(super) fn set_aside_news(&mut self) -> Result<Option<PathBuf>> {
        match self.contents() {
            Some(found) if Some(&found) != self.seen.as_ref() => {
                let is_usable = self.clone().take_in(Some(found.clone())).is_ok();
                if !(is_usable && self.path.is_symlink()) {
                    return self.set_aside().map(Some);
                }
                // A copy, so that the link stays in its place.
                let backup = self.back_up(found.as_deref().unwrap_or_default())?;
                (self.seen, self.loss) = (Some(found), Loss::Nothing);
                Ok(Some(backup))
            }
            _ => Ok(None),
        }
    }

    /// Keeps the file's own bytes, if its text lacks some of them.
    fn back_up_lost_letters(&mut self) -> Result<Option<PathBuf>> {
        let (Loss::SomeLetters, Some(Ok(bytes))) = (self.loss, &self.seen) else { return Ok(None) };
        let backup = self.back_up(bytes)?;
        self.loss = Loss::Nothing;
        Ok(Some(backup))
    }

    /// A rename, which needs no room on the disk.
    fn set_aside(&mut self) -> Result<PathBuf> {
        let backup = self.free_backup_path();
        fs::rename(&self.path, &backup)
            .with_context(|| format!("cannot set {} aside", self.path.display()))?;
        (self.seen, self.loss) = (None, Loss::Nothing);
        Ok(backup)
    }

    /// Call `news` first, so that a save from elsewhere is not replaced unseen.
    pub fn save(&mut self, text: &str) -> Result<()> {
        if self.loss == Loss::Everything && self.path.exists() {
            self.set_aside()?;
        }
        // A draft that is a link into the learner's own project stays one.
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        replace_file(&target, text.as_bytes())?;
        (self.seen, self.loss) = (Some(Ok(text.into())), Loss::Nothing);
        Ok(())
    }

    /// A new draft notes its starter, so that a later change to the lesson can be noticed.
    pub(super) fn save_edit(
        &mut self,
        text: &str,
        starter: &str,
        notices: &mut Vec<String>,
    ) -> Result<()> {
        if let Some(backup) = self.back_up_lost_letters()? {
            notices.push(format!(
                "The file was not all UTF-8. Its original is in {}",
                backup.display()
            ));
        }
        let is_new = !self.path.exists();
        self.save(text)?;
        if is_new {
            // The draft is safe, and a disk that has just filled up is reported at the next edit.
            let _ = self.note_starter(starter);
        }
        Ok(())
    }

    /// The starter that the draft grew from, if that was noted.
    pub fn starter(&self) -> Option<String> {
        let path = self.starter_path();
        decode(path.is_file().then(|| read(&path))?.ok()?).ok()
    }

    pub fn note_starter(&self, starter: &str) -> Result<()> {
        replace_file(&self.starter_path(), starter.as_bytes())
    }

    fn starter_path(&self) -> PathBuf {
        match self.language {
            Language::Wgsl => self.path.with_extension("starter"),
            Language::Cuda | Language::C => self.path.with_added_extension("starter"),
        }
    }

    /// Keeps `text` in a new file beside the draft.
    pub fn back_up(&self, text: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.free_backup_path();
        replace_file(&path, text.as_ref()).map(|()| path)
    }

    /// As `back_up`, but once there are `most` backups the last of them is replaced.
    pub fn back_up_among(&self, most: usize, text: &str) -> Result<()> {
        let mut paths = self.backup_paths().zip(1..);
        let place = paths.find(|(path, number)| *number >= most || !path.exists());
        replace_file(&place.expect("the numbers never end").0, text.as_bytes())
    }

    pub(super) fn has_backup(&self, text: &str) -> bool {
        let mut backups = self.backup_paths().take_while(|path| path.exists());
        backups
            .any(|path| path.is_file() && read(&path).is_ok_and(|bytes| bytes == text.as_bytes()))
    }

    /// Of a draft that is a link, only the link goes.
    pub(super) fn remove(mut self) -> Result<()> {
        // An export has only the text.
        if self.news().is_ok() && !self.path.is_symlink() {
            self.back_up_lost_letters()?;
        }
        // Not every draft has one.
        let _ = fs::remove_file(self.starter_path());
        fs::remove_file(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))
    }

    fn backup_paths(&self) -> impl Iterator<Item = PathBuf> {
        let ending = self.language.extension();
        (1..).map(move |number| self.path.with_extension(format!("backup-{number}.{ending}")))
    }

    fn free_backup_path(&self) -> PathBuf {
        self.backup_paths().find(|path| !path.exists()).expect("the numbers never end")
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(MOST_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(dir: &Path) -> Draft {
        Draft::new(
            dir,
            &StepKey { course: "c".into(), lesson: "l".into(), step: "s".into() },
            Language::Wgsl,
        )
    }

    #[test]
    fn only_saves_from_elsewhere_are_news() {
        let dir = tempfile::tempdir().unwrap();
        let mut draft = draft(dir.path());
        assert_eq!(draft.news().unwrap(), None);
        assert!(!dir.path().join("drafts").exists());
        draft.save("ours").unwrap();
        assert_eq!(draft.news().unwrap(), None);
        let utf16 = "\u{feff}é\r\n".encode_utf16().flat_map(u16::to_le_bytes);
        fs::write(dir.path().join("drafts/c/l/s.wgsl"), utf16.collect::<Vec<u8>>()).unwrap();
        assert_eq!(draft.news().unwrap().as_deref(), Some("é\n"));
        assert_eq!(draft.news().unwrap(), None);
    }

    #[test]
    fn each_language_has_its_own_file_starter_and_backups() {
        let dir = tempfile::tempdir().unwrap();
        let key = draft(dir.path()).key;
        for language in Language::ALL {
            let mut draft = Draft::new(dir.path(), &key, language);
            draft.save_edit("work", language.name(), &mut Vec::new()).unwrap();
            draft.back_up("older").unwrap();
        }
        let folder = fs::read_dir(dir.path().join("drafts/c/l")).unwrap();
        let mut names: Vec<_> = folder.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        let wanted = [
            "s.backup-1.c",
            "s.backup-1.cu",
            "s.backup-1.wgsl",
            "s.c",
            "s.c.starter",
            "s.cu",
            "s.cu.starter",
            "s.starter",
            "s.wgsl",
        ];
        assert_eq!(names, wanted);
        assert_eq!(draft(dir.path()).starter().unwrap(), "WGSL");
    }

    #[test]
    fn a_file_that_cannot_be_used_is_reported_once_and_set_aside() {
        let dir = tempfile::tempdir().unwrap();
        let mut draft = draft(dir.path());
        let first = draft.back_up("first").unwrap();
        let large = "x".repeat(MOST_SOURCE_BYTES + 1);
        fs::write(draft.path(), &large).unwrap();
        assert!(draft.news().is_err() && draft.news().is_ok());
        draft.save("ours").unwrap();
        let read = |path: PathBuf| fs::read_to_string(path).unwrap();
        assert_eq!(read(first), "first");
        assert_eq!(read(dir.path().join("drafts/c/l/s.backup-2.wgsl")), large);
    }
}
