//! The picture for C: running totals, the source, the variables, the step's events and the cache.

use super::{cache, events};
use crate::debugger::state::Debugger;
use crate::debugger::step_view;
use crate::debugger::values::Notation;
use crate::sim::cpu::{Record, Totals};
use crate::sim::warp::Step;
use crate::text::{Line, Style, format_count, format_short_count, wrap};

pub const JUMPS: [(char, &str); 7] = [
    ('f', "finding"),
    ('m', "miss"),
    ('x', "eviction"),
    ('w', "wrong guess"),
    ('v', "arrays"),
    ('P', "printf"),
    ('l', "line"),
];

const VARIABLE_ROWS: usize = 2;
const EVENT_ROWS: usize = 4;
const WIDEST_VARIABLE: usize = 38;

/// What the panel wants at the least. Its parts keep their heights, so that nothing jumps in playback.
pub fn panel_rows(record: &Record) -> usize {
    VARIABLE_ROWS + EVENT_ROWS + cache_rows(record, 3)
}

/// With at most `arrays` rows for the arrays and their key.
fn cache_rows(record: &Record, arrays: usize) -> usize {
    match record.arrays.len() {
        0 => 0,
        count => cache::HEAD_ROWS + (count + 1).min(arrays),
    }
}

pub fn heading(debugger: &Debugger, record: &Record) -> Line {
    let totals = record.steps.get(debugger.at).map_or(Totals::default(), |step| step.totals);
    let short = |count: u64| match count {
        ..100_000 => format_count(count),
        _ => format_short_count(count as f64),
    };
    let mut line = match debugger.groups() {
        1 => Line::styled("so far", Style::HEADING),
        _ => Line::styled(format!("core {}", debugger.group.number), Style::HEADING)
            .with(" (n)", Style::DIM),
    };
    for (name, count, out_of) in [
        ("instr", totals.instructions, None),
        ("L1 miss", totals.l1_misses, Some(totals.accesses)),
        ("L2 miss", totals.l2_misses, None),
        ("wrong", totals.mispredictions, Some(totals.branches)),
    ] {
        line = line.with(format!("  {name} "), Style::DIM).with(short(count), Style::STRONG);
        if let Some(all) = out_of {
            line.push(format!("/{}", short(all)), Style::DIM);
        }
    }
    line
}

/// `news` is what the debugger has to say about the step.
pub fn panel(
    debugger: &Debugger,
    record: &Record,
    news: Option<Line>,
    (width, rows): (usize, usize),
) -> Vec<Line> {
    let Some((step, recorded)) = debugger.step().zip(record.steps.get(debugger.at)) else {
        return [Some("This function runs no statements.".into()), news]
            .into_iter()
            .flatten()
            .collect();
    };
    let for_cache = cache_rows(record, 3 + rows.saturating_sub(panel_rows(record)) / 2);
    let spare = rows.saturating_sub(VARIABLE_ROWS + EVENT_ROWS + for_cache);
    let (for_variables, for_events) =
        (VARIABLE_ROWS + (spare / 3).min(2), EVENT_ROWS + (spare / 3).min(4));

    let mut lines = variables(debugger, step, width, for_variables);
    lines.resize(for_variables, Line::default());
    let mut story = news.map_or_else(Vec::new, |news| wrap(&news, width.min(100)));
    if let Some(text) = debugger.printed_by(step) {
        story.extend(step_view::printed(text, step, 0, width, 2));
    }
    story.extend(events::draw(record, recorded, for_events.saturating_sub(story.len())));
    story.resize(story.len().max(for_events), Line::default());
    lines.extend(story);
    if for_cache > 0 {
        lines.extend(cache::draw(record, debugger.at, width, for_cache));
    }
    lines.truncate(rows);
    lines
}

/// In the order of their declarations, with the inner ones first, so that each keeps its place.
fn variables(debugger: &Debugger, step: &Step, width: usize, rows: usize) -> Vec<Line> {
    let is_late = debugger.is_past_the_cut();
    let rows = rows - usize::from(is_late);
    let mut scope = match is_late {
        true => step.assigned.clone(),
        false => debugger.scopes.after(debugger.steps(), debugger.at),
    };
    scope.sort_by_key(|it| {
        let declared = it.scope.as_ref().map(|clauses| clauses.start);
        (std::cmp::Reverse(declared), it.pointee_bytes.is_some(), it.name.clone())
    });
    let notation =
        Notation { language: debugger.language(), pointees: &debugger.group.trace.pointees };
    let mut lines = vec![Line::default()];
    for variable in &scope {
        let is_new = !is_late && step.assigned.iter().any(|new| new.is_same_as(variable));
        let (mark, style) = if is_new { ("• ", Style::STRONG) } else { ("  ", Style::PLAIN) };
        let item = Line::styled(mark, Style::GOOD)
            .with(&variable.name, style.under(Style::ACCENT))
            .with(" = ", Style::DIM)
            .with(notation.whole(variable, 0), style)
            .clipped(WIDEST_VARIABLE);
        let row = lines.pop().unwrap_or_default();
        if row.width() + item.width() < width {
            lines.push(row.then(item).with(" ", Style::PLAIN));
        } else if lines.len() + 1 < rows {
            lines.extend([row, item.with(" ", Style::PLAIN)]);
        } else {
            lines.push(row.with("…", Style::DIM));
            break;
        }
    }
    if is_late {
        let text = match debugger.at == debugger.last() {
            true => "The recording ends here. The costs beside the source cover the whole run.",
            false => "This run is long, so the steps now skip to each miss and wrong guess.",
        };
        lines.push(Line::styled("! ", Style::WARN).with(text, Style::DIM));
    }
    lines
}
