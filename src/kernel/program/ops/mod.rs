//! Arithmetic on all 32 lanes of a warp at once, bit for bit the same on every host.
//!
//! A value is a slice of [`Lanes`]: a vector's components in order, a matrix column by column, a
//! struct's members in order. Where the specification allows a range of results, this gives one
//! near the true value. Outside an operation's domain it gives NaN. Subnormal numbers are kept, and
//! every computed NaN has the same bits.

mod c;
mod convert;
mod domain;
mod float;
mod format;
mod function;
mod geometry;
mod integer;
mod library;
mod packing;
mod together;
mod value;
mod wide;

#[cfg(test)]
mod tests;

use crate::kernel::program::{
    BinaryOperator, MathFunction, RelationalFunction, ScalarType, UnaryOperator,
};
use half::{bf16, f16};

pub use domain::{Operation, wgsl_name};
use format::{Format, map3};
use function::{Function, componentwise};
pub use function::{OneLane, ScalarFn};
pub use together::{atomic, collective, empty_scan};
use value::LaneFn;
pub use value::{Lanes, Shape};
pub use wide::read as read_scalar;
pub use wide::rounded_to_odd;
pub use wide::write as write_scalar;

/// An operation whose types are settled, so that running it needs no further decisions.
/// The front end has checked that the shapes suit the operation.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    run: Function,
    flops: u32,
    pub operation: Operation,
    /// The type of its first argument, or of the values that it selects between.
    pub scalar: ScalarType,
}

impl Op {
    pub fn unary(operator: UnaryOperator, shape: Shape) -> Result<Op, String> {
        let run: Option<Function> = match (operator, shape.scalar) {
            (UnaryOperator::Negate, ScalarType::F32) => Some(componentwise!(f32 => f32, |x| -x)),
            (UnaryOperator::Negate, ScalarType::F16) => Some(componentwise!(f16 => f16, |x| -x)),
            (UnaryOperator::Negate, ScalarType::I32) => {
                Some(componentwise!(i32 => i32, i32::wrapping_neg))
            }
            (UnaryOperator::LogicalNot, ScalarType::Bool) => {
                Some(componentwise!(bool => bool, |x| !x))
            }
            (UnaryOperator::BitwiseNot, ScalarType::I32 | ScalarType::U32) => {
                Some(componentwise!(u32 => u32, |x| !x))
            }
            _ => None,
        };
        Op::new(run, 0, Operation::Unary(operator), operator, &[shape])
    }

    pub fn binary(operator: BinaryOperator, left: Shape, right: Shape) -> Result<Op, String> {
        use BinaryOperator::{Add, Divide, Modulo, Multiply, Subtract};
        let has_matrix = left.columns > 1 || right.columns > 1;
        if operator == Multiply && has_matrix && left.rows > 1 && right.rows > 1 {
            let run = match left.scalar {
                ScalarType::F32 => geometry::product::<f32>(right.rows),
                ScalarType::F16 => geometry::product::<f16>(right.rows),
                _ => None,
            };
            let depth = u32::from(right.rows);
            let results = left.components() / depth * u32::from(right.columns);
            return Op::new(
                run,
                results * (2 * depth - 1),
                Operation::Operator(operator),
                operator,
                &[left, right],
            );
        }
        let run = match left.scalar {
            ScalarType::F32 => float::binary::<f32>(operator),
            ScalarType::F16 => float::binary::<f16>(operator),
            ScalarType::I32 => integer::signed_binary(operator),
            ScalarType::U32 | ScalarType::Bool => integer::unsigned_binary(operator),
            _ => None,
        };
        let counts =
            left.is_float() && matches!(operator, Add | Subtract | Multiply | Divide | Modulo);
        let flops = if counts { left.components().max(right.components()) } else { 0 };
        Op::new(run, flops, Operation::Operator(operator), operator, &[left, right])
    }

    pub fn math(function: MathFunction, shapes: &[Shape]) -> Result<Op, String> {
        let Some(&first) = shapes.first() else {
            return Op::new(None::<Function>, 0, Operation::BuiltIn(function), function, shapes);
        };
        let run = match first.scalar {
            ScalarType::F32 => float::math::<f32>(function)
                .or_else(|| geometry::math::<f32>(function, first))
                .or_else(|| packing::math(function)),
            ScalarType::F16 => {
                float::math::<f16>(function).or_else(|| geometry::math::<f16>(function, first))
            }
            ScalarType::I32 => integer::signed_math(function).or_else(|| packing::math(function)),
            ScalarType::U32 => integer::unsigned_math(function).or_else(|| packing::math(function)),
            _ => None,
        };
        let flops = if first.is_float() { math_flops(function, first.components()) } else { 0 };
        Op::new(run, flops, Operation::BuiltIn(function), function, shapes)
    }

    pub fn relational(function: RelationalFunction, shape: Shape) -> Result<Op, String> {
        let run: Option<LaneFn> = match (function, shape.scalar) {
            (RelationalFunction::All, ScalarType::Bool) => Some(|a, o| fold(a, o, |x, y| x & y)),
            (RelationalFunction::Any, ScalarType::Bool) => Some(|a, o| fold(a, o, |x, y| x | y)),
            _ => None,
        };
        Op::new(run, 0, Operation::Relational(function), function, &[shape])
    }

    /// The arguments are the condition, the value where it holds, and the value where it does not.
    pub fn select(condition: Shape, value: Shape) -> Result<Op, String> {
        let run: LaneFn =
            |a, o| map3::<bool, u32, u32, u32>(a, o, |holds, x, y| if holds { x } else { y });
        let fits = condition.scalar == ScalarType::Bool && value.scalar.bytes() <= 4;
        Op::new(
            fits.then_some(run),
            0,
            Operation::Select,
            format_args!("select"),
            &[value, condition],
        )
    }

    /// Converts each component, by WGSL's rules.
    pub fn cast(shape: Shape, target: ScalarType) -> Result<Op, String> {
        let to = Shape { scalar: target, ..shape };
        let run = convert::between(shape.scalar, target);
        Op::new(run, 0, Operation::Cast(target), format_args!("converting to {to}"), &[shape])
    }

    /// Keeps the bits. Two f16s fill one 32-bit scalar.
    pub fn bitcast(from: Shape, to: Shape) -> Result<Op, String> {
        let run = match (from.scalar.bytes(), to.scalar.bytes()) {
            (2, 2) | (4, 4) => Some(convert::COPY),
            (2, 4) => Some(convert::join_halves as LaneFn),
            (4, 2) => Some(convert::split_halves as LaneFn),
            _ => None,
        };
        Op::new(run, 0, Operation::Bitcast, format_args!("bitcast to {to}"), &[from])
    }

    /// Computes every lane, active or not: no operation can fail.
    #[inline]
    pub fn apply(&self, arguments: &[&[Lanes]], out: &mut [Lanes]) {
        (self.run.all_lanes)(arguments, out);
    }

    /// The same operation, for a caller that has only one lane to compute.
    pub fn one_lane(&self) -> Option<OneLane> {
        self.run.one_lane
    }

    /// Floating-point operations in one lane.
    pub fn flops(&self) -> u32 {
        self.flops
    }

    fn new(
        run: Option<impl Into<Function>>,
        flops: u32,
        operation: Operation,
        what: impl std::fmt::Debug,
        shapes: &[Shape],
    ) -> Result<Op, String> {
        run.map(|run| Op { run: run.into(), flops, operation, scalar: shapes[0].scalar })
            .ok_or_else(|| {
                let types: Vec<String> = shapes.iter().map(Shape::to_string).collect();
                format!("{} on {}", format!("{what:?}").to_lowercase(), types.join(" and "))
            })
    }
}

/// A scalar as the source would write it, without a suffix.
pub fn show(scalar: ScalarType, bits: u64) -> String {
    let low = bits as u32;
    match scalar {
        ScalarType::Bool => bool::read(low).to_string(),
        ScalarType::I8 => (bits as i8).to_string(),
        ScalarType::I16 => (bits as i16).to_string(),
        ScalarType::I32 => i32::read(low).to_string(),
        ScalarType::I64 => (bits as i64).to_string(),
        ScalarType::F16 => fewest_digits(f16::read(low), |short| f16::write(short) == low),
        ScalarType::BF16 => {
            let value = bf16::from_bits(bits as u16);
            fewest_digits(value.to_f32(), |short| bf16::from_f32(short) == value)
        }
        ScalarType::F32 => format!("{:?}", f32::read(low)),
        ScalarType::F64 => format!("{:?}", f64::from_bits(bits)),
        ScalarType::U8 | ScalarType::U16 | ScalarType::U32 | ScalarType::U64 => bits.to_string(),
    }
}

/// The fewest digits that name a 16-bit float, rather than all the digits of its `exact` value.
fn fewest_digits(exact: f32, names_it: impl Fn(f32) -> bool) -> String {
    let short = (0..5)
        .filter_map(|digits| format!("{exact:.digits$e}").parse::<f32>().ok())
        .find(|&short| names_it(short) && exact.fract() != 0.0);
    format!("{:?}", short.unwrap_or(exact))
}

/// Combines the components of the only argument into one.
fn fold(arguments: &[&[Lanes]], out: &mut [Lanes], combine: impl Fn(u32, u32) -> u32) {
    out[0] = arguments[0][0];
    for component in &arguments[0][1..] {
        for (total, &value) in out[0].iter_mut().zip(component) {
            *total = combine(*total, value);
        }
    }
}

/// Adds, multiplies and divides as the textbook formula has them, and 1 for a special function.
/// Comparing, rounding and moving bits are free, as they are in a chip's advertised FLOP/s.
fn math_flops(function: MathFunction, n: u32) -> u32 {
    use MathFunction::*;
    match function {
        Sin | Cos | Tan | Sinh | Cosh | Tanh | Asin | Acos | Atan | Atan2 | Asinh | Acosh
        | Atanh | Exp | Exp2 | Log | Log2 | Pow | Sqrt | InverseSqrt | Radians | Degrees
        | Fract => n,
        Fma | Length => 2 * n,
        Dot | FaceForward => 2 * n - 1,
        Cross | Distance | Normalize => 3 * n,
        Mix | Reflect => 4 * n,
        SmoothStep => 7 * n,
        Refract => 5 * n + 7,
        Determinant => match n {
            4 => 3,
            9 => 14,
            _ => 63,
        },
        _ => 0,
    }
}
