//! The app's dealings with the search, the glossary, the review and the playground.

use super::{App, Screen};
use crate::tutor::Index;
use crate::ui::keys::{Command, Keymap};
use crate::ui::study::{Glossary, Lookup, Review, Search};

impl App {
    /// Whether a list, a seat's page or an author's mistake is in front of the screen.
    pub(super) fn is_covered(&self) -> bool {
        self.lookup.is_some() || self.cover().is_some() || self.trouble().is_some()
    }

    /// The keys that work on every screen, after that screen's own.
    pub(super) fn bind_study(&self, keymap: &mut Keymap) {
        if self.is_covered() || self.room().is_none() {
            return;
        }
        // The full screen's map lists these keys itself, and plain mode offers them only there.
        let is_map = matches!(self.screen, Screen::Map(_));
        let is_offered = self.help.is_none() && is_map == keymap.is_plain;
        keymap.show(Command::Glossary, if is_offered { "words" } else { "" });
        if self.help.is_none() && !matches!(self.screen, Screen::Debugger(_)) {
            keymap.show(Command::Search, if is_offered && is_map { "search" } else { "" });
        }
        if let (None, Some(_), Screen::Map(_) | Screen::Lesson(_)) =
            (&self.help, &self.trail, &self.screen)
        {
            keymap.bind([Command::NextMatch, Command::PreviousMatch]);
        }
    }

    pub(super) fn open_glossary(&mut self) {
        let step = match &self.screen {
            Screen::Lesson(view) => Some(self.tutor.step(view.at())),
            Screen::Review(review) => Some(review.step()),
            Screen::Playground => self.playground.step(),
            Screen::Map(_) | Screen::Debugger(_) => None,
        };
        self.lookup = Some(Lookup::Glossary(Glossary::new(&self.tutor.course, step)));
        self.help = None;
    }

    /// Whether the command was for an open list, or opened something.
    pub(super) fn obey_study(&mut self, command: &Command) -> bool {
        match (&mut self.lookup, command) {
            (Some(_), Command::Back) => self.lookup = None,
            (Some(Lookup::Search(search)), _) => {
                if let Some(trail) = search.obey(command) {
                    self.trail = Some(trail);
                    self.follow_trail(0);
                }
            }
            (Some(Lookup::Glossary(glossary)), _) => {
                if let Some(at) = glossary.obey(command, &self.tutor.course) {
                    self.open(at);
                }
            }
            (None, Command::Search) => {
                let index = self.index.get_or_insert_with(|| Index::new(&self.tutor.course).into());
                let search = Search::new(index.clone(), self.trail.as_ref());
                self.lookup = Some(Lookup::Search(search));
            }
            (None, Command::NextMatch) => self.follow_trail(1),
            (None, Command::PreviousMatch) => self.follow_trail(-1),
            (None, Command::Review) => self.open_review(),
            (None, Command::Playground) => {
                self.show(Screen::Playground);
                self.playground.list_everything(&self.tutor);
            }
            (None, _) => return false,
        }
        true
    }

    fn follow_trail(&mut self, offset: isize) {
        let Some(trail) = &mut self.trail else { return };
        trail.move_by(offset);
        let (at, notice) = (trail.step(), trail.notice());
        self.open(at);
        self.tell(notice);
    }

    fn open_review(&mut self) {
        self.tutor.journal.refresh();
        match Review::new(&self.tutor) {
            Some(review) => self.show(Screen::Review(Box::new(review))),
            None => self.tell("Nothing to review. Questions that you miss come back here.".into()),
        }
    }

    pub(super) fn go_home(&mut self) {
        if let Screen::Review(review) = &self.screen {
            self.tell(review.outcome(&self.tutor));
        }
        self.show_map(self.tutor.next_to_do(self.tutor.last_visited()));
    }
}
