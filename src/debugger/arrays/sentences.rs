//! One slot's story, and the warning about reading where nobody wrote.

use super::contents::Contents;
use super::shape::Home;
use crate::debugger::state::{Debugger, Group};
use crate::debugger::warps::ranges;
use crate::kernel::program::ops;
use crate::sim::LANES;
use crate::sim::warp::{LastWrite, Step, Write, lanes_in};
use crate::text::{Line, Style, counted};

impl Debugger {
    /// Unknown for another workgroup's write, and once barriers have gone unrecorded.
    pub(super) fn barriers_since(&self, write: Write, step: &Step) -> Option<usize> {
        let Group { trace, barriers, .. } = &self.group;
        let order = write.order.filter(|_| !trace.is_cut_short)?;
        let then = barriers.passed(trace, write.thread().local as usize / LANES, order);
        Some(barriers.passed(trace, self.warp, step.moment).saturating_sub(then))
    }

    pub(in crate::debugger) fn unwritten_warning(&self, step: &Step) -> Option<Line> {
        let read = self.group.unwritten.read_by(step)?;
        let (array, slot) = self.group.slot_at(read.variable, read.offset)?;
        let lanes: Vec<usize> = lanes_in(read.lanes).collect();
        let place = self.group.arrays[array].slot_name(slot);
        let text = match lanes.len() {
            1 => format!("Lane {} reads {place}, which no thread has written.", lanes[0]),
            _ => format!("Lanes {} read unwritten slots, such as {place}.", ranges(&lanes)),
        };
        Some(Line::styled("! ", Style::WARN).with(text, Style::STRONG))
    }
}

/// Says where to find an unwritten read that is in another array than the one on show.
pub fn about_unwritten_elsewhere(debugger: &Debugger, contents: &Contents) -> Option<Line> {
    let unwritten = &debugger.group.unwritten;
    let variable = unwritten.variable_read.as_ref()?;
    if *variable == contents.array.variable || unwritten.read_by(contents.step).is_some() {
        return None;
    }
    let group = debugger.language().group();
    let text = format!("This {group} reads unwritten slots of {variable}. Press u to see them.");
    Some(Line::styled("! ", Style::WARN).with(text, Style::STRONG))
}

/// What the pinned slot holds, or else what the chosen lane did with the array.
pub fn about_slot(debugger: &Debugger, contents: &Contents) -> Line {
    let array = contents.array;
    let touch = contents.main_touch(debugger.lane).filter(|touch| touch.lane == debugger.lane);
    let who =
        if debugger.is_c() { "The code".to_owned() } else { format!("Lane {}", debugger.lane) };
    let after = contents.step.moment + 1;
    let (slot, steps, opening) = match (debugger.pinned_slot(array), touch) {
        (Some(slot), _) => (slot, after, String::new()),
        (None, Some(touch)) => {
            // A step may go on to overwrite what it reads.
            let (verb, steps) =
                if touch.is_write { ("writes", after) } else { ("reads", contents.step.moment) };
            (touch.slots.start, steps, format!("{who} {verb} "))
        }
        (None, None) if array.home == Home::Uniform => return Line::default(),
        (None, None) => {
            let text = format!("{who} does not touch {} here.", array.name());
            return Line::styled(text, Style::DIM);
        }
    };
    let (language, last) = (debugger.language(), contents.last_write_within(slot, steps));
    if language.is_c_family() && array.home == Home::Workgroup && last == LastWrite::Never {
        return Line::from(opening)
            .with(array.slot_name(slot), Style::HEADING)
            .with(": unwritten, so a GPU may hold anything there.", Style::PLAIN);
    }
    let value = ops::show(array.part(slot).scalar, contents.bits_within(slot, steps));
    let origin = match last {
        _ if array.home > Home::Writable => String::new(),
        LastWrite::Never if array.home == Home::Workgroup => {
            ", the zero that workgroup memory starts with".to_owned()
        }
        LastWrite::Never if debugger.is_c() => ", as it started".to_owned(),
        LastWrite::Known(write) if debugger.is_c() => match write.order {
            Some(order) if order == contents.step.moment => String::new(),
            Some(_) => format!(", written on line {}", write.line),
            None => format!(", written by core {} on line {}", write.thread().group, write.line),
        },
        LastWrite::Never => ", which no thread has written".to_owned(),
        LastWrite::Forgotten => format!(", written by an earlier {}", language.group()),
        LastWrite::Known(write) if write.order != Some(contents.step.moment) => {
            format!(", written by {}", author(debugger, write, contents.step))
        }
        LastWrite::Known(write) => format!(", as thread {} leaves it", write.thread().local),
    };
    Line::from(opening)
        .with(format!("{} = {value}", array.slot_name(slot)), Style::HEADING)
        .with(origin + ".", Style::PLAIN)
}

/// Such as "thread 5 on line 17, 1 barrier ago".
fn author(debugger: &Debugger, write: Write, step: &Step) -> String {
    let (thread, group) = (write.thread(), &debugger.group);
    let mut text = format!("thread {}", thread.local);
    if write.order.is_none() {
        text += &format!(" of {} {}", debugger.language().group(), thread.group);
    }
    if thread.dispatch != group.dispatch {
        text += &format!(" in pass {}", thread.dispatch + 1);
    }
    text += &format!(" on line {}", write.line);
    if let Some(count @ 1..) = debugger.barriers_since(write, step) {
        text += &format!(", {} ago", counted(count, "barrier"));
    }
    text
}
