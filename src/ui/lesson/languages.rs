//! A step's languages: asking which, switching a kernel between them, and saying which is shown.

use super::activity::Activity;
use crate::course::StepRef;
use crate::kernel::Language;
use crate::text::{Line, Style};
use crate::tutor::{Asking, Status, Tutor};
use crate::ui::document::Document;
use crate::ui::keys::{Command, Keymap};
use crate::ui::language::{question, short_question};

#[derive(Default)]
pub struct Languages {
    /// The same kernel in the language that is not shown, with its own draft, undo and verdict.
    pub twin: Option<Box<dyn Activity>>,
    /// Whether the question stood under the text when that was last laid out.
    pub shows_question: bool,
}

/// The solution in the other language is for those who have no more use for their own.
fn has_passed(at: StepRef, tutor: &Tutor) -> bool {
    tutor.status(at) == Status::Done && tutor.step(at).languages().len() > 1
}

impl Languages {
    /// Until the course has a language, `l` is left for choosing that.
    fn may_switch(&self, at: StepRef, tutor: &Tutor) -> bool {
        self.twin.is_some() && tutor.asks_language_at(at).is_none()
    }

    pub fn bind(&self, keymap: &mut Keymap, at: StepRef, tutor: &Tutor) {
        if self.shows_question && tutor.asks_language_at(at).is_some() {
            keymap.show(Command::TakeCuda, "CUDA");
        }
        if self.may_switch(at, tutor) {
            keymap.bind([Command::SwitchLanguage]);
        }
        if has_passed(at, tutor) {
            keymap.bind([Command::OtherSolution]);
        }
    }

    /// Enter under the question takes WGSL, and so does opening the editor.
    pub fn is_answered_by(&self, command: &Command, at: StepRef, tutor: &Tutor) -> bool {
        let is_kernel = self.twin.is_some();
        let answers = match command {
            Command::Confirm => self.shows_question || is_kernel,
            Command::SwitchPane => is_kernel,
            _ => false,
        };
        answers && tutor.asks_language_at(at).is_some()
    }

    pub fn switch(&mut self, shown: &mut Box<dyn Activity>) {
        if let Some(twin) = &mut self.twin {
            twin.set_keyboard(shown.has_keyboard());
            std::mem::swap(twin, shown);
        }
    }

    /// The question takes only rows that the text leaves free, since Enter pages a longer text.
    pub fn ask_under(&mut self, text: &mut Document) {
        let lines = question(text.area);
        let rows = text.row() + 1 + lines.len();
        self.shows_question = text.area.height().is_none_or(|height| rows <= height);
        if self.shows_question {
            text.gap();
            text.extend(lines);
        }
    }

    /// For the rule under the header. WGSL alone, for someone who has not left it, needs no word.
    pub fn tag(&self, shown: &dyn Activity, at: StepRef, tutor: &Tutor) -> Option<Line> {
        let is_asking = tutor.asks_language_at(at) == Some(Asking::Here);
        if is_asking && !shown.has_keyboard() && !self.shows_question {
            return Some(short_question());
        }
        let language = shown.language().filter(|it| *it != Language::C)?;
        let mut tag = Line::styled(language.name(), Style::ACCENT);
        let Some(other) = self.twin.as_ref().and_then(|twin| twin.language()) else {
            return match lack(language, tutor) {
                Some(lack) => Some(tag.with(format!(" · {lack}"), Style::PLAIN)),
                None => (language != Language::Wgsl).then_some(tag),
            };
        };
        let mut keymap = Keymap::default();
        shown.bind(&mut keymap, at, tutor);
        self.bind(&mut keymap, at, tutor);
        let solution = format!("solution in {}", other.name());
        let switch = if has_passed(at, tutor) { "switch" } else { "switch language" };
        for (command, label) in
            [(Command::SwitchLanguage, switch), (Command::OtherSolution, &solution)]
        {
            if let Some(key) = keymap.key_of(&command) {
                tag = tag.with(" · ", Style::DIM).with(key.to_string(), Style::HEADING);
                tag = tag.with(format!(" {label}"), Style::PLAIN);
            }
        }
        Some(tag)
    }

    /// What plain mode says in place of the tag. Its listing of the kernel names the language.
    pub fn remark(&self, shown: &dyn Activity, tutor: &Tutor) -> Option<String> {
        let language = shown.language().filter(|it| self.twin.is_none() && *it != Language::C)?;
        Some(format!("This is {}: {}.", language.name(), lack(language, tutor)?))
    }
}

/// For an exercise whose only language is `offered`.
fn lack(offered: Language, tutor: &Tutor) -> Option<String> {
    let wanted = tutor.language();
    (offered != wanted).then(|| format!("this exercise does not come in {}", wanted.name()))
}
