//! C's operators and conversions on one scalar, as CUDA carries them out.

use half::{bf16, f16};

use super::function::{Function, OneLane, componentwise, whole};
use super::wide::{self, rounded_to_odd};
use super::{Lanes, Op, Operation, Shape, library};
use crate::kernel::program::{BinaryOperator, ScalarType, UnaryOperator};

fn single(scalar: ScalarType) -> Shape {
    Shape { scalar, rows: 1, columns: 1 }
}

impl Op {
    /// Narrow integers and `bfloat16` must have been promoted.
    pub fn c_unary(operator: UnaryOperator, scalar: ScalarType) -> Option<Op> {
        let operation = Operation::Unary(operator);
        match scalar {
            _ if scalar.bytes() == 8 => {
                Some(Op { run: wide::unary(operator, scalar)?, flops: 0, operation, scalar })
            }
            ScalarType::U32 => Some(Op { scalar, ..Op::c_unary(operator, ScalarType::I32)? }),
            _ => Op::unary(operator, single(scalar)).ok(),
        }
    }

    /// Both arguments have the type `scalar`, but for a shift's count, which is a `U32`.
    pub fn c_binary(operator: BinaryOperator, scalar: ScalarType) -> Option<Op> {
        use BinaryOperator::{Add, Divide, Multiply, ShiftLeft, ShiftRight, Subtract};
        let run: Function = match (operator, scalar) {
            _ if scalar.bytes() == 8 => wide::binary(operator, scalar)?,
            (ShiftLeft, _) => componentwise!(u32, u32 => u32, u32::unbounded_shl),
            (ShiftRight, ScalarType::I32) => componentwise!(i32, u32 => i32, i32::unbounded_shr),
            (ShiftRight, _) => componentwise!(u32, u32 => u32, u32::unbounded_shr),
            _ => return Op::binary(operator, single(scalar), single(scalar)).ok(),
        };
        let operation = match operator {
            ShiftLeft | ShiftRight => Operation::ClampedShift(operator),
            _ => Operation::Operator(operator),
        };
        let is_flop = scalar.is_float() && matches!(operator, Add | Subtract | Multiply | Divide);
        Some(Op { run, flops: is_flop.into(), operation, scalar })
    }

    /// Chooses register by register, so the two values may have any type.
    pub fn c_select() -> Op {
        let run: Function =
            componentwise!(bool, u32, u32 => u32, |holds, x, y| if holds { x } else { y });
        Op { run, flops: 0, operation: Operation::Select, scalar: ScalarType::U32 }
    }

    /// There is one from `I32`, `U32`, `I64`, `U64`, `F32` and `F64` to every type, and one from
    /// each 16-bit float to `F32`.
    pub fn c_convert(from: ScalarType, to: ScalarType) -> Option<Op> {
        macro_rules! from {
            ($ty:ty) => {
                match to {
                    ScalarType::Bool => whole!(1, |x: $ty| x != 0 as $ty),
                    ScalarType::I8 => whole!(1, |x: $ty| x as i32 as i8 as u64),
                    ScalarType::U8 => whole!(1, |x: $ty| x as u32 as u8 as u64),
                    ScalarType::I16 => whole!(1, |x: $ty| x as i32 as i16 as u64),
                    ScalarType::U16 => whole!(1, |x: $ty| x as u32 as u16 as u64),
                    ScalarType::I32 => whole!(1, |x: $ty| x as i32 as u64),
                    ScalarType::U32 => whole!(1, |x: $ty| x as u32 as u64),
                    ScalarType::I64 => whole!(1, |x: $ty| x as i64 as u64),
                    ScalarType::U64 => whole!(1, |x: $ty| x as u64),
                    ScalarType::F16 => whole!(1, |x: $ty| f16::from_f32(rounded_to_odd(x as f64))),
                    ScalarType::BF16 => {
                        whole!(1, |x: $ty| bf16::from_f32(rounded_to_odd(x as f64)))
                    }
                    ScalarType::F32 => whole!(1, |x: $ty| x as f32),
                    ScalarType::F64 => whole!(1, |x: $ty| x as f64),
                }
            };
        }
        let run: Function = match (from, to) {
            (ScalarType::I32, ScalarType::F32) => componentwise!(i32 => f32, |x| x as f32),
            (ScalarType::I32 | ScalarType::U32, ScalarType::Bool) => {
                componentwise!(u32 => bool, |x| x != 0)
            }
            (ScalarType::F16, ScalarType::F32) => componentwise!(f16 => f32, |x| x),
            (ScalarType::BF16, ScalarType::F32) => whole!(1, bf16::to_f32),
            (ScalarType::I32, _) => from!(i32),
            (ScalarType::U32, _) => from!(u32),
            (ScalarType::I64, _) => from!(i64),
            (ScalarType::U64, _) => from!(u64),
            (ScalarType::F32, _) => from!(f32),
            (ScalarType::F64, _) => from!(f64),
            _ => return None,
        };
        Some(Op { run, flops: 0, operation: Operation::Convert(to), scalar: from })
    }

    /// A pointer is a signed offset in bytes, then the number of the variable that it is in. An
    /// offset that does not fit stops at the greatest or least that does, which is out of bounds.
    pub fn advance(count: ScalarType) -> Op {
        macro_rules! by {
            ($count:ty) => {
                Function {
                    all_lanes: |a, o| advance(a, o, |bits| bits as $count as i64),
                    one_lane: Some(OneLane::Whole(|pointer, count, stride| {
                        let offset = moved(pointer as u32, count as $count as i64, stride as u32);
                        pointer >> 32 << 32 | u64::from(offset)
                    })),
                }
            };
        }
        let run = match count {
            ScalarType::I32 => by!(i32),
            ScalarType::U32 => by!(u32),
            _ => by!(i64),
        };
        Op { run, flops: 0, operation: Operation::Advance, scalar: count }
    }

    /// `scalar` is the type of its first argument.
    pub fn library(name: &str, scalar: ScalarType) -> Option<Op> {
        let (name, flops, run) = library::function(name)?;
        Some(Op { run, flops, operation: Operation::Library(name), scalar })
    }
}

#[inline(always)]
fn advance(arguments: &[&[Lanes]], out: &mut [Lanes], count: impl Fn(u64) -> i64) {
    let (pointer, counts, stride) = (arguments[0], arguments[1], arguments[2][0][0]);
    out[0] = std::array::from_fn(|lane| {
        moved(pointer[0][lane], count(wide::read(counts, lane)), stride)
    });
    out[1] = pointer[1];
}

#[inline(always)]
fn moved(offset: u32, count: i64, stride: u32) -> u32 {
    let offset =
        count.saturating_mul((stride as i32).into()).saturating_add((offset as i32).into());
    offset.clamp(i32::MIN.into(), i32::MAX.into()) as u32
}
