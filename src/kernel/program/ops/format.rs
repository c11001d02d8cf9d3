//! How each scalar type sits in a lane's 32 bits, and loops that apply a function to every lane.

use half::f16;

use super::Lanes;

pub trait Format {
    /// What arithmetic on this type is done in.
    type Value: Copy;
    fn read(bits: u32) -> Self::Value;
    fn write(value: Self::Value) -> u32;
}

/// Both float types compute in f32. It has over twice f16's precision, so rounding a sum, product,
/// quotient or square root a second time gives the correctly rounded f16.
pub trait Real: Format<Value = f32> {}
impl Real for f32 {}
impl Real for f16 {}

impl Format for u32 {
    type Value = u32;
    #[inline(always)]
    fn read(bits: u32) -> u32 {
        bits
    }
    #[inline(always)]
    fn write(value: u32) -> u32 {
        value
    }
}

impl Format for i32 {
    type Value = i32;
    #[inline(always)]
    fn read(bits: u32) -> i32 {
        bits as i32
    }
    #[inline(always)]
    fn write(value: i32) -> u32 {
        value as u32
    }
}

impl Format for bool {
    type Value = bool;
    #[inline(always)]
    fn read(bits: u32) -> bool {
        bits != 0
    }
    #[inline(always)]
    fn write(value: bool) -> u32 {
        u32::from(value)
    }
}

impl Format for f32 {
    type Value = f32;
    #[inline(always)]
    fn read(bits: u32) -> f32 {
        f32::from_bits(bits)
    }
    /// x86 and Arm give NaNs different signs, which a `bitcast` would reveal.
    #[inline(always)]
    fn write(value: f32) -> u32 {
        if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() }
    }
}

impl Format for f16 {
    type Value = f32;
    #[inline]
    fn read(bits: u32) -> f32 {
        f16::from_bits(bits as u16).to_f32()
    }
    #[inline]
    fn write(value: f32) -> u32 {
        if value.is_nan() { 0x7e00 } else { f16::from_f32(value).to_bits().into() }
    }
}

/// A scalar beside a vector stands for each of its components.
#[inline(always)]
fn component(value: &[Lanes], index: usize) -> &Lanes {
    value.get(index).unwrap_or(&value[0])
}

#[inline(always)]
pub fn map1<A: Format, R: Format>(
    arguments: &[&[Lanes]],
    out: &mut [Lanes],
    f: impl Fn(A::Value) -> R::Value,
) {
    for (out, a) in out.iter_mut().zip(arguments[0]) {
        for lane in 0..32 {
            out[lane] = R::write(f(A::read(a[lane])));
        }
    }
}

#[inline(always)]
pub fn map2<A: Format, B: Format, R: Format>(
    arguments: &[&[Lanes]],
    out: &mut [Lanes],
    f: impl Fn(A::Value, B::Value) -> R::Value,
) {
    for (index, out) in out.iter_mut().enumerate() {
        let (a, b) = (component(arguments[0], index), component(arguments[1], index));
        for lane in 0..32 {
            out[lane] = R::write(f(A::read(a[lane]), B::read(b[lane])));
        }
    }
}

#[inline(always)]
pub fn map3<A: Format, B: Format, C: Format, R: Format>(
    arguments: &[&[Lanes]],
    out: &mut [Lanes],
    f: impl Fn(A::Value, B::Value, C::Value) -> R::Value,
) {
    for (index, out) in out.iter_mut().enumerate() {
        let [a, b, c] = [0, 1, 2].map(|argument| component(arguments[argument], index));
        for lane in 0..32 {
            out[lane] = R::write(f(A::read(a[lane]), B::read(b[lane]), C::read(c[lane])));
        }
    }
}

#[inline(always)]
pub fn once1<A: Format, R: Format>([a, ..]: [u64; 3], f: impl Fn(A::Value) -> R::Value) -> u64 {
    R::write(f(A::read(a as u32))).into()
}

#[inline(always)]
pub fn once2<A: Format, B: Format, R: Format>(
    [a, b, _]: [u64; 3],
    f: impl Fn(A::Value, B::Value) -> R::Value,
) -> u64 {
    R::write(f(A::read(a as u32), B::read(b as u32))).into()
}

#[inline(always)]
pub fn once3<A: Format, B: Format, C: Format, R: Format>(
    [a, b, c]: [u64; 3],
    f: impl Fn(A::Value, B::Value, C::Value) -> R::Value,
) -> u64 {
    R::write(f(A::read(a as u32), B::read(b as u32), C::read(c as u32))).into()
}
