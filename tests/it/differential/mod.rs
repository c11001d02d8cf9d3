//! The warp simulator against wgpu on random programs, and against the specification where a
//! software adapter cannot serve. `HWTUTOR_PROGRAMS=100..600` chooses other seeds.

pub mod cuda;
mod expression;
mod forms;
mod halves;
pub mod program;
mod statement;
mod subgroups;
mod types;

use std::ops::Range;

use hwtutor::gpu;
use hwtutor::kernel::{Buffers, Kernel, Launch, Scalar, Size};
use hwtutor::sim::warp::{self, Outcome};

use crate::timing::compiler::compiled;
use program::{Program, generate};

/// Vulkan allows `sin` and `cos` an error of 2^-11, and some functions are built from those.
const TOLERANCE: f64 = 2e-3;

pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("HWTUTOR_PROGRAMS") else { return usual };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    let number = |text: &str| text.parse().expect("HWTUTOR_PROGRAMS is COUNT or FIRST..END");
    number(first)..number(end)
}

pub fn launch(groups: [u32; 3], buffers: &[(&str, impl AsRef<str>)]) -> Launch {
    let mut launch = Launch::new(Size::Groups(groups));
    for (name, spec) in buffers {
        launch.buffers.insert((*name).to_owned(), spec.as_ref().parse().unwrap());
    }
    launch
}

/// Runs a kernel that should be safe.
fn simulate(source: &str, launch: &Launch) -> Result<(Kernel, Outcome), String> {
    let kernel = Kernel::wgsl(source).map_err(|invalid| invalid.rendered)?;
    let prepared = launch.prepare(&kernel).map_err(|invalid| invalid.to_string())?;
    let outcome = warp::run(&kernel, &prepared).map_err(|invalid| invalid.to_string())?;
    match outcome.findings.first() {
        Some(finding) => Err(format!("{finding:?}")),
        None => Ok((kernel, outcome)),
    }
}

/// The scalars that one workgroup of a safe kernel leaves in `out`.
fn output(source: &str, scalars: usize) -> Vec<f64> {
    let launch = launch([1, 1, 1], &[("out", format!("zeros:{scalars}"))]);
    let (kernel, outcome) = simulate(source, &launch).unwrap_or_else(|why| panic!("{why}"));
    kernel.scalars("out", &outcome.buffers["out"]).iter().map(|scalar| scalar.as_f64()).collect()
}

/// Keeps the source of each program that fails. Stops after a few, as a lost device fails them all.
fn check_each(seeds: Range<u64>, check: impl Fn(&Program, &Launch) -> Result<(), String>) {
    let failures: Vec<String> = seeds
        .filter_map(|seed| {
            let program = generate(seed);
            let why = check(&program, &launch(program.groups, &program.buffers)).err()?;
            let path = format!("{}/program-{seed}.wgsl", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, &program.source).unwrap();
            Some(format!("{path}: {why}"))
        })
        .take(3)
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn compare(
    program: &Program,
    kernel: &Kernel,
    ours: &Buffers,
    theirs: &Buffers,
) -> Result<(), String> {
    for name in ["exact", "inexact", "records", "totals", "own"] {
        let [ours, theirs] = [ours, theirs].map(|buffers| kernel.scalars(name, &buffers[name]));
        assert_eq!(ours.len(), theirs.len());
        let agrees = |(&ours, &theirs): (&Scalar, &Scalar)| {
            let (ours, theirs) = (ours.as_f64(), theirs.as_f64());
            let allowed = if name == "inexact" { TOLERANCE * ours.abs().max(1.0) } else { 0.0 };
            (ours - theirs).abs() <= allowed
        };
        let each = if name == "totals" { ours.len() } else { ours.len() / program.threads };
        // Cells are numbered in source order, so the lowest is the likeliest cause.
        let differences = ours.iter().zip(&theirs).enumerate().filter(|(_, pair)| !agrees(*pair));
        if let Some((index, (ours, theirs))) = differences.min_by_key(|(index, _)| index % each) {
            let (thread, cell) = (index / each, index % each);
            return Err(format!(
                "scalar {cell} of {name}[{thread}] is {ours} simulated and {theirs} otherwise"
            ));
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs an adapter"]
fn random_programs_agree_with_the_adapter() {
    let device = gpu::open(None).unwrap().device.expect("this test needs an adapter");
    check_each(seeds(0..10), |program, launch| {
        let (kernel, outcome) = simulate(&program.source, launch)?;
        let real = device.run_launch(&kernel, launch).map_err(|error| format!("{error:#}"))?;
        compare(program, &kernel, &outcome.buffers, &real)
    });
}

#[test]
fn random_programs_survive_the_timing_models_compiler() {
    check_each(seeds(0..20), |program, launch| {
        let (kernel, outcome) = simulate(&program.source, launch)?;
        compare(program, &kernel, &outcome.buffers, &compiled(&kernel, launch))
    });
}

#[test]
fn random_programs_are_safe_and_repeatable() {
    check_each(seeds(0..40), |program, launch| {
        let (_, first) = simulate(&program.source, launch)?;
        let (_, second) = simulate(&program.source, launch)?;
        assert!(first.buffers["exact"].iter().any(|&byte| byte != 0));
        (first == second).then_some(()).ok_or("two runs differ".to_owned())
    });
}
