//! The kernel itself: choosing it, lowering it, and what it turns out to use.

use super::Lowering;
use super::lookup::is_namespace;
use super::scope::{Declared, Instance};
use super::types::Kind;
use super::values::Home;
use crate::kernel::c::ast::{Body, Expression, Function};
use crate::kernel::c::limits::MOST_STATIC_SHARED_BYTES;
use crate::kernel::c::signature::{Compiled, Setting};
use crate::kernel::c::token::{Checked, Origin, fault};
use crate::kernel::program::limits::WARP_STEPS;
use crate::kernel::program::{Action, Emit, Space};
use crate::kernel::{Binding, SharedVariable};
use crate::text::{format_bytes, format_count};

impl<'a> Lowering<'a> {
    /// `entry` is a kernel's name, with its template's arguments.
    pub(super) fn kernel(
        &mut self,
        entry: &'a Expression,
    ) -> Checked<(Instance<'a>, &'a Function)> {
        let Some([outer @ .., part]) = entry.as_path().map(|path| &path.parts[..]) else {
            return Err(fault(
                entry.span,
                "a kernel is chosen by its name, as in `reduce` or `reduce<float, 64>`",
            ));
        };
        let is_c = self.is_c();
        let is_kernel =
            |it: &Function| (is_c || it.specifiers.is_kernel) && !matches!(it.body, Body::Absent);
        let mut found = self.outer_declarations(&part.name, |it| {
            it.function().is_some_and(is_kernel)
                && it.span.origin != Origin::Library
                && it.template.as_ref().is_none_or(|it| !it.is_empty())
        });
        let namespace = Vec::from_iter(outer.iter().map(|it| &*it.name)).join("::");
        let is_exact = |it: &Declared| *it.declaration.namespace == namespace;
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        found.retain(|it| {
            namespace.is_empty() || is_namespace(&it.declaration.namespace, &namespace)
        });
        found.sort_by_key(|it| it.declaration.template.is_some() != part.arguments.is_some());
        if let [first, second, ..] = &found[..]
            && second.declaration.template.is_none()
            && part.arguments.is_none()
        {
            let error = fault(
                second.declaration.span,
                format!("more than one {} is called `{}`", self.routine(), part.name),
            );
            let advice = self.in_words(
                "Rename one.",
                "Rename one, or give its namespace, as in `fast::reduce`.",
            );
            return Err(error.also(first.declaration.span, "the first").advise(advice));
        }
        let given = self.fillings(part.arguments.as_deref().unwrap_or_default())?;
        let mut first_error = None;
        for candidate in &found {
            self.span = candidate.declaration.span;
            match self
                .instance(candidate, given.iter().cloned().map(Some).collect())
                .map(|it| self.definition(&it))
            {
                Ok(instance) if let Some(function) = instance.declared.declaration.function() => {
                    return Ok((instance, function));
                }
                other => first_error = first_error.or(other.err()),
            }
        }
        let bodiless = || {
            fault(
                entry.span,
                format!("the kernel `{}` is declared, but its body is not in this file", part.name),
            )
        };
        Err(first_error.or_else(|| self.unit.unreadable(&part.name)).unwrap_or_else(bodiless))
    }

    pub fn compile(mut self, entry: &'a Expression, setting: Setting) -> Checked<Compiled> {
        self.setting = setting;
        let (instance, function) = self.kernel(entry)?;
        let span = instance.declared.declaration.span;
        if !self.is_c()
            && self.within(&instance.declared.scope, |it| it.type_of(&function.result))?.kind
                != Kind::Void
        {
            return Err(fault(span, "a kernel must be `void`")
                .advise("It gives its results through pointers, as in `out[i] = x;`."));
        }
        let Body::Device(code) = &function.body else {
            return Err(fault(span, "this kernel has no body"));
        };
        let code = code.as_ref().map_err(Clone::clone)?;
        let arguments = self.arguments_of(&instance, function)?;
        self.statement = self.visible(span);
        self.expand(&instance, (function, code), None, arguments)?;
        self.check_that_it_returns(&instance.declared.declaration.name, code)?;
        self.emit(Action::Halt, WARP_STEPS)?;
        self.finish_code()?;
        self.keep_texts();
        let launch_bound = match &function.specifiers.launch_bound {
            Some(bound) => Some(self.within(&instance.declared.scope, |it| {
                it.constant_integer(bound, "a launch bound")
            })?),
            None => None,
        };
        self.builder.program.most_threads = launch_bound.and_then(|it| it.try_into().ok());
        if let Some(count) = &function.specifiers.least_blocks {
            self.builder.program.least_blocks =
                self.within(&instance.declared.scope, |it| Ok(it.hinted_count(count)))?;
        }
        self.check_shared_memory()?;
        let (variables, statics) = self.used_memory()?;
        let dynamic = self.tables.dynamic_shared.map(|object| &self.objects[object]);
        let dynamic_shared =
            dynamic.filter(|it| matches!(it.home, Home::Memory { region: Some(_), .. }));
        Ok(Compiled {
            dynamic_shared: dynamic_shared
                .map(|it| (it.name.to_string(), self.unit.line_of(it.span))),
            line: self.unit.line_of(span),
            program: self.builder.program,
            size: self.builder.size,
            warnings: self.warnings,
            inputs: self.inputs,
            variables,
            statics,
            launch_bound,
        })
    }

    fn check_shared_memory(&self) -> Checked {
        let (mut all, mut fixed) = (0, 0);
        for (index, object) in self.objects.iter().enumerate() {
            if !matches!(object.home, Home::Memory { space: Space::Workgroup, region: Some(_) }) {
                continue;
            }
            all += u64::from(object.bytes);
            if self.tables.dynamic_shared != Some(index) {
                fixed += u64::from(object.bytes);
            }
            for (bytes, most) in
                [(fixed, MOST_STATIC_SHARED_BYTES), (all, self.setting.limits.workgroup_bytes())]
            {
                if bytes > most {
                    let (bytes, most) = (format_count(bytes), format_bytes(most as f64));
                    let message = format!(
                        "the block's shared memory needs {bytes} bytes, and the limit is {most}"
                    );
                    return Err(fault(object.span, message).advise("Use a smaller tile."));
                }
            }
        }
        Ok(())
    }

    /// Also gives the bindings of those that are not parameters.
    fn used_memory(&mut self) -> Checked<(Vec<SharedVariable>, Vec<Binding>)> {
        let (mut variables, mut statics) = (Vec::new(), Vec::new());
        for object in 0..self.objects.len() {
            let Home::Memory { space, region: Some(region) } = self.objects[object].home else {
                continue;
            };
            let (name, bytes) = (self.objects[object].name.to_string(), self.objects[object].bytes);
            let sites = &self.builder.program.sites;
            let is_writable = space == Space::Workgroup
                || self.builder.program.regions[region].is_stored
                || sites.iter().any(|it| it.is_atomic && it.variable == name);
            let layout = self.buffer_layout(&self.objects[object].ty.clone())?;
            variables.push(SharedVariable { name, space, is_writable, layout, bytes });
            if self.tables.initial_values.contains_key(&object) {
                statics.push(self.binding(object)?);
            }
        }
        Ok((variables, statics))
    }

    /// A number, or a `dim3`.
    pub fn extent(&mut self, expression: &'a Expression) -> Checked<[u32; 3]> {
        let value = self.constant(expression, None, "a block's shape")?;
        let sizes = match (value.integer(), value.words()) {
            (Some(count), _) => u32::try_from(count).ok().map(|count| [count, 1, 1]),
            (None, Some(&[x, y, z])) if self.spell(&value.ty) == "dim3" => Some([x, y, z]),
            _ => None,
        };
        let error = || {
            fault(
                expression.span,
                "a block's shape is a whole number or a `dim3`, with at least one thread each way",
            )
        };
        sizes.filter(|sizes| !sizes.contains(&0)).ok_or_else(error)
    }
}
