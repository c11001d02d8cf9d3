//! How long `hwtutor lesson check` takes over the built-in course.

use std::process::Command;
use std::time::Instant;

const TARGET_SECONDS: f64 = 30.0;

fn main() {
    let seconds = time(&[]);
    let missed = if seconds > TARGET_SECONDS { "  MISSED" } else { "" };
    println!("lesson check            {seconds:6.1} s     target {TARGET_SECONDS}{missed}");
    println!("lesson check --mutants  {:6.1} s", time(&["--mutants"]));
}

fn time(flags: &[&str]) -> f64 {
    let start = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hwtutor"));
    let output = command.args(["lesson", "check"]).args(flags).output().expect("hwtutor starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    start.elapsed().as_secs_f64()
}
