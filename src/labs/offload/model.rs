//! The cost of a trip to a quoted GPU, from its published rates and two stated assumptions.

use anyhow::Result;

use crate::labs::{Body, Context, Kind, Lab, Metric, Param, Params, Place};
use crate::model::chips::{Chip, Chips};
use crate::model::offload::{Offload, Processor};
use crate::report::{
    Bar, Bars, Caption, Curves, Figure, Line, Report, Source, Style, format_count, format_number,
    format_seconds,
};

const ID: Kind = Kind::Text { longest: 24 };
pub(super) const WORK: Param = Param::int("work", 1, 4096, "1", "multiply-adds on each element");
pub(super) const CHIP: Param = Param::new("chip", ID, "h100", "the model's GPU");
pub(super) const HOST: Param = Param::new("host", ID, "epyc-9654", "the model's CPU");
pub(super) const LAUNCH: Param =
    Param::new("launch_us", Kind::Float { min: 0.0, max: 1e5 }, "10", "assumed cost of a launch");
pub(super) const CPU_RATE: Param =
    Param::new("cpu_gflops", Kind::Float { min: 1.0, max: 1e5 }, "2000", "assumed CPU arithmetic");
pub(super) const CROSSOVER: Metric =
    Metric::simulated("model_crossover", "elements", "the model's crossover");

pub static LAB: Lab = Lab {
    name: "offload-model",
    summary: "Work out whether a job repays its trip to a GPU, from published rates.",
    params: &[
        Param::int("elements", 1, 1_000_000_000, "10_000_000", "numbers in the array"),
        WORK,
        Param::int("kernels", 1, 10_000, "1", "kernels between upload and download"),
        CHIP,
        HOST,
        LAUNCH,
        CPU_RATE,
        Param::new("show", Kind::Choice(&["stages", "sweep"]), "stages", "one size, or all"),
    ],
    metrics: &[
        Metric::simulated("model_speedup", "×", "the GPU's speed-up, whole trip"),
        Metric::simulated("model_run_speedup", "×", "speed-up of the kernel alone"),
        Metric::simulated("model_copy_share", Metric::SHARE, "the trip spent copying"),
        Metric::simulated("model_launch_share", Metric::SHARE, "the trip spent launching"),
        CROSSOVER,
    ],
    place: Place::Screen,
    body: Body::Run(run),
};

pub(super) struct Model<'a> {
    gpu: &'a Chip,
    host: &'a Chip,
    job: Offload,
}

impl<'a> Model<'a> {
    pub fn new(chips: &'a Chips, params: &Params, kernels: usize) -> Result<Model<'a>> {
        let (gpu, host) = (chips.find(params.text("chip"))?, chips.find(params.text("host"))?);
        let job = Offload {
            cpu: Processor {
                flops_per_second: params.float("cpu_gflops") * 1e9,
                bytes_per_second: host.need("bandwidth_gb_s")? * 1e9,
            },
            gpu: Processor {
                flops_per_second: gpu.need("fp32_tflops")? * 1e12,
                bytes_per_second: gpu.need("bandwidth_gb_s")? * 1e9,
            },
            link_bytes_per_second: gpu.need("pcie_gb_s")? / 2.0 * 1e9,
            launch_seconds: params.float("launch_us") / 1e6,
            work: params.size("work") as f64,
            kernels: kernels as f64,
        };
        Ok(Model { gpu, host, job })
    }

    pub fn crossover(&self) -> Option<u64> {
        self.job.crossover().map(|elements| elements as u64)
    }

    pub fn sweep(&self) -> Curves {
        let costs = super::sizes().map(|size| (size, self.job.costs(size as f64)));
        let points: Vec<_> = costs.map(|(size, it)| (size, [it.cpu, it.gpu()])).collect();
        let title = format!("{} against {}", self.host.name, self.gpu.name);
        super::race(Caption::new(Source::Simulated, title), "GPU", &points)
    }

    fn stages(&self, elements: usize) -> Bars {
        let Offload { cpu, gpu, link_bytes_per_second, launch_seconds, .. } = self.job;
        let costs = self.job.costs(elements as f64);
        let giga = |rate: f64| format_number(rate / 1e9);
        let rates = |it: Processor| {
            format!("{} GB/s, {} GFLOP/s", giga(it.bytes_per_second), giga(it.flops_per_second))
        };
        let link = format!("PCIe, {} GB/s", giga(link_bytes_per_second));
        let bars = [
            ("CPU", costs.cpu, rates(cpu)),
            ("GPU, in all", costs.gpu(), String::new()),
            ("  upload", costs.copying / 2.0, link.clone()),
            ("  launch", costs.launch, format!("{} each", format_seconds(launch_seconds))),
            ("  run", costs.run, rates(gpu)),
            ("  download", costs.copying / 2.0, link),
        ]
        .map(|(label, value, note)| Bar {
            label: label.into(),
            value,
            text: format_seconds(value),
            note,
        });
        let title = format!("{} against {}", self.host.name, self.gpu.name);
        let title = format!("{title}, {} elements", format_count(elements));
        Bars { caption: Caption::new(Source::Simulated, title), bars: bars.into() }
    }
}

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let model = Model::new(context.setup.chips(), params, params.size("kernels"))?;
    let elements = params.size("elements");
    let costs = model.job.costs(elements as f64);
    let mut report = Report::default();
    report
        .metric("model_speedup", costs.cpu / costs.gpu())
        .metric("model_run_speedup", costs.cpu / costs.run)
        .metric("model_copy_share", costs.copying / costs.gpu())
        .metric("model_launch_share", costs.launch / costs.gpu())
        .metric(CROSSOVER.name, model.crossover());
    if params.text("show") == "sweep" {
        report.figure(model.sweep());
    } else {
        let basis = "Launch cost and CPU GFLOP/s are assumed. The other rates are quoted peaks.";
        report.figure(model.stages(elements));
        report.figure(Figure::Picture(vec![Line::styled(basis, Style::DIM)]));
    }
    Ok(report)
}
