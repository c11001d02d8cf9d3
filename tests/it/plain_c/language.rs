//! The files in `tests/data/c-language`, whose `check` asserts what C says of each feature.

use std::path::PathBuf;
use std::process::Command;

use super::{prepare, simulate};
use crate::support::{Learner, text};

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/data/c-language", name].iter().collect()
}

#[test]
fn every_assertion_holds_and_nothing_is_warned_of() {
    for name in ["types.c", "functions.c", "vectors.c"] {
        let source = std::fs::read_to_string(path(name)).unwrap();
        let findings = simulate(&source, "cores 1").1.findings;
        assert!(findings.is_empty(), "{name}: {findings:?}");
        let warnings = prepare(&source, "cores 1").unwrap().1.dispatches.remove(0).warnings;
        assert_eq!(warnings, [], "{name}");
    }
}

#[test]
#[ignore = "needs gcc"]
fn gcc_agrees_with_those_that_use_no_vectors() {
    let learner = Learner::new();
    let main = learner.write("main.c", "void check(void); int main(void) { check(); }");
    let built = learner.home.path().join("check");
    for name in ["types.c", "functions.c"] {
        let mut gcc = Command::new("gcc");
        gcc.args(["-std=c17", &main]).arg(path(name)).args(["-lm", "-o"]).arg(&built);
        let compiled = gcc.output().expect("gcc is installed");
        assert!(compiled.status.success(), "{}", text(&compiled.stderr));
        let ran = Command::new(&built).output().unwrap();
        assert!(ran.status.success(), "{}", text(&ran.stderr));
    }
}
