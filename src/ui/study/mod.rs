//! What there is beside the lessons: the search, the glossary, the review and the playground.

mod finder;
mod glossary;
mod playground;
mod review;
mod search;
#[cfg(test)]
mod tests;

pub use self::glossary::Glossary;
pub use self::playground::Playground;
pub use self::review::Review;
pub use self::search::{Search, Trail};
use super::keys::Keymap;
use super::page::Page;
use crate::report::Viewport;
use crate::tutor::Tutor;

/// A list over the screen, which is as it was when the list closes.
pub enum Lookup {
    Search(Search),
    Glossary(Glossary),
}

impl Lookup {
    pub fn bind(&self, keymap: &mut Keymap, tutor: &Tutor) {
        match self {
            Lookup::Search(search) => search.bind(keymap),
            Lookup::Glossary(glossary) => glossary.bind(keymap, &tutor.course),
        }
    }

    pub fn draw(&mut self, room: Viewport, tutor: &Tutor) -> Page {
        match self {
            Lookup::Search(search) => search.draw(room, tutor),
            Lookup::Glossary(glossary) => glossary.draw(room, &tutor.course),
        }
    }
}
