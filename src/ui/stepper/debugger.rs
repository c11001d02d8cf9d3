//! The debugger, running in a child of its own.

use std::time::Instant;

use anyhow::{Result, bail};

use super::prompt::Prompt;
use super::view::StepperView;
use crate::debugger::{RowLength, Start};
use crate::kernel::{Launch, Source};
use crate::labs::Place;
use crate::text::{Line, Style};
use crate::ui::area::Area;
use crate::ui::keys::{Command, Keymap};
use crate::ui::link::{Launcher, Link};
use crate::ui::page::{Page, Pane};
use crate::worker::{Reply, Request};

pub struct DebugView {
    /// Sent at the first `advance`, when the size of the window is known.
    unsent: Option<(Source, Launch, Start)>,
    shape: Option<RowLength>,
    link: Option<Link>,
    stepper: Option<StepperView>,
}

impl DebugView {
    pub fn new(source: &Source, launch: &Launch, start: Start) -> DebugView {
        DebugView {
            unsent: Some((source.clone(), launch.clone(), start)),
            shape: None,
            link: None,
            stepper: None,
        }
    }

    /// Gives one flat buffer its rows.
    pub fn shaped(self, shape: Option<RowLength>) -> DebugView {
        DebugView { shape, ..self }
    }

    /// `leaving` says where Esc goes.
    pub fn bind(&self, keymap: &mut Keymap, leaving: &str) {
        let Some(stepper) = &self.stepper else { return keymap.show(Command::Cancel, "cancel") };
        stepper.bind(keymap);
        keymap.show(Command::Back, leaving);
        stepper.bind_controls(keymap);
    }

    /// Whether the debugger stays open.
    pub fn handle(&mut self, command: &Command) -> bool {
        let is_taken = match (&mut self.stepper, &mut self.link) {
            (Some(stepper), Some(link)) => stepper.handle(command, link),
            _ => false,
        };
        is_taken || !matches!(command, Command::Back | Command::Cancel)
    }

    pub fn take_prompt(&mut self) -> Option<Prompt> {
        self.stepper.as_mut()?.take_prompt()
    }

    pub fn submit(&mut self, prompt: Prompt) {
        if let (Some(stepper), Some(link)) = (&mut self.stepper, &mut self.link) {
            stepper.submit(prompt, link);
        }
    }

    pub fn busy_message(&self) -> Option<&'static str> {
        self.link.as_ref().is_none_or(Link::is_busy).then_some("Running the code.")
    }

    pub fn deadline(&self) -> Option<Instant> {
        let is_free = self.link.as_ref().is_some_and(|link| !link.is_busy());
        self.stepper.as_ref().filter(|_| is_free)?.deadline()
    }

    /// After an error there is nothing left to show.
    pub fn advance(&mut self, now: Instant, area: Area, launcher: &Launcher) -> Result<()> {
        let viewport = area.for_frames();
        let link = self.link.get_or_insert_with(|| Link::new(Place::Child, launcher));
        if let Some((source, launch, start)) = self.unsent.take() {
            link.send(Request::Debug { source, launch, start, shape: self.shape.take(), viewport });
        }
        while let Some(reply) = link.receive() {
            match (reply, &mut self.stepper) {
                (Reply::Frame { frame, .. }, stepper) => {
                    stepper
                        .get_or_insert_with(|| StepperView::new(viewport))
                        .show(frame, !link.is_busy());
                }
                (Reply::Refused(why), Some(stepper)) => stepper.refuse(&why),
                (Reply::Refused(why) | Reply::Lost(why), _) => bail!(why),
                _ => {}
            }
        }
        if let Some(stepper) = &mut self.stepper {
            stepper.advance(now, viewport, link);
        }
        Ok(())
    }

    pub fn draw(&self, area: Area) -> Page {
        match &self.stepper {
            Some(stepper) => stepper.draw(area),
            None => Page::of(Pane::of(vec![Line::styled("Running the code…", Style::DIM)])),
        }
    }
}
