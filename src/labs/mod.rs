//! The labs. Each declares its parameters and metrics once; the parameter form, the command line,
//! lesson validation and `docs/labs.md` all read that declaration.

pub mod adapter;
mod anatomy;
mod bank_view;
mod banks;
mod batch_sweep;
mod bottlenecks;
mod branching;
mod cache_line;
mod calls;
mod chains;
pub mod chip_roofline;
mod chip_table;
mod compilers;
mod context;
pub mod debugger;
mod deleted_work;
mod divergence;
mod experiment;
mod false_sharing;
mod float;
mod gateway;
mod interactive;
mod latency_hiding;
mod listing;
mod machine;
mod matmul;
mod matmul_cpu;
mod matmul_error;
pub mod matmul_gpu;
mod matmul_race;
mod networks;
mod oauth;
mod occupancy;
mod offload;
mod operands;
mod params;
mod pods;
mod pointer_chase;
mod predictor;
mod reference;
mod registry;
mod roof_plot;
mod roofline;
mod scaling;
mod shapes;
mod sizing;
mod stride;
mod systolic;
mod three_chips;
mod tpu_roofline;
mod tpu_v1;
mod tracing;
mod tuning;
mod turns;
mod variants;
mod vector_add;
mod waiting;
mod warm_up;
mod waves;

use anyhow::Result;

pub use context::{Context, Setup, Update};
pub use interactive::{Action, Interactive, RESERVED_KEYS};
pub use params::{Kind, Param, Params};
pub use registry::{LABS, find};
pub use tuning::Tuning;

use crate::report::{Report, Source, Sources, Value, Viewport, format_percent};

pub struct Lab {
    pub name: &'static str,
    /// One sentence, for `hwtutor lab` and the reference page.
    pub summary: &'static str,
    pub params: &'static [Param],
    pub metrics: &'static [Metric],
    pub place: Place,
    pub body: Body,
}

/// The process that a lab runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Calculators and steppers that answer within a frame.
    Screen,
    /// A local child, for work that is slow or could crash but is not timed.
    Child,
    /// The measuring worker: everything timed, and all of wgpu.
    Worker,
}

#[derive(Clone, Copy)]
pub enum Body {
    Run(fn(&Params, &mut Context) -> Result<Report>),
    Interactive(fn(&Params, &Setup) -> Result<Box<dyn Interactive>>),
}

#[derive(Clone, Copy, Debug)]
pub struct Metric {
    pub name: &'static str,
    /// Written after the number. `Metric::SHARE` is 0 to 1, shown as a percentage.
    pub unit: &'static str,
    pub source: Source,
    /// A short phrase that names the metric to a learner.
    pub help: &'static str,
}

impl Metric {
    pub const SHARE: &'static str = "share";

    pub const fn measured(name: &'static str, unit: &'static str, help: &'static str) -> Metric {
        Metric { name, unit, source: Source::Measured, help }
    }

    pub const fn simulated(name: &'static str, unit: &'static str, help: &'static str) -> Metric {
        Metric { name, unit, source: Source::Simulated, help }
    }

    pub const fn quoted(name: &'static str, unit: &'static str, help: &'static str) -> Metric {
        Metric { name, unit, source: Source::Quoted, help }
    }

    /// `value` with this metric's unit.
    pub fn show(&self, value: &Value) -> String {
        match (value.as_number(), self.unit) {
            (Some(share), Metric::SHARE) => format_percent(share),
            (None, _) | (_, "") => value.to_string(),
            (_, unit @ ("×" | "%")) => format!("{value}{unit}"),
            (_, unit) => format!("{value} {unit}"),
        }
    }
}

impl Lab {
    pub fn metric(&self, name: &str) -> Option<&'static Metric> {
        self.metrics.iter().find(|metric| metric.name == name)
    }

    pub fn sources(&self) -> Sources {
        self.metrics.iter().map(|metric| (metric.name.to_owned(), metric.source)).collect()
    }

    pub fn is_interactive(&self) -> bool {
        matches!(self.body, Body::Interactive(_))
    }

    /// Runs the lab in this process. An interactive lab goes to its end and reports.
    pub fn run(&self, params: &Params, context: &mut Context) -> Result<Report> {
        let report = match self.body {
            Body::Run(run) => run(params, context)?,
            Body::Interactive(open) => {
                let mut session = open(params, &context.setup)?;
                if let Some(position) = session.frame(Viewport::SMALLEST).position {
                    session.act(&Action::Seek(position.last))?;
                }
                session.report()
            }
        };
        Ok(self.completed(report))
    }

    /// `report` with every declared metric, in order; those that the lab left out are absent.
    pub fn completed(&self, mut report: Report) -> Report {
        let mut given = std::mem::take(&mut report.metrics);
        for metric in self.metrics {
            report.metric(metric.name, given.swap_remove(metric.name).unwrap_or_default());
        }
        debug_assert!(given.is_empty(), "{} reports undeclared metrics: {given:?}", self.name);
        report
    }
}

impl std::fmt::Debug for Lab {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
    }
}
