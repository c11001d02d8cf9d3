//! Making objects, and the declarations inside a function.

use std::rc::Rc;

use super::scope::{Declared, Meaning};
use super::types::{Kind, Type};
use super::values::{Argument, Data, Home, Object, Operand, Place, Root, Value};
use super::{Lowering, Mode};
use crate::kernel::Language;
use crate::kernel::c::ast::{Declaration, DeclarationKind, Initialiser, Variable};
use crate::kernel::c::token::{Checked, Name, Span, fault};
use crate::kernel::program::{Local, Space};

impl<'a> Lowering<'a> {
    pub(super) fn object(
        &mut self,
        name: &Name,
        span: Span,
        ty: Type,
        bytes: u32,
        home: Home,
    ) -> Place {
        self.objects.push(Object {
            name: name.clone(),
            ty: ty.clone(),
            bytes,
            home,
            span,
            shown: None,
            unset_within: None,
        });
        Place::new(ty, Root::Object(self.objects.len() - 1), span)
    }

    /// One of the thread's own, which starts as `value`.
    pub(super) fn variable(
        &mut self,
        name: &Name,
        span: Span,
        value: Value,
        is_const: bool,
    ) -> Checked<Place> {
        let (ty, bytes) = (value.ty.with_const(is_const), self.size_of(&value.ty)?);
        let home = match &value.data {
            Data::Known(words) if is_const || self.mode == Mode::Folding => {
                Home::Known(words.clone())
            }
            _ => Home::Registers(self.registers(&value).and_then(|from| self.snapshot(from))?),
        };
        Ok(self.object(name, span, ty, bytes, home))
    }

    /// Outside the library, it is never a constant, whatever it is given.
    pub(super) fn parameter(
        &mut self,
        name: &Name,
        span: Span,
        value: Value,
        is_const: bool,
    ) -> Checked<Place> {
        let place = self.variable(name, span, value, is_const && self.scope.is_library)?;
        let object = self.objects.len() - 1;
        self.make_visible(object);
        self.activation().unshown.push(object);
        Ok(Place { ty: place.ty.with_const(is_const), ..place })
    }

    /// Findings and buffers go by name, so a second variable of one name is numbered.
    pub(super) fn memory(
        &mut self,
        name: &Name,
        span: Span,
        ty: Type,
        space: Space,
    ) -> Checked<Place> {
        let bytes = if matches!(ty.kind, Kind::Array(_, None)) { 0 } else { self.size_of(&ty)? };
        self.spend(self.objects.len() / 64)?;
        let in_memory = self.objects.iter().filter(|it| matches!(it.home, Home::Memory { .. }));
        let name = match in_memory.filter(|it| it.name.split(' ').next() == Some(name)).count() {
            0 => name.clone(),
            earlier => format!("{name} ({})", earlier + 1).into(),
        };
        Ok(self.object(&name, span, ty, bytes, Home::Memory { space, region: None }))
    }

    pub(super) fn is_in_memory(&self, place: &Place) -> bool {
        matches!(place.root, Root::Object(object) if matches!(self.objects[object].home, Home::Memory { .. }))
    }

    pub(super) fn shared_variable(
        &mut self,
        declaration: &'a Declaration,
        variable: &'a Variable,
    ) -> Checked<Place> {
        let Declaration { name, span, .. } = declaration;
        if variable.initialiser.is_some() {
            let error = fault(*span, "a `__shared__` variable cannot be given a starting value");
            return Err(error.advise("Have the threads set it, and then call `__syncthreads()`."));
        }
        let ty = self.type_of(&variable.ty).map_err(|error| self.in_shared_length(error, name))?;
        match (&ty.kind, variable.specifiers.is_extern) {
            (Kind::Array(_, None), false) => {
                let advice = format!(
                    "Give it a constant length, or declare it `extern __shared__` so that the launch sizes `{name}`."
                );
                Err(fault(*span, "this array needs a length").advise(advice))
            }
            (_, false) => self.memory(name, *span, ty, Space::Workgroup),
            (Kind::Array(_, None), true) => {
                let object = match self.tables.dynamic_shared {
                    Some(object) => object,
                    None => self
                        .memory(name, *span, ty.clone(), Space::Workgroup)
                        .map(|_| self.objects.len() - 1)?,
                };
                self.tables.dynamic_shared = Some(object);
                self.objects[object].bytes = self.setting.shared_bytes;
                Ok(Place::new(ty, Root::Object(object), *span))
            }
            (_, true) => Err(fault(
                *span,
                "`extern __shared__` is for an array with empty brackets, which the launch sizes",
            )),
        }
    }

    pub(super) fn declare(&mut self, declaration: &'a Declaration) -> Checked {
        let Declaration { name, span, kind, .. } = declaration;
        let meaning = match kind {
            // A prototype, of a function that is found outside.
            DeclarationKind::Function(_) => return Ok(()),
            DeclarationKind::Variable(variable) => {
                if let Some(Meaning::Place(earlier)) = self.scope.own(name) {
                    let error = fault(*span, format!("`{name}` is declared twice in one block"));
                    return Err(error
                        .also(earlier.span, "first here")
                        .advise("To change its value, leave out the type."));
                }
                Meaning::Place(Place { span: *span, ..self.local(declaration, variable)? })
            }
            _ => self.meaning_of(&Declared { declaration, scope: self.scope.clone() })?,
        };
        self.define(name, meaning);
        Ok(())
    }

    fn local(&mut self, declaration: &'a Declaration, variable: &'a Variable) -> Checked<Place> {
        let (Declaration { name, span, .. }, specifiers) = (declaration, &variable.specifiers);
        if specifiers.is_shared || specifiers.is_static {
            return self.static_variable(declaration, variable);
        }
        if specifiers.is_constant || specifiers.is_kernel {
            return Err(fault(*span, format!("`{name}` must be declared outside any function")));
        }
        let ty = self.declared_type(variable)?;
        let value = match (&variable.initialiser, &ty.kind) {
            (Some(Initialiser::Value(given)), Kind::Reference(_, _)) => {
                return self.target(given).and_then(|it| self.bound(it, &ty));
            }
            (Some(Initialiser::Arguments(given)), Kind::Reference(_, _)) if given.len() == 1 => {
                return self.argument(&given[0]).and_then(|it| self.bound(it, &ty));
            }
            (Some(initialiser), _) if specifiers.is_constexpr => {
                let routine = self.routine();
                let error = || {
                    fault(
                        *span,
                        format!(
                            "`{name}` is `constexpr`, but is not known until the {routine} runs"
                        ),
                    )
                    .advise("Make it `const`.")
                };
                self.fold(|it| it.initial_value(&ty, initialiser))?.ok_or_else(error)?
            }
            (Some(initialiser), _) => self.initial_value(&ty, initialiser)?,
            (None, _)
                if ty.is_reference() || ty.has_auto() || (ty.is_const && ty.record().is_none()) =>
            {
                return Err(fault(*span, format!("`{name}` needs a value where it is declared")));
            }
            (None, _) if self.needs_setting_up(&ty)? => {
                self.value_of_list(&ty, Vec::new(), *span)?
            }
            (None, _) => self.junk(&ty)?,
        };
        let has_no_value = variable.initialiser.is_none() && !self.needs_setting_up(&ty)?;
        let is_unset = has_no_value && ty.record().is_none();
        let place = self.variable(name, *span, value, ty.is_const)?;
        let object = self.objects.len() - 1;
        if has_no_value
            && !self.scope.is_library
            && let Home::Registers(registers) = self.objects[object].home
        {
            self.builder.program.unset_variables.insert(registers.first);
        }
        self.objects[object].unset_within = is_unset.then_some(self.nesting());
        self.list_local(object)?;
        self.make_visible(object);
        self.show(object)?;
        Ok(place)
    }

    /// So that the CPU's model can name it, and notice a read before it is set.
    fn list_local(&mut self, object: usize) -> Checked {
        let Object { name, ty, span, home: Home::Registers(registers), .. } = &self.objects[object]
        else {
            return Ok(());
        };
        if self.unit.language() != Language::C || self.mode != Mode::Emitting {
            return Ok(());
        }
        let (name, ty, line) = (name.to_string(), ty.clone(), self.line(*span));
        let registers = registers.range();
        let layout = self.buffer_layout(&ty)?;
        self.builder.program.locals.push(Local { name, line, registers, layout });
        Ok(())
    }

    /// A variable or a reference of type `ty` that stands for `given`.
    pub(super) fn bound(&mut self, given: Argument, ty: &Type) -> Checked<Place> {
        let span = given.span;
        match self.passed(given, ty)? {
            Operand::Place(place) => Ok(place),
            value => self
                .value_of(value.at(span))
                .and_then(|value| self.variable(&"".into(), span, value, ty.is_const)),
        }
    }

    fn static_variable(
        &mut self,
        declaration: &'a Declaration,
        variable: &'a Variable,
    ) -> Checked<Place> {
        let instance = self.activation().instance.clone();
        let mut known = self.tables.statics.iter();
        if let Some((.., place)) =
            known.find(|it| std::ptr::eq(it.0, declaration) && it.1.is_same_as(&instance))
        {
            return Ok(place.clone());
        }
        let place = self.global(declaration, variable)?;
        self.tables.statics.push((declaration, instance, place.clone()));
        Ok(place)
    }

    /// The type of a buffer that a pointer to `element` is given.
    pub(super) fn unsized_array(element: &Type) -> Type {
        Kind::Array(Rc::new(element.clone()), None).into()
    }
}
