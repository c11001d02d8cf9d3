//! Terminal events, with the differences between terminals smoothed out.

use std::fmt;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::report::ControlKey;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Ctrl(char),
    Enter,
    Esc,
    Tab,
    BackTab,
    Backspace,
    Delete,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Key(Key),
    Paste(String),
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Char(' ') => write!(out, "Space"),
            Key::Char(character) => write!(out, "{character}"),
            Key::Ctrl(letter) => write!(out, "Ctrl-{}", letter.to_ascii_uppercase()),
            Key::BackTab => write!(out, "Shift-Tab"),
            named => write!(out, "{named:?}"),
        }
    }
}

impl From<ControlKey> for Key {
    fn from(key: ControlKey) -> Key {
        match key {
            ControlKey::Char(character) => Key::Char(character),
            ControlKey::Up => Key::Up,
            ControlKey::Down => Key::Down,
            ControlKey::Left => Key::Left,
            ControlKey::Right => Key::Right,
        }
    }
}

pub fn translate(event: Event) -> Vec<Input> {
    match event {
        Event::Paste(text) => vec![Input::Paste(text)],
        // Windows reports releases as well.
        Event::Key(key) if key.kind != KeyEventKind::Release => keys(key).map(Input::Key).collect(),
        _ => Vec::new(),
    }
}

fn keys(event: KeyEvent) -> impl Iterator<Item = Key> {
    let control = event.modifiers.contains(KeyModifiers::CONTROL);
    let alt = event.modifiers.contains(KeyModifiers::ALT);
    let key = match event.code {
        // Windows reports AltGr, which types braces on many layouts, as Ctrl and Alt together.
        KeyCode::Char(character) if !control || (alt && !character.is_ascii_alphabetic()) => {
            Some(Key::Char(character))
        }
        KeyCode::Char('h') | KeyCode::Backspace => Some(Key::Backspace),
        KeyCode::Char('j') | KeyCode::Enter => Some(Key::Enter),
        KeyCode::Char(letter) => Some(Key::Ctrl(letter.to_ascii_lowercase())),
        KeyCode::Esc => Some(Key::Esc),
        KeyCode::Tab => Some(Key::Tab),
        KeyCode::BackTab => Some(Key::BackTab),
        KeyCode::Delete => Some(Key::Delete),
        KeyCode::Up => Some(Key::Up),
        KeyCode::Down => Some(Key::Down),
        KeyCode::Left => Some(Key::Left),
        KeyCode::Right => Some(Key::Right),
        KeyCode::Home => Some(Key::Home),
        KeyCode::End => Some(Key::End),
        KeyCode::PageUp => Some(Key::PageUp),
        KeyCode::PageDown => Some(Key::PageDown),
        _ => None,
    };
    // Esc and the next key can arrive together, which reads as Alt.
    let follows_escape =
        alt && !control && matches!(key, Some(Key::Char(_) | Key::Enter | Key::Tab));
    follows_escape.then_some(Key::Esc).into_iter().chain(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pressed(character: char, modifiers: KeyModifiers) -> Vec<Key> {
        keys(KeyEvent::new(KeyCode::Char(character), modifiers)).collect()
    }

    #[test]
    fn terminal_quirks_become_the_keys_that_were_meant() {
        assert_eq!(pressed('{', KeyModifiers::CONTROL | KeyModifiers::ALT), [Key::Char('{')]);
        assert_eq!(pressed('h', KeyModifiers::CONTROL), [Key::Backspace]);
        assert_eq!(pressed('q', KeyModifiers::ALT), [Key::Esc, Key::Char('q')]);
        let release =
            KeyEvent::new_with_kind(KeyCode::Enter, KeyModifiers::NONE, KeyEventKind::Release);
        assert_eq!(translate(Event::Key(release)), []);
    }
}
