//! The queue as a learner sees it.

use super::*;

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
