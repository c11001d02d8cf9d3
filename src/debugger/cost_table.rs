//! What each line cost over the whole launch, as a table.

use super::source::{Listing, percent_active};
use crate::report::{Caption, Source, Table};
use crate::sim::warp::{Counters, Outcome};
use crate::text::{Line, format_count};

const MOST_ROWS: usize = 60;
const WIDEST_CODE: usize = 38;

pub fn cost_by_line(outcome: &Outcome, listing: &Listing, is_c: bool) -> Table {
    let mut rows = Vec::new();
    for (line, counters) in outcome.lines.iter().take(MOST_ROWS) {
        let code = listing.lines.get(line.wrapping_sub(1)).map(Line::text).unwrap_or_default();
        let mut row = vec![line.to_string(), Line::from(code.trim()).clipped(WIDEST_CODE).text()];
        row.extend(if is_c { cpu_costs(counters) } else { gpu_costs(counters) });
        rows.push(row);
    }
    let (header, scope) = match is_c {
        true => (["line", "code", "ops", "L1 miss", "L2 miss", "bad guess"], "the whole run"),
        false => (["line", "code", "steps", "active", "sectors", "passes"], "all warps"),
    };
    let title = match outcome.lines.len() {
        ..=MOST_ROWS => format!("Cost of each line, over {scope}"),
        _ => format!("Cost of the first {MOST_ROWS} lines that ran, over {scope}"),
    };
    let header = header.map(String::from).to_vec();
    Table { caption: Caption::new(Source::Simulated, title), header, rows }
}

fn gpu_costs(counters: &Counters) -> [String; 4] {
    [
        count(counters.warp_instructions),
        if counters.warp_instructions > 0 { percent_active(counters) } else { String::new() },
        count(counters.global_sectors()),
        count(counters.shared_passes),
    ]
}

fn cpu_costs(counters: &Counters) -> [String; 4] {
    [counters.instructions, counters.l1_misses, counters.l2_misses, counters.mispredictions]
        .map(count)
}

fn count(count: u64) -> String {
    if count == 0 { String::new() } else { format_count(count) }
}
