//! From a type's syntax to the type, and from a type to its spelling.

use std::rc::Rc;

use super::Lowering;
use super::scope::{Filling, Meaning};
use super::types::{Kind, Type};
use crate::kernel::c::ast::{Expression, TypeSyntax, Variable};
use crate::kernel::c::limits::MOST_TYPE_BYTES;
use crate::kernel::c::token::{Checked, fault};
use crate::kernel::program::Emit;
use crate::text::format_count;

/// Templates of templates can have names of exponential length.
const DEEPEST_SPELT: usize = 4;

impl<'a> Lowering<'a> {
    pub(super) fn type_of(&mut self, syntax: &'a TypeSyntax) -> Checked<Type> {
        self.nested(|it| {
            Ok(match syntax {
                TypeSyntax::Void => Kind::Void.into(),
                TypeSyntax::Auto => Kind::Auto.into(),
                TypeSyntax::Function => Kind::Function.into(),
                TypeSyntax::Scalar(scalar) => (*scalar).into(),
                TypeSyntax::Const(inner) => it.type_of(inner)?.with_const(true),
                TypeSyntax::Volatile(inner) => it.type_of(inner)?.with_volatile(true),
                TypeSyntax::Pointer(inner) => {
                    it.type_of(inner)?.without_reference().clone().pointer()
                }
                TypeSyntax::Reference(inner, takes_values) => match it.type_of(inner)? {
                    ty @ Type { kind: Kind::Reference(_, _) | Kind::Function, .. } => ty,
                    ty => Kind::Reference(Rc::new(ty), *takes_values).into(),
                },
                TypeSyntax::TypeOf(expression) => it.probe(|it| it.operand(expression))?.ty(),
                TypeSyntax::Array(element, length) => it.array_type(element, length.as_ref())?,
                TypeSyntax::Named(path) => match it.meaning(path)? {
                    Meaning::Type(ty) => ty,
                    Meaning::Template(_) => return Err(it.needs_template_arguments(path.last())),
                    _ => {
                        return Err(fault(
                            path.span,
                            format!("`{}` is not a type", path.last().name),
                        ));
                    }
                },
            })
        })
    }

    fn array_type(
        &mut self,
        element: &'a TypeSyntax,
        length: Option<&'a Expression>,
    ) -> Checked<Type> {
        let element = self.type_of(element)?;
        let bytes = self.size_of(&element)?;
        let Some(length) = length else { return Ok(Kind::Array(Rc::new(element), None).into()) };
        let count = self
            .constant_integer(length, "an array's length")
            .map_err(|error| self.in_array_length(error))?;
        if count < 1 {
            return Err(fault(
                length.span,
                format!("an array's length must be at least 1, and this is {count}"),
            ));
        }
        if count * i128::from(bytes) > MOST_TYPE_BYTES.into() {
            return Err(fault(
                length.span,
                format!("an array of {} elements is too large", format_count(count as u64)),
            ));
        }
        Ok(Kind::Array(Rc::new(element), Some(count as u32)).into())
    }

    pub(super) fn declared_type(&mut self, variable: &'a Variable) -> Checked<Type> {
        let ty = self.type_of(&variable.ty)?;
        Ok(ty.with_const(ty.is_const || variable.specifiers.is_constexpr))
    }

    pub(super) fn size_of(&mut self, ty: &Type) -> Checked<u32> {
        Ok(match &ty.kind {
            Kind::Scalar(scalar) | Kind::Enum(_, scalar) => scalar.bytes().into(),
            Kind::Pointer(_) | Kind::Null => 8,
            Kind::Callable(_) => 4,
            Kind::Record(record) => self.layout(*record)?.bytes,
            Kind::Array(element, Some(length)) => self.size_of(element)? * length,
            Kind::Array(_, None) => return Err(self.refusal("this array needs a length".into())),
            Kind::Reference(_, _) => {
                return Err(self
                    .refusal("hwtutor does not keep a reference in a struct or an array".into())
                    .advise("Use a pointer."));
            }
            Kind::Function => {
                return Err(
                    self.refusal("hwtutor does not keep a pointer to a function in memory".into())
                );
            }
            Kind::Void | Kind::Auto => {
                return Err(self.refusal(format!("`{}` has no size", self.spell(ty))));
            }
        })
    }

    pub(super) fn alignment_of(&mut self, ty: &Type) -> Checked<u32> {
        match &ty.kind {
            Kind::Record(record) => Ok(self.layout(*record)?.alignment),
            Kind::Array(element, _) => self.alignment_of(element),
            _ => self.size_of(ty),
        }
    }

    pub(super) fn spell(&self, ty: &Type) -> String {
        self.spell_within(ty, DEEPEST_SPELT)
    }

    fn spell_within(&self, ty: &Type, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "...".to_owned() };
        let name = match &ty.kind {
            Kind::Pointer(target) => return format!("{}*", self.spell_within(target, depth)),
            Kind::Reference(target, _) => return format!("{}&", self.spell_within(target, depth)),
            Kind::Array(..) => {
                let (mut element, mut brackets) = (ty, String::new());
                while let Kind::Array(inner, length) = &element.kind {
                    brackets += &format!("[{}]", length.map_or(String::new(), |it| it.to_string()));
                    element = inner;
                }
                return self.spell_within(element, depth) + &brackets;
            }
            Kind::Void => "void".to_owned(),
            Kind::Auto => "auto".to_owned(),
            Kind::Null => "nullptr_t".to_owned(),
            Kind::Function | Kind::Callable(_) => "function".to_owned(),
            Kind::Scalar(scalar) => scalar.c_name().to_owned(),
            Kind::Enum(index, _) => tag(&self.enums[*index].definition.name, "enum"),
            Kind::Record(record) => {
                let record = &self.records[*record];
                let filling = |filling: &Filling| match filling {
                    Filling::Type(ty) => self.spell_within(ty, depth),
                    Filling::Value(value) => {
                        value.integer().map_or("...".into(), |it| it.to_string())
                    }
                };
                match Vec::from_iter(record.fillings.iter().take(8).map(filling)).join(", ") {
                    list if list.is_empty() => tag(&record.primary.name, "struct"),
                    list => format!("{}<{list}>", record.primary.name),
                }
            }
        };
        if ty.is_const { format!("const {name}") } else { name }
    }
}

/// The parser makes up a name for a type that has none.
fn tag(name: &str, otherwise: &str) -> String {
    if name.starts_with("nameless ") { otherwise } else { name }.to_owned()
}
