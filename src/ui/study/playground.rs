//! The playground: a list of labs and kernels, each opened as a lesson of one step.

use std::time::Instant;

use anyhow::{Context, Result};

use super::finder::Finder;
use crate::course::{Step, StepRef};
use crate::text::{Line, Style};
use crate::tutor::{PlaygroundEntry, PlaygroundItem, Tutor};
use crate::ui::area::Area;
use crate::ui::dialog::{Dialog, DialogResult};
use crate::ui::keys::{Command, Keymap};
use crate::ui::lesson::{Exit, LessonView};
use crate::ui::link::Launcher;
use crate::ui::news::News;
use crate::ui::page::Page;

/// What is being tried, with a tutor of its own so that it leaves no trace in the course.
struct Experiment {
    scratch: Tutor,
    view: LessonView,
}

impl Experiment {
    fn step(&self) -> &Step {
        self.scratch.step(self.view.at())
    }
}

pub struct Playground {
    finder: Finder<PlaygroundEntry>,
    open: Option<Experiment>,
    /// Labs that were left while their runs were queued, until they are opened again.
    background: Vec<Experiment>,
}

impl Default for Playground {
    fn default() -> Playground {
        Playground { finder: Finder::new("", Vec::new(), 0), open: None, background: Vec::new() }
    }
}

impl Playground {
    pub fn list_everything(&mut self, tutor: &Tutor) {
        self.finder = Finder::new("", tutor.playground_entries(""), 0);
    }

    pub fn step(&self) -> Option<&Step> {
        self.open.as_ref().map(Experiment::step)
    }

    pub fn view(&self) -> Option<&LessonView> {
        self.open.as_ref().map(|experiment| &experiment.view)
    }

    pub fn use_gpu(&mut self, id: &str) {
        for experiment in self.open.iter_mut().chain(&mut self.background) {
            experiment.scratch.use_gpu(id);
        }
    }

    /// Goes back to the list.
    pub fn close(&mut self) {
        self.background
            .extend(self.open.take().filter(|experiment| experiment.view.activity().is_queued()));
    }

    fn open_chosen(&mut self, tutor: &Tutor) -> Result<()> {
        let Some(offer) = self.finder.chosen() else { return Ok(()) };
        let (scratch, at) = (tutor.playground(offer)?, StepRef::default());
        let view = match offer.item {
            PlaygroundItem::Kernel(_) | PlaygroundItem::Function(_) => {
                let view = LessonView::sandbox(at, tutor.playground_kernels(offer.item), &scratch);
                view.context("this step has no code to copy")?
            }
            PlaygroundItem::Lab(lab) => {
                if let Some(place) =
                    self.background.iter().position(|it| it.step().title == lab.name)
                {
                    self.open = Some(self.background.remove(place));
                    return Ok(());
                }
                LessonView::new(at, &scratch)
            }
        };
        self.open = Some(Experiment { scratch, view });
        Ok(())
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.open.as_ref()?.view.deadline()
    }

    pub fn advance(&mut self, now: Instant, area: Area, launcher: &Launcher) -> Vec<News> {
        let mut news = Vec::new();
        if let Some(Experiment { scratch, view }) = &mut self.open {
            view.advance(now, area, scratch, launcher);
            news = view.take_news();
        }
        for experiment in
            self.background.iter_mut().filter(|experiment| experiment.view.activity().is_queued())
        {
            experiment.view.advance(now, area, &mut experiment.scratch, launcher);
            if !experiment.view.activity().is_queued() {
                let name = &experiment.step().title;
                news.push(News::Notice(format!("Your run of {name} in the playground has ended.")));
            }
        }
        news
    }

    pub fn bind(&self, keymap: &mut Keymap) {
        let Some(Experiment { scratch, view }) = &self.open else {
            return self.finder.bind(keymap, Some("open"), "map");
        };
        view.bind(keymap, scratch);
        keymap.unbind(&[Command::PreviousStep]);
        if !view.activity().is_queued() {
            keymap.unbind(&[Command::NextStep]);
        }
        for (old, new) in [("map", "list"), ("continue", "finish"), ("explain", "text")] {
            keymap.relabel(old, new);
        }
    }

    pub fn handle(
        &mut self,
        command: &Command,
        tutor: &Tutor,
        launcher: &Launcher,
    ) -> Result<Option<Exit>> {
        match (&mut self.open, command) {
            (Some(Experiment { scratch, view }), _) => {
                if view.handle(command, scratch, launcher)?.is_some() {
                    self.close();
                    tutor.unsaved_drafts.retry();
                }
            }
            (None, Command::Back) => return Ok(Some(Exit::Home)),
            (None, _) => {
                if self.finder.handle(command, |filter| tutor.playground_entries(filter)) {
                    self.open_chosen(tutor)?;
                }
            }
        }
        Ok(None)
    }

    pub fn submit(&mut self, result: DialogResult, launcher: &Launcher) -> Result<()> {
        let Some(Experiment { scratch, view }) = &mut self.open else { return Ok(()) };
        view.submit(result, scratch, launcher)
    }

    pub fn lay_out(&mut self, area: Area, dialogs: Vec<&mut Dialog>) {
        if let Some(Experiment { scratch, view }) = &mut self.open {
            return view.lay_out(area, dialogs, scratch);
        }
        let nothing = "Nothing has all of those words.";
        self.finder.lay_out(area, nothing, |list, offer, marker, style| {
            let name = marker.with(&offer.name, style);
            list.extend([name.with(format!("  {}", offer.item.word()), Style::DIM)]);
            list.literal("    ".into(), &offer.about, Style::PLAIN);
        });
    }

    pub fn draw(&self, area: Area, dialogs: &[&Dialog]) -> Page {
        match &self.open {
            Some(Experiment { scratch, view }) => {
                Page { place: Line::default(), ..view.draw(area, dialogs, scratch) }
            }
            None => self.finder.draw(area, "Playground", "Lab or kernel:"),
        }
    }
}
