//! Runs a graph unfused and fused: counted on the simulator, timed on the CPU and the adapter.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::wgsl::Program;
use crate::cpu::fusion;
use crate::labs::variants::{self, Sizes};
use crate::labs::{Body, Context, Lab, Metric, Param, Params, Place, adapter};
use crate::measure::{Timing, host, noise_warning, time};
use crate::model::fusion::Graph;
use crate::report::{Bar, Bars, Caption, Report, Source, format_count};
use crate::sim::warp::Counters;

const SIMULATED: usize = 2048;
const SECTOR_BYTES: u64 = 32;
const CPU_BUDGET: Duration = Duration::from_millis(400);
/// The adapter's four arrays, their sources, the copies in transit and those that are checked.
const ARRAYS_HELD: usize = 24;

pub static LAB: Lab = Lab {
    name: "compilers",
    summary: "Run a graph as one kernel for each operation, then fused: bytes moved and time.",
    params: &[super::OPS, Param::int("elements", 1, 8_000_000, "4_000_000", "numbers in an array")],
    metrics: &[
        Metric::simulated("bytes_ratio", "×", "bytes moved, unfused over fused"),
        Metric::measured("cpu_speedup", "×", "fusion's speed-up on the CPU"),
        Metric::measured("adapter_speedup", "×", "fusion's speed-up on the adapter"),
        Metric::simulated("unfused_bytes", "bytes", "moved for each element, unfused"),
        Metric::simulated("fused_bytes", "bytes", "moved for each element, fused"),
        Metric::measured("cpu_unfused_ms", "ms", "the CPU's time, unfused"),
        Metric::measured("cpu_fused_ms", "ms", "the CPU's time, fused"),
        Metric::measured("cpu_clear_gap", "", "the CPU's times differ by more than noise"),
        Metric::measured("adapter_clear_gap", "", "the adapter's times differ by more than noise"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let (graph, elements) = (params.text("ops").parse::<Graph>()?, params.size("elements"));
    host::ensure_fits((ARRAYS_HELD * elements * size_of::<f32>()) as u64)?;
    let programs = [Program::compile("fused", graph.fused()), Program::compile("unfused", graph)];

    let mut report = Report::default();
    let sizes = Sizes { simulated: SIMULATED, on_adapter: adapter_sizes(elements) };
    let comparison = variants::compare(&programs, sizes, context, &mut report)?;
    let (fused, unfused) = comparison.ends();
    let [fused_bytes, unfused_bytes] = [fused, unfused].map(|trial| bytes(&trial.counters));
    report
        .metric("unfused_bytes", unfused_bytes)
        .metric("fused_bytes", fused_bytes)
        .metric("bytes_ratio", unfused_bytes as f64 / fused_bytes as f64)
        .figure(comparison.counts("Bytes moved for each element".to_owned(), |counters| {
            (bytes(counters), String::new())
        }));
    if let Some((fused, unfused)) = fused.timing.zip(unfused.timing) {
        report.metric("adapter_speedup", unfused.median / fused.median);
        report.metric("adapter_clear_gap", unfused.clearly_differs(&fused));
    }

    context.progress(0.95, "Timing both on the CPU");
    let timings = on_cpu(&programs, elements)?;
    let (fused, unfused) = (timings[0], timings[1]);
    let bar = |(program, timing): (&Program, &Timing)| {
        Bar::timed(program.label, timing.median, timing.note())
    };
    let describe = |elements: usize| format!("{} elements", format_count(elements));
    let title = format!("CPU time for {}, every result checked", describe(elements));
    let bars = programs.iter().zip(&timings).map(bar).collect();
    report
        .metric("cpu_fused_ms", fused.median * 1e3)
        .metric("cpu_unfused_ms", unfused.median * 1e3)
        .metric("cpu_speedup", unfused.median / fused.median)
        .metric("cpu_clear_gap", unfused.clearly_differs(&fused))
        .figure(Bars { caption: Caption::new(Source::Measured, title), bars });
    report.figures.extend(comparison.times(describe));
    // One warning about noise is enough, whichever timings show it.
    let on_adapter = comparison.trials.iter().flat_map(|trial| &trial.timing);
    if comparison.timed_size().is_none() || noise_warning(on_adapter).is_none() {
        report.warnings.extend(noise_warning(&timings));
    }
    Ok(report)
}

/// Timing takes several runs however slow they are, so a slow adapter needs a small size on offer.
fn adapter_sizes(elements: usize) -> Vec<usize> {
    [64, 16, 4, 1].map(|parts| elements.div_ceil(parts)).into()
}

fn bytes(counters: &Counters) -> u64 {
    counters.global_sectors() * SECTOR_BYTES / SIMULATED as u64
}

fn on_cpu(programs: &[Program], elements: usize) -> Result<Vec<Timing>> {
    let mut random = fastrand::Rng::with_seed(1);
    let [x, b]: [Vec<f32>; 2] =
        [(); 2].map(|()| (0..elements).map(|_| random.f32() * 2.0 - 1.0).collect());
    let timed = |Program { label, graph, .. }: &Program| {
        let (mut y, mut spare) = (vec![f32::NAN; elements], vec![f32::NAN; elements]);
        let timing = time(CPU_BUDGET, || fusion::run(graph, &x, &b, black_box(&mut y), &mut spare));
        graph.check(&x, &b, &y).with_context(|| format!("the CPU got `{label}` wrong"))?;
        Ok(timing)
    };
    programs.iter().map(timed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;
    use crate::report::{Value, Values};

    fn metrics(adapter: Option<&str>) -> Values {
        let params = LAB.parse_params(&["ops=scale bias custom relu skip", "elements=2051"]);
        let mut context = Context::unwatched(Setup::with_adapter(adapter));
        LAB.run(&params.unwrap(), &mut context).unwrap().metrics
    }

    #[test]
    fn with_no_adapter_both_forms_are_counted_and_timed_on_the_cpu() {
        let metrics = metrics(Some("none"));
        assert_eq!(metrics["unfused_bytes"], Value::Int(48));
        assert_eq!(metrics["fused_bytes"], Value::Int(32));
        assert!(!metrics["cpu_speedup"].is_absent() && metrics["adapter_speedup"].is_absent());
    }

    #[test]
    fn a_slow_adapter_is_offered_a_small_size_and_a_fast_one_the_whole() {
        let sizes = adapter_sizes(LAB.parse_params(&[] as &[&str]).unwrap().size("elements"));
        assert!(sizes[0] < 100_000 && sizes.last() == Some(&4_000_000), "{sizes:?}");
        assert!(!adapter_sizes(1).contains(&0));
    }

    #[test]
    #[ignore = "needs an adapter"]
    fn both_forms_are_right_on_the_adapter() {
        assert!(!metrics(None)["adapter_speedup"].is_absent());
    }
}
