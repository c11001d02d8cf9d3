//! Branches, loops and jumps.
//!
//! WGSL needs every thread of a block to reach a barrier, and CUDA does not. So where threads may
//! part ways on the way to one, none jumps. A thread sets `skip` to the label of the node that it
//! is leaving, and walks on with the others, doing nothing, until that node ends.

use anyhow::Result;

use super::writer::{Breakable, Writer};
use crate::kernel::program::Arm;
use crate::kernel::program::tree::{Kind, Label, Node, Test};

/// Added to a branch's label in `skip`, while a thread waits for the `else`.
const UNTIL_ELSE: usize = 1 << 30;

impl Writer<'_> {
    pub(super) fn body(&mut self, nodes: &[Node]) -> Result<()> {
        match nodes.iter().any(|node| self.flows[node.label].gathers) {
            true => self.together(nodes),
            false => self.apart(nodes),
        }
    }

    /// Code in which each thread goes its own way.
    fn apart(&mut self, nodes: &[Node]) -> Result<()> {
        nodes.iter().try_for_each(|node| self.plain(node, Writer::apart))
    }

    /// Code that every thread walks through.
    fn together(&mut self, mut nodes: &[Node]) -> Result<()> {
        while let Some(node) = nodes.first() {
            let flow = self.flows[node.label];
            let needs_guard = |node: &&Node| {
                let flow = self.flows[node.label];
                !flow.gathers && (flow.is_partial || flow.splits)
            };
            let guarded = nodes.iter().take_while(needs_guard).count();
            if guarded > 0 {
                self.guarded(&nodes[..guarded])?;
            } else if !flow.gathers {
                self.plain(node, Writer::apart)?;
            } else if flow.is_partial || flow.diverges {
                self.in_lockstep(node)?;
            } else {
                self.plain(node, Writer::together)?;
                if let Kind::Block(_) = node.kind {
                    self.stop_skipping(node.label);
                }
            }
            nodes = &nodes[guarded.max(1)..];
        }
        Ok(())
    }

    /// One node in WGSL's own control flow. `inside` writes the nodes in it.
    fn plain(&mut self, node: &Node, inside: fn(&mut Self, &[Node]) -> Result<()>) -> Result<()> {
        match &node.kind {
            Kind::Do { action, line } => self.action(action, *line)?,
            Kind::Choose { selector, arms, out } => self.choose(*selector, arms, *out),
            Kind::Leave(label) => self.leave(*label),
            Kind::If { test, then, otherwise } => {
                self.line(format!("if {} {{", self.test(*test)));
                inside(self, then)?;
                if !otherwise.is_empty() {
                    self.line("} else {");
                    inside(self, otherwise)?;
                }
                self.line("}");
            }
            Kind::Block(body) => {
                self.open("switch 0u { default {", node.label, false);
                inside(self, body)?;
                self.close("} }");
            }
            Kind::Loop(body) => {
                self.open("loop {", node.label, false);
                inside(self, body)?;
                self.close("}");
            }
        }
        Ok(())
    }

    /// Nodes with no barrier, for the threads that are not skipping.
    fn guarded(&mut self, nodes: &[Node]) -> Result<()> {
        self.line("if skip == 0u {");
        if nodes.iter().any(|node| self.flows[node.label].leaves.is_some()) {
            self.open("switch 0u { default {", UNTIL_ELSE + nodes[0].label, true);
            self.apart(nodes)?;
            self.close("} }");
        } else {
            self.apart(nodes)?;
        }
        self.line("}");
        Ok(())
    }

    /// A node with a barrier, which only some threads may be meant to run.
    fn in_lockstep(&mut self, node: &Node) -> Result<()> {
        let label = node.label;
        match &node.kind {
            Kind::If { test, then, otherwise } => {
                let (test, waiting) = (self.test(*test), UNTIL_ELSE + label);
                self.line(format!("if skip == 0u && !({test}) {{ skip = {waiting}u; }}"));
                self.together(then)?;
                self.line(format!("if skip == 0u {{ skip = {label}u; }}"));
                self.stop_skipping(waiting);
                self.together(otherwise)?;
            }
            Kind::Block(body) => self.together(body)?,
            Kind::Loop(body) => {
                self.line("loop {");
                self.line("if count_in_block(thread, skip == 0u) == 0u { break; }");
                self.together(body)?;
                self.line("}");
            }
            _ => return self.plain(node, Writer::together),
        }
        self.stop_skipping(label);
        Ok(())
    }

    fn stop_skipping(&mut self, label: Label) {
        self.line(format!("if skip == {label}u {{ skip = 0u; }}"));
    }

    fn open(&mut self, text: &str, label: Label, is_guard: bool) {
        self.line(text);
        self.breakables.push(Breakable { label, is_guard, ..Breakable::default() });
    }

    fn close(&mut self, text: &str) {
        self.line(text);
        let Some(Breakable { label, is_left_from_afar, is_passed, .. }) = self.breakables.pop()
        else {
            return;
        };
        if is_left_from_afar {
            self.line(format!("if leaving == {label}u {{ leaving = 0u; }}"));
        }
        if is_passed {
            self.line("if leaving != 0u { break; }");
        }
    }

    /// `break` leaves one statement, so `leaving` carries a longer jump through the others.
    fn leave(&mut self, label: Label) {
        let stops = |open: &Breakable| open.is_guard || open.label == label;
        let Some(position) = self.breakables.iter().rposition(stops) else { return };
        let Breakable { label: reached, is_guard, .. } = self.breakables[position];
        if is_guard {
            self.line(format!("skip = {label}u;"));
        }
        if position + 1 < self.breakables.len() {
            self.line(format!("leaving = {reached}u;"));
            self.breakables[position].is_left_from_afar = true;
            for passed in &mut self.breakables[position + 1..] {
                passed.is_passed = true;
            }
        }
        self.line("break;");
    }

    fn test(&self, Test { register, least, most }: Test) -> String {
        let value = self.register(register);
        match (least, most) {
            (1, u32::MAX) => format!("{value} != 0u"),
            _ if least == most => format!("{value} == {least}u"),
            _ => format!("{value} - {least}u <= {}u", most - least),
        }
    }

    fn choose(&mut self, selector: usize, arms: &[&Arm], out: usize) {
        let (selector, out) = (self.register(selector), self.register(out));
        self.line(format!("{out} = {}u;", arms.len()));
        for (position, arm) in arms.iter().enumerate() {
            let taken = format!("{out} = {position}u;");
            let (listed, others) = if arm.is_default { ("", &*taken) } else { (&*taken, "") };
            self.line(format!("switch {selector} {{"));
            if !arm.values.is_empty() {
                let values = Vec::from_iter(arm.values.iter().map(|value| format!("{value}u")));
                self.line(format!("case {} {{ {listed} }}", values.join(", ")));
            }
            self.line(format!("default {{ {others} }} }}"));
        }
    }
}
