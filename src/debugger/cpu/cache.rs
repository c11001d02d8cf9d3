//! What L1 holds just after a step: one set in detail, and how much of each array.

use std::cmp::Reverse;

use super::names;
use crate::sim::cpu::{Array, L1_SETS, L1_WAYS, Level, Record, Touch};
use crate::text::{Line, Style, counted, format_count, text_width};

/// The rule, and the ways of one set.
pub const HEAD_ROWS: usize = 1 + L1_WAYS / WAYS_ACROSS;
const WAYS_ACROSS: usize = 4;
const WIDEST_NAME: usize = 10;
/// Enough for "512 of 16,384 lines".
const COUNT_WIDTH: usize = 21;

struct Contents<'a> {
    /// In ascending order.
    lines: Vec<u32>,
    /// The latest touch of each set, newest first.
    latest: Vec<&'a Touch>,
}

impl<'a> Contents<'a> {
    fn after(record: &'a Record, at: usize) -> Contents<'a> {
        let (mut latest, mut is_seen) = (Vec::new(), [false; L1_SETS]);
        for touch in record.steps[..=at].iter().rev().flat_map(|step| step.touches().rev()) {
            if !std::mem::replace(&mut is_seen[set_of(touch)], true) {
                latest.push(touch);
            }
            if latest.len() == L1_SETS {
                break;
            }
        }
        let mut lines = Vec::from_iter(latest.iter().flat_map(|it| it.set).filter(|it| *it != 0));
        lines.sort_unstable();
        Contents { lines, latest }
    }

    fn count_within(&self, first: u32, end: u32) -> u32 {
        let below = |line: u32| self.lines.partition_point(|it| *it < line) as u32;
        below(end) - below(first)
    }
}

fn set_of(touch: &Touch) -> usize {
    touch.line() as usize % L1_SETS
}

pub fn draw(record: &Record, at: usize, width: usize, rows: usize) -> Vec<Line> {
    let contents = Contents::after(record, at);
    let touches = Vec::from_iter(record.steps[at].touches());
    let worst = touches.iter().copied().max_by_key(|touch| touch.level != Level::L1);
    let set = worst.or(contents.latest.first().copied()).map(set_of);
    let shown = contents.latest.iter().find(|touch| Some(set_of(touch)) == set);

    let title = Line::styled("L1 cache ", Style::HEADING).with(
        format!("{} of {} lines full ", contents.lines.len(), L1_SETS * L1_WAYS),
        Style::PLAIN,
    );
    let about_set = match set {
        Some(set) => format!(" set {set} of {L1_SETS}, latest used first"),
        None => String::new(),
    };
    let rule = "─".repeat(width.saturating_sub(title.width() + about_set.len()));
    let mut lines = vec![title.with(rule, Style::DIM).with(about_set, Style::PLAIN)];
    lines.extend(ways(record, shown.map_or([0; L1_WAYS], |touch| touch.set), &touches, width));
    lines.extend(arrays(record, &contents, &touches, width, rows.saturating_sub(HEAD_ROWS)));
    lines.truncate(rows);
    lines
}

fn ways(record: &Record, set: [u32; L1_WAYS], touches: &[&Touch], width: usize) -> Vec<Line> {
    let cell = (width / WAYS_ACROSS).clamp(4, 24);
    let mut rows = vec![Line::default(); L1_WAYS / WAYS_ACROSS];
    for (way, line) in set.into_iter().enumerate() {
        let level = touches.iter().filter(|it| it.line() == line).map(|it| it.level).max();
        let name = match level {
            _ if line == 0 => Line::styled("empty", Style::DIM),
            None => Line::from(names::of_line(record, line)),
            Some(Level::L1) => Line::styled(names::of_line(record, line), Style::GOOD.bold()),
            Some(_) => Line::styled(names::of_line(record, line), Style::BAD.bold()),
        };
        let text = Line::styled(format!("{} ", way + 1), Style::DIM).then(name);
        let row = &mut rows[way / WAYS_ACROSS];
        *row = std::mem::take(row).then(text.clipped(cell - 1).padded(cell));
    }
    rows
}

/// If they do not all fit, those that have the most lines in L1.
fn arrays(
    record: &Record,
    contents: &Contents,
    touches: &[&Touch],
    width: usize,
    rows: usize,
) -> Vec<Line> {
    let held = |array: &Array| contents.count_within(array.lines().start, array.lines().end);
    let mut arrays = Vec::from_iter(&record.arrays);
    arrays.sort_by_key(|array| Reverse(held(array)));
    arrays.truncate(rows);
    arrays.sort_by_key(|array| array.start);
    let names = record.arrays.iter().map(|it| text_width(&it.name)).max().unwrap_or(0);
    let names = names.min(WIDEST_NAME);
    let room = width.saturating_sub(names + COUNT_WIDTH + 2).max(1);
    let mut lines = Vec::new();
    for array in arrays {
        let count =
            format!(" {} of {}", format_count(held(array)), counted(array.lines().len(), "line"));
        let name = Line::styled(&array.name, Style::STRONG).clipped(names).padded(names + 1);
        lines.push(name.then(bar(array, contents, touches, room)).with(count, Style::DIM));
    }
    if lines.len() < rows {
        let key = "█ in L1  ▒ partly  · not in L1  ◆ used in this step";
        lines.push(Line::styled(key, Style::DIM).indented(names + 1));
    }
    lines
}

/// The array from end to end, in at most `room` cells.
fn bar(array: &Array, contents: &Contents, touches: &[&Touch], room: usize) -> Line {
    let (lines, mut bar) = (array.lines(), Line::default());
    let cells = lines.len().min(room) as u64;
    let border = |cell: u64| lines.start + (cell * lines.len() as u64 / cells) as u32;
    for cell in 0..cells {
        let (first, end) = (border(cell), border(cell + 1));
        let (glyph, style) = match contents.count_within(first, end) {
            _ if touches.iter().any(|it| (first..end).contains(&it.line())) => ("◆", Style::WARN),
            0 => ("·", Style::DIM),
            held if held == end - first => ("█", Style::GOOD),
            _ => ("▒", Style::GOOD),
        };
        bar.push(glyph, style);
    }
    bar
}
