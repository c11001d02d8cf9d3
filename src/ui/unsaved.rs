//! How the screens show that some work has not reached the disk.

use super::document::Document;
use crate::text::{Line, Style};
use crate::tutor::Tutor;

/// It stands in every header, and in plain mode's prompt.
pub const MARK: &str = "NOT SAVED";
pub const WHAT_HAPPENS_NEXT: &str =
    "The tutor keeps trying. If it still cannot save when you quit, it prints any such code.";

pub fn header_mark(tutor: &Tutor) -> Line {
    if !tutor.has_unsaved_work() {
        return Line::default();
    }
    Line::styled(MARK, Style::BAD.bold().reverse()).with("  ", Style::PLAIN)
}

/// Writes nothing if everything is saved.
pub fn write_unsaved(document: &mut Document, tutor: &Tutor) {
    if !tutor.has_unsaved_work() {
        return;
    }
    document.gap();
    for sentence in tutor.unsaved_work() {
        document.literal(Line::styled("! ", Style::WARN), &sentence, Style::PLAIN);
    }
    document.literal(Line::default(), WHAT_HAPPENS_NEXT, Style::PLAIN);
}
