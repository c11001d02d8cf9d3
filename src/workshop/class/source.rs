//! The three places that a class can be read from.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use crate::progress::Export;
#[cfg(unix)]
use crate::workshop::class_folder::{ClassFolder, HandIn};
use crate::workshop::layout::Room;
use crate::workshop::presence::Presence;
use crate::workshop::roster::Roster;

const MOST_EXPORTS: usize = 5000;

pub enum Source {
    Room(Room),
    #[cfg(unix)]
    ClassFolder(PathBuf),
    Exports(PathBuf),
}

/// Where one learner's work is.
pub(super) struct Entry {
    pub name: String,
    pub work: Work,
}

pub(super) enum Work {
    DataDir(PathBuf),
    #[cfg(unix)]
    HandIn(HandIn),
    File(PathBuf),
}

impl Source {
    /// A room, a data folder with a room in it or a class folder, if `dir` is one of those.
    pub fn live_at(dir: &Path) -> Option<Source> {
        #[cfg(unix)]
        if ClassFolder::is_at(dir) {
            return Some(Source::ClassFolder(dir.to_owned()));
        }
        let is_room = |room: &Room| room.roster().exists() || room.host_key().exists();
        [Room::in_data_dir(dir), Room::at(dir)].into_iter().find(is_room).map(Source::Room)
    }

    /// The folder whose board the learners watch. Exports have none.
    pub fn board(&self) -> Option<&Path> {
        match self {
            Source::Room(room) => Some(room.folder()),
            #[cfg(unix)]
            Source::ClassFolder(dir) => Some(dir),
            Source::Exports(_) => None,
        }
    }

    pub fn is_live(&self) -> bool {
        self.board().is_some()
    }

    pub fn has_logins(&self) -> bool {
        matches!(self, Source::Room(_))
    }

    /// The lessons that a room's server adds to the built-in course.
    pub fn course(&self) -> Option<PathBuf> {
        let Source::Room(room) = self else { return None };
        Some(room.course()).filter(|folder| folder.is_dir())
    }

    /// No two have the same name.
    pub(super) fn entries(&self) -> Result<Vec<Entry>> {
        match self {
            Source::Room(room) => {
                let learners = Roster::read(room)?.learners.into_iter();
                let work = |folder: &str| Work::DataDir(room.learners().join(folder));
                Ok(learners.map(|it| Entry { work: work(&it.folder), name: it.name }).collect())
            }
            #[cfg(unix)]
            Source::ClassFolder(dir) => {
                let hand_ins = ClassFolder::open(dir)?.hand_ins()?.into_iter();
                Ok(hand_ins
                    .map(|it| Entry { name: it.name.clone(), work: Work::HandIn(it) })
                    .collect())
            }
            Source::Exports(dir) => {
                exports_in(dir).with_context(|| format!("cannot read {}", dir.display()))
            }
        }
    }
}

/// `NAME.json`, and `NAME/FILE.json` as a course website unpacks them. Files of other names are
/// tried too, so that nobody's work is passed over in silence.
fn exports_in(dir: &Path) -> Result<Vec<Entry>> {
    let ends_in =
        |path: &Path, end: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(end));
    let word =
        |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let mut entries: Vec<Entry> = Vec::new();
    let mut taken = std::collections::HashSet::new();
    for path in listing(dir)? {
        let (name, files) = if path.is_dir() {
            let mut files = listing(&path)?;
            if files.iter().any(|file| ends_in(file, "json")) {
                files.retain(|file| ends_in(file, "json"));
            }
            (word(path.file_name()), files)
        } else {
            // Notepad saves `ada.json` as `ada.json.txt`.
            (word(path.file_stem()).trim_end_matches(".json").to_owned(), vec![path])
        };
        // A CSV here is the instructor's own table of results.
        for file in files.into_iter().filter(|file| file.is_file() && !ends_in(file, "csv")) {
            ensure!(entries.len() < MOST_EXPORTS, "it has more than {MOST_EXPORTS} files");
            let mut names =
                std::iter::once(name.clone()).chain((2..).map(|n| format!("{name} ({n})")));
            let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
            entries.push(Entry { name, work: Work::File(file) });
        }
    }
    Ok(entries)
}

/// In order, without hidden files such as those that macOS adds to an archive.
fn listing(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

impl Work {
    pub fn presence(&self) -> Option<Presence> {
        match self {
            Work::DataDir(dir) => Presence::read(dir),
            #[cfg(unix)]
            Work::HandIn(hand_in) => hand_in.presence(),
            Work::File(_) => None,
        }
    }

    /// The export, unless it is as it was at `seen`. A data folder has none.
    pub fn changed_export(&self, seen: &mut Option<SystemTime>) -> Option<Result<Export>> {
        let mut is_new = |modified| seen.replace(modified) != Some(modified);
        match self {
            Work::DataDir(_) => None,
            #[cfg(unix)]
            Work::HandIn(hand_in) => is_new(hand_in.modified).then(|| hand_in.progress()),
            Work::File(path) => {
                let modified = fs::metadata(path).and_then(|about| about.modified());
                is_new(modified.unwrap_or(SystemTime::UNIX_EPOCH)).then(|| {
                    // Opening a pipe would block.
                    ensure!(
                        path.is_file(),
                        "cannot use {}: it is not a plain file",
                        path.display()
                    );
                    Export::read_file(path)
                })
            }
        }
    }
}
