//! The guide to WGSL, over the editor.

use crate::report::Viewport;
use crate::ui::document::{Document, Scroll};
use crate::ui::keys::{Command, Keymap};
use crate::ui::page::Pane;

const TEXT: &str = include_str!("wgsl.md");

#[derive(Default)]
pub struct Card(Scroll);

impl Card {
    pub fn bind(&self, keymap: &mut Keymap) {
        keymap.show(Command::Back, "close");
        keymap.show(Command::PageDown, if self.0.has_more_below() { "more" } else { "" });
        Scroll::bind(keymap);
        keymap.bind([Command::Syntax]);
    }

    /// Whether the card stays open.
    pub fn obey(&mut self, command: &Command) -> bool {
        self.0.obey(command)
    }

    pub fn draw(&mut self, room: Viewport) -> Pane {
        let mut document = Document::new(room);
        document.markdown(TEXT);
        self.0.show(document)
    }
}
