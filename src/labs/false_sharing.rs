//! Times two threads whose separate counters lie a chosen distance apart.

use std::time::Duration;

use anyhow::Result;

use super::branching::bar;
use super::listing::listing;
use super::{Body, Context, Kind, Lab, Metric, Param, Params, Place};
use crate::cpu::counters::race;
use crate::cpu::pool;
use crate::measure::{self, Timing, host};
use crate::report::{Bars, Caption, Figure, Report, Source};

pub static LAB: Lab = Lab {
    name: "false-sharing",
    summary: "Time two threads that count separately, with their counters close or far apart.",
    params: &[
        Param::new(
            "gap",
            Kind::Choice(&["8", "16", "32", "64", "128", "256", "512", "1024"]),
            "8",
            "bytes from the start of one counter to the next",
        ),
        Param::new("show", Kind::Choice(&["bars", "source"]), "bars", "source times nothing"),
    ],
    metrics: &[
        Metric::measured("gap_ns", "ns", "time per addition at this gap"),
        Metric::measured("apart_ns", "ns", "time per addition, far apart"),
        Metric::measured("slowdown", "×", "time at this gap over time far apart"),
        Metric::measured("half_gap_slowdown", "×", "the same, at half of this gap"),
        Metric::measured("cores", "", "cores that the lab may use"),
        Metric::measured("noisy", "", "the host was busy or unsteady"),
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

const THREADS: usize = 2;
const TOUCHING: usize = 8;
const FAR_APART: usize = 4096 + 512;
/// A run lasts about a millisecond, so that most runs fit between two interruptions.
const ADDITIONS: usize = 100_000;
const BUDGET: Duration = Duration::from_millis(500);

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    if params.text("show") == "source" {
        let code = listing(include_str!("../cpu/counters.rs"), &["count"])?;
        let note = "Each thread runs this on its own counter. `fetch_add` adds in memory.";
        let figures = vec![code, Figure::Text(note.to_owned())];
        return Ok(Report { figures, ..Report::default() });
    }
    let gap: usize = params.text("gap").parse()?;
    let (pool, cores) = (pool(THREADS)?, host::usable_cores());
    // The median matters here: the best run is one in which the threads happened not to overlap.
    let mut time = |done: f64, gap: usize| -> Result<Timing> {
        context.progress(done, &format!("counting {gap} bytes apart"));
        Ok(measure::time_reported(BUDGET, || race(&pool, gap, ADDITIONS))?.per(ADDITIONS))
    };
    let half = (gap > TOUCHING).then(|| time(0.0, gap / 2)).transpose()?;
    let (chosen, apart) = (time(0.33, gap)?, time(0.67, FAR_APART)?);

    let mut report = summarise(gap, cores, half, chosen, apart);
    let warning = measure::noise_warning(half.iter().chain([&chosen, &apart]));
    report.metric("noisy", warning.is_some()).warnings.extend(warning);
    Ok(report)
}

fn summarise(
    gap: usize,
    cores: usize,
    half: Option<Timing>,
    chosen: Timing,
    apart: Timing,
) -> Report {
    let slowdown = |timing: Timing| (cores >= THREADS).then(|| timing.median / apart.median);
    let mut bars =
        Vec::from_iter(half.map(|half| bar(&format!("half that gap, {}", gap / 2), &half)));
    bars.insert(0, bar(&format!("{gap} bytes apart"), &chosen));
    bars.push(bar("far apart", &apart));
    let caption = Caption::new(Source::Measured, "Median time per addition, two threads");
    let mut report = Report::default();
    report
        .metric("gap_ns", chosen.nanoseconds())
        .metric("apart_ns", apart.nanoseconds())
        .metric("slowdown", slowdown(chosen))
        .metric("half_gap_slowdown", half.and_then(slowdown))
        .metric("cores", cores)
        .figure(Bars { caption, bars });
    if cores < THREADS {
        report.warn("With one core the threads take turns, so they cannot slow each other.");
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slowdown_needs_two_cores() {
        let [half, chosen, apart] = [16.0, 3.0, 2.0].map(|time| Timing::of([time]));
        let slowdowns = |cores| {
            let metrics = summarise(64, cores, Some(half), chosen, apart).metrics;
            ["slowdown", "half_gap_slowdown"].map(|name| metrics[name].as_number())
        };
        assert_eq!(slowdowns(2), [Some(1.5), Some(8.0)]);
        assert_eq!(slowdowns(1), [None, None]);
    }
}
