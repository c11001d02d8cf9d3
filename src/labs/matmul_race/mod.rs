//! The `matmul-race` lab: the best CPU kernel against the best GPU kernel, as the matrices grow.

mod figures;
pub(super) mod product;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Body, Context, Kind, Lab, Metric, Param, Params, Place, adapter};
use crate::cpu::{self, matmul::Shape};
use crate::measure::{Timing, host, noise_warning};
use crate::report::Report;
use product::{CALLS_PER_TIMING, Lap, Product, TOP_RUNG};

const SMALLEST: usize = 32;
/// Each timing gets one part in this many of the whole budget.
const TIMING_PARTS: u32 = 32;
/// Doubling n multiplies the arithmetic by eight.
const GROWTH: f64 = 8.0;

pub static LAB: Lab = Lab {
    name: "matmul-race",
    summary: "Race the tuned CPU matmul against the best GPU rung, doubling the size each round.",
    params: &[
        Param::new("seconds", Kind::Float { min: 0.1, max: 120.0 }, "3", "the time budget"),
        Param::int("largest", SMALLEST as i64, 8192, "4096", "stop at this n, even with time left"),
        Param::new(
            "show",
            Kind::Choice(&["all", "table", "curves", "published"]),
            "all",
            "the figures to draw; published is a quoted run on an Apple M4",
        ),
    ],
    metrics: &[
        Metric::measured("n", "", "the largest size that every runner finished"),
        Metric::measured("cpu_ms", "ms", "the CPU at that size"),
        Metric::measured("cpu_gflops", "GFLOP/s", "the CPU's rate at that size"),
        Metric::measured("run_ms", "ms", "the adapter at that size, without copies"),
        Metric::measured("run_gflops", "GFLOP/s", "the adapter's rate, without copies"),
        Metric::measured("total_ms", "ms", "the adapter at that size, copies included"),
        Metric::measured("run_speedup", "×", "speed-up over the CPU, without copies"),
        Metric::measured("total_speedup", "×", "speed-up over the CPU, copies included"),
        Metric::measured("run_crossover", "", "n from which the adapter wins, without copies"),
        Metric::measured("crossover", "", "n from which the adapter wins, copies included"),
        Metric::measured("cpu_error", "", "the CPU's largest error against f64"),
        Metric::measured("adapter_error", "", "the adapter's largest error against f64"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

/// One size. A runner is absent once it is out of time, or past its limits.
struct Round {
    n: usize,
    cpu: Option<Lap>,
    adapter: Option<Lap>,
}

impl Round {
    fn gflops(&self, timing: Timing) -> f64 {
        Shape::square(self.n).flops() / timing.median / 1e9
    }

    fn speedup(&self, counted: fn(&Lap) -> Timing) -> Option<f64> {
        Some(self.cpu?.compute.median / counted(&self.adapter?).median)
    }
}

fn without_copies(lap: &Lap) -> Timing {
    lap.compute
}

struct Race {
    threads: usize,
    /// What to call the adapter, if there is one.
    rival: Option<&'static str>,
    rounds: Vec<Round>,
}

impl Race {
    /// The size from which the adapter is clearly ahead in every round that both ran.
    fn crossover(&self, counted: fn(&Lap) -> Timing) -> Option<usize> {
        let both = |round: &Round| Some((round.n, round.cpu?.compute, counted(&round.adapter?)));
        (self.rounds.iter().rev().filter_map(both))
            .take_while(|(_, cpu, rival)| rival.median < cpu.median && rival.clearly_differs(cpu))
            .map(|(n, ..)| n)
            .last()
    }

    fn largest_error(&self, runner: fn(&Round) -> Option<Lap>) -> Option<f64> {
        self.rounds.iter().filter_map(runner).map(|lap| lap.error).reduce(f64::max)
    }

    fn record(&self, report: &mut Report) {
        let mut by_cpu = self.rounds.iter().filter(|round| round.cpu.is_some());
        let by_both = by_cpu.clone().rfind(|round| round.adapter.is_some());
        let Some(last) = by_both.or(by_cpu.next_back()) else { return };
        report
            .metric("n", last.n)
            .metric("cpu_ms", last.cpu.map(|lap| lap.compute.median * 1e3))
            .metric("cpu_gflops", last.cpu.map(|lap| last.gflops(lap.compute)))
            .metric("run_ms", last.adapter.map(|lap| lap.compute.median * 1e3))
            .metric("run_gflops", last.adapter.map(|lap| last.gflops(lap.compute)))
            .metric("total_ms", last.adapter.map(|lap| lap.with_copies().median * 1e3))
            .metric("run_speedup", last.speedup(without_copies))
            .metric("total_speedup", last.speedup(Lap::with_copies))
            .metric("run_crossover", self.crossover(without_copies))
            .metric("crossover", self.crossover(Lap::with_copies))
            .metric("cpu_error", self.largest_error(|round| round.cpu))
            .metric("adapter_error", self.largest_error(|round| round.adapter));
    }

    /// Whether the CPU and the adapter can run the next size in the seconds left. When only one
    /// can, the quicker goes on alone.
    fn entrants(&self, left: f64) -> (bool, bool) {
        let Some(last) = self.rounds.last() else { return (true, self.rival.is_some()) };
        let forecast = |lap: Option<Lap>| {
            lap.map_or(f64::INFINITY, |lap| lap.with_copies().median * GROWTH * CALLS_PER_TIMING)
        };
        let (cpu, adapter) = (forecast(last.cpu), forecast(last.adapter));
        let both = cpu + adapter <= left;
        (both || cpu <= left.min(adapter), both || (adapter <= left && adapter < cpu))
    }
}

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let mut report = Report::default();
    context.progress(0.0, "Looking for an adapter");
    let device = adapter::open(context, &mut report)?;
    let has_gpu = device.is_some_and(|device| !device.adapter.is_software());
    let threads = host::usable_cores();
    let pool = cpu::pool(threads)?;
    let mut race = Race { threads, rival: device.map(adapter::short_name), rounds: Vec::new() };

    let (start, seconds) = (Instant::now(), params.float("seconds"));
    let budget = Duration::from_secs_f64(seconds) / TIMING_PARTS;
    let sizes = std::iter::successors(Some(SMALLEST), |n| Some(n * 2));
    for n in sizes.take_while(|n| *n <= params.size("largest")) {
        let used = start.elapsed().as_secs_f64();
        let (cpu_runs, adapter_runs) = race.entrants(seconds - used);
        if !cpu_runs && !adapter_runs {
            break;
        }
        context.progress(used / seconds, &format!("Multiplying at n = {n}"));
        let product = match Product::new(Shape::square(n)) {
            Ok(product) => product,
            Err(error) => {
                report.warn(format!("The race stopped before n = {n}: {error:#}"));
                break;
            }
        };
        let cpu = cpu_runs.then(|| product.on_cpu(&pool, budget)).transpose()?;
        let mut round = Round { n, cpu, adapter: None };
        if let Some(device) = device.filter(|_| adapter_runs) {
            match TOP_RUNG.ensure_runs(device, Shape::square(n)) {
                Ok(()) => round.adapter = Some(product.on_adapter(device, budget)?),
                Err(why) => _ = report.warn(format!("The adapter stopped at n = {n}: {why:#}")),
            }
        }
        race.rounds.push(round);
        race.record(&mut report);
        report.figures = figures::chosen(&race, params.text("show"), has_gpu);
        context.partial(&report);
    }
    // The smallest sizes always jitter, and no conclusion rests on them.
    let laps = race.rounds.last().into_iter().flat_map(|round| [&round.cpu, &round.adapter]);
    report.warnings.extend(noise_warning(laps.flatten().map(|lap| &lap.compute)));
    Ok(report)
}
