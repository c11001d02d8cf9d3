//! The server's own copy of the course, so that an edit reaches nobody until it has been checked.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::course::{Course, Loaded};
use crate::workshop::layout::Room;

pub struct KeptCourse {
    link: PathBuf,
    copies: PathBuf,
    source: Option<PathBuf>,
    track: Option<String>,
}

impl KeptCourse {
    /// The caller holds the room's lock.
    pub fn keep(room: &Room, source: Option<PathBuf>, track: Option<String>) -> Result<KeptCourse> {
        let (link, copies) = (room.course(), room.course().with_extension("copies"));
        let _ = (fs::remove_file(&link), fs::remove_dir_all(&copies));
        let kept = KeptCourse { link, copies, source, track };
        match &kept.source {
            Some(source) => kept.copy(source)?,
            None => kept.check(Course::builtin())?,
        }
        Ok(kept)
    }

    pub fn current(&self) -> Option<PathBuf> {
        fs::read_link(&self.link).ok()
    }

    pub fn reload(&self) -> Result<String> {
        let source = self.source.as_ref().context("the server has no --course to reload")?;
        self.copy(source).context("the room keeps the course that it had")?;
        Ok("The course is reloaded. Each learner gets it when they next log in.".to_owned())
    }

    /// Earlier copies stay until a restart, because a seat may be reading one.
    fn copy(&self, source: &Path) -> Result<()> {
        let cannot = || format!("cannot copy the course into {}", self.copies.display());
        fs::create_dir_all(&self.copies).with_context(cannot)?;
        let holder = tempfile::tempdir_in(&self.copies).with_context(cannot)?;
        // A course that gives no id takes its folder's name.
        let whole_path = source.canonicalize().unwrap_or_default();
        let copy = holder.path().join(whole_path.file_name().unwrap_or_default());
        self.check(Course::load_copying(source, &copy)?)?;
        let link = holder.path().with_extension("link");
        symlink(&copy, &link).and_then(|()| fs::rename(&link, &self.link)).with_context(cannot)?;
        let _ = holder.keep();
        Ok(())
    }

    fn check(&self, Loaded { course, problems }: Loaded) -> Result<()> {
        let problems: Vec<String> = problems.iter().map(ToString::to_string).collect();
        ensure!(problems.is_empty(), "the course has problems:\n\n{}", problems.join("\n\n"));
        self.track.iter().try_for_each(|track| course.track(track).map(drop))
    }
}
