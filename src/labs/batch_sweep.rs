//! The `batch-sweep` lab: one layer's matmul, for more and more examples at a time.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::matmul_gpu::Rung;
use super::matmul_race::product::{CALLS_PER_TIMING, Lap, Product, TOP_RUNG};
use super::{Body, Context, Kind, Lab, Metric, Param, Params, Place, adapter};
use crate::cpu::{self, matmul::Shape};
use crate::gpu::Device;
use crate::measure::{Timing, host, noise_warning};
use crate::report::{
    Axis, Caption, Curves, Figure, Report, Scale, Series, Source, Table, format_count,
    format_number, format_seconds,
};

const BATCHES: [usize; 6] = [1, 4, 16, 64, 256, 1024];
/// Each batch is this many times the last, and takes at most this many times as long.
const GROWTH: f64 = 4.0;
/// Each timing gets one part in this many of the whole budget.
const TIMING_PARTS: u32 = 20;

pub static LAB: Lab = Lab {
    name: "batch-sweep",
    summary: "Time one layer of a network as its batch grows, on the CPU and the adapter.",
    params: &[
        Param::int("width", 16, 4096, "1024", "the layer's inputs, and its outputs"),
        Param::new("seconds", Kind::Float { min: 0.1, max: 120.0 }, "3", "the time budget"),
        Param::new("show", Kind::Choice(&["all", "table", "curves"]), "all", "the figures to draw"),
    ],
    metrics: &[
        Metric::measured("cpu_gain", "×", "the CPU's best rate over its rate at batch 1"),
        Metric::measured("cpu_batch", "", "the batch that gave the CPU's best rate"),
        Metric::measured("cpu_wait", "×", "that batch's time over batch 1's"),
        Metric::measured("adapter_gain", "×", "the adapter's best rate over its rate at batch 1"),
        Metric::measured("adapter_batch", "", "the batch that gave the adapter's best rate"),
        Metric::measured("adapter_wait", "×", "that batch's time over batch 1's, on the adapter"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

/// One chip's times for the first few of `BATCHES`.
struct Sweep {
    name: &'static str,
    /// The start of its metrics' names.
    key: &'static str,
    /// `None` for the CPU.
    device: Option<&'static Device>,
    timings: Vec<Timing>,
}

impl Sweep {
    /// Each batch, with its examples a second.
    fn rates(&self) -> impl Iterator<Item = (usize, f64)> {
        let rate = |(batch, timing): (usize, &Timing)| (batch, batch as f64 / timing.median);
        BATCHES.into_iter().zip(&self.timings).map(rate)
    }

    fn record(&self, report: &mut Report) {
        let [alone, _, ..] = &self.timings[..] else { return };
        let Some((batch, rate)) = self.rates().max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let gain = rate * alone.median;
        report
            .metric(&format!("{}_gain", self.key), gain)
            .metric(&format!("{}_batch", self.key), batch)
            .metric(&format!("{}_wait", self.key), batch as f64 / gain);
    }
}

/// The best of the kernels that suit this batch. A tile taller than the batch would work mostly
/// on padding, which would flatter the large batches.
fn on_adapter(product: &Product, batch: usize, device: &Device, budget: Duration) -> Result<Lap> {
    let small =
        product.on_rung(device, if batch < 16 { Rung::Coalesced } else { Rung::Tiled }, budget)?;
    if batch < 128 {
        return Ok(small);
    }
    let large = product.on_rung(device, TOP_RUNG, budget)?;
    Ok(if large.compute.median < small.compute.median { large } else { small })
}

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let mut report = Report::default();
    context.progress(0.0, "Looking for an adapter");
    let mut sweeps = vec![Sweep { name: "CPU", key: "cpu", device: None, timings: Vec::new() }];
    if let Some(device) = adapter::open(context, &mut report)? {
        let name = adapter::short_name(device);
        sweeps.push(Sweep { name, key: "adapter", device: Some(device), timings: Vec::new() });
    }
    let pool = cpu::pool(host::usable_cores())?;
    let (width, seconds, chips) = (params.size("width"), params.float("seconds"), sweeps.len());
    let budget = Duration::from_secs_f64(seconds) / TIMING_PARTS;
    let allowance = seconds / chips as f64;
    for chip in 0..chips {
        let start = Instant::now();
        for (round, batch) in BATCHES.into_iter().enumerate() {
            let sweep = &mut sweeps[chip];
            let forecast = |last: &Timing| last.median * GROWTH * CALLS_PER_TIMING;
            let left = allowance - start.elapsed().as_secs_f64();
            // The CPU always gets a second batch, so that there is a gain to report.
            let is_owed = sweep.device.is_none() && round == 1;
            if !is_owed && sweep.timings.last().is_some_and(|last| forecast(last) > left) {
                break;
            }
            let share = (chip as f64 + round as f64 / BATCHES.len() as f64) / chips as f64;
            context.progress(share, &format!("{}: a batch of {batch}", sweep.name));
            let product = Product::new(Shape { m: batch, n: width, k: width })?;
            let lap = match sweep.device {
                Some(device) => on_adapter(&product, batch, device, budget)?,
                None => product.on_cpu(&pool, budget)?,
            };
            sweep.timings.push(lap.compute);
            sweep.record(&mut report);
            report.figures = figures(&sweeps, width, params.text("show"));
            context.partial(&report);
        }
    }
    report.warnings.extend(noise_warning(sweeps.iter().filter_map(|sweep| sweep.timings.last())));
    Ok(report)
}

fn figures(sweeps: &[Sweep], width: usize, show: &str) -> Vec<Figure> {
    let width = format_count(width);
    let caption = Caption::new(
        Source::Measured,
        format!("A {width}×{width} layer in f32, copies not counted"),
    );
    let mut figures = Vec::new();
    if show != "curves" {
        figures.push(table(sweeps, caption.clone()).into());
    }
    if show != "table" {
        let line = |sweep: &Sweep| {
            let points = sweep.rates().map(|(batch, rate)| (batch as f64, rate));
            Series::line(sweep.name, points.collect())
        };
        figures.push(Figure::Curves(Curves {
            caption,
            x: Axis::new("batch", Scale::Log2),
            y: Axis::new("examples a second", Scale::Log),
            series: sweeps.iter().map(line).collect(),
        }));
    }
    figures
}

fn table(sweeps: &[Sweep], caption: Caption) -> Table {
    let mut header = vec!["batch".to_owned()];
    let mut rows = BATCHES.map(|batch| vec![format_count(batch)]);
    for sweep in sweeps {
        header.extend([format!("{} time", sweep.name), "examples/s".to_owned()]);
        let mut rates = sweep.rates();
        for row in &mut rows {
            row.extend(match rates.next() {
                Some((batch, rate)) => [format_seconds(batch as f64 / rate), format_number(rate)],
                None => ["-", "-"].map(str::to_owned),
            });
        }
    }
    let reached = sweeps.iter().map(|sweep| sweep.timings.len()).fold(0, usize::max);
    Table { caption, header, rows: rows[..reached].to_vec() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;

    fn recorded(seconds: &[f64]) -> Vec<f64> {
        let timings = seconds.iter().map(|seconds| Timing::of([*seconds])).collect();
        let mut report = Report::default();
        Sweep { name: "CPU", key: "cpu", device: None, timings }.record(&mut report);
        report.metrics.values().filter_map(|value| value.as_number()).collect()
    }

    fn swept(adapter: &str, seconds: &str) -> Report {
        let params = LAB.parse_params(&["width=17", seconds]).unwrap();
        LAB.run(&params, &mut Context::unwatched(Setup::with_adapter(Some(adapter)))).unwrap()
    }

    #[test]
    fn the_gain_is_at_the_best_batch_and_needs_two_to_compare() {
        assert_eq!(recorded(&[0.5, 0.5, 1.0, 8.0]), [8.0, 16.0, 2.0]);
        assert!(recorded(&[0.5]).is_empty());
    }

    #[test]
    fn with_no_adapter_the_cpu_runs_alone() {
        let report = swept("none", "seconds=0.1");
        let Figure::Table(table) = &report.figures[0] else { panic!("no table") };
        assert_eq!((table.header.len(), table.rows[0][0].as_str()), (3, "1"));
        assert!(report.metrics["adapter_gain"].is_absent());
        assert!(report.metrics["cpu_gain"].as_number().is_some());
    }

    #[test]
    #[ignore = "needs Mesa's software adapter"]
    fn a_software_adapter_is_swept_and_never_called_a_gpu() {
        let report = swept("llvmpipe", "seconds=10");
        assert!(report.metrics["adapter_gain"].as_number().is_some());
        assert!(!format!("{:?}", report.figures).contains("GPU"));
    }
}
