//! Operations on scalars of any width. They call a function for each lane, which is slower than
//! a loop of their own but keeps the many rare ones small.

use half::{bf16, f16};

use super::Lanes;
use super::function::{Function, whole};
use crate::kernel::program::{BinaryOperator, ScalarType, UnaryOperator};

/// A type as one or two registers hold it.
pub trait Bits: Copy {
    fn from_bits(bits: u64) -> Self;
    fn to_bits(self) -> u64;
}

macro_rules! integer_bits {
    ($($ty:ty),+) => {$(
        impl Bits for $ty {
            fn from_bits(bits: u64) -> $ty {
                bits as $ty
            }
            fn to_bits(self) -> u64 {
                self as u64
            }
        }
    )+};
}

integer_bits!(i8, u8, i16, u16, i32, u32, i64, u64);

/// x86 and Arm give NaNs different signs, so each type has one that stands for all.
macro_rules! float_bits {
    ($($ty:ty, $word:ty, $nan:literal;)+) => {$(
        impl Bits for $ty {
            fn from_bits(bits: u64) -> $ty {
                <$ty>::from_bits(bits as $word)
            }
            fn to_bits(self) -> u64 {
                if self.is_nan() { $nan } else { <$ty>::to_bits(self).into() }
            }
        }
    )+};
}

float_bits! {
    f16, u16, 0x7e00;
    bf16, u16, 0x7fc0;
    f32, u32, 0x7fc0_0000;
    f64, u64, 0x7ff8_0000_0000_0000;
}

impl Bits for bool {
    fn from_bits(bits: u64) -> bool {
        bits != 0
    }
    fn to_bits(self) -> u64 {
        self.into()
    }
}

/// The neighbouring `f32` whose last bit is set, unless `exact` is one itself. Rounding that to 16
/// bits is then right, where `half`'s own `from_f64` takes a near tie for a tie.
pub fn rounded_to_odd(exact: f64) -> f32 {
    let nearest = exact as f32;
    if f64::from(nearest) == exact || nearest.to_bits() & 1 == 1 || exact.is_nan() {
        return nearest;
    }
    if f64::from(nearest) < exact { nearest.next_up() } else { nearest.next_down() }
}

#[inline]
pub fn read(value: &[Lanes], lane: usize) -> u64 {
    u64::from(value[0][lane]) | value.get(1).map_or(0, |high| u64::from(high[lane]) << 32)
}

#[inline]
pub fn write(value: &mut [Lanes], lane: usize, bits: u64) {
    value[0][lane] = bits as u32;
    if let Some(high) = value.get_mut(1) {
        high[lane] = (bits >> 32) as u32;
    }
}

#[inline(never)]
pub fn each1<A: Bits, R: Bits>(arguments: &[&[Lanes]], out: &mut [Lanes], f: fn(A) -> R) {
    for lane in 0..32 {
        write(out, lane, f(A::from_bits(read(arguments[0], lane))).to_bits());
    }
}

#[inline(never)]
pub fn each2<A: Bits, B: Bits, R: Bits>(
    arguments: &[&[Lanes]],
    out: &mut [Lanes],
    f: fn(A, B) -> R,
) {
    for lane in 0..32 {
        let [a, b] = [0, 1].map(|argument| read(arguments[argument], lane));
        write(out, lane, f(A::from_bits(a), B::from_bits(b)).to_bits());
    }
}

#[inline(never)]
pub fn each3<A: Bits>(arguments: &[&[Lanes]], out: &mut [Lanes], f: fn(A, A, A) -> A) {
    for lane in 0..32 {
        let [a, b, c] = [0, 1, 2].map(|argument| A::from_bits(read(arguments[argument], lane)));
        write(out, lane, f(a, b, c).to_bits());
    }
}

#[inline(always)]
pub fn once1<A: Bits, R: Bits>([a, ..]: [u64; 3], f: fn(A) -> R) -> u64 {
    f(A::from_bits(a)).to_bits()
}

#[inline(always)]
pub fn once2<A: Bits, B: Bits, R: Bits>([a, b, _]: [u64; 3], f: fn(A, B) -> R) -> u64 {
    f(A::from_bits(a), B::from_bits(b)).to_bits()
}

#[inline(always)]
pub fn once3<A: Bits>([a, b, c]: [u64; 3], f: fn(A, A, A) -> A) -> u64 {
    f(A::from_bits(a), A::from_bits(b), A::from_bits(c)).to_bits()
}

pub fn unary(operator: UnaryOperator, scalar: ScalarType) -> Option<Function> {
    Some(match (operator, scalar) {
        (UnaryOperator::Negate, ScalarType::F64) => whole!(1, |x: f64| -x),
        (UnaryOperator::Negate, _) => whole!(1, u64::wrapping_neg),
        (UnaryOperator::BitwiseNot, _) => whole!(1, |x: u64| !x),
        (UnaryOperator::LogicalNot, _) => return None,
    })
}

macro_rules! comparison {
    ($operator:expr, $ty:ty) => {
        match $operator {
            Equal => whole!(2, |x: $ty, y: $ty| x == y),
            NotEqual => whole!(2, |x: $ty, y: $ty| x != y),
            Less => whole!(2, |x: $ty, y: $ty| x < y),
            LessEqual => whole!(2, |x: $ty, y: $ty| x <= y),
            Greater => whole!(2, |x: $ty, y: $ty| x > y),
            GreaterEqual => whole!(2, |x: $ty, y: $ty| x >= y),
            _ => return None,
        }
    };
}

/// For the three 64-bit types. Division by zero goes as it does for 32 bits.
pub fn binary(operator: BinaryOperator, scalar: ScalarType) -> Option<Function> {
    use BinaryOperator::*;
    use ScalarType::{F64, I64};
    Some(match (operator, scalar) {
        (Add, F64) => whole!(2, |x: f64, y: f64| x + y),
        (Subtract, F64) => whole!(2, |x: f64, y: f64| x - y),
        (Multiply, F64) => whole!(2, |x: f64, y: f64| x * y),
        (Divide, F64) => whole!(2, |x: f64, y: f64| x / y),
        (_, F64) => comparison!(operator, f64),
        (Add, _) => whole!(2, u64::wrapping_add),
        (Subtract, _) => whole!(2, u64::wrapping_sub),
        (Multiply, _) => whole!(2, u64::wrapping_mul),
        (And, _) => whole!(2, |x: u64, y: u64| x & y),
        (InclusiveOr, _) => whole!(2, |x: u64, y: u64| x | y),
        (ExclusiveOr, _) => whole!(2, |x: u64, y: u64| x ^ y),
        (ShiftLeft, _) => whole!(2, u64::unbounded_shl),
        (ShiftRight, I64) => whole!(2, i64::unbounded_shr),
        (ShiftRight, _) => whole!(2, u64::unbounded_shr),
        (Divide, I64) => whole!(2, |x: i64, y| x.checked_div(y).unwrap_or(x)),
        (Modulo, I64) => whole!(2, |x: i64, y| x.checked_rem(y).unwrap_or(0)),
        (Divide, _) => whole!(2, |x: u64, y: u64| x / y.max(1)),
        (Modulo, _) => whole!(2, |x: u64, y: u64| x % y.max(1)),
        (_, I64) => comparison!(operator, i64),
        _ => comparison!(operator, u64),
    })
}
