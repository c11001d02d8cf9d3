//! Finding lessons, steps and tracks by name.

use anyhow::{Result, anyhow};

use super::problem::printable;
use super::{Course, Step, StepRef, Track};
use crate::text::did_you_mean;

/// A name that leads nowhere, with the advice apart so that a `Problem` can lay it out.
pub(super) struct Miss {
    pub message: String,
    pub advice: String,
}

impl From<Miss> for anyhow::Error {
    fn from(miss: Miss) -> anyhow::Error {
        anyhow!(printable(&format!("{}. {}", miss.message, miss.advice)))
    }
}

fn position<'a>(
    typed: &str,
    known: impl Iterator<Item = &'a str> + Clone,
    complaint: &str,
) -> Result<usize, Miss> {
    known.clone().position(|id| id == typed).ok_or_else(|| Miss {
        message: format!("{complaint} `{typed}`"),
        advice: did_you_mean(typed, known),
    })
}

fn names_a_step(place: &str) -> bool {
    place.trim_end_matches('/').contains('/')
}

impl Course {
    /// In course order, with the extras.
    pub fn all_steps(&self) -> impl Iterator<Item = StepRef> {
        let lessons = self.lessons.iter().enumerate();
        lessons
            .flat_map(|(lesson, it)| (0..it.steps.len()).map(move |step| StepRef { lesson, step }))
    }

    pub fn step(&self, at: StepRef) -> &Step {
        &self.lessons[at.lesson].steps[at.step]
    }

    /// The step named by `lesson/step`, or the first step of `lesson` that is no extra.
    pub fn find(&self, place: &str) -> Result<StepRef> {
        Ok(self.locate(place)?)
    }

    pub fn track(&self, id: &str) -> Result<&Track> {
        let known = self.tracks.iter().map(|track| track.id.as_str());
        Ok(&self.tracks[position(id, known, "no track is called")?])
    }

    /// `lesson/step`, as `find` reads it.
    pub fn full_id(&self, at: StepRef) -> String {
        format!("{}/{}", self.lessons[at.lesson].id, self.step(at).id)
    }

    pub(super) fn locate(&self, place: &str) -> Result<StepRef, Miss> {
        let (lesson, step) = place.split_once('/').unwrap_or((place, ""));
        let known = self.lessons.iter().map(|lesson| lesson.id.as_str());
        let lesson = position(lesson, known, "no lesson is called")?;
        let step = match step {
            "" => self.lessons[lesson].steps.iter().position(|it| !it.is_extra).unwrap_or(0),
            _ => self.step_index(lesson, step)?,
        };
        Ok(StepRef { lesson, step })
    }

    /// The steps of `lesson`, `lesson/step` or `lesson/first..last`.
    pub(super) fn stretch(&self, text: &str) -> Result<Vec<StepRef>, Miss> {
        let (start, end) = text.split_once("..").map_or((text, None), |(a, b)| (a, Some(b)));
        let StepRef { lesson, step } = self.locate(start)?;
        let first = if names_a_step(start) { step } else { 0 };
        let last = match end {
            Some(end) => self.step_index(lesson, end)?,
            None if names_a_step(start) => first,
            None => self.lessons[lesson].steps.len() - 1,
        };
        if last < first {
            let advice = "Name the earlier step first.".to_owned();
            return Err(Miss { message: format!("`{text}` runs backwards"), advice });
        }
        Ok((first..=last).map(|step| StepRef { lesson, step }).collect())
    }

    /// The steps of a stretch that a track takes: all but the extras that it does not name.
    pub(super) fn route(&self, text: &str) -> Result<Vec<StepRef>, Miss> {
        let mut steps = self.stretch(text)?;
        let first = steps.first().copied().filter(|_| names_a_step(text));
        let last = steps.last().copied().filter(|_| text.contains(".."));
        steps.retain(|at| !self.step(*at).is_extra || [first, last].contains(&Some(*at)));
        Ok(steps)
    }

    fn step_index(&self, lesson: usize, id: &str) -> Result<usize, Miss> {
        let lesson = &self.lessons[lesson];
        let known = lesson.steps.iter().map(|step| step.id.as_str());
        position(id, known, &format!("lesson `{}` has no step", lesson.id))
    }
}
