//! Running someone's own code on this CPU, as native code in its sandbox.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::host::PROGRESS_INTERVAL;
use super::{Bench, Variant, views};
use crate::cpu::native::{self, Job};
use crate::kernel::{Kernel, Launch};
use crate::measure::{self, Timing};

impl Bench<'_> {
    /// Compiles the code and makes its checked run.
    pub fn compile(&mut self, kernel: &Kernel, launch: &Launch) -> Result<Job> {
        let job = Job::new(kernel, launch, self.cores())?;
        for note in &job.notes {
            self.warn(note.clone());
        }
        Ok(job)
    }

    /// The same for a variant, whose result then has to pass its check.
    pub fn compile_variant<V: Variant>(&mut self, variant: &V, size: V::Size) -> Result<Job> {
        self.show_life(&format!("Compiling {}", variant.label()));
        let job = self.compile(&variant.parse()?, &variant.launch(size)?)?;
        variant.check(size, &views(job.before()), &views(job.after()))?;
        Ok(job)
    }

    /// Variants that take turns are all in memory at once.
    pub fn ensure_variants_fit<V: Variant>(&self, variants: &[V], size: V::Size) -> Result<()> {
        let (mut total, mut largest) = (0, 0);
        for variant in variants {
            let plan = variant.launch(size)?.plan(&variant.parse()?)?;
            plan.check_total_size()?;
            total += native::bytes_needed(&plan);
            let outputs = plan.buffers.iter().filter(|buffer| buffer.binding.is_writable);
            largest = largest.max(outputs.map(|buffer| buffer.size).sum::<u64>());
        }
        native::ensure_room(total + largest * V::CHECK_COPIES)
    }

    /// The time for one run of each job. They take turns for about `budget`, and slow ones get
    /// fewer turns.
    pub fn time_jobs(&self, jobs: &mut [Job], budget: Duration) -> Result<Vec<Timing>> {
        let mut next_report = Instant::now();
        let samples = measure::take_turns_within(jobs.len(), budget, |index| {
            if Instant::now() >= next_report {
                self.show_life("Timing on this CPU");
                next_report = Instant::now() + PROGRESS_INTERVAL;
            }
            jobs[index].run().map(|time| time.as_secs_f64())
        })?;
        Ok(samples.into_iter().map(Timing::of).collect())
    }
}
