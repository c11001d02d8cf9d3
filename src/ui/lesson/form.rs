//! The parameter form, made from a lab's declaration.

use crate::course::LabStep;
use crate::labs::{Kind, Param, Params};
use crate::report::{Line, Style, Viewport};
use crate::ui::document::{Document, Scroll};
use crate::ui::field::Field;
use crate::ui::keys::{Command, Keymap, Typing};
use crate::ui::marks::{pointer, sentence};
use crate::ui::page::Pane;

const FIELD_WIDTH: usize = 20;

pub struct Form {
    fields: Vec<(&'static Param, Field)>,
    selected: usize,
    error: Option<String>,
    scroll: Scroll,
}

/// The words to cycle through, for a parameter that is not typed.
fn words(param: &Param) -> Option<Vec<&'static str>> {
    let words: &[&str] = match param.kind {
        Kind::Choice(words) => words,
        Kind::Bool => &["false", "true"],
        _ => return None,
    };
    Some(words.iter().copied().chain(param.default.is_empty().then_some("")).collect())
}

impl Form {
    pub fn new(step: &LabStep, params: &Params) -> Form {
        let fields = step
            .adjust
            .iter()
            .map(|param| (*param, Field::selected(&params.get(param.name).typed())));
        Form { fields: fields.collect(), selected: 0, error: None, scroll: Scroll::default() }
    }

    /// The form again, after the lab itself turned its values down.
    pub fn refused(self, why: &str) -> Form {
        Form { error: Some(sentence(why)), ..self }
    }

    pub fn bind(&self, keymap: &mut Keymap) {
        let is_typed = words(self.fields[self.selected].0).is_none();
        keymap.typing = if is_typed { Typing::Text } else { Typing::Off };
        keymap.show(Command::Confirm, "run");
        keymap.show(Command::Left, "change");
        keymap.show(Command::Right, "change");
        if self.fields.len() > 1 {
            keymap.show(Command::PreviousField, "choose");
            keymap.show(Command::NextField, "choose");
        }
        keymap.show(Command::Back, "cancel");
        keymap.show(Command::Restore, "restore");
    }

    /// Returns the new parameters once the learner confirms a form with nothing wrong in it.
    pub fn obey(&mut self, command: &Command, step: &LabStep, params: &Params) -> Option<Params> {
        self.error = None;
        let count = self.fields.len();
        let (param, field) = &mut self.fields[self.selected];
        match (command, words(param)) {
            (Command::Confirm, _) => return self.read(step, params),
            (Command::Restore, _) => self.fields = Form::new(step, &step.params).fields,
            (Command::NextField | Command::PreviousField, _) => {
                *field = Field::selected(&field.text());
                self.selected = (self.selected
                    + if *command == Command::NextField { 1 } else { count - 1 })
                    % count;
            }
            (Command::Left | Command::Right, Some(words)) => {
                let now = words.iter().position(|word| *word == field.text()).unwrap_or(0);
                let shift = if *command == Command::Right { 1 } else { words.len() - 1 };
                *field = Field::selected(words[(now + shift) % words.len()]);
            }
            _ => field.obey(command),
        }
        None
    }

    fn read(&mut self, step: &LabStep, params: &Params) -> Option<Params> {
        let mut values = params.values().clone();
        for (index, (param, field)) in self.fields.iter_mut().enumerate() {
            match param.parse(&field.text()) {
                Ok(value) => values.insert(param.name.to_owned(), value),
                Err(error) => {
                    *field = Field::selected(&field.text());
                    (self.selected, self.error) = (index, Some(sentence(&error.to_string())));
                    return None;
                }
            };
        }
        step.lab
            .resolve(&values)
            .inspect_err(|error| self.error = Some(sentence(&error.to_string())))
            .ok()
    }

    /// Fills the form in under whatever `document` already holds.
    pub fn draw(&mut self, mut document: Document) -> Pane {
        document.gap();
        let name_width =
            self.fields.iter().map(|(param, _)| param.name.len()).max().unwrap_or(0) + 2;
        let indent = || Line::from(" ".repeat(name_width + 2));
        for (index, (param, field)) in self.fields.iter().enumerate() {
            let is_here = index == self.selected;
            let start = if index == 0 { 0 } else { document.row() };
            let name = pointer(is_here).with(format!("{:name_width$}", param.name), Style::STRONG);
            if !is_here {
                let value = Line::from(field.text()).clipped(FIELD_WIDTH).padded(FIELD_WIDTH + 2);
                document.literal(name.then(value), param.help, Style::DIM);
                continue;
            }
            match words(param) {
                Some(_) => document.extend([name
                    .with("◂ ", Style::ACCENT)
                    .with(field.text(), Style::SELECTED)
                    .with(" ▸", Style::ACCENT)]),
                None => document.field(
                    name,
                    field,
                    field_width(param, document.viewport, name_width),
                    Line::default(),
                ),
            }
            match &self.error {
                Some(error) => document.literal(indent().with("✗ ", Style::BAD), error, Style::BAD),
                None => document.literal(
                    indent(),
                    &sentence(&format!("{} ({})", param.help, param.allowed())),
                    Style::ACCENT,
                ),
            }
            document.focus_from(start);
        }
        self.scroll.follow();
        self.scroll.show(document)
    }
}

fn field_width(param: &Param, viewport: Viewport, name_width: usize) -> usize {
    match param.kind {
        Kind::Text { .. } | Kind::List { .. } => {
            viewport.width.saturating_sub(name_width + 3).clamp(1, 60)
        }
        _ => FIELD_WIDTH,
    }
}
