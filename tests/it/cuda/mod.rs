//! CUDA C through the real binary.

mod command_line;
mod corpus;
mod headers;
mod instructor;
pub mod language;
mod nvcc;
pub mod random_c;

use std::process::Output;

use serde_json::Value;

use crate::support::{Learner, text};

/// Runs `hwtutor kernel` with these words, split as a shell would.
fn run(learner: &Learner, words: &str) -> Output {
    let mut command = learner.command(&["kernel"]);
    command.args(shlex::split(words).unwrap()).output().unwrap()
}

/// The JSON of a run that must end with `status`.
#[track_caller]
fn json(learner: &Learner, words: &str, status: i32) -> Value {
    let output = run(learner, &format!("{words} --json"));
    assert_eq!(output.status.code(), Some(status), "{words}: {}", text(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The message of a run that must end with `status`.
#[track_caller]
fn complaint(learner: &Learner, words: &str, status: i32) -> String {
    let output = run(learner, words);
    assert_eq!(output.status.code(), Some(status), "{words}: {}", text(&output.stderr));
    text(&output.stderr)
}
