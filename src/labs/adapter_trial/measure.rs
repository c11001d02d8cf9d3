//! The trial's use of the adapter. It loads a driver, so it belongs in the measuring worker.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::readings::{Readings, Timed};
use super::report::report;
use super::suspect::Suspect;
use crate::gpu::Device;
use crate::grade::{Exercise, Grade, Key, Verdict, grade, grade_watched};
use crate::kernel::Kernel;
use crate::labs::Context;
use crate::labs::agreement::{Agreement, Dispute};
use crate::labs::answers::{Answer, Times};
use crate::labs::bench::{self, Bench, CRASHED, GpuBench, Measurement};
use crate::labs::exercise_times::describe_job;

const TIMING_BUDGET: Duration = Duration::from_millis(1500);

/// A software adapter only checks the results.
pub fn measure(exercise: &Exercise, source: &str, context: &mut Context) -> Result<Measurement> {
    try_kernel(exercise, source, false, context)
}

pub fn measure_even_software(
    exercise: &Exercise,
    source: &str,
    context: &mut Context,
) -> Result<Measurement> {
    try_kernel(exercise, source, true, context)
}

fn try_kernel(
    exercise: &Exercise,
    source: &str,
    times_software: bool,
    context: &mut Context,
) -> Result<Measurement> {
    // The adapter may be shared, so the sender's word that the kernel is safe is not enough.
    context.progress(0.0, "checking on the simulator");
    let graded = grade_watched(exercise, source, &|_, _| {})?;
    ensure!(
        graded.verdict == Verdict::Pass,
        "only a kernel that passes runs on the adapter. {}",
        graded.headline()
    );
    let kernel = exercise.parse(source)?;
    let mut bench = Bench::new(context, &report);
    let readings = bench.on_gpu(&Readings::NotTried, |bench, gpu| {
        bench.progress(0.1, "checking on the adapter");
        if let Some(objection) = objection(gpu.device, exercise, &kernel, &graded)? {
            return Ok(objection);
        }
        if exercise.timing.is_empty() {
            return Ok(Readings::Agrees(Timed::NoLargeLaunch));
        }
        if gpu.device.adapter.is_software() && !times_software {
            return Ok(Readings::Agrees(Timed::NotOnSoftware));
        }
        bench.fall_back_to(&Readings::Agrees(Timed::Failed(CRASHED.to_owned())));
        Ok(Readings::Agrees(match time(bench, gpu, exercise, source) {
            Ok(times) => Timed::Times(times),
            Err(error) => Timed::Failed(why_untimed(&error)),
        }))
    })?;
    bench.measurement(&readings.unwrap_or(Readings::NotTried))
}

/// The first launch that the adapter refuses or computes differently. Losing the device is an
/// error, since it says nothing about the kernel.
fn objection(
    device: &Device,
    exercise: &Exercise,
    kernel: &Kernel,
    graded: &Grade,
) -> Result<Option<Readings>> {
    let key = Key::of(exercise)?;
    for (index, launch) in exercise.launches.iter().enumerate() {
        let name = launch.name.clone();
        match device.run_launch(kernel, launch) {
            Ok(buffers) => {
                if let Some(mismatch) = key.mismatch(index, kernel, &buffers) {
                    let values = [mismatch.expected.as_f64(), mismatch.actual.as_f64()];
                    let programs = launch.plan(kernel)?.lower(kernel)?;
                    let suspects = Suspect::all(
                        &device.adapter,
                        kernel,
                        &programs,
                        &graded.lines,
                        &[],
                        values,
                    );
                    let suspect = suspects.into_iter().next().unwrap_or(Suspect::Unknown);
                    let language = kernel.language();
                    return Ok(Some(Readings::Differs {
                        launch: name,
                        mismatch,
                        suspect,
                        language,
                    }));
                }
            }
            Err(error) if device.is_lost() => return Err(error),
            Err(error) => {
                let (said, lacks) = (bench::cause(&error), device.lacking(kernel, launch));
                return Ok(Some(Readings::Refused { launch: name, said, lacks }));
            }
        }
    }
    Ok(None)
}

pub(super) fn why_untimed(error: &anyhow::Error) -> String {
    match error.downcast_ref::<Dispute>() {
        Some(dispute) => format!(
            "{dispute}. It may rely on the checks' small sizes, or on the order in which warps run"
        ),
        None => bench::cause(error),
    }
}

pub(super) fn time(
    bench: &mut Bench,
    gpu: GpuBench,
    exercise: &Exercise,
    source: &str,
) -> Result<Times> {
    bench.progress(0.3, "preparing a large launch");
    let agreement = Agreement::default();
    // The large launches are too much to simulate, so the solution, going first, is the reference.
    let mut sources = vec![("the solution", exercise.solution.as_str()), ("yours", source)];
    // An unsafe starter must not reach the adapter, and a wrong one's time would mean nothing.
    if grade(exercise, &exercise.starter)?.verdict == Verdict::OverBudget {
        sources.push(("the starter", &exercise.starter));
    }
    let mut answers = Vec::new();
    for (label, source) in sources {
        let mut answer = Answer::new(label, source, exercise, &agreement)?;
        for launch in &exercise.launches {
            answer.needs_zeroed_memory |= bench::reads_unwritten_memory(&answer.kernel, launch)?;
        }
        answers.push(answer);
    }
    let sizes = 0..exercise.timing.len();
    let mut timed = gpu.time_at_best_size(bench, &answers, sizes.clone(), TIMING_BUDGET);
    // Only a large launch may be what makes a kernel rely on the zeros that WGSL promises.
    if timed.as_ref().is_err_and(|error| error.is::<Dispute>()) {
        for answer in &mut answers {
            answer.needs_zeroed_memory = true;
        }
        timed = gpu.time_at_best_size(bench, &answers, sizes, TIMING_BUDGET);
    }
    let (size, times) = timed?;
    Ok(Times {
        launch: exercise.timing[size].name.clone(),
        job: describe_job(exercise, &exercise.timing[size]),
        solution: times[0].run,
        yours: times[1].run,
        starter: times.get(2).map(|time| time.run),
        no_gain: exercise.no_gain.clone(),
    })
}
