//! Arithmetic and comparison, on numbers and pointers and through a struct's own operators.

use super::Lowering;
use super::scope::{Meaning, Overloads};
use super::types::{Kind, common, promoted};
use super::values::{Argument, Operand, Value};
use crate::kernel::c::ast::mark_of;
use crate::kernel::c::token::{Checked, Span, fault};
use crate::kernel::program::limits::{ARITHMETIC_STEPS, SLOW_ARITHMETIC_STEPS};
use crate::kernel::program::ops::{Lanes, Op, Operation};
use crate::kernel::program::{Action, BinaryOperator, Emit, FloatStep, ScalarType, UnaryOperator};

pub(super) fn is_comparison(operator: BinaryOperator) -> bool {
    use BinaryOperator::*;
    matches!(operator, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
}

impl<'a> Lowering<'a> {
    pub(super) fn apply(
        &mut self,
        op: Op,
        arguments: &[Value],
        result: ScalarType,
    ) -> Checked<Value> {
        self.apply_to_words(op, arguments, result, result.registers())
    }

    /// Constants are worked out by the same operation that would run.
    pub(super) fn apply_to_words(
        &mut self,
        op: Op,
        values: &[Value],
        result: ScalarType,
        words: usize,
    ) -> Checked<Value> {
        if let Some(known) = values.iter().map(Value::words).collect::<Option<Vec<_>>>() {
            let spread = |words: &&[u32]| Vec::from_iter(words.iter().map(|word| [*word; 32]));
            let (lanes, mut out): (Vec<Vec<Lanes>>, _) =
                (known.iter().map(spread).collect(), vec![[0; 32]; words]);
            op.apply(&Vec::from_iter(lanes.iter().map(Vec::as_slice)), &mut out);
            return Ok(Value::known(result, &Vec::from_iter(out.iter().map(|lanes| lanes[0]))));
        }
        let arguments =
            values.iter().map(|value| self.registers(value)).collect::<Checked<Vec<_>>>()?;
        let out = self.allocate(words)?;
        let float = (op.scalar.is_float() && result.is_float()).then(|| FloatStep {
            operation: op.operation,
            line: self.line(self.span),
            argument: op.scalar,
            result,
            is_component_wise: true,
        });
        let is_slow = op.scalar.bytes() != 4
            || matches!(
                op.operation,
                Operation::Library(_)
                    | Operation::Operator(BinaryOperator::Divide | BinaryOperator::Modulo)
            );
        let steps = if is_slow { SLOW_ARITHMETIC_STEPS } else { ARITHMETIC_STEPS * words };
        self.emit(Action::Apply { op, flops: op.flops(), arguments, out, float }, steps)?;
        Ok(Value::held(result, out))
    }

    /// The two values have one type.
    pub(super) fn select(
        &mut self,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Checked<Value> {
        let (ty, words) = (then.ty.clone(), self.size_of(&then.ty)?.div_ceil(4) as usize);
        Ok(self
            .apply_to_words(Op::c_select(), &[condition, then, otherwise], ScalarType::U32, words)?
            .retyped(ty))
    }

    /// Calls the source's own operator, if an argument is a struct or an enum and one fits.
    pub(super) fn overloaded(
        &mut self,
        mark: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Option<Operand>> {
        let types: Vec<_> = arguments.iter().map(|it| it.operand.ty()).collect();
        if !types.iter().any(|ty| matches!(ty.kind, Kind::Record(_) | Kind::Enum(..))) {
            return Ok(None);
        }
        let name = format!("operator{mark}");
        if let Some(record) = types[0].record()
            && let Some(Meaning::Overloads(_)) = self.find_member(record, &name, None, span)?
        {
            let object = self.place_of(arguments[0].clone(), false)?;
            if let Some(Meaning::Overloads(own)) =
                self.find_member(record, &name, Some(&object), span)?
                && self.best_of(&own, &arguments[1..], true)?.is_ok()
            {
                return self.call_overloads(own, arguments[1..].to_vec(), span).map(Some);
            }
        }
        let mut candidates =
            self.outer_declarations(&name, |it| it.function().is_some() && it.owner.is_none());
        candidates.extend(self.friends_named(&name, arguments));
        let free = Overloads::of(candidates);
        if free.candidates.is_empty()
            || self
                .best_of(&free, arguments, types.iter().any(|it| it.record().is_some()))?
                .is_err()
        {
            return Ok(None);
        }
        self.call_overloads(free, arguments.to_vec(), span).map(Some)
    }

    pub(super) fn unary(
        &mut self,
        operator: UnaryOperator,
        argument: Argument,
        span: Span,
    ) -> Checked<Operand> {
        let mark = match operator {
            UnaryOperator::Negate => "-",
            UnaryOperator::LogicalNot => "!",
            UnaryOperator::BitwiseNot => "~",
        };
        if let Some(result) = self.overloaded(mark, std::slice::from_ref(&argument), span)? {
            return Ok(result);
        }
        if operator == UnaryOperator::LogicalNot {
            let truth = self.truth_of(argument)?;
            return self.negated(truth).map(Operand::Value);
        }
        let value = self.number_of(argument)?;
        if let Some(result) = self.on_a_vector(operator, &value)? {
            return Ok(Operand::Value(result));
        }
        let scalar = value.ty.scalar().map(promoted);
        let working = scalar.map(|it| if it == ScalarType::BF16 { ScalarType::F32 } else { it });
        let op = working
            .filter(|it| operator == UnaryOperator::Negate || !it.is_float())
            .and_then(|it| Op::c_unary(operator, it));
        let (Some(scalar), Some(op)) = (scalar, op) else {
            return Err(fault(
                span,
                format!("`{mark}` does not work on `{}`", self.spell(&value.ty)),
            ));
        };
        let value = self.scalar_as(value, op.scalar)?;
        let result = self.apply(op, &[value], op.scalar)?;
        self.scalar_as(result, scalar).map(Operand::Value)
    }

    pub(super) fn negated(&mut self, truth: Value) -> Checked<Value> {
        self.arithmetic(BinaryOperator::Equal, truth, Value::number(ScalarType::I32, 0))
    }

    /// One of C's own operators, other than `&&` and `||`.
    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Value,
        right: Value,
        span: Span,
    ) -> Checked<Value> {
        let is_pointer = |value: &Value| matches!(value.ty.kind, Kind::Pointer(_) | Kind::Null);
        let has_scoped_enum = self.is_scoped_enum(&left.ty) || self.is_scoped_enum(&right.ty);
        let result = match (left.ty.scalar(), right.ty.scalar()) {
            _ if is_pointer(&left) || is_pointer(&right) => {
                self.on_pointers(operator, &left, &right)?
            }
            _ if has_scoped_enum && !(is_comparison(operator) && left.ty == right.ty) => None,
            (Some(a), Some(b)) if self.suits(operator, a, b) => {
                return self.arithmetic(operator, left, right);
            }
            _ => self.on_vectors(operator, &left, &right)?,
        };
        result.ok_or_else(|| self.no_such_operator(operator, &left.ty, &right.ty, span))
    }

    fn suits(&self, operator: BinaryOperator, left: ScalarType, right: ScalarType) -> bool {
        use BinaryOperator::{Add, Divide, Multiply, Subtract};
        is_comparison(operator)
            || matches!(operator, Add | Subtract | Multiply | Divide)
            || !(left.is_float() || right.is_float())
    }

    /// Both are numbers that suit the operator.
    pub(super) fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: Value,
        right: Value,
    ) -> Checked<Value> {
        let [a, b] = [&left, &right].map(|value| value.ty.scalar().unwrap_or(ScalarType::I32));
        let is_shift = matches!(operator, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight);
        let scalar = if is_shift { promoted(a) } else { common(a, b) };
        let working = if scalar == ScalarType::BF16 { ScalarType::F32 } else { scalar };
        let left = self.scalar_as(left, working)?;
        let right = self.scalar_as(right, if is_shift { ScalarType::U32 } else { working })?;
        let unsuited = || {
            fault(
                self.span,
                format!("`{}` does not work on `{}`", mark_of(operator), scalar.c_name()),
            )
        };
        let op = Op::c_binary(operator, working).ok_or_else(unsuited)?;
        if operator == BinaryOperator::GreaterEqual
            && matches!(scalar, ScalarType::U32 | ScalarType::U64)
            && right.integer() == Some(0)
            && self.is_c()
        {
            self.warn(self.span, |line| {
                format!("On line {line}, `>= 0` is always true: an unsigned number wraps round to a huge one. Use `int`.")
            });
        }
        if is_comparison(operator) {
            return self.apply(op, &[left, right], ScalarType::Bool);
        }
        if matches!(operator, BinaryOperator::Divide | BinaryOperator::Modulo)
            && right.integer() == Some(0)
        {
            self.warn(self.span, |line| {
                format!("Line {line} divides a whole number by zero, which has no answer.")
            });
        }
        let result = self.apply(op, &[left, right], working)?;
        self.scalar_as(result, scalar)
    }

    fn on_pointers(
        &mut self,
        operator: BinaryOperator,
        left: &Value,
        right: &Value,
    ) -> Checked<Option<Value>> {
        use BinaryOperator::{Add, Divide, Equal, NotEqual, Subtract};
        if operator == Add && left.ty.is_integer() {
            return self.on_pointers(Add, right, left);
        }
        let offset = |pointer: &Value| pointer.word(0, ScalarType::I32);
        let pointees =
            (left.ty.pointee().map(|it| it.plain()), right.ty.pointee().map(|it| it.plain()));
        let is_null = |value: &Value| value.ty.kind == Kind::Null || value.integer() == Some(0);
        Ok(Some(match (operator, pointees) {
            (Add | Subtract, (Some(element), None)) if right.ty.is_integer() => {
                let bytes = self.size_of(&element)? as i32;
                let count = self.scalar_as(
                    right.clone(),
                    right.ty.scalar().map_or(ScalarType::I32, promoted),
                )?;
                self.advanced(left.clone(), count, if operator == Add { bytes } else { -bytes })?
            }
            (Subtract, (Some(element), Some(other))) if element == other => {
                let stride = Value::number(ScalarType::I32, self.size_of(&element)?.into());
                let bytes = self.arithmetic(Subtract, offset(left), offset(right))?;
                let count = self.arithmetic(Divide, bytes, stride)?;
                self.scalar_as(count, ScalarType::I64)?
            }
            (Equal | NotEqual, _) if is_null(left) || is_null(right) => {
                let other = if is_null(left) { right } else { left };
                let number = if is_null(other) {
                    Value::number(ScalarType::U32, 0)
                } else if other.ty.pointee().is_some() {
                    other.word(1, ScalarType::U32)
                } else {
                    return Ok(None);
                };
                self.arithmetic(operator, number, Value::number(ScalarType::U32, 0))?
            }
            (Equal | NotEqual, (Some(_), Some(_))) => self.arithmetic(
                operator,
                left.clone().retyped(ScalarType::U64),
                right.clone().retyped(ScalarType::U64),
            )?,
            (_, (Some(_), Some(_))) if is_comparison(operator) => {
                self.arithmetic(operator, offset(left), offset(right))?
            }
            _ => return Ok(None),
        }))
    }
}
