//! The way through the course on the chosen track.

use anyhow::Result;

use super::Tutor;
use crate::course::{StepRef, Track};
use crate::progress::StepKey;

/// Progress over some steps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub done: usize,
    pub steps: usize,
    pub minutes: f64,
    pub minutes_left: f64,
}

impl Tutor {
    pub fn track(&self) -> &Track {
        &self.course.tracks[self.track]
    }

    pub fn choose_track(&mut self, id: &str) -> Result<()> {
        let wanted = self.course.track(id)?;
        self.track = self.course.tracks.iter().take_while(|track| track.id != wanted.id).count();
        Ok(())
    }

    pub fn choose_next_track(&mut self) {
        self.track = (self.track + 1) % self.course.tracks.len();
        let id = self.track().id.clone();
        self.remember(|settings| settings.track = Some(id));
    }

    /// The lesson's steps on this track, which may be none.
    pub fn steps_on_track(&self, lesson: usize) -> Vec<StepRef> {
        self.track().steps.iter().copied().filter(|at| at.lesson == lesson).collect()
    }

    /// Those, and on the full track the lesson's extras among them.
    pub fn steps_to_list(&self, lesson: usize) -> Vec<StepRef> {
        match self.track().is_full() {
            true => self.course.all_steps().filter(|at| at.lesson == lesson).collect(),
            false => self.steps_on_track(lesson),
        }
    }

    /// Whether a step is an extra that this track passes by.
    pub fn passes_by(&self, at: StepRef) -> bool {
        self.step(at).is_extra && !self.track().steps.contains(&at)
    }

    /// The steps that a learner at `at` moves among: the track's, or else the whole lesson's.
    pub fn steps_around(&self, at: StepRef) -> Vec<StepRef> {
        let on_track = self.steps_on_track(at.lesson);
        if on_track.contains(&at) {
            return on_track;
        }
        (0..self.course.lessons[at.lesson].steps.len()).map(|step| StepRef { step, ..at }).collect()
    }

    /// The step `offset` places from `at` in its lesson.
    pub fn neighbour(&self, at: StepRef, offset: isize) -> Option<StepRef> {
        let steps = self.steps_around(at);
        let place = steps.iter().position(|step| *step == at)?;
        steps.get(place.checked_add_signed(offset)?).copied()
    }

    pub fn first_undone(&self, steps: &[StepRef]) -> Option<StepRef> {
        steps.iter().copied().find(|at| !self.status(*at).is_done())
    }

    /// The step that was open last, if this course still has it.
    pub fn last_visited(&self) -> Option<StepRef> {
        self.locate(self.journal.last_visit()?)
    }

    pub fn locate(&self, key: &StepKey) -> Option<StepRef> {
        let at = self.course.find(&format!("{}/{}", key.lesson, key.step)).ok()?;
        (self.key(at) == *key).then_some(at)
    }

    /// The first step left to do from `place` on, and after those any that were skipped.
    pub fn next_to_do(&self, place: Option<StepRef>) -> Option<StepRef> {
        let steps = &self.track().steps;
        let start = match place.filter(|at| self.passes_by(*at) && self.track().is_full()) {
            Some(extra) => steps.partition_point(|at| *at < extra),
            None => steps.iter().position(|at| Some(*at) == place).unwrap_or(0),
        };
        self.first_undone(&steps[start..]).or_else(|| self.first_undone(steps))
    }

    /// Where the track goes on after a lesson.
    pub fn after_lesson(&self, lesson: usize) -> Option<StepRef> {
        let steps = &self.track().steps;
        let end = steps.iter().rposition(|at| at.lesson == lesson);
        self.next_to_do(end.and_then(|end| steps.get(end + 1).copied()))
    }

    /// A lesson's minutes are shared evenly among its steps. An extra counts only on a track that
    /// names it, and then as one more share.
    pub fn tally(&self, steps: &[StepRef]) -> Tally {
        let mut tally = Tally::default();
        for at in steps.iter().filter(|at| !self.passes_by(**at)) {
            let lesson = &self.course.lessons[at.lesson];
            let shares = lesson.steps.iter().filter(|step| !step.is_extra).count();
            let minutes = f64::from(lesson.minutes) / shares.max(1) as f64;
            tally.steps += 1;
            tally.minutes += minutes;
            if self.status(*at).is_done() {
                tally.done += 1;
            } else {
                tally.minutes_left += minutes;
            }
        }
        tally
    }
}
