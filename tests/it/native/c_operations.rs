//! Every operator, conversion and library function that C and CUDA share.

use hwtutor::kernel::Language;
use hwtutor::kernel::program::ScalarType::{self, *};

use super::Tolerance;
use super::table::{Table, check};

const COMPARISONS: &str = "a < b; a <= b; a > b; a >= b; a == b; a != b; !a; a && b; a || b";
const TO_INTEGERS: &str = "(bool)a; (signed char)a; (unsigned char)a; (short)a; \
    (unsigned short)a; (int)a; (unsigned)a; (long long)a; (unsigned long long)a";
const TO_FLOATS: &str = "(float)a; (double)a; (float)(__half)a; (float)(__nv_bfloat16)a";
const ARITHMETIC: &str = "a + b; a - b; a * b; a / b; -a; a * b + c; a < b ? b : c";

fn table(argument: ScalarType, result: ScalarType, parts: &[&str]) -> Table {
    let (language, expressions) = (Language::Cuda, parts.join(";"));
    Table { language, argument, result, expressions, tolerance: Tolerance::EXACT }
}

/// `units` is in the last place of a number just under a power of two.
fn within(units: f64, ty: ScalarType, expressions: &str) -> Table {
    let (unit, floor) = match ty {
        F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        _ => (f64::EPSILON, f64::MIN_POSITIVE),
    };
    Table { tolerance: Tolerance { share: units * unit, floor }, ..table(ty, ty, &[expressions]) }
}

#[test]
fn integer_operators_and_conversions_agree() {
    let operators = "a + b; a - b; a * b; a / b; a % b; a & b; a | b; a ^ b; -a; \
        ~a; a << (b & 127); a >> (b & 127); a << b; a >> b; a < b ? b : c; a / 7; a % 7; a / 8; \
        a % 8; a / -1; a % -1; a << 5; a >> 5; a >> 40; min(a, b); max(a, b); T(a + b); T(a * b)";
    let narrow = "a + b; T(a + b); T(a * b); T(-a); a >> (b & 7); T(a << 3); a < b; a / b";
    let wide = [I32, U32, I64, U64];
    check(wide.map(|ty| table(ty, I64, &[operators, COMPARISONS, TO_INTEGERS])));
    check([I8, U8, I16, U16].map(|ty| table(ty, I64, &[narrow, TO_INTEGERS, "(float)a"])));
    check(wide.map(|ty| table(ty, F64, &[TO_FLOATS])));
}

#[test]
fn functions_of_bits_agree() {
    let functions = "__popc(a); __clz(a); __brev(a); __ffs(a); __umulhi(a, b); __mulhi(a, b); \
        __umul64hi(a, b); __mul64hi(a, b); __popcll(a); __clzll(a); __brevll(a); __mul24(a, b); \
        __byte_perm(a, b, c); __funnelshift_l(a, b, c); __dp4a((int)a, (int)b, (int)c); abs(a)";
    check([table(I64, I64, &[functions])]);
}

#[test]
fn float_operators_and_conversions_agree() {
    let exact = "sqrt(a); rsqrt(a); fabs(a); floor(a); ceil(a); trunc(a); round(a); rint(a); \
        copysign(a, b == b ? b : T(1)); fmin(a, b); fmax(a, b); fmod(a, b); remainder(a, b); \
        ldexp(a, (int)b); nextafter(a, b); fdim(a, b)";
    let questions = "ilogb(a); ilogbf(a); isnan(a); isinf(a); isfinite(a); lrint(a); lround(a)";
    check([F32, F64].map(|ty| table(ty, F64, &[ARITHMETIC, TO_FLOATS, exact])));
    check([F32, F64].map(|ty| table(ty, I64, &[COMPARISONS, TO_INTEGERS, questions])));
}

#[test]
fn sixteen_bit_floats_agree() {
    let functions = "__habs(a); __hmin(a, b); __hmax(a, b); hsqrt(a); hfloor(a); hrcp(a)";
    check([F16, BF16].map(|ty| table(ty, ty, &[ARITHMETIC, TO_FLOATS, functions])));
    check([F16, BF16].map(|ty| table(ty, I64, &[COMPARISONS, TO_INTEGERS])));
}

#[test]
fn a_fused_multiply_add_agrees() {
    check([F32, F64].map(|ty| table(ty, ty, &["fma(a, b, c); fma(a, b, -(a * b))"])));
}

#[test]
fn the_maths_library_is_within_a_few_units_in_the_last_place() {
    // Only a double can be too large an angle.
    let smooth = "cbrt(a); exp(a); exp2(a); exp10(a); expm1(a); log(a); log2(a); log10(a); \
        log1p(a); sin(T(float(a))); cos(T(float(a))); tan(T(float(a))); sin(fmod(a, T(1e30))); \
        asin(a); acos(a); atan(a); sinh(a); cosh(a); tanh(a); asinh(a); acosh(fabs(a)); atanh(a); \
        erf(a); erfc(a); lgamma(fabs(a)); pow(a, b); pow(a, rint(b)); atan2(a, b); hypot(a, b)";
    check([F32, F64].map(|ty| within(6.0, ty, smooth)));
    // Below -2, `lgamma` has zeros, near which no library keeps its precision.
    let gamma = "tgamma(a); fmax(lgamma(a), T(1)); fmin(lgamma(a), T(-1))";
    check([F32, F64].map(|ty| within(24.0, ty, gamma)));
}
