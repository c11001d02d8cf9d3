//! The map's lists, in words.

use crate::course::StepRef;
use crate::text::Line;
use crate::tutor::{Status, Tutor};
use crate::ui::marks::duration;

pub fn lessons(tutor: &Tutor) -> Vec<Line> {
    let (mut lines, mut part_named) = (Vec::new(), None);
    for steps in tutor.track().steps.chunk_by(|one, next| one.lesson == next.lesson) {
        let (index, tally) = (steps[0].lesson, tutor.tally(steps));
        let part = tutor.course.parts.iter().find(|part| part.lessons.contains(&index));
        let title = part.map(|part| &part.title);
        if std::mem::replace(&mut part_named, title) != title {
            lines.extend(title.map(|title| Line::from(format!("{title}:"))));
        }
        let (title, minutes) = (&tutor.course.lessons[index].title, duration(tally.minutes));
        let (number, done, all) = (index + 1, tally.done, tally.steps);
        lines.push(format!("{number:>3}. {title}: {done} of {all} done, {minutes}").into());
    }
    lines.push("Type open and a number to go there, or steps and a number to look inside.".into());
    lines
}

pub fn steps(tutor: &Tutor, index: usize) -> Vec<Line> {
    let lesson = &tutor.course.lessons[index];
    let mut lines = vec![Line::from(format!("{}:", lesson.title))];
    for (place, step) in lesson.steps.iter().enumerate() {
        let at = StepRef { lesson: index, step: place };
        let status = match tutor.status(at) {
            Status::New => "to do",
            Status::Skipped => "skipped",
            Status::Done => "done",
            Status::Updated => "done, and updated since",
        };
        let (number, kind) = (format!("{}.{}", index + 1, place + 1), step.kind.shown_word());
        let status = if status == "to do" && tutor.passes_by(at) { "an extra" } else { status };
        lines.push(format!("{number:>6} {}: {kind}, {status}", step.title).into());
    }
    lines.push(format!("To go to one, type open and its number: open {}.1", index + 1).into());
    lines
}

pub fn tracks(tutor: &Tutor) -> Vec<Line> {
    let entries = tutor.course.tracks.iter().map(|track| {
        let minutes = duration(tutor.tally(&track.steps).minutes);
        let remark = if track.id == tutor.track().id { " (you are on it)" } else { "" };
        Line::from(format!("{}: {}, {minutes}{remark}", track.id, track.title))
    });
    entries.chain(["To follow one, type track and its name.".into()]).collect()
}
