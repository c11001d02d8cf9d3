//! The functions of CUDA's library that its built-in headers do not write in terms of others.

use super::float;
use super::function::{Function, whole};

/// Each row is a name, its floating-point operations, its arguments, and how to work it out.
macro_rules! functions {
    ($($name:ident $flops:literal $arguments:tt $function:expr;)+) => {
        pub fn function(name: &str) -> Option<(&'static str, u32, Function)> {
            Some(match name {
                $(stringify!($name) => (stringify!($name), $flops, whole!($arguments, $function)),)+
                _ => return None,
            })
        }
    };
}

functions! {
    sqrtf 1 1 libm::sqrtf;
    sqrt 1 1 libm::sqrt;
    cbrtf 1 1 libm::cbrtf;
    cbrt 1 1 libm::cbrt;
    expf 1 1 libm::expf;
    exp 1 1 libm::exp;
    exp2f 1 1 libm::exp2f;
    exp2 1 1 libm::exp2;
    exp10f 1 1 libm::exp10f;
    exp10 1 1 libm::exp10;
    expm1f 1 1 libm::expm1f;
    expm1 1 1 libm::expm1;
    logf 1 1 libm::logf;
    log 1 1 libm::log;
    log2f 1 1 libm::log2f;
    log2 1 1 libm::log2;
    log10f 1 1 libm::log10f;
    log10 1 1 libm::log10;
    log1pf 1 1 libm::log1pf;
    log1p 1 1 libm::log1p;
    sinf 1 1 libm::sinf;
    sin 1 1 libm::sin;
    cosf 1 1 libm::cosf;
    cos 1 1 libm::cos;
    tanf 1 1 libm::tanf;
    tan 1 1 libm::tan;
    asinf 1 1 libm::asinf;
    asin 1 1 libm::asin;
    acosf 1 1 libm::acosf;
    acos 1 1 libm::acos;
    atanf 1 1 libm::atanf;
    atan 1 1 libm::atan;
    sinhf 1 1 libm::sinhf;
    sinh 1 1 libm::sinh;
    coshf 1 1 libm::coshf;
    cosh 1 1 libm::cosh;
    tanhf 1 1 libm::tanhf;
    tanh 1 1 libm::tanh;
    asinhf 1 1 libm::asinhf;
    asinh 1 1 libm::asinh;
    acoshf 1 1 libm::acoshf;
    acosh 1 1 libm::acosh;
    atanhf 1 1 libm::atanhf;
    atanh 1 1 libm::atanh;
    erff 1 1 libm::erff;
    erf 1 1 libm::erf;
    erfcf 1 1 libm::erfcf;
    erfc 1 1 libm::erfc;
    lgammaf 1 1 libm::lgammaf;
    lgamma 1 1 libm::lgamma;
    tgammaf 1 1 libm::tgammaf;
    tgamma 1 1 libm::tgamma;
    powf 1 2 libm::powf;
    pow 1 2 libm::pow;
    atan2f 1 2 libm::atan2f;
    atan2 1 2 libm::atan2;
    hypotf 1 2 libm::hypotf;
    hypot 1 2 libm::hypot;
    fmodf 1 2 libm::fmodf;
    fmod 1 2 libm::fmod;
    remainderf 1 2 libm::remainderf;
    remainder 1 2 libm::remainder;
    fabsf 0 1 libm::fabsf;
    fabs 0 1 libm::fabs;
    floorf 0 1 libm::floorf;
    floor 0 1 libm::floor;
    ceilf 0 1 libm::ceilf;
    ceil 0 1 libm::ceil;
    truncf 0 1 libm::truncf;
    trunc 0 1 libm::trunc;
    roundf 0 1 libm::roundf;
    round 0 1 libm::round;
    rintf 0 1 libm::rintf;
    rint 0 1 libm::rint;
    ilogbf 0 1 libm::ilogbf;
    ilogb 0 1 libm::ilogb;
    copysignf 0 2 libm::copysignf;
    copysign 0 2 libm::copysign;
    ldexpf 0 2 libm::ldexpf;
    ldexp 0 2 libm::ldexp;
    nextafterf 0 2 libm::nextafterf;
    nextafter 0 2 libm::nextafter;
    fmaf 2 3 libm::fmaf;
    fma 2 3 libm::fma;
    rsqrtf 1 1 |x: f32| 1.0 / x.sqrt();
    rsqrt 1 1 |x: f64| 1.0 / x.sqrt();
    fminf 0 2 float::min;
    fmaxf 0 2 float::max;
    fmin 0 2 |x: f64, y: f64| if y < x || x.is_nan() { y } else { x };
    fmax 0 2 |x: f64, y: f64| if x < y || x.is_nan() { y } else { x };
    __popc 0 1 u32::count_ones;
    __clz 0 1 u32::leading_zeros;
    __brev 0 1 u32::reverse_bits;
    __umulhi 0 2 |x: u32, y: u32| ((u64::from(x) * u64::from(y)) >> 32) as u32;
    __mulhi 0 2 |x: i32, y: i32| ((i64::from(x) * i64::from(y)) >> 32) as i32;
    __umul64hi 0 2 |x: u64, y: u64| ((u128::from(x) * u128::from(y)) >> 64) as u64;
    __mul64hi 0 2 |x: i64, y: i64| ((i128::from(x) * i128::from(y)) >> 64) as i64;
}
