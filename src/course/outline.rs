//! Reading `course.toml`. Whatever is sound in it is kept, so a slip there hides no lesson.

use super::fields::{Field, Table, read_file};
use super::folder::Folder;
use super::problem::{Location, Problem};
use crate::model::id::{LONGEST_ID, is_id_letter};

pub(super) struct Outline {
    pub id: String,
    pub title: String,
    pub parts: Vec<PartOutline>,
    pub tracks: Vec<TrackOutline>,
}

pub(super) struct PartOutline {
    pub title: String,
    pub lessons: Vec<Mention>,
}

pub(super) struct TrackOutline {
    pub id: Mention,
    pub title: String,
    pub steps: Vec<Mention>,
}

/// A name that is checked once the lessons are known.
pub(super) struct Mention {
    pub text: String,
    pub at: Location,
}

pub(super) fn read(folder: &Folder) -> (Outline, Vec<Problem>) {
    let mut outline = Outline {
        id: id_from(&folder.name),
        title: folder.name.clone(),
        parts: Vec::new(),
        tracks: Vec::new(),
    };
    let Some(file) = &folder.outline else { return (outline, Vec::new()) };
    let (_, problems) = read_file(file, "a course", |top| {
        let top = top.allowing(&["format", "id", "title", "part", "track"]);
        if let Some(id) = top.require("id").and_then(Field::id) {
            outline.id = id;
        }
        if let Some(title) = top.require("title").and_then(Field::line) {
            outline.title = title;
        }
        outline.parts = top.list("part").into_iter().filter_map(part).collect();
        outline.tracks = top.list("track").into_iter().filter_map(track).collect();
        Some(())
    });
    (outline, problems)
}

fn id_from(folder_name: &str) -> String {
    let plain = deunicode::deunicode(folder_name).to_lowercase();
    let mut id = plain.replace(|letter| !is_id_letter(letter), "-");
    id.truncate(LONGEST_ID);
    match id.trim_matches(['-', '_']) {
        "" => "course".to_owned(),
        id => id.to_owned(),
    }
}

fn part(field: Field) -> Option<PartOutline> {
    let part = field.table("a part")?.allowing(&["title", "lessons"]);
    let title = part.require("title").and_then(Field::line);
    let lessons = mentions(&part, "lessons")?;
    Some(PartOutline { title: title?, lessons })
}

fn track(field: Field) -> Option<TrackOutline> {
    let track = field.table("a track")?.allowing(&["id", "title", "steps"]);
    let id = track.require("id").and_then(|id| Some(Mention { text: id.id()?, at: id.location() }));
    let title = track.require("title").and_then(Field::line);
    let steps = mentions(&track, "steps")?;
    if steps.is_empty() {
        track.fail_key("steps", "this track has no steps", "Name a lesson, or remove the track.");
    }
    Some(TrackOutline { id: id?, title: title?, steps })
}

fn mentions(table: &Table, key: &str) -> Option<Vec<Mention>> {
    let mention = |field: Field| Some(Mention { text: field.text()?, at: field.location() });
    Some(table.require(key)?.list()?.into_iter().filter_map(mention).collect())
}
