//! What the lesson view needs from each kind of step.

use std::time::Instant;

use anyhow::Result;

use crate::course::StepRef;
use crate::report::Viewport;
use crate::tutor::Tutor;
use crate::ui::app::Effect;
use crate::ui::document::Document;
use crate::ui::keys::{Command, Keymap};
use crate::ui::link::Launcher;
use crate::ui::page::Page;

/// The open step, and the means to act on it.
pub struct Visit<'a> {
    pub at: StepRef,
    pub tutor: &'a mut Tutor,
    pub launcher: &'a Launcher,
}

/// What a command or a reply did to the step's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Nothing: the command is the lesson view's to handle.
    Ignored,
    /// Handled, with no need to scroll.
    Quiet,
    /// The focus moved.
    Moved,
    /// There is something new to read.
    Grew,
    /// The learner is done here.
    Next,
}

/// What an activity has for the app.
pub enum News {
    Notice(String),
    /// From the instructor, who may name any file.
    Post(String),
    Warning(String),
    Effect(Effect),
}

pub trait Activity {
    /// Adds the activity's keys, ahead of the lesson's.
    fn bind(&self, keymap: &mut Keymap, at: StepRef, tutor: &Tutor);

    fn obey(&mut self, command: &Command, visit: &mut Visit) -> Result<Flow>;

    /// Writes what follows the step's text.
    fn write(&self, _document: &mut Document, _at: StepRef, _tutor: &Tutor) {}

    /// Writes what follows the answer, once that has been asked for.
    fn write_answer(&self, _document: &mut Document) {}

    /// The activity's own pane: beside the text if `is_split`, and otherwise in its place.
    fn pane(
        &mut self,
        _room: Viewport,
        _is_split: bool,
        _at: StepRef,
        _tutor: &Tutor,
    ) -> Option<Page> {
        None
    }

    /// Whether keys go to the pane rather than to the text.
    fn has_keyboard(&self) -> bool {
        false
    }

    fn yield_keyboard(&mut self) {}

    /// Whether a form or a prompt has to be finished before the lesson's keys work again.
    fn is_modal(&self) -> bool {
        false
    }

    /// Whether a queue owes it a result, so that it must outlive the learner's visit.
    fn is_queued(&self) -> bool {
        false
    }

    /// What it is waiting for, as a sentence. Plain mode takes no line until that is over.
    fn occupation(&self) -> Option<&str> {
        None
    }

    /// The kernel being written.
    fn source(&self) -> Option<&str> {
        None
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }

    /// Takes in replies and the passing of time.
    fn advance(&mut self, _now: Instant, _room: Viewport, _visit: &mut Visit) -> Flow {
        Flow::Quiet
    }

    fn take_news(&mut self) -> Vec<News> {
        Vec::new()
    }
}

pub struct Reading;

impl Activity for Reading {
    fn bind(&self, keymap: &mut Keymap, _at: StepRef, _tutor: &Tutor) {
        keymap.show(Command::Confirm, "continue");
    }

    fn obey(&mut self, command: &Command, _visit: &mut Visit) -> Result<Flow> {
        Ok(if *command == Command::Confirm { Flow::Next } else { Flow::Ignored })
    }

    fn write(&self, document: &mut Document, at: StepRef, tutor: &Tutor) {
        if tutor.step(at).shows_summary {
            document.gap();
            document.markdown(&tutor.summary());
        }
    }
}
