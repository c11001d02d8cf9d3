//! A C exercise on the smallest screen.

use super::{LOOP, assert_has_no_gpu};
use crate::support::{CPU, Learner};

#[test]
fn a_learner_errs_reads_the_guide_and_passes_without_hearing_of_gpus() {
    let learner = Learner::new();
    let mut session = learner.open(&["--course", CPU, "open", "loops/total"]);
    for (keys, awaited) in [
        ("\r\x1b[Asum\x12", "Ctrl-G guide"),
        ("\x1a\x1b[B\x12", "returned 0, and should return 7"),
        ("\x07", "for i in range(n)"),
        ("\x07\x0b", "guide to C"),
        (" ", "paste what was cut"),
        ("\x1b", "Ctrl-O details"),
        (&format!("\x18{LOOP}\r\x12"), "a.sum()"),
    ] {
        session.send(keys);
        session.wait_for(awaited);
        assert_has_no_gpu(&session.screen());
    }
    assert!(session.screen().contains("Pass:"), "{}", session.screen());
    let draft = format!("{}/drafts/cpu/loops/total.c", learner.data_dir());
    assert!(std::fs::read_to_string(draft).unwrap().contains(LOOP));
}

#[test]
fn the_map_leads_to_an_extra() {
    let learner = Learner::new();
    let mut session = learner.open(&["--course", CPU]);
    session.send("G\x1b[C\x1b[B\x1b[B\x1b[B");
    session.wait_for("Aside  extra quiz");
    session.send("\r");
    session.wait_for("How many bytes");
}
