//! Files of plain C: what they may hold, and what a mistake in one is told.

mod cachegrind;
mod command_line;
mod counts;
mod dialect;
mod findings;
mod language;
mod mistakes;
mod shape_of_code;

use hwtutor::kernel::{Invalid, Kernel, Language, Launch, Prepared, Source};
use hwtutor::sim::warp::{self, Outcome};

/// `launch` has the `//!` lines of a launch, with `;` between them.
fn prepare(text: &str, launch: &str) -> Result<(Kernel, Prepared), Invalid> {
    let lines: String = launch.split(';').map(|line| format!("//! {line}\n")).collect();
    let launch = Launch::from_comments(&lines, Language::C).unwrap();
    let kernel = Kernel::parse(&Source::new(Language::C, text), &launch.passes)?;
    let prepared = launch.prepare(&kernel)?;
    Ok((kernel, prepared))
}

#[track_caller]
fn simulate(text: &str, launch: &str) -> (Kernel, Outcome) {
    let (kernel, prepared) = prepare(text, launch).unwrap_or_else(|it| panic!("{text}\n{it}"));
    let outcome = warp::run(&kernel, &prepared).unwrap();
    (kernel, outcome)
}

/// What a buffer holds after a run that found no fault.
#[track_caller]
fn numbers(text: &str, launch: &str, buffer: &str) -> Vec<f64> {
    let (kernel, outcome) = simulate(text, launch);
    assert!(outcome.findings.is_empty(), "{text}\n{:?}", outcome.findings);
    kernel.scalars(buffer, &outcome.buffers[buffer]).into_iter().map(|it| it.as_f64()).collect()
}
