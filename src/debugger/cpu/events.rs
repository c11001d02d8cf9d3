//! A row for each load, store and guess of one step.

use super::names;
use crate::sim::cpu::{Event, HISTORY, Level, Record, RecordedStep, Touch};
use crate::sim::predictor::Guess;
use crate::text::{Line, Style, text_width};

const VERB: usize = 7;
/// The places line up if they are no longer than this.
const PLACE: usize = 10;

/// At most `rows` rows. Where there are too many, hits and right guesses give way first.
pub fn draw(record: &Record, step: &RecordedStep, rows: usize) -> Vec<Line> {
    let widest = step.touches().map(|touch| text_width(&place_of(record, touch))).max();
    let mut drawn = Vec::new();
    for event in &step.events {
        drawn.push(match event {
            Event::Touch(touch) => {
                (touch.level != Level::L1, access(record, touch, widest.unwrap_or(0).max(PLACE)))
            }
            Event::Guess { guess, is_case } => (guess.is_wrong(), branch(guess, *is_case)),
        });
    }
    let all = drawn.len();
    while all > rows && drawn.len() > rows.saturating_sub(1) {
        drawn.remove(
            drawn.iter().rposition(|(is_notable, _)| !is_notable).unwrap_or(drawn.len() - 1),
        );
    }
    let mut lines = Vec::from_iter(drawn.into_iter().map(|(_, line)| line));
    if lines.len() < all {
        lines.push(Line::styled(format!("… and {} more", all - lines.len()), Style::DIM));
    }
    lines.push(Line::styled(moral(step), Style::DIM));
    lines.truncate(rows);
    lines
}

fn place_of(record: &Record, touch: &Touch) -> String {
    names::of_bytes(record, touch.address..touch.address + u64::from(touch.bytes))
}

fn access(record: &Record, touch: &Touch, place_width: usize) -> Line {
    let verb = Line::styled(if touch.is_write { "store" } else { "load" }, Style::HEADING);
    let line = verb.padded(VERB).then(Line::from(place_of(record, touch)).padded(place_width + 1));
    let (from, style) = match touch.level {
        Level::L1 => return line.with("✓ hit in L1", Style::GOOD),
        Level::L2 => ("L2", Style::BAD),
        Level::Memory => ("memory", Style::BAD.bold()),
    };
    let line = line
        .with(format!("✗ miss, from {from}"), style)
        .with("  in ", Style::DIM)
        .with(names::of_line(record, touch.line()), Style::STRONG);
    match touch.evicted {
        Some(old) => {
            line.with("  out ", Style::DIM).with(names::of_line(record, old), Style::STRONG)
        }
        None => line,
    }
}

fn branch(guess: &Guess, is_case: bool) -> Line {
    let letter = |age: usize| if guess.slot >> age & 1 == 1 { 'T' } else { 'N' };
    let (verdict, style) = if guess.is_wrong() {
        ("✗ wrong", Style::BAD.bold())
    } else {
        ("✓ right", Style::GOOD)
    };
    Line::styled(if is_case { "case" } else { "branch" }, Style::HEADING)
        .padded(VERB)
        .with("history ", Style::DIM)
        .with(String::from_iter((0..HISTORY).rev().map(letter)), Style::PLAIN)
        .with("  counter ", Style::DIM)
        .with(format!("{} → {}", guess.before, guess.after), Style::PLAIN)
        .with("  guess ", Style::DIM)
        .with(format!("{:5}", guess.guessed), Style::STRONG)
        .with("  was ", Style::DIM)
        .with(format!("{:5}  ", guess.outcome), Style::STRONG)
        .with(verdict, style)
}

/// What the most notable event of a step shows.
fn moral(step: &RecordedStep) -> &'static str {
    if step.touches().any(|touch| touch.evicted.is_some()) {
        "Each line may go in just one set of 8 places. The stalest one there left."
    } else if step.has_miss() {
        "A miss brings in a whole line of 64 bytes, so its neighbours come for free."
    } else if step.has_wrong_guess() {
        "The core had run ahead on its guess, and must throw that work away."
    } else if step.events.iter().any(|event| matches!(event, Event::Guess { .. })) {
        "Each history has its own counter, from 0 to 3. At 2 or 3 it guesses true."
    } else {
        ""
    }
}
