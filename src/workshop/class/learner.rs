//! One learner's work, and what it says about how they are getting on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;

use super::Class;
use super::source::{Entry, Work};
use crate::course::{StepKind, StepRef};
use crate::progress::{Draft, Journal, SavedDraft, StepKey};
use crate::workshop::presence::Presence;

/// The three limits below, for the help page.
pub const STUCK_RULE: &str = "3 failed tries at the open step, or one and 3 minutes there, or 10 \
                              minutes at anything but a reading";
const TRIES_TO_STICK: usize = 3;
const SECONDS_FAILING: u64 = 3 * 60;
const SECONDS_UNDONE: u64 = 10 * 60;
const SECONDS_TO_IDLE: u64 = 5 * 60;

pub struct Learner {
    pub(super) name: String,
    /// The step that is open, or else the last one that was.
    pub at: Option<StepRef>,
    /// Steps done in the whole course.
    pub done: usize,
    pub(super) journal: Journal,
    /// False while all they have handed in is a file that cannot be used.
    pub(super) is_readable: bool,
    presence: Option<Presence>,
    last_visit: Option<StepRef>,
    drafts: Drafts,
    export_seen: Option<SystemTime>,
}

enum Drafts {
    InDataDir(PathBuf),
    Saved(Vec<SavedDraft>),
}

/// The most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Hand,
    Stuck,
    Working,
    Idle,
    Away,
}

/// How far a learner got with a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Solved,
    /// Before the step was done, whether or not it has been done since.
    SolutionShown,
    Skipped,
    Failing,
    Started,
    NotStarted,
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            State::Hand => "hand",
            State::Stuck => "stuck",
            State::Working => "working",
            State::Idle => "idle",
            State::Away => "away",
        }
    }
}

impl Outcome {
    pub const ALL: [Outcome; 6] = {
        use Outcome::{Failing, NotStarted, Skipped, SolutionShown, Solved, Started};
        [Solved, SolutionShown, Skipped, Failing, Started, NotStarted]
    };

    pub fn word(self) -> &'static str {
        match self {
            Outcome::Solved => "solved",
            Outcome::SolutionShown => "solution_shown",
            Outcome::Skipped => "skipped",
            Outcome::Failing => "failing",
            Outcome::Started => "started",
            Outcome::NotStarted => "not_started",
        }
    }
}

impl Learner {
    pub(super) fn new(entry: &Entry) -> Learner {
        let (journal, drafts) = match &entry.work {
            Work::DataDir(dir) => (Journal::unread(dir), Drafts::InDataDir(dir.clone())),
            _ => (Journal::in_memory(), Drafts::Saved(Vec::new())),
        };
        Learner {
            name: entry.name.clone(),
            at: None,
            done: 0,
            journal,
            is_readable: matches!(drafts, Drafts::InDataDir(_)),
            presence: None,
            last_visit: None,
            drafts,
            export_seen: None,
        }
    }

    /// Returns what could not be read. The last sound copy of their work stays.
    pub(super) fn catch_up(
        &mut self,
        entry: &Entry,
        places: &HashMap<StepKey, StepRef>,
    ) -> Vec<String> {
        let mut has_news = self.journal.refresh();
        let mut problems = self.journal.take_warnings();
        match entry.work.changed_export(&mut self.export_seen) {
            Some(Ok(export)) => {
                self.journal = export.journal();
                self.drafts = Drafts::Saved(export.drafts().to_vec());
                (self.is_readable, has_news) = (true, true);
            }
            Some(Err(error)) => problems.push(format!("{error:#}")),
            None => {}
        }
        let place = |key: &StepKey| places.get(key).copied();
        if has_news {
            self.done = places.keys().filter(|key| self.journal.step(key).done).count();
            self.last_visit = self.journal.last_visit().and_then(place);
            if let Some(key) = self.journal.steps().filter(|key| place(key).is_none()).min() {
                problems.push(format!(
                    "work on the lesson `{}` is left out, as this course lacks some of its \
                     steps; name the folder that has them with --course",
                    key.lesson
                ));
            }
        }
        self.presence = entry.work.presence();
        let open = self.presence.as_ref().and_then(|presence| place(presence.step.as_ref()?));
        self.at = open.or(self.last_visit);
        problems
    }
}

impl Class {
    pub fn outcome(&self, who: usize, at: StepRef) -> Outcome {
        let record = self.record(who, at);
        if record.done && !record.done_after_solution {
            Outcome::Solved
        } else if record.solution_shown {
            Outcome::SolutionShown
        } else if record.skipped {
            Outcome::Skipped
        } else if self.trouble(who, at).is_some() {
            Outcome::Failing
        } else if self.learners[who].journal.has_begun(&self.keys[&at]) {
            Outcome::Started
        } else {
            Outcome::NotStarted
        }
    }

    /// The error or wrong answer that a step still stands at.
    pub fn trouble(&self, who: usize, at: StepRef) -> Option<String> {
        let record = Some(self.record(who, at)).filter(|record| !record.done)?;
        let wrong = record.answers.last().filter(|(_, is_right)| !is_right);
        record.error.clone().or(wrong.map(|(text, _)| format!("answered {text}")))
    }

    fn presence(&self, who: usize) -> Option<&Presence> {
        self.learners[who].presence.as_ref().filter(|presence| presence.is_connected(self.now))
    }

    /// How long a connected learner has had their step open. `None` on the map.
    pub fn seconds_on_step(&self, who: usize) -> Option<u64> {
        let presence = self.presence(who).filter(|presence| presence.step.is_some())?;
        Some(self.now.saturating_sub(presence.arrived))
    }

    pub fn seconds_with_hand_up(&self, who: usize) -> Option<u64> {
        Some(self.now.saturating_sub(self.presence(who)?.hand?))
    }

    pub fn is_stuck(&self, who: usize) -> bool {
        let learner = &self.learners[who];
        let (Some(at), Some(seconds)) = (learner.at, self.seconds_on_step(who)) else {
            return false;
        };
        if self.record(who, at).done || matches!(self.course().step(at).kind, StepKind::Read) {
            return false;
        }
        let tries = || learner.journal.failures(&self.keys[&at]);
        let keeps_failing = || seconds >= SECONDS_FAILING || tries() >= TRIES_TO_STICK;
        seconds >= SECONDS_UNDONE || (self.trouble(who, at).is_some() && keeps_failing())
    }

    pub fn state(&self, who: usize) -> State {
        match self.presence(who) {
            None => State::Away,
            Some(presence) if presence.hand.is_some() => State::Hand,
            Some(_) if self.is_stuck(who) => State::Stuck,
            Some(it) if self.now.saturating_sub(it.active) >= SECONDS_TO_IDLE => State::Idle,
            Some(_) => State::Working,
        }
    }

    /// `None` until they change the starter.
    pub fn draft(&self, who: usize, at: StepRef) -> Result<Option<String>> {
        let key = &self.keys[&at];
        match &self.learners[who].drafts {
            Drafts::InDataDir(dir) => Draft::new(dir, key).news(),
            Drafts::Saved(drafts) => {
                Ok(drafts.iter().find(|draft| draft.key == *key).map(|draft| draft.text.clone()))
            }
        }
    }
}
