//! One launch, run and timed as native code on this CPU. It belongs in the measuring worker.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Context;
use super::bench::Bench;
use crate::cpu::native::Job;
use crate::kernel::{Kernel, Launch};
use crate::measure::Timing;
use crate::report::Report;

const TIMING_BUDGET: Duration = Duration::from_millis(400);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NativeRun {
    /// The CPU's name.
    pub cpu: String,
    /// How many it ran on.
    pub cores: usize,
    pub usable_cores: usize,
    pub compile_seconds: f64,
    pub time: Timing,
    /// A sentence, if the host was busy or the runs varied.
    pub noise: Option<String>,
    /// Sentences on how this differs from the usual native run.
    pub notes: Vec<String>,
}

/// The job holds the buffers.
pub fn measure(
    kernel: &Kernel,
    launch: &Launch,
    context: &mut Context,
) -> Result<(NativeRun, Job)> {
    let mut bench = Bench::new(context, &|_| Ok(Report::default()));
    bench.progress(0.0, "Compiling it, and running it with every index checked");
    let mut job = bench.compile(kernel, launch)?;
    bench.progress(0.5, "Timing on this CPU");
    let time = bench.time_jobs(std::slice::from_mut(&mut job), TIMING_BUDGET)?[0];
    let conditions = bench.measurement(&())?.conditions;
    let run = NativeRun {
        cpu: bench.host().cpu,
        cores: job.threads,
        usable_cores: bench.cores(),
        compile_seconds: job.compile_time.as_secs_f64(),
        time,
        noise: conditions.noise_warning([time]),
        notes: conditions.warnings,
    };
    Ok((run, job))
}

/// For code that is shared out between more cores than this host lets it use.
pub(super) fn few_cores(cores: usize, wanted: usize) -> String {
    if cores == 1 {
        return format!(
            "There is only one core to use here, so the {wanted} shares run in turn, and these \
             times cannot show how cores affect each other."
        );
    }
    format!("There are only {cores} cores to use here, so they take the {wanted} shares in turn.")
}
