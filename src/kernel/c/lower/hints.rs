//! What tells a compiler how to make the code, and changes no result: pragmas, and the functions of
//! the library that a GPU has an instruction for.

use super::scope::Instance;
use super::values::Operand;
use super::{Lowering, Mode};
use crate::kernel::c::ast::{Expression, Unroll};
use crate::kernel::c::token::{Checked, Span};
use crate::kernel::program::{Control, Emit, Native, ScalarType};

impl<'a> Lowering<'a> {
    /// The instruction that opens the loop at `span`.
    pub(super) fn loop_head(&mut self, span: Span, unroll: Option<&'a Unroll>) -> Control {
        let unroll = match unroll.filter(|_| self.mode == Mode::Emitting) {
            Some(Unroll::Fully) => Some(u32::MAX),
            Some(Unroll::By(count)) => self.hinted_count(count),
            None => None,
        };
        Control::enter_loop(self.line(span), unroll)
    }

    /// A hint that is no positive constant is passed over.
    pub(super) fn hinted_count(&mut self, count: &'a Expression) -> Option<u32> {
        let value = self.try_to_fold(|it| it.argument(count).and_then(|count| it.value_of(count)));
        u32::try_from(value?.integer()?).ok().filter(|count| *count > 0)
    }

    pub(super) fn is_in_invariant_load(&self) -> bool {
        let function = self.calls.last().map(|call| &call.instance.declared);
        function.is_some_and(|it| it.scope.is_library && &*it.declaration.name == "__ldg")
    }

    /// Writes out a call, in a frame of its own if a GPU has one instruction for it.
    pub(super) fn marked_if_native(
        &mut self,
        instance: &Instance<'a>,
        write_out: impl FnOnce(&mut Self) -> Checked<Operand>,
    ) -> Checked<Operand> {
        let may_mark = self.mode == Mode::Emitting && !self.is_in_native && !self.is_c();
        let Some(native) = native(instance).filter(|_| may_mark) else { return write_out(self) };
        let enter = self.open(Control::enter_function(Some(native)))?;
        self.is_in_native = true;
        let result = write_out(self);
        self.is_in_native = false;
        let result = result?;
        self.close(enter)?;
        // The frame is only a mark, so it is charged nothing.
        let code = &mut self.builder.program.code;
        for end in [enter, code.len() - 1] {
            code[end].steps = 0;
        }
        Ok(result)
    }
}

#[rustfmt::skip]
fn native(Instance { declared, parameters, .. }: &Instance) -> Option<Native> {
    if !declared.scope.is_library || !declared.declaration.namespace.is_empty() {
        return None;
    }
    let first = parameters.first().and_then(|ty| ty.scalar());
    let takes_a_word = matches!(first, Some(ScalarType::I32 | ScalarType::U32));
    Some(match &*declared.declaration.name {
        "min" | "max" | "abs" if takes_a_word => Native::Integer,
        "__ffs" | "__byte_perm" | "__dp4a" | "__sad" | "__usad" | "__mul24" | "__umul24"
        | "__funnelshift_l" | "__funnelshift_r" => Native::Integer,
        "__saturatef" | "__habs" | "__hmin" | "__hmax" | "__hfma" | "__hadd2" | "__hsub2"
        | "__hmul2" | "__hfma2" | "__hneg2" | "__habs2" | "__hmin2" | "__hmax2" | "__heq2"
        | "__hne2" | "__hlt2" | "__hle2" | "__hgt2" | "__hge2" => Native::Float,
        "__expf" | "__exp10f" | "__logf" | "__log2f" | "__log10f" | "__sinf" | "__cosf" | "__tanf"
        | "__tanhf" | "__fdividef" | "__frcp_rn" | "hsqrt" | "hrsqrt" | "hrcp" | "hexp" | "hexp2"
        | "hlog" | "hlog2" | "hsin" | "hcos" => Native::Special,
        "__shfl_sync" | "__shfl_up_sync" | "__shfl_down_sync" | "__shfl_xor_sync" | "__ballot_sync"
        | "__any_sync" | "__all_sync" | "__uni_sync" | "__match_any_sync" | "__reduce_add_sync"
        | "__reduce_min_sync" | "__reduce_max_sync" | "__reduce_and_sync" | "__reduce_or_sync"
        | "__reduce_xor_sync" => Native::Exchange,
        _ => return None,
    })
}
