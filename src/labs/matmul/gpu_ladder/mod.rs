//! The GPU's matmul ladder: each rung's time on a modelled GPU and on the adapter, and what it asks
//! of memory.

mod figures;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result};

use self::figures::{gains, gflops, listing, measured_bars, modelled_bars, sector_bars};
use crate::cpu::matmul::Shape;
use crate::kernel::Language;
use crate::labs::bench::{ADAPTER, ADAPTER_KIND, Bench, Conditions, GpuBench, Refusal, halvings};
use crate::labs::comparison::{self, Timed};
use crate::labs::gpu_rungs::{CudaRung, Rung};
use crate::labs::language::{LANGUAGE, reword};
use crate::labs::modelled_gpu::{
    GPU, MODEL_CHIP, Modelled, ModelledComparison, add_adapter_times, model,
};
use crate::labs::{Body, Effect, Lab, Measured, Metric, Place, choice, metrics, params};
use crate::measure::Gap;
use crate::model::gpu::Gpu;
use crate::report::Report;
use crate::sim::warp::SECTOR_BYTES;

/// One whole workgroup of the top rung. Loads grow in step with `k`, so a short one loses nothing.
const SIMULATED: Shape = Shape { m: 128, n: 128, k: 32 };
const SIDES: [usize; 7] = [64, 128, 256, 512, 1024, 2048, 4096];
/// Large enough to fill every chip, and the size at which such ladders are usually published.
const MODELLED_SIDE: usize = 4096;

pub static LAB: Lab = Lab {
    name: "matmul-gpu",
    summary: "Model, count and time five GPU matmul kernels, from naive to vectorised.",
    params: Params::DECLARED,
    metrics: Metrics::DECLARED,
    place: Place::Worker,
    body: Body::Measured(&Measured::new(measure, report).with_effect(
        Effect { claim: "the top rung beats the naive one", words: &[] },
        |readings: &Readings| {
            let timings = readings.comparison.timings();
            Some(Gap::between(*timings.first()?, *timings.last()?))
        },
    )),
};

params! {
    struct Params {
        n: Option<usize> =
            int(0, 8192, "", "side of the matrices; left out, 4,096 or what suits the adapter"),
        rung: Wanted = choice("all", "which kernel to run"),
        show: Show = choice("results", "what to show"),
        language: Language = like(LANGUAGE),
        gpu: String = like(GPU),
    }
}

choice! {
    enum Wanted {
        All = "all",
        Naive = "naive",
        Coalesced = "coalesced",
        Tiled = "tiled",
        RegisterTiled = "register-tiled",
        Vectorised = "vectorised",
    }
}

choice! { enum Show { Results = "results", Source = "source" } }

metrics! {
    struct Metrics {
        sector_ratio: f64 = simulated("×", "sectors, first rung against last"),
        flops_per_byte: f64 = simulated("", "the last rung's FLOPs for each byte loaded"),
        gflops: Option<f64> = measured("GFLOP/s", "speed of the fastest rung"),
        fastest: Option<String> = measured("", "the fastest rung"),
        speedup: Option<f64> = measured("×", "the fastest rung's speed, against the first's"),
        clear_gap: Option<bool> = measured("", "whether those two differ by more than noise"),
        timed_n: Option<usize> = measured("", "side of the timed matrices"),
        adapter: Option<String> = like(ADAPTER),
        adapter_kind: Option<&'static str> = like(ADAPTER_KIND),
        model_chip: String = like(MODEL_CHIP),
        model_n: usize = simulated("", "side of the modelled matrices"),
        model_first_ms: f64 = simulated("ms", "the first rung's time; for one rung, that of the rung below"),
        model_last_ms: f64 = simulated("ms", "the last rung's time"),
        model_speedup: f64 = simulated("×", "the last rung's speed, against the first's"),
        model_peak_share: f64 = simulated(Metric::SHARE, "the last rung's share of the f32 peak"),
        model_bound: String = simulated("", "what bounds the last rung"),
        model_fastest: String = simulated("", "the fastest rung on the modelled GPU"),
    }
}

/// From the lowest rung up.
pub type Readings = ModelledComparison<Shape>;

impl Params {
    fn rungs(&self) -> Vec<Rung> {
        let is_wanted = |rung: &Rung| self.rung == Wanted::All || self.rung.word() == rung.name();
        Rung::ALL.into_iter().filter(is_wanted).collect()
    }

    /// A lone rung is set against the one below it, to show what its own trick gains.
    fn modelled_rungs(&self) -> Vec<Rung> {
        let mut rungs = self.rungs();
        rungs.splice(..0, rungs[0].below());
        rungs
    }

    fn modelled_side(&self) -> usize {
        self.side().unwrap_or(MODELLED_SIDE)
    }

    /// Zero also leaves it to the lab.
    fn side(&self) -> Option<usize> {
        self.n.filter(|&side| side > 0)
    }
}

fn measure(params: &Params, bench: &mut Bench) -> Result<Readings> {
    let rungs = params.rungs();
    let modelled = model_rungs(params, bench)?;
    let comparison = comparison::count(bench, &rungs, SIMULATED)?;
    let mut readings = Readings { modelled, comparison };
    if params.show == Show::Source {
        return Ok(readings);
    }
    bench.show(&readings);
    let timed = bench.on_gpu(&readings, |bench, gpu| match params.side() {
        Some(side) => time_at_side(bench, gpu, &rungs, side),
        None => comparison::time(bench, gpu, &rungs, SIDES.map(Shape::square)).map(Some),
    })?;
    readings.comparison.timed = timed.flatten();
    Ok(readings)
}

fn model_rungs(params: &Params, bench: &mut Bench) -> Result<Modelled> {
    let gpu = Gpu::find(bench.setup().chips(), &params.gpu)?;
    let (rungs, shape) = (params.modelled_rungs(), Shape::square(params.modelled_side()));
    match params.language {
        Language::Wgsl => model(bench, &gpu, &rungs, shape),
        Language::Cuda | Language::C => {
            model(bench, &gpu, &Vec::from_iter(rungs.into_iter().map(CudaRung)), shape)
        }
    }
}

/// Works up from small sides, so that a side which would take too long is left to the model.
fn time_at_side(
    bench: &mut Bench,
    gpu: GpuBench,
    rungs: &[Rung],
    side: usize,
) -> Result<Option<Timed<Shape>>> {
    let smaller = SIDES.into_iter().filter(|&smaller| smaller < side).map(Shape::square);
    let growth = |tried: Shape| Shape::square(side).flops() / tried.flops();
    if let Err(error) = gpu.ensure_quick_enough(bench, rungs, smaller, growth) {
        let Refusal(why) = error.downcast()?;
        bench.warn(format!("The adapter was not timed: {why}."));
        return Ok(None);
    }
    let sizes = halvings(side).map(Shape::square);
    Ok(Some(gpu.time_first_that_fits(bench, rungs, sizes, comparison::TIMING_BUDGET)?.into()))
}

fn report(params: &Params, readings: &Readings, conditions: &Conditions) -> Result<Report> {
    let Readings { modelled, comparison } = readings;
    let mut report = metrics_of(params, readings, conditions)?.into_report();
    if params.show == Show::Source {
        report.figures.extend(params.rungs().into_iter().map(|it| listing(it, params.language)));
        return Ok(report);
    }
    report.figure(modelled_bars(modelled, params.modelled_side()));
    if let Some(timed) = &comparison.timed {
        let bars = measured_bars(&comparison.counted, timed, conditions.adapter_label());
        let noise = comparison.noise_warning(conditions);
        add_adapter_times(&mut report, conditions, Some(bars.into()), noise);
    }
    if modelled.runs.len() > 1 {
        report.figure(gains(modelled, &params.modelled_rungs()));
    }
    if comparison.counted.len() > 1 {
        report.figure(sector_bars(comparison, SIMULATED));
    }
    reword(&mut report, params.language);
    Ok(report)
}

fn metrics_of(params: &Params, readings: &Readings, conditions: &Conditions) -> Result<Metrics> {
    let Readings { modelled, comparison } = readings;
    let ((first, last), top) = (comparison.ends(), modelled.last());
    let mut metrics = Metrics {
        sector_ratio: first.global_load_sectors as f64 / last.global_load_sectors as f64,
        flops_per_byte: last.flops as f64 / (last.global_load_sectors as f64 * SECTOR_BYTES as f64),
        adapter: conditions.adapter_name(),
        adapter_kind: conditions.adapter_kind(),
        model_chip: modelled.chip_name.clone(),
        model_n: params.modelled_side(),
        model_first_ms: modelled.first().milliseconds(),
        model_last_ms: top.milliseconds(),
        model_speedup: modelled.first().against(top),
        model_peak_share: top.profile.arithmetic_share,
        model_bound: params.language.reword(top.profile.bound.words()).into_owned(),
        model_fastest: modelled.fastest().unwrap_or(top).label.clone(),
        ..Metrics::default()
    };
    if let Some(timed) = &comparison.timed {
        let rungs = comparison.counted.iter().zip(&timed.timings);
        let quickest = rungs.min_by(|one, other| one.1.median.total_cmp(&other.1.median));
        let (fastest, &best) = quickest.context("no rung was timed")?;
        let gap = Gap::between(timed.timings[0], best);
        metrics.gflops = Some(gflops(timed.size, best));
        metrics.fastest = Some(fastest.label.clone());
        (metrics.speedup, metrics.clear_gap) = (Some(gap.ratio), Some(gap.is_clear));
        metrics.timed_n = Some(timed.size.n);
    }
    Ok(metrics)
}
