//! The debugger as a lab, for lessons and `hwtutor lab debugger`.

use anyhow::{Context, Result, anyhow, bail};

use super::source::{Cost, Listing, percent_active};
use super::{Debugger, Start};
use crate::kernel::{BufferSpec, Launch, Size};
use crate::labs::{Body, Interactive, Kind, Lab, Metric, Param, Params, Place, Setup};
use crate::report::{Caption, Line, Report, Source, Table, Value, format_count};
use crate::sim::warp::{Counters, Outcome};

const TOUR: &str = include_str!("../../../shaders/debugger_tour.wgsl");
const MOST_ROWS: usize = 60;
const WIDEST_CODE: usize = 38;

pub static LAB: Lab = Lab {
    name: "debugger",
    summary: "Step a warp through a WGSL kernel, watching its lanes, sectors and banks.",
    params: &[
        Param::new(
            "source",
            Kind::Text { longest: 16_000 },
            "",
            "the kernel; a short example if left out",
        ),
        Param::new(
            "groups",
            Kind::List { example: "[4, 2]" },
            "[2]",
            "workgroups along x, y and z",
        ),
        Param::new(
            "buffers",
            Kind::List { example: r#"["a=iota:64", "out=zeros:64"]"# },
            "",
            "what each of the kernel's buffers starts with",
        ),
        Param::new(
            "cost",
            Kind::Choice(&Cost::WORDS),
            "",
            "what the gutter counts; the worst if left out",
        ),
        Param::new("start", Kind::Choice(&["beginning", "finding"]), "beginning", "where to open"),
    ],
    metrics: &METRICS,
    place: Place::Child,
    body: Body::Interactive(open),
};

const METRICS: [Metric; Counters::NAMES.len() + 2] = {
    let mut metrics = [Metric::simulated("findings", "", "faults found"); _];
    let mut index = 0;
    while index < Counters::NAMES.len() {
        let (name, help) = Counters::NAMES[index];
        let unit = if matches!(name.as_bytes(), b"active_lane_share") { Metric::SHARE } else { "" };
        metrics[index] = Metric::simulated(name, unit, help);
        index += 1;
    }
    metrics[index + 1] = Metric::simulated("finding", "", "the first fault's kind, or none");
    metrics
};

/// The launch that the parameters `groups` and `buffers` describe.
pub fn launch(params: &Params) -> Result<Launch> {
    let mut launch = Launch::new(Size::Groups(groups(params.get("groups"))?));
    for buffer in params.get("buffers").as_list().unwrap_or_default().iter().map(Value::typed) {
        let Some((name, spec)) = buffer.split_once('=') else {
            bail!("write each of `buffers` as name=contents, such as \"out=zeros:64\"");
        };
        let spec = spec.trim().parse().map_err(|why| anyhow!("buffer `{name}`: {why}"))?;
        launch.buffers.insert(name.trim().to_owned(), spec);
    }
    Ok(launch)
}

fn open(params: &Params, _: &Setup) -> Result<Box<dyn Interactive>> {
    let mut launch = launch(params)?;
    let is_tour = params.get("source").is_absent();
    if is_tour {
        let threads = u64::from(groups(params.get("groups"))?[0]) * 64;
        launch.buffers.entry("a".to_owned()).or_insert(BufferSpec::Iota(2 * threads));
        launch.buffers.entry("out".to_owned()).or_insert(BufferSpec::Zeros(threads));
    }
    let source = if is_tour { TOUR } else { params.text("source") };
    let start =
        if params.text("start") == "finding" { Start::FirstFinding } else { Start::Beginning };
    let mut debugger = Debugger::open(source, &launch, start)?;
    let chosen = Cost::ALL.into_iter().find(|cost| cost.word() == params.text("cost"));
    debugger.cost = chosen.unwrap_or(debugger.cost);
    Ok(Box::new(debugger))
}

fn groups(value: &Value) -> Result<[u32; 3]> {
    const FORM: &str = "`groups` must be one to three whole numbers, such as [4, 2]";
    let given = value.as_list().filter(|list| (1..=3).contains(&list.len())).context(FORM)?;
    let mut groups = [1; 3];
    for (count, value) in groups.iter_mut().zip(given) {
        *count = value.as_int().and_then(|whole| whole.try_into().ok()).context(FORM)?;
    }
    Ok(groups)
}

pub(super) fn report(outcome: &Outcome, listing: &Listing) -> Report {
    let mut report = Report { metrics: outcome.counters.values(), ..Report::default() };
    let first = outcome.findings.first().map_or("none", |finding| finding.kind.word());
    report.metric("findings", outcome.findings.len()).metric("finding", first);
    for finding in outcome.findings.iter().take(3) {
        report.warn(&finding.message);
    }
    report.figure(cost_by_line(outcome, listing));
    report
}

fn cost_by_line(outcome: &Outcome, listing: &Listing) -> Table {
    let count = |count: u64| if count == 0 { String::new() } else { format_count(count) };
    let row = |(line, counters): (&usize, &Counters)| {
        let code = listing.lines.get(line.wrapping_sub(1)).map(Line::text).unwrap_or_default();
        vec![
            line.to_string(),
            Line::from(code.trim()).clipped(WIDEST_CODE).text(),
            count(counters.warp_instructions),
            if counters.warp_instructions > 0 { percent_active(counters) } else { String::new() },
            count(counters.global_sectors()),
            count(counters.shared_passes),
        ]
    };
    let title = match outcome.lines.len() {
        ..=MOST_ROWS => "Cost of each line, over all warps".to_owned(),
        _ => format!("Cost of the first {MOST_ROWS} lines that ran, over all warps"),
    };
    Table {
        caption: Caption::new(Source::Simulated, title),
        header: ["line", "code", "steps", "active", "sectors", "passes"].map(String::from).to_vec(),
        rows: outcome.lines.iter().take(MOST_ROWS).map(row).collect(),
    }
}
