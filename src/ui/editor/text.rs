//! Text with a cursor, a selection and a history. Every change is one replacement, so it undoes
//! in one step.

use std::ops::Range;

use anyhow::{Result, ensure};
use unicode_segmentation::UnicodeSegmentation;

use crate::kernel::MOST_SOURCE_BYTES;
use crate::text::format_count;

const MOST_UNDOS: usize = 1000;
/// Large pastes and resets must not grow the history without bound.
const MOST_UNDO_BYTES: usize = 16 * MOST_SOURCE_BYTES;

/// At byte `at`, `removed` gave way to `inserted`.
struct Change {
    at: usize,
    removed: String,
    inserted: String,
    cursor_before: usize,
}

pub struct Text {
    content: String,
    /// A byte offset, always between characters.
    pub cursor: usize,
    /// The other end of the selection. Every change clears it.
    pub anchor: Option<usize>,
    undos: Vec<Change>,
    redos: Vec<Change>,
}

impl Text {
    pub fn new(content: &str) -> Text {
        let content = content.to_owned();
        Text { content, cursor: 0, anchor: None, undos: Vec::new(), redos: Vec::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn line_count(&self) -> usize {
        self.content.split('\n').count()
    }

    /// The cursor's line, counted from 0.
    pub fn row(&self) -> usize {
        self.content[..self.cursor].matches('\n').count()
    }

    /// The cursor's line, without its line break.
    pub fn line(&self) -> Range<usize> {
        self.line_at(self.cursor)
    }

    pub fn line_at(&self, offset: usize) -> Range<usize> {
        let start = self.content[..offset].rfind('\n').map_or(0, |at| at + 1);
        let rest = &self.content[offset..];
        start..offset + rest.find('\n').unwrap_or(rest.len())
    }

    /// The cursor's line, in the two parts on either side of it.
    pub fn around_cursor(&self) -> (&str, &str) {
        let line = self.line();
        (&self.content[line.start..self.cursor], &self.content[self.cursor..line.end])
    }

    /// The start of a line, or of the last one.
    pub fn start_of_row(&self, row: usize) -> usize {
        let breaks = self.content.match_indices('\n').take(row);
        breaks.last().map_or(0, |(at, _)| at + 1)
    }

    /// One character back, as a reader counts them: an accent goes with its letter.
    pub fn previous(&self) -> usize {
        self.cursor - self.content[..self.cursor].graphemes(true).next_back().map_or(0, str::len)
    }

    pub fn next(&self) -> usize {
        self.cursor + self.content[self.cursor..].graphemes(true).next().map_or(0, str::len)
    }

    /// Never empty.
    pub fn selection(&self) -> Option<Range<usize>> {
        let anchor = self.anchor.filter(|anchor| *anchor != self.cursor)?;
        Some(anchor.min(self.cursor)..anchor.max(self.cursor))
    }

    pub fn select(&mut self, anchor: usize, cursor: usize) {
        (self.anchor, self.cursor) = (Some(anchor), cursor);
    }

    /// Puts `new` in place of the selection, or else at the cursor.
    pub fn insert(&mut self, new: &str) -> Result<()> {
        self.replace(self.selection().unwrap_or(self.cursor..self.cursor), new)
    }

    /// Deletes the selection, or else what is between the cursor and `offset`.
    pub fn delete_to(&mut self, offset: usize) -> Result<()> {
        let between = offset.min(self.cursor)..offset.max(self.cursor);
        self.replace(self.selection().unwrap_or(between), "")
    }

    /// Rewrites the lines that the selection touches and leaves them selected, or else rewrites
    /// the cursor's line and keeps its place there.
    pub fn change_lines(&mut self, change: impl FnOnce(&str) -> String) -> Result<()> {
        let Some(selection) = self.selection() else {
            let line = self.line();
            let from_end = line.end - self.cursor;
            self.replace(line.clone(), &change(&self.content[line.clone()]))?;
            self.cursor = self.cursor.saturating_sub(from_end).max(line.start);
            return Ok(());
        };
        // A selection that stops at the start of a line has none of that line.
        let last_break = usize::from(self.content[selection.clone()].ends_with('\n'));
        let start = self.line_at(selection.start).start;
        let block = start..self.line_at(selection.end - last_break).end;
        let is_backwards = self.cursor == selection.start;
        self.replace(block.clone(), &change(&self.content[block]))?;
        let end = self.cursor + last_break;
        if is_backwards {
            self.select(end, start);
        } else {
            self.select(start, end);
        }
        Ok(())
    }

    /// Leaves the cursor after the new text.
    pub fn replace(&mut self, range: Range<usize>, new: &str) -> Result<()> {
        ensure!(
            new.len() <= range.len()
                || self.content.len() - range.len() + new.len() <= MOST_SOURCE_BYTES,
            "the editor holds at most {} bytes, so nothing was added",
            format_count(MOST_SOURCE_BYTES as u64)
        );
        let (at, removed) = (range.start, self.content[range.clone()].to_owned());
        let cursor_before = std::mem::replace(&mut self.cursor, at + new.len());
        self.anchor = None;
        if removed != new {
            self.content.replace_range(range, new);
            self.redos.clear();
            self.remember(Change { at, removed, inserted: new.to_owned(), cursor_before });
        }
        Ok(())
    }

    /// The letters of a word that is being typed are undone together.
    fn remember(&mut self, change: Change) {
        let is_letters = |change: &Change| {
            change.removed.is_empty()
                && change.inserted.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        if let Some(last) = self.undos.last_mut().filter(|last| is_letters(last))
            && is_letters(&change)
            && change.inserted.chars().count() == 1
            && change.at == last.at + last.inserted.len()
        {
            return last.inserted.push_str(&change.inserted);
        }
        self.undos.push(change);
        let mut bytes = 0;
        let kept = self.undos.iter().rev().take(MOST_UNDOS).take_while(|change| {
            bytes += change.removed.len() + change.inserted.len();
            bytes <= MOST_UNDO_BYTES
        });
        let dropped = self.undos.len() - kept.count();
        self.undos.drain(..dropped);
    }

    /// Whether there was anything to undo.
    pub fn undo(&mut self) -> bool {
        let Some(change) = self.undos.pop() else { return false };
        self.content.replace_range(change.at..change.at + change.inserted.len(), &change.removed);
        (self.cursor, self.anchor) = (change.cursor_before, None);
        self.redos.push(change);
        true
    }

    pub fn redo(&mut self) -> bool {
        let Some(change) = self.redos.pop() else { return false };
        self.content.replace_range(change.at..change.at + change.removed.len(), &change.inserted);
        (self.cursor, self.anchor) = (change.at + change.inserted.len(), None);
        self.undos.push(change);
        true
    }
}
