//! Expressions as operations on registers.

use naga::{Arena, BinaryOperator, Expression, Handle, Literal, TypeInner};

use super::discards::reads_behind;
use super::layout::shape;
use super::operand::Operand;
use super::{Lowered, Lowering};
use crate::kernel::program::limits::{ARITHMETIC_STEPS, SLOW_ARITHMETIC_STEPS};
use crate::kernel::program::ops::{Op, Operation, Shape};
use crate::kernel::program::{Action, Emit, FloatStep, Instruction, Registers, ScalarType};
use crate::kernel::wgsl::vocabulary::scalar_type;

impl Lowering<'_> {
    pub(super) fn is_constant(&self, expression: Handle<Expression>) -> bool {
        self.scope.is_constant[expression.index()]
    }

    pub(super) fn evaluate_all(&mut self, expressions: &mut Vec<Handle<Expression>>) -> Lowered {
        expressions.drain(..).try_for_each(|expression| self.operand(expression).map(drop))
    }

    /// Records the result of a statement.
    pub(super) fn define(&mut self, result: Handle<Expression>, value: Registers) -> Lowered {
        self.scope.operands.insert(result, Operand::Value(value));
        self.finish_let(result)
    }

    pub(super) fn operand(&mut self, expression: Handle<Expression>) -> Lowered<Operand> {
        if let Some(known) = self.scope.operands.get(&expression) {
            return Ok(known.clone());
        }
        let operand = self.evaluate(expression)?;
        self.scope.operands.insert(expression, operand.clone());
        Ok(operand)
    }

    pub(super) fn value(&mut self, expression: Handle<Expression>) -> Lowered<Registers> {
        match self.operand(expression)? {
            Operand::Value(value) => Ok(value),
            Operand::Pointer(_) => Err(self.unsupported("a pointer used as a value")),
        }
    }

    pub(super) fn shape_of(&self, expression: Handle<Expression>) -> Lowered<Shape> {
        shape(self.type_of(expression)).ok_or_else(|| self.unsupported("arithmetic on this type"))
    }

    fn evaluate(&mut self, expression: Handle<Expression>) -> Lowered<Operand> {
        use ScalarType::{Bool, F16, F32, I32, U32};
        if let Some(Shape { scalar, .. }) = shape(self.type_of(expression))
            && !matches!(scalar, Bool | I32 | U32 | F16 | F32)
        {
            return Err(self.unsupported(format_args!("the type {scalar}")));
        }
        let arena = &self.scope.function.expressions;
        if self.is_constant(expression) {
            return self.constant(arena, expression, Self::value).map(Operand::Value);
        }
        Ok(match arena[expression] {
            Expression::FunctionArgument(index) => self.scope.arguments[index as usize].clone(),
            Expression::LocalVariable(local) => Operand::Pointer(self.scope.locals[&local].clone()),
            Expression::GlobalVariable(global) => match self.globals.get(&global) {
                Some(pointer) => Operand::Pointer(pointer.clone()),
                None => {
                    let name = self.module.global_variables[global].name.as_deref().unwrap_or("");
                    let what = format!("`{name}`, which is not a buffer or a plain variable");
                    return Err(self.unsupported(what));
                }
            },
            Expression::AccessIndex { base, index } => self.member(base, index)?,
            Expression::Access { base, index } => self.element(base, index)?,
            _ => Operand::Value(self.compute(expression)?),
        })
    }

    fn compute(&mut self, expression: Handle<Expression>) -> Lowered<Registers> {
        let arena = &self.scope.function.expressions;
        let (op, arguments, is_slow) = match arena[expression] {
            Expression::Load { pointer } => return self.load(pointer),
            Expression::ArrayLength(pointer) => return self.array_length(pointer),
            Expression::Compose { ref components, .. } => {
                let parts: Lowered<Vec<_>> = components.iter().map(|&c| self.value(c)).collect();
                return self.join(&parts?);
            }
            Expression::Splat { size, value } => {
                let value = self.value(value)?;
                return self.join(&vec![value; size as usize]);
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.value(vector)?;
                return self.join(&pattern.map(|at| vector.part(at as usize, 1))[..size as usize]);
            }
            Expression::Unary { op, expr } => {
                (Op::unary(op.into(), self.shape_of(expr)?), vec![expr], false)
            }
            Expression::Binary { op, left, right } => {
                let shapes = (self.shape_of(left)?, self.shape_of(right)?);
                let is_slow = matches!(op, BinaryOperator::Divide | BinaryOperator::Modulo)
                    || shapes.0.scalar == ScalarType::F16;
                (Op::binary(op.into(), shapes.0, shapes.1), vec![left, right], is_slow)
            }
            Expression::Select { condition, accept, reject } => {
                let op = Op::select(self.shape_of(condition)?, self.shape_of(accept)?);
                (op, vec![condition, accept, reject], false)
            }
            Expression::Relational { fun, argument } => {
                (Op::relational(fun.into(), self.shape_of(argument)?), vec![argument], false)
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments: Vec<_> =
                    [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect();
                let shapes: Lowered<Vec<_>> = arguments.iter().map(|&a| self.shape_of(a)).collect();
                (Op::math(fun.into(), &shapes?), arguments, true)
            }
            Expression::As { expr, target } => {
                (Op::cast(self.shape_of(expr)?, scalar_type(target)), vec![expr], true)
            }
            Expression::Bitcast { expr, .. } => {
                (Op::bitcast(self.shape_of(expr)?, self.shape_of(expression)?), vec![expr], false)
            }
            _ => return Err(self.unsupported_call(arena.get_span(expression))),
        };
        let op = op.map_err(|what| self.unsupported(what))?;
        let float = self.float_step(expression, &arguments)?;
        let first = self.shape_of(arguments[0])?.scalar;
        let mut arguments =
            arguments.iter().map(|&a| self.value(a)).collect::<Lowered<Vec<_>>>()?;
        match arena[expression] {
            Expression::Select { .. } => self.note_discards(&arguments),
            Expression::Bitcast { .. } if first.is_float() => {
                let (from, copy) = (arguments[0], self.allocate(arguments[0].count)?);
                self.emit(Action::CopyUnnumbered { scalar: first, from, to: copy.first }, 0)?;
                arguments[0] = copy;
            }
            _ => {}
        }
        let out = self.allocate(self.layout.scalars(self.type_of(expression)))?;
        let flops = op.flops();
        let scalars = arguments.iter().map(|a| a.count).fold(out.count, usize::max);
        let weight = if is_slow { SLOW_ARITHMETIC_STEPS } else { ARITHMETIC_STEPS };
        self.emit(
            Action::Apply { op, flops, arguments, out, float },
            weight * scalars.max(flops as usize),
        )?;
        Ok(out)
    }

    fn float_step(
        &self,
        expression: Handle<Expression>,
        arguments: &[Handle<Expression>],
    ) -> Lowered<Option<FloatStep>> {
        let arena = &self.scope.function.expressions;
        let operation = match arena[expression] {
            Expression::Math { fun, .. } => Operation::BuiltIn(fun.into()),
            Expression::Binary { op, .. } => Operation::Operator(op.into()),
            Expression::Unary { op, .. } => Operation::Unary(op.into()),
            Expression::As { target, .. } => Operation::Cast(scalar_type(target)),
            _ => return Ok(None),
        };
        let argument = self.shape_of(arguments[0])?.scalar;
        // `modf` and `frexp` give structs, of their argument's floats.
        let result = shape(self.type_of(expression)).map_or(argument, |shape| shape.scalar);
        if !argument.is_float() || !result.is_float() {
            return Ok(None);
        }
        let has_matrix =
            arguments.iter().any(|&each| matches!(self.type_of(each), TypeInner::Matrix { .. }));
        Ok(Some(FloatStep {
            operation,
            line: self.line_within_statement(arena.get_span(expression)),
            argument,
            result,
            is_component_wise: operation.is_component_wise(has_matrix),
        }))
    }

    /// Marks the reads that only one side of a `select` needs.
    fn note_discards(&mut self, arguments: &[Registers]) {
        let &[condition @ Registers { count: 1, .. }, accept, reject] = arguments else { return };
        let code = &mut self.builder.program.code;
        let [tested, accepted, rejected] =
            [condition, accept, reject].map(|value| reads_behind(code, value));
        for (side, other, when) in [(&accepted, &rejected, false), (&rejected, &accepted, true)] {
            for &site in side.iter().filter(|it| !tested.contains(it) && !other.contains(it)) {
                let action = Action::Discard { site, condition: condition.first, when };
                code.push(Instruction { action, steps: 0 });
            }
        }
    }

    fn join(&mut self, parts: &[Registers]) -> Lowered<Registers> {
        let out = self.allocate(parts.iter().map(|part| part.count).sum())?;
        let mut to = out.first;
        for &part in parts {
            self.copy(part, to)?;
            to += part.count;
        }
        Ok(out)
    }

    pub(super) fn zeros(&mut self, count: usize) -> Lowered<Registers> {
        if count == 1 { self.word(0) } else { self.allocate(count) }
    }

    pub(super) fn global_constant(&mut self, expression: Handle<Expression>) -> Lowered<Registers> {
        if let Some(&known) = self.constants.get(&expression) {
            return Ok(known);
        }
        let value =
            self.constant(&self.module.global_expressions, expression, Self::global_constant)?;
        self.constants.insert(expression, value);
        Ok(value)
    }

    /// Registers that hold a constant from the start. `part` finds other expressions in `arena`.
    fn constant(
        &mut self,
        arena: &Arena<Expression>,
        expression: Handle<Expression>,
        part: fn(&mut Self, Handle<Expression>) -> Lowered<Registers>,
    ) -> Lowered<Registers> {
        let parts: Vec<Registers> = match arena[expression] {
            Expression::Literal(Literal::F32(value)) => return self.word(value.to_bits()),
            Expression::Literal(Literal::F16(value)) => return self.word(value.to_bits().into()),
            Expression::Literal(Literal::U32(value)) => return self.word(value),
            Expression::Literal(Literal::I32(value)) => return self.word(value as u32),
            Expression::Literal(Literal::Bool(value)) => return self.word(value.into()),
            Expression::ZeroValue(ty) => return self.zeros(self.layout.scalars_of(ty)),
            Expression::Constant(name) => {
                return self.global_constant(self.module.constants[name].init);
            }
            Expression::Splat { size, value } => vec![part(self, value)?; size as usize],
            Expression::Compose { ref components, .. } => {
                components.iter().map(|&each| part(self, each)).collect::<Lowered<_>>()?
            }
            _ => return Err(self.unsupported("this constant")),
        };
        let out = self.allocate(parts.iter().map(|each| each.count).sum())?;
        let mut to = out.first;
        for each in parts {
            self.builder.program.initial.copy_within(each.range(), to);
            to += each.count;
        }
        Ok(out)
    }

    /// Where member or element `index` of `ty` starts, in scalars and in bytes.
    pub(super) fn offsets(&self, ty: &TypeInner, index: u32) -> (usize, u32) {
        if let TypeInner::Struct { members, .. } = ty {
            let before = &members[..index as usize];
            let scalars = before.iter().map(|member| self.layout.scalars_of(member.ty)).sum();
            return (scalars, members[index as usize].offset);
        }
        let parts = self.layout.elements(ty);
        parts.map_or((0, 0), |parts| (parts.scalars * index as usize, parts.bytes * index))
    }
}
