//! What a launch gives to a kernel: its parameters, and the variables that the host would set.

use super::Lowering;
use super::scope::Instance;
use super::types::{Kind, Type};
use super::values::{FIRST_OBJECT, Home, Operand, Value, to_bytes, to_words};
use crate::kernel::Binding;
use crate::kernel::c::ast::{Body, DeclarationKind, Expression, Function};
use crate::kernel::c::signature::{Input, InputKind};
use crate::kernel::c::token::{Checked, Name, Span, fault};
use crate::kernel::program::{Emit, Space};

impl<'a> Lowering<'a> {
    /// Those of the kernel's parameters alone, which needs no look at its body.
    pub fn inputs(mut self, entry: &'a Expression) -> Checked<Vec<Input>> {
        let (instance, function) = self.kernel(entry)?;
        self.arguments_of(&instance, function)?;
        Ok(self.inputs)
    }

    /// Every variable of C's files, and every `__device__` and `__constant__` one, that can be worked
    /// out, and any buffer that one points to.
    pub fn global_bindings(mut self) -> Vec<Binding> {
        let (unit, mut bindings) = (self.unit, Vec::new());
        for declaration in &unit.parsed.declarations {
            if let DeclarationKind::Variable(variable) = &declaration.kind
                && (self.is_c() || variable.specifiers.is_device || variable.specifiers.is_constant)
            {
                let declared = self.declared_outside(declaration);
                // Its error matters only to a kernel that uses it, and is found again there.
                _ = self.meaning_of(&declared);
            }
        }
        for object in 0..self.objects.len() {
            if matches!(self.objects[object].home, Home::Memory { .. }) {
                bindings.extend(self.binding(object).ok());
            }
        }
        bindings
    }

    pub(super) fn binding(&mut self, object: usize) -> Checked<Binding> {
        let (ty, span) = (self.objects[object].ty.clone(), self.objects[object].span);
        let layout = self.buffer_layout(&ty)?;
        let is_uniform =
            matches!(self.objects[object].home, Home::Memory { space: Space::Uniform, .. });
        let least_size =
            layout.tail().map_or(self.objects[object].bytes.into(), |tail| tail.stride);
        let initial = self.tables.initial_values.get(&object).map(|words| {
            let bytes = to_bytes(words);
            bytes[..bytes.len().min(least_size as usize)].into()
        });
        Ok(Binding {
            name: self.objects[object].name.to_string(),
            language: self.unit.language(),
            group: 0,
            binding: 0,
            is_uniform,
            is_writable: !is_uniform && !ty.is_const,
            line: Some(self.unit.line_of(span)),
            layout,
            least_size,
            initial,
        })
    }

    pub(super) fn arguments_of(
        &mut self,
        instance: &Instance<'a>,
        function: &'a Function,
    ) -> Checked<Vec<Operand>> {
        let tokens = match &function.body {
            Body::Device(Ok(code)) => &self.unit.preprocessed.tokens[code.tokens.clone()],
            _ => &[],
        };
        let mut arguments = Vec::new();
        for (parameter, ty) in function.parameters.iter().zip(&instance.parameters) {
            self.span = self.visible(parameter.span);
            let is_mentioned = tokens.iter().any(|token| token.text == parameter.name);
            self.spend(tokens.len() / 256)?;
            let value =
                self.input(&parameter.name, parameter.span, ty.without_reference(), is_mentioned)?;
            if parameter.is_restricted && ty.pointee().is_some() {
                self.tables.may_overlap.remove(&(self.objects.len() - 1));
            }
            arguments.push(Operand::Value(self.hidden_from_compiler(value)?));
        }
        self.inputs.retain(|input| !input.name.is_empty() && !input.name.starts_with('.'));
        if self.is_c() {
            self.add_result(instance, function)?;
        }
        Ok(arguments)
    }

    /// A parameter in registers of its own. Pointers, even those in a struct, stay constants.
    fn hidden_from_compiler(&mut self, value: Value) -> Checked<Value> {
        let Some(words) = value.words().filter(|_| value.ty.pointee().is_none()) else {
            return Ok(value);
        };
        let registers = self.launch_value(words)?;
        if self.holds_a_pointer(&value.ty)? {
            let is_pointer = |word: usize| {
                words.get(word | 1).is_some_and(|number| self.object_numbered(*number).is_some())
            };
            let numbers =
                Vec::from_iter(registers.range().filter(|it| !is_pointer(it - registers.first)));
            let arguments = &mut self.builder.program.arguments;
            arguments.splice(arguments.len() - registers.count.., numbers);
        }
        Ok(Value::held(value.ty, registers))
    }

    /// The value that the launch gives to `name`.
    pub(super) fn input(
        &mut self,
        name: &Name,
        span: Span,
        ty: &Type,
        is_mentioned: bool,
    ) -> Checked<Value> {
        let (bytes, first) = (self.size_of(ty)?, self.inputs.len());
        self.check_room(bytes.into(), span)?;
        let mut image = vec![0; bytes as usize];
        self.fill_input(name, span, ty, &mut image)?;
        for input in &mut self.inputs[first..] {
            input.is_mentioned = is_mentioned;
        }
        Ok(Value::known(ty.plain(), &to_words(&image)))
    }

    pub(super) fn holds_a_pointer(&mut self, ty: &Type) -> Checked<bool> {
        if let Kind::Array(element, _) = &ty.kind {
            return self.holds_a_pointer(element);
        }
        let Some(record) = ty.record() else { return Ok(ty.pointee().is_some()) };
        for field in &self.layout(record)?.fields {
            if self.nested(|it| it.holds_a_pointer(&field.ty))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A struct is given whole, or member by member.
    fn fill_input(&mut self, name: &Name, span: Span, ty: &Type, image: &mut [u8]) -> Checked {
        let given = self.setting.arguments.get(&**name).cloned();
        let kind = match (&ty.kind, given.as_deref()) {
            (Kind::Pointer(element), given) => {
                self.memory(name, span, Self::unsized_array(element), Space::Storage)?;
                let object = self.objects.len() - 1;
                let bytes = self.setting.buffers.get(&**name).copied().unwrap_or(0);
                self.objects[object].bytes = u32::try_from(bytes).unwrap_or(u32::MAX);
                self.tables.may_overlap.insert(object);
                match given {
                    None => {
                        image[4..8].copy_from_slice(&(FIRST_OBJECT + object as u32).to_le_bytes())
                    }
                    Some([only]) if only.as_f64() == 0.0 => {}
                    Some(_) => {
                        return Err(fault(
                            span,
                            format!("`{name}` is a pointer, so it takes a buffer, or 0 to be null"),
                        ));
                    }
                }
                InputKind::Buffer(self.binding(object)?)
            }
            (Kind::Record(record), None) => {
                for field in &self.layout(*record)?.fields {
                    let member = if field.name.is_empty() {
                        name.clone()
                    } else {
                        format!("{name}.{}", field.name).into()
                    };
                    self.nested(|it| {
                        it.fill_input(&member, span, &field.ty, &mut image[field.offset as usize..])
                    })?;
                }
                return Ok(());
            }
            (Kind::Array(element, Some(length)), None) if self.holds_a_pointer(element)? => {
                let stride = self.size_of(element)?;
                for index in 0..*length {
                    self.fill_input(
                        &format!("{name}[{index}]").into(),
                        span,
                        element,
                        &mut image[(index * stride) as usize..],
                    )?;
                }
                return Ok(());
            }
            (_, given) => {
                let layout = self.buffer_layout(ty)?;
                if let Some(given) = given {
                    layout
                        .fill(name, given, image, self.unit.language())
                        .map_err(|message| fault(span, message))?;
                }
                InputKind::Number(layout)
            }
        };
        self.inputs.push(Input {
            name: name.to_string(),
            line: self.unit.line_of(span),
            kind,
            is_mentioned: true,
        });
        Ok(())
    }
}
