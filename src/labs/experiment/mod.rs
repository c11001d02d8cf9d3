//! An instructor's own experiment: the entry points of one WGSL source, run at each value of a
//! swept constant, counted on the simulator and timed on the adapter.

mod amount;
mod charts;
mod plan;
#[cfg(test)]
mod tests;

use anyhow::Result;

use self::plan::Plan;
use super::variants::{self, Sizes, Trial};
use super::{Body, Context, Kind, Lab, Metric, Param, Params, Place, adapter};
use crate::report::{Report, Value};
use crate::sim::warp::Counters;

const COUNTERS: [&str; Counters::NAMES.len()] = {
    let mut words = [""; _];
    let mut index = 0;
    while index < words.len() {
        words[index] = Counters::NAMES[index].0;
        index += 1;
    }
    words
};

pub static LAB: Lab = Lab {
    name: "experiment",
    summary: "Count and time your own WGSL variants over a swept constant.",
    params: &[
        Param::new(
            "source",
            Kind::Text { longest: 16_000 },
            "",
            "WGSL with an entry point for each variant; an example if left out",
        ),
        Param::new(
            "variants",
            Kind::List { example: r#"["naive", "tiled"]"# },
            "",
            "the entry points to compare; all if left out",
        ),
        Param::new(
            "sweep",
            Kind::Text { longest: 64 },
            "",
            "an override's name, or size; the only override if left out",
        ),
        Param::new(
            "values",
            Kind::List { example: "[1, 2, 4]" },
            "[1, 2, 4, 8, 16]",
            "the values to try",
        ),
        Param::new(
            "threads",
            Kind::List { example: r#"["size / 4", 8]"# },
            "",
            "threads along x, y and z; size if left out",
        ),
        Param::new(
            "buffers",
            Kind::List { example: r#"["a=random:size", "out=zeros:size"]"# },
            "",
            "what each buffer starts with",
        ),
        Param::int("size", 1, 1 << 20, "4096", "the size that is simulated"),
        Param::int("largest_size", 1, 1 << 25, "1048576", "the most that size grows for timing"),
        Param::new("counter", Kind::Choice(&COUNTERS), "global_load_sectors", "what to chart"),
        Param::new("agree", Kind::Bool, "true", "whether the variants must give the same outputs"),
    ],
    metrics: &[
        Metric::simulated("first_count", "", "the first variant's count at the last value"),
        Metric::simulated("last_count", "", "the last variant's count at the last value"),
        Metric::simulated("count_ratio", "×", "the first variant's count against the last's"),
        Metric::simulated(
            "count_growth",
            "×",
            "the first variant's count, last value against first",
        ),
        Metric::simulated("counts", "", "for each variant, its count at each value"),
        Metric::measured("time_ratio", "×", "the first variant's time against the last's"),
        Metric::measured("clear_gap", "", "whether those times differ by more than noise"),
        Metric::measured("time_growth", "×", "the first variant's time, last value against first"),
        Metric::measured("clear_growth", "", "whether those times differ by more than noise"),
        Metric::measured("timed_size", "", "the size that the adapter ran"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let plan = Plan::read(params)?;
    let mut report = Report::default();
    let sizes = Sizes { simulated: 1, on_adapter: plan.scales(params.int("largest_size")) };
    let comparison = variants::compare(&plan.points(), sizes, context, &mut report)?;
    let trials = &comparison.trials;
    let counter = params.text("counter");
    let count = |trial: &Trial| trial.counters.values()[counter].clone();
    let ratio = |one: &Trial, other: &Trial| {
        Some(one.counters.get(counter)? / other.counters.get(counter)?)
    };

    // The first variant at the first and last values, and the last variant at the last.
    let (start, last) = comparison.ends();
    let first = &trials[trials.len() - plan.variants.len()];
    let row = |variant| plan.of_variant(variant, trials).map(count).collect::<Vec<Value>>();
    report
        .metric("first_count", count(first))
        .metric("last_count", count(last))
        .metric("count_ratio", ratio(first, last))
        .metric("count_growth", ratio(first, start))
        .metric("counts", (0..plan.variants.len()).map(row).collect::<Vec<_>>())
        .figure(charts::counts(&plan, trials, counter));

    if let (Some(start), Some(first), Some(last), Some(scale), Some(who)) =
        (start.timing, first.timing, last.timing, comparison.timed_size(), comparison.timed_by())
    {
        report
            .metric("time_ratio", first.median / last.median)
            .metric("clear_gap", first.clearly_differs(&last))
            .metric("time_growth", first.median / start.median)
            .metric("clear_growth", first.clearly_differs(&start))
            .metric("timed_size", plan.last_size(scale))
            .figure(charts::times(&plan, trials, scale, who));
    }
    Ok(report)
}
