//! What a step did: who took part, what it asked of memory, and what went wrong.

use super::lanes::{LABEL, has, slots};
use super::warp_access::WarpAccess;
use super::{banks, sectors};
use crate::kernel::Language;
use crate::sim::LANES;
use crate::sim::warp::{Access, Finding, Step, StepKind, UndefinedUse, account, lanes_in};
use crate::text::{Hue, Line, Style, counted, counted_as};

const INDENT: usize = 2;

pub fn mask(step: &Step, chosen: usize) -> Line {
    let mark = |lane: usize| match step.kind {
        _ if !has(step.active, lane) => ('·', Style::DIM),
        StepKind::Condition { taken } if has(taken, lane) => ('T', Style::GOOD.bold()),
        StepKind::Condition { .. } => ('F', Style::hue(Hue::Magenta).bold()),
        _ => ('█', Style::GOOD),
    };
    Line::styled("active", Style::DIM)
        .padded(LABEL)
        .then(slots((0..LANES).map(mark), Some(chosen)))
        .with(format!(" {:>2}/{LANES}", step.active.count_ones()), Style::STRONG)
}

/// A sentence for a condition or a barrier.
pub fn control_flow(step: &Step, language: Language) -> Option<Line> {
    let taken = match step.kind {
        StepKind::Statement => return None,
        StepKind::Condition { taken } => (taken & step.active).count_ones() as usize,
        StepKind::Barrier => {
            let rule = match language {
                Language::Wgsl => "No warp goes on until the whole workgroup is here.",
                Language::Cuda | Language::C => {
                    "No warp goes on until each thread of the block is here or returns."
                }
            };
            return Some(Line::styled("Barrier. ", Style::STRONG).with(rule, Style::PLAIN));
        }
        StepKind::WarpBarrier => {
            let rule = "Each lane waits for those in its mask, and for no other warp.";
            return Some(Line::styled("Warp barrier. ", Style::STRONG).with(rule, Style::PLAIN));
        }
    };
    let together = |way: &str| {
        let rest = format!(": {way} in every active lane, so the warp stays together.");
        Line::styled("No split", Style::GOOD.bold()).with(rest, Style::PLAIN)
    };
    Some(match (taken, step.active.count_ones() as usize - taken) {
        (_, 0) => together("true"),
        (0, _) => together("false"),
        (yes, no) => Line::styled("The warp splits", Style::BAD.bold()).with(
            format!(
                ": true in {}, false in {no}. One side waits for the other.",
                counted(yes, "lane")
            ),
            Style::PLAIN,
        ),
    })
}

pub fn finding(finding: &Finding) -> Line {
    Line::styled(format!("✗ {}: ", finding.kind.word().replace('_', " ")), Style::BAD.bold())
        .with(&finding.message, Style::PLAIN)
}

pub fn undefined_use(undefined: &UndefinedUse) -> Line {
    Line::styled("! ", Style::WARN).with(&undefined.message, Style::PLAIN)
}

/// What a step printed, in at most `rows` rows. If each lane printed one line, that of the chosen
/// `lane` is marked and kept in view.
pub fn printed(text: &str, step: &Step, lane: usize, width: usize, rows: usize) -> Vec<Line> {
    const LABEL: &str = "printf ";
    let lines = account::printed(text, width.saturating_sub(LABEL.len() + 2).max(1));
    let is_one_each = lines.len() == step.active.count_ones() as usize;
    let chosen = lanes_in(step.active).position(|each| each == lane).filter(|_| is_one_each);
    let shown = if lines.len() > rows { rows.saturating_sub(1).max(1) } else { lines.len() };
    let first = (chosen.unwrap_or(0) / shown.max(1) * shown).min(lines.len() - shown);
    let hidden = lines.len() - shown;
    let mut drawn = Vec::new();
    for (at, line) in lines.into_iter().enumerate().skip(first).take(shown) {
        let label = Line::styled(if at == first { LABEL } else { "" }, Style::HEADING);
        let mark = if Some(at) == chosen { "▶ " } else { "│ " };
        drawn.push(label.padded(LABEL.len()).with(mark, Style::DIM).then(line));
    }
    if hidden > 0 {
        let others = format!("… and {}", counted(hidden, "other line"));
        drawn.push(Line::styled(others, Style::DIM).indented(LABEL.len()));
    }
    drawn.truncate(rows);
    drawn
}

/// Each access's cost over its picture. The costliest gets first call on the rows.
pub fn accesses(step: &Step, lane: usize, width: usize, rows: usize) -> Vec<Line> {
    let all = &step.accesses;
    if all.len() > rows {
        let kept = rows.saturating_sub(1);
        let more = Line::styled(format!("… and {} more accesses", all.len() - kept), Style::DIM);
        let titles = all[..kept].iter().flat_map(|each| access(each, lane, width, 0));
        return titles.chain([more]).take(rows).collect();
    }
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|index| std::cmp::Reverse(all[*index].cost));
    let mut blocks = vec![Vec::new(); all.len()];
    let mut spare = rows - all.len();
    for (rank, index) in order.into_iter().enumerate() {
        let for_the_rest = (all.len() - rank - 1).min(spare.saturating_sub(1));
        blocks[index] = access(&all[index], lane, width, spare - for_the_rest);
        spare -= blocks[index].len() - 1;
    }
    blocks.concat()
}

/// A title, and a picture of at most `rows` rows.
fn access(access: &Access, lane: usize, width: usize, rows: usize) -> Vec<Line> {
    let verb = match (access.is_atomic, access.is_write) {
        (true, _) => "atomic",
        (_, true) => "store",
        (_, false) => "load",
    };
    if access.variable.is_empty() {
        let title = Line::styled(format!("{verb}  "), Style::HEADING);
        return vec![title.with("the pointer is null or unset", Style::BAD)];
    }
    let title = Line::styled(format!("{verb} {}  ", access.variable), Style::HEADING);
    if access.lanes == 0 {
        let fault = match access.may_be_misaligned {
            true => "every address is out of bounds or misaligned",
            false => "every index is out of bounds",
        };
        return vec![title.with(fault, Style::BAD)];
    }
    let offsets: Vec<u32> = lanes_in(access.lanes).map(|lane| access.offsets[lane]).collect();
    let marked = has(access.lanes, lane).then_some(access.offsets[lane]);
    let request = WarpAccess { offsets: &offsets, size: access.size, marked };
    let (cost, picture) = if access.is_shared {
        (banks::cost(request), banks::grid(request, rows))
    } else {
        (sectors::cost(request), sectors::strip(request, width.saturating_sub(INDENT), rows))
    };
    let cost = if access.is_atomic { queueing(request) } else { cost };
    // The banks line up under the lanes, which have no indent.
    let indent = if access.is_shared { 0 } else { INDENT };
    let picture = picture.into_iter().map(|line| line.indented(indent));
    std::iter::once(title.then(cost)).chain(picture).collect()
}

/// Atomics on one word cannot share a turn, as loads do.
fn queueing(request: WarpAccess) -> Line {
    let words = request.pieces(request.size.max(1)).len();
    let spread =
        format!(": {} on {}", counted(request.offsets.len(), "lane"), counted(words, "word"));
    match request.offsets.len().saturating_sub(words) {
        0 => Line::styled("no lane queues", Style::GOOD.bold()),
        late => Line::styled(counted_as(late, "lane queues", "lanes queue"), Style::BAD.bold()),
    }
    .with(spread, Style::PLAIN)
}
