//! Getting a course's files, from the binary or from disk.

use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use include_dir::{Dir, include_dir};

use super::problem::{File, Problem, printable};

const LARGEST_FILE: u64 = 1 << 20;
const MOST_LESSONS: usize = 2000;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");

#[derive(Default)]
pub(super) struct Folder {
    pub name: String,
    /// `course.toml`.
    pub outline: Option<Arc<File>>,
    /// `chips.toml`.
    pub chips: Option<Arc<File>>,
    /// In file-name order.
    pub lessons: Vec<Arc<File>>,
    pub unreadable: Vec<Problem>,
    /// Canonical. The built-in folder has none.
    root: Option<PathBuf>,
}

impl Folder {
    pub fn built_in() -> Folder {
        let mut folder = Folder::default();
        for file in BUILT_IN.files().filter(|file| is_course_file(file.path())) {
            let path = Path::new("lessons").join(file.path());
            folder.add(&path, &String::from_utf8_lossy(file.contents()));
        }
        folder
    }

    pub fn open(path: &Path) -> Result<Folder> {
        let shown = printable(&path.to_string_lossy());
        let cannot_open = || format!("cannot open the course folder {shown}");
        let root = path.canonicalize().with_context(cannot_open)?;
        ensure!(root.is_dir(), "{shown} is a file; give --course the folder that holds it");
        let name = printable(&root.file_name().unwrap_or_default().to_string_lossy());
        let mut folder = Folder { name: name.replace('\n', " "), ..Folder::default() };
        let mut names = Vec::new();
        for entry in fs::read_dir(&root).with_context(cannot_open)? {
            let entry = entry.with_context(cannot_open)?.path();
            if is_course_file(&entry) && !entry.is_dir() {
                names.extend(entry.file_name().map(ToOwned::to_owned));
            }
        }
        let lessons =
            names.iter().map(Path::new).filter(|it| !is_outline(it) && !is_chips(it)).count();
        ensure!(lessons <= MOST_LESSONS, "{shown} holds more than {MOST_LESSONS} lessons");
        ensure!(!names.is_empty(), "{shown} holds no .toml files, so it has no lessons");
        names.sort();
        for name in names {
            let file = path.join(&name);
            match read_within(&root, Path::new(&name)) {
                Ok(text) => folder.add(&file, &text),
                Err(error) => {
                    let problem = Problem::in_file(&file.to_string_lossy(), &error.to_string(), "");
                    folder.unreadable.push(problem);
                }
            }
        }
        folder.root = Some(root);
        Ok(folder)
    }

    /// The text of a WGSL file that a lesson names.
    pub fn kernel_file(&self, name: &str) -> Result<String> {
        let path = Path::new(name);
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        ensure!(path.components().all(stays_inside), "this path leads out of the course folder");
        let is_wgsl = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("wgsl"));
        ensure!(is_wgsl, "its name does not end in .wgsl");
        let Some(root) = &self.root else {
            let file = BUILT_IN.get_file(path).context("there is no such file")?;
            return Ok(String::from_utf8_lossy(file.contents()).into_owned());
        };
        read_within(root, path)
    }

    pub fn add(&mut self, path: &Path, text: &str) {
        let file = File::new(&path.to_string_lossy(), text);
        if is_outline(path) {
            self.outline = Some(file);
        } else if is_chips(path) {
            self.chips = Some(file);
        } else {
            self.lessons.push(file);
        }
    }
}

fn is_outline(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("course.toml"))
}

fn is_chips(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("chips.toml"))
}

/// Leaves out hidden files and the ones that editors keep beside an open file.
fn is_course_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        && !path.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '#', '~'])
}

/// `root` has to be canonical.
fn read_within(root: &Path, name: &Path) -> Result<String> {
    let path = root.join(name).canonicalize()?;
    ensure!(path.starts_with(root), "this link leads out of the course folder");
    // Opening a pipe would wait for ever.
    ensure!(path.is_file(), "this is not an ordinary file");
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_FILE, "the file is larger than 1 MiB");
    String::from_utf8(bytes).map_err(|_| anyhow!("the file is not UTF-8; save it again as UTF-8"))
}
