//! The `three-chips` lab: one matrix product on this CPU, on the adapter and on a model of a TPU.

mod board;
mod paper;
mod timed;

use anyhow::Result;

use super::matmul_race::product::TOP_RUNG;
use super::{Body, Context, Kind, Lab, Metric, Param, Params, Place, adapter, variants};
use crate::cpu::{self, matmul::Shape};
use crate::measure::{host, noise_warning};
use crate::report::{Report, Source, counted, format_count};
use board::{Board, Lane};

const LARGEST_SIMULATED: usize = 32;
const CHIP: Kind = Kind::Text { longest: 64 };

pub static LAB: Lab = Lab {
    name: "three-chips",
    summary: "Multiply two matrices on this CPU, on the adapter and on a simulated TPU.",
    params: &[
        Param::int("n", 1, 4096, "1000", "rows and columns in each matrix"),
        Param::new("chip", CHIP, "tpu-v5e", "the TPU to simulate: tpu-v1, tpu-v4, tpu-v5e, …"),
        Param::new("gpu", CHIP, "h100", "the GPU whose quoted peak gives the scale"),
    ],
    metrics: &[
        Metric::measured("cpu_ms", "ms", "this machine's CPU"),
        Metric::measured("adapter_ms", "ms", "the adapter, without copies"),
        Metric::measured("adapter_speedup", "×", "the adapter's speed over the CPU's"),
        Metric::simulated("macs", "", "multiply-adds in the product"),
        Metric::simulated("array_cells", "", "multipliers in the simulated arrays"),
        Metric::simulated("array_cycles", "", "cycles on the simulated arrays"),
        Metric::simulated("array_us", "µs", "those cycles at the TPU's quoted clock"),
        Metric::simulated("array_busy", Metric::SHARE, "multipliers at work, on average"),
        Metric::simulated("warp_n", "", "the size run on the GPU simulator, with no adapter"),
        Metric::quoted("gpu_bound_us", "µs", "the least time that the quoted GPU's peak allows"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let n = params.size("n");
    let chips = context.setup.chips();
    let arrays = paper::Arrays::of(chips.find(params.text("chip"))?, n)?;
    let (bound, bound_lane) = paper::gpu_bound(chips.find(params.text("gpu"))?, Shape::square(n))?;
    let mut report = Report::default();
    let mut board = Board::new(n);

    context.progress(0.0, "Multiplying on the CPU");
    let threads = host::usable_cores();
    let pool = cpu::pool(threads)?;
    let cpu = timed::sampled(n, |product, budget| product.on_cpu(&pool, budget))?;
    let cores = counted(threads, "core");
    board.lanes.push(cpu.lane(format!("CPU  this one, {cores}")));
    report.metric("cpu_ms", cpu.seconds() * 1e3).figures = vec![board.figure()];
    context.partial(&report);

    context.progress(0.4, "Looking for a GPU");
    let mut on_adapter = None;
    if let Some(device) = adapter::open(context, &mut report)? {
        context.progress(0.5, "Multiplying on the adapter");
        match TOP_RUNG.ensure_runs(device, Shape::square(n)) {
            Ok(()) => {
                let run = timed::sampled(n, |product, budget| product.on_adapter(device, budget))?;
                let is_gpu = !device.adapter.is_software();
                let label = if is_gpu { "GPU  this one" } else { "CPU  running the GPU's code" };
                board.lanes.push(run.lane(label.to_owned()));
                report
                    .metric("adapter_ms", run.seconds() * 1e3)
                    .metric("adapter_speedup", cpu.seconds() / run.seconds());
                on_adapter = Some(run);
            }
            Err(why) => _ = report.warn(format!("The adapter could not run this size: {why:#}")),
        }
    }
    if on_adapter.is_none() {
        let side = n.min(LARGEST_SIMULATED);
        variants::simulate(&TOP_RUNG, Shape::square(side))?;
        report.metric("warp_n", side);
        board.lanes.push(Lane {
            label: "GPU  a simulator stands in".to_owned(),
            seconds: None,
            source: Source::Simulated,
            note: format!("it ran the GPU's code at {side}×{side}, and the answer was right"),
        });
    }

    board.lanes.extend([arrays.lane(), bound_lane]);
    report
        .metric("macs", n.pow(3))
        .metric("array_cells", arrays.cells())
        .metric("array_cycles", arrays.cycles())
        .metric("array_us", arrays.seconds() * 1e6)
        .metric("array_busy", arrays.busy())
        .metric("gpu_bound_us", bound * 1e6)
        .figures = vec![board.figure()];
    report
        .warnings
        .extend(noise_warning([&cpu].into_iter().chain(&on_adapter).map(|run| &run.timing)));
    Ok(report)
}

fn square(side: usize) -> String {
    format!("{0}×{0}", format_count(side))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;
    use crate::report::Figure;

    fn race(adapter: &str, words: &[&str]) -> Result<(Report, String)> {
        let mut context = Context::unwatched(Setup::with_adapter(Some(adapter)));
        let report = LAB.run(&LAB.parse_params(words)?, &mut context)?;
        let Figure::Picture(lines) = &report.figures[0] else { panic!("{report:?}") };
        let text = lines.iter().map(|line| line.text() + "\n").collect();
        Ok((report, text))
    }

    fn row<'a>(text: &'a str, label: &str) -> &'a str {
        text.lines().find(|line| line.starts_with(label)).unwrap()
    }

    #[test]
    fn with_no_adapter_only_the_cpu_is_called_measured() {
        let (report, text) = race("none", &["n=40"]).unwrap();
        assert!(report.metrics["adapter_ms"].is_absent());
        assert_eq!(report.metrics["warp_n"], 32.into());
        for (label, source) in [
            ("CPU", "measured"),
            ("GPU  a", "simulated"),
            ("TPU", "simulated"),
            ("GPU  N", "quoted"),
        ] {
            assert!(row(&text, label).contains(source), "{text}");
        }
        assert_eq!(text.matches("measured").count(), 1);
    }

    #[test]
    fn a_chip_that_cannot_be_modelled_is_refused() {
        let refusal = |word| race("none", &[word]).unwrap_err().to_string();
        assert!(refusal("chip=h100").contains("not a TPU"));
        assert!(refusal("chip=tpu7x").contains("clock_ghz"));
        assert!(refusal("gpu=tpu-v4").contains("not a GPU"));
    }

    #[test]
    #[ignore = "needs Mesa's software adapter"]
    fn a_software_adapter_is_listed_as_a_cpu() {
        let (report, text) = race("llvmpipe", &["n=70"]).unwrap();
        assert!(report.metrics["warp_n"].is_absent());
        assert!(row(&text, "CPU  running").contains("measured"));
    }
}
