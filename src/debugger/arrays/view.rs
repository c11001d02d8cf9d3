//! The arrays that fit, over a key to their marks and a sentence on the slot of interest.

use super::choice::Labels;
use super::contents::Contents;
use super::grid::{Grid, HEAD_ROWS};
use super::sentences::{about_slot, about_unwritten_elsewhere};
use super::shape::Home;
use crate::debugger::state::Debugger;
use crate::kernel::Language;
use crate::sim::warp::Step;
use crate::text::{Line, Style, wrap};

/// Kept free under the arrays, so that they hold still as sentences come and go.
const SENTENCE_ROWS: usize = 2;
/// Fewer rows of an array than this are not worth showing beside another.
const FEWEST_ROWS: usize = HEAD_ROWS + 3;

/// `news` is what the debugger has to say about the step, already wrapped.
pub fn draw(
    debugger: &Debugger,
    step: &Step,
    news: Vec<Line>,
    width: usize,
    rows: usize,
) -> Vec<Line> {
    if debugger.group.trace.memory.cut_at.is_some_and(|cut| cut <= step.moment) {
        let why = format!(
            "This {} writes more than there is room to record. Its arrays can be shown only at \
             earlier steps.",
            debugger.language().group()
        );
        return [wrap(&why.into(), width), news].concat();
    }
    let (arrays, main) = (&debugger.group.arrays, debugger.array_on_show());
    let usual = rows.saturating_sub(1 + SENTENCE_ROWS);
    let grid_of = |array| Grid::new(debugger, Contents::new(debugger, array, step), width, usual);
    let main_grid = grid_of(&arrays[main]);
    let mut below = vec![legend(debugger, &main_grid)];
    below.extend(news.into_iter().chain(wrap(&about_slot(debugger, &main_grid.contents), width)));
    let elsewhere = about_unwritten_elsewhere(debugger, &main_grid.contents);
    below.extend(elsewhere.iter().flat_map(|line| wrap(line, width)));
    let mut left = usual.min(rows.saturating_sub(below.len())).max(HEAD_ROWS + 1);

    let mut others: Vec<usize> = (0..arrays.len()).filter(|index| *index != main).collect();
    others
        .sort_by_key(|index| step.accesses.iter().all(|it| it.variable != arrays[*index].variable));
    let mut blocks = Vec::new();
    for index in std::iter::once(main).chain(others) {
        if index != main && left < FEWEST_ROWS {
            break;
        }
        let grid = grid_of(&arrays[index]);
        let window = grid.window(focus(debugger, &grid.contents), left);
        let block = grid.draw(&window, index == main);
        left = left.saturating_sub(block.len() + 1);
        if index == main {
            debugger.choice.drawn.replace(window);
        }
        blocks.push((index, block));
    }
    // In one order at every step, whichever is the main one.
    blocks.sort_by_key(|(index, _)| *index);
    let blocks: Vec<Vec<Line>> = blocks.into_iter().map(|(_, block)| block).collect();
    [blocks.join(&Line::default()), below].concat()
}

/// The slot to keep in view: the pinned one, or else the one that the warp touched most lately.
fn focus(debugger: &Debugger, contents: &Contents) -> usize {
    let array = contents.array;
    let touched = |step: &Step| {
        Some(Contents::new(debugger, array, step).main_touch(debugger.lane)?.slots.start)
    };
    debugger.pinned_slot(array).or_else(|| debugger.nearest_steps().find_map(touched)).unwrap_or(0)
}

fn legend(debugger: &Debugger, grid: &Grid) -> Line {
    let (home, (labels, has_writers)) = (grid.contents.array.home, grid.labels());
    if debugger.is_c() {
        let line = Line::styled("R", Style::HEADING).with(" read", Style::DIM);
        if home != Home::Writable {
            return line;
        }
        let line = line.with("  W", Style::GOOD.bold()).with(" write", Style::DIM);
        return line.with("  ( )", Style::PLAIN).with(" as it started", Style::DIM);
    }
    let (is_writable, has_earlier) = (home <= Home::Writable, grid.contents.has_earlier_writers());
    let names_earlier = has_earlier && (has_writers || labels != Labels::Values);
    let unwritten = if home == Home::Writable && labels == Labels::Values { "( )" } else { "·" };
    let lane = format!("lane {}", debugger.lane);
    let (group_mark, group) = match debugger.language() {
        Language::Wgsl => ("g", " group"),
        Language::Cuda | Language::C => ("b", " block"),
    };
    let entries = [
        (labels == Labels::Writers, "Last writers.", Style::STRONG, ""),
        (labels == Labels::Ages, "Age in barriers.", Style::STRONG, ""),
        (true, "r", Style::HEADING, " read"),
        (is_writable, "w", Style::GOOD.bold(), " write"),
        (true, if is_writable { "R W " } else { "R " }, Style::STRONG, &lane),
        (is_writable, unwritten, Style::PLAIN, " unwritten"),
        (home == Home::Workgroup, "!", Style::BAD.bold(), " read unwritten"),
        (has_writers, "t5", Style::PLAIN, " by thread 5"),
        (names_earlier, group_mark, Style::PLAIN, group),
        (names_earlier && debugger.group.dispatch > 0, "p", Style::PLAIN, " pass"),
    ];
    let mut line = Line::default();
    for (_, mark, style, meaning) in entries.into_iter().filter(|entry| entry.0) {
        let gap = if line.spans.is_empty() { "" } else { "  " };
        line = line.with(gap, Style::PLAIN).with(mark, style).with(meaning, Style::DIM);
    }
    line
}
