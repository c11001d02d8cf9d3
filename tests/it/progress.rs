//! `hwtutor progress`, on work done in the real tutor.
#![cfg(unix)]

use crate::support::pty::Session;
use crate::support::{Learner, PROGRAM, text};

/// A learner with one draft, and one lab done after a wrong guess.
fn beginner() -> Learner {
    let learner = Learner::new();
    let mut session = learner.open(&["open", "three-chips/four-cells"]);
    session.send("3\r");
    session.wait_for("Enter end");
    session.send("G");
    session.wait_for("Enter explain");
    session.send("q");
    assert!(session.wait_for_exit().success());
    learner.write("data/drafts/hwtutor/first-kernel/mend.wgsl", "// mine");
    learner
}

#[test]
fn progress_moves_to_another_machine_and_shows_in_any_lesson() {
    let (away, home) = (beginner(), Learner::new());
    let file = away.home.path().join("saved.json");
    let file = file.to_str().unwrap();
    away.json(&["progress", "export", file]);
    assert!(away.refusal(&["progress", "export", file]).contains("--force"));
    assert_eq!(std::fs::read(file).unwrap(), away.run(&["progress", "export"]).stdout);
    assert_eq!(home.json(&["progress", "import", file])["drafts"], 1);
    assert_eq!(home.done(), ["three-chips/four-cells"]);
    assert!(text(&home.run(&["progress", "import", file]).stdout).contains("Nothing in it is new"));

    let page = text(&home.run(&["progress", "export", "--markdown"]).stdout);
    assert!(page.contains("| ✗ | Four cells check your sum | 3 | 8 (simulated) |"), "{page}");
    let page = home.write("page.md", page);
    assert!(home.refusal(&["progress", "import", &page]).contains("page.md: it is not the JSON"));

    let lesson = "format = 1\nid = 'end'\ntitle = 'End'\nminutes = 1\n\
        [[step]]\nid = 'page'\nkind = 'read'\ntext = 'Yours.'\nsummary = true";
    let lesson = home.write("course/end.toml", lesson);
    let mut session = home.open(&["--course", lesson.trim_end_matches("end.toml"), "open", "end"]);
    session.wait_for("8 (simulated)");

    let warning = text(&home.run(&["progress", "export", "--markdown"]).stderr);
    assert!(warning.contains("`end` is left out") && warning.contains("--course"), "{warning}");
    assert!(home.refusal(&["progress", "reset", "end", "--yes"]).contains("--course"));
}

#[test]
fn a_reset_asks_first_and_its_backup_restores_it() {
    let learner = beginner();
    assert!(learner.refusal(&["progress", "reset"]).contains("--yes"));
    assert!(learner.refusal(&["progress", "reset", "three-chip", "--yes"]).contains("three-chips"));
    assert!(learner.refusal(&["progress", "reset", "three-chips/race", "--yes"]).contains("whole"));
    let reply = |keys: &str, outcome: &str| {
        let data_dir = learner.data_dir();
        let mut session = Session::start(&[PROGRAM, "--data-dir", &data_dir, "progress", "reset"]);
        session.wait_for("[y/N]");
        session.send(keys);
        session.wait_for(outcome);
    };
    reply("\r", "Nothing was reset");
    let reset = learner.json(&["progress", "reset", "three-chips", "--yes"]);
    assert!(learner.done().is_empty() && reset["drafts"] == 0);
    learner.json(&["progress", "import", reset["backup"].as_str().unwrap()]);
    assert_eq!(learner.done(), ["three-chips/four-cells"]);
    reply("y\r", "Cleared 1 step and 1 draft");
    assert!(learner.done().is_empty());
}
