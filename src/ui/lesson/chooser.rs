//! A numbered list with a pointer, and a field for a number: the two ways to give an answer.

use crate::report::{Line, Style};
use crate::ui::document::Document;
use crate::ui::field::Field;
use crate::ui::keys::{Command, Keymap};
use crate::ui::marks::pointer;

#[derive(Clone, Copy, Debug)]
pub struct Chooser {
    pub selected: usize,
    count: usize,
}

impl Chooser {
    pub fn new(count: usize) -> Chooser {
        Chooser { selected: 0, count }
    }

    pub fn bind(&self, keymap: &mut Keymap, label: &str) {
        keymap.show(Command::Up, label);
        keymap.show(Command::Down, label);
        keymap.bind([Command::Pick(self.count)]);
    }

    /// Whether the command was one that moves the pointer.
    pub fn obey(&mut self, command: &Command) -> bool {
        let wanted = match *command {
            Command::Up => self.selected.saturating_sub(1),
            Command::Down => self.selected + 1,
            Command::Pick(index) => index,
            _ => return false,
        };
        self.selected = wanted.min(self.count.saturating_sub(1));
        true
    }

    /// Writes each choice as a mark and Markdown. The pointer shows while `is_open`.
    pub fn write<'a>(
        &self,
        document: &mut Document,
        is_open: bool,
        choices: impl Iterator<Item = (Line, &'a str)>,
    ) {
        let top = document.row();
        let mut focus_start = top;
        for (index, (mark, text)) in choices.enumerate() {
            let is_here = is_open && index == self.selected;
            let number = Line::styled(
                format!("{}", index + 1),
                if is_here { Style::HEADING.reverse() } else { Style::DIM },
            );
            // A list too long to see whole has to scroll with the pointer.
            if is_here && document.row() - top >= document.viewport.height / 2 {
                focus_start = document.row();
            }
            let marker = pointer(is_here).then(number).with(" ", Style::PLAIN).then(mark);
            document.item(marker, text, if is_here { Style::STRONG } else { Style::PLAIN });
        }
        document.focus_from(focus_start);
    }
}

pub fn bind_number(field: &Field, keymap: &mut Keymap, label: &str) {
    keymap.typing = field.typing_a_number();
    keymap.show(Command::Confirm, label);
    if !field.is_empty() {
        keymap.show(Command::Back, "clear");
    }
}

/// Whether the command was one that edits the number.
pub fn edit_number(field: &mut Field, command: &Command) -> bool {
    match command {
        Command::Back if !field.is_empty() => *field = Field::default(),
        Command::Type(_) | Command::Paste(_) => field.obey(command),
        _ => return false,
    }
    true
}

pub fn write_number(document: &mut Document, field: &Field, unit: &str) {
    let start = document.row();
    document.field(
        pointer(true).with("Type a number: ", Style::PLAIN),
        field,
        16,
        Line::from(format!(" {unit}")),
    );
    document.focus_from(start);
}
