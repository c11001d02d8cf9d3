//! Getting a course's files, from the binary or from disk.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow, ensure};
use include_dir::{Dir, include_dir};
use unicode_normalization::UnicodeNormalization;

use super::problem::{File, Problem, printable};
use crate::kernel::decode_text;

const MIB: usize = 1 << 20;
const LARGEST_FILE: usize = MIB;
const LARGEST_FOLDER: usize = 64 * MIB;
const MOST_LESSONS: usize = 2000;
/// A few lines can name a large file, or edit a large kernel, many times over.
const MOST_DRAWN_IN_BY_A_LESSON: usize = 4 * MIB;
const MOST_DRAWN_IN_BY_A_FOLDER: usize = 64 * MIB;

const OUTLINE: &str = "course.toml";
const CHIPS: &str = "chips.toml";
const GLOSSARY: &str = "glossary.toml";

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");

/// The text of a built-in lesson's file.
pub fn built_in_source(id: &str) -> Option<&'static str> {
    BUILT_IN.get_file(format!("{id}.toml"))?.contents_utf8()
}

#[derive(Default)]
pub(super) struct Folder {
    pub name: String,
    /// `course.toml`.
    pub outline: Option<Arc<File>>,
    /// `chips.toml`.
    pub chips: Option<Arc<File>>,
    /// `glossary.toml`.
    pub glossary: Option<Arc<File>>,
    /// In file-name order.
    pub lessons: Vec<Arc<File>>,
    pub unreadable: Vec<Problem>,
    /// Canonical. The built-in folder has none.
    root: Option<PathBuf>,
    /// Where to write a copy of each file that is read.
    copy: Option<PathBuf>,
    drawn_in_by_lesson: AtomicUsize,
    drawn_in_by_folder: Arc<AtomicUsize>,
}

impl Folder {
    pub fn built_in() -> Folder {
        let mut folder = Folder::default();
        for file in BUILT_IN.files().filter(|file| is_course_file(file.path())) {
            let path = Path::new("lessons").join(file.path());
            folder.keep(&path, String::from_utf8_lossy(file.contents()));
        }
        folder
    }

    pub fn is_on_disk(&self) -> bool {
        self.root.is_some()
    }

    pub fn open(path: &Path) -> Result<Folder> {
        Folder::open_copying(path, None)
    }

    pub fn open_copying(path: &Path, copy: Option<PathBuf>) -> Result<Folder> {
        let shown = printable(&path.to_string_lossy());
        let cannot_open = || format!("cannot open the course folder {shown}");
        let root = path.canonicalize().with_context(cannot_open)?;
        ensure!(root.is_dir(), "{shown} is a file; give --course the folder that holds it");
        let name = printable(&root.file_name().unwrap_or_default().to_string_lossy());
        let mut folder = Folder { name: name.replace('\n', " "), copy, ..Folder::default() };
        let mut names = Vec::new();
        for entry in fs::read_dir(&root).with_context(cannot_open)? {
            let entry = entry.with_context(cannot_open)?.path();
            if is_course_file(&entry) && !entry.is_dir() {
                names.extend(entry.file_name().map(ToOwned::to_owned));
            }
        }
        let is_lesson =
            |name: &&OsString| ![OUTLINE, CHIPS, GLOSSARY].contains(&&*role(Path::new(name)));
        let lessons = names.iter().filter(is_lesson).count();
        ensure!(lessons <= MOST_LESSONS, "{shown} holds more than {MOST_LESSONS} lessons");
        ensure!(!names.is_empty(), "{shown} holds no .toml files, so it has no lessons");
        names.sort();
        let mut bytes = 0;
        for name in names {
            let file = path.join(&name);
            match folder.read(&root, &root.join(&name)) {
                Ok(text) => {
                    bytes += text.len();
                    ensure!(bytes <= LARGEST_FOLDER, "{shown} holds over 64 MiB of .toml files");
                    folder.keep(&file, text.into());
                }
                Err(error) => {
                    let problem = Problem::in_file(&file.to_string_lossy(), &error.to_string(), "");
                    folder.unreadable.push(problem);
                }
            }
        }
        folder.root = Some(root);
        Ok(folder)
    }

    /// The text of a file that a lesson names, which must have one of these extensions.
    pub fn named_file(&self, name: &str, extensions: &[&str]) -> Result<String> {
        let name = name.replace('\\', "/");
        let path = Path::new(&name);
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        ensure!(path.components().all(stays_inside), "this path leads out of the course folder");
        let extension = path.extension().unwrap_or_default();
        let is_known = extensions.iter().any(|known| extension.eq_ignore_ascii_case(known));
        ensure!(is_known, "its name does not end in .{}", extensions.join(" or ."));
        self.draw_in(0)?;
        let text = match &self.root {
            Some(root) => self.read(root, &find_as_typed(root, path)?)?,
            None => {
                decode_text(BUILT_IN.get_file(path).context("there is no such file")?.contents())?
            }
        };
        self.draw_in(text.len())?;
        Ok(printable(&text))
    }

    fn read(&self, root: &Path, path: &Path) -> Result<String> {
        let text = read_within(root, path)?;
        if let Some(copy) = &self.copy {
            let file = copy.join(path.strip_prefix(root)?);
            let written = fs::create_dir_all(file.parent().unwrap_or(copy))
                .and_then(|()| fs::write(&file, &text));
            written.map_err(|error| anyhow!("cannot copy it to {}: {error}", file.display()))?;
        }
        Ok(text)
    }

    /// Where one lesson gets the files that it names, with a count of its own.
    pub fn for_lesson(&self) -> Folder {
        let drawn_in_by_folder = self.drawn_in_by_folder.clone();
        Folder {
            root: self.root.clone(),
            copy: self.copy.clone(),
            drawn_in_by_folder,
            ..Folder::default()
        }
    }

    /// Counts text that a lesson holds without spelling it out.
    pub fn draw_in(&self, bytes: usize) -> Result<()> {
        for (count, most, whole) in [
            (&self.drawn_in_by_lesson, MOST_DRAWN_IN_BY_A_LESSON, "lesson"),
            (&*self.drawn_in_by_folder, MOST_DRAWN_IN_BY_A_FOLDER, "course"),
        ] {
            ensure!(
                count.fetch_add(bytes, Ordering::Relaxed) + bytes <= most,
                "this {whole} draws in over {} MiB of files, edited kernels and reused steps",
                most / MIB
            );
        }
        Ok(())
    }

    #[cfg(test)]
    pub fn add(&mut self, path: &Path, text: &str) {
        self.keep(path, decode_text(text.as_bytes()).unwrap().into());
    }

    fn keep(&mut self, path: &Path, text: Cow<'static, str>) {
        let file = File::new(&path.to_string_lossy(), text);
        match &*role(path) {
            OUTLINE => self.outline = Some(file),
            CHIPS => self.chips = Some(file),
            GLOSSARY => self.glossary = Some(file),
            _ => self.lessons.push(file),
        }
    }
}

/// A file's name in lower case, less the `.txt` that Notepad adds unasked.
fn role(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.strip_suffix(".txt").unwrap_or(&name).to_owned()
}

/// The id that a lesson's file is named after.
pub(super) fn likely_id(file: &str) -> String {
    role(Path::new(file)).trim_end_matches(".toml").to_owned()
}

/// Leaves out hidden files and the ones that editors keep beside an open file.
pub fn is_course_file(path: &Path) -> bool {
    let name = role(path);
    name.ends_with(".toml") && !name.starts_with(['.', '#', '~'])
}

/// Windows and macOS ignore case in names, and macOS how an accent is encoded. A course that works
/// there has to work on the Linux host of the workshop.
fn find_as_typed(root: &Path, name: &Path) -> Result<PathBuf> {
    let folded = |name: &std::ffi::OsStr| -> String {
        name.to_string_lossy().to_lowercase().nfc().collect()
    };
    let mut path = root.to_owned();
    for part in name {
        if path.join(part).exists() {
            path.push(part);
            continue;
        }
        let wanted = folded(part);
        let entries = fs::read_dir(&path).into_iter().flatten().flatten();
        let alike = entries.map(|entry| entry.file_name()).filter(|name| folded(name) == wanted);
        path.push(alike.min().ok_or_else(|| anyhow!("there is no such file"))?);
    }
    Ok(path)
}

/// `root` has to be canonical.
fn read_within(root: &Path, path: &Path) -> Result<String> {
    let path = path.canonicalize()?;
    ensure!(path.starts_with(root), "this link leads out of the course folder");
    let about = path.metadata()?;
    // Opening a pipe would wait for ever.
    ensure!(about.is_file(), "this is not an ordinary file");
    let too_large = "the file is larger than 1 MiB";
    let largest_as_utf16 = 2 * LARGEST_FILE as u64 + 2;
    ensure!(about.len() <= largest_as_utf16, too_large);
    let mut bytes = Vec::with_capacity(about.len() as usize);
    fs::File::open(path)?.take(largest_as_utf16).read_to_end(&mut bytes)?;
    let text = decode_text(&bytes)?;
    ensure!(text.len() <= LARGEST_FILE, too_large);
    Ok(text)
}
