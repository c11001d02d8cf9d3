//! An instructor's own experiment: the entry points of one source, run at each value of a
//! swept constant, counted on the simulator, modelled on a named GPU and timed on the adapter.
//! Functions in C are counted on the CPU model, and timed as native code.

mod amount;
mod charts;
mod native;
mod params;
mod plan;
mod program;
#[cfg(test)]
mod tests;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::params::{Chart, Params, USUAL_MODEL_SIZE};
use self::plan::{Plan, Scale};
use crate::kernel::Language;
use crate::labs::bench::{self, ADAPTER, ADAPTER_KIND, Bench, Conditions};
use crate::labs::comparison::{self, Comparison, Counted, Timed};
use crate::labs::modelled_gpu::{self, MODEL_CHIP, Modelled, add_adapter_times};
use crate::labs::{Body, Effect, Lab, Measured, Place, metrics};
use crate::measure::Gap;
use crate::model::gpu::Gpu;
use crate::report::{Report, Value};

pub static LAB: Lab = Lab {
    name: "experiment",
    summary: "Count and time your own kernels, or C functions, over a swept constant.",
    params: Params::DECLARED,
    metrics: Metrics::DECLARED,
    place: Place::Worker,
    body: Body::Measured(&Measured::new(measure, report).with_effect(
        Effect { claim: "the example's second layout is faster", words: &["values=8"] },
        |readings: &Readings| {
            let [first, second] = *readings.comparison.timings() else { return None };
            Some(Gap::between(first, second))
        },
    )),
};

metrics! {
    struct Metrics {
        first_count: Value = simulated("", "the first variant's count at the last value"),
        last_count: Value = simulated("", "the last variant's count at the last value"),
        count_ratio: f64 = simulated("×", "the first variant's count against the last's"),
        count_growth: f64 = simulated("×", "the first variant's count, last value against first"),
        counts: Vec<Vec<Value>> = simulated("", "for each variant, its count at each value"),
        time_ratio: Option<f64> = measured("×", "the first variant's time against the last's"),
        clear_gap: Option<bool> = measured("", "whether those times differ by more than noise"),
        time_growth: Option<f64> = measured("×", "the first variant's time, last value against first"),
        clear_growth: Option<bool> = measured("", "whether those times differ by more than noise"),
        timed_size: Option<u64> = measured("", "the size that was really timed"),
        first_us: Option<f64> = measured("µs", "the first variant's time at the last value"),
        last_us: Option<f64> = measured("µs", "the last variant's time at the last value"),
        fastest_value: Option<f64> = measured("", "the value at which the last variant is fastest"),
        adapter: Option<String> = like(ADAPTER),
        adapter_kind: Option<&'static str> = like(ADAPTER_KIND),
        model_chip: Option<String> = like(MODEL_CHIP),
        model_time_ratio: Option<f64> =
            simulated("×", "the first variant's modelled time against the last's"),
        model_time_growth: Option<f64> =
            simulated("×", "the first variant's modelled time, last value against first"),
        model_first_us: Option<f64> = simulated("µs", "the first variant's time at the last value"),
        model_last_us: Option<f64> = simulated("µs", "the last variant's time at the last value"),
        model_first_bound: Option<&'static str> = simulated("", "the first variant's bottleneck"),
        model_last_bound: Option<&'static str> = simulated("", "the last variant's bottleneck"),
        modelled_size: Option<u64> = simulated("", "the size that was modelled"),
    }
}

/// Each is in the order of `Plan::points`.
#[derive(Serialize, Deserialize)]
pub struct Readings {
    pub comparison: Comparison<Scale>,
    /// Or why not. A kernel that is right at its own size need not be at a larger one. C has none.
    pub modelled: Option<Result<(Scale, Modelled), String>>,
    /// Why C has no times.
    pub untimed: Option<String>,
}

fn measure(params: &Params, bench: &mut Bench) -> Result<Readings> {
    params.charted()?;
    let plan = Plan::read(params)?;
    if plan.language() == Language::C {
        let mut readings = count(params, bench)?;
        match native::time(bench, &plan, plan.scales(params.largest_size)) {
            Ok(timed) => readings.comparison.timed = Some(timed),
            Err(error) => readings.untimed = Some(bench::cause(&error)),
        }
        return Ok(readings);
    }
    let (points, gpu) = (plan.points(), Gpu::find(bench.setup().chips(), &params.gpu)?);
    let comparison = comparison::count(bench, &points, 1)?;
    let scale = plan.scales(params.model_size.unwrap_or(USUAL_MODEL_SIZE)).pop().unwrap_or(1);
    let modelled = match modelled_gpu::model(bench, &gpu, &points, scale) {
        Ok(modelled) => Ok((scale, modelled)),
        Err(error) => Err(modelled_gpu::left_out(&error)),
    };
    let mut readings = Readings { comparison, modelled: Some(modelled), untimed: None };
    let scales = plan.scales(params.largest_size);
    readings.comparison.timed =
        bench.on_gpu(&readings, |bench, gpu| comparison::time(bench, gpu, &points, scales))?;
    Ok(readings)
}

/// The part of an experiment in C that is the same on every host.
pub fn count(params: &Params, bench: &mut Bench) -> Result<Readings> {
    let comparison = comparison::count(bench, &Plan::read(params)?.points(), 1)?;
    Ok(Readings { comparison, modelled: None, untimed: None })
}

fn report(params: &Params, readings: &Readings, conditions: &Conditions) -> Result<Report> {
    let Readings { comparison, modelled, untimed } = readings;
    let (plan, counter, counted) = (Plan::read(params)?, params.charted()?, &comparison.counted);
    // The first variant at the first and last values, and the last variant at the last.
    let (start, first, last) = (0, counted.len() - plan.program.variants.len(), counted.len() - 1);
    let number = |point: usize| counter.number(&counted[point].counters);
    let value = |counted: &Counted| counter.value(&counted.counters);
    let mut metrics = Metrics {
        first_count: value(&counted[first]),
        last_count: value(&counted[last]),
        count_ratio: number(first) / number(last),
        count_growth: number(first) / number(start),
        adapter: conditions.adapter_name(),
        adapter_kind: conditions.adapter_kind(),
        ..Metrics::default()
    };
    for variant in 0..plan.program.variants.len() {
        metrics.counts.push(plan.of_variant(variant, counted).map(value).collect());
    }
    let (mut figures, mut warnings) = (Vec::new(), Vec::new());
    match modelled {
        Some(Ok((scale, modelled))) => {
            metrics.record_model(modelled, first);
            metrics.modelled_size = Some(plan.last_size(*scale));
            figures = charts::modelled_times(&plan, modelled, *scale, params.language());
            warnings = modelled.warnings();
        }
        Some(Err(why)) => warnings.push(why.clone()),
        None => warnings.extend(untimed.iter().map(|why| format!("It was not timed: {why}."))),
    }
    let mut times = None;
    if let Some(timed) = &comparison.timed {
        metrics.record_times(&plan, timed, first);
        let who = if modelled.is_some() { conditions.adapter_label() } else { "Real" };
        times = Some(charts::times(&plan, timed, who));
    }
    let has_failed_part = untimed.is_some();
    let mut report = Report { figures, warnings, has_failed_part, ..metrics.into_report() };
    let noise = comparison.noise_warning(conditions);
    if modelled.is_some() {
        add_adapter_times(&mut report, conditions, times, noise);
    } else {
        report.figures.extend(times);
        report.warnings.extend(noise);
    }
    let counts = charts::counts(&plan, counted, counter, params.language());
    if params.first_chart == Some(Chart::Count) || matches!(modelled, Some(Err(_))) {
        report.figures.insert(0, counts);
    } else {
        report.figures.push(counts);
    }
    Ok(report)
}

impl Metrics {
    /// `first` is the place of the first variant at the last value.
    fn record_times(&mut self, plan: &Plan, timed: &Timed<Scale>, first: usize) {
        let timings = &timed.timings;
        let (start, first, last) = (timings[0], timings[first], timings[timings.len() - 1]);
        let (gap, growth) = (Gap::between(first, last), Gap::between(first, start));
        (self.time_ratio, self.clear_gap) = (Some(gap.ratio), Some(gap.is_clear));
        (self.time_growth, self.clear_growth) = (Some(growth.ratio), Some(growth.is_clear));
        self.timed_size = Some(plan.last_size(timed.size));
        (self.first_us, self.last_us) = (Some(first.median * 1e6), Some(last.median * 1e6));
        let of_last = plan.of_variant(plan.program.variants.len() - 1, timings).zip(&plan.values);
        let fastest = of_last.min_by(|(a, _), (b, _)| a.median.total_cmp(&b.median));
        self.fastest_value = fastest.map(|(_, value)| plan.scaled(*value, timed.size));
    }

    /// `first` is the place of the first variant at the last value.
    fn record_model(&mut self, modelled: &Modelled, first: usize) {
        let (start, first, last) = (modelled.first(), &modelled.runs[first], modelled.last());
        self.model_chip = Some(modelled.chip_name.clone());
        self.model_time_ratio = Some(first.against(last));
        self.model_time_growth = Some(first.against(start));
        self.model_first_us = Some(first.profile.time_us);
        self.model_last_us = Some(last.profile.time_us);
        self.model_first_bound = Some(first.profile.bound.words());
        self.model_last_bound = Some(last.profile.bound.words());
    }
}
