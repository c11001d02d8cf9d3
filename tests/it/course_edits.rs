//! What a learner keeps when an instructor edits a course.

use std::fs;

use hwtutor::course::{Course, StepKind};
use hwtutor::tutor::{Status, Tutor};

/// A lesson `m` of readings, each given as its id and any further TOML.
fn lesson(steps: &[(&str, &str)]) -> String {
    let step = |(id, rest): &(&str, &str)| {
        format!("[[step]]\nid = '{id}'\nkind = 'read'\ntext = 'About {id}.'\n{rest}\n")
    };
    let steps: String = steps.iter().map(step).collect();
    format!("format = 1\nid = 'm'\ntitle = 'T'\nminutes = 6\n{steps}")
}

fn a_built_in_reading() -> String {
    let course = Course::builtin().course;
    let lesson = &course.lessons[0];
    let step = lesson.steps.iter().find(|step| matches!(step.kind, StepKind::Read)).unwrap();
    format!("{}/{}", lesson.id, step.id)
}

#[test]
fn progress_follows_ids_through_every_edit() {
    let (data, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let open = |course_id: &str, lesson: &str| {
        let outline = format!("format = 1\nid = '{course_id}'\ntitle = 'Mine'");
        fs::write(folder.path().join("course.toml"), outline).unwrap();
        fs::write(folder.path().join("m.toml"), lesson).unwrap();
        let loaded = Course::load(Some(folder.path())).unwrap();
        assert!(loaded.problems.is_empty(), "{:?}", loaded.problems);
        Tutor::new(loaded.course, Some(data.path().to_owned()))
    };
    let status = |tutor: &Tutor, place: &str| tutor.status(tutor.course.find(place).unwrap());
    let built_in = &*a_built_in_reading();
    let original = lesson(&[("x", ""), ("y", ""), ("z", "")]);
    let mut tutor = open("mine", &original);
    let part = ["m/x", "m/y"].map(|place| tutor.course.find(place).unwrap());
    assert_eq!(tutor.tally(&part).minutes, 4.0, "part of a lesson counts in proportion");
    for place in [built_in, "m/x", "m/y", "m/z"] {
        tutor.pass(tutor.course.find(place).unwrap());
    }
    drop(tutor);
    let mut tutor = open("mine", &lesson(&[("y", "title = 'Reworded'"), ("w", ""), ("x", "")]));
    let statuses = ["m/x", "m/y", "m/w"].map(|place| status(&tutor, place));
    assert_eq!(statuses, [Status::Done, Status::Updated, Status::New]);
    // Saving something makes it compact the log while `z` is away.
    tutor.pass(tutor.course.find("m/w").unwrap());
    drop(tutor);
    assert_eq!(status(&open("mine", &original), "m/z"), Status::Done);
    let other = open("theirs", &original);
    assert_eq!([built_in, "m/x"].map(|place| status(&other, place)), [Status::Done, Status::New]);
}
