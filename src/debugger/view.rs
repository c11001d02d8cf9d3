//! The debugger's picture: who is on show, the source, the lanes, and what the step did.

use super::lanes::ruler;
use super::source::GUTTER;
use super::state::Debugger;
use super::values::Notation;
use super::{arrays, cpu, step_view, variables};
use crate::kernel::Language;
use crate::report::{ControlKey, Viewport};
use crate::sim::LANES;
use crate::sim::warp::Step;
use crate::text::{Line, Style, beside, wrap};

const PANEL: usize = Viewport::SMALLEST.width;
/// From this width, the source has a column to itself.
const TWO_COLUMNS: usize = 150;
/// From this width, the arrays have one, in which 16 columns of floats fit.
const ARRAYS_BESIDE: usize = 180;
/// The lanes and their mask, a few variables, and three accesses.
const PANEL_ROWS: usize = 11;
/// A header and two variables.
const VARIABLE_ROWS: usize = 3;

const JUMPS: [(char, &str); 8] = [
    ('f', "finding"),
    ('P', "printf"),
    ('u', "unwritten"),
    ('v', "arrays"),
    ('m', "memory"),
    ('b', "barrier"),
    ('l', "line"),
    ('o', "output"),
];

pub(super) fn draw(debugger: &Debugger, viewport: Viewport) -> Vec<Line> {
    let Viewport { width, height, .. } = viewport;
    let trace = &debugger.group.trace;
    let mut lines = vec![match &trace.core {
        Some(record) => cpu::view::heading(debugger, record),
        None => heading(debugger),
    }];
    if trace.warps.len() > 1 {
        lines.push(debugger.group.barriers.draw(trace, debugger.warp, debugger.at));
    }
    let rows = height.saturating_sub(lines.len());
    match (debugger.shows_arrays(), width >= TWO_COLUMNS) {
        (false, false) => lines.extend(source_over_panel(debugger, width, rows, height)),
        (false, true) => {
            let left = (width - PANEL - 2).min(100);
            let panel = panel(debugger, width - left - 2, rows);
            lines.extend(beside(source(debugger, jumps(debugger), left, rows), left + 2, panel));
        }
        (true, _) if width >= ARRAYS_BESIDE => {
            let right = width - PANEL - 2;
            let mut arrays = vec![rule(debugger, Line::default(), &array_keys(debugger), right)];
            arrays.extend(array_panel(debugger, false, right, rows.saturating_sub(1)));
            let left = source_over_panel(debugger, PANEL, rows, height);
            let left = left.into_iter().map(|line| line.clipped(PANEL)).collect();
            lines.extend(beside(left, PANEL + 2, arrays));
        }
        (true, _) => {
            let wanted = (2 + height.saturating_sub(20) / 4).min(debugger.listing.lines.len() + 1);
            lines.extend(source(debugger, &array_keys(debugger), width, wanted));
            lines.extend(array_panel(debugger, true, width, rows.saturating_sub(wanted)));
        }
    }
    lines.into_iter().take(height).map(|line| line.clipped(width)).collect()
}

fn jumps(debugger: &Debugger) -> &'static [(char, &'static str)] {
    if debugger.is_c() { &cpu::view::JUMPS } else { &JUMPS }
}

fn heading(debugger: &Debugger) -> Line {
    let Debugger { group, warp, lane, .. } = debugger;
    let dispatches = &debugger.prepared.dispatches;
    let item = |name: String, key: Option<&str>| {
        let hint = key.map(|key| format!(" ({key})")).unwrap_or_default();
        Line::styled(name, Style::HEADING).with(hint + "  ", Style::DIM)
    };
    let mut line = Line::default();
    if dispatches.len() > 1 {
        let entry = Line::from(dispatches[group.dispatch].entry_name.as_str());
        line = item(entry.clipped(12).text(), Some("p"));
    }
    let line = line
        .then(item(
            format!("{} {}", debugger.language().group(), group.number),
            (debugger.groups() > 1).then_some("n"),
        ))
        .then(item(format!("warp {warp}"), (group.trace.warps.len() > 1).then_some("w")))
        .then(item(format!("lane {lane}"), Some("↑↓")));
    let thread = warp * LANES + lane;
    if group.trace.is_cut_short {
        line.with("! ", Style::WARN).with("cut short", Style::STRONG)
    } else if thread < debugger.threads() {
        line.with(thread_name(debugger, thread as u32), Style::DIM)
    } else {
        line.with("no thread uses this lane", Style::DIM)
    }
}

/// Findings number the threads of a block in one run, whereas a CUDA kernel sees each axis.
fn thread_name(debugger: &Debugger, thread: u32) -> String {
    let shape = debugger.prepared.dispatches[debugger.group.dispatch].workgroup_size;
    let axes = match (debugger.language(), shape) {
        (Language::Wgsl, _) | (_, [_, 1, 1]) => String::new(),
        (_, [x, _, 1]) => format!(" (x {}, y {})", thread % x, thread / x),
        (_, [x, y, _]) => {
            format!(" (x {}, y {}, z {})", thread % x, thread / x % y, thread / x / y)
        }
    };
    format!("thread {thread}{axes}")
}

fn source_over_panel(debugger: &Debugger, width: usize, rows: usize, height: usize) -> Vec<Line> {
    // The source keeps one height for the whole run, so that nothing jumps during playback.
    let least = debugger.group.trace.core.as_ref().map_or(PANEL_ROWS, cpu::view::panel_rows);
    let wanted = rows.saturating_sub(least + height.saturating_sub(20) / 2);
    let above = source(
        debugger,
        jumps(debugger),
        width,
        wanted.min(debugger.listing.lines.len() + 1).max(2),
    );
    let below = panel(debugger, width, rows.saturating_sub(above.len()));
    [above, below].concat()
}

fn array_keys(debugger: &Debugger) -> [(char, &'static str); 7] {
    let labels = debugger.choice.labels.next().word();
    [
        ('v', "close"),
        ('u', "unwritten"),
        ('a', "array"),
        ('A', "follow"),
        ('t', labels),
        ('i', "slot"),
        ('s', "shape"),
    ]
}

/// Runs from `title` to as many of `keys` as are offered and fit.
fn rule(debugger: &Debugger, title: Line, keys: &[(char, &str)], width: usize) -> Line {
    let offered = debugger.controls();
    let mut hints = Line::default();
    for &(key, word) in keys {
        let hint =
            Line::styled(format!(" {key}"), Style::STRONG).with(format!(" {word} "), Style::DIM);
        if offered.iter().any(|control| control.key == ControlKey::Char(key))
            && title.width() + hints.width() + hint.width() <= width
        {
            hints = hints.then(hint);
        }
    }
    let rule = "─".repeat(width.saturating_sub(title.width() + hints.width()));
    title.with(rule, Style::DIM).then(hints).clipped(width)
}

/// A rule that names the gutter and some keys, over the listing.
fn source(debugger: &Debugger, keys: &[(char, &str)], width: usize, rows: usize) -> Vec<Line> {
    let title = Line::styled(format!("{:>1$}", debugger.cost.word(), GUTTER - 1), Style::PLAIN)
        .with(" (c) ", Style::DIM);
    let mut lines = vec![rule(debugger, title, keys, width)];
    let (line, costs) = (debugger.step().map(|step| step.line), &debugger.outcome.lines);
    lines.extend(debugger.listing.draw(
        line,
        (debugger.cost, costs),
        (width, rows.saturating_sub(1)),
    ));
    lines
}

fn panel(debugger: &Debugger, width: usize, rows: usize) -> Vec<Line> {
    if let Some(record) = &debugger.group.trace.core {
        let news = debugger.step().map_or(debugger.note.clone(), |step| news(debugger, step));
        return cpu::view::panel(debugger, record, news, (width, rows));
    }
    let Some(step) = debugger.step() else {
        let is_cut = debugger.group.trace.is_cut_short;
        let why = if is_cut {
            "None of this warp's steps were recorded."
        } else {
            "This warp runs no statements."
        };
        return [Some(Line::from(why)), debugger.note.clone()].into_iter().flatten().collect();
    };
    let lanes = ruler("lane", '─').with("─".repeat(width.saturating_sub(71)), Style::DIM);
    let mut lines = vec![lanes, step_view::mask(step, debugger.lane)];
    let rows = rows.saturating_sub(lines.len());

    let mut story = sentences(debugger, step, width.min(100));
    if let Some(text) = debugger.printed_by(step) {
        let room = (rows / 2).min(rows.saturating_sub(story.len()));
        story.extend(step_view::printed(text, step, debugger.lane, width, room));
    }
    story.truncate(rows);
    let scope = match debugger.is_past_the_cut() {
        true => Vec::new(),
        false => debugger.scopes.after(debugger.steps(), debugger.at),
    };
    let for_variables = (scope.len() + 1).min(VARIABLE_ROWS.max(rows / 3));
    let left = rows - story.len();
    let for_accesses =
        left.saturating_sub(for_variables).max(left.min(2 * step.accesses.len()).min(6));
    story.extend(step_view::accesses(step, debugger.lane, width, for_accesses));

    let left = rows - story.len();
    let notation =
        Notation { language: debugger.language(), pointees: &debugger.group.trace.pointees };
    let mut table = variables::draw(&scope, notation, step, debugger.lane, (width, left));
    if table.len() < left && !table.is_empty() {
        table.push(Line::default());
    }
    lines.extend(table.into_iter().chain(story));
    lines
}

/// `is_alone` says that no other panel tells the step's news.
fn array_panel(debugger: &Debugger, is_alone: bool, width: usize, rows: usize) -> Vec<Line> {
    let Some(step) = debugger.step() else {
        return if is_alone { panel(debugger, width, rows) } else { Vec::new() };
    };
    let news = news(debugger, step).filter(|_| is_alone);
    let mut news: Vec<Line> = news.iter().flat_map(|line| wrap(line, width.min(100))).collect();
    if let Some(text) = debugger.printed_by(step).filter(|_| is_alone) {
        news.extend(step_view::printed(text, step, debugger.lane, width, 2));
    }
    arrays::view::draw(debugger, step, news, width, rows)
}

/// Why a jump ended here, or else what went wrong at this step.
fn news(debugger: &Debugger, step: &Step) -> Option<Line> {
    let finding = debugger.finding_at(step).map(step_view::finding);
    let warning = || debugger.undefined_use_at(step).or_else(|| debugger.unwritten_warning(step));
    debugger.note.clone().or(finding).or_else(warning)
}

fn sentences(debugger: &Debugger, step: &Step, width: usize) -> Vec<Line> {
    let news = news(debugger, step).or_else(|| step_view::control_flow(step, debugger.language()));
    let is_cut_here = debugger.group.trace.is_cut_short && debugger.at == debugger.last();
    let cut = (is_cut_here || debugger.is_past_the_cut()).then(|| {
        let text = "The recording is cut short here. The costs still cover the whole run.";
        Line::styled("! ", Style::WARN).with(text, Style::PLAIN)
    });
    news.iter().chain(&cut).flat_map(|line| wrap(line, width)).collect()
}
