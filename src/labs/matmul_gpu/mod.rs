//! The GPU's matmul ladder: what each rung asks of memory, and how fast it runs on the adapter.

mod rung;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};

pub use rung::{Rung, time_rung};

use super::{Body, Context, Kind, Lab, Metric, Param, Params, Place, adapter, variants};
use crate::cpu::matmul::{self, Shape};
use crate::gpu::Device;
use crate::measure::{Timing, noise_warning};
use crate::report::{
    Bar, Bars, Caption, Figure, Report, Source, format_count, format_number, format_seconds,
};
use crate::sim::warp::Counters;

/// One whole workgroup of the top rung. Loads grow in step with `k`, so a short one loses nothing.
const SIMULATED: Shape = Shape { m: 128, n: 128, k: 32 };
const SECTOR_BYTES: f64 = 32.0;
const BUDGET_EACH: Duration = Duration::from_millis(200);
const SIDES: [usize; 7] = [64, 128, 256, 512, 1024, 2048, 4096];
/// Dwarfs a launch, and the next side up, at 8 times the work, is still quick to repeat.
const LONG_ENOUGH_SECONDS: f64 = 0.008;
/// Windows resets a GPU that spends two seconds on one launch.
const LONGEST_SECONDS: f64 = 1.0;

const RUNGS: &[&str] = &[
    "all",
    Rung::Naive.name(),
    Rung::Coalesced.name(),
    Rung::Tiled.name(),
    Rung::RegisterTiled.name(),
    Rung::Vectorised.name(),
];

pub static LAB: Lab = Lab {
    name: "matmul-gpu",
    summary: "Count and time five GPU matmul kernels, from naive to vectorised.",
    params: &[
        Param::int("n", 0, 8192, "", "side of the timed matrices; left out, it suits the adapter"),
        Param::new("rung", Kind::Choice(RUNGS), "all", "which kernel to run"),
        Param::new("show", Kind::Choice(&["results", "source"]), "results", "what to show"),
    ],
    metrics: &[
        Metric::simulated("sector_ratio", "×", "sectors, first rung against last"),
        Metric::simulated("flops_per_byte", "", "the last rung's FLOPs for each byte loaded"),
        Metric::measured("gflops", "GFLOP/s", "speed of the fastest rung"),
        Metric::measured("fastest", "", "the fastest rung"),
        Metric::measured("speedup", "×", "the fastest rung's speed, against the first's"),
        Metric::measured("clear_gap", "", "whether those two differ by more than noise"),
        Metric::measured("timed_n", "", "side of the timed matrices"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let is_wanted = |rung: &Rung| ["all", rung.name()].contains(&params.text("rung"));
    let rungs: Vec<Rung> = Rung::ALL.into_iter().filter(is_wanted).collect();
    let mut report = Report::default();
    count(&rungs, context, &mut report)?;
    if params.text("show") == "source" {
        let listing = |rung: &Rung| format!("**{}**\n\n```wgsl\n{}```", rung.name(), rung.source());
        report.figures = rungs.iter().map(listing).map(Figure::Text).collect();
        return Ok(report);
    }
    context.partial(&report);
    context.progress(0.2, "Looking for an adapter");
    if let Some(device) = adapter::open(context, &mut report)? {
        context.progress(0.3, "Finding a size that suits the adapter");
        let side = choose_side(device, rungs[0], params.size("n"))?;
        time(device, &rungs, side, context, &mut report)?;
    }
    Ok(report)
}

fn count(rungs: &[Rung], context: &mut Context, report: &mut Report) -> Result<()> {
    context.progress(0.0, "Counting on the simulator");
    let counts = rungs.iter().map(|rung| variants::simulate(rung, SIMULATED));
    let counts = counts.collect::<Result<Vec<Counters>>>()?;
    let sectors = |counters: &Counters| counters.global_load_sectors as f64;
    let per_byte = |counters: &Counters| counters.flops as f64 / (sectors(counters) * SECTOR_BYTES);
    let (first, last) = (&counts[0], &counts[counts.len() - 1]);
    report
        .metric("sector_ratio", sectors(first) / sectors(last))
        .metric("flops_per_byte", per_byte(last));
    let bar = |(rung, counters): (&Rung, &Counters)| Bar {
        label: rung.name().to_owned(),
        value: sectors(counters),
        text: format_count(counters.global_load_sectors),
        note: match counters.shared_passes {
            0 => String::new(),
            passes => format!("and {} shared passes", format_count(passes)),
        },
    };
    let Shape { m, n, k } = SIMULATED;
    let title = format!("Sectors loaded to multiply {m}×{k} by {k}×{n}");
    let bars = rungs.iter().zip(&counts).map(bar).collect();
    report.figure(Bars { caption: Caption::new(Source::Simulated, title), bars });
    Ok(())
}

/// The kernel alone, with its result checked.
fn checked_timing(device: &Device, rung: Rung, side: usize, budget: Duration) -> Result<Timing> {
    let shape = Shape::square(side);
    rung.ensure_runs(device, shape)?;
    let (a, b) = matmul::inputs(shape, 1);
    let (trip, c) = time_rung(device, rung, shape, &a, &b, budget)?;
    let checked = matmul::check(shape, &a, &b, &c);
    checked.with_context(|| format!("{} got `{}` wrong", device.adapter.name, rung.name()))?;
    Ok(trip.run)
}

/// Works up from small sides, so that a side which would take too long is refused untried.
fn choose_side(device: &Device, slowest: Rung, wanted: usize) -> Result<usize> {
    if wanted > 0 {
        slowest.ensure_runs(device, Shape::square(wanted))?;
    }
    let mut reached = SIDES[0];
    for side in SIDES.into_iter().take_while(|&side| wanted == 0 || side < wanted) {
        if slowest.ensure_runs(device, Shape::square(side)).is_err() {
            break;
        }
        reached = side;
        let took = checked_timing(device, slowest, side, Duration::ZERO)?.median;
        if took >= LONG_ENOUGH_SECONDS {
            let expected = took * (wanted as f64 / side as f64).powi(3);
            ensure!(
                expected <= LONGEST_SECONDS,
                "at n={wanted}, each run of `{}` would take about {} here. Try a smaller n, or none",
                slowest.name(),
                format_seconds(expected)
            );
            break;
        }
    }
    Ok(if wanted == 0 { reached } else { wanted })
}

fn time(
    device: &Device,
    rungs: &[Rung],
    side: usize,
    context: &mut Context,
    report: &mut Report,
) -> Result<()> {
    let mut timed = Vec::new();
    for (index, &rung) in rungs.iter().enumerate() {
        let share = 0.4 + 0.6 * index as f64 / rungs.len() as f64;
        context.progress(share, &format!("Timing: {}", rung.name()));
        timed.push((rung, checked_timing(device, rung, side, BUDGET_EACH)?));
    }
    let gflops = |timing: &Timing| Shape::square(side).flops() / timing.median / 1e9;
    let quickest = timed.iter().min_by(|one, other| one.1.median.total_cmp(&other.1.median));
    let (fastest, best) = quickest.context("no rung was timed")?;
    let first = &timed[0].1;
    report
        .metric("gflops", gflops(best))
        .metric("fastest", fastest.name())
        .metric("speedup", first.median / best.median)
        .metric("clear_gap", best.clearly_differs(first))
        .metric("timed_n", side);
    report.warnings.extend(noise_warning(timed.iter().map(|(_, timing)| timing)));
    let bar = |(rung, timing): &(Rung, Timing)| Bar {
        label: rung.name().to_owned(),
        value: gflops(timing),
        text: format_number(gflops(timing)),
        note: timing.note(),
    };
    let who = adapter::short_name(device);
    let title = format!("{who} GFLOP/s at {side}×{side}, checked against f64");
    let bars = timed.iter().map(bar).collect();
    report.figure(Bars { caption: Caption::new(Source::Measured, title), bars });
    Ok(())
}
