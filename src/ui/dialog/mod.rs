//! The overlays that a step opens over its own pane, leaving its heading and its text in view.

mod form;
mod guide;
mod profile;
mod settings_line;

pub use self::form::Form;
pub use self::guide::Guide;
pub use self::profile::ProfilePage;
use super::area::Area;
use super::document::Document;
use super::keys::{Command, Keymap};
use super::page::{Page, Pane};
use super::stepper::{DebugView, Prompt};
use crate::course::StepRef;
use crate::labs::ParamValues;
use crate::text::{Line, Style};
use crate::tutor::Tutor;

pub enum Dialog {
    Guide(Guide),
    Profile(ProfilePage),
    Debugger(Box<DebugView>),
    ConfirmReset,
    Prompt(Prompt),
    Form(Box<Form>),
}

/// What a finished dialog hands to whatever opened it. A form or a prompt comes too, so that it
/// can be opened again if the lab turns its values down.
pub enum DialogResult {
    Reset,
    Reply(Prompt),
    Settings(Box<Form>, ParamValues),
}

/// What a command did to a dialog.
pub enum DialogOutcome {
    Open(Dialog),
    Closed,
    Submitted(DialogResult),
}

impl Dialog {
    pub fn bind(&self, keymap: &mut Keymap) {
        match self {
            Dialog::Guide(guide) => guide.bind(keymap),
            Dialog::Profile(page) => page.bind(keymap),
            Dialog::Debugger(debugger) => debugger.bind(keymap, "close"),
            Dialog::ConfirmReset => {
                keymap.show(Command::Yes, "reset");
                keymap.show(Command::No, "keep my code");
            }
            Dialog::Prompt(prompt) => prompt.bind(keymap),
            Dialog::Form(form) => form.bind(keymap),
        }
    }

    pub fn handle(self, command: &Command) -> DialogOutcome {
        use DialogOutcome::{Closed, Open, Submitted};
        match (self, command) {
            (Dialog::Guide(mut guide), _) => {
                if guide.handle(command) {
                    Open(Dialog::Guide(guide))
                } else {
                    Closed
                }
            }
            (Dialog::Profile(mut page), _) => {
                if page.handle(command) {
                    Open(Dialog::Profile(page))
                } else {
                    Closed
                }
            }
            (Dialog::Debugger(mut debugger), _) => {
                if debugger.handle(command) {
                    Open(Dialog::Debugger(debugger))
                } else {
                    Closed
                }
            }
            (Dialog::ConfirmReset, Command::Yes) => Submitted(DialogResult::Reset),
            (Dialog::ConfirmReset, _) | (Dialog::Prompt(_) | Dialog::Form(_), Command::Back) => {
                Closed
            }
            (Dialog::Prompt(prompt), Command::Confirm) => Submitted(DialogResult::Reply(prompt)),
            (Dialog::Prompt(mut prompt), _) => {
                prompt.edit(command);
                Open(Dialog::Prompt(prompt))
            }
            (Dialog::Form(mut form), _) => match form.handle(command) {
                Some(params) => Submitted(DialogResult::Settings(form, params)),
                None => Open(Dialog::Form(form)),
            },
        }
    }

    /// Whether nothing of the pane beneath it shows.
    pub fn fills_pane(&self) -> bool {
        matches!(
            self,
            Dialog::Guide(_) | Dialog::Profile(_) | Dialog::Debugger(_) | Dialog::Form(_)
        )
    }

    /// A question for the panel under the editor, which makes room for it so as to hide no code.
    pub fn question(&self, area: Area) -> Option<Document> {
        if !matches!(self, Dialog::ConfirmReset) {
            return None;
        }
        let mut document = Document::new(area);
        let question = "Go back to the starter? Your code will be kept in a backup file.";
        document.literal(Line::styled("? ", Style::WARN), question, Style::STRONG);
        Some(document)
    }

    pub fn lay_out(&mut self, area: Area, at: StepRef, tutor: &Tutor) {
        match self {
            Dialog::Guide(guide) => guide.lay_out(area),
            Dialog::Form(form) => form.lay_out(area, at, tutor),
            Dialog::Profile(_) | Dialog::Debugger(_) | Dialog::ConfirmReset | Dialog::Prompt(_) => {
            }
        }
    }

    pub fn draw_over(&self, page: &mut Page, area: Area) {
        match self {
            Dialog::Guide(guide) => *page = Page::of(guide.draw()),
            Dialog::Profile(profile) => *page = Page::of(profile.draw()),
            Dialog::Debugger(debugger) => *page = debugger.draw(area),
            Dialog::ConfirmReset => {
                // Plain mode has no editor, and so no panel.
                if let Some(question) = self.question(area).filter(|_| area.is_plain()) {
                    *page = Page::of(Pane::of(question.into_lines()));
                }
            }
            Dialog::Prompt(prompt) => prompt.draw_over(page, area),
            Dialog::Form(form) => *page = Page::of(form.draw()),
        }
    }
}
