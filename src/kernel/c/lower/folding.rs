//! Working out constants, by carrying out their statements in place of lowering them.

use super::statements::Flow;
use super::types::Type;
use super::values::Value;
use super::{Lowering, Mode};
use crate::kernel::c::ast::{Case, Expression, Statement};
use crate::kernel::c::limits::MOST_FOLDING_STEPS;
use crate::kernel::c::token::{Checked, Fault, fault};

impl<'a> Lowering<'a> {
    pub(super) fn not_constant(&mut self) -> Box<Fault> {
        self.is_not_constant = true;
        fault(self.span, format!("this is not known until the {} runs", self.routine()))
    }

    /// Does `work` in another mode, and takes back any code that it made.
    fn aside<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let (code, deferred) = (self.builder.program.code.len(), self.deferred.len());
        let before = (self.mode, self.builder.frames, self.span, self.statement, self.loops);
        self.mode = mode;
        let outcome = work(self);
        (self.mode, self.builder.frames, self.span, self.statement, self.loops) = before;
        self.builder.program.code.truncate(code);
        self.deferred.truncate(deferred);
        outcome
    }

    /// For a type alone, as `sizeof` needs.
    pub(super) fn probe<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.aside(Mode::Probing, work)
    }

    /// `None` if the value is not known until the kernel runs.
    pub(super) fn fold(
        &mut self,
        work: impl FnOnce(&mut Self) -> Checked<Value>,
    ) -> Checked<Option<Value>> {
        self.is_not_constant = false;
        match self.aside(Mode::Folding, work) {
            Ok(value) => Ok(Some(value).filter(|value| value.words().is_some())),
            Err(_) if std::mem::take(&mut self.is_not_constant) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// For what could as well be left to the run, where any error in it will be found again.
    pub(super) fn try_to_fold(
        &mut self,
        work: impl FnOnce(&mut Self) -> Checked<Value>,
    ) -> Option<Value> {
        let limit = self.step_limit;
        self.step_limit = limit.min(self.steps + MOST_FOLDING_STEPS);
        let value = self.fold(work);
        self.step_limit = limit;
        value.ok().flatten()
    }

    /// `what` is its part in the source, such as "an array's length".
    pub(super) fn constant(
        &mut self,
        expression: &'a Expression,
        ty: Option<&Type>,
        what: &str,
    ) -> Checked<Value> {
        let value = self.fold(|it| {
            let argument = it.argument(expression)?;
            match ty {
                Some(ty) => it.converted(argument, ty),
                None => it.value_of(argument),
            }
        })?;
        value.ok_or_else(|| self.needs_a_constant(expression, what))
    }

    pub(super) fn constant_integer(
        &mut self,
        expression: &'a Expression,
        what: &str,
    ) -> Checked<i128> {
        let value = self.constant(expression, None, what)?;
        let ty = self.spell(&value.ty);
        value.integer().ok_or_else(|| {
            fault(expression.span, format!("{what} must be a whole number, not `{ty}`"))
        })
    }

    pub(super) fn folded_test(&mut self, test: &'a Expression) -> Checked<bool> {
        match self.condition(test)?.integer() {
            Some(bit) => Ok(bit != 0),
            None => Err(self.not_constant()),
        }
    }

    pub(super) fn fold_loop(
        &mut self,
        (test, is_tested_last): (Option<&'a Expression>, bool),
        step: Option<&'a Expression>,
        body: &'a Statement,
    ) -> Checked<Flow> {
        let mut skips_test = is_tested_last;
        while std::mem::take(&mut skips_test)
            || test.map_or(Ok(true), |test| self.folded_test(test))?
        {
            match self.statement(body)? {
                Flow::Break => break,
                Flow::Return => return Ok(Flow::Return),
                Flow::Next | Flow::Continue => {}
            }
            if let Some(step) = step {
                self.operand(step)?;
            }
        }
        Ok(Flow::Next)
    }

    /// `first` is the case that the selector chose.
    pub(super) fn fold_switch(&mut self, cases: &'a [Case], first: Option<usize>) -> Checked<Flow> {
        for case in &cases[first.unwrap_or(cases.len())..] {
            match self.statements(&case.body)? {
                Flow::Next => {}
                Flow::Break => break,
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }
}
