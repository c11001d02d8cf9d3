//! The routes through a course whose lessons are in place.

use indexmap::IndexSet;

use super::faults::Faults;
use super::outline::{Mention, TrackOutline};
use super::problem::Location;
use super::{Course, StepRef, Track};
use crate::kernel::Language;

const FULL: &str = "full";

impl Track {
    pub fn is_full(&self) -> bool {
        self.id == FULL
    }
}

pub(super) fn full(course: &Course) -> Track {
    let steps = course.all_steps().filter(|at| !course.step(*at).is_extra);
    Track { id: FULL.to_owned(), title: "The whole course".to_owned(), steps: steps.collect() }
}

/// A track by names, which outlast a change in the order of the lessons.
pub(super) struct Inherited {
    pub id: String,
    title: String,
    /// Each a whole `lesson`, or `lesson/step`.
    places: Vec<String>,
}

pub(super) fn inheritable(course: &Course) -> Vec<Inherited> {
    let places = |steps: &[StepRef]| match &course.lessons[steps[0].lesson] {
        lesson if course.route(&lesson.id).is_ok_and(|whole| whole == steps) => {
            vec![lesson.id.clone()]
        }
        _ => steps.iter().map(|at| course.full_id(*at)).collect(),
    };
    let by_names = |track: &Track| Inherited {
        id: track.id.clone(),
        title: track.title.clone(),
        places: track.steps.chunk_by(|a, b| a.lesson == b.lesson).flat_map(places).collect(),
    };
    course.tracks.iter().filter(|track| !track.is_full()).map(by_names).collect()
}

/// Keeps whatever the course still has of the track.
pub(super) fn inherit(course: &mut Course, Inherited { id, title, places }: Inherited) {
    let steps: Vec<StepRef> = places.iter().flat_map(|it| course.route(it)).flatten().collect();
    if !steps.is_empty() {
        course.tracks.push(Track { id, title, steps });
    }
}

pub(super) fn add(course: &mut Course, track: &TrackOutline, faults: &mut Faults) {
    let Mention { text: id, at } = &track.id;
    if course.tracks.iter().any(|known| known.id == *id) {
        let message = format!("there is already a track called `{id}`");
        return faults.report(at, &message, "Give this one another id.");
    }
    let mut taken = IndexSet::new();
    for Mention { text, at } in &track.steps {
        if let Some(steps) = faults.look_up(text, at, |text| course.route(text)) {
            extend(course, &mut taken, steps, at, faults);
        }
    }
    if !taken.is_empty() {
        let steps = taken.into_iter().collect();
        course.tracks.push(Track { id: id.clone(), title: track.title.clone(), steps });
    }
}

fn extend(
    course: &Course,
    taken: &mut IndexSet<StepRef>,
    steps: Vec<StepRef>,
    at: &Location,
    faults: &mut Faults,
) {
    if let Some(repeat) = steps.iter().find(|step| taken.contains(*step)) {
        let message = format!("this track takes `{}` twice", course.full_id(*repeat));
        faults.report(at, &message, "Remove one.");
    }
    for step in steps {
        for need in &course.step(step).needs {
            let is_omitted = |it: StepRef| !taken.contains(&it) && is_binding(course, step, it);
            if !faults.is_full() && course.locate(need).is_ok_and(is_omitted) {
                let needer = course.full_id(step);
                let message = format!("`{needer}` needs `{need}`, which this track omits");
                faults.report(at, &message, &format!("Add \"{need}\" before it."));
            }
        }
        taken.insert(step);
    }
}

/// A track that was written before a step became an extra, or before the built-in lessons had
/// exercises in C, must still load.
fn is_binding(course: &Course, needer: StepRef, need: StepRef) -> bool {
    let is_built_in_c = |at: StepRef| {
        course.lessons[at.lesson].file.is_none()
            && course.step(at).exercise_in(Language::C).is_some()
    };
    !course.step(need).is_extra && !is_built_in_c(needer) && !is_built_in_c(need)
}
