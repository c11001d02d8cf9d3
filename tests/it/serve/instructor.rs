//! Work done in a real seat, and `hwtutor class` on the running room.

use serde_json::Value;

use super::{Workshop, answer};
use crate::support::{Learner, PROGRAM};

const MEASURED: &str = r#"
format = 1
id = "timed"
title = "Timed"
minutes = 1

[[step]]
id = "calls"
kind = "lab"
lab = "calls"
text = "Time a system call."
predict = { question = "How many function calls is it worth?", metric = "ratio" }
explain = [{ text = "The stopwatch said {system_ns}." }]
"#;

fn row<'a>(learner: &'a Value, lesson: &str, step: &str) -> &'a Value {
    let rows = learner["steps"].as_array().unwrap();
    rows.iter().find(|row| row["lesson"] == lesson && row["step"] == step).unwrap()
}

/// The grader is the seat's child, under its limit on memory. The lab goes through the queue.
#[test]
fn a_kernel_graded_and_a_lab_measured_in_a_seat_reach_the_instructor() {
    let instructor = Learner::new();
    instructor.write("course/timed.toml", MEASURED);
    let room = Workshop::open_with(instructor, PROGRAM, &[]);
    let ada = || room.instructor.json(&["class"])["learners"][0].clone();
    let mut seat = room.join("ada");
    seat.send("]\r\x12");
    seat.wait_for("Wrong");
    assert_eq!(row(&ada(), "tiny", "double")["verdict"], "wrong");
    seat.send("\r\x1b[200~out[id.x] = a[id.x] + a[id.x];\x1b[201~\x12");
    seat.wait_for("Pass:");

    room.instructor.json(&["class", "--invite", "timed"]);
    seat.wait_for("Ctrl-P read");
    seat.send("\x10");
    seat.wait_for("go to that step");
    seat.send("\r");
    seat.wait_for("How many function calls");
    seat.send("50\r");
    seat.wait_for("r run again");
    seat.send("G");
    seat.wait_for("The stopwatch said");

    let ada = ada();
    assert_eq!((&ada["name"], &ada["connected"]), (&"ada".into(), &true.into()), "{ada}");
    let (kernel, lab) = (row(&ada, "tiny", "double"), row(&ada, "timed", "calls"));
    assert!(kernel["verdict"] == "pass" && kernel["outcome"] == "solved", "{kernel}");
    assert!(lab["prediction"] == "50" && lab["came_true"].is_boolean(), "{lab}");
    assert_eq!(lab["outcome"], "solved");
}

#[test]
fn a_reset_ends_the_seat_and_its_code_but_keeps_the_work() {
    let room = Workshop::open(&[]);
    let (mut ada, mut bob) = (room.join("ada"), room.join("bob"));
    answer(&mut ada);
    let old_code = room.resume_code("ada");
    let said = room.instructor.json(&["class", "--reset", "Ada"]);
    assert!(said["message"].to_string().contains("ada can log in"), "{said}");
    ada.last_words();
    room.wait_for_seats(&["bob"]);
    answer(&mut bob);
    assert!(!room.connect().try_code("ada", &old_code));

    let mut again = room.log_in("ada", &room.join_code).shell();
    again.wait_for("Your resume code");
    assert_ne!(room.resume_code("ada"), old_code);
    again.wait_for(&room.resume_code("ada"));
    let class = room.instructor.json(&["class"]);
    assert_eq!(row(&class["learners"][0], "tiny", "choose")["outcome"], "solved");
}
