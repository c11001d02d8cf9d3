//! Integer and boolean operations. Overflow wraps, a shift uses the low five bits of its count,
//! and a division that has no answer gives the dividend and a remainder of zero.

use crate::kernel::program::{BinaryOperator, MathFunction};

use super::format::{map1, map2, map3};
use super::function::{Function, componentwise};
use super::{LaneFn, Lanes};

/// Also serves bool, whose lanes hold 0 or 1.
pub fn unsigned_binary(operator: BinaryOperator) -> Option<Function> {
    use BinaryOperator::*;
    Some(match operator {
        Add => componentwise!(u32, u32 => u32, u32::wrapping_add),
        Subtract => componentwise!(u32, u32 => u32, u32::wrapping_sub),
        Multiply => componentwise!(u32, u32 => u32, u32::wrapping_mul),
        Divide => Function {
            all_lanes: |a, o| match shared_power_of_two(a) {
                Some(power) => map1::<u32, u32>(a, o, |x| x >> power),
                None => map2::<u32, u32, u32>(a, o, quotient),
            },
            ..componentwise!(u32, u32 => u32, quotient)
        },
        Modulo => Function {
            all_lanes: |a, o| match shared_power_of_two(a) {
                Some(power) => map1::<u32, u32>(a, o, |x| x & ((1 << power) - 1)),
                None => map2::<u32, u32, u32>(a, o, remainder),
            },
            ..componentwise!(u32, u32 => u32, remainder)
        },
        Equal => componentwise!(u32, u32 => bool, |x, y| x == y),
        NotEqual => componentwise!(u32, u32 => bool, |x, y| x != y),
        Less => componentwise!(u32, u32 => bool, |x, y| x < y),
        LessEqual => componentwise!(u32, u32 => bool, |x, y| x <= y),
        Greater => componentwise!(u32, u32 => bool, |x, y| x > y),
        GreaterEqual => componentwise!(u32, u32 => bool, |x, y| x >= y),
        And | LogicalAnd => componentwise!(u32, u32 => u32, |x, y| x & y),
        InclusiveOr | LogicalOr => componentwise!(u32, u32 => u32, |x, y| x | y),
        ExclusiveOr => componentwise!(u32, u32 => u32, |x, y| x ^ y),
        ShiftLeft => componentwise!(u32, u32 => u32, u32::wrapping_shl),
        ShiftRight => componentwise!(u32, u32 => u32, u32::wrapping_shr),
    })
}

fn quotient(x: u32, y: u32) -> u32 {
    x / y.max(1)
}

fn remainder(x: u32, y: u32) -> u32 {
    x % y.max(1)
}

/// CPUs have no vector instruction for integer division, but index arithmetic mostly divides
/// every lane by the same power of two, which is a shift.
#[inline]
fn shared_power_of_two(arguments: &[&[Lanes]]) -> Option<u32> {
    let ([_], [divisors]) = (arguments[0], arguments[1]) else { return None };
    let first = divisors[0];
    (first.is_power_of_two() && *divisors == [first; 32]).then(|| first.trailing_zeros())
}

pub fn signed_binary(operator: BinaryOperator) -> Option<Function> {
    use BinaryOperator::*;
    Some(match operator {
        Divide => componentwise!(i32, i32 => i32, |x, y| x.checked_div(y).unwrap_or(x)),
        Modulo => componentwise!(i32, i32 => i32, |x, y| x.checked_rem(y).unwrap_or(0)),
        Less => componentwise!(i32, i32 => bool, |x, y| x < y),
        LessEqual => componentwise!(i32, i32 => bool, |x, y| x <= y),
        Greater => componentwise!(i32, i32 => bool, |x, y| x > y),
        GreaterEqual => componentwise!(i32, i32 => bool, |x, y| x >= y),
        ShiftRight => componentwise!(i32, u32 => i32, i32::wrapping_shr),
        // Two's complement makes the rest the same with or without a sign.
        _ => return unsigned_binary(operator),
    })
}

pub fn unsigned_math(function: MathFunction) -> Option<LaneFn> {
    use MathFunction::*;
    Some(match function {
        Abs => super::convert::COPY,
        Min => |a, o| map2::<u32, u32, u32>(a, o, u32::min),
        Max => |a, o| map2::<u32, u32, u32>(a, o, u32::max),
        Clamp => |a, o| map3::<u32, u32, u32, u32>(a, o, |x, low, high| x.max(low).min(high)),
        Dot => dot,
        CountLeadingZeros => |a, o| map1::<u32, u32>(a, o, u32::leading_zeros),
        CountTrailingZeros => |a, o| map1::<u32, u32>(a, o, u32::trailing_zeros),
        CountOneBits => |a, o| map1::<u32, u32>(a, o, u32::count_ones),
        ReverseBits => |a, o| map1::<u32, u32>(a, o, u32::reverse_bits),
        FirstLeadingBit => |a, o| map1::<u32, u32>(a, o, highest_bit),
        FirstTrailingBit => |a, o| map1::<u32, u32>(a, o, |x| highest_bit(x & x.wrapping_neg())),
        ExtractBits => |a, o| {
            map3::<u32, u32, u32, u32>(a, o, |x, offset, count| {
                (x & field(offset, count)).unbounded_shr(offset)
            });
        },
        InsertBits => insert_bits,
        _ => return None,
    })
}

pub fn signed_math(function: MathFunction) -> Option<LaneFn> {
    use MathFunction::*;
    Some(match function {
        Abs => |a, o| map1::<i32, i32>(a, o, i32::wrapping_abs),
        Sign => |a, o| map1::<i32, i32>(a, o, i32::signum),
        Min => |a, o| map2::<i32, i32, i32>(a, o, i32::min),
        Max => |a, o| map2::<i32, i32, i32>(a, o, i32::max),
        Clamp => |a, o| map3::<i32, i32, i32, i32>(a, o, |x, low, high| x.max(low).min(high)),
        FirstLeadingBit => |a, o| map1::<i32, u32>(a, o, |x| highest_bit((x ^ (x >> 31)) as u32)),
        ExtractBits => |a, o| {
            map3::<i32, u32, u32, i32>(a, o, |x, offset, count| match field(offset, count) {
                0 => 0,
                mask => (x << mask.leading_zeros()) >> mask.count_zeros(),
            });
        },
        _ => return unsigned_math(function),
    })
}

/// The position of the highest set bit, or all ones if there is none.
fn highest_bit(x: u32) -> u32 {
    31_u32.wrapping_sub(x.leading_zeros())
}

/// A mask of `count` bits from `offset` upwards, cut off at bit 31.
fn field(offset: u32, count: u32) -> u32 {
    (!u32::MAX.unbounded_shl(count)).unbounded_shl(offset)
}

fn insert_bits(arguments: &[&[Lanes]], out: &mut [Lanes]) {
    let (offsets, counts) = (&arguments[2][0], &arguments[3][0]);
    for ((out, old), new) in out.iter_mut().zip(arguments[0]).zip(arguments[1]) {
        for lane in 0..32 {
            let mask = field(offsets[lane], counts[lane]);
            out[lane] = (old[lane] & !mask) | (new[lane].unbounded_shl(offsets[lane]) & mask);
        }
    }
}

fn dot(arguments: &[&[Lanes]], out: &mut [Lanes]) {
    out[0] = [0; 32];
    for (a, b) in arguments[0].iter().zip(arguments[1]) {
        for (lane, sum) in out[0].iter_mut().enumerate() {
            *sum = sum.wrapping_add(a[lane].wrapping_mul(b[lane]));
        }
    }
}
