//! Branches, loops and switches as changes to the mask stack.

use super::scope::Meaning;
use super::statements::Flow;
use super::types::{Kind, promoted};
use super::values::{Operand, Value};
use super::{Lowering, Mode};
use crate::kernel::c::ast::{
    Case, Declaration, DeclarationKind, Expression, ExpressionKind, Statement, StatementKind,
    Unroll,
};
use crate::kernel::c::token::{Checked, Span, fault};
use crate::kernel::program::{Arm, BinaryOperator, Control, Emit, ScalarType};

impl<'a> Lowering<'a> {
    /// Counts a condition, and gives the register that holds it.
    fn test(&mut self, test: &'a Expression) -> Checked<usize> {
        self.begin_statement(test.span)?;
        if matches!(&*test.kind, ExpressionKind::Assign(None, ..))
            && self.unit.quote(test.span).is_some_and(|it| !it.starts_with('('))
        {
            self.warn(test.span, |line| {
                format!("The condition on line {line} assigns with `=`. To compare, write `==`.")
            });
        }
        let truth = self.condition(test)?;
        Ok(self.registers(&truth)?.first)
    }

    pub(super) fn branch(
        &mut self,
        (test, is_constexpr): (&'a Expression, bool),
        then: &'a Statement,
        otherwise: Option<&'a Statement>,
    ) -> Checked<Flow> {
        if is_constexpr || self.mode == Mode::Folding {
            let holds = match is_constexpr {
                true => {
                    self.constant(
                        test,
                        Some(&ScalarType::Bool.into()),
                        "the test of `if constexpr`",
                    )?
                    .integer()
                        != Some(0)
                }
                false => self.folded_test(test)?,
            };
            return if holds { Some(then) } else { otherwise }
                .map_or(Ok(Flow::Next), |taken| self.statement(taken));
        }
        if matches!(then.kind, StatementKind::Empty)
            && otherwise.is_none()
            && self.unit.quote(then.span) == Some(";")
        {
            self.warn(then.span, |line| {
                format!("The `;` on line {line} ends the `if`, so what follows it always runs.")
            });
        }
        let condition = self.test(test)?;
        let mut part =
            self.open(Control::If { condition, resume: 0, is_branch: self.has_branches() })?;
        self.statement(then)?;
        if let Some(otherwise) = otherwise {
            part = self.follow(part, Control::Else { resume: 0 })?;
            self.statement(otherwise)?;
        }
        self.close(part).map(|()| Flow::Next)
    }

    pub(super) fn repeat(
        &mut self,
        (test, is_tested_last): (Option<&'a Expression>, bool),
        step: Option<&'a Expression>,
        body: &'a Statement,
        head: Control,
    ) -> Checked<Flow> {
        if self.mode == Mode::Folding {
            return self.fold_loop((test, is_tested_last), step, body);
        }
        let leave = |it: &mut Self, frame: usize, test: Option<&'a Expression>| match test {
            Some(test) => it.test(test).and_then(|condition| it.leave_unless(condition, frame)),
            None => Ok(()),
        };
        self.round(
            head,
            |it, frame| {
                leave(it, frame, test.filter(|_| !is_tested_last)).and_then(|()| it.statement(body))
            },
            |it, frame| {
                if let Some(step) = step {
                    it.begin_statement(step.span)?;
                    it.for_effect(step)?;
                }
                leave(it, frame, test.filter(|_| is_tested_last))
            },
        )
    }

    fn leave_unless(&mut self, condition: usize, frame: usize) -> Checked {
        if self.has_branches() {
            return self.control(Control::LeaveIf { condition, when: false, frame }).map(drop);
        }
        // The library's own conditions are no branches of the source.
        let part = self.open(Control::If { condition, resume: 0, is_branch: false })?;
        let part = self.follow(part, Control::Else { resume: 0 })?;
        self.control(Control::Leave { frame })?;
        self.close(part)
    }

    /// A loop in two parts. `continue` goes to the second. Each is given the loop's frame.
    fn round(
        &mut self,
        head: Control,
        body: impl FnOnce(&mut Self, usize) -> Checked<Flow>,
        continuing: impl FnOnce(&mut Self, usize) -> Checked,
    ) -> Checked<Flow> {
        let frame = self.builder.frames;
        let call = self.activation();
        let outer = (call.break_frame.replace(frame), call.continue_frame.replace(frame));
        let enter = self.open(head)?;
        self.loops += 1;
        body(self, frame)?;
        let part = self.follow(enter, Control::Continuing { resume: 0 })?;
        continuing(self, frame)?;
        self.loops -= 1;
        self.control(Control::Repeat { start: enter + 1, resume: part })?;
        let call = self.activation();
        (call.break_frame, call.continue_frame) = outer;
        self.close(part).map(|()| Flow::Next)
    }

    pub(super) fn for_each(
        &mut self,
        variable: &'a Declaration,
        array: &'a Expression,
        body: &'a Statement,
        unroll: Option<&'a Unroll>,
        span: Span,
    ) -> Checked<Flow> {
        self.begin_statement(span)?;
        let (DeclarationKind::Variable(declared), Operand::Place(whole)) =
            (&variable.kind, self.operand(array)?)
        else {
            return Err(fault(array.span, "hwtutor runs this kind of `for` only over an array"));
        };
        let Kind::Array(_, Some(length)) = whole.ty.kind else {
            return Err(fault(array.span, "this kind of `for` needs an array of known length")
                .advise("Count with an index."));
        };
        let (ty, whole) = (self.declared_type(declared)?, self.pinned(whole)?);
        let counter = self.variable(&"".into(), span, Value::number(ScalarType::I32, 0), false)?;
        let turn = |it: &mut Self, frame: usize| {
            it.begin_statement(array.span)?;
            let index = it.read(&counter)?;
            let goes_on = it.arithmetic(
                BinaryOperator::Less,
                index.clone(),
                Value::number(ScalarType::I32, length.into()),
            )?;
            let condition = it.registers(&goes_on)?.first;
            it.leave_unless(condition, frame)?;
            let element = it.element(
                Operand::Place(whole).at(array.span),
                Operand::Value(index).at(span),
                array.span,
            )?;
            let place = it.bound(Operand::Place(element).at(array.span), &ty)?;
            it.in_block(span, |it| {
                it.define(&variable.name, Meaning::Place(place));
                it.statement(body)
            })
        };
        let head = self.loop_head(span, unroll);
        self.round(head, turn, |it, _| {
            let next = it.read(&counter).and_then(|index| {
                it.arithmetic(BinaryOperator::Add, index, Value::number(ScalarType::I32, 1))
            })?;
            it.write(&counter, &next)
        })
    }

    pub(super) fn switch(&mut self, selector: &'a Expression, cases: &'a [Case]) -> Checked<Flow> {
        self.begin_statement(selector.span)?;
        let value = self.argument(selector).and_then(|it| self.number_of(it))?;
        let Some(scalar) = value.ty.scalar().filter(|it| !it.is_float()).map(promoted) else {
            return Err(fault(
                selector.span,
                format!("a `switch` needs a whole number, not `{}`", self.spell(&value.ty)),
            ));
        };
        let mut value = self.scalar_as(value, scalar)?;
        let labels = self.case_labels(cases, scalar)?;
        if self.mode == Mode::Folding {
            if value.words().is_none() {
                return Err(self.not_constant());
            }
            let default = cases.iter().position(|case| case.labels.iter().any(Option::is_none));
            return self.fold_switch(
                cases,
                labels.iter().find(|it| it.1 == value).map(|it| it.0).or(default),
            );
        }
        let mut keys: Vec<(usize, u32)> = labels
            .iter()
            .map(|(case, label)| (*case, label.words().map_or(0, |it| it[0])))
            .collect();
        if scalar.bytes() == 8 {
            // A selector has one register, so each label is replaced by its place in the list.
            let wide =
                std::mem::replace(&mut value, Value::number(ScalarType::U32, u32::MAX.into()));
            for (index, (_, label)) in labels.into_iter().enumerate() {
                let is_it = self.arithmetic(BinaryOperator::Equal, wide.clone(), label)?;
                value = self.select(is_it, Value::number(ScalarType::U32, index as u64), value)?;
                keys[index].1 = index as u32;
            }
        }
        let selector = self.kept(value).and_then(|value| self.registers(&value))?.first;
        self.spend(cases.len() * keys.len() / 64)?;
        let mut arms = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let is_default = case.labels.iter().any(Option::is_none);
            arms.push(Arm {
                values: keys
                    .iter()
                    .filter(|it| (it.0 == index) != is_default)
                    .map(|it| it.1)
                    .collect(),
                is_default,
            });
        }
        let mut all = arms.clone();
        if !all.iter().any(|arm| arm.is_default) {
            all.push(Arm { values: keys.iter().map(|it| it.1).collect(), is_default: true });
        }
        let frame = self.builder.frames;
        let outer = self.activation().break_frame.replace(frame);
        let mut part = self.open(Control::Switch { selector, arms: all })?;
        for (arm, case) in arms.into_iter().zip(cases) {
            part = self
                .follow(part, Control::Case { selector, arm, resume: 0, is_fallen_into: true })?;
            self.statements(&case.body)?;
        }
        self.activation().break_frame = outer;
        self.close(part).map(|()| Flow::Next)
    }

    /// Each value, with the place of its case.
    fn case_labels(
        &mut self,
        cases: &'a [Case],
        scalar: ScalarType,
    ) -> Checked<Vec<(usize, Value)>> {
        let mut labels: Vec<(usize, Value)> = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            for label in case.labels.iter().flatten() {
                let number = self.constant_integer(label, "a `case`")?;
                let value =
                    self.scalar_as(Value::number(ScalarType::I64, number as u64), scalar)?;
                self.spend(labels.len() / 64)?;
                if labels.iter().any(|it| it.1 == value) {
                    return Err(fault(
                        label.span,
                        format!("this `switch` already has a case for {number}"),
                    ));
                }
                labels.push((index, value));
            }
        }
        Ok(labels)
    }
}
