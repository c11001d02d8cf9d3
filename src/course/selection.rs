//! What an author points a tool at: a course folder, or one lesson file in it.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::folder::is_course_file;
use super::{Course, Lesson, Loaded};

/// Of the files that a course can be made from.
const EXTENSIONS: &[&str] = &["toml", "wgsl", "cu", "c", "md", "markdown", "txt"];
/// A lesson may sit at the top of a home folder, and all of that cannot be watched.
const MOST_WATCHED: usize = 5000;

#[derive(Clone, Debug)]
pub struct Selection {
    pub folder: PathBuf,
    only: Option<OsString>,
}

/// Each file's length and time of change. It differs after any save.
#[derive(Debug, Default, PartialEq)]
pub struct Stamp(Vec<(PathBuf, u64, Option<SystemTime>)>);

impl Selection {
    pub fn new(path: &Path) -> Result<Selection> {
        if path.metadata().with_context(|| format!("cannot open {}", path.display()))?.is_dir() {
            return Ok(Selection { folder: path.to_owned(), only: None });
        }
        ensure!(
            is_course_file(path),
            "{} is not a lesson: a lesson's name ends in .toml, and it is not a hidden or backup file",
            path.display()
        );
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
        let only = path.file_name().map(ToOwned::to_owned);
        Ok(Selection { folder: folder.unwrap_or(Path::new(".")).to_owned(), only })
    }

    /// Whether this file of the folder is selected.
    pub fn holds(&self, file: &str) -> bool {
        self.only.as_ref().is_none_or(|only| Path::new(file).ends_with(only))
    }

    pub fn holds_lesson(&self, lesson: &Lesson) -> bool {
        lesson.file.as_deref().is_some_and(|file| self.holds(file))
    }

    /// The whole course, with the problems of the selected files.
    pub fn load(&self) -> Result<Loaded> {
        let mut loaded = Course::load(Some(&self.folder))?;
        loaded.problems.retain(|problem| self.holds(&problem.file));
        Ok(loaded)
    }

    /// Covers sub-folders too, nearest first, for the notes and kernels that lessons name.
    pub fn stamp(&self) -> Stamp {
        let (mut files, mut room) = (Vec::new(), MOST_WATCHED);
        let mut folders = VecDeque::from([self.folder.clone()]);
        while let Some(folder) = folders.pop_front().filter(|_| room > 0) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(room) {
                room -= 1;
                if entry.file_name().to_string_lossy().starts_with(['.', '#', '~']) {
                    continue;
                }
                let path = entry.path();
                let extension = path.extension().unwrap_or_default();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push_back(path);
                } else if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
                    && let Ok(about) = path.metadata()
                {
                    files.push((path, about.len(), about.modified().ok()));
                }
            }
        }
        files.sort();
        Stamp(files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stamp_follows_notes_in_sub_folders_and_ignores_editors_files() {
        let dir = tempfile::tempdir().unwrap();
        let selection = Selection::new(dir.path()).unwrap();
        fs::create_dir(dir.path().join("notes")).unwrap();
        let changes = |name: &str, text: &str| {
            let before = selection.stamp();
            fs::write(dir.path().join(name), text).unwrap();
            selection.stamp() != before
        };
        assert!(changes("notes/a.MD", "one") && changes("notes/a.MD", "three"));
        assert!(!changes(".#a.toml", "") && !changes("a.toml~", "") && !changes("a.png", ""));
    }
}
