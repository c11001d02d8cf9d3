//! The editor and its file, kept in step.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::progress::Draft;
use crate::ui::editor::Editor;
use crate::ui::lesson::activity::News;

/// File events do not work on NFS or under WSL, so the file is looked at instead.
const BETWEEN_LOOKS: Duration = Duration::from_millis(300);

pub struct Desk {
    pub editor: Editor,
    pub news: Vec<News>,
    draft: Option<Draft>,
    next_look: Instant,
    /// The last save failed, and the learner has been told.
    is_unsaved: bool,
}

impl Desk {
    pub fn new(starter: &str, mut draft: Option<Draft>) -> Desk {
        let mut news = Vec::new();
        let saved = draft.as_mut().map_or(Ok(None), Draft::news).unwrap_or_else(|error| {
            news.push(News::Warning(format!("{error:#}")));
            None
        });
        Desk {
            editor: Editor::new(saved.as_deref().unwrap_or(starter)),
            news,
            draft,
            next_look: Instant::now() + BETWEEN_LOOKS,
            is_unsaved: false,
        }
    }

    pub fn source(&self) -> &str {
        self.editor.source()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.draft.as_ref().map(|_| self.next_look)
    }

    /// Takes in a save from elsewhere, as an edit that can be undone.
    pub fn look(&mut self, now: Instant) {
        self.next_look = now + BETWEEN_LOOKS;
        let loaded = match self.draft.as_mut().map_or(Ok(None), Draft::news) {
            Ok(Some(text)) if text != self.source() => self.editor.set_source(&text),
            Ok(_) => return,
            Err(error) => Err(error),
        };
        self.news.push(match loaded {
            Ok(()) => News::Notice("Loaded the changes to the file. Ctrl-U undoes them.".into()),
            Err(error) => News::Warning(format!("{error:#}")),
        });
    }

    /// The one way to change the text: whatever is then drawn is already on the disk.
    pub fn edit(&mut self, change: impl FnOnce(&mut Editor) -> Result<()>) -> Result<()> {
        self.look(Instant::now());
        let before = self.source().to_owned();
        change(&mut self.editor)?;
        if let Some(draft) = self.draft.as_mut().filter(|_| self.editor.source() != before) {
            let saved = draft.save(self.editor.source());
            if let (Err(error), false) = (&saved, self.is_unsaved) {
                let warning =
                    format!("your kernel will be lost when you leave this step: {error:#}");
                self.news.push(News::Warning(warning));
            }
            self.is_unsaved = saved.is_err();
        }
        Ok(())
    }

    /// The file, made to hold what the editor shows.
    pub fn file(&mut self) -> Result<PathBuf> {
        self.look(Instant::now());
        let draft = self.draft.as_mut().context("there is no data folder to keep the file in")?;
        if self.is_unsaved || !draft.path().exists() {
            draft.save(self.editor.source())?;
        }
        Ok(draft.path().to_owned())
    }

    /// Replaces the whole text, keeping a copy of any work that it held. Says how to get that back.
    pub fn replace(&mut self, source: &str, starter: &str) -> Result<String> {
        self.look(Instant::now());
        let has_work = ![source, starter].contains(&self.source());
        let backup = self.draft.as_ref().filter(|_| has_work).map(|it| it.back_up(self.source()));
        self.edit(|editor| editor.set_source(source))?;
        Ok(match backup {
            Some(Ok(path)) => format!("Ctrl-U undoes this. Your version is in {}", path.display()),
            Some(Err(error)) => format!("Ctrl-U undoes this, but there is no backup: {error:#}"),
            None => "Ctrl-U undoes this".to_owned(),
        })
    }
}
