//! The value that a variable starts with: from a list, a constructor, or nothing.

use std::collections::VecDeque;
use std::rc::Rc;

use super::scope::{Declared, Overloads, Scope};
use super::tables::RecordField;
use super::types::{Kind, Type};
use super::values::{Argument, Operand, Place, Value, to_bytes, to_words};
use super::{Lowering, Mode};
use crate::kernel::MOST_THREAD_BYTES;
use crate::kernel::c::ast::{CONSTRUCTOR, Initialiser, Path};
use crate::kernel::c::token::{Checked, Name, Span, fault};
use crate::kernel::program::{JUNK, ScalarType, Selector};
use crate::text::{format_bytes, format_count};

pub(super) type Items = VecDeque<(Option<Name>, Argument)>;
/// Values, each with its offset in the whole.
pub(super) type Parts = Vec<(u32, Value)>;

impl<'a> Lowering<'a> {
    /// Its type is `ty` with any `auto` or missing length settled.
    pub(super) fn initial_value(
        &mut self,
        ty: &Type,
        initialiser: &'a Initialiser,
    ) -> Checked<Value> {
        match initialiser {
            Initialiser::Arguments(arguments) => {
                self.arguments(arguments).and_then(|all| self.made_from(ty, all, self.span))
            }
            Initialiser::Value(expression) => {
                let argument = self.argument(expression)?;
                match (&ty.kind, &argument.operand) {
                    (Kind::Array(..), Operand::Place(_)) if is_text(ty, &argument) => {
                        self.value_of_list(ty, vec![(None, argument)], expression.span)
                    }
                    (Kind::Array(..), Operand::Place(_) | Operand::Value(_)) => {
                        let error = fault(expression.span, "an array starts from a list in braces");
                        Err(error.advise("Write `= {1, 2, 3}`, or `= {0}` for all zeros."))
                    }
                    _ => self.converted(argument, ty),
                }
            }
        }
    }

    /// `T(...)` or `T{...}`.
    pub(super) fn made_of(
        &mut self,
        ty: &Type,
        initialiser: &'a Initialiser,
        span: Span,
    ) -> Checked<Value> {
        match initialiser {
            Initialiser::Arguments(arguments) => {
                self.arguments(arguments).and_then(|all| self.made_from(ty, all, span))
            }
            Initialiser::Value(_) => self.initial_value(ty, initialiser),
        }
    }

    pub(super) fn made_from(
        &mut self,
        ty: &Type,
        mut arguments: Vec<Argument>,
        span: Span,
    ) -> Checked<Value> {
        if arguments.len() == 1 {
            return self.cast(arguments.remove(0), ty);
        }
        self.value_of_list(&ty.plain(), arguments.into_iter().map(|it| (None, it)).collect(), span)
    }

    pub(super) fn value_of_list(
        &mut self,
        ty: &Type,
        items: Vec<(Option<Name>, Argument)>,
        span: Span,
    ) -> Checked<Value> {
        let is_copy = matches!(&items[..], [(None, only)] if ty.record().is_some() && only.operand.ty().plain() == ty.plain());
        if !is_copy && self.has_constructor(ty)? {
            // Empty brackets give zeros where the default constructor does nothing.
            if items.is_empty() && !self.needs_setting_up(ty)? {
                return self.assembled(ty.plain(), Parts::new(), span);
            }
            return self.constructed(ty, items.into_iter().map(|it| it.1).collect(), span);
        }
        let (mut items, mut parts, mut ty) = (Items::from(items), Parts::new(), ty.plain());
        if is_copy || !self.is_aggregate(&ty)? {
            self.add_part(&ty, 0, &mut items, &mut parts, span)?;
        } else if self.is_c() && items.iter().any(|it| it.0.is_some()) {
            let length = self.add_designated(&ty, &mut items, &mut parts)?;
            if let Kind::Array(element, None) = ty.kind.clone() {
                ty = Kind::Array(element, Some(length)).into();
            }
        } else if let Kind::Array(element, None) = ty.kind.clone() {
            let length = self.add_elements(&element, None, 0, &mut items, &mut parts, span)?;
            ty = Kind::Array(element, Some(length.max(1))).into();
        } else {
            self.add_members(&ty, 0, &mut items, &mut parts, span)?;
        }
        if let Some((_, extra)) = items.front() {
            return Err(fault(
                extra.span,
                format!("this is one value more than a `{}` holds", self.spell(&ty)),
            ));
        }
        self.assembled(ty, parts, span)
    }

    fn has_constructor(&mut self, ty: &Type) -> Checked<bool> {
        ty.record().map_or(Ok(false), |record| Ok(self.layout(record)?.has_constructor))
    }

    fn is_aggregate(&mut self, ty: &Type) -> Checked<bool> {
        Ok(matches!(ty.kind, Kind::Array(..) | Kind::Record(_)) && !self.has_constructor(ty)?)
    }

    /// Takes what it needs of `items`, since inner braces may be left out.
    pub(super) fn add_part(
        &mut self,
        ty: &Type,
        offset: u32,
        items: &mut Items,
        parts: &mut Parts,
        span: Span,
    ) -> Checked {
        self.spend(1)?;
        let Some((_, next)) = items.front() else {
            if self.needs_setting_up(ty)? {
                parts.push((offset, self.nested(|it| it.value_of_list(ty, Vec::new(), span))?));
            }
            return Ok(());
        };
        let is_whole = matches!(next.operand, Operand::List(_))
            || (ty.record().is_some() && next.operand.ty().plain() == ty.plain());
        if !is_whole && self.is_aggregate(ty)? {
            return self.nested(|it| it.add_members(ty, offset, items, parts, span));
        }
        if let Some((_, item)) = items.pop_front() {
            parts.push((offset, self.converted(item, ty)?));
        }
        Ok(())
    }

    fn add_members(
        &mut self,
        ty: &Type,
        offset: u32,
        items: &mut Items,
        parts: &mut Parts,
        span: Span,
    ) -> Checked {
        let record = match &ty.kind {
            Kind::Array(element, length) => {
                return self.add_elements(element, *length, offset, items, parts, span).map(drop);
            }
            _ => ty.record().unwrap_or_default(),
        };
        let (layout, scope) = (self.layout(record)?, self.records[record].scope.clone());
        for field in &layout.fields {
            let is_given = items
                .front()
                .is_some_and(|(name, _)| name.as_ref().is_none_or(|name| *name == field.name));
            let offset = offset + field.offset;
            if is_given {
                items[0].0 = None;
                self.add_part(&field.ty, offset, items, parts, span)?;
                if layout.is_union {
                    break;
                }
            } else if let Some(default) = field.initialiser {
                parts.push((
                    offset,
                    self.within(&scope, |it| it.initial_value(&field.ty, default))?,
                ));
            } else {
                self.add_part(&field.ty, offset, &mut Items::new(), parts, span)?;
            }
        }
        Ok(())
    }

    /// Gives how many elements it reached.
    fn add_elements(
        &mut self,
        element: &Type,
        length: Option<u32>,
        offset: u32,
        items: &mut Items,
        parts: &mut Parts,
        span: Span,
    ) -> Checked<u32> {
        let array: Type = Kind::Array(Rc::new(element.clone()), length).into();
        if let Some((_, Argument { operand: Operand::Place(text), span })) =
            items.pop_front_if(|it| is_text(&array, &it.1))
        {
            let bytes = self.size_of(&text.ty)?;
            if length.is_some_and(|length| length < bytes) {
                return Err(fault(
                    span,
                    "this text, with the zero that ends it, is too long for the array",
                ));
            }
            parts.push((offset, self.read(&text)?));
            return Ok(bytes);
        }
        let (stride, fills_the_rest) =
            (self.size_of(element)?, length.is_some() && self.needs_setting_up(element)?);
        let mut count = 0;
        while count < length.unwrap_or(u32::MAX) && (fills_the_rest || !items.is_empty()) {
            self.check_room(u64::from(count + 1) * u64::from(stride), span)?;
            self.add_part(element, offset + count * stride, items, parts, span)?;
            count += 1;
        }
        Ok(count)
    }

    /// Zeros, with the parts over them.
    fn assembled(&mut self, ty: Type, parts: Parts, span: Span) -> Checked<Value> {
        if let [(_, only)] = &parts[..]
            && only.ty == ty
        {
            return Ok(only.clone());
        }
        let bytes = self.size_of(&ty)?;
        self.check_room(bytes.into(), span)?;
        self.spend(bytes as usize / 256)?;
        let mut image = vec![0; bytes as usize];
        for (offset, part) in &parts {
            if let (Some(words), false) = (part.words(), self.is_empty(&part.ty)?) {
                let size = self.size_of(&part.ty)? as usize;
                image[*offset as usize..][..size].copy_from_slice(&to_bytes(words)[..size]);
            }
        }
        let known = Value::known(ty, &to_words(&image));
        if parts.iter().all(|(_, part)| part.words().is_some()) {
            return Ok(known);
        }
        let whole = self.variable(&"".into(), span, known, false)?;
        for (offset, part) in parts.iter().filter(|(_, part)| part.words().is_none()) {
            self.write(&whole.part(&part.ty, *offset, None), part)?;
        }
        self.read(&whole)
    }

    pub(super) fn check_room(&self, bytes: u64, span: Span) -> Checked {
        if bytes <= MOST_THREAD_BYTES {
            return Ok(());
        }
        let (bytes, most) = (format_count(bytes), format_bytes(MOST_THREAD_BYTES as f64));
        let error = fault(
            self.visible(span),
            format!("this value needs {bytes} bytes, and the limit is {most}"),
        );
        Err(error.advise(self.in_words(
            "Make a large array `static`, and let it start as zeros.",
            "Keep a large array in global memory, and pass a pointer to it.",
        )))
    }

    /// What memory that nothing has set holds.
    pub(super) fn junk(&mut self, ty: &Type) -> Checked<Value> {
        let bytes = self.size_of(ty)?;
        self.check_room(bytes.into(), self.span)?;
        self.spend(bytes as usize / 256)?;
        let byte = if ty.scalar() == Some(ScalarType::Bool) { 1 } else { JUNK as u8 };
        Ok(Value::known(ty.plain(), &to_words(&vec![byte; bytes as usize])))
    }

    pub(super) fn constructed(
        &mut self,
        ty: &Type,
        arguments: Vec<Argument>,
        span: Span,
    ) -> Checked<Value> {
        let constructors = self.members_named(ty.record().unwrap_or_default(), CONSTRUCTOR);
        let is_constant = |it: &Declared| {
            it.scope.is_library
                || it.declaration.function().is_some_and(|it| it.specifiers.is_constexpr)
        };
        let is_foldable = self.mode == Mode::Emitting
            && constructors.iter().any(is_constant)
            && arguments.iter().all(|it| self.is_constant(&it.operand));
        let construct = |it: &mut Self| {
            let blank = it.junk(ty)?;
            let object = it.variable(&"".into(), span, blank, false)?;
            let overloads =
                Overloads { object: Some(object.clone()), ..Overloads::of(constructors.clone()) };
            it.call_overloads(overloads, arguments.clone(), span)?;
            it.read(&object)
        };
        match is_foldable {
            true if let Some(value) = self.try_to_fold(construct) => Ok(value),
            _ => construct(self),
        }
    }

    /// What a constructor does before its body.
    pub(super) fn set_up_members(
        &mut self,
        object: &Place,
        listed: &'a [(Path, Initialiser)],
    ) -> Checked {
        let record = object.ty.record().unwrap_or_default();
        if let [(path, initialiser)] = listed
            && path.last().name == self.records[record].primary.name
        {
            let value = self.made_of(&object.ty, initialiser, path.span)?;
            return self.write(object, &value);
        }
        let layout = self.layout(record)?;
        let name_of = |it: &Self, field: &RecordField| match field.ty.record() {
            Some(base) if field.name.is_empty() => it.records[base].primary.name.clone(),
            _ => field.name.clone(),
        };
        let names: Vec<Name> = layout.fields.iter().map(|field| name_of(self, field)).collect();
        if let Some((path, _)) = listed.iter().find(|(path, _)| !names.contains(&path.last().name))
        {
            return Err(self.no_such_member(record, path.last()));
        }
        let defaults = Rc::new(Scope {
            this: Some(object.clone()),
            ..Scope::inside(&self.records[record].scope)
        });
        for (field, name) in layout.fields.iter().zip(names) {
            let value =
                match (listed.iter().find(|(path, _)| path.last().name == name), field.initialiser)
                {
                    (Some((_, initialiser)), _) => self.initial_value(&field.ty, initialiser)?,
                    (None, Some(default)) => {
                        self.within(&defaults, |it| it.initial_value(&field.ty, default))?
                    }
                    _ if self.needs_setting_up(&field.ty)? => {
                        self.value_of_list(&field.ty, Vec::new(), object.span)?
                    }
                    _ => continue,
                };
            self.write(
                &object.part(&field.ty, field.offset, Some(Selector::Member(name.to_string()))),
                &value,
            )?;
        }
        Ok(())
    }
}

/// Whether an array of characters is being given text in quotes.
fn is_text(array: &Type, given: &Argument) -> bool {
    let is_of_bytes = |ty: &Type| matches!(&ty.kind, Kind::Array(element, _) if element.scalar().is_some_and(|it| it.bytes() == 1));
    is_of_bytes(array) && is_of_bytes(&given.operand.ty()) && given.operand.ty().is_const
}
