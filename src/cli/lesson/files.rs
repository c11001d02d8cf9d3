//! Adding files to a course folder without ever replacing one.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::course::id_from;

/// The id that a folder has without a course.toml, so that progress made so far is kept.
pub fn course_id(folder: &Path) -> Result<String> {
    let whole = folder.canonicalize().or_else(|_| std::path::absolute(folder))?;
    Ok(id_from(&whole.file_name().unwrap_or_default().to_string_lossy()))
}

/// In any case, as the loader reads names.
pub fn has_file(folder: &Path, name: &str) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().eq_ignore_ascii_case(name))
}

/// Writes each name's text, unless any name is taken. Gives the paths.
pub fn write_new(folder: &Path, files: &[(String, String)]) -> Result<Vec<String>> {
    for (name, _) in files {
        let path = folder.join(name);
        ensure!(
            !has_file(folder, name),
            "{} already exists, so nothing was written",
            path.display()
        );
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let write = |(name, text): &(String, String)| {
        let path = folder.join(name);
        let written = File::create_new(&path).and_then(|mut it| it.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path.to_string_lossy().into_owned())
    };
    files.iter().map(write).collect()
}

/// `word` as it would be typed in a command.
pub fn shell_word(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
}
