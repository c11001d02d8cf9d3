//! Commands as words, for plain mode. A key's name works too, since lessons speak of keys.

use super::command::Command;
use super::keymap::{Binding, Keymap};
use super::typing::Typing;
use crate::kernel::Language;
use crate::ui::input::Key;

impl Binding {
    /// What to type, the usual word first. One with none goes by its key.
    fn words(&self) -> Vec<&str> {
        let words: &[&str] = match self.command {
            Command::Confirm | Command::Control(_) => &[],
            Command::NextStep if self.label == "skip" => &["skip", "next"],
            Command::NextStep => &["next", "skip"],
            Command::Hint if self.label == "answer" => &["answer", "hint"],
            Command::SoftwareTimes => &["software"],
            Command::Hint => &["hint", "answer"],
            Command::Edit => &["set", "settings"],
            Command::Run | Command::SkipPrediction => &["run"],
            Command::StepBack => &["left"],
            Command::StepForward => &["right"],
            Command::Leap => &["leap", "play"],
            Command::First => &["start"],
            Command::Last => &["end"],
            Command::GoTo => &["go"],
            Command::Debug => &["debug"],
            Command::Syntax(Language::Wgsl) => &["wgsl", "guide"],
            Command::Syntax(Language::Cuda) => &["guide", "cuda"],
            Command::Syntax(Language::C) => &["guide"],
            Command::TakeCuda => &["cuda"],
            Command::SwitchLanguage => &["switch"],
            Command::OtherSolution => &["other"],
            Command::ChooseGpu => &["chip"],
            Command::Profile => &["profile"],
            Command::EditOutside => &["edit"],
            Command::Undo => &["undo"],
            Command::Redo => &["redo"],
            Command::Reset => &["reset"],
            Command::TakeSolution => &["take"],
            Command::Yes => &["yes"],
            Command::No => &["no"],
            Command::Search => &["search"],
            Command::NextMatch => &["match"],
            Command::Glossary => &["glossary", "words"],
            Command::Hand => &["hand"],
            Command::Posts => &["messages"],
            Command::Quit => &["quit", "exit"],
            _ => return self.label.split_whitespace().take(1).collect(),
        };
        words.to_vec()
    }

    fn name(&self) -> String {
        self.words().first().map_or_else(|| self.keys[0].to_string(), |word| (*word).to_owned())
    }

    fn answers_to(&self, typed: &str) -> bool {
        let is_key = |key: &Key| match key {
            Key::Char(character) if *character != ' ' => typed.chars().eq([*character]),
            named => named.to_string().eq_ignore_ascii_case(typed),
        };
        self.words().iter().any(|word| word.eq_ignore_ascii_case(typed))
            || self.keys.iter().any(is_key)
    }

    /// Whether its name says too little by itself.
    fn needs_its_label(&self) -> bool {
        self.words().is_empty() || matches!(self.command, Command::Yes | Command::No)
    }
}

impl Keymap {
    /// The command that a word or a key's name stands for now.
    pub fn named(&self, typed: &str) -> Option<Command> {
        let binding = self.bindings.iter().find(|binding| binding.answers_to(typed))?;
        Some(match binding.command {
            Command::Pick(_) => return self.resolve(Key::Char(typed.chars().next()?)),
            _ => binding.command.clone(),
        })
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.bindings.iter().flat_map(Binding::words)
    }

    pub fn takes_text(&self) -> bool {
        self.typing != Typing::Off
    }

    /// What the footer would say, as a sentence. `more` are the caller's own words.
    pub fn offer(&self, more: &[&str]) -> String {
        let is_offered = |binding: &&Binding| {
            use Command::*;
            let is_handy = matches!(
                binding.command,
                NextStep | Last | GoTo | EditOutside | Syntax(_) | SwitchLanguage | OtherSolution
            ) || matches!(binding.command, Profile | ChooseGpu);
            (is_handy || !binding.label.is_empty()) && binding.command != Confirm
        };
        let offered: Vec<&Binding> = self.bindings.iter().filter(is_offered).collect();
        let entry = |group: &[&Binding]| {
            let names: Vec<String> = group.iter().map(|binding| binding.name()).collect();
            match group[0].needs_its_label() {
                true => format!("{} ({})", names.join(" or "), group[0].label),
                false => names.join(", "),
            }
        };
        let own = more.iter().map(|word| (*word).to_owned());
        let words: Vec<String> =
            own.chain(offered.chunk_by(|one, next| one.label == next.label).map(entry)).collect();
        let confirm = self.bindings.iter().find(|binding| binding.command == Command::Confirm);
        let opening = match (self.asks, confirm) {
            (Some(asks), Some(it)) => format!("Enter: {}. Or type {asks}. ", it.label),
            (Some(asks), None) => format!("Type {asks}. "),
            _ if self.takes_text() => "Type your reply. ".to_owned(),
            (None, Some(it)) => format!("Enter: {}. ", it.label),
            (None, None) => String::new(),
        };
        format!("{opening}Commands: {}.", words.join(", "))
    }

    /// Every binding as what to type and what it does.
    pub fn explained(&self) -> Vec<(String, String)> {
        let names = self.bindings.iter().map(|binding| match binding.keys[0] {
            Key::Char(key) if !" :".contains(key) && !binding.words().is_empty() => {
                format!("{} or {key}", binding.name())
            }
            _ => binding.name(),
        });
        names.zip(self.described()).map(|(name, (_, meaning))| (name, meaning)).collect()
    }
}
