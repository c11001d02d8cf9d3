//! What each operation costs an SM. The counts are those of the code that nvcc 13 makes.

use crate::kernel::Language;
use crate::kernel::program::ops::{Op, Operation};
use crate::kernel::program::{BinaryOperator, MathFunction, Native, ScalarType, UnaryOperator};

/// Instructions for a whole warp, by the pipe that takes them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub fp32: f32,
    pub int32: f32,
    pub fp64: f32,
    pub sfu: f32,
    /// Shuffles, which go through the load/store unit.
    pub exchanges: f32,
    /// Those that need only to be issued.
    pub other: f32,
}

impl Cost {
    pub const FREE: Cost = mix(0.0, 0.0, 0.0);
    pub const FLOAT: Cost = mix(1.0, 0.0, 0.0);
    pub const INTEGER: Cost = mix(0.0, 1.0, 0.0);
    /// A compiler shares these out between the two pipes that can do them.
    pub const ADD: Cost = mix(0.5, 0.5, 0.0);
    pub const SPECIAL: Cost = mix(0.0, 0.0, 1.0);
    pub const EXCHANGE: Cost = Cost { exchanges: 1.0, ..Cost::FREE };
    pub const OTHER: Cost = Cost { other: 1.0, ..Cost::FREE };
    /// Five shuffles, each with an add.
    pub const COLLECTIVE: Cost = Cost { exchanges: 5.0, ..mix(5.0, 0.0, 0.0) };
    /// A GPU has no divider. It takes a float's reciprocal, and then corrects the quotient.
    pub const RECIPROCAL: Cost = mix(3.0, 3.0, 3.0);

    pub fn issued(&self) -> f32 {
        self.fp32 + self.int32 + self.fp64 + self.sfu + self.exchanges + self.other
    }

    pub fn times(self, factor: f32) -> Cost {
        let Cost { fp32, int32, fp64, sfu, exchanges, other } = self;
        let [fp32, int32, fp64, sfu, exchanges, other] =
            [fp32, int32, fp64, sfu, exchanges, other].map(|count| count * factor);
        Cost { fp32, int32, fp64, sfu, exchanges, other }
    }

    pub fn of_native(native: Native) -> Cost {
        match native {
            Native::Integer => Cost::INTEGER,
            Native::Float => Cost::FLOAT,
            Native::Special => FAST_FUNCTION,
            Native::Exchange => Cost::EXCHANGE,
        }
    }
}

const fn mix(fp32: f32, int32: f32, sfu: f32) -> Cost {
    Cost { fp32, int32, fp64: 0.0, sfu, exchanges: 0.0, other: 0.0 }
}

const fn double(fp64: f32, int32: f32, sfu: f32) -> Cost {
    Cost { fp64, ..mix(0.0, int32, sfu) }
}

const FAST_FUNCTION: Cost = mix(1.0, 0.0, 1.0);

/// `right` is the second argument, if that is known. `words` are those of the result.
pub fn cost_of(op: &Op, right: Option<u32>, words: usize, language: Language) -> Cost {
    let scalar = op.scalar;
    match op.operation {
        Operation::Unary(UnaryOperator::LogicalNot) => Cost::FREE,
        Operation::Unary(_) if scalar.is_float() => Cost::FREE,
        Operation::Operator(operator) | Operation::ClampedShift(operator) if scalar.is_float() => {
            match words > scalar.registers() {
                // Matrices.
                true => Cost::FLOAT.times((op.flops() as f32 / 2.0).max(words as f32)),
                false => float_operator(operator, scalar, right, language),
            }
        }
        Operation::Operator(operator) | Operation::ClampedShift(operator) => {
            whole_operator(operator, scalar, right)
        }
        Operation::Convert(to) => conversion(scalar, to),
        Operation::Library(name) => library(name, scalar),
        Operation::BuiltIn(function) => built_in(function, op, words),
        Operation::Cast(_) | Operation::Bitcast | Operation::Relational(_) => match scalar {
            ScalarType::Bool => Cost::INTEGER,
            ScalarType::F16 => Cost::FLOAT,
            _ => Cost::SPECIAL,
        },
        Operation::Unary(_) | Operation::Select | Operation::Advance => {
            Cost::INTEGER.times(words as f32)
        }
    }
}

fn float_operator(
    operator: BinaryOperator,
    scalar: ScalarType,
    right: Option<u32>,
    language: Language,
) -> Cost {
    use BinaryOperator::{Add, Divide, Modulo, Multiply, Subtract};
    let is_power_of_two = right.is_some_and(|bits| bits << 9 == 0);
    match (operator, scalar == ScalarType::F64) {
        (Divide | Modulo, true) => double(8.0, 6.0, 1.0),
        (_, true) => double(1.0, 0.0, 0.0),
        (Add | Subtract | Multiply, _) => Cost::FLOAT,
        (Divide, _) if is_power_of_two => Cost::FLOAT,
        // WGSL allows a less exact quotient, which a reciprocal gives.
        (Divide, _) if language == Language::Wgsl => {
            if right.is_some() {
                Cost::FLOAT
            } else {
                FAST_FUNCTION
            }
        }
        (Divide | Modulo, _) => Cost { other: 3.0, ..mix(5.0, 1.0, 1.0) },
        _ => Cost::INTEGER,
    }
}

fn whole_operator(operator: BinaryOperator, scalar: ScalarType, right: Option<u32>) -> Cost {
    use BinaryOperator::*;
    let (words, sign) = (scalar.registers() as f32, f32::from(scalar.is_signed()));
    match operator {
        // A comparison can take in the one before, and one instruction can join three.
        And | InclusiveOr | LogicalAnd | LogicalOr if scalar == ScalarType::Bool => {
            Cost::INTEGER.times(0.25)
        }
        Add | Subtract => Cost::ADD.times(words),
        Multiply if right.is_some_and(u32::is_power_of_two) => Cost::ADD.times(words),
        Multiply => Cost::FLOAT.times(2.0 * words - 1.0),
        Divide | Modulo if right.is_some_and(u32::is_power_of_two) => {
            Cost::INTEGER.times(words + sign)
        }
        Divide | Modulo if right.is_some() => mix(1.0, 1.0 + sign, 0.0).times(words * words),
        Divide | Modulo => mix(3.0, 5.0 + 3.0 * sign, 0.0).times(words),
        _ => Cost::INTEGER.times(words),
    }
}

fn conversion(from: ScalarType, to: ScalarType) -> Cost {
    use ScalarType::{BF16, Bool, F16, F32, F64};
    match (from, to) {
        (F64, _) | (_, F64) => double(1.0, 0.0, 1.0),
        (F16 | BF16, F32) => Cost::FLOAT,
        (F32, F16 | BF16) | (_, Bool) => Cost::INTEGER,
        _ if from.is_float() || to.is_float() => Cost::SPECIAL,
        _ => Cost::INTEGER,
    }
}

fn library(name: &str, scalar: ScalarType) -> Cost {
    if scalar == ScalarType::F64 {
        return match name {
            "fabs" => Cost::FREE,
            "fma" | "fmin" | "fmax" | "floor" | "ceil" | "trunc" | "rint" => double(1.0, 1.0, 0.0),
            "sqrt" | "rsqrt" => double(8.0, 5.0, 1.0),
            "exp" | "exp2" | "exp10" | "sin" | "cos" => double(16.0, 12.0, 0.0),
            "pow" => double(80.0, 40.0, 2.0),
            _ => double(30.0, 20.0, 1.0),
        };
    }
    match name {
        "fabsf" => Cost::FREE,
        "fmaf" | "__umulhi" | "__mulhi" => Cost::FLOAT,
        "fminf" | "fmaxf" | "copysignf" => Cost::INTEGER,
        "floorf" | "ceilf" | "truncf" | "rintf" | "__popc" | "__clz" | "__brev" => Cost::SPECIAL,
        "rsqrtf" | "exp2f" | "roundf" => mix(2.0, 1.0, 1.0),
        "sqrtf" => Cost { other: 3.0, ..mix(4.0, 2.0, 1.0) },
        "expf" | "exp10f" => mix(6.0, 1.0, 1.0),
        "tanhf" => mix(10.0, 4.0, 2.0),
        "logf" | "log2f" | "log10f" | "erff" => mix(16.0, 7.0, 1.0),
        "powf" => mix(38.0, 22.0, 4.0),
        _ => mix(14.0, 10.0, 2.0),
    }
}

/// WGSL asks for no more than the special function unit gives.
fn built_in(function: MathFunction, op: &Op, words: usize) -> Cost {
    use MathFunction::*;
    let each = match function {
        Abs if op.scalar.is_float() => Cost::FREE,
        Abs | Min | Max | Step | ExtractBits | InsertBits | Dot4I8Packed | Dot4U8Packed => {
            Cost::INTEGER
        }
        Clamp | Sign => Cost::INTEGER.times(2.0),
        Fma | Saturate | Radians | Degrees => Cost::FLOAT,
        Floor | Ceil | Round | Trunc | Sqrt | InverseSqrt | Exp2 | Log2 | CountOneBits
        | CountLeadingZeros | CountTrailingZeros | ReverseBits | FirstLeadingBit
        | FirstTrailingBit => Cost::SPECIAL,
        Exp | Log | Sin | Cos | Fract => FAST_FUNCTION,
        Pow | Tan | Sinh | Cosh | Tanh => mix(4.0, 0.0, 2.0),
        Asin | Acos | Atan | Atan2 | Asinh | Acosh | Atanh => mix(10.0, 4.0, 2.0),
        Length | Distance | Normalize => return mix(op.flops() as f32 / 2.0, 0.0, 1.0),
        _ if op.flops() > 0 => return Cost::FLOAT.times((op.flops() as f32 / 2.0).ceil()),
        _ => Cost::INTEGER.times(2.0),
    };
    each.times(words as f32)
}
