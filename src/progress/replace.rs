//! Saving a file whole.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// Leaves either the old contents or the new ones, whenever the process dies.
pub fn replace_file(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(contents)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot save {}", path.display()))
}
