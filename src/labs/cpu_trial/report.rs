//! Telling the learner how fast their draft really is.

use anyhow::Result;

use super::readings::{Readings, Twin};
use crate::labs::bench::Measurement;
use crate::labs::modelled_words::times;
use crate::labs::native_run::few_cores;
use crate::measure::{Gap, Timing};
use crate::report::{Bars, Caption, Figure, Report, Source, Viewport};
use crate::text::Line;

const USUAL_NO_GAIN: &str = "This CPU may hide the cost that the budget counts.";
const COUNTS_DECIDE: &str = "The verdict goes by the counts, which are the same on every CPU.";

pub fn report(measurement: &Measurement) -> Result<Report> {
    let (readings, conditions): (Readings, _) = (measurement.read()?, &measurement.conditions);
    let Readings { times, cores, wanted_cores, .. } = &readings;
    let mut title = format!("Real time for {}", times.job);
    if *cores > 1 {
        title += &format!(", on {cores} cores");
    }
    let mut sentences = vec![comparison(&readings)];
    if cores < wanted_cores {
        sentences.push(few_cores(*cores, *wanted_cores));
    } else if times.shows_no_gain() && !is_noisy(&readings) {
        sentences.push(times.no_gain.as_deref().unwrap_or(USUAL_NO_GAIN).to_owned());
    } else if readings.is_over_budget && !Gap::between(times.yours, times.solution).is_as_expected()
    {
        sentences.push(COUNTS_DECIDE.to_owned());
    }
    let mut report = Report::default();
    report.figure(Bars { caption: Caption::new(Source::Measured, title), bars: times.bars() });
    report.figure(Figure::Text(sentences.join(" ")));
    report.warnings.extend(times.noise_warning(conditions));
    Ok(conditions.annotate(report))
}

/// With no blank lines, since the report shares a few rows with the verdict.
pub fn lines(report: &Report, viewport: Viewport) -> Vec<Line> {
    report.blocks(viewport).concat()
}

/// Markdown.
fn comparison(readings: &Readings) -> String {
    let (times, mut clauses) = (&readings.times, Vec::new());
    if readings.twin == Some(Twin::Starter) {
        clauses.push("is still the starter".to_owned());
    } else if let Some(starter) = times.starter {
        clauses.push(against(times.yours, "the starter", starter));
    }
    if readings.twin == Some(Twin::Solution) {
        clauses.push("is the same code as the solution".to_owned());
    } else {
        clauses.push(against(times.yours, "the solution", times.solution));
    }
    let text = format!("Yours {}.", clauses.join(", and "));
    let has_won = Gap::between(times.solution, times.yours).is_as_expected();
    if has_won && readings.twin.is_none() && !is_noisy(readings) {
        return text + " You have beaten the solution here.";
    }
    text
}

/// Then load is a likelier reason for a surprise than the code or the CPU.
fn is_noisy(Readings { times, .. }: &Readings) -> bool {
    [times.yours, times.solution].iter().chain(&times.starter).any(Timing::is_noisy)
}

fn against(yours: Timing, name: &str, theirs: Timing) -> String {
    let Gap { ratio, is_clear } = Gap::between(theirs, yours);
    if !is_clear {
        format!("is within noise of {name}")
    } else if ratio > 1.0 {
        format!("is **{} as fast** as {name}", times(ratio))
    } else {
        format!("takes **{} as long** as {name}", times(1.0 / ratio))
    }
}
