//! Every operator, conversion and built-in function of WGSL.

use hwtutor::kernel::Language;
use hwtutor::kernel::program::ScalarType::{self, *};

use super::Tolerance;
use super::table::{Table, check};

const COMPARISONS: &str = "a < b; a <= b; a > b; a >= b; a == b; a != b; vec4<bool>(a); \
    !(a < b); (a < b) & (b < c); (a < b) | (b < c); (a < b) == (b < c); vec4(all(a < b)); \
    vec4(any(a < b)); vec4(a.x < b.x && b.y < c.y); vec4(a.x < b.x || b.y < c.y)";
const ARITHMETIC: &str = "a + b; a - b; a * b; a / b; a % b; a * b.x; a.y - b; a.z / b; abs(a); \
    min(a, b); max(a, b); clamp(a, b, c); select(a, b, a < c); select(a, b, a.x < c.x); \
    dot(a, b); dot(a.xyz, b.xyz); dot(a.xy, b.xy); a.wzyx; a[u32(b.x) % 4]";
const TO_INTEGERS: &str = "vec4i(a); vec4i(vec4u(a))";
const TO_FLOATS: &str = "vec4f(a); vec4h(a)";

fn table(argument: ScalarType, result: ScalarType, parts: &[&str]) -> Table {
    let (language, expressions) = (Language::Wgsl, parts.join(";"));
    Table { language, argument, result, expressions, tolerance: Tolerance::EXACT }
}

#[test]
fn integer_operations_agree() {
    let bits = "a & b; a | b; a ^ b; ~a; a << vec4u(b); a >> vec4u(b); a / 7; a % 7; a / 8; a % 8; \
        countOneBits(a); countLeadingZeros(a); countTrailingZeros(a); firstLeadingBit(a); \
        firstTrailingBit(a); reverseBits(a); extractBits(a, u32(b.x), u32(c.x)); \
        extractBits(a, u32(b.x) % 40, u32(c.x) % 40); insertBits(a, b, u32(b.y), u32(c.y)); \
        insertBits(a, b, u32(b.y) % 40, u32(c.y) % 40); bitcast<vec4i>(a); bitcast<vec4u>(a)";
    let signed = "-a; sign(a); i32(pack4xI8(a)); i32(pack4xI8Clamp(a))";
    let unsigned = "pack4xU8(a); pack4xU8Clamp(a); unpack4xI8(b.x); unpack4xU8(b.x); \
        u32(dot4I8Packed(a.x, b.x)); dot4U8Packed(a.x, b.x)";
    let unpacked = "unpack4x8snorm(b.x); unpack4x8unorm(b.x); unpack2x16snorm(b.x).xyxy; \
        unpack2x16unorm(b.x).xyxy; unpack2x16float(b.x).xyxy; bitcast<vec4f>(a); \
        bitcast<vec4h>(b.xy)";
    check([
        table(I32, I32, &[ARITHMETIC, COMPARISONS, TO_INTEGERS, bits, signed]),
        table(U32, U32, &[ARITHMETIC, COMPARISONS, TO_INTEGERS, bits, unsigned]),
        table(I32, F32, &[TO_FLOATS]),
        table(U32, F32, &[TO_FLOATS, unpacked]),
    ]);
}

#[test]
fn exact_float_operations_agree() {
    let functions = "-a; sign(a); saturate(a); step(a, b); smoothstep(a, b, c); mix(a, b, c); \
        mix(a, b, c.x); ceil(a); floor(a); round(a); trunc(a); fract(a); modf(a).fract; \
        modf(a).whole; ldexp(a, vec4i(b)); sqrt(a); inverseSqrt(a); radians(a); degrees(a); \
        fma(a, b, c); vec4<T>(a < b)";
    let packed = "pack4x8snorm(b); pack4x8unorm(b); pack2x16snorm(b.xy); pack2x16unorm(b.zw); \
        pack2x16float(select(b, vec4f(), b != b).xy); frexp(a).exp";
    let joined = "bitcast<vec2u>(select(b, vec4h(), b != b)).xyxy";
    check([
        table(F32, F32, &[ARITHMETIC, TO_FLOATS, functions, "quantizeToF16(a); frexp(a).fract"]),
        table(F16, F16, &[ARITHMETIC, TO_FLOATS, functions]),
        table(F32, U32, &[COMPARISONS, TO_INTEGERS, packed]),
        table(F16, U32, &[COMPARISONS, TO_INTEGERS, joined]),
    ]);
}

#[test]
fn vectors_and_matrices_agree() {
    let geometry = "length(a); length(b.x); length(b.xy); distance(a, b); distance(a.x, b.x); \
        normalize(b); normalize(b.xyz), 0; cross(a.xyz, b.xyz), 0; faceForward(a, b, c); \
        reflect(a, b); refract(a, b, c.x); refract(normalize(a), normalize(b), fract(c.x))";
    let matrices = "mat3x4(a, b, c) * c.xyz; a * mat3x4(a, b, c), 0; \
        (mat2x4(a, b) * mat2x2(c.xy, c.zw))[1]; (mat2x4(a, b) * c.x)[1]; \
        (mat2x4(a, b) + mat2x4(c, a))[0]; (mat2x4(a, b) - mat2x4(c, a))[1]; \
        transpose(mat3x4(a, b, c))[u32(a.x) % 4], 0; determinant(mat2x2(a.xy, b.xy)); \
        determinant(mat3x3(a.xyz, b.xyz, c.xyz)); determinant(mat4x4(a, b, c, b.wzyx))";
    check([F32, F16].map(|ty| table(ty, ty, &[geometry, matrices])));
}

#[test]
fn functions_that_round_are_within_a_few_units_in_the_last_place() {
    let functions = "exp(a); exp2(a); log(a); log2(a); pow(a, b); sin(a); cos(a); tan(a); asin(a); \
        acos(a); atan(a); atan2(a, b); sinh(a); cosh(a); tanh(a); asinh(a); acosh(abs(a)); atanh(a)";
    let single =
        Tolerance { share: 3.0 * f64::from(f32::EPSILON), floor: f32::MIN_POSITIVE.into() };
    let half = Tolerance { share: 0.5_f64.powi(10), floor: 0.5_f64.powi(14) };
    check([
        Table { tolerance: single, ..table(F32, F32, &[functions]) },
        Table { tolerance: half, ..table(F16, F16, &[functions]) },
    ]);
}
