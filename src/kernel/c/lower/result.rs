//! What the entry of a C file returns, which goes in a buffer of its own.

use super::Lowering;
use super::scope::Instance;
use super::types::Kind;
use super::values::{Operand, Place};
use crate::kernel::RETURN_BUFFER;
use crate::kernel::c::ast::{Code, Function};
use crate::kernel::c::signature::{Input, InputKind};
use crate::kernel::c::token::{Checked, Span, fault};
use crate::kernel::program::Space;

impl<'a> Lowering<'a> {
    /// Makes the buffer, unless the function is `void`.
    pub(super) fn add_result(
        &mut self,
        instance: &Instance<'a>,
        function: &'a Function,
    ) -> Checked {
        let (name, span) =
            (&instance.declared.declaration.name, instance.declared.declaration.span);
        self.span = self.visible(span);
        let ty = self.within(&instance.declared.scope, |it| it.type_of(&function.result))?.plain();
        if ty.kind == Kind::Void {
            return Ok(());
        }
        if self.holds_a_pointer(&ty)? {
            let error =
                fault(span, format!("`{name}` returns a pointer, which hwtutor cannot show"));
            return Err(error.advise("Return an index, or fill an array that is a parameter."));
        }
        self.tables.result = Some(self.memory(&RETURN_BUFFER.into(), span, ty, Space::Storage)?);
        let object = self.objects.len() - 1;
        self.tables.initial_values.insert(object, [].into());
        let kind = InputKind::Buffer(self.binding(object)?);
        let line = self.unit.line_of(span);
        self.inputs.push(Input { name: RETURN_BUFFER.to_owned(), line, kind, is_mentioned: true });
        Ok(())
    }

    /// Whether a `return` here is the entry's own, whose value has now been stored.
    pub(super) fn store_if_final(&mut self, result: &Operand, span: Span) -> Checked<bool> {
        let Some(place) = self.tables.result.clone().filter(|_| self.calls.len() == 1) else {
            return Ok(false);
        };
        let value = self.value_of(result.clone().at(span))?;
        self.write(&Place { span, ..place }, &value).map(|()| true)
    }

    /// C lets such a function run, but its caller would get junk.
    pub(super) fn check_that_it_returns(&mut self, name: &str, code: &Code) -> Checked {
        let Some(place) = &self.tables.result else { return Ok(()) };
        if name == "main" || !code.can_run_off_its_end() {
            return Ok(());
        }
        let (ty, brace) = (self.spell(&place.ty), Span { start: code.span.end - 1, ..code.span });
        Err(fault(brace, format!("`{name}` can reach its end without a `return`")).advise(format!(
            "It promises a value of type `{ty}`. End it with `return` and that value."
        )))
    }
}
