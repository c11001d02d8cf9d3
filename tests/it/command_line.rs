//! The commands that work without a terminal.

use crate::support::{Learner, text};

#[test]
fn without_a_terminal_the_tutor_names_the_commands_that_work() {
    let message = Learner::new().refusal(&[]);
    for command in ["hwtutor --plain", "hwtutor list", "hwtutor lab"] {
        assert!(message.contains(command), "{message}");
    }
}

#[test]
fn mistakes_name_the_cause_and_the_remedy() {
    let cases: [(&[&str], &str); 7] = [
        (&["lab", "branchin"], "Did you mean `branching`?"),
        (&["lab", "branching", "element=5"], "Did you mean `elements`?"),
        (&["lab", "branching", "elements=0"], "`elements` must be a whole number from"),
        (&["lab", "systolic", "dataflow=up"], "one of ws, os, is"),
        (&["lab", "systolic", "rows"], "key=value"),
        (&["open", "sistolic"], "Did you mean `systolic`?"),
        (&["list", "--track", "ful"], "Did you mean `full`?"),
    ];
    for (arguments, advice) in cases {
        let message = Learner::new().refusal(arguments);
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn typed_control_characters_never_reach_the_terminal() {
    assert!(!Learner::new().refusal(&["lab", "\x1b]0;title\x07"]).contains(['\x1b', '\x07']));
}

#[test]
fn a_measured_lab_runs_in_the_worker_and_names_its_sources() {
    let result = Learner::new().json(&["lab", "branching", "elements=10_000"]);
    assert_eq!(result["params"]["elements"], 10_000);
    for name in ["sorted_ns", "shuffled_ns", "branchless_ns"] {
        assert!(result["metrics"][name].as_f64().unwrap() > 0.0);
        assert_eq!(result["sources"][name], "measured");
    }
}

#[test]
fn a_stepper_runs_to_its_end_and_reports() {
    let result = Learner::new().json(&[
        "lab",
        "systolic",
        "rows=2",
        "cols=2",
        "m=2",
        "n=2",
        "k=2",
        "dataflow=ws",
    ]);
    assert_eq!(result["metrics"]["cycles"], 6);
    assert_eq!(result["sources"]["cycles"], "simulated");
}

#[test]
fn doctor_works_with_no_adapter_and_says_where_progress_goes() {
    let learner = Learner::new();
    let report = learner.json(&["doctor", "--adapter", "none"]);
    assert_eq!(report["machine"]["adapter_kind"], "none");
    assert_eq!(report["paths"]["data_dir"], learner.data_dir());
}

#[test]
fn a_broken_lesson_is_underlined_and_the_others_still_list() {
    let learner = Learner::new();
    learner.write("extra/mine.toml", "format = 1\nid = 'mine'\ntitle = 'Mine'\nminutes = 5\n[[step]]\nid = 'a'\nkind = 'lab'\ntext = 'x'\nlab = 'systolc'\n");
    let output = learner.run(&["list", "--course", "extra"]);
    let message = text(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    for part in ["mine.toml:9", "^^^", "Did you mean `systolic`?"] {
        assert!(message.contains(part), "{message}");
    }
    assert!(text(&output.stdout).contains("branching"));
}

#[test]
fn ascii_output_is_pure() {
    let output = Learner::new().run(&["lab", "systolic", "--ascii"]);
    assert!(output.status.success() && output.stdout.is_ascii());
}
