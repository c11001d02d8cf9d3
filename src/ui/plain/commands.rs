//! What a typed line means.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::{Session, lists};
use crate::course::StepRef;
use crate::kernel::Language;
use crate::text::{Line, closest};
use crate::ui::input::Key;
use crate::ui::keys::Command;
use crate::ui::{gpu, language};

const ANYWHERE: [(&str, &str); 7] = [
    ("again", "print this page again"),
    ("lessons", "list the lessons and your progress"),
    ("steps", "list this lesson's steps, or with a number another's"),
    ("open", "go to a lesson or a step, as in open 3, open 3.2 or open caches"),
    ("tracks", "list the routes through the course; track and a name follows one"),
    ("language", "describe the languages for kernels; language and a name chooses one"),
    ("chip", "list the GPUs that times can be simulated on; chip and a name chooses one"),
];

impl Session<'_> {
    pub(super) fn offer(&self) -> String {
        let editing: Vec<&str> = self.editing().iter().map(|(word, _)| *word).collect();
        self.app.keymap().offer(&editing)
    }

    pub(super) fn handle(&mut self, line: &str) -> Result<()> {
        let keymap = self.app.keymap();
        if keymap.takes_text() && keymap.named(line).is_none() {
            self.reply(line);
            return Ok(());
        }
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (word, rest) = (if word.is_empty() { "Enter" } else { word }, rest.trim());
        let own_word = word.to_lowercase();
        if self.editing().iter().any(|(name, _)| *name == own_word) {
            return self.edit(&own_word, rest);
        }
        let is_setting = keymap.asks.is_some() && rest.starts_with('=');
        match keymap.named(word).filter(|_| !is_setting) {
            Some(Command::Help) => self.help(),
            Some(Command::ChooseGpu) => self.choose_gpu(rest)?,
            Some(command) => return self.carry_out(command, word, rest),
            None if !is_setting && self.handle_anywhere(&own_word, rest)? => {}
            None if line.is_empty() && self.app.source().is_some() => self.help(),
            None if line.is_empty() => self.transcript.say(&self.offer()),
            None => {
                let own = ANYWHERE.iter().chain(self.editing()).map(|(word, _)| *word);
                let slip = closest(word, keymap.words().chain(own.map(|word| word as &str)));
                let is_word = line.chars().all(char::is_alphabetic);
                match slip.filter(|_| is_word) {
                    _ if self.app.is_on_map() && slip.is_none() => self.open(line)?,
                    Some(meant) => bail!("that is not a command here. Did you mean {meant}?"),
                    None if keymap.asks.is_some() => self.send(Command::Answer(line.to_owned())),
                    None => bail!("that is not a command here. Type help for those that are"),
                }
            }
        }
        Ok(())
    }

    /// A command that asks a question takes the rest of its line as the reply.
    fn carry_out(&mut self, command: Command, word: &str, rest: &str) -> Result<()> {
        let may_ask = matches!(
            command,
            Command::Edit
                | Command::GoTo
                | Command::Control(_)
                | Command::Search
                | Command::Glossary
                | Command::Playground
        );
        ensure!(rest.is_empty() || may_ask, "{word} takes nothing after it");
        let (was_in_lesson, source) = (self.app.open_step().is_some(), self.source());
        self.send(command.clone());
        match command {
            Command::Back if was_in_lesson && self.app.is_on_map() => {
                self.transcript.lines(&lists::lessons(&self.app.tutor))
            }
            Command::TakeCuda | Command::SwitchLanguage => self.transcript.forget(),
            Command::TakeSolution => {
                self.list_code();
                self.send(Command::Check);
            }
            Command::Undo | Command::Redo | Command::Reset | Command::Yes
                if self.source() != source =>
            {
                self.list_code()
            }
            _ if rest.is_empty() => {}
            Command::Edit => self.send(Command::Answer(rest.to_owned())),
            _ if self.app.keymap().takes_text() => self.reply(rest),
            _ => bail!("{word} takes nothing after it, so the rest was left out"),
        }
        Ok(())
    }

    /// Fills in the open prompt, which may still hold a refused reply.
    fn reply(&mut self, text: &str) {
        if self.app.keymap().asks.is_some() {
            return self.send(Command::Answer(text.to_owned()));
        }
        self.send(Command::Type(Key::Ctrl('u')));
        self.send(Command::Paste(text.to_owned()));
        self.send(Command::Confirm);
    }

    /// Whether the word was one of those that work on every page.
    fn handle_anywhere(&mut self, word: &str, rest: &str) -> Result<bool> {
        let tutor = &self.app.tutor;
        match (word, rest) {
            ("again", _) => self.transcript.forget(),
            ("lessons" | "map", _) => self.transcript.lines(&lists::lessons(tutor)),
            ("steps", "") => {
                let here = self.app.open_step().or_else(|| tutor.next_to_do(tutor.last_visited()));
                self.transcript.lines(&lists::steps(tutor, here.unwrap_or_default().lesson));
            }
            ("steps", _) => self.transcript.lines(&lists::steps(tutor, self.find(rest)?.lesson)),
            ("open", _) => self.open(rest)?,
            ("track" | "tracks", "") => self.transcript.lines(&lists::tracks(tutor)),
            ("track" | "tracks", _) => self.app.follow_track(rest)?,
            ("language", "") => self.transcript.say(&language::in_words(tutor.language())),
            ("language", _) => {
                let language =
                    Language::of_id(&rest.to_lowercase()).filter(|it| *it != Language::C);
                self.app.choose_language(language.context("the languages are wgsl and cuda")?);
                self.transcript.forget();
            }
            ("chip" | "chips", _) => self.choose_gpu(rest)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// With no id, it lists the choices.
    fn choose_gpu(&mut self, id: &str) -> Result<()> {
        if id.is_empty() {
            self.transcript.say(&gpu::in_words(&self.app.tutor));
            return Ok(());
        }
        self.app.choose_gpu(id)?;
        self.app.advance(Instant::now());
        Ok(())
    }

    fn open(&mut self, place: &str) -> Result<()> {
        self.app.open(self.find(place)?);
        self.transcript.forget();
        Ok(())
    }

    /// By number or by id. A lesson alone stands for its first step still to do, as on the map.
    fn find(&self, place: &str) -> Result<StepRef> {
        let (tutor, lessons) = (&self.app.tutor, &self.app.tutor.course.lessons);
        let index = |number: &str, count: usize, what: &str| {
            let number = number.parse::<usize>().ok().filter(|it| (1..=count).contains(it));
            number.map(|it| it - 1).with_context(|| format!("the {what} are numbered 1 to {count}"))
        };
        let at = match place.split_once('.') {
            _ if place.starts_with(char::is_alphabetic) => tutor.course.find(place)?,
            Some((lesson, step)) => {
                let lesson = index(lesson, lessons.len(), "lessons")?;
                StepRef { lesson, step: index(step, lessons[lesson].steps.len(), "steps")? }
            }
            None => StepRef { lesson: index(place, lessons.len(), "lessons")?, step: 0 },
        };
        let steps = tutor.steps_on_track(at.lesson);
        let way_in = tutor.first_undone(&steps).or(steps.first().copied());
        Ok(way_in.filter(|_| !place.contains(['.', '/'])).unwrap_or(at))
    }

    fn help(&mut self) {
        let own = |(word, meaning): &(&str, &str)| ((*word).to_owned(), (*meaning).to_owned());
        let keymap = self.app.keymap();
        let here = self.editing().iter().map(own).chain(keymap.explained());
        let is_in_c = self.app.kernel_language() == Some(Language::C);
        let applies = |(word, _): &&(&str, &str)| !is_in_c || !["language", "chip"].contains(word);
        let rows = here.chain(ANYWHERE.iter().filter(applies).map(own));
        let entry = |(word, meaning): (String, String)| {
            if word == meaning { word } else { format!("{word}: {meaning}") }
        };
        let asked = keymap.asks.map(|asks| format!("Type {asks}, or a command."));
        let rows = asked.into_iter().chain(rows.map(entry));
        self.transcript.lines(&rows.map(Line::from).collect::<Vec<Line>>());
        for sentence in self.app.tutor.unsaved_work() {
            self.transcript.say(&sentence);
        }
    }
}
