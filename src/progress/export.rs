//! A learner's progress as one JSON document, which can be carried to another machine.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::event::{Event, Happening, Record};
use super::history::History;
use super::{Draft, Journal, StepKey, drafts_in};
use crate::kernel::{Language, MOST_SOURCE_BYTES, decode, decode_text};

const KIND: &str = "hwtutor-progress";
const FORMAT: u64 = 1;
const LARGEST_MIB: usize = 16;
const MOST_DRAFTS: usize = 10_000;
const MOST_EVENTS_IN_A_STEP: usize = 1000;
const LONGEST_EVENT_ID: usize = 64;
/// In the year 2255. New events follow the latest one, so it must leave them room.
const LATEST_TIME: u64 = 1 << 53;

/// Every id in it is safe as a file name, and it holds no resets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Export {
    /// In order of time.
    pub(super) events: Vec<Event>,
    pub(super) drafts: Vec<SavedDraft>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedDraft {
    #[serde(flatten)]
    pub key: StepKey,
    /// In the JSON, the list that it is in says this.
    #[serde(skip)]
    pub language: Language,
    pub text: String,
}

impl SavedDraft {
    /// Where it belongs in the data folder `dir`.
    pub(super) fn place_in(&self, dir: &Path) -> Draft {
        Draft::new(dir, &self.key, self.language)
    }
}

impl Export {
    /// What the data folder `dir` holds, and a warning for each thing that had to be left out.
    pub fn of_folder(dir: &Path) -> (Export, Vec<String>) {
        let mut journal = Journal::open(dir);
        let mut warnings = journal.take_warnings();
        let drafts = saved_drafts(dir, &mut warnings);
        let mut events = standing_events(&journal.history);
        events.retain(|event| {
            let warn = |error: &_| warnings.push(format!("An event is left out: {error}."));
            check_event(event).inspect_err(warn).is_ok()
        });
        (Export { events, drafts }, warnings)
    }

    pub fn read_file(path: &Path) -> Result<Export> {
        let read = || Export::read(File::open(path)?);
        read().with_context(|| format!("cannot use {}", path.display()))
    }

    /// Refuses the whole document if any part of it is unsound.
    pub fn read(source: impl Read) -> Result<Export> {
        #[derive(Deserialize)]
        struct Body {
            events: Vec<serde_json::Value>,
            drafts: Vec<SavedDraft>,
            #[serde(default)]
            cuda_drafts: Vec<SavedDraft>,
            #[serde(default)]
            c_drafts: Vec<SavedDraft>,
        }
        let mut bytes = Vec::new();
        source.take((LARGEST_MIB << 20) as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= LARGEST_MIB << 20, "it is larger than {LARGEST_MIB} MiB");
        // Windows PowerShell's `>` writes UTF-16.
        let text = decode_text(&bytes)?;
        check_heading(text.as_bytes())?;
        let body: Body = serde_json::from_str(&text).context("it is damaged")?;
        let mut drafts = body.drafts;
        for (language, list) in [(Language::Cuda, body.cuda_drafts), (Language::C, body.c_drafts)] {
            drafts.extend(list.into_iter().map(|draft| SavedDraft { language, ..draft }));
        }
        Ok(Export { events: read_events(&body.events)?, drafts: read_drafts(drafts)? })
    }

    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'a> {
            kind: &'a str,
            format: u64,
            events: &'a [Event],
            drafts: Vec<&'a SavedDraft>,
            /// Lists of their own, which release 0.1 passes over rather than take them for WGSL.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            cuda_drafts: Vec<&'a SavedDraft>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            c_drafts: Vec<&'a SavedDraft>,
        }
        let [drafts, cuda_drafts, c_drafts] = Language::ALL
            .map(|language| self.drafts.iter().filter(|it| it.language == language).collect());
        let events = &self.events;
        let document =
            Document { kind: KIND, format: FORMAT, events, drafts, cuda_drafts, c_drafts };
        serde_json::to_string(&document).expect("an export has only text keys") + "\n"
    }

    /// The events as a journal that is never saved, from which each step's record can be read.
    pub fn journal(&self) -> Journal {
        let mut journal = Journal::in_memory();
        journal.history.merge(self.events.iter().cloned());
        journal
    }

    pub fn drafts(&self) -> &[SavedDraft] {
        &self.drafts
    }

    /// The steps that have events.
    pub fn steps(&self) -> HashSet<&StepKey> {
        self.events.iter().map(|event| &event.key).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.drafts.is_empty()
    }

    pub fn keep_only(&mut self, is_wanted: impl Fn(&StepKey) -> bool) {
        self.events.retain(|event| is_wanted(&event.key));
        self.drafts.retain(|draft| is_wanted(&draft.key));
    }
}

/// A reset stays behind: carried elsewhere, it would clear work that it was never meant for.
fn standing_events(history: &History) -> Vec<Event> {
    let events = history.essential().into_iter();
    events.filter(|event| event.happening != Happening::Reset).cloned().collect()
}

fn check_heading(bytes: &[u8]) -> Result<()> {
    #[derive(Deserialize)]
    struct Heading {
        kind: Option<String>,
        format: Option<u64>,
    }
    const STRANGE: &str = "it is not the JSON that `hwtutor progress export` writes";
    ensure!(!bytes.trim_ascii().is_empty(), "it is empty");
    let heading = match serde_json::from_slice::<Heading>(bytes) {
        Err(error) if error.is_eof() => bail!("it is cut short; export or copy it again"),
        heading => heading.context(STRANGE)?,
    };
    ensure!(heading.kind.as_deref() == Some(KIND), STRANGE);
    match heading.format {
        Some(FORMAT) => Ok(()),
        Some(newer) if newer > FORMAT => {
            bail!("it is in format {newer}, and this hwtutor reads {FORMAT}; upgrade hwtutor")
        }
        _ => bail!("its `format` is missing or unknown; it should be {FORMAT}"),
    }
}

fn read_events(values: &[serde_json::Value]) -> Result<Vec<Event>> {
    let mut counts = HashMap::new();
    let mut events = Vec::new();
    for (value, number) in values.iter().zip(1..) {
        let event = match Record::parse(&serde_json::to_vec(value)?) {
            Record::Event(event) => *event,
            Record::Foreign => bail!("event {number} is from a newer hwtutor; upgrade this one"),
            Record::Damaged => bail!("event {number} is damaged"),
        };
        check_event(&event).with_context(|| format!("event {number}"))?;
        let count = counts.entry(event.key.clone()).or_insert(0);
        *count += 1;
        ensure!(
            *count <= MOST_EVENTS_IN_A_STEP,
            "{} has more than {MOST_EVENTS_IN_A_STEP} events",
            event.key
        );
        events.push(event);
    }
    let mut history = History::default();
    history.merge(events);
    Ok(standing_events(&history))
}

fn check_event(event: &Event) -> Result<()> {
    event.key.check()?;
    ensure!(
        (1..=LONGEST_EVENT_ID).contains(&event.origin().len()),
        "its `id` must be 1 to {LONGEST_EVENT_ID} bytes long"
    );
    ensure!(event.time <= LATEST_TIME, "its `time` is centuries from now");
    Ok(())
}

fn read_drafts(mut drafts: Vec<SavedDraft>) -> Result<Vec<SavedDraft>> {
    ensure!(drafts.len() <= MOST_DRAFTS, "it has more than {MOST_DRAFTS} drafts");
    let mut seen = HashSet::new();
    for (SavedDraft { key, language, text }, number) in drafts.iter_mut().zip(1..) {
        key.check().with_context(|| format!("draft {number}"))?;
        ensure!(seen.insert((key.clone(), *language)), "it has two drafts of {key}");
        ensure!(
            text.len() <= MOST_SOURCE_BYTES,
            "the draft of {key} is over {MOST_SOURCE_BYTES} bytes long"
        );
        *text = decode(&*text).with_context(|| format!("the draft of {key}"))?;
        ensure!(!text.contains('\0'), "the draft of {key} holds a zero byte, so it is not text");
    }
    Ok(drafts)
}

fn saved_drafts(dir: &Path, warnings: &mut Vec<String>) -> Vec<SavedDraft> {
    let mut drafts = Vec::new();
    for mut draft in drafts_in(dir, warnings) {
        let (key, language) = (draft.key().clone(), draft.language());
        match draft.news() {
            Ok(text) => drafts.extend(text.map(|text| SavedDraft { key, language, text })),
            Err(error) => warnings.push(format!(
                "The draft {} is left out: {}.",
                draft.path().display(),
                error.root_cause()
            )),
        }
    }
    // As they are read back from the JSON.
    drafts.sort_by_key(|draft| draft.language);
    drafts
}
