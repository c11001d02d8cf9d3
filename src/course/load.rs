//! Putting lessons together as a course, and checking what they say about each other.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};

use super::folder::Folder;
use super::lesson::{self, Candidate, Need, Stock};
use super::lookup::Miss;
use super::outline::{self, Mention, PartOutline, TrackOutline};
use super::problem::{Location, Problem};
use super::{Course, Part, StepRef, Track};
use crate::labs::{LABS, Lab};
use crate::report::did_you_mean;

/// Everything that could be used, and what was wrong with the rest.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub course: Course,
    pub problems: Vec<Problem>,
}

impl Course {
    pub fn builtin() -> Loaded {
        assemble(vec![Folder::built_in()], LABS)
    }

    /// The built-in course, followed by the lessons in `extra`. It fails only when that folder
    /// as a whole cannot be used.
    pub fn load(extra: Option<&Path>) -> Result<Loaded> {
        let mut folders = vec![Folder::built_in()];
        folders.extend(extra.map(Folder::open).transpose()?);
        Ok(assemble(folders, LABS))
    }
}

/// The first folder gives the course its id and title.
pub(super) fn assemble(folders: Vec<Folder>, labs: &[&'static Lab]) -> Loaded {
    let full = Track { id: "full".to_owned(), title: "The whole course".to_owned(), steps: vec![] };
    let course = Course {
        id: String::new(),
        title: String::new(),
        lessons: Vec::new(),
        parts: Vec::new(),
        tracks: vec![full],
        chips: None,
    };
    let mut builder = Builder { course, problems: Vec::new(), broken: HashSet::new() };
    for folder in folders {
        builder.add_folder(folder, labs);
    }
    Loaded { course: builder.course, problems: builder.problems }
}

struct Builder {
    course: Course,
    problems: Vec<Problem>,
    /// Lessons that were left out. Mentions of them are not reported as further problems.
    broken: HashSet<String>,
}

/// A folder's sound lessons by id, each taken out when a part claims it.
type Unplaced = IndexMap<String, Option<Candidate>>;

impl Builder {
    fn add_folder(&mut self, folder: Folder, labs: &[&'static Lab]) {
        let (outline, problems) = outline::read(&folder);
        self.problems.extend(problems);
        if let Some((chips, problems)) = folder.chips.as_ref().map(super::chips::read) {
            self.course.chips = Some(chips);
            self.problems.extend(problems);
        }
        if self.course.id.is_empty() {
            self.course.id.clone_from(&outline.id);
            self.course.title.clone_from(&outline.title);
        }
        let mut unplaced = self.read_lessons(folder, &outline.id, labs);
        let mut needs = Vec::new();
        for part in outline.parts {
            let lessons = self.claim(&part, &mut unplaced);
            self.add_part(part.title, lessons, &mut needs);
        }
        self.add_part(outline.title, unplaced.into_values().flatten().collect(), &mut needs);
        for (lesson, need) in needs {
            self.add_need(lesson, need);
        }
        for track in outline.tracks {
            self.add_track(track);
        }
    }

    fn read_lessons(
        &mut self,
        mut folder: Folder,
        course_id: &str,
        labs: &[&'static Lab],
    ) -> Unplaced {
        self.broken.extend(folder.unreadable.iter().map(|problem| stem(&problem.file)));
        self.problems.append(&mut folder.unreadable);
        let earlier: HashSet<String> = self.course.lessons.iter().map(|it| it.id.clone()).collect();
        let mut sound = Unplaced::new();
        for file in &folder.lessons {
            match lesson::read(file, course_id, Stock { labs, folder: &folder }) {
                Ok(candidate) => {
                    let id = candidate.lesson.id.clone();
                    let rival = match sound.get(&id) {
                        Some(Some(first)) => first.id_at.file.name.as_str(),
                        _ if earlier.contains(&id) => "the built-in course",
                        _ => {
                            sound.insert(id, Some(candidate));
                            continue;
                        }
                    };
                    let message = format!("{rival} already has a lesson called `{id}`");
                    self.report(&candidate.id_at, &message, "Give this one another id.");
                    self.broken.insert(id);
                }
                Err(broken) => {
                    self.broken.insert(broken.id.unwrap_or_else(|| stem(&file.name)));
                    self.problems.extend(broken.problems);
                }
            }
        }
        sound
    }

    fn claim(&mut self, part: &PartOutline, unplaced: &mut Unplaced) -> Vec<Candidate> {
        let mut lessons = Vec::new();
        for Mention { text: id, at } in &part.lessons {
            match unplaced.get_mut(id).map(Option::take) {
                Some(Some(candidate)) => lessons.push(candidate),
                Some(None) => self.report(at, &format!("`{id}` is listed twice"), "Remove one."),
                None if self.broken.contains(id) => {}
                None => {
                    let advice = did_you_mean(id, unplaced.keys().map(String::as_str));
                    self.report(at, &format!("no lesson in this folder is called `{id}`"), &advice);
                }
            }
        }
        lessons
    }

    fn add_part(&mut self, title: String, lessons: Vec<Candidate>, needs: &mut Vec<(usize, Need)>) {
        let mut part = Part { title, lessons: Vec::new() };
        for candidate in lessons {
            let lesson = self.course.lessons.len();
            let steps = (0..candidate.lesson.steps.len()).map(|step| StepRef { lesson, step });
            self.course.tracks[0].steps.extend(steps);
            self.course.lessons.push(candidate.lesson);
            part.lessons.push(lesson);
            needs.extend(candidate.needs.into_iter().map(|need| (lesson, need)));
        }
        if !part.lessons.is_empty() {
            self.course.parts.push(part);
        }
    }

    fn add_need(&mut self, lesson: usize, need: Need) {
        let needer = StepRef { lesson, step: need.step };
        match self.course.locate(&need.target) {
            Ok(needed) if needed < needer => {
                let id = self.full_id(needed);
                self.course.lessons[lesson].steps[need.step].needs.push(id);
            }
            Ok(_) => {
                let message = format!("`{}` comes later in the course", need.target);
                self.report(&need.at, &message, "Reorder the lessons in course.toml.");
            }
            Err(miss) => self.report_miss(&need.at, &need.target, &miss),
        }
    }

    fn add_track(&mut self, track: TrackOutline) {
        let Mention { text: id, at } = track.id;
        if self.course.tracks.iter().any(|known| known.id == id) {
            let message = format!("there is already a track called `{id}`");
            return self.report(&at, &message, "Give this one another id.");
        }
        let mut taken = IndexSet::new();
        for entry in &track.steps {
            match self.course.stretch(&entry.text) {
                Ok(steps) => self.extend_track(&mut taken, steps, &entry.at),
                Err(miss) => self.report_miss(&entry.at, &entry.text, &miss),
            }
        }
        if !taken.is_empty() {
            let steps = taken.into_iter().collect();
            self.course.tracks.push(Track { id, title: track.title, steps });
        }
    }

    fn extend_track(&mut self, taken: &mut IndexSet<StepRef>, steps: Vec<StepRef>, at: &Location) {
        if let Some(repeat) = steps.iter().find(|step| taken.contains(*step)) {
            let message = format!("this track takes `{}` twice", self.full_id(*repeat));
            self.report(at, &message, "Remove one.");
        }
        for step in steps {
            for need in &self.course.step(step).needs {
                if self.course.locate(need).is_ok_and(|needed| !taken.contains(&needed)) {
                    let needer = self.full_id(step);
                    let message = format!("`{needer}` needs `{need}`, which this track omits");
                    self.problems.push(at.problem(&message, &format!("Add \"{need}\" before it.")));
                }
            }
            taken.insert(step);
        }
    }

    fn full_id(&self, at: StepRef) -> String {
        format!("{}/{}", self.course.lessons[at.lesson].id, self.course.step(at).id)
    }

    fn report(&mut self, at: &Location, message: &str, advice: &str) {
        self.problems.push(at.problem(message, advice));
    }

    fn report_miss(&mut self, at: &Location, place: &str, miss: &Miss) {
        if !self.broken.contains(place.split('/').next().unwrap_or_default()) {
            self.report(at, &miss.message, &miss.advice);
        }
    }
}

/// The likely id of a lesson whose file could not be read.
fn stem(file: &str) -> String {
    Path::new(file).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}
