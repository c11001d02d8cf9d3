//! Blocks and simple statements.

use std::rc::Rc;

use super::deduction::without_auto;
use super::scope::Scope;
use super::types::{Kind, Type};
use super::values::{Operand, Value};
use super::{Lowering, Mode};
use crate::kernel::c::ast::{Declaration, Expression, ExpressionKind, Statement, StatementKind};
use crate::kernel::c::token::{Checked, Span, fault};
use crate::kernel::program::{BinaryOperator, Control, Emit};

/// Where control goes after a statement that was carried out at once. One that was lowered always
/// gives `Next`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

impl<'a> Lowering<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Statement]) -> Checked<Flow> {
        for (index, statement) in statements.iter().enumerate() {
            if let Some(next) = statements.get(index + 1) {
                self.warn_of_indenting(statement, next);
            }
            let flow = self.statement(statement)?;
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    pub(super) fn in_block(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Checked<Flow>,
    ) -> Checked<Flow> {
        let outer = std::mem::replace(&mut self.activation().block_end, span.end);
        let flow = self.within(&Rc::new(Scope::inside(&self.scope)), work);
        self.activation().block_end = outer;
        flow
    }

    pub(super) fn statement(&mut self, statement: &'a Statement) -> Checked<Flow> {
        let span = statement.span;
        self.nested(|it| match &statement.kind {
            StatementKind::Empty => Ok(Flow::Next),
            StatementKind::Block(inside) => it.in_block(span, |it| it.statements(inside)),
            StatementKind::Expression(expression) => {
                it.begin_statement(span).and_then(|()| it.for_effect(expression))
            }
            StatementKind::Declarations(declarations) => it.declarations(declarations, span),
            StatementKind::If { test, is_constexpr, then, otherwise } => {
                it.branch((test, *is_constexpr), then, otherwise.as_deref())
            }
            StatementKind::Loop { test, is_tested_last, step, body, unroll } => {
                let head = it.loop_head(span, unroll.as_ref());
                it.repeat((test.as_ref(), *is_tested_last), step.as_ref(), body, head)
            }
            StatementKind::ForEach { variable, array, body, unroll } => {
                it.for_each(variable, array, body, unroll.as_ref(), span)
            }
            StatementKind::Switch(selector, cases) => {
                it.in_block(span, |it| it.switch(selector, cases))
            }
            StatementKind::Break => it.jump(Flow::Break, span),
            StatementKind::Continue => it.jump(Flow::Continue, span),
            StatementKind::Return(value) => it.give_back(value.as_ref(), span),
            StatementKind::Unsupported(what) => {
                Err(fault(span, format!("hwtutor does not run {what}")))
            }
        })
    }

    pub(super) fn for_effect(&mut self, expression: &'a Expression) -> Checked<Flow> {
        let operand = match &*expression.kind {
            // Nothing needs the old value.
            ExpressionKind::Step { operator, target, .. }
                if target.as_path().is_some() && self.is_plain_number(target) =>
            {
                self.step(*operator, false, target, expression.span)?
            }
            _ => self.operand(expression)?,
        };
        if let Some(name) =
            expression.as_path().filter(|_| matches!(operand.ty().kind, Kind::Callable(_)))
        {
            let name = name.last().name.clone();
            self.warn(expression.span, |line| {
                format!("Line {line} names `{name}` but does not call it. Write `{name}()`.")
            });
        } else if matches!(*expression.kind, ExpressionKind::Binary(BinaryOperator::Equal, ..)) {
            self.warn(expression.span, |line| {
                format!(
                    "Line {line} compares with `==` and drops the answer. To assign, write `=`."
                )
            });
        }
        Ok(Flow::Next)
    }

    fn is_plain_number(&mut self, name: &'a Expression) -> bool {
        self.operand(name).is_ok_and(|operand| operand.ty().record().is_none())
    }

    /// Constants, types and shared memory are no work for a thread, so they are not counted.
    fn declarations(&mut self, declarations: &'a [Declaration], span: Span) -> Checked<Flow> {
        let (start, unshown) = (self.builder.program.code.len(), self.activation().unshown.clone());
        self.begin_statement(span)?;
        let begun = self.builder.program.code.len();
        declarations.iter().try_for_each(|declaration| self.declare(declaration))?;
        if self.builder.program.code.len() == begun {
            self.builder.program.code.truncate(start);
            self.activation().unshown = unshown;
        }
        Ok(Flow::Next)
    }

    fn jump(&mut self, flow: Flow, span: Span) -> Checked<Flow> {
        if self.mode == Mode::Folding {
            return Ok(flow);
        }
        self.begin_statement(span)?;
        let call = self.activation();
        let control = match (flow, call.break_frame, call.continue_frame) {
            (Flow::Break, Some(frame), _) => Control::Leave { frame },
            (Flow::Continue, _, Some(frame)) => Control::Continue { frame },
            _ => {
                let word = if flow == Flow::Break { "break" } else { "continue" };
                return Err(fault(span, format!("this `{word}` is not inside a loop")).advise(
                    self.in_words(
                        "To leave the function, write `return`.",
                        "To end a thread's work, write `return;`.",
                    ),
                ));
            }
        };
        self.control(control).map(|_| Flow::Next)
    }

    fn give_back(&mut self, given: Option<&'a Expression>, span: Span) -> Checked<Flow> {
        self.begin_statement(span)?;
        let argument = match given {
            Some(given) => self.argument(given)?,
            None => Operand::Value(Value::void()).at(span),
        };
        let ty = without_auto(&self.activation().result, &argument.operand.ty());
        let is_nothing =
            matches!(&argument.operand, Operand::Value(value) if value.ty.kind == Kind::Void);
        if (ty.kind == Kind::Void) != is_nothing {
            return Err(self.wrong_return(&ty, span));
        }
        self.activation().result = ty.clone();
        let result = if is_nothing { argument.operand } else { self.passed(argument, &ty)? };
        let is_stored = self.store_if_final(&result, span)?;
        let result = match result {
            // The next call may change the variable that this came from.
            Operand::Value(value) if self.may_be_a_variable(&value) => {
                Operand::Value(self.kept(value)?)
            }
            result => result,
        };
        let Some(frame) = self.activation().return_frame else {
            self.activation().returned = Some(result);
            return Ok(if self.mode == Mode::Folding { Flow::Return } else { Flow::Next });
        };
        if !is_nothing && !is_stored {
            self.keep_result(result, span)?;
        }
        self.control(Control::Leave { frame }).map(|_| Flow::Next)
    }

    /// The library returns only its own variables, and nothing changes those afterwards.
    fn may_be_a_variable(&mut self, value: &Value) -> bool {
        value.words().is_none()
            && !self.scope.is_library
            && self.activation().return_frame.is_none()
    }

    /// A reference is kept as a pointer, since each `return` may give another.
    fn keep_result(&mut self, result: Operand, span: Span) -> Checked {
        let value = match result {
            Operand::Place(place) => self.address(&place, Type::clone(&place.ty).pointer())?,
            value => self.value_of(value.at(span))?,
        };
        let from = self.registers(&value)?;
        let to =
            self.activation().result_registers.map_or_else(|| self.allocate(from.count), Ok)?;
        self.activation().result_registers = Some(to);
        self.assign(from, to.first)
    }
}
