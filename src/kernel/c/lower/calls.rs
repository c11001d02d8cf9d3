//! Calls: what is called, and how its arguments are passed.

use super::deduction::without_auto;
use super::scope::{Instance, Meaning, Overloads};
use super::types::{Kind, Type};
use super::values::{Argument, Home, Operand, Place, Root, Value};
use super::{Lowering, Mode};
use crate::kernel::c::ast::{Body, CONSTRUCTOR, Expression, ExpressionKind, Path};
use crate::kernel::c::token::{Checked, Origin, Span, fault};

/// They are run for the sake of older books.
const RETIRED: [&str; 7] =
    ["__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"];

impl<'a> Lowering<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a Expression,
        written: &'a [Expression],
        span: Span,
    ) -> Checked<Operand> {
        let meaning = match &*callee.kind {
            ExpressionKind::Name(path) => self.find_path(path)?,
            ExpressionKind::Member { object, is_arrow, member } => {
                Some(self.member(object, *is_arrow, member)?)
            }
            _ => Some(match self.operand(callee)? {
                Operand::Place(place) => Meaning::Place(place),
                operand => Meaning::Value(self.value_of(operand.at(callee.span))?),
            }),
        };
        if let (None, Some(path)) = (&meaning, callee.as_path())
            && !self.is_declared_anywhere(&path.last().name)
        {
            return Err(self.unknown_name(path));
        }
        let mut arguments = self.arguments(written)?;
        let meaning = match (meaning, callee.as_path()) {
            (meaning @ (None | Some(Meaning::Overloads(_))), Some(path)) => {
                self.with_neighbours(meaning, path, &arguments)?
            }
            (meaning, _) => meaning.unwrap_or(Meaning::Value(Value::void())),
        };
        let object = match meaning {
            Meaning::Overloads(overloads) => {
                return self.call_overloads(overloads, arguments, span);
            }
            Meaning::Type(ty) => return self.made_from(&ty, arguments, span).map(Operand::Value),
            Meaning::Template(_) => {
                return Err(fault(callee.span, "this template needs its arguments in `<>`"));
            }
            Meaning::Place(place) => Operand::Place(place),
            Meaning::Value(value) => Operand::Value(value),
        };
        let ty = object.ty();
        if let Kind::Callable(index) = ty.kind {
            return self.call_overloads(self.callables[index].clone(), arguments, span);
        }
        arguments.insert(0, object.at(callee.span));
        match ty.record().is_some() {
            true if let Some(result) = self.overloaded("()", &arguments, span)? => Ok(result),
            _ => Err(self.not_a_function(&ty, callee.span)),
        }
    }

    /// Adds the functions that are declared beside the types of the arguments.
    fn with_neighbours(
        &mut self,
        found: Option<Meaning<'a>>,
        path: &'a Path,
        arguments: &[Argument],
    ) -> Checked<Meaning<'a>> {
        let name = &path.last().name;
        let mut more = Vec::new();
        if path.parts.len() == 1 {
            let records = arguments.iter().filter_map(|it| it.operand.ty().record());
            let homes: Vec<_> = records
                .map(|record| self.records[record].primary.namespace.clone())
                .filter(|it| !it.is_empty())
                .collect();
            more = self.outer_declarations(name, |it| {
                it.function().is_some() && it.owner.is_none() && homes.contains(&it.namespace)
            });
            more.extend(self.friends_named(name, arguments));
        }
        match found {
            Some(Meaning::Overloads(mut overloads)) => {
                if overloads.object.is_none() {
                    overloads.candidates.append(&mut more);
                }
                Ok(Meaning::Overloads(overloads))
            }
            _ if more.is_empty() => Err(self.unknown_name(path)),
            _ => self.with_template_arguments(Meaning::Overloads(Overloads::of(more)), path.last()),
        }
    }

    pub(super) fn call_overloads(
        &mut self,
        overloads: Overloads<'a>,
        mut arguments: Vec<Argument>,
        span: Span,
    ) -> Checked<Operand> {
        let announced = self.best_of(&overloads, &arguments, true)??;
        let written =
            announced.declared.declaration.function().map_or(&[][..], |it| &it.parameters);
        for default in written.iter().skip(arguments.len()).filter_map(|it| it.default.as_ref()) {
            arguments.push(self.within(&announced.declared.scope, |it| it.argument(default))?);
        }
        let instance = self.definition(&announced);
        let mut passed = Vec::new();
        for (index, argument) in arguments.into_iter().enumerate() {
            passed.push(match instance.parameters.get(index) {
                Some(ty) => self.passed(argument, ty)?,
                None => Operand::Value(self.value_of(argument)?),
            });
        }
        let object = overloads.object.map(|object| self.pinned(object)).transpose()?;
        // What goes wrong inside the library is the caller's fault.
        self.invoke(instance, object, passed, span).map_err(|error| {
            match (error.origin, span.origin) {
                (Origin::Library, Origin::Main | Origin::Macro | Origin::Header { .. }) => {
                    let mut moved = fault(span, error.complaint.message);
                    moved.complaint.advice = error.complaint.advice;
                    moved
                }
                _ => error,
            }
        })
    }

    /// A place for a reference, and otherwise a value.
    pub(super) fn passed(&mut self, argument: Argument, ty: &Type) -> Checked<Operand> {
        match without_auto(ty, &argument.operand.ty()).kind {
            Kind::Reference(target, true) if !matches!(&argument.operand, Operand::Place(it) if it.ty == *target) => {
                self.converted(argument, &target).map(Operand::Value)
            }
            Kind::Reference(target, _) => self.referent(argument, &target).map(Operand::Place),
            _ => self.converted(argument, ty).map(Operand::Value),
        }
    }

    fn invoke(
        &mut self,
        instance: Instance<'a>,
        object: Option<Place>,
        arguments: Vec<Operand>,
        span: Span,
    ) -> Checked<Operand> {
        let (declaration, is_library) =
            (instance.declared.declaration, instance.declared.scope.is_library);
        let Some(function) = declaration.function() else {
            return Ok(Operand::Value(Value::void()));
        };
        let code = match &function.body {
            _ if function.specifiers.is_kernel => return Err(self.kernel_called(declaration, span)),
            Body::Device(code) => code.as_ref().map_err(Clone::clone)?,
            Body::Absent
                if &*declaration.name == CONSTRUCTOR || &*declaration.name == "operator=" =>
            {
                return self.by_default(object, arguments);
            }
            Body::Absent if is_library => {
                self.calls_made += 1;
                return self.intrinsic(&instance, function, arguments, span).map(Operand::Value);
            }
            Body::Absent | Body::Host => {
                return Err(self.not_on_device(declaration, function, span));
            }
        };
        if is_library && !self.scope.is_library && RETIRED.contains(&&*declaration.name) {
            let name = &declaration.name;
            self.warn(span, |line| format!("Line {line} calls `{name}`, which nvcc refuses for today's GPUs. Use `{name}_sync`, with a mask."));
        }
        let takes_a_float =
            instance.parameters.first().and_then(Type::scalar).is_some_and(|it| it.is_float());
        if self.is_c() && is_library && &*declaration.name == "abs" && takes_a_float {
            return Err(fault(span, "C's `abs` is for whole numbers, and would drop the fraction")
                .advise("Use `fabsf` for a `float`, and `fabs` for a `double`."));
        }
        let is_foldable = (is_library || function.specifiers.is_constexpr)
            && self.mode == Mode::Emitting
            && arguments.iter().all(|it| self.is_constant(it))
            && object.as_ref().is_none_or(|it| self.is_constant(&Operand::Place(it.clone())));
        let fold = |it: &mut Self| match it.expand(
            &instance,
            (function, code),
            object.clone(),
            arguments.clone(),
        )? {
            Operand::Value(value) if value.ty.pointee().is_none() => Ok(value),
            _ => Err(it.not_constant()),
        };
        if is_foldable && let Some(value) = self.try_to_fold(fold) {
            return Ok(Operand::Value(value));
        }
        self.calls_made += 1;
        let result = self.marked_if_native(&instance, |it| {
            it.expand(&instance, (function, code), object, arguments)
        })?;
        if !is_library && !self.scope.is_library {
            self.resume_statement()?;
        }
        Ok(result)
    }

    /// A constructor or an assignment that is declared `= default`.
    fn by_default(&mut self, object: Option<Place>, arguments: Vec<Operand>) -> Checked<Operand> {
        let Some(object) = object else { return Ok(Operand::Value(Value::void())) };
        match arguments.into_iter().next() {
            Some(other) => self
                .converted(other.at(object.span), &object.ty)
                .and_then(|value| self.write(&object, &value))?,
            None => self.set_up_members(&object, &[])?,
        }
        Ok(Operand::Place(object))
    }

    pub(super) fn is_constant(&self, operand: &Operand) -> bool {
        match operand {
            Operand::Value(value) => value.words().is_some(),
            Operand::Place(Place { root: Root::Object(object), indices, .. }) => {
                indices.is_empty() && matches!(self.objects[*object].home, Home::Known(_))
            }
            Operand::Place(_) => false,
            Operand::List(items) => items.iter().all(|it| self.is_constant(&it.1.operand)),
        }
    }
}
