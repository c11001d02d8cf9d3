//! Choosing an array, and moving about in it.

use anyhow::{Context, Result, bail, ensure};

use super::choice::{Pin, RowLength};
use super::contents::touches;
use super::shape::{Array, Home};
use crate::debugger::state::Debugger;
use crate::report::Control;
use crate::sim::warp::{Step, lanes_in};
use crate::text::{did_you_mean, format_count};

impl Debugger {
    /// Shows a flat buffer in rows.
    pub fn shape(&mut self, RowLength { buffer, elements }: RowLength) {
        self.choice.row_lengths.insert(buffer, elements.max(1));
    }

    pub(in crate::debugger) fn shows_arrays(&self) -> bool {
        self.choice.is_open && !self.group.arrays.is_empty()
    }

    /// The step on show, those before it from the latest back, and then those after it.
    pub(super) fn nearest_steps(&self) -> impl Iterator<Item = &Step> {
        const FURTHEST: usize = 256;
        let (done, ahead) = self.steps().split_at(self.steps().len().min(self.at + 1));
        done.iter().rev().take(FURTHEST).chain(ahead.iter().take(FURTHEST))
    }

    /// The pinned array, or else the one that the warp touched most lately.
    pub(super) fn array_on_show(&self) -> usize {
        if let Some(pin) = self.choice.pin {
            return pin.array;
        }
        let touched = |step: &Step| {
            let unwritten = self.group.unwritten.read_by(step);
            let blank = unwritten.and_then(|read| self.group.slot_at(read.variable, read.offset));
            let is_touched = |array: &Array| !touches(array, step).is_empty();
            blank.map(|(array, _)| array).or_else(|| self.group.arrays.iter().position(is_touched))
        };
        self.nearest_steps().find_map(touched).unwrap_or(0)
    }

    pub(super) fn pinned_slot(&self, array: &Array) -> Option<usize> {
        let pin = self.choice.pin?;
        pin.slot.filter(|_| std::ptr::eq(array, &self.group.arrays[pin.array]))
    }

    /// The keys that work while the arrays are on show.
    pub(in crate::debugger) fn array_controls(&self) -> Vec<Control> {
        if !self.shows_arrays() {
            return Vec::new();
        }
        let array = &self.group.arrays[self.array_on_show()];
        let example = array.slot_name(array.slots() / 2);
        let which_slot = format!("Look at which slot? Such as {example}");
        let follow = if self.is_c() { "follow the accesses" } else { "follow the warp's accesses" };
        let how_long = format!("How many elements of {} make a row?", array.name());
        [
            (self.group.arrays.len() > 1, Control::new('a', "next array")),
            (self.choice.pin.is_some(), Control::new('A', follow)),
            (
                array.home <= Home::Writable && !self.is_c(),
                Control::new('t', self.choice.labels.next().word()),
            ),
            (true, Control::new('j', "page down or up")),
            (true, Control::new('k', "page down or up")),
            (true, Control::new('<', "page left or right")),
            (true, Control::new('>', "page left or right")),
            (true, Control::new('i', "look at a slot").asking(&which_slot)),
            (array.lengths().len() == 1, Control::new('s', "set a row's length").asking(&how_long)),
        ]
        .into_iter()
        .filter_map(|(is_offered, control)| is_offered.then_some(control))
        .collect()
    }

    pub(in crate::debugger) fn press_for_arrays(&mut self, key: char, reply: &str) -> Result<()> {
        ensure!(self.shows_arrays(), "the debugger has no such key");
        let (array, count) = (self.array_on_show(), self.group.arrays.len());
        match key {
            'a' => self.choice.pin = Some(Pin { array: (array + 1) % count, slot: None }),
            'A' => self.choice.pin = None,
            't' if !self.is_c() => self.choice.labels = self.choice.labels.next(),
            'j' | 'k' | '<' | '>' => {
                self.choice.pin = Some(Pin { array, slot: Some(self.slot_beyond(key, array)?) });
            }
            'i' => self.choice.pin = Some(self.read_slot(reply, array)?),
            's' => {
                let array = &self.group.arrays[array];
                let most = array.elements();
                let elements = reply.parse().ok().filter(|it| (1..=most).contains(it));
                let elements = elements.with_context(|| {
                    format!("type a whole number from 1 to {}", format_count(most))
                })?;
                self.shape(RowLength { buffer: array.name(), elements });
            }
            _ => bail!("the debugger has no such key"),
        }
        Ok(())
    }

    /// The first slot out of view, in the direction of a paging key.
    fn slot_beyond(&self, key: char, array: usize) -> Result<usize> {
        let (window, slots) = (self.choice.drawn.borrow(), self.group.arrays[array].slots());
        let across = window.across.max(1);
        let (row, column) = (window.focus / across, window.focus % across);
        let (row, column) = match key {
            'j' if window.rows.end * across < slots => (window.rows.end, column),
            'k' if window.rows.start > 0 => (window.rows.start - 1, column),
            '>' if window.columns.end < across => (
                row.min((slots - 1).saturating_sub(window.columns.end) / across),
                window.columns.end,
            ),
            '<' if window.columns.start > 0 => (row, window.columns.start - 1),
            _ => bail!("there is no more of {} that way", self.group.arrays[array].name()),
        };
        Ok((row * across + column).min(slots - 1))
    }

    /// Reads `tile[3][4]`, or `3, 4` or `52` for the array on show.
    fn read_slot(&self, reply: &str, on_show: usize) -> Result<Pin> {
        let (mut name, mut numbers, mut is_bracketed) = (String::new(), Vec::new(), false);
        for piece in reply.split_inclusive(['[', ']', ',', ' ']) {
            let word = piece.trim_end_matches(['[', ']', ',', ' ']);
            match word.parse::<usize>() {
                Ok(number) => numbers.push(number),
                Err(_) if word.is_empty() => {}
                Err(_) if is_bracketed || word.starts_with(['-', '+']) => {
                    bail!("an index is a whole number, counted from 0")
                }
                Err(_) => name += word,
            }
            is_bracketed = piece.ends_with('[') || (is_bracketed && !piece.ends_with(']'));
        }
        let (index, part) = if name.is_empty() { (on_show, 0) } else { self.find_array(&name)? };
        let array = &self.group.arrays[index];
        let mut lengths = array.lengths();
        match (numbers.len(), self.choice.row_lengths.get(&array.name())) {
            (0, _) if !name.is_empty() => numbers = vec![0; lengths.len()],
            (1, _) => lengths = vec![array.elements()],
            (2, Some(&across)) => lengths = vec![array.elements().div_ceil(across), across],
            _ => {}
        }
        let is_inside = numbers.len() == lengths.len()
            && numbers.iter().zip(&lengths).all(|(index, length)| index < length);
        let pairs = numbers.iter().zip(&lengths).filter(|_| is_inside);
        let element = pairs.fold(0, |element, (index, length)| element * length + index);
        ensure!(
            is_inside && element < array.elements(),
            "type a slot from {} to {}",
            array.slot_name(0),
            array.slot_name(array.slots() - 1)
        );
        Ok(Pin { array: index, slot: Some(element * array.parts.len() + part) })
    }

    /// The array, and the part of its elements, that a name with no indices stands for.
    fn find_array(&self, name: &str) -> Result<(usize, usize)> {
        let names: Vec<String> =
            self.group.arrays.iter().map(|array| array.name().replace("[]", "")).collect();
        for (index, array) in self.group.arrays.iter().enumerate() {
            let Some(suffix) = name.strip_prefix(&names[index]) else { continue };
            let part = array.parts.iter().position(|it| suffix.is_empty() || it.suffix == suffix);
            if let Some(part) = part {
                return Ok((index, part));
            }
        }
        let advice = did_you_mean(name, names.iter().map(String::as_str));
        bail!("no array is called `{name}`. {advice}")
    }

    /// The workgroup's next such read, in any warp, going round to its first.
    pub(in crate::debugger) fn go_to_unwritten_read(&mut self) -> Result<()> {
        let now = self.step().map_or(0, |step| step.order);
        let mut reads = Vec::new();
        for (warp, steps) in self.group.trace.warps.iter().enumerate() {
            for (at, step) in steps.iter().enumerate() {
                let Some(read) = self.group.unwritten.read_by(step) else { continue };
                reads.push(((step.order <= now, step.order), warp, at, read.lanes));
            }
        }
        let (_, warp, at, lanes) = reads
            .into_iter()
            .min()
            .with_context(|| format!("this {} reads no unwritten slot", self.language().group()))?;
        self.choose_warp(warp);
        self.seek(at);
        self.lane = lanes_in(lanes).next().unwrap_or(0);
        self.choice.is_open = true;
        Ok(())
    }
}
