//! The sidebar servers against clients that we did not write. The scripts are in `tests/peers/`.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::services::Services;
use crate::support::text;

/// Runs a script with the first line of `hwtutor services --json` as its input.
fn run_peer(script: &str, details: &Value) {
    let mut python = Command::new("python3")
        .arg(format!("{}/tests/peers/{script}", env!("CARGO_MANIFEST_DIR")))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("python3 is on the PATH");
    writeln!(python.stdin.take().unwrap(), "{details}").unwrap();
    let output = python.wait_with_output().unwrap();
    assert!(output.status.success(), "{script}: {}", text(&output.stderr));
}

#[test]
#[ignore = "needs python3 with tests/peers/requirements.txt"]
fn authlib_completes_both_flows() {
    let mut services = Services::start(&["--json"], &[]);
    run_peer("authlib_client.py", &services.json());
}

#[test]
#[ignore = "needs python3 with tests/peers/requirements.txt"]
fn the_python_opentelemetry_sdk_exports_all_three_signals_and_joins_a_trace() {
    let mut services = Services::start(&["--json"], &[]);
    run_peer("otel_client.py", &services.json());
}
