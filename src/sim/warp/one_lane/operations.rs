//! Arithmetic and copies in one lane, and the faults of values: one never set, and a zero divisor.

use super::plan::{Operands, divides_whole_numbers};
use crate::kernel::program::ops::{self, OneLane, Op, Operation, ScalarFn};
use crate::kernel::program::{Action, BinaryOperator, Registers};
use crate::sim::cpu::{Mark, Model};
use crate::sim::warp::FindingKind;
use crate::sim::warp::machine::Machine;
use crate::sim::warp::nans::NanBits;
use crate::sim::warp::state::Warp;
use crate::sim::warp::wording::{self, for_c};

/// A fault takes a while to look into, even when it is known already.
pub(super) const FAULT_STEPS: u64 = 400;

impl Operands {
    /// On the registers that lie `offsets` beyond its own. Says whether it may have made a NaN.
    #[inline(always)]
    pub fn apply(&self, warp: &mut Warp, model: &mut Model, at: usize, offsets: [u32; 3]) -> bool {
        let (left, right) = ((self.left + offsets[0]) as usize, (self.right + offsets[1]) as usize);
        let out = (self.out + offsets[2]) as usize;
        let (x, y) = (warp.registers[left][0], warp.registers[right][0]);
        let bits = (self.function)(x.into(), y.into(), 0) as u32;
        warp.registers[out][0] = bits;
        let inputs = model.marks[left].max(model.marks[right]);
        model.marks[out] = model.result(at, inputs, self.cycles);
        bits == self.nan
    }
}

impl Machine<'_> {
    pub(super) fn apply_four(
        &mut self,
        warp: &mut Warp,
        model: &mut Model,
        at: usize,
        first: &Operands,
        steps: [u8; 2],
    ) {
        let (left, right, mut has_nan) = (u32::from(steps[0]), u32::from(steps[1]), false);
        for part in 0..4 {
            has_nan |= first.apply(warp, model, at, [part * left, part * right, part]);
        }
        if has_nan {
            self.follow_new_nans(warp, at);
        }
    }

    /// Gives the value of its second argument.
    #[inline]
    pub(super) fn apply_wide(
        &mut self,
        warp: &mut Warp,
        model: &mut Model,
        at: usize,
        (function, cycles): (ScalarFn, u32),
        arguments: &[Registers],
        out: Registers,
    ) -> u64 {
        let (mut values, mut inputs) = ([0; 3], Mark::default());
        for (index, argument) in arguments.iter().enumerate() {
            values[index] = ops::read_scalar(&warp.registers[argument.range()], 0);
            let last = argument.first + argument.count - 1;
            inputs = inputs.max(model.marks[argument.first]).max(model.marks[last]);
        }
        let (bits, last) = (function(values[0], values[1], values[2]), out.first + out.count - 1);
        ops::write_scalar(&mut warp.registers[out.range()], 0, bits);
        let mark = model.result(at, inputs, cycles);
        (model.marks[out.first], model.marks[last]) = (mark, mark);
        if NanBits::could_be_new(warp.registers[last][0]) {
            self.follow_new_nans(warp, at);
        }
        values[1]
    }

    pub(super) fn apply_one(
        &mut self,
        warp: &mut Warp,
        model: &mut Model,
        at: usize,
        op: &Op,
        arguments: &[Registers],
        out: Registers,
    ) {
        let cycles = model.costs[at].cycles;
        if let Some(OneLane::Componentwise(function)) = op.one_lane() {
            for (component, to) in out.range().enumerate() {
                let (mut values, mut marks) = ([0; 3], [Mark::default(); 3]);
                for (index, argument) in arguments.iter().enumerate() {
                    let from =
                        argument.first + if component < argument.count { component } else { 0 };
                    (values[index], marks[index]) =
                        (warp.registers[from][0].into(), model.marks[from]);
                }
                warp.registers[to][0] = function(values[0], values[1], values[2]) as u32;
                model.marks[to] = match op.operation {
                    Operation::Select => select_mark(model, at, values[0] != 0, marks, cycles),
                    _ => model.result(at, marks[0].max(marks[1]).max(marks[2]), cycles),
                };
                if values[1] == 0 && divides_whole_numbers(op) {
                    self.report_zero_divisor(warp, model, at, op);
                }
            }
        } else if let Some(OneLane::Whole(function)) = op.one_lane() {
            let divisor = self.apply_wide(warp, model, at, (function, cycles), arguments, out);
            if divisor == 0 && divides_whole_numbers(op) {
                self.report_zero_divisor(warp, model, at, op);
            }
        } else {
            warp.apply(op, arguments, out);
            let inputs = arguments.iter().flat_map(|it| &model.marks[it.range()]).copied().max();
            let mark = model.result(at, inputs.unwrap_or_default(), cycles);
            model.marks[out.range()].fill(mark);
        }
        if op.scalar.is_float() {
            self.follow_new_nans(warp, at);
        }
    }

    #[inline(never)]
    pub(super) fn follow_new_nans(&mut self, warp: &mut Warp, at: usize) {
        if let Action::Apply { ref arguments, out, float: Some(ref step), .. } =
            self.program.code[at].action
        {
            let usual = NanBits::of(step.result).usual;
            if warp.registers[out.range()].iter().any(|lanes| lanes[0] == usual) {
                self.run.steps += FAULT_STEPS / 4;
                self.follow_nans(warp, step, arguments, out);
            }
        }
    }

    pub(super) fn copy_one(
        &mut self,
        warp: &mut Warp,
        model: &mut Model,
        at: usize,
        from: Registers,
        to: usize,
    ) {
        for word in 0..from.count {
            warp.registers[to + word][0] = warp.registers[from.first + word][0];
        }
        self.copy_marks(warp, model, at, from, to);
    }

    pub(super) fn copy_marks(
        &mut self,
        warp: &Warp,
        model: &mut Model,
        at: usize,
        from: Registers,
        to: usize,
    ) {
        let to = Registers { first: to, ..from };
        if model.costs[at].is_declaration {
            return to
                .range()
                .for_each(|register| model.marks[register] = Mark::unset(4 * register));
        }
        let (cycles, mut is_set) = (model.costs[at].cycles, true);
        for (from, to) in from.range().zip(to.range()) {
            model.marks[to] = model.moved(at, model.marks[from], cycles);
            is_set &= model.marks[to].is_set();
        }
        if !is_set {
            self.check_moved(warp, model, at, to);
        }
    }

    /// Follows a move into `registers` of a value that is not all set. To move a scalar is to read
    /// it, whereas a struct may be moved while it is partly set.
    ///
    /// A read is not a fault yet, since it may be on the side of a select that is not chosen. It
    /// becomes one when its result is assigned, stored, printed, or decides a branch or an index.
    #[cold]
    pub(super) fn check_moved(
        &mut self,
        warp: &Warp,
        model: &mut Model,
        at: usize,
        registers: Registers,
    ) {
        let Some(read) = unset_read(&model.marks[registers.range()]) else { return };
        if matches!(self.program.code[at].action, Action::Assign { .. }) {
            self.report_unset(warp, model, at, read);
            model.marks[registers.range()].fill(Mark::default());
        } else if !read.is_used() {
            let used = model.use_unset(at, read);
            model.marks[registers.range()].fill(used);
        }
    }

    #[inline(always)]
    pub(super) fn require_set(&mut self, warp: &Warp, model: &mut Model, at: usize, mark: Mark) {
        if !mark.is_set() {
            self.report_unset(warp, model, at, mark);
        }
    }

    #[cold]
    pub(super) fn report_unset(&mut self, warp: &Warp, model: &mut Model, at: usize, mark: Mark) {
        self.run.steps += FAULT_STEPS;
        let (line, byte) = model.blame(at, mark);
        let locals = &self.program.locals;
        let index = locals.partition_point(|local| local.registers.end <= byte / 4);
        let Some(local) = locals.get(index) else { return };
        let (kind, lines) = (FindingKind::Uninitialised, [local.line, line]);
        if wording::is_new(&self.run.findings, kind, &lines, Some(&local.name)) {
            let byte = byte.saturating_sub(4 * local.registers.start);
            self.report(for_c::unset(self.actor(self.thread(warp, 0)), line, local, byte));
        }
    }

    #[cold]
    fn report_zero_divisor(&mut self, warp: &Warp, model: &Model, at: usize, op: &Op) {
        self.run.steps += FAULT_STEPS;
        let line = model.costs[at].line;
        if wording::is_new(&self.run.findings, FindingKind::DivisionByZero, &[line], None) {
            let is_remainder = op.operation == Operation::Operator(BinaryOperator::Modulo);
            let actor = self.actor(self.thread(warp, 0));
            self.report(for_c::division_by_zero(actor, line, is_remainder));
        }
    }
}

/// The mark to blame, if moving a value with these marks reads what was never set.
pub(super) fn unset_read(marks: &[Mark]) -> Option<Mark> {
    let is_scalar = marks.len() <= 2 && marks.iter().all(|mark| mark.is_wholly_unset());
    marks.iter().copied().find(|mark| mark.is_used() || is_scalar)
}

/// A select waits for both its sides, but only the chosen one has to be set.
fn select_mark(model: &mut Model, at: usize, holds: bool, marks: [Mark; 3], cycles: u32) -> Mark {
    let [condition, then, otherwise] = marks;
    let (chosen, other) = if holds { (then, otherwise) } else { (otherwise, then) };
    if !condition.is_set() {
        return model.use_unset(at, condition);
    }
    let other = if other.is_set() { other } else { Mark::default() };
    model.moved(at, chosen.max(other).max(condition), cycles)
}
