//! The text of one slot: a mark for what the step did to it, its value and its last writer.

use crate::kernel::program::ScalarType;

use super::choice::Labels;
use super::contents::Contents;
use super::shape::Home;
use crate::debugger::state::Debugger;
use crate::kernel::Language;
use crate::kernel::program::ops;
use crate::sim::warp::LastWrite;
use crate::text::{Line, Style, text_width};

const NEVER_WRITTEN: &str = "·";
/// Enough for "-0.53".
const FRACTION_WIDTH: usize = 5;
const WIDEST_FLOAT: usize = 8;
/// How many slots decide the width of a value.
const SAMPLE: usize = 1024;

/// The cells that a slot's value and its writer take. Zero leaves one out.
#[derive(Clone, Copy)]
pub struct Widths {
    pub value: usize,
    pub writer: usize,
    /// Beside the cell that is kept for the mark.
    pub gap: usize,
}

impl Widths {
    /// The same at every step, so that the columns hold still.
    pub fn wanted(debugger: &Debugger, contents: &Contents) -> Widths {
        let array = contents.array;
        let (mut value, slots) = (1, array.slots());
        // An odd stride meets every part of an element, and every column of a tile.
        for slot in (0..slots).step_by((slots / SAMPLE) | 1) {
            let width =
                |steps| natural_width(array.part(slot).scalar, contents.bits_within(slot, steps));
            let brackets = if array.home == Home::Writable { 2 } else { 0 };
            value = value.max(width(0) + brackets).max(width(u32::MAX));
        }
        if let Some(history) = debugger.group.trace.memory.by_name.get(&array.variable) {
            for write in history.writes.iter().step_by((history.writes.len() / SAMPLE) | 1) {
                for slot in array.slots_within(write.offset..write.offset + 1) {
                    let bits = match write.range() == array.bytes(slot) {
                        true => write.bits.into(),
                        false => contents.bits_within(slot, write.order.map_or(0, |it| it + 1)),
                    };
                    value = value.max(natural_width(array.part(slot).scalar, bits));
                }
            }
        }
        let mut writer = (debugger.threads() - 1).to_string().len().max(2);
        if contents.has_earlier_writers() {
            let pass = format!("p{}", debugger.group.dispatch);
            writer = writer.max(format!("g{}", debugger.groups() - 1).len()).max(pass.len());
        }
        let has_writers = array.home <= Home::Writable && !debugger.is_c();
        Widths { value, writer: if has_writers { writer } else { 0 }, gap: 1 }
    }

    pub fn total(self) -> usize {
        // Beside a value, a thread's number follows a space and a `t`.
        let between = if self.value > 0 && self.writer > 0 { 2 } else { 0 };
        self.gap + 1 + self.value + between + self.writer
    }
}

pub fn cell(debugger: &Debugger, contents: &Contents, slot: usize, widths: Widths) -> Line {
    let (home, last) = (contents.array.home, contents.last_write(slot));
    let is_unwritten = last == LastWrite::Never && home <= Home::Writable;
    let value = |width| fitted(contents.array.part(slot).scalar, contents.bits(slot), width);
    let text = match home {
        _ if widths.value == 0 && debugger.choice.labels == Labels::Ages => {
            age(debugger, contents, last, widths.writer)
        }
        _ if widths.value == 0 => writer(debugger, last, ""),
        Home::Workgroup if is_unwritten => NEVER_WRITTEN.to_owned(),
        Home::Writable if is_unwritten => format!("({})", value(widths.value - 2)),
        _ => value(widths.value),
    };
    let (mark, mut style) = mark(contents, slot, debugger.lane);
    if mark.is_empty() && is_unwritten {
        style = Style::DIM;
    }
    if debugger.pinned_slot(contents.array) == Some(slot) {
        style = Style::WARN.reverse();
    }
    let text = format!("{mark}{text}");
    let room = widths.gap + 1 + if widths.value > 0 { widths.value } else { widths.writer };
    let line = Line::styled(&text, style).indented(room.saturating_sub(text_width(&text)));
    if widths.value == 0 || widths.writer == 0 || is_unwritten {
        return line.padded(widths.total());
    }
    line.with(format!(" {}", writer(debugger, last, "t")), Style::DIM).padded(widths.total())
}

fn mark(contents: &Contents, slot: usize, lane: usize) -> (&'static str, Style) {
    let (mut is_read, mut is_written, mut is_chosen) = (false, false, false);
    for touch in contents.touches.iter().filter(|touch| touch.slots.contains(&slot)) {
        is_read |= !touch.is_write;
        is_written |= touch.is_write;
        is_chosen |= touch.lane == lane;
    }
    match (is_read, is_written, is_chosen) {
        (true, ..) if contents.was_blank(slot) => ("!", Style::BAD.bold().reverse()),
        (_, true, true) => ("W", Style::GOOD.bold().reverse()),
        (_, true, false) => ("w", Style::GOOD.bold()),
        (true, _, true) => ("R", Style::HEADING.reverse()),
        (true, _, false) => ("r", Style::HEADING),
        _ => ("", Style::PLAIN),
    }
}

/// A thread of this workgroup by its number, or else the earlier workgroup or pass.
fn writer(debugger: &Debugger, last: LastWrite, before_thread: &str) -> String {
    let group = match debugger.language() {
        Language::Wgsl => 'g',
        Language::Cuda | Language::C => 'b',
    };
    let write = match last {
        LastWrite::Never => return NEVER_WRITTEN.to_owned(),
        LastWrite::Forgotten => return format!("{group}?"),
        LastWrite::Known(write) => write,
    };
    let thread = write.thread();
    match write.order {
        Some(_) => format!("{before_thread}{}", thread.local),
        None if thread.dispatch == debugger.group.dispatch => format!("{group}{}", thread.group),
        None => format!("p{}", thread.dispatch + 1),
    }
}

fn age(debugger: &Debugger, contents: &Contents, last: LastWrite, width: usize) -> String {
    match last {
        LastWrite::Known(write) if write.order.is_some() => {
            match debugger.barriers_since(write, contents.step) {
                Some(count) => fitted(ScalarType::U32, count as u64, width),
                None => "?".to_owned(),
            }
        }
        _ => writer(debugger, last, ""),
    }
}

fn exact(scalar: ScalarType, bits: u64) -> String {
    ops::show(scalar, bits).trim_end_matches(".0").to_owned()
}

fn natural_width(scalar: ScalarType, bits: u64) -> usize {
    let text = exact(scalar, bits);
    if !scalar.is_float() {
        return text.len();
    }
    let whole = if text.contains('e') { 6 } else { text.find('.').unwrap_or(text.len()) };
    text.len().min(whole.clamp(FRACTION_WIDTH, WIDEST_FLOAT))
}

/// The value, rounded as little as will fit in `width` cells. It is never rounded to zero.
fn fitted(scalar: ScalarType, bits: u64, width: usize) -> String {
    let text = exact(scalar, bits);
    if text.len() <= width {
        return text;
    }
    let Ok(number) = text.parse::<f64>() else { return "…".to_owned() };
    let plain = (0..width).rev().map(|decimals| format!("{number:.decimals$}"));
    let scientific = (0..width).rev().map(|decimals| format!("{number:.decimals$e}"));
    let fits = |text: &String| text.len() <= width && text.parse() != Ok(0.0);
    plain.chain(scientific).find(fits).unwrap_or_else(|| "…".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_rounded_to_fit_but_never_to_zero() {
        for (value, text) in
            [(12.0, "12"), (-0.5312, "-0.53"), (1e-9, "1e-9"), (123456.0, "1.2e5"), (-1e-20, "…")]
        {
            assert_eq!(fitted(ScalarType::F32, f32::to_bits(value).into(), 5), text);
        }
        assert_eq!(fitted(ScalarType::U32, u32::MAX.into(), 3), "4e9");
    }
}
