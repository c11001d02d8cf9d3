//! Writing out a function's body in the place of a call.

use std::rc::Rc;

use super::scope::{Activation, Instance, Meaning, Scope};
use super::types::{Kind, Type};
use super::values::{Operand, Place, Value};
use super::{Lowering, Mode};
use crate::kernel::c::ast::{CONSTRUCTOR, Code, Function, StatementKind};
use crate::kernel::c::limits::MOST_CALL_DEPTH;
use crate::kernel::c::token::{Checked, Span};
use crate::kernel::program::{Control, Emit};

impl<'a> Lowering<'a> {
    pub(super) fn expand(
        &mut self,
        instance: &Instance<'a>,
        (function, code): (&'a Function, &'a Code),
        this: Option<Place>,
        arguments: Vec<Operand>,
    ) -> Checked<Operand> {
        if self.calls.len() == MOST_CALL_DEPTH {
            return Err(self
                .refusal(format!(
                    "{} go more than {MOST_CALL_DEPTH} deep",
                    self.in_words("calls", "calls and templates")
                ))
                .advise("Check that each has a case that ends it."));
        }
        if self.mode == Mode::Emitting
            && self.calls.iter().any(|it| it.instance.is_same_as(instance))
        {
            let message = format!(
                "`{}` calls itself, and hwtutor does not run recursion",
                instance.declared.declaration.name
            );
            return Err(self.refusal(message).advise("Write it as a loop."));
        }
        let mut scope = Scope::inside(&instance.declared.scope);
        if let Some(this) = this {
            scope.this = Some(Place { ty: this.ty.with_const(function.is_const), ..this });
        }
        let is_counted = !scope.is_library;
        self.calls.push(Activation {
            instance: instance.clone(),
            depth: self.calls.last().map_or(0, |caller| caller.depth + u16::from(is_counted)),
            result: Kind::Void.into(),
            return_frame: None,
            result_registers: None,
            returned: None,
            break_frame: None,
            continue_frame: None,
            block_end: code.span.end,
            unshown: Vec::new(),
        });
        let outer = (self.span, self.statement);
        let result = self.within(&Rc::new(scope), |it| it.function_body(function, code, arguments));
        (self.span, self.statement) = outer;
        self.calls.pop();
        result
    }

    pub(super) fn activation(&mut self) -> &mut Activation<'a> {
        self.calls.last_mut().expect("statements are lowered only inside a function")
    }

    fn function_body(
        &mut self,
        function: &'a Function,
        code: &'a Code,
        arguments: Vec<Operand>,
    ) -> Checked<Operand> {
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            let place = match argument {
                Operand::Place(place) => place,
                value => {
                    let value = self.value_of(value.at(parameter.span))?;
                    let is_const = self
                        .type_of(&parameter.ty)
                        .is_ok_and(|ty| ty.is_const && !matches!(ty.kind, Kind::Array(..)));
                    self.parameter(&parameter.name, parameter.span, value, is_const)?
                }
            };
            self.define(&parameter.name, Meaning::Place(place));
        }
        let result = self.type_of(&function.result)?;
        if self.mode == Mode::Probing && !result.has_auto() {
            return self.placeholder(&result);
        }
        self.activation().result = result;
        if let Some(this) = self.scope.this.clone().filter(|_| {
            &*self.calls[self.calls.len() - 1].instance.declared.declaration.name == CONSTRUCTOR
        }) {
            self.set_up_members(&this, &code.member_initialisers)?;
        }
        let is_entry_of_c = self.is_c() && self.calls.len() == 1 && self.mode == Mode::Emitting;
        if code.returns_early && self.mode == Mode::Emitting && !is_entry_of_c {
            self.prepare_result(code)?;
        }
        let mut enter = None;
        let is_entry = is_entry_of_c || function.specifiers.is_kernel;
        if (code.returns_early || is_entry) && self.mode != Mode::Folding {
            self.activation().return_frame = Some(self.builder.frames);
            enter = Some(self.open(Control::enter_function(None))?);
        }
        self.statements(&code.statements)?;
        if let Some(enter) = enter {
            self.close(enter)?;
        }
        if is_entry_of_c { Ok(Operand::Value(Value::void())) } else { self.result(code.span) }
    }

    /// A thread that runs off the end of the function gets junk.
    fn prepare_result(&mut self, code: &Code) -> Checked {
        let ty = self.activation().result.clone();
        let ends_in_a_bare_if = code.statements.last().is_some_and(|it| {
            matches!(it.kind, StatementKind::If { otherwise: None, is_constexpr: false, .. })
        });
        let may_run_off = if self.is_c() { code.can_run_off_its_end() } else { ends_in_a_bare_if };
        if ty.scalar().is_none() || !may_run_off {
            return Ok(());
        }
        let name = self.activation().instance.declared.declaration.name.clone();
        self.warn(code.span, |line| match ends_in_a_bare_if {
            true => format!(
                "`{name}`, on line {line}, has no `return` for when its last `if` is false."
            ),
            false => format!("`{name}`, on line {line}, can reach its end without a `return`."),
        });
        let junk = self.junk(&ty).and_then(|junk| self.registers(&junk))?;
        self.activation().result_registers = Some(self.snapshot(junk)?);
        Ok(())
    }

    fn result(&mut self, span: Span) -> Checked<Operand> {
        let call = self.activation();
        let (ty, name) = (call.result.clone(), call.instance.declared.declaration.name.clone());
        match (call.returned.take(), call.result_registers, &ty.kind) {
            (Some(operand), ..) => Ok(operand),
            (_, Some(registers), Kind::Reference(target, _)) => self
                .pointee(Value::held(Type::clone(target).pointer(), registers), None, span)
                .map(Operand::Place),
            (_, Some(registers), _) => Ok(Operand::Value(Value::held(ty.plain(), registers))),
            (.., Kind::Void | Kind::Auto) => Ok(Operand::Value(Value::void())),
            _ => {
                self.warn(span, |line| format!("`{name}`, on line {line}, has no `return`, so its result is whatever was there."));
                self.placeholder(&ty)
            }
        }
    }

    /// Something of this type, whose value does not matter.
    fn placeholder(&mut self, ty: &Type) -> Checked<Operand> {
        Ok(match &ty.kind {
            Kind::Void => Operand::Value(Value::void()),
            Kind::Reference(target, _) => {
                let null = Value::known(Type::clone(target).pointer(), &[0, 0]);
                Operand::Place(self.pointee(null, None, self.span)?)
            }
            _ => Operand::Value(
                self.junk(ty)
                    .and_then(|junk| self.registers(&junk))
                    .map(|it| Value::held(ty.plain(), it))?,
            ),
        })
    }
}
