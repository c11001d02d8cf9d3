//! A launch that has been compiled and checked, and can be timed again and again.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::sandbox::{Bounds, Sandbox};
use super::wasm::{self, Checks, Translation};
use crate::kernel::{Buffers, Kernel, Launch, Plan, with_big_stack};
use crate::measure::host;

/// Well short of the silence after which a worker is taken to have hung.
pub const LONGEST_RUN: Duration = Duration::from_secs(10);

/// The buffers are held as they start, in the sandbox, and as they end.
pub fn bytes_needed(plan: &Plan) -> u64 {
    3 * plan.buffers.iter().map(|buffer| buffer.size).sum::<u64>()
}

pub struct Job {
    /// From the launch's programs to machine code.
    pub compile_time: Duration,
    /// Of the checked run, which is slower than those that follow.
    pub first_run: Duration,
    /// No more than the launch has workgroups or cores.
    pub threads: usize,
    /// Anything about this host that bears on the times.
    pub notes: Vec<String>,
    sandbox: Sandbox,
    translation: Translation,
    before: Buffers,
    after: Buffers,
    time_limit: Duration,
}

impl Job {
    /// Makes one run with every index checked, so that a fault is an error and not junk.
    pub fn new(kernel: &Kernel, launch: &Launch, cores: usize) -> Result<Job> {
        Job::within(kernel, launch, cores, LONGEST_RUN)
    }

    /// `time_limit` is for each run.
    pub fn within(
        kernel: &Kernel,
        launch: &Launch,
        cores: usize,
        time_limit: Duration,
    ) -> Result<Job> {
        let plan = launch.plan(kernel)?;
        plan.check_total_size()?;
        host::ensure_fits(bytes_needed(&plan))?;
        Bounds::ensure_room(bytes_needed(&plan))?;
        let most_groups = plan.dispatches.iter().map(|it| it.group_count()).max().unwrap_or(1);
        let threads = cores.clamp(1, most_groups as usize);

        let (start, bounds) = (Instant::now(), Bounds::for_this_host());
        let programs = plan.lower(kernel)?;
        let translation = with_big_stack(|| wasm::translate(&plan, &programs, threads))?;
        host::ensure_fits(bytes_needed(&plan) + translation.memory.scratch_bytes())?;
        let mut sandbox = Sandbox::new(&translation, bounds)?;
        let compile_time = start.elapsed();

        let mut before = Buffers::new();
        for buffer in &plan.buffers {
            let (name, bytes) = (&buffer.binding.name, buffer.fill()?);
            sandbox.write(translation.memory.buffers[name], &bytes)?;
            before.insert(name.clone(), bytes);
        }
        sandbox.write(translation.memory.constants_at, &translation.memory.constants)?;
        let mut job = Job {
            compile_time,
            first_run: Duration::ZERO,
            threads,
            notes: Vec::from_iter(bounds.note()),
            sandbox,
            translation,
            before,
            after: Buffers::new(),
            time_limit,
        };
        job.first_run = job.run_passes(Checks::On)?;
        job.after = job.buffers()?;
        Ok(job)
    }

    pub fn before(&self) -> &Buffers {
        &self.before
    }

    /// As the checked run left them.
    pub fn after(&self) -> &Buffers {
        &self.after
    }

    /// As the latest run left them.
    pub fn buffers(&mut self) -> Result<Buffers> {
        let mut buffers = Buffers::new();
        for (name, bytes) in &self.before {
            let address = self.translation.memory.buffers[name];
            buffers.insert(name.clone(), self.sandbox.read(address, bytes.len())?);
        }
        Ok(buffers)
    }

    /// Puts the buffers back as they started, and times one run with no checks, as C has none.
    pub fn run(&mut self) -> Result<Duration> {
        for name in &self.translation.written {
            self.sandbox.write(self.translation.memory.buffers[name], &self.before[name])?;
        }
        self.run_passes(Checks::Off)
    }

    fn run_passes(&mut self, checks: Checks) -> Result<Duration> {
        self.sandbox.allow(self.time_limit);
        let start = Instant::now();
        for (pass, &groups) in self.translation.groups.iter().enumerate() {
            if let Some((fault, value)) = self.sandbox.run(checks.function(pass), groups)? {
                bail!(self.translation.describe(fault, value));
            }
        }
        Ok(start.elapsed())
    }
}
