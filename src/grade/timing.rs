//! Timing the starter, the learner's kernel and the solution on an exercise's large launch.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::compare::Output;
use super::key::{output_names, scalars};
use super::{Exercise, Progress, Verdict, grade};
use crate::gpu::{Device, Job, RunTime};
use crate::kernel::{Buffers, Kernel, Launch};
use crate::measure::{Timing, noise_warning};
use crate::report::{Bar, Bars, Caption, Figure, Report, Source, format_number, format_seconds};

/// No round starts after this. A single run that never ends is the worker's to kill.
const TIME_LIMIT: Duration = Duration::from_millis(1500);
const MOST_ROUNDS: usize = 200;

pub(super) fn time_together(
    device: &Device,
    exercise: &Exercise,
    launch: &Launch,
    learner: &Kernel,
    progress: Progress,
    report: &mut Report,
) -> Result<()> {
    let solution = Kernel::parse(&exercise.solution)?;
    // An unsafe starter must not reach the adapter, and a wrong one's time would mean nothing.
    let is_sound = grade(exercise, &exercise.starter)?.verdict == Verdict::OverBudget;
    let starter = is_sound.then(|| Kernel::parse(&exercise.starter)).transpose()?;
    let kernels = [Some(&solution), Some(learner), starter.as_ref()].into_iter().flatten();
    progress(0.3, "preparing the large launch");
    let compiled = kernels.map(|kernel| device.compile_launch(kernel, launch));
    let compiled = compiled.collect::<Result<Vec<_>>>()?;
    let mut jobs = compiled.iter().map(|it| it.job()).collect::<Result<Vec<Job>>>()?;
    // This warms each kernel up, too.
    for job in &mut jobs {
        progress(0.4, "checking the large launch");
        job.round_trip()?;
    }
    let (expected, actual) = (compiled[0].buffers(&jobs[0])?, compiled[1].buffers(&jobs[1])?);
    check(exercise, launch, (&solution, &expected), (learner, &actual))?;
    let timings = take_turns(&mut jobs, progress)?;
    let bar = |(label, timing): (&str, &Timing)| Bar {
        label: label.to_owned(),
        value: timing.median,
        text: format_seconds(timing.median),
        note: timing.note(),
    };
    let bars = ["Solution", "Yours", "Starter"].into_iter().zip(&timings).rev().map(bar).collect();
    report
        .figure(Bars { caption: Caption::new(Source::Measured, "Time for a large launch"), bars });
    let rivals = [("the starter", timings.get(2)), ("the solution", timings.first())];
    let sentences =
        rivals.into_iter().filter_map(|(name, it)| Some(against(&timings[1], name, it?)));
    report.figure(Figure::Text(sentences.collect::<Vec<_>>().join(" ")));
    report.warnings.extend(noise_warning(&timings));
    Ok(())
}

/// The launch is too large to simulate, so the solution's run on the adapter is the reference.
fn check(
    exercise: &Exercise,
    launch: &Launch,
    (solution, expected): (&Kernel, &Buffers),
    (learner, actual): (&Kernel, &Buffers),
) -> Result<()> {
    // Sums of millions of terms drift further with their order than the small launches' do.
    let tolerance = (exercise.tolerance * 100.0).min(Exercise::LOOSEST_TOLERANCE);
    let start = launch.prepare(solution)?.buffers;
    for name in output_names(solution, launch) {
        let [start, expected] = [&start, expected].map(|it| scalars(solution, it, &name));
        let output = Output::new(&name, start, expected);
        if let Some(it) = output.mismatch(&scalars(learner, actual, &name), tolerance) {
            bail!(
                "yours gives {} at {name}[{}], and the solution {}. It may rely on the checks' small sizes",
                it.actual,
                it.index,
                it.expected
            );
        }
    }
    Ok(())
}

/// Each round runs every job once, so that a change of clock speed affects them alike.
fn take_turns(jobs: &mut [Job], progress: Progress) -> Result<Vec<Timing>> {
    let mut runs = vec![Vec::new(); jobs.len()];
    let start = Instant::now();
    for _ in 0..MOST_ROUNDS {
        for (job, runs) in jobs.iter_mut().zip(&mut runs) {
            job.upload()?;
            runs.push(job.run()?);
        }
        if start.elapsed() >= TIME_LIMIT {
            break;
        }
        progress(0.5 + 0.5 * start.elapsed().div_duration_f64(TIME_LIMIT), "timing");
    }
    // The two clocks cannot be compared, so the adapter's is used only if it timed every run.
    let is_stamped = runs.iter().flatten().all(|run| run.on_adapter.is_some());
    let seconds = |run: &RunTime| run.on_adapter.filter(|_| is_stamped).unwrap_or(run.waited);
    Ok(runs.iter().map(|runs| Timing::of(runs.iter().map(seconds))).collect())
}

fn against(ours: &Timing, name: &str, theirs: &Timing) -> String {
    if !ours.clearly_differs(theirs) {
        return format!("There is no clear difference from {name} here.");
    }
    match theirs.median / ours.median {
        ratio @ 1.0.. => format!("Yours is {} times as fast as {name}.", format_number(ratio)),
        ratio => format!("Yours takes {} times as long as {name}.", format_number(1.0 / ratio)),
    }
}
