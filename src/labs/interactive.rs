//! Labs that take an action and return a frame.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::report::{ControlKey, Frame, Report, Viewport};

/// Characters that the tutor and the shared player bind, which a lab's controls must avoid.
pub const RESERVED_KEYS: &str = " +-=:?[]/qhegG";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// From the shared player: show the state after this many steps.
    Seek(u64),
    /// One of the frame's controls, with the learner's reply if it has a prompt.
    Control { key: ControlKey, reply: String },
}

pub trait Interactive {
    /// The picture now, within the viewport.
    fn frame(&self, viewport: Viewport) -> Frame;

    /// An error is shown to the learner and leaves the state as it was.
    fn act(&mut self, action: &Action) -> Result<()>;

    /// Metrics for the whole run with the present settings, wherever the player stands. It is
    /// asked for after every control and at the last step, so it has to be quick.
    fn report(&self) -> Report;
}

#[cfg(test)]
impl super::Lab {
    /// Opens an interactive lab with words as on the command line.
    pub(super) fn opened(&self, words: &[&str]) -> Result<Box<dyn Interactive>> {
        let super::Body::Interactive(open) = self.body else { panic!("{self:?} is a run") };
        open(&self.parse_params(words)?, &super::Setup::default())
    }

    /// Opens a stepper and takes `at` steps.
    pub(super) fn stepped(&self, words: &[&str], at: u64) -> Box<dyn Interactive> {
        let mut stepper = self.opened(words).unwrap();
        stepper.act(&Action::Seek(at)).unwrap();
        stepper
    }
}
