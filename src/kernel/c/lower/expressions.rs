//! Expressions, each sent to the code that knows its kind.

use std::rc::Rc;

use super::Lowering;
use super::scope::{Declared, Meaning, Overloads, Scope};
use super::types::{Kind, Type, promoted};
use super::values::{Argument, Data, Operand, Place, Value, to_words};
use crate::kernel::c::ast::{Expression, ExpressionKind, Lambda, Part, TypeSyntax, mark_of};
use crate::kernel::c::literals::Number;
use crate::kernel::c::token::{Checked, Span, fault};
use crate::kernel::program::{BinaryOperator, ScalarType};

impl<'a> Lowering<'a> {
    pub(super) fn value(&mut self, expression: &'a Expression) -> Checked<Value> {
        let argument = self.argument(expression)?;
        self.value_of(argument)
    }

    pub(super) fn argument(&mut self, expression: &'a Expression) -> Checked<Argument> {
        Ok(self.operand(expression)?.at(expression.span))
    }

    pub(super) fn arguments(&mut self, expressions: &'a [Expression]) -> Checked<Vec<Argument>> {
        expressions.iter().map(|expression| self.argument(expression)).collect()
    }

    pub(super) fn operand(&mut self, expression: &'a Expression) -> Checked<Operand> {
        let outer = self.span;
        self.span = self.visible(expression.span);
        let operand = self.nested(|it| it.evaluate(&expression.kind, expression.span));
        self.span = outer;
        operand
    }

    fn evaluate(&mut self, kind: &'a ExpressionKind, span: Span) -> Checked<Operand> {
        use BinaryOperator::{LogicalAnd, LogicalOr};
        Ok(Operand::Value(match kind {
            ExpressionKind::Number(number) => literal(number),
            ExpressionKind::Character(code) => Value::number(ScalarType::I8, *code as i8 as u64),
            ExpressionKind::Bool(truth) => Value::number(ScalarType::Bool, (*truth).into()),
            ExpressionKind::Null => Value::known(Kind::Null, &[0, 0]),
            ExpressionKind::Text(bytes) => return self.text(bytes, span).map(Operand::Place),
            ExpressionKind::This => {
                self.this(span).and_then(|it| self.address(&it, it.ty.clone().pointer()))?
            }
            ExpressionKind::Name(path) => {
                return self.meaning(path).and_then(|it| self.operand_of(it, path.last()));
            }
            ExpressionKind::Unary(operator, inner) => {
                return self.argument(inner).and_then(|it| self.unary(*operator, it, span));
            }
            ExpressionKind::Plus(inner) => match self.value(inner)? {
                value if let Some(scalar) = value.ty.scalar() => {
                    self.scalar_as(value, promoted(scalar))?
                }
                value => value,
            },
            ExpressionKind::Dereference(inner) => return self.dereference(inner, span),
            ExpressionKind::AddressOf(inner) => self.address_of(inner)?,
            ExpressionKind::Step { operator, is_postfix, target } => {
                return self.step(*operator, *is_postfix, target, span);
            }
            ExpressionKind::Assign(operator, target, source) => {
                return self.assignment(*operator, target, source, span);
            }
            ExpressionKind::Binary(LogicalAnd, left, right) => {
                self.short_circuit(left, right, false)?
            }
            ExpressionKind::Binary(LogicalOr, left, right) => {
                self.short_circuit(left, right, true)?
            }
            ExpressionKind::Binary(operator, left, right) => {
                return self.two_sided(*operator, left, right, span);
            }
            ExpressionKind::Comma(first, second) => {
                self.warn_of_a_tuple(first);
                return self.operand(first).and_then(|_| self.operand(second));
            }
            ExpressionKind::Conditional(test, then, otherwise) => {
                self.conditional(test, [then, otherwise], Self::value, span)?
            }
            ExpressionKind::Subscript(base, index) => return self.subscript(base, index, span),
            ExpressionKind::Member { object, is_arrow, member } => {
                return self
                    .member(object, *is_arrow, member)
                    .and_then(|it| self.operand_of(it, member));
            }
            ExpressionKind::Call(callee, arguments) => return self.call(callee, arguments, span),
            ExpressionKind::Cast(ty, inner) => return self.written_cast(ty, inner, span),
            ExpressionKind::Construct(ty, initialiser) => {
                self.type_of(ty).and_then(|ty| self.made_of(&ty, initialiser, span))?
            }
            ExpressionKind::List(items) => {
                let mut list = Vec::new();
                let last_effect =
                    items.iter().rposition(|it| it.1.may_have_an_effect()).unwrap_or(0);
                for (index, (designators, item)) in items.iter().enumerate() {
                    let argument = self.argument(item)?;
                    let argument = if index < last_effect {
                        self.settled(argument).and_then(|it| self.guarded(it))?
                    } else {
                        argument
                    };
                    list.push((self.designation(designators)?, argument));
                }
                return Ok(Operand::List(list));
            }
            ExpressionKind::CompoundLiteral(ty, list) => {
                let ty = self.type_of(ty)?;
                let value = self.initial_value(&ty, list)?;
                return self.variable(&"".into(), span, value, ty.is_const).map(Operand::Place);
            }
            ExpressionKind::SizeOf(ty) | ExpressionKind::AlignOf(ty) => {
                let ty = self.type_of(ty)?.without_reference().clone();
                let is_size = matches!(kind, ExpressionKind::SizeOf(_));
                Value::number(
                    ScalarType::U64,
                    if is_size { self.size_of(&ty)? } else { self.alignment_of(&ty)? }.into(),
                )
            }
            ExpressionKind::Lambda(lambda) => self.closure(lambda, span)?,
            ExpressionKind::Unsupported(what) => {
                return Err(fault(span, format!("hwtutor does not run {what}")));
            }
        }))
    }

    pub(super) fn operand_of(&mut self, meaning: Meaning<'a>, name: &Part) -> Checked<Operand> {
        match meaning {
            Meaning::Place(place) => Ok(Operand::Place(Place { span: name.span, ..place })),
            Meaning::Value(value) => Ok(Operand::Value(value)),
            Meaning::Overloads(overloads) => Ok(Operand::Value(self.callable(overloads))),
            Meaning::Template(_) => Err(self.needs_template_arguments(name)),
            Meaning::Type(_) => Err(fault(
                name.span,
                format!("`{}` is a type, and a value is needed here", name.name),
            )),
        }
    }

    fn callable(&mut self, overloads: Overloads<'a>) -> Value {
        let is_same = |known: &Overloads<'a>| {
            let (old, new) = (&known.candidates[0], &overloads.candidates[0]);
            std::ptr::eq(old.declaration, new.declaration)
                && Rc::ptr_eq(&old.scope, &new.scope)
                && known.given == overloads.given
        };
        self.steps += self.callables.len() / 16;
        let known = self.callables.iter().position(is_same).filter(|_| overloads.object.is_none());
        let index = known.unwrap_or_else(|| {
            self.callables.push(overloads);
            self.callables.len() - 1
        });
        Value::known(Kind::Callable(index), &[0])
    }

    fn closure(&mut self, lambda: &'a Lambda, span: Span) -> Checked<Value> {
        let scope = Rc::new(Scope::inside(&self.scope));
        for name in &lambda.copies {
            let outer = self.scope.outwards().find_map(|scope| scope.own(name));
            if let Some(Meaning::Place(place)) = outer
                && !self.is_in_memory(&place)
            {
                let value = self.read(&place)?;
                scope.define(
                    name,
                    Meaning::Place(self.variable(name, span, value, place.ty.is_const)?),
                );
            }
        }
        Ok(self.callable(Overloads::of(vec![Declared { declaration: &lambda.function, scope }])))
    }

    fn text(&mut self, bytes: &[u8], span: Span) -> Checked<Place> {
        let ty: Type =
            Kind::Array(Rc::new(ScalarType::I8.into()), Some(bytes.len() as u32 + 1)).into();
        self.variable(&"".into(), span, Value::known(ty, &to_words(&[bytes, &[0]].concat())), true)
    }

    fn this(&self, span: Span) -> Checked<Place> {
        self.scope
            .this
            .clone()
            .ok_or_else(|| fault(span, "`this` exists only in a member function"))
    }

    fn dereference(&mut self, pointer: &'a Expression, span: Span) -> Checked<Operand> {
        if matches!(*pointer.kind, ExpressionKind::This) {
            return self.this(span).map(Operand::Place);
        }
        let argument = self.argument(pointer)?;
        self.refuse_power(&argument.operand.ty(), span)?;
        if let Some(result) = self.overloaded("*", std::slice::from_ref(&argument), span)? {
            return Ok(result);
        }
        match self.number_of(argument)? {
            function @ Value { ty: Type { kind: Kind::Callable(_), .. }, .. } => {
                Ok(Operand::Value(function))
            }
            pointer => self.pointee(pointer, None, span).map(Operand::Place),
        }
    }

    pub(super) fn address_of(&mut self, inner: &'a Expression) -> Checked<Value> {
        match self.operand(inner)? {
            Operand::Place(place) => {
                let pointer = self.address(&place, place.ty.clone().pointer())?;
                if let (Data::In(registers), false) = (&pointer.data, place.indices.is_empty()) {
                    self.addresses.insert(registers.first, place);
                }
                Ok(pointer)
            }
            Operand::Value(function) if matches!(function.ty.kind, Kind::Callable(_)) => {
                Ok(function)
            }
            _ => Err(fault(
                inner.span,
                "only a variable or an element has an address, and this is a value",
            )),
        }
    }

    fn two_sided(
        &mut self,
        operator: BinaryOperator,
        left: &'a Expression,
        right: &'a Expression,
        span: Span,
    ) -> Checked<Operand> {
        self.warn_of_a_chain(operator, left);
        let left = self.argument(left).and_then(|it| self.settled(it))?;
        let pair = [left, self.argument(right)?];
        if let Some(result) = self.overloaded(mark_of(operator), &pair, span)? {
            return Ok(result);
        }
        let [left, right] = pair;
        let (left, right) = (self.number_of(left)?, self.number_of(right)?);
        self.refuse_mixed_halves(operator, &left.ty, &right.ty, span)?;
        self.binary(operator, left, right, span).map(Operand::Value)
    }

    fn subscript(
        &mut self,
        base: &'a Expression,
        index: &'a Expression,
        span: Span,
    ) -> Checked<Operand> {
        if let ExpressionKind::Comma(..) = *index.kind {
            self.warn(index.span, |line| {
                format!("Line {line} has a comma inside `[]`, so C uses only the last index. Write `a[i][j]`, or `a[i * width + j]`.")
            });
        }
        let pair = [self.argument(base)?, self.argument(index)?];
        self.refuse_index_from_the_end((base, &pair[0].operand.ty()), index)?;
        if pair[0].operand.ty().record().is_some()
            && let Some(result) = self.overloaded("[]", &pair, span)?
        {
            return Ok(result);
        }
        let [mut base, index] = pair;
        if base.operand.ty().record().is_some() {
            base = Operand::Value(self.number_of(base.clone())?).at(base.span);
        }
        self.element(base, index, span).map(Operand::Place)
    }

    pub(super) fn member(
        &mut self,
        object: &'a Expression,
        is_arrow: bool,
        member: &'a Part,
    ) -> Checked<Meaning<'a>> {
        let span = object.span;
        let whole = if is_arrow && matches!(*object.kind, ExpressionKind::This) {
            self.this(span)?
        } else {
            let mut argument = self.argument(object)?;
            if is_arrow
                && let Some(pointer) =
                    self.overloaded("->", std::slice::from_ref(&argument), span)?
            {
                argument = pointer.at(span);
            }
            let ty = argument.operand.ty();
            let target =
                if is_arrow { ty.decayed().pointee().and_then(Type::record) } else { ty.record() };
            if target.is_none() {
                return Err(self.has_no_members(&ty, is_arrow, member));
            }
            match is_arrow {
                true => {
                    self.value_of(argument).and_then(|pointer| self.pointee(pointer, None, span))?
                }
                false => self.temporary_or_place(argument, &member.name)?,
            }
        };
        let record = whole.ty.record().unwrap_or_default();
        match self.find_member(record, &member.name, Some(&whole), member.span)? {
            Some(meaning) => self.with_template_arguments(meaning, member),
            None => Err(self.no_such_member(record, member)),
        }
    }

    /// A temporary stays a constant, unless a function that may change it is about to be called.
    fn temporary_or_place(&mut self, argument: Argument, member: &str) -> Checked<Place> {
        let named =
            argument.operand.ty().record().map_or(Vec::new(), |it| self.members_named(it, member));
        let is_left_alone = !named.is_empty()
            && named.iter().all(|it| it.declaration.function().is_none_or(|it| it.is_const));
        self.place_of(argument, is_left_alone)
    }

    fn written_cast(
        &mut self,
        ty: &'a TypeSyntax,
        inner: &'a Expression,
        span: Span,
    ) -> Checked<Operand> {
        let (ty, argument) = (self.type_of(ty)?, self.argument(inner)?);
        let Kind::Reference(target, _) = &ty.kind else {
            return self.cast(argument, &ty).map(Operand::Value);
        };
        let place = self.place_of(argument, false)?;
        let pointer = self.address(&place, Type::clone(target).pointer())?;
        self.pointee(pointer, None, span).map(Operand::Place)
    }
}

/// A whole number takes the first of C's types that holds it.
fn literal(number: &Number) -> Value {
    use ScalarType::*;
    match *number {
        Number::Float(value) => Value::number(F32, value.to_bits().into()),
        Number::Double(value) => Value::number(F64, value.to_bits()),
        Number::Integer { value, is_decimal, is_unsigned, longs } => {
            let fits = |scalar: &ScalarType| {
                let has_right_sign =
                    if scalar.is_signed() { !is_unsigned } else { is_unsigned || !is_decimal };
                has_right_sign
                    && (longs == 0 || scalar.bytes() == 8)
                    && i128::from(value) <= scalar.range().1
            };
            Value::number([I32, U32, I64].into_iter().find(fits).unwrap_or(U64), value)
        }
    }
}
