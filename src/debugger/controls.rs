//! The debugger's keys, and what the learner types for them.

use anyhow::{Context, Result, bail};

use super::state::Debugger;
use crate::kernel::Binding;
use crate::report::Control;
use crate::report::ControlKey::{self, Char, Down, Up};
use crate::sim::LANES;
use crate::sim::warp::StepKind;

impl Debugger {
    /// Only the keys that can do something in this run.
    pub(super) fn controls(&self) -> Vec<Control> {
        let own = if self.is_c() { self.cpu_controls() } else { self.gpu_controls() };
        [own, self.array_controls()].concat()
    }

    fn gpu_controls(&self) -> Vec<Control> {
        let has_warps = self.group.trace.warps.len() > 1;
        let counters = &self.outcome.counters;
        let has_accesses = counters.global_sectors() + counters.shared_requests > 0;
        let group = self.language().group();
        let which_group = format!("Which {group}, from 0 to {}?", self.groups() - 1);
        let by_number = format!("{group} by number");
        let next_pass = self.language().reword("next dispatch");
        let which_output = format!("Find the write to which element? Such as {}", self.example());
        let other_view = if self.shows_arrays() { "variables" } else { "arrays" };
        [
            (!self.outcome.findings.is_empty(), Control::new('f', "finding")),
            (true, Control::new(Up, "lane")),
            (true, Control::new(Down, "lane")),
            (has_warps, Control::new('w', "warp")),
            (has_warps, Control::new('W', "warp")),
            (!self.group.arrays.is_empty(), Control::new('v', other_view)),
            (
                self.group.unwritten.variable_read.is_some(),
                Control::new('u', "next read of an unwritten slot"),
            ),
            (has_accesses, Control::new('m', "next memory access")),
            (!self.group.barriers.is_empty(), Control::new('b', "next barrier")),
            (!self.group.trace.printed.is_empty(), Control::new('P', "next printf")),
            (true, Control::new('l', "run to a line").asking("Run to which line?")),
            (self.groups() > 1, Control::new('n', &by_number).asking(&which_group)),
            (self.prepared.dispatches.len() > 1, Control::new('p', &next_pass)),
            (true, Control::new('o', "find an output's write").asking(&which_output)),
            (true, Control::new('c', "change the cost shown")),
        ]
        .into_iter()
        .filter_map(|(is_offered, control)| is_offered.then_some(control))
        .collect()
    }

    pub(super) fn press(&mut self, key: ControlKey, reply: &str) -> Result<()> {
        let (dispatch, group) = (self.group.dispatch, self.group.number);
        let warps = self.group.trace.warps.len().max(1);
        match key {
            Char(key @ ('m' | 'x' | 'w')) if self.is_c() => self.run_to_event(key)?,
            Up | Down | Char('W' | 'b' | 'u') if self.is_c() => {
                bail!("the debugger has no such key")
            }
            Up => self.lane = (self.lane + LANES - 1) % LANES,
            Down => self.lane = (self.lane + 1) % LANES,
            Char('c') => self.cost = self.cost.next(),
            Char('w') => self.compare(group, (self.warp + 1) % warps)?,
            Char('W') => self.compare(group, (self.warp + warps - 1) % warps)?,
            Char('n') => {
                self.compare(number(reply, 0, self.groups() as usize - 1)? as u32, self.warp)?;
            }
            Char('p') => self.choose((dispatch + 1) % self.prepared.dispatches.len(), 0, 0)?,
            Char('l') => {
                let line = number(reply, 1, self.listing.lines.len())?;
                self.run_to(&format!("line {line}"), |step| step.line == line)?;
            }
            Char('b') => self.run_to("a barrier", |step| step.kind == StepKind::Barrier)?,
            Char('m') => self.run_to("a memory access", |step| !step.accesses.is_empty())?,
            Char('P') => {
                let printed: Vec<u32> = self.group.trace.printed.keys().copied().collect();
                self.run_to("a printf", |step| printed.binary_search(&step.order).is_ok())?;
            }
            Char('f') => self.go_to_next_finding()?,
            Char('o') => {
                let (buffer, index) = self.element(reply)?;
                self.go_to_write(&buffer, index)?;
            }
            Char('u') => self.go_to_unwritten_read()?,
            Char('v') => self.choice.is_open ^= true,
            Char(key) => return self.press_for_arrays(key, reply),
            _ => bail!("the debugger has no such key"),
        }
        // After a jump to an access, that access is what the learner wants to see.
        if matches!(key, Char('f' | 'm' | 'o' | 'u' | 'x')) {
            self.choice.pin = None;
        }
        Ok(())
    }

    fn default_output(&self) -> String {
        let is_output = |it: &Binding| it.is_writable && !(self.is_c() && it.is_variable());
        let writable = self.kernel.bindings().into_iter().rfind(is_output);
        writable.map_or_else(|| "out".to_owned(), |binding| binding.name)
    }

    pub(super) fn example(&self) -> String {
        format!("{}[3]", self.default_output())
    }

    /// Reads `out[3]`, or a bare index into the last writable buffer.
    fn element(&self, reply: &str) -> Result<(String, usize)> {
        let (name, index) = reply.trim_end_matches(']').split_once('[').unwrap_or(("", reply));
        let noun = if self.is_c() { "an array" } else { "a buffer" };
        let index = (index.trim().parse().ok())
            .with_context(|| format!("type {noun} and an index, such as {}", self.example()))?;
        Ok((if name.is_empty() { self.default_output() } else { name.trim().to_owned() }, index))
    }
}

fn number(reply: &str, least: usize, most: usize) -> Result<usize> {
    (reply.parse().ok().filter(|number| (least..=most).contains(number)))
        .with_context(|| format!("type a whole number from {least} to {most}"))
}
