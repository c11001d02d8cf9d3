//! Work that has not reached the disk: drafts, progress and settings.

use anyhow::{Context, Result};

use super::Tutor;
use crate::progress::{Rescue, Settings};

impl Tutor {
    /// Changes the stored settings. If they cannot be written they are kept for a later try.
    pub fn remember(&mut self, change: impl FnOnce(&mut Settings)) {
        let Some(dir) = &self.data_dir else { return };
        let mut settings = match self.unsaved_settings.take() {
            Some((settings, _)) => settings,
            None => Settings::read(dir),
        };
        change(&mut settings);
        if let Err(error) = settings.write(dir) {
            self.unsaved_settings = Some((settings, format!("{error:#}")));
        }
    }

    pub fn has_unsaved_work(&self) -> bool {
        !self.unsaved_drafts.is_empty()
            || self.journal.failure().is_some()
            || self.unsaved_settings.is_some()
    }

    pub fn retry_saving(&mut self) {
        self.unsaved_drafts.retry();
        self.journal.retry();
        if self.unsaved_settings.is_some() {
            self.remember(|_| {});
        }
    }

    /// A sentence on each thing that is not saved, with the reason.
    pub fn unsaved_work(&self) -> Vec<String> {
        let mut things = Vec::new();
        for unsaved in self.unsaved_drafts.all() {
            let what = if unsaved.is_backup() { "The backup of your code" } else { "Your code" };
            things.push((format!("{what} for {} is", unsaved.draft.name()), unsaved.why));
        }
        if let Some(why) = self.journal.failure() {
            things.push(("Your latest progress is".to_owned(), why.to_owned()));
        }
        if let Some((_, why)) = &self.unsaved_settings {
            things.push(("Your settings are".to_owned(), why.clone()));
        }
        let sentence = |(what, why)| self.access.screen(&format!("{what} not saved: {why}."));
        things.into_iter().map(sentence).collect()
    }

    /// Leaves the unsaved drafts where the next run will look for them.
    pub fn put_away_unsaved_drafts(&self) -> Result<()> {
        let rescue = self.rescue().context("there is no data folder")?;
        rescue.put_away(&self.unsaved_drafts, &self.journal)
    }

    pub fn bring_back_unsaved_drafts(&self) {
        if let Some(rescue) = self.rescue() {
            rescue.bring_back(&self.unsaved_drafts, &self.journal);
        }
    }

    fn rescue(&self) -> Option<Rescue> {
        Some(Rescue::new(self.data_dir.as_deref()?, &std::env::temp_dir()))
    }
}
