//! Times two threads whose separate counters lie a chosen distance apart.

use std::time::{Duration, Instant};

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
const BUDGET: Duration = Duration::from_millis(700);
const FEWEST_RUNS: usize = 5;

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    if params.text("show") == "source" {
        let code = listing(include_str!("../cpu/counters.rs"), &["count"])?;
        let note = "Each thread runs this on its own counter. `fetch_add` adds in memory.";
        let figures = vec![code, Figure::Text(note.to_owned())];
        return Ok(Report { figures, ..Report::default() });
    }
    let gap: usize = params.text("gap").parse()?;
    let (pool, cores) = (pool(THREADS)?, host::usable_cores());
    // Threads that take turns cannot slow each other, so such runs are left out where possible.
    let mut always_met = true;
    let mut time = |done: f64, gap: usize| -> Result<Timing> {
        context.progress(done, &format!("counting {gap} bytes apart"));
        let (start, mut races) = (Instant::now(), Vec::new());
        while start.elapsed() < BUDGET || races.len() < FEWEST_RUNS {
            races.push(race(&pool, gap, ADDITIONS)?);
        }
        let met = races.iter().filter(|race| race.together).count() >= FEWEST_RUNS;
        always_met &= met;
        races.retain(|race| race.together || !met);
        Ok(Timing::of(races.iter().map(|race| race.time.as_secs_f64())).per(ADDITIONS))
    };
    let half = (gap > TOUCHING).then(|| time(0.0, gap / 2)).transpose()?;
    let (chosen, apart) = (time(0.33, gap)?, time(0.67, FAR_APART)?);

    let mut report = summarise(gap, always_met && cores >= THREADS, half, chosen, apart);
    let warning = measure::noise_warning(half.iter().chain([&chosen, &apart]));
    report.metric("cores", cores).metric("noisy", warning.is_some()).warnings.extend(warning);
    Ok(report)
}

fn summarise(gap: usize, met: bool, half: Option<Timing>, chosen: Timing, apart: Timing) -> Report {
    let slowdown = |timing: Timing| met.then(|| timing.median / apart.median);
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
        .figure(Bars { caption, bars });
    if !met {
        report.warn("The threads took turns, for want of two free cores, so there is no verdict.");
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slowdown_needs_threads_that_met() {
        let [half, chosen, apart] = [16.0, 3.0, 2.0].map(|time| Timing::of([time]));
        let slowdowns = |met| {
            let metrics = summarise(64, met, Some(half), chosen, apart).metrics;
            ["slowdown", "half_gap_slowdown"].map(|name| metrics[name].as_number())
        };
        assert_eq!(slowdowns(true), [Some(1.5), Some(8.0)]);
        assert_eq!(slowdowns(false), [None, None]);
    }
}
