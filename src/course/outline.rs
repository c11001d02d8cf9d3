//! Reading `course.toml`. Whatever is sound in it is kept, so a slip there hides no lesson.

use toml::de::DeTable;

use super::fields::{Field, Table, read_file};
use super::folder::Folder;
use super::problem::{Location, Problem};
use crate::model::id::{LONGEST_ID, is_id, is_id_letter};

const MOST_PARTS: usize = 2000;
const MOST_TRACKS: usize = 50;

pub(super) struct Outline {
    pub id: String,
    pub title: String,
    /// The built-in lessons that no part lists are left out, and so are the built-in tracks.
    pub standalone: bool,
    pub hide: Vec<Mention>,
    pub parts: Vec<PartOutline>,
    pub tracks: Vec<TrackOutline>,
}

impl Outline {
    pub fn has_track(&self, id: &str) -> bool {
        self.tracks.iter().any(|track| track.id.text == id)
    }
}

pub(super) struct PartOutline {
    pub title: String,
    pub lessons: Vec<Mention>,
    /// The lesson that the part goes in front of.
    pub before: Option<Mention>,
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
        standalone: false,
        hide: Vec::new(),
        parts: Vec::new(),
        tracks: Vec::new(),
    };
    let Some(file) = &folder.outline else { return (outline, Vec::new()) };
    let (was_read, problems) = read_file(file, "a course", |top| {
        let top = top.allowing(&["format", "id", "title", "standalone", "hide", "part", "track"]);
        if let Some(id) = top.require("id").and_then(Field::id) {
            outline.id = id;
        }
        if let Some(title) = top.require("title").and_then(Field::line) {
            outline.title = title;
        }
        outline.standalone = top.get("standalone").and_then(Field::flag).unwrap_or(false);
        outline.hide = top.list("hide").into_iter().filter_map(mention).collect();
        outline.parts = at_most(&top, "part", MOST_PARTS).filter_map(part).collect();
        outline.tracks = at_most(&top, "track", MOST_TRACKS).filter_map(track).collect();
        Some(())
    });
    if let Some(id) = was_read.is_none().then(|| salvaged_id(&file.text)).flatten() {
        outline.id = id;
    }
    (outline, problems)
}

/// Under any other id, learners' progress would seem lost for as long as the file was broken.
fn salvaged_id(text: &str) -> Option<String> {
    let top = text.lines().take_while(|line| !line.trim_start().starts_with('['));
    top.filter_map(|line| DeTable::parse(line).ok()).find_map(|table| {
        let id = table.get_ref().get("id")?.get_ref().as_str()?;
        is_id(id).then(|| id.to_owned())
    })
}

fn at_most<'a>(top: &Table<'a>, key: &str, most: usize) -> impl Iterator<Item = Field<'a>> {
    let fields = top.list(key);
    if let Some(extra) = fields.get(most) {
        extra.fail(&format!("a course has at most {most} {key}s"), "");
    }
    fields.into_iter().take(most)
}

pub fn id_from(folder_name: &str) -> String {
    let plain = deunicode::deunicode(folder_name).to_lowercase();
    let mut id = plain.replace(|letter| !is_id_letter(letter), "-");
    id.truncate(LONGEST_ID);
    match id.trim_matches(['-', '_']) {
        "" => "course".to_owned(),
        id => id.to_owned(),
    }
}

fn part(field: Field) -> Option<PartOutline> {
    let part = field.table("a part")?.allowing(&["title", "lessons", "before"]);
    let title = part.require("title").and_then(Field::line);
    let lessons = mentions(&part, "lessons")?;
    Some(PartOutline { title: title?, lessons, before: part.get("before").and_then(mention) })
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

fn mention(field: Field) -> Option<Mention> {
    Some(Mention { text: field.text()?, at: field.location() })
}

fn mentions(table: &Table, key: &str) -> Option<Vec<Mention>> {
    Some(table.require(key)?.list()?.into_iter().filter_map(mention).collect())
}
