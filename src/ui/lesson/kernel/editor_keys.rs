//! The editor pane's keys, in each of its states.

use super::editor_pane::EditorPane;
use crate::kernel::Language;
use crate::ui::keys::{Command, Keymap, Typing};
use crate::ui::motion::Motion;

/// A lone "C" after a key would read as part of it.
fn guide_label(language: Language) -> &'static str {
    if language == Language::C { "guide" } else { language.name() }
}

impl EditorPane {
    pub fn typing(&self) -> Typing {
        match self.has_keyboard {
            true if self.draft.editor.is_finding() => Typing::Text,
            true => Typing::Code,
            false => Typing::Off,
        }
    }

    /// The keys of a passing state, which come ahead of the step's own. `intercept` handles Esc.
    pub fn bind_state(&self, keymap: &mut Keymap) {
        let editor = &self.draft.editor;
        if !self.has_keyboard {
            if self.is_standing_aside {
                keymap.show(Command::Back, "editor");
            }
        } else if editor.is_finding() {
            keymap.show(Command::FindNext, "next");
            keymap.show(Command::FindPrevious, "previous");
            keymap.show(Command::Back, "stop here");
        } else if editor.is_selecting() {
            keymap.show(Command::Copy, "copy");
            keymap.show(Command::Cut, "cut");
            keymap.show(Command::Indent, "indent");
            keymap.show(Command::Comment, "comment");
            keymap.show(Command::Back, "unselect");
        }
    }

    /// The keys for editing. The help page lists `first` ahead of those that no footer shows.
    pub fn bind(&self, keymap: &mut Keymap, first: &[Command]) {
        use Command::*;
        let language = self.language();
        if self.has_keyboard {
            keymap.show(Syntax(language), guide_label(language));
            keymap.show(UndoInEditor, "undo");
        } else {
            keymap.bind([Syntax(language)]);
        }
        keymap.bind(first.iter().cloned());
        keymap.bind([Undo, Redo]);
        if self.typing() == Typing::Code {
            keymap.bind([Select(Motion::Right), Mark, SelectAll, Copy, Cut, Put]);
            keymap.bind([Indent, Dedent, Comment]);
            keymap.show(FindInCode, if self.scrolls() { "find" } else { "" });
            keymap.bind([Motion::WordLeft, Motion::WordRight].map(Move));
            keymap.bind([DeleteWordLeft, DeleteWordRight]);
            keymap.bind([Motion::Top, Motion::Bottom].map(Move));
        }
        keymap.bind([EditOutside]);
    }
}
