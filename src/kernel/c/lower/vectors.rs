//! C's `float4` and `int4`, each of which a CPU keeps in one register.

use std::rc::Rc;

use super::Lowering;
use super::types::{Kind, Type};
use super::values::{Place, Root, Value};
use crate::kernel::c::token::{Checked, Span};
use crate::kernel::program::ops::{Op, Shape};
use crate::kernel::program::{BinaryOperator, Emit, ScalarType, UnaryOperator};

const PARTS: usize = 4;

impl Lowering<'_> {
    /// The type of its parts, if it is one of the two.
    pub(super) fn vector_scalar(&self, ty: &Type) -> Option<ScalarType> {
        let record = &self.records[ty.record()?];
        match &*record.primary.name {
            _ if !self.is_c() || !record.scope.is_library => None,
            "float4" => Some(ScalarType::F32),
            "int4" => Some(ScalarType::I32),
            _ => None,
        }
    }

    /// A number on either side is used for all four parts. `None` if there is no such operator.
    pub(super) fn on_vectors(
        &mut self,
        operator: BinaryOperator,
        left: &Value,
        right: &Value,
    ) -> Checked<Option<Value>> {
        use BinaryOperator::*;
        let ty = if self.vector_scalar(&left.ty).is_some() { &left.ty } else { &right.ty };
        let Some(scalar) = self.vector_scalar(ty) else { return Ok(None) };
        let shape = Shape { scalar, rows: PARTS as u8, columns: 1 };
        let op = match operator {
            Add | Subtract | Multiply | Divide => Op::binary(operator, shape, shape).ok(),
            Modulo | And | InclusiveOr | ExclusiveOr | ShiftLeft | ShiftRight
                if !scalar.is_float() =>
            {
                Op::c_binary(operator, scalar)
            }
            _ => None,
        };
        let Some(op) = op else { return Ok(None) };
        let mut sides = Vec::new();
        for side in [left, right] {
            sides.push(match side.ty.scalar() {
                Some(own) if scalar.is_float() || !own.is_float() => {
                    self.scalar_as(side.clone(), scalar)?
                }
                None if side.ty == *ty => side.clone(),
                _ => return Ok(None),
            });
        }
        Ok(Some(self.apply_to_words(op, &sides, scalar, PARTS)?.retyped(ty.clone())))
    }

    pub(super) fn on_a_vector(
        &mut self,
        operator: UnaryOperator,
        vector: &Value,
    ) -> Checked<Option<Value>> {
        let op = self.vector_scalar(&vector.ty).and_then(|scalar| Op::c_unary(operator, scalar));
        let Some(op) = op else { return Ok(None) };
        let result = self.apply_to_words(op, std::slice::from_ref(vector), op.scalar, PARTS)?;
        Ok(Some(result.retyped(vector.ty.clone())))
    }

    /// `parts` are all four, or one for them all.
    pub(super) fn vector_of(&mut self, ty: Type, parts: &[Value]) -> Checked<Value> {
        let parts = Vec::from_iter(parts.iter().cycle().take(PARTS));
        if let Some(words) = parts.iter().map(|part| part.words()).collect::<Option<Vec<_>>>() {
            return Ok(Value::known(ty, &words.concat()));
        }
        let sources = parts.iter().map(|part| self.registers(part)).collect::<Checked<Vec<_>>>()?;
        let vector = self.allocate(PARTS)?;
        for (from, to) in sources.into_iter().zip(vector.range()) {
            self.copy(from, to)?;
        }
        Ok(Value::held(ty, vector))
    }

    /// The four elements that start where `pointer` points, as an array.
    pub(super) fn four_at(&mut self, pointer: &Value, span: Span) -> Checked<Place> {
        let element = self.pointee(pointer.clone(), None, span)?;
        let bytes = self.size_of(&element.ty)?;
        let ty = Kind::Array(Rc::new(element.ty.clone()), Some(PARTS as u32)).into();
        if let Root::Object(object) = element.root
            && element.offset + PARTS as u32 * bytes <= self.objects[object].bytes
        {
            return Ok(Place { ty, ..element });
        }
        self.may_emit()?;
        let pointer = self.registers(pointer)?;
        Ok(Place::new(ty, Root::Pointee { pointer, count: None, element_bytes: bytes }, span))
    }
}
