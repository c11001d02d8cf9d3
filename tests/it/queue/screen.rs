//! The queue as a learner sees it.

use super::*;
use crate::support::pty::Session;
use crate::support::{CPU, LANGUAGES, ROWS_ANSWER};

const LESSON: &str = r#"
format = 1
id = "turns"
title = "Taking turns"
minutes = 5

[[step]]
id = "measure"
title = "Time it"
kind = "lab"
lab = "branching"
text = "Sum the values."
params = { elements = 1000, show = "pair" }

[[step]]
id = "next"
kind = "read"
text = "Something to read meanwhile."
"#;

#[test]
fn a_learner_sees_their_place_reads_on_and_can_measure_afresh() {
    let queue = Queue::start(&["--launcher", GATED]);
    let ahead = queue.ask(INSTANT).told("You are next");
    let learner = Learner::new();
    learner.write("course/turns.toml", LESSON);
    let course = learner.home.path().join("course");
    let course = course.to_str().unwrap();
    let mut tutor =
        learner.open(&["--queue", queue.path(), "--course", course, "open", "turns/measure"]);
    let mut press = |keys, expected| {
        tutor.send(keys);
        tutor.wait_for(expected);
    };
    press("\r", "You are number 2 in the queue");
    press("\x03", "Cancelled");
    press("\r", "You are number 2 in the queue");
    let _behind = queue.ask("show=source elements=200").told("You are number 3");
    press("]", "Something to read");
    drop(ahead);
    press("[", "You are next in the queue");
    press("]", "Something to read");
    queue.open_gate();
    press("", "Your run has ended: go back to \"Time it\"");
    press("[G", "Measured on");
    press("]", "Something to read");
    press("[r", "measure afresh");
    press("G", "Reused: measured");
    press("r", "run again");
}

#[test]
fn a_run_that_a_change_of_language_cancels_is_announced() {
    let queue = Queue::start(&["--launcher", GATED]);
    let _ahead = queue.ask(INSTANT).told("You are next");
    // From the step itself, and from the next one.
    for leave in ["", "]"] {
        let learner = Learner::new();
        let mut lesson = LESSON.to_owned();
        for text in ["\"Sum the values.\"", "\"Something to read meanwhile.\""] {
            lesson = lesson.replace(text, "'This is WGSL.'\ncuda.text = 'This is CUDA.'");
        }
        learner.write("course/turns.toml", lesson);
        let course = learner.home.path().join("course");
        let options = ["--language", "wgsl", "--queue", queue.path(), "--course"];
        let rest = [course.to_str().unwrap(), "open", "turns/measure"];
        let mut tutor = learner.open(&[&options[..], &rest].concat());
        tutor.send("\r");
        tutor.wait_for("in the queue");
        tutor.send(&format!("{leave}l2\r"));
        tutor.wait_for("Your queued run was cancelled");
    }
}

#[test]
fn a_queued_trial_outlasts_a_switch_of_language_and_a_step_away() {
    let queue = Queue::start(&["--launcher", GATED]);
    let _ahead = queue.ask(INSTANT).told("You are next");
    let learner = Learner::new();
    let course = hwtutor::course::Course::load(Some(LANGUAGES.as_ref())).unwrap().course;
    let step = course.step(course.find("both/double").unwrap());
    let solution = &step.exercise_in(hwtutor::kernel::Language::Wgsl).unwrap().solution;
    learner.write("data/drafts/languages/both/double.wgsl", solution);
    let data_dir = learner.home.path().join("data");
    let options = [PROGRAM, "--data-dir", data_dir.to_str().unwrap(), "--queue", queue.path()];
    let rest = ["--course", LANGUAGES, "open", "both/double"];
    let mut tutor = Session::start(&[&options[..], &rest].concat());
    for (keys, expected) in [
        ("", "? help"),
        ("r", "Ctrl-F tries it"),
        ("\x06", "in the queue"),
        ("\x1d", "This kernel is in CUDA"),
        ("]", "Multiply two small"),
        ("[", "One block has"),
        ("l", "in the queue"),
    ] {
        tutor.send(keys);
        tutor.wait_for(expected);
    }
}

#[test]
fn c_has_its_verdict_at_once_and_its_times_in_turn() {
    // Far less memory than the address space that native code reserves.
    let queue = Queue::start(&["--launcher", GATED, "--run-memory", "256"]);
    let learner = Learner::new();
    let room = ["--queue", queue.path(), "--course", CPU];
    let mut tutor = learner.open(&[&room[..], &["open", "loops/rows"]].concat());
    let answer = format!("\x01\x1b[200~{ROWS_ANSWER}\x1b[201~\x12");
    for (keys, expected) in [
        ("\r", "Ctrl-R check"),
        ("\x12", "Ctrl-F times it"),
        ("\x06", "in the queue"),
        (&answer, "Pass"),
        ("", "in the queue"),
    ] {
        tutor.send(keys);
        tutor.wait_for(expected);
    }
    queue.open_gate();
    tutor.wait_for("Measured on");

    let is_reused = |source: &str| {
        learner.write("a.c", source);
        let graded = learner.json(&[&room[..], &["grade", "loops/rows", "a.c"]].concat());
        graded["times"]["origin"]["age_seconds"].is_u64()
    };
    let other = ROWS_ANSWER.replace("2.0f * a[i]", "a[i] * 2.0f");
    assert_eq!([is_reused(&other), is_reused(&other)], [false, true]);
}
