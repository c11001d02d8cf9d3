//! The language that a learner writes kernels in: the choice, and the exercises that depart from it.

use super::Tutor;
use crate::course::{Step, StepKind, StepRef, first_wgsl};
use crate::kernel::Language;
use crate::progress::{Settings, drafts_in};

/// Why a learner is asked for their language at a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    /// This step has code.
    Here,
    /// The next one has, and there is nothing left to do at this one.
    Ahead,
}

impl Tutor {
    pub fn language(&self) -> Language {
        self.course.language
    }

    pub(super) fn recall_language(&mut self, settings: &Settings) {
        for (place, id) in &settings.switched {
            let lesson_and_step = place.split_once('/').map_or("", |(_, rest)| rest);
            if let (Ok(at), Some(language)) =
                (self.course.find(lesson_and_step), Language::of_id(id))
                && self.stored_place(at) == *place
            {
                self.switched.insert(at, language);
            }
        }
        let chosen = settings.chosen_language();
        self.use_language(chosen.unwrap_or(self.language()));
        self.has_chosen_language = chosen.is_some();
        self.may_ask_language = chosen.is_none() && !self.has_wgsl_drafts();
    }

    /// For this run only.
    pub fn use_language(&mut self, language: Language) {
        self.may_ask_language = false;
        self.course.set_language(language);
        for (at, language) in &self.switched {
            self.course.lessons[at.lesson].steps[at.step].set_language(*language);
        }
    }

    /// A room's language, which gives way to the learner's own choice.
    pub fn default_to_language(&mut self, language: Language) {
        if !self.has_chosen_language {
            self.use_language(language);
        }
    }

    /// Like `choose_language`, but naming the course's own language again undoes no switch.
    pub fn start_in_language(&mut self, language: Language) {
        if language != self.language() {
            return self.choose_language(language);
        }
        (self.has_chosen_language, self.may_ask_language) = (true, false);
        self.remember(|settings| settings.language = Some(language.id().to_owned()));
    }

    /// For the whole course, and for later runs.
    pub fn choose_language(&mut self, language: Language) {
        self.switched.clear();
        self.use_language(language);
        self.has_chosen_language = true;
        self.remember(|settings| {
            settings.language = Some(language.id().to_owned());
            settings.switched.clear();
        });
    }

    /// For one exercise, and for later runs.
    pub fn switch_language(&mut self, at: StepRef, language: Language) {
        self.course.lessons[at.lesson].steps[at.step].set_language(language);
        let place = self.stored_place(at);
        if language == self.language() {
            self.switched.remove(&at);
            self.remember(|settings| drop(settings.switched.remove(&place)));
        } else {
            self.switched.insert(at, language);
            self.remember(|settings| drop(settings.switched.insert(place, language.id().into())));
        }
    }

    pub fn asks_language_at(&self, at: StepRef) -> Option<Asking> {
        if !self.may_ask_language {
            return None;
        }
        if self.has_code_in_both(at) {
            return Some(Asking::Here);
        }
        let is_over = self.status(at).is_done() || matches!(self.step(at).kind, StepKind::Read);
        let next = self.neighbour(at, 1)?;
        (is_over && self.has_code_in_both(next)).then_some(Asking::Ahead)
    }

    /// Whether the languages differ at a step by more than their words for things.
    pub fn has_code_in_both(&self, at: StepRef) -> bool {
        let step = self.step(at);
        let [wgsl, cuda] = Language::FOR_GPU.map(|language| step.in_language(language));
        match (&wgsl.kind, &cuda.kind) {
            (StepKind::Kernel(_), _) => step.languages().len() > 1,
            (StepKind::Lab(first), StepKind::Lab(second))
                if first.params.values().get("source") != second.params.values().get("source") =>
            {
                true
            }
            _ => names_wgsl(wgsl) && wgsl.text != cuda.text,
        }
    }

    /// Writing a kernel in WGSL answers the question too.
    pub(super) fn notice_wgsl_drafts(&mut self) {
        self.may_ask_language = self.may_ask_language && !self.has_wgsl_drafts();
    }

    fn has_wgsl_drafts(&self) -> bool {
        let Some(dir) = &self.data_dir else { return false };
        drafts_in(dir, &mut Vec::new()).iter().any(|draft| draft.language() == Language::Wgsl)
    }

    fn stored_place(&self, at: StepRef) -> String {
        let key = self.key(at);
        format!("{}/{key}", key.course)
    }
}

/// By its name, or with a block of its code.
fn names_wgsl(step: &Step) -> bool {
    step.text.contains(Language::Wgsl.name()) || first_wgsl(&step.text, false).is_some()
}
