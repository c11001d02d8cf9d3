//! `&&`, `||` and `?:`. On a GPU they mask lanes as a branch does, but add no instruction.

use super::types::{Kind, Type, common};
use super::values::{Argument, Operand, Value};
use super::{Lowering, Mode};
use crate::kernel::c::ast::{Expression, ExpressionKind};
use crate::kernel::c::token::{Checked, Span, fault};
use crate::kernel::program::ops::Operation;
use crate::kernel::program::{Action, BinaryOperator, Control, Emit, Instruction, ScalarType};

impl<'a> Lowering<'a> {
    pub(super) fn condition(&mut self, test: &'a Expression) -> Checked<Value> {
        let argument = self.argument(test)?;
        self.truth_of(argument)
    }

    pub(super) fn truth_of(&mut self, argument: Argument) -> Checked<Value> {
        self.converted(argument, &ScalarType::Bool.into())
    }

    /// `decisive` is the value of the left side that makes the right needless.
    pub(super) fn short_circuit(
        &mut self,
        left: &'a Expression,
        right: &'a Expression,
        decisive: bool,
    ) -> Checked<Value> {
        let left = self.condition(left)?;
        if let Some(known) = left.integer() {
            if (known != 0) != decisive {
                return self.condition(right);
            }
            self.probe(|it| it.condition(right))?;
            return Ok(left);
        }
        let result = self.registers(&left).and_then(|registers| self.snapshot(registers))?;
        let goes_on = if decisive { self.negated(left)? } else { left };
        let condition = self.registers(&goes_on)?.first;
        let part = self.open(Control::If { condition, resume: 0, is_branch: self.is_c() })?;
        let right = self.condition(right).and_then(|value| self.registers(&value))?;
        self.assign(right, result.first)?;
        self.close(part)?;
        Ok(Value::held(ScalarType::Bool, result))
    }

    /// What is assigned to, or bound to a reference. There a `?:` chooses between two places.
    pub(super) fn target(&mut self, expression: &'a Expression) -> Checked<Argument> {
        let (ExpressionKind::Conditional(test, then, otherwise), span) =
            (&*expression.kind, expression.span)
        else {
            return self.argument(expression);
        };
        let arms = self.probe(|it| Ok([it.operand(then)?, it.operand(otherwise)?]))?;
        if !matches!(&arms, [Operand::Place(one), Operand::Place(other)] if one.ty == other.ty) {
            return self.argument(expression);
        }
        let pointer = self.conditional(test, [then, otherwise], Self::address_of, span)?;
        Ok(Operand::Place(self.pointee(pointer, None, span)?).at(span))
    }

    /// `evaluate` gives the value of one side.
    pub(super) fn conditional(
        &mut self,
        test: &'a Expression,
        arms: [&'a Expression; 2],
        evaluate: fn(&mut Self, &'a Expression) -> Checked<Value>,
        span: Span,
    ) -> Checked<Value> {
        let test = self.condition(test)?;
        if let Some(known) = test.integer() {
            let [taken, other] = if known != 0 { arms } else { [arms[1], arms[0]] };
            let (other, value) = (self.probe(|it| evaluate(it, other))?, evaluate(self, taken)?);
            let ty = self.common_type(&value, &other, span)?;
            return self.cast(Operand::Value(value).at(span), &ty);
        }
        self.may_emit()?;
        if self.is_c() {
            return self.conditional_on_a_cpu(test, arms, evaluate, span);
        }
        let start = self.builder.program.code.len();
        let kept = self.kept(test.clone())?;
        let condition = self.registers(&kept)?.first;
        let part = self.open(Control::If { condition, resume: 0, is_branch: false })?;
        let then = evaluate(self, arms[0])?;
        let part = self.follow(part, Control::Else { resume: 0 })?;
        let otherwise = evaluate(self, arms[1])?;
        self.close(part)?;
        // Between two plain values there is nothing to mask.
        let is_plain = self.builder.program.code.len() == start + 4 && self.mode == Mode::Emitting;
        if is_plain {
            self.builder.program.code.truncate(start);
        }
        if !is_plain && !self.scope.is_library {
            self.count_if_a_branch(start + 1);
        }
        let ty = self.common_type(&then, &otherwise, span)?;
        if ty.kind == Kind::Void {
            return Ok(Value::void());
        }
        let then = self.cast(Operand::Value(then).at(arms[0].span), &ty)?;
        let otherwise = self.cast(Operand::Value(otherwise).at(arms[1].span), &ty)?;
        self.select(if is_plain { test } else { kept }, then, otherwise)
    }

    /// A select if it is safe and cheap to work out both sides, and otherwise a branch.
    fn conditional_on_a_cpu(
        &mut self,
        test: Value,
        arms: [&'a Expression; 2],
        evaluate: fn(&mut Self, &'a Expression) -> Checked<Value>,
        span: Span,
    ) -> Checked<Value> {
        let both_sides = |it: &mut Self| {
            let before = (it.builder.program.code.len(), it.calls_made);
            let sides = [evaluate(it, arms[0])?, evaluate(it, arms[1])?];
            let added = &it.builder.program.code[before.0..];
            let is_plain = it.calls_made == before.1 && added.iter().all(|each| it.is_plain(each));
            it.steps += added.len() / 64;
            Ok((it.common_type(&sides[0], &sides[1], span)?, sides, is_plain))
        };
        // A probe inside a probe would double the work at each `?:` of a chain.
        if self.mode == Mode::Emitting
            && let (ty, _, false) = self.probe(both_sides)?
        {
            return self.branching_conditional(test, arms, evaluate, ty);
        }
        let (ty, [then, otherwise], _) = both_sides(self)?;
        if ty.kind == Kind::Void {
            return Ok(Value::void());
        }
        let then = self.cast(Operand::Value(then).at(arms[0].span), &ty)?;
        let otherwise = self.cast(Operand::Value(otherwise).at(arms[1].span), &ty)?;
        self.select(test, then, otherwise)
    }

    /// Whether it neither uses memory, divides, assigns nor branches.
    fn is_plain(&self, instruction: &Instruction) -> bool {
        use BinaryOperator::{Divide, Modulo};
        match instruction.action {
            Action::Apply { op, .. } => {
                !matches!(op.operation, Operation::Operator(Divide | Modulo))
            }
            Action::LoadIndexed { site, .. } => self.builder.program.sites[site].indices.is_empty(),
            Action::Copy { .. } => true,
            _ => false,
        }
    }

    fn branching_conditional(
        &mut self,
        test: Value,
        arms: [&'a Expression; 2],
        evaluate: fn(&mut Self, &'a Expression) -> Checked<Value>,
        ty: Type,
    ) -> Checked<Value> {
        let words = if ty.kind == Kind::Void { 0 } else { self.size_of(&ty)?.div_ceil(4) };
        let result = self.allocate(words as usize)?;
        let side = |it: &mut Self, arm: &'a Expression| {
            let value = evaluate(it, arm)?;
            if words == 0 {
                return Ok(());
            }
            let value = it.cast(Operand::Value(value).at(arm.span), &ty)?;
            it.registers(&value).and_then(|from| it.assign(from, result.first))
        };
        let condition = self.registers(&test)?.first;
        let part = self.open(Control::If { condition, resume: 0, is_branch: true })?;
        side(self, arms[0])?;
        let part = self.follow(part, Control::Else { resume: 0 })?;
        side(self, arms[1])?;
        self.close(part)?;
        Ok(if words == 0 { Value::void() } else { Value::held(ty, result) })
    }

    /// A compiler makes a select of a `?:`, unless a side uses memory or calls a function.
    fn count_if_a_branch(&mut self, opening: usize) {
        let code = &mut self.builder.program.code;
        let is_a_call = |it: &Instruction| match &it.action {
            Action::Apply { op, .. } => {
                op.flops() > 0 && matches!(op.operation, Operation::Library(_))
            }
            action => matches!(action, Action::Statement { .. }),
        };
        let uses_memory = self.deferred.last().is_some_and(|access| access.address > opening);
        let is_heavy = uses_memory || code[opening..].iter().any(is_a_call);
        self.steps += (code.len() - opening) / 64;
        if let Action::Control(Control::If { is_branch, .. }) = &mut code[opening].action {
            *is_branch = is_heavy;
        }
    }

    fn common_type(&mut self, one: &Value, other: &Value, span: Span) -> Checked<Type> {
        if let (Some(a), Some(b), false) = (one.ty.scalar(), other.ty.scalar(), one.ty == other.ty)
        {
            return Ok(common(a, b).into());
        }
        for (from, to) in [(one, other), (other, one)] {
            if self.rank(&Operand::Value(from.clone()), &to.ty, true)?.is_some() {
                return Ok(to.ty.clone());
            }
        }
        let (one, other) = (self.spell(&one.ty), self.spell(&other.ty));
        Err(fault(
            span,
            format!(
                "the two sides of `?:` must have one type, and these are `{one}` and `{other}`"
            ),
        ))
    }
}
