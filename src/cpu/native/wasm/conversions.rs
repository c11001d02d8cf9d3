//! Conversions of the scalar at the top of the stack.

use wasm_encoder::Instruction::*;

use super::code::{Kind, word};
use super::operators::instruction;
use super::writer::Writer;
use crate::kernel::program::{BinaryOperator, ScalarType};

impl Writer<'_> {
    /// Makes a 16-bit float one that arithmetic works on, and gives the type that it then has.
    pub fn widen(&mut self, scalar: ScalarType) -> ScalarType {
        match scalar {
            ScalarType::F16 => self.call("half_to_float", &[Kind::I32], Kind::F32),
            ScalarType::BF16 => self.put(&[word(16), I32Shl, F32ReinterpretI32]),
            _ => {}
        }
        widened(scalar)
    }

    /// Undoes `widen`, rounding to the nearest.
    pub fn narrow(&mut self, scalar: ScalarType) {
        match scalar {
            ScalarType::F16 => self.call("float_to_half", &[Kind::F32], Kind::I32),
            ScalarType::BF16 => self.call("float_to_bfloat", &[Kind::F32], Kind::I32),
            _ => {}
        }
    }

    /// By C's rules. The result of a conversion to a 16-bit float has yet to be narrowed.
    pub fn convert(&mut self, from: ScalarType, to: ScalarType) {
        use ScalarType::*;
        match to {
            Bool => {
                self.put(&[Kind::of(from).constant(0), instruction(BinaryOperator::NotEqual, from)])
            }
            F16 | BF16 if from != F32 => {
                self.convert(from, F64);
                self.call("rounded_to_odd", &[Kind::F64], Kind::F32);
            }
            F16 | BF16 => {}
            I8 | U8 | I16 | U16 => {
                self.convert(from, if to.is_signed() { I32 } else { U32 });
                match to {
                    I8 => self.put(&[I32Extend8S]),
                    I16 => self.put(&[I32Extend16S]),
                    _ => self.put(&[word(to.range().1 as u32), I32And]),
                }
            }
            _ => self.convert_whole_words(from, to),
        }
    }

    fn convert_whole_words(&mut self, from: ScalarType, to: ScalarType) {
        let either = |scalar: ScalarType, signed, unsigned| {
            if scalar.is_signed() { signed } else { unsigned }
        };
        let conversion = match (Kind::of(from), Kind::of(to)) {
            (Kind::I32, Kind::I64) => either(from, I64ExtendI32S, I64ExtendI32U),
            (Kind::I32, Kind::F32) => either(from, F32ConvertI32S, F32ConvertI32U),
            (Kind::I32, Kind::F64) => either(from, F64ConvertI32S, F64ConvertI32U),
            (Kind::I64, Kind::I32) => I32WrapI64,
            (Kind::I64, Kind::F32) => either(from, F32ConvertI64S, F32ConvertI64U),
            (Kind::I64, Kind::F64) => either(from, F64ConvertI64S, F64ConvertI64U),
            (Kind::F32, Kind::I32) => either(to, I32TruncSatF32S, I32TruncSatF32U),
            (Kind::F32, Kind::I64) => either(to, I64TruncSatF32S, I64TruncSatF32U),
            (Kind::F32, Kind::F64) => F64PromoteF32,
            (Kind::F64, Kind::I32) => either(to, I32TruncSatF64S, I32TruncSatF64U),
            (Kind::F64, Kind::I64) => either(to, I64TruncSatF64S, I64TruncSatF64U),
            (Kind::F64, Kind::F32) => F32DemoteF64,
            _ => return,
        };
        self.put(&[conversion]);
    }

    /// By WGSL's rules, under which a float stops at the largest integer that its type can hold.
    /// The value has been widened from `from`.
    pub fn cast(&mut self, from: ScalarType, to: ScalarType) {
        self.convert(widened(from), widened(to));
        let largest = match (from, to) {
            (ScalarType::F32, ScalarType::I32) => 0x7fff_ff80,
            (ScalarType::F32, ScalarType::U32) => 0xffff_ff00,
            (ScalarType::F16, ScalarType::I32 | ScalarType::U32) => 65_504,
            _ => return,
        };
        self.put(&[word(largest)]);
        self.least(to);
        if (from, to) == (ScalarType::F16, ScalarType::I32) {
            self.put(&[I32Const(-65_504)]);
            self.greatest(to);
        }
    }
}

/// The type that arithmetic on `scalar` is done in.
pub fn widened(scalar: ScalarType) -> ScalarType {
    if matches!(scalar, ScalarType::F16 | ScalarType::BF16) { ScalarType::F32 } else { scalar }
}
