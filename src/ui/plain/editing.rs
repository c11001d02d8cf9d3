//! The commands that change a kernel, in place of the editor.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{Session, Typed, code};
use crate::kernel::{self, Language, MOST_SOURCE_BYTES};
use crate::text::counted;
use crate::ui::keys::Command;

/// On a line of its own, it ends typed code.
const END_MARK: &str = ".";

const EDITING: [(&str, &str); 5] = [
    ("code", "list your code, with line numbers"),
    ("change", "with a line or a range, as in change 5-7: type what replaces it"),
    ("insert", "with a line, as in insert 5: type what goes after it"),
    ("type", "type or paste the whole file"),
    ("load", "with a file's path: take the code from it"),
];

impl Session<'_> {
    /// A seat has no files, so it loses the last.
    pub(super) fn editing(&self) -> &'static [(&'static str, &'static str)] {
        match self.app.source() {
            Some(_) => &EDITING[..EDITING.len() - usize::from(self.app.tutor.access.is_confined())],
            None => &[],
        }
    }

    pub(super) fn source(&self) -> String {
        self.app.source().unwrap_or_default().to_owned()
    }

    /// Every edit is checked at once, since there is no other use for it.
    pub(super) fn edit(&mut self, word: &str, rest: &str) -> Result<()> {
        let source = self.source();
        let edited = match word {
            "change" => self.retype(&source, code::rows(rest, &source)?)?,
            "insert" => {
                let row = if rest == "0" { 0 } else { code::rows(rest, &source)?.end };
                self.retype(&source, row..row)?
            }
            "type" => {
                let typed = self.retype(&source, 0..source.lines().count())?;
                ensure!(!typed.trim().is_empty(), "nothing was typed, so your code is as it was");
                typed
            }
            "load" => {
                let language = self.app.kernel_language().unwrap_or_default();
                ensure!(
                    !rest.is_empty(),
                    "say which file, as in load add.{}",
                    language.extension()
                );
                if let Some(other) = Language::of_file(Path::new(rest)).filter(|it| *it != language)
                {
                    let (advice, own) = (self.way_to(other), language.name());
                    bail!("that file is {}, and this code is in {own}. {advice}", other.name());
                }
                kernel::decode(kernel::read_bytes(Path::new(rest))?)?
            }
            _ => {
                self.list_code();
                return Ok(());
            }
        };
        self.send(Command::Rewrite(edited.clone()));
        if self.source() == edited {
            let lines = counted(edited.lines().count(), "line");
            self.transcript.say(&format!("Your file now has {lines}; code lists it."));
            self.send(Command::Check);
        }
        Ok(())
    }

    /// How to get the kernel into another language.
    fn way_to(&self, language: Language) -> String {
        let step = self.app.open_step().map(|at| self.app.tutor.step(at));
        if self.app.keymap().key_of(&Command::SwitchLanguage).is_some() {
            "Type switch first".to_owned()
        } else if step.is_some_and(|step| step.exercise_in(language).is_some()) {
            format!("Type language {} first", language.id())
        } else {
            format!("This exercise does not come in {}", language.name())
        }
    }

    /// The source with typed lines in place of `rows`.
    fn retype(&mut self, source: &str, rows: Range<usize>) -> Result<String> {
        self.transcript.say("Type or paste the lines. End with a line that has only a full stop.");
        let mut typed = String::new();
        loop {
            match self.read("")? {
                Typed::Line(line) if line.trim() == END_MARK => break,
                // The rest of a paste that is too long must still not be taken for commands.
                Typed::Line(_) if typed.len() > MOST_SOURCE_BYTES => {}
                Typed::Line(line) => typed += &(line + "\n"),
                Typed::End if !typed.is_empty() => break,
                Typed::End | Typed::Interrupt => bail!("your code is as it was"),
            }
        }
        kernel::decode(code::splice(source, rows, &typed))
    }
}
