//! The results of `hwtutor kernel` on each machine, and where they differ.

use anyhow::Result;

use super::waiting::wait_for_adapter;
use crate::cli::Options;
use crate::gpu;
use crate::grade::{Mismatch, first_difference};
use crate::kernel::{self, Kernel, Launch, Prepared, Source, Warning};
use crate::report::Report;
use crate::sim::warp::{self, Outcome};
use crate::worker::{AdapterRun, CpuRun, own_program, run_on_adapter, run_on_cpu};

/// What came of running a kernel on the simulator, the adapter, both, or this CPU.
pub struct Execution<'a> {
    pub source: &'a Source,
    pub kernel: &'a Kernel,
    pub prepared: Prepared,
    pub simulated: Option<Outcome>,
    /// What another order, or another width of subgroup, would change.
    pub schedule_note: Option<String>,
    pub on_adapter: Option<AdapterRun>,
    pub on_cpu: Option<CpuRun>,
    /// What the adapter ran without.
    pub shortfalls: Vec<Warning>,
    /// Under `both`: the simulator's value is the expected one.
    pub difference: Option<Mismatch>,
    /// Under `--roofline`, when there are no findings.
    pub roofline: Option<Report>,
}

impl Execution<'_> {
    pub fn findings(&self) -> &[warp::Finding] {
        self.simulated.as_ref().map_or(&[], |outcome| &outcome.findings)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.prepared.dispatches.iter().flat_map(|dispatch| &dispatch.warnings)
    }

    /// Every buffer as the kernel left it: on the simulator, if that ran.
    pub fn buffers(&self) -> impl Iterator<Item = (&str, Vec<kernel::Scalar>)> {
        let simulated = self.simulated.as_ref().map(|outcome| &outcome.buffers);
        let after = simulated.or(self.on_adapter.as_ref().map(|run| &run.buffers));
        let after = after.or(self.on_cpu.as_ref().map(|run| &run.buffers));
        self.prepared.buffers.iter().map(move |(name, before)| {
            let bytes = after.and_then(|after| after.get(name)).unwrap_or(before);
            (name.as_str(), self.kernel.scalars(name, bytes))
        })
    }

    pub fn try_cpu(&mut self, options: &Options, launch: &Launch) -> Result<()> {
        let (program, output) = (own_program()?, options.output());
        let run = output.with_progress(|show| run_on_cpu(program, self.source, launch, show))?;
        self.on_cpu = Some(run);
        Ok(())
    }

    pub fn try_adapter(&mut self, options: &Options, launch: &Launch) -> Result<()> {
        let (program, setup, source) = (own_program()?, options.setup(None), self.source);
        let run =
            wait_for_adapter(&options.output(), || run_on_adapter(program, source, launch, setup))?;
        let simulated = self.simulated.as_ref();
        let start = &self.prepared.buffers;
        self.difference = simulated
            .and_then(|it| first_difference(self.kernel, start, &it.buffers, &run.buffers));
        self.on_adapter = Some(run);
        self.shortfalls = gpu::shortfalls(&self.prepared.lower(self.kernel, None)?);
        Ok(())
    }
}
