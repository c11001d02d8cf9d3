//! Atomic updates.

use wasm_encoder::Instruction::*;

use super::code::{Kind, place, word};
use super::writer::Writer;
use crate::kernel::program::{AtomicFunction, BinaryOperator, ScalarType, Space, Update};

impl Writer<'_> {
    pub fn atomic(&mut self, site: usize, region: usize, update: &Update) {
        let (address, offset) = self.locate_in(site, region);
        let Update { function, scalar, operand, compare, out } = *update;
        let at =
            place(offset.wrapping_add(self.program.sites[site].fields[0].offset), scalar.bytes());
        let (kind, load, store, add, swap) = match scalar.bytes() {
            2 => (
                Kind::I32,
                I32Load16U(at),
                I32Store16(at),
                I32AtomicRmw16AddU(at),
                I32AtomicRmw16CmpxchgU(at),
            ),
            4 => {
                (Kind::I32, I32Load(at), I32Store(at), I32AtomicRmwAdd(at), I32AtomicRmwCmpxchg(at))
            }
            _ => {
                (Kind::I64, I64Load(at), I64Store(at), I64AtomicRmwAdd(at), I64AtomicRmwCmpxchg(at))
            }
        };
        let (old, differs) = (self.code.local(kind), if kind == Kind::I64 { I64Ne } else { I32Ne });
        if let Some(compare) = compare {
            self.get(compare, kind);
            if scalar.bytes() == 2 {
                self.put(&[word(0xffff), I32And]);
            }
            let expected = self.code.hold(kind);
            self.put(&[LocalGet(address), LocalGet(expected)]);
            self.get(operand, kind);
            self.put(&[swap, LocalTee(old), LocalGet(expected), differs, I32Eqz]);
            self.set(out.first + kind.words(), Kind::I32);
        } else if self.program.regions[region].space == Space::Workgroup {
            // A workgroup has one core to itself.
            self.put(&[LocalGet(address), LocalGet(address), load, LocalSet(old)]);
            self.updated(update, old);
            self.put(&[store]);
        } else if function == AtomicFunction::Add && !scalar.is_float() {
            self.put(&[LocalGet(address)]);
            self.get(operand, kind);
            self.put(&[add, LocalSet(old)]);
        } else {
            self.put(&[LocalGet(address), load, LocalSet(old)]);
            let again = self.code.open(Loop);
            self.put(&[LocalGet(old), LocalGet(address), LocalGet(old)]);
            self.updated(update, old);
            self.put(&[swap, LocalTee(old), differs]);
            self.code.jump_if(again);
            self.code.close();
        }
        self.put(&[LocalGet(old)]);
        self.set(out.first, kind);
    }

    /// Pushes the bits that the update leaves, given those in the local `old`.
    fn updated(&mut self, &Update { function, scalar, operand, .. }: &Update, old: u32) {
        let (bits, kind) = (self.code.kind_of(old), Kind::of(scalar));
        if function == AtomicFunction::Exchange {
            return self.get(operand, bits);
        }
        self.put(&[LocalGet(old)]);
        self.code.reinterpret(bits, kind);
        let working = self.widen(scalar);
        self.get(operand, kind);
        self.widen(scalar);
        self.combine_for(function, working);
        self.narrow(scalar);
        self.code.reinterpret(kind, bits);
    }

    fn combine_for(&mut self, function: AtomicFunction, scalar: ScalarType) {
        let operator = match function {
            AtomicFunction::Add => BinaryOperator::Add,
            AtomicFunction::Subtract => BinaryOperator::Subtract,
            AtomicFunction::And => BinaryOperator::And,
            AtomicFunction::ExclusiveOr => BinaryOperator::ExclusiveOr,
            AtomicFunction::InclusiveOr => BinaryOperator::InclusiveOr,
            AtomicFunction::Min => return self.least(scalar),
            AtomicFunction::Max => return self.greatest(scalar),
            AtomicFunction::Increment => return self.call("count_up", &[Kind::I32; 2], Kind::I32),
            AtomicFunction::Decrement => {
                return self.call("count_down", &[Kind::I32; 2], Kind::I32);
            }
            AtomicFunction::Exchange => unreachable!("an exchange combines nothing"),
        };
        self.operator(operator, scalar);
    }
}
