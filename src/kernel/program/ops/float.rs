//! Float operations that work component by component. Anything that IEEE 754 does not pin down
//! comes from `libm`, since the system's maths library differs from host to host.

use crate::kernel::program::{BinaryOperator, MathFunction};
use half::f16;

use super::LaneFn;
use super::format::{Format, Real, map1, map2, map3};
use super::function::{Function, componentwise};

pub fn binary<F: Real>(operator: BinaryOperator) -> Option<Function> {
    use BinaryOperator::*;
    Some(match operator {
        Add => componentwise!(F, F => F, |x, y| x + y),
        Subtract => componentwise!(F, F => F, |x, y| x - y),
        Multiply => componentwise!(F, F => F, |x, y| x * y),
        Divide => componentwise!(F, F => F, |x, y| x / y),
        Modulo => componentwise!(F, F => F, |x, y| x - y * (x / y).trunc()),
        Equal => componentwise!(F, F => bool, |x, y| x == y),
        NotEqual => componentwise!(F, F => bool, |x, y| x != y),
        Less => componentwise!(F, F => bool, |x, y| x < y),
        LessEqual => componentwise!(F, F => bool, |x, y| x <= y),
        Greater => componentwise!(F, F => bool, |x, y| x > y),
        GreaterEqual => componentwise!(F, F => bool, |x, y| x >= y),
        _ => return None,
    })
}

pub fn math<F: Real>(function: MathFunction) -> Option<LaneFn> {
    use MathFunction::*;
    Some(match function {
        Abs => |a, o| map1::<F, F>(a, o, f32::abs),
        Min => |a, o| map2::<F, F, F>(a, o, min),
        Max => |a, o| map2::<F, F, F>(a, o, max),
        Clamp => |a, o| map3::<F, F, F, F>(a, o, clamp),
        Saturate => |a, o| map1::<F, F>(a, o, |x| clamp(x, 0.0, 1.0)),
        Sign => |a, o| map1::<F, F>(a, o, |x| f32::from(i8::from(x > 0.0) - i8::from(x < 0.0))),
        Step => |a, o| map2::<F, F, F>(a, o, |edge, x| f32::from(edge <= x)),
        SmoothStep => |a, o| map3::<F, F, F, F>(a, o, smoothstep),
        Mix => |a, o| map3::<F, F, F, F>(a, o, |x, y, t| x * (1.0 - t) + y * t),
        Fma => |a, o| map3::<F, F, F, F>(a, o, libm::fmaf),

        Ceil => |a, o| map1::<F, F>(a, o, f32::ceil),
        Floor => |a, o| map1::<F, F>(a, o, f32::floor),
        Round => |a, o| map1::<F, F>(a, o, f32::round_ties_even),
        Trunc => |a, o| map1::<F, F>(a, o, f32::trunc),
        Fract => |a, o| map1::<F, F>(a, o, |x| x - x.floor()),
        QuantizeToF16 => |a, o| map1::<F, F>(a, o, |x| f16::read(f16::write(x))),
        Ldexp => |a, o| map2::<F, i32, F>(a, o, libm::ldexpf),
        Modf => |a, o| {
            let (fraction, whole) = o.split_at_mut(a[0].len());
            map1::<F, F>(a, fraction, |x| x - x.trunc());
            map1::<F, F>(a, whole, f32::trunc);
        },
        Frexp => |a, o| {
            let (fraction, exponent) = o.split_at_mut(a[0].len());
            map1::<F, F>(a, fraction, |x| libm::frexpf(x).0);
            map1::<F, i32>(a, exponent, |x| libm::frexpf(x).1);
        },

        Sqrt => |a, o| map1::<F, F>(a, o, f32::sqrt),
        InverseSqrt => |a, o| map1::<F, F>(a, o, |x| 1.0 / x.sqrt()),
        Exp => |a, o| map1::<F, F>(a, o, libm::expf),
        Exp2 => |a, o| map1::<F, F>(a, o, libm::exp2f),
        Log => |a, o| map1::<F, F>(a, o, libm::logf),
        Log2 => |a, o| map1::<F, F>(a, o, libm::log2f),
        Pow => |a, o| map2::<F, F, F>(a, o, pow),

        Radians => |a, o| map1::<F, F>(a, o, |x| x * (std::f32::consts::PI / 180.0)),
        Degrees => |a, o| map1::<F, F>(a, o, |x| x * (180.0 / std::f64::consts::PI) as f32),
        Sin => |a, o| map1::<F, F>(a, o, libm::sinf),
        Cos => |a, o| map1::<F, F>(a, o, libm::cosf),
        Tan => |a, o| map1::<F, F>(a, o, libm::tanf),
        Asin => |a, o| map1::<F, F>(a, o, libm::asinf),
        Acos => |a, o| map1::<F, F>(a, o, libm::acosf),
        Atan => |a, o| map1::<F, F>(a, o, libm::atanf),
        Atan2 => |a, o| map2::<F, F, F>(a, o, libm::atan2f),
        Sinh => |a, o| map1::<F, F>(a, o, libm::sinhf),
        Cosh => |a, o| map1::<F, F>(a, o, libm::coshf),
        Tanh => |a, o| map1::<F, F>(a, o, libm::tanhf),
        Asinh => |a, o| map1::<F, F>(a, o, libm::asinhf),
        Acosh => |a, o| map1::<F, F>(a, o, libm::acoshf),
        Atanh => |a, o| map1::<F, F>(a, o, libm::atanhf),
        _ => return None,
    })
}

/// Unlike `f32::min`, this chooses between the two zeros in the same way on every host.
#[inline]
pub fn min(x: f32, y: f32) -> f32 {
    if y < x || x.is_nan() { y } else { x }
}

#[inline]
pub fn max(x: f32, y: f32) -> f32 {
    if x < y || x.is_nan() { y } else { x }
}

/// Unlike `f32::clamp`, this accepts bounds in the wrong order.
#[inline]
pub fn clamp(x: f32, low: f32, high: f32) -> f32 {
    min(max(x, low), high)
}

/// WGSL's domain is narrower than C's, because a GPU may work out `exp2(y * log2(x))`.
fn pow(x: f32, y: f32) -> f32 {
    let is_outside = x < 0.0 || (x == 1.0 && y.is_infinite()) || (x.is_infinite() && y == 0.0);
    if is_outside || x.is_nan() || y.is_nan() { f32::NAN } else { libm::powf(x, y) }
}

fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    if from == to {
        return f32::NAN;
    }
    let t = clamp((x - from) / (to - from), 0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
