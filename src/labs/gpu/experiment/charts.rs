//! An experiment's results: bars while there are few enough to read, and otherwise curves.

use super::plan::{self, Plan};
use crate::kernel::Language;
use crate::labs::Metric;
use crate::labs::comparison::{Counted, Timed};
use crate::labs::counter::Counter;
use crate::labs::modelled_gpu::{Modelled, ModelledRun};
use crate::measure::Timing;
use crate::report::{Axis, Bar, Bars, Caption, Curves, Figure, Scale, Series, Source};
use crate::text::{format_count, format_seconds};

const MOST_BARS: usize = 8;

pub fn counts(plan: &Plan, counted: &[Counted], counter: Counter, language: Language) -> Figure {
    let metric = counter.metric();
    let is_share = metric.unit == Metric::SHARE;
    let bar = |Counted { counters, .. }: &Counted| Bar {
        label: String::new(),
        value: counter.number(counters) * if is_share { 100.0 } else { 1.0 },
        text: metric.show(&counter.value(counters)),
        note: String::new(),
    };
    let mut title = language.reword(metric.help).into_owned();
    title[..1].make_ascii_uppercase();
    let caption = Caption::new(Source::Simulated, title + &at_size(plan, 1));
    chart(plan, 1, caption, if is_share { "%" } else { "count" }, counted.iter().map(bar).collect())
}

pub fn times(plan: &Plan, timed: &Timed<plan::Scale>, who: &str) -> Figure {
    let bar = |timing: &Timing| {
        let text = format_seconds(timing.median);
        Bar { label: String::new(), value: timing.milliseconds(), text, note: timing.note() }
    };
    let checked = match (plan.checks_agreement(), plan.program.variants.len()) {
        (true, _) => ", outputs agree",
        (false, 1) => "",
        (false, _) => ", outputs not checked",
    };
    let title = format!("{who} time{}{checked}", at_size(plan, timed.size));
    let bars = timed.timings.iter().map(bar).collect();
    chart(plan, timed.size, Caption::new(Source::Measured, title), "ms", bars)
}

/// Curves have no room for the bottlenecks, so a sentence after them gives those at the last value.
pub fn modelled_times(
    plan: &Plan,
    modelled: &Modelled,
    scale: plan::Scale,
    language: Language,
) -> Vec<Figure> {
    let bottleneck = |run: &ModelledRun| language.reword(&run.bottleneck()).into_owned();
    let mut bars = Vec::new();
    for run in &modelled.runs {
        bars.push(Bar { value: run.profile.time_us, note: bottleneck(run), ..run.bar() });
    }
    let caption = modelled.caption(&format!("time{}", at_size(plan, scale)));
    let mut figures = vec![chart(plan, scale, caption, "µs", bars)];
    if modelled.runs.len() > MOST_BARS {
        let last_runs = &modelled.runs[modelled.runs.len() - plan.program.variants.len()..];
        let value = plan.scaled(plan.values[plan.values.len() - 1], scale);
        let mut clauses = Vec::new();
        for (name, run) in plan.program.variants.iter().zip(last_runs) {
            let time = format_seconds(run.seconds());
            clauses.push(format!("`{name}` takes {time}, {}", bottleneck(run)));
        }
        let sweep = &plan.program.sweep;
        figures.push(Figure::Text(format!("At `{sweep}` {value}, {}.", clauses.join("; "))));
    }
    figures
}

fn at_size(plan: &Plan, scale: plan::Scale) -> String {
    match plan.sweeps_size() {
        true => String::new(),
        false => format!(" at size {}", format_count(plan.last_size(scale))),
    }
}

/// `bars` are in the order of `Plan::points`, and have no labels yet.
fn chart(plan: &Plan, scale: plan::Scale, caption: Caption, unit: &str, bars: Vec<Bar>) -> Figure {
    let values: Vec<f64> = plan.values.iter().map(|value| plan.scaled(*value, scale)).collect();
    let of_variant = |variant: usize| values.iter().zip(plan.of_variant(variant, &bars));
    let variants = plan.program.variants.iter().enumerate();
    if bars.len() <= MOST_BARS {
        let labelled = variants.flat_map(|(index, name)| {
            of_variant(index).map(move |(value, bar)| {
                let label = match plan.program.variants.len() {
                    1 => format!("{} {value}", plan.program.sweep),
                    _ => format!("{name}, {} {value}", plan.program.sweep),
                };
                Bar { label, ..bar.clone() }
            })
        });
        return Bars { caption, bars: labelled.collect() }.into();
    }
    let series = variants.map(|(index, name)| {
        Series::line(name, of_variant(index).map(|(value, bar)| (*value, bar.value)).collect())
    });
    let doubles = values.iter().all(|value| value.log2().fract() == 0.0);
    Curves {
        caption,
        x: Axis::new(&plan.program.sweep, if doubles { Scale::Log2 } else { Scale::Linear }),
        y: Axis::new(unit, Scale::Linear),
        series: series.collect(),
    }
    .into()
}
