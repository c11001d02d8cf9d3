//! Timing an experiment in C, as native code on this CPU.

use anyhow::Result;

use super::plan::{Plan, Scale};
use crate::labs::bench::Bench;
use crate::labs::comparison::{TIMING_BUDGET, Timed};
use crate::labs::native_run::few_cores;

/// In seconds.
const LONG_ENOUGH_RUN: f64 = 0.008;

pub fn time(bench: &mut Bench, plan: &Plan, scales: Vec<Scale>) -> Result<Timed<Scale>> {
    let points = plan.points();
    // Only the variants at one value take turns, since all the points might not fit in memory.
    let values = Vec::from_iter(points.chunks(plan.program.variants.len()));
    let last = values[values.len() - 1];
    bench.progress(0.3, "Finding a size that suits this CPU");
    let (scale, _) = bench.search(scales, LONG_ENOUGH_RUN, |bench, scale| {
        bench.ensure_variants_fit(last, scale)?;
        Ok(bench.compile_variant(&last[0], scale)?.run()?.as_secs_f64())
    })?;
    let budget = TIMING_BUDGET / values.len() as u32;
    let mut timings = Vec::new();
    for (index, variants) in values.iter().enumerate() {
        bench.progress(0.5 + 0.5 * index as f64 / values.len() as f64, "Timing on this CPU");
        bench.ensure_variants_fit(variants, scale)?;
        let mut jobs = Vec::new();
        for variant in *variants {
            jobs.push(bench.compile_variant(variant, scale)?);
        }
        timings.extend(bench.time_jobs(&mut jobs, budget)?);
    }
    if bench.cores() < plan.most_cores() {
        bench.warn(few_cores(bench.cores(), plan.most_cores()));
    }
    Ok(Timed { size: scale, timings })
}
