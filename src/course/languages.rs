//! Having a course, or one step, in either language.

use std::mem::swap;

use super::{Course, Step, StepKind, glossary};
use crate::grade::Exercise;
use crate::kernel::Language;

impl Course {
    /// Steps keep their places. The glossary's words are sorted again.
    pub fn set_language(&mut self, language: Language) {
        for step in self.lessons.iter_mut().flat_map(|lesson| &mut lesson.steps) {
            step.set_language(language);
        }
        if self.language == language {
            return;
        }
        self.language = language;
        for lesson in &mut self.lessons {
            if let Some(other) = &mut lesson.other_heading {
                swap(&mut lesson.title, &mut other.title);
                swap(&mut lesson.objective, &mut other.objective);
            }
        }
        for word in &mut self.glossary {
            if let Some(other) = &mut word.other {
                swap(&mut word.term, &mut other.term);
                swap(&mut word.also, &mut other.also);
                swap(&mut word.meaning, &mut other.meaning);
            }
        }
        glossary::sort(&mut self.glossary);
    }
}

impl Step {
    /// The step as a learner who chose `language` has it. An exercise that lacks the language
    /// stays in the one that it offers.
    pub fn in_language(&self, language: Language) -> &Step {
        match &self.other {
            Some(other) if other.language == language => other,
            _ => self,
        }
    }

    /// Turns the step into what `in_language` gives, and keeps the other version.
    pub fn set_language(&mut self, language: Language) {
        if let Some(mut other) = self.other.take_if(|other| other.language == language) {
            swap(self, &mut other);
            self.other = Some(other);
        }
    }

    /// The step in each language in which it differs.
    pub fn versions(&self) -> impl Iterator<Item = &Step> {
        std::iter::once(self).chain(self.other.as_deref())
    }

    pub fn exercise_in(&self, language: Language) -> Option<&Exercise> {
        match &self.in_language(language).kind {
            StepKind::Kernel(exercise) if exercise.language == language => Some(exercise),
            _ => None,
        }
    }

    /// Those that a kernel step offers. Any other step has none.
    pub fn languages(&self) -> Vec<Language> {
        Language::ALL.into_iter().filter(|it| self.exercise_in(*it).is_some()).collect()
    }

    pub(super) fn set_extra(&mut self, is_extra: bool) {
        if let Some(other) = &mut self.other {
            other.is_extra = is_extra;
        }
        self.is_extra = is_extra;
    }

    pub(super) fn set_needs(&mut self, needs: Vec<String>) {
        if let Some(other) = &mut self.other {
            other.needs.clone_from(&needs);
        }
        self.needs = needs;
    }
}
