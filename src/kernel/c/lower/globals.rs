//! Declarations outside functions, each worked out when it is first used.

use std::rc::Rc;

use super::Lowering;
use super::scope::{Declared, Meaning, Overloads, Scope};
use super::tables::EnumInstance;
use super::types::{Kind, Type};
use super::values::{Home, Place, Value};
use crate::kernel::c::ast::{Declaration, DeclarationKind, Enum, Initialiser, Variable};
use crate::kernel::c::token::{Checked, Origin, fault};
use crate::kernel::program::{Action, BuiltIn, Emit, ScalarType, Space};

impl<'a> Lowering<'a> {
    pub(super) fn meaning_of(&mut self, declared: &Declared<'a>) -> Checked<Meaning<'a>> {
        let Declared { declaration, scope } = declared;
        if declaration.template.is_some() {
            return Ok(Meaning::Template(declared.clone()));
        }
        let key = (std::ptr::from_ref(*declaration).addr(), Rc::as_ptr(scope).addr());
        match self.tables.meanings.get(&key) {
            Some((_, Some(known))) => return Ok(known.clone()),
            Some(_) => {
                return Err(fault(
                    declaration.span,
                    format!("`{}` is defined in terms of itself", declaration.name),
                ));
            }
            None => self.tables.meanings.insert(key, (scope.clone(), None)),
        };
        let meaning = self.within(scope, |it| it.work_out(declaration));
        match &meaning {
            Ok(meaning) => self.tables.meanings.insert(key, (scope.clone(), Some(meaning.clone()))),
            Err(_) => self.tables.meanings.remove(&key),
        };
        meaning
    }

    /// In the present scope, which has the parameters of any template.
    pub(super) fn work_out(&mut self, declaration: &'a Declaration) -> Checked<Meaning<'a>> {
        let declared = Declared { declaration, scope: self.scope.clone() };
        Ok(match &declaration.kind {
            DeclarationKind::Variable(variable) => {
                Meaning::Place(self.global(declaration, variable)?)
            }
            DeclarationKind::Function(_) => Meaning::Overloads(Overloads::of(vec![declared])),
            DeclarationKind::Record(_) => Meaning::Type(self.record_type(&declared, Vec::new())?),
            DeclarationKind::Alias(ty) => Meaning::Type(self.type_of(ty)?),
            DeclarationKind::Enum(definition) => {
                let index = self.enumeration(definition)?;
                Meaning::Type(Kind::Enum(index, self.enums[index].base).into())
            }
            DeclarationKind::Enumerator(definition) => {
                let index = self.enumeration(definition)?;
                let found =
                    self.enums[index].enumerators.iter().find(|it| it.0 == declaration.name);
                let too_soon =
                    || fault(declaration.span, format!("`{}` has no value yet", declaration.name));
                Meaning::Value(found.ok_or_else(too_soon)?.1.clone())
            }
            DeclarationKind::StaticAssert(test, message) => {
                let holds = self.constant(
                    test,
                    Some(&ScalarType::Bool.into()),
                    "the test of a `static_assert`",
                )?;
                if holds.integer() == Some(0) && self.scope.is_library {
                    return Err(fault(declaration.span, message));
                } else if holds.integer() == Some(0) {
                    let reason =
                        if message.is_empty() { String::new() } else { format!(": {message}") };
                    return Err(fault(
                        declaration.span,
                        format!("this `static_assert` fails{reason}"),
                    ));
                }
                Meaning::Value(holds)
            }
            DeclarationKind::Unreadable(error, _) => return Err(error.clone()),
        })
    }

    fn enumeration(&mut self, definition: &'a Enum) -> Checked<usize> {
        let is_it = |it: &EnumInstance<'a>| {
            std::ptr::eq(it.definition, definition) && Rc::ptr_eq(&it.home, &self.scope)
        };
        if let Some(known) = self.enums.iter().position(is_it) {
            return Ok(known);
        }
        let base = match &definition.base {
            Some(ty) => Some(self.type_of(ty)?).filter(Type::is_integer).and_then(|ty| ty.scalar()),
            None => None,
        };
        let mut numbers = Vec::new();
        self.within(&Rc::new(Scope::inside(&self.scope)), |it| {
            for (name, given) in &definition.enumerators {
                let number = match given {
                    Some(given) => it.constant_integer(given, "an enumerator's value")?,
                    None => numbers.last().map_or(0, |last| last + 1),
                };
                numbers.push(number);
                it.define(name, Meaning::Value(Value::number(narrowest(&[number]), number as u64)));
            }
            Ok(())
        })?;
        let (index, base) = (self.enums.len(), base.unwrap_or_else(|| narrowest(&numbers)));
        let mut enumerators = Vec::new();
        for ((name, _), number) in definition.enumerators.iter().zip(numbers) {
            let value = self.scalar_as(Value::number(ScalarType::I64, number as u64), base)?;
            enumerators.push((name.clone(), value.retyped(Kind::Enum(index, base))));
        }
        self.enums.push(EnumInstance { definition, home: self.scope.clone(), base, enumerators });
        Ok(index)
    }

    /// A variable that all threads share, or a constant.
    pub(super) fn global(
        &mut self,
        declaration: &'a Declaration,
        variable: &'a Variable,
    ) -> Checked<Place> {
        let (Declaration { name, span, .. }, specifiers) = (declaration, &variable.specifiers);
        if specifiers.is_shared {
            return self.shared_variable(declaration, variable);
        }
        let is_on_device = self.is_c()
            || specifiers.is_device
            || specifiers.is_constant
            || (specifiers.is_static && self.is_in_function());
        let declared = self.declared_type(variable)?;
        if specifiers.is_extern && span.origin == Origin::Library {
            return self.built_in(declaration, declared);
        }
        if !declared.is_const && !is_on_device {
            let error = fault(
                self.span,
                format!("`{name}` is in the host's memory, which a kernel cannot reach"),
            );
            let advice = "Pass it as a parameter, make it `const`, or declare it `__device__`.";
            return Err(error.also(*span, "declared here").advise(advice));
        }
        let mut start = None;
        // It may be far larger than any value that a thread can hold.
        let is_cleared = |it: &Initialiser| {
            is_on_device && matches!(declared.kind, Kind::Array(_, Some(_))) && it.is_all_zeros()
        };
        if let Some(initialiser) = variable.initialiser.as_ref().filter(|it| !is_cleared(it)) {
            start = self.fold(|it| it.initial_value(&declared, initialiser))?;
            if start.is_none() && self.is_c() {
                let error = fault(
                    *span,
                    format!("`{name}` outlives a call, so it must start as a constant"),
                );
                return Err(error.advise("Give it a constant, and assign to it inside a function."));
            } else if start.is_none() {
                let error = fault(*span, format!("`{name}` is not known until the host runs"));
                return Err(error
                    .advise("Give it a constant value, or pass it to the kernel as a parameter."));
            }
        }
        let ty = start.as_ref().map_or(declared.clone(), |value| {
            value.ty.qualified(declared.is_const, declared.is_volatile)
        });
        let is_table = matches!(ty.kind, Kind::Array(..))
            && (self.is_c() || specifiers.is_device || specifiers.is_constant);
        if is_on_device && self.holds_a_pointer(&ty)? {
            // A buffer holds no pointers. One that only the host can aim is given by the launch.
            let is_aimed = start
                .as_ref()
                .and_then(Value::words)
                .is_some_and(|it| it.iter().any(|word| *word != 0));
            let value = match start.filter(|_| is_aimed) {
                Some(value) => value,
                None => self.input(name, *span, &ty, true)?,
            };
            if !ty.is_const {
                self.tables.fixed_pointers.push(self.objects.len());
            }
            return self.variable(name, *span, value, true);
        }
        match start {
            Some(value)
                if !is_on_device
                    && matches!(ty.kind, Kind::Array(..))
                    && !self.scope.is_library =>
            {
                self.tables.host_arrays.push(self.objects.len());
                self.variable(name, *span, value, true)
            }
            Some(value) if ty.is_const && !is_table => self.variable(name, *span, value, true),
            None if !is_on_device => {
                Err(fault(*span, format!("the constant `{name}` has no value")))
            }
            start => {
                let space = if specifiers.is_constant { Space::Uniform } else { Space::Storage };
                let place = self.memory(name, *span, ty, space)?;
                let words = start.as_ref().and_then(Value::words).unwrap_or_default();
                self.tables.initial_values.insert(self.objects.len() - 1, words.into());
                Ok(place)
            }
        }
    }

    /// Whether the present scope is a block's, and not a namespace's or a struct's.
    fn is_in_function(&self) -> bool {
        self.scope.record.is_none() && self.scope.parent.is_some()
    }

    /// `threadIdx` and the like.
    fn built_in(&mut self, declaration: &Declaration, ty: Type) -> Checked<Place> {
        let which = match &*declaration.name {
            "threadIdx" => Some(BuiltIn::LocalInvocationId),
            "blockIdx" => Some(BuiltIn::WorkGroupId),
            "blockDim" => Some(BuiltIn::WorkGroupSize),
            "gridDim" => Some(BuiltIn::NumWorkGroups),
            "__thread_rank" => Some(BuiltIn::LocalInvocationIndex),
            _ => None,
        };
        let bytes = self.size_of(&ty)?;
        // `warpSize` is always 32, but like the others it is no constant to nvcc.
        let out = if which.is_some() { self.allocate(bytes as usize / 4)? } else { self.word(32)? };
        self.prologue.extend(which.map(|which| Action::BuiltIn { which, out }));
        Ok(self.object(&declaration.name, declaration.span, ty, bytes, Home::Registers(out)))
    }
}

/// The first type from `int` on that holds them all.
fn narrowest(numbers: &[i128]) -> ScalarType {
    let holds_all =
        |ty: &ScalarType| numbers.iter().all(|it| (ty.range().0..=ty.range().1).contains(it));
    [ScalarType::I32, ScalarType::U32, ScalarType::I64]
        .into_iter()
        .find(holds_all)
        .unwrap_or(ScalarType::U64)
}
