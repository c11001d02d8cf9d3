//! Telling the learner what the adapter made of their kernel.

use anyhow::Result;

use super::readings::{Readings, Timed};
use crate::gpu::Adapter;
use crate::grade::{escaped, with_code_kept};
use crate::labs::answers::Times;
use crate::labs::bench::{ADAPTER, AdapterUse, Conditions, Measurement};
use crate::labs::metrics;
use crate::measure::{Gap, Timing};
use crate::report::{Bars, Caption, Figure, Report, Source, Value};
use crate::text::format_number;

const USUAL_NO_GAIN: &str = "A cache, or the driver's compiler, may already spare this GPU the \
    cost that the simulator counts.";

metrics! {
    struct Metrics {
        adapter: Option<String> = like(ADAPTER),
        agrees: Option<bool> = measured("", "whether the adapter gave the simulator's results"),
        can_be_timed: bool = measured("", "whether a software adapter would time it on request"),
    }
}

pub fn can_be_timed(report: &Report) -> bool {
    report.metrics.get("can_be_timed") == Some(&Value::Bool(true))
}

pub fn report(measurement: &Measurement) -> Result<Report> {
    let (readings, conditions) = (measurement.read()?, &measurement.conditions);
    let Some(adapter) = conditions.adapter() else { return Ok(not_tried(conditions)) };
    let agrees = Some(matches!(readings, Readings::Agrees(_)));
    let can_be_timed = matches!(readings, Readings::Agrees(Timed::NotOnSoftware));
    let mut report =
        Metrics { adapter: conditions.adapter_name(), agrees, can_be_timed }.into_report();
    let subject = subject(adapter);
    match readings {
        Readings::NotTried => return Ok(not_tried(conditions)),
        Readings::Refused { launch, said, lacks } => {
            let lacks = lacks.map(|it| format!(" It has no {}.", it.name())).unwrap_or_default();
            report.figure(Figure::Text(format!(
                "{subject} refused launch \"{}\", but your pass stands.{lacks}\n\nIt said: {}",
                escaped(&launch),
                with_code_kept(&said)
            )));
        }
        Readings::Differs { launch, mismatch, suspect, language } => {
            report.figure(Figure::Text(format!(
                "{subject} disagrees, but your pass stands. In launch \"{}\", {} The likely cause is {}.",
                escaped(&launch),
                mismatch.extent(),
                suspect.describe(language)
            )));
            report.figure(mismatch.table(Caption::new(Source::Measured, "On the adapter")));
        }
        Readings::Agrees(timed) => {
            report.figure(Figure::Text(format!("{subject} gave the same results.")));
            match timed {
                Timed::Times(times) => add_times(&mut report, &times, conditions),
                Timed::Failed(why) => {
                    report.warn(format!("The large launch could not be timed: {why}."));
                    report.has_failed_part = true;
                }
                Timed::NoLargeLaunch | Timed::NotOnSoftware => {}
            }
        }
    }
    // Of a software adapter the text has said all that the warnings would.
    Ok(if adapter.is_software() { report } else { conditions.annotate(report) })
}

fn not_tried(conditions: &Conditions) -> Report {
    let text = match &conditions.adapter {
        AdapterUse::Failed(why) => {
            format!("The adapter failed, but your pass stands: {}.", with_code_kept(why))
        }
        _ => "There is no adapter in use, so it ran on the simulator only.".to_owned(),
    };
    let has_failed_part = conditions.has_failed();
    Report { figures: vec![Figure::Text(text)], has_failed_part, ..Report::default() }
}

/// Markdown, to start a sentence.
fn subject(adapter: &Adapter) -> String {
    let name = escaped(adapter.short_name());
    if adapter.is_software() {
        format!("The adapter ({name}, software on the CPU)")
    } else {
        format!("The GPU ({name})")
    }
}

fn add_times(report: &mut Report, times: &Times, conditions: &Conditions) {
    let Times { starter, yours, solution, .. } = *times;
    let mut sentences = Vec::new();
    sentences.extend(starter.map(|starter| against(yours, "the starter", starter)));
    sentences.push(against(yours, "the solution", solution));
    if conditions.gpu().is_none() {
        sentences.push("These are a CPU's times, and say nothing of a GPU's.".to_owned());
    } else if times.shows_no_gain() {
        sentences.push(times.no_gain.as_deref().unwrap_or(USUAL_NO_GAIN).to_owned());
    }
    let caption = Caption::new(Source::Measured, format!("Time for a large launch: {}", times.job));
    report.figure(Bars { caption, bars: times.bars() }).figure(Figure::Text(sentences.join(" ")));
    report.warnings.extend(times.noise_warning(conditions));
}

fn against(yours: Timing, name: &str, theirs: Timing) -> String {
    let Gap { ratio, is_clear } = Gap::between(theirs, yours);
    if !is_clear {
        format!("There is no clear difference from {name} here.")
    } else if ratio > 1.0 {
        format!("Yours is {} times as fast as {name}.", format_number(ratio))
    } else {
        format!("Yours takes {} times as long as {name}.", format_number(1.0 / ratio))
    }
}
