//! Native code against the interpreter, which is taken to be right.
//! `HWTUTOR_PROGRAMS=100..600` chooses other seeds.

mod c_operations;
mod cooperation;
mod course;
mod plain_c;
mod programs;
mod table;
mod wgsl_operations;

use anyhow::{Context, Result, ensure};
use hwtutor::cpu::native::Job;
use hwtutor::kernel::{Buffers, Kernel, Language, Launch, Scalar, Source};
use hwtutor::sim::warp::{self, Outcome};

fn simulate(kernel: &Kernel, launch: &Launch) -> Result<Outcome> {
    Ok(warp::run(kernel, &launch.prepare(kernel)?)?)
}

/// The checked run and the timed one have code of their own, so `check` sees what each leaves.
fn run_natively(
    kernel: &Kernel,
    launch: &Launch,
    cores: usize,
    check: impl Fn(&Buffers) -> Result<()>,
) -> Result<()> {
    let mut job = Job::new(kernel, launch, cores)?;
    check(job.after()).with_context(|| format!("the checked run on {cores} cores"))?;
    job.run()?;
    check(&job.buffers()?).with_context(|| format!("the timed run on {cores} cores"))
}

/// `text` has its launch in comments.
fn read(language: Language, text: &str) -> (Kernel, Launch) {
    let launch = Launch::from_comments(text, language).unwrap();
    let kernel = Kernel::parse(&Source::new(language, text), &launch.passes);
    (kernel.unwrap_or_else(|why| panic!("{}", why.rendered)), launch)
}

/// A float may be off by `share` of the larger of its own size and `floor`.
#[derive(Clone, Copy)]
struct Tolerance {
    share: f64,
    floor: f64,
}

impl Tolerance {
    /// Even the sign of a zero must agree, though all NaNs are alike.
    const EXACT: Tolerance = Tolerance { share: 0.0, floor: 0.0 };

    fn accepts(self, expected: Scalar, actual: Scalar) -> bool {
        let (Scalar::Float(expected), Scalar::Float(actual)) = (expected, actual) else {
            return expected == actual;
        };
        let is_close = expected != actual
            && expected.is_finite()
            && (expected - actual).abs() <= self.share * expected.abs().max(self.floor);
        is_close || expected.to_bits() == actual.to_bits() || (expected.is_nan() && actual.is_nan())
    }
}

/// The kernel must be safe, and leave every buffer as the interpreter does.
fn compare(kernel: &Kernel, launch: &Launch, cores: usize, tolerance: Tolerance) -> Result<()> {
    let outcome = simulate(kernel, launch)?;
    ensure!(outcome.findings.is_empty(), "the interpreter finds {:?}", outcome.findings);
    run_natively(kernel, launch, cores, |native| {
        for (name, bytes) in &outcome.buffers {
            let [expected, actual] = [bytes, &native[name]].map(|it| kernel.scalars(name, it));
            ensure!(expected.len() == actual.len(), "`{name}` has {} numbers", actual.len());
            for (index, (expected, actual)) in expected.into_iter().zip(actual).enumerate() {
                ensure!(
                    tolerance.accepts(expected, actual),
                    "{name}[{index}] is {actual}, not {expected}"
                );
            }
        }
        Ok(())
    })
}

/// On one thread and on two.
#[track_caller]
fn assert_agrees(language: Language, text: &str) {
    let (kernel, launch) = read(language, text);
    let run = |cores| (text.to_owned(), compare(&kernel, &launch, cores, Tolerance::EXACT));
    assert_all_pass([1, 2].map(run));
}

/// Reports every case that fails, not only the first.
#[track_caller]
fn assert_all_pass(results: impl IntoIterator<Item = (String, Result<()>)>) {
    let (mut count, mut failures) = (0, Vec::new());
    for (name, result) in results {
        count += 1;
        failures.extend(result.err().map(|why| format!("{name}: {why:#}")));
    }
    assert!(count > 0, "there are no cases");
    assert!(failures.is_empty(), "{} of {count} fail:\n{}", failures.len(), failures.join("\n"));
}
