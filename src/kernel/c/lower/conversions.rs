//! Turning a value of one type into another, and how good a match that is.

use super::Lowering;
use super::deduction::without_auto;
use super::scope::{Declared, Overloads};
use super::types::{Kind, Type, promoted};
use super::values::{Argument, Operand, Place, Value};
use crate::kernel::c::ast::{Body, CONSTRUCTOR, CONVERSION, Function};
use crate::kernel::c::token::{Checked, fault};
use crate::kernel::program::ScalarType;
use crate::kernel::program::ops::Op;

/// Best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Exact,
    AddsConst,
    Promotion,
    Conversion,
    PointerToBool,
    /// Through a constructor or a conversion operator.
    ByFunction,
    Ellipsis,
}

impl<'a> Lowering<'a> {
    /// `value` is a number or an enum.
    pub(super) fn scalar_as(&mut self, value: Value, to: ScalarType) -> Checked<Value> {
        use ScalarType::*;
        let from = value.ty.scalar().unwrap_or(I32);
        let are_integers = !from.is_float() && !to.is_float() && to != Bool;
        match (promoted(from), to) {
            _ if from == to => Ok(value.retyped(to)),
            (I32 | U32, I32 | U32) | (I64 | U64, I64 | U64) => Ok(value.retyped(to)),
            (I64 | U64, _) if are_integers => self.scalar_as(value.word(0, U32), to),
            (from, to) => match Op::c_convert(from, to) {
                Some(op) => self.apply(op, &[value], to),
                None => self.scalar_as(value, F32).and_then(|wide| self.scalar_as(wide, to)),
            },
        }
    }

    /// Its value, through its conversion operator if it is a struct that has just one.
    pub(super) fn number_of(&mut self, argument: Argument) -> Checked<Value> {
        match &self.conversions_of(&argument.operand.ty())[..] {
            [only] => self.through_operator(argument, only.clone()),
            _ => self.value_of(argument),
        }
    }

    pub(super) fn is_scoped_enum(&self, ty: &Type) -> bool {
        matches!(ty.kind, Kind::Enum(index, _) if self.enums[index].definition.is_scoped)
    }

    /// How well an argument suits a parameter. It makes no code.
    pub(super) fn rank(
        &mut self,
        argument: &Operand,
        to: &Type,
        may_call: bool,
    ) -> Checked<Option<Rank>> {
        let from = argument.ty();
        let to = &without_auto(to, &from);
        if let Kind::Reference(target, takes_values) = &to.kind {
            if matches!(argument, Operand::Place(_)) && (target.is_const || !from.is_const) {
                if from.plain() == target.plain() {
                    return Ok(Some(if from.is_const == target.is_const {
                        Rank::Exact
                    } else {
                        Rank::AddsConst
                    }));
                }
                if self.is_derived(&from, target)? {
                    return Ok(Some(Rank::Conversion));
                }
            }
            return if target.is_const || *takes_values {
                self.rank(argument, target, may_call)
            } else {
                Ok(None)
            };
        }
        if let Operand::List(items) = argument {
            return Ok((to.record().is_some() || items.len() <= 1).then_some(Rank::ByFunction));
        }
        let is_zero = matches!(argument, Operand::Value(value) if value.integer() == Some(0));
        if let Some(rank) = self.plain_rank(&from.decayed(), &to.plain(), is_zero)? {
            return Ok(Some(rank));
        }
        let is_possible = may_call
            && (self.conversion_to(&from, to)?.is_some()
                || self.has_constructor_from(argument, to)?);
        Ok(is_possible.then_some(Rank::ByFunction))
    }

    fn plain_rank(&mut self, from: &Type, to: &Type, is_zero: bool) -> Checked<Option<Rank>> {
        Ok(match (&from.kind, &to.kind) {
            _ if from == to => Some(Rank::Exact),
            _ if self.is_scoped_enum(from) => None,
            (Kind::Scalar(from) | Kind::Enum(_, from), Kind::Scalar(to)) => {
                Some(match (*from, *to) {
                    (from, to)
                        if promoted(from) == to
                            || (from, to) == (ScalarType::F32, ScalarType::F64) =>
                    {
                        Rank::Promotion
                    }
                    (ScalarType::F16 | ScalarType::BF16, _)
                    | (_, ScalarType::F16 | ScalarType::BF16) => Rank::ByFunction,
                    _ => Rank::Conversion,
                })
            }
            (Kind::Scalar(_) | Kind::Enum(..), Kind::Enum(..)) if self.is_c() => {
                Some(Rank::Conversion)
            }
            (Kind::Pointer(_), Kind::Scalar(ScalarType::Bool)) => Some(Rank::PointerToBool),
            (Kind::Null, Kind::Pointer(_)) => Some(Rank::Conversion),
            (Kind::Scalar(_), Kind::Pointer(_)) if is_zero => Some(Rank::Conversion),
            (Kind::Pointer(from), Kind::Pointer(to)) if to.is_const || !from.is_const => {
                if from.plain() == to.plain() {
                    return Ok(Some(Rank::AddsConst));
                }
                let is_from_void = self.is_c() && from.kind == Kind::Void;
                (is_from_void || to.kind == Kind::Void || self.is_derived(from, to)?)
                    .then_some(Rank::Conversion)
            }
            _ => self.is_derived(from, to)?.then_some(Rank::Conversion),
        })
    }

    fn is_derived(&mut self, ty: &Type, base: &Type) -> Checked<bool> {
        match base.record() {
            Some(base) => Ok(self.base_offset(ty, base)?.is_some()),
            None => Ok(false),
        }
    }

    /// Whether it is a struct with a copy constructor that has a body.
    fn has_own_copying(&self, ty: &Type) -> bool {
        let Some(record) = ty.record() else { return false };
        let copies = |function: &Function| match &function.parameters[..] {
            [only] => only.ty.is_reference_to(&self.records[record].primary.name),
            _ => false,
        };
        let mut constructors = self
            .members(record)
            .iter()
            .filter(|it| &*it.name == CONSTRUCTOR)
            .filter_map(|it| it.function());
        constructors.any(|function| matches!(function.body, Body::Device(_)) && copies(function))
    }

    fn conversions_of(&self, ty: &Type) -> Vec<Declared<'a>> {
        ty.record().map_or(Vec::new(), |record| self.members_named(record, CONVERSION))
    }

    fn conversion_to(&mut self, from: &Type, to: &Type) -> Checked<Option<Declared<'a>>> {
        let mut best: Option<(Rank, Declared)> = None;
        for operator in self.conversions_of(from) {
            let Some(function) = operator.declaration.function() else { continue };
            let result = self.within(&operator.scope, |it| it.type_of(&function.result))?;
            let Some(mut rank) =
                self.plain_rank(&result.without_reference().decayed(), &to.plain(), false)?
            else {
                continue;
            };
            if from.is_const && !function.is_const {
                rank = Rank::Ellipsis;
            }
            if best.as_ref().is_none_or(|(best, _)| rank < *best) {
                best = Some((rank, operator));
            }
        }
        Ok(best.map(|(_, operator)| operator))
    }

    fn has_constructor_from(&mut self, argument: &Operand, to: &Type) -> Checked<bool> {
        let Some(record) = to.record() else { return Ok(false) };
        let mut constructors = self.members_named(record, CONSTRUCTOR);
        constructors
            .retain(|it| it.declaration.function().is_some_and(|it| !it.specifiers.is_explicit));
        let arguments = [argument.clone().at(self.span)];
        Ok(!constructors.is_empty()
            && self.best_of(&Overloads::of(constructors), &arguments, false)?.is_ok())
    }

    fn through_operator(&mut self, argument: Argument, operator: Declared<'a>) -> Checked<Value> {
        let (span, object) = (argument.span, Some(self.place_of(argument, false)?));
        let result = self.call_overloads(
            Overloads { object, ..Overloads::of(vec![operator]) },
            Vec::new(),
            span,
        )?;
        self.value_of(result.at(span))
    }

    /// As when it is assigned, passed or returned.
    pub(super) fn converted(&mut self, argument: Argument, to: &Type) -> Checked<Value> {
        let (from, span) = (argument.operand.ty(), argument.span);
        let to = &without_auto(to, &from).plain();
        if let Operand::List(items) = argument.operand {
            return self.nested(|it| it.value_of_list(to, items, span));
        }
        if self.rank(&argument.operand, to, true)?.is_none() {
            return Err(self.mismatch(&from, to, span));
        }
        self.nested(|it| it.cast(argument, to))
    }

    /// As a cast in the source may.
    pub(super) fn cast(&mut self, argument: Argument, to: &Type) -> Checked<Value> {
        let (from, span) = (argument.operand.ty().decayed(), argument.span);
        let to = &without_auto(to, &from).plain();
        match (&from.kind, &to.kind) {
            _ if matches!(argument.operand, Operand::List(_)) => {
                return self.converted(argument, to);
            }
            (_, Kind::Void) => return Ok(Value::void()),
            _ if from == *to
                && matches!(argument.operand, Operand::Place(_))
                && self.has_own_copying(to) =>
            {
                return self.constructed(to, vec![argument], span);
            }
            // They may differ in `volatile`.
            (Kind::Pointer(_), _) if from == *to => {
                return Ok(self.value_of(argument)?.retyped(to.clone()));
            }
            _ if from == *to => return self.value_of(argument),
            (Kind::Record(_), &Kind::Record(base)) if self.is_derived(&from, to)? => {
                let whole = self.place_of(argument, true)?;
                return self
                    .as_base(&whole, base)?
                    .map_or(Ok(Value::void()), |part| self.read(&part));
            }
            (Kind::Record(_), _)
                if let Some(operator) = self.conversion_to(&argument.operand.ty(), to)? =>
            {
                let value = self.through_operator(argument, operator)?;
                return self.nested(|it| it.cast(Operand::Value(value).at(span), to));
            }
            (_, &Kind::Record(record)) if self.layout(record)?.has_constructor => {
                return self.constructed(to, vec![argument], span);
            }
            _ => {}
        }
        let value = self.value_of(argument)?;
        let converted = match (&from.kind, &to.kind, to.scalar()) {
            (Kind::Scalar(_) | Kind::Enum(..), _, Some(scalar)) => self.scalar_as(value, scalar)?,
            (Kind::Pointer(_) | Kind::Null, _, Some(ScalarType::Bool)) => {
                self.scalar_as(value.word(1, ScalarType::U32), ScalarType::Bool)?
            }
            (Kind::Pointer(_) | Kind::Null, _, Some(scalar)) if !scalar.is_float() => {
                self.scalar_as(value.retyped(ScalarType::U64), scalar)?
            }
            (Kind::Pointer(old), Kind::Pointer(new), _)
                if let (Some(from), Some(to)) = (old.record(), new.record()) =>
            {
                let (up, down) = (self.base_offset(old, to)?, self.base_offset(new, from)?);
                let offset = up.unwrap_or(0).wrapping_sub(down.unwrap_or(0));
                self.advanced(value, Value::number(ScalarType::I32, offset.into()), 1)?
            }
            (Kind::Pointer(_) | Kind::Null, Kind::Pointer(_), _) => value,
            (_, Kind::Pointer(_), _) if from.is_integer() => {
                self.scalar_as(value, ScalarType::U64)?
            }
            _ => return Err(self.mismatch(&from, to, span)),
        };
        Ok(converted.retyped(to.clone()))
    }

    /// The place that a reference to `target` stands for when it is given `argument`.
    pub(super) fn referent(&mut self, argument: Argument, target: &Type) -> Checked<Place> {
        let (from, span) = (argument.operand.ty(), argument.span);
        if let Operand::Place(place) = &argument.operand
            && (target.is_const || !from.is_const)
        {
            let part = match target.record() {
                Some(base) => self.as_base(place, base)?,
                None => (from.plain() == target.plain()).then(|| place.clone()),
            };
            if let Some(part) = part {
                return self.pinned(Place { ty: target.clone(), ..part });
            }
        }
        if !target.is_const {
            let (from, target) = (self.spell(&from), self.spell(target));
            return Err(match argument.operand {
                Operand::Place(_) => {
                    fault(span, format!("a `{target}&` cannot refer to a `{from}`"))
                }
                _ => fault(
                    span,
                    format!("a `{target}&` must refer to a variable, and this is only a value"),
                ),
            });
        }
        let value = self.converted(argument, target)?;
        self.variable(&"".into(), span, value, true)
    }
}
