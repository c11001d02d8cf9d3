//! WGSL's built-in functions and C's library: an instruction where there is one, or else a routine.

use wasm_encoder::Instruction::*;

use super::code::{Kind, word};
use super::conversions::widened;
use super::operators::lanes;
use super::writer::Writer;
use crate::kernel::program::ops::{Op, wgsl_name};
use crate::kernel::program::{MathFunction, Registers, ScalarType};

impl Writer<'_> {
    /// On scalars at the top of the stack. The first has the type `scalar`.
    pub fn library(&mut self, name: &str, scalar: ScalarType, arguments: usize) {
        let kind = Kind::of(scalar);
        let either = |float, double| [if kind == Kind::F32 { float } else { double }];
        let stem = if kind == Kind::F32 { name.strip_suffix('f').unwrap_or(name) } else { name };
        match stem {
            "sqrt" => self.put(&either(F32Sqrt, F64Sqrt)),
            "fabs" => self.put(&either(F32Abs, F64Abs)),
            "floor" => self.put(&either(F32Floor, F64Floor)),
            "ceil" => self.put(&either(F32Ceil, F64Ceil)),
            "trunc" => self.put(&either(F32Trunc, F64Trunc)),
            "rint" => self.put(&either(F32Nearest, F64Nearest)),
            "copysign" => self.put(&either(F32Copysign, F64Copysign)),
            "fmin" => self.least(scalar),
            "fmax" => self.greatest(scalar),
            "rsqrt" => {
                let x = self.code.hold(kind);
                self.put(&either(F32Const(1.0.into()), F64Const(1.0.into())));
                self.put(&[LocalGet(x)]);
                self.put(&either(F32Sqrt, F64Sqrt));
                self.put(&either(F32Div, F64Div));
            }
            "fma" => {
                let (splat, extract) = lanes(scalar);
                let [z, y, x] = [kind; 3].map(|kind| self.code.hold(kind));
                for operand in [x, y, z] {
                    self.put(&[LocalGet(operand), splat.clone()]);
                }
                self.put(&either(F32x4RelaxedMadd, F64x2RelaxedMadd));
                self.put(&[extract]);
            }
            "__popc" => self.put(&[I32Popcnt]),
            "__clz" => self.put(&[I32Clz]),
            _ if !scalar.is_float() || name == "nextafterf" => {
                let routine = format!("soft_{}", name.trim_start_matches('_'));
                self.call(&routine, &vec![kind; arguments], kind);
            }
            _ => self.in_double(stem, scalar, arguments),
        }
    }

    /// A float's function is the double's, rounded, so that there is one routine for the two.
    fn in_double(&mut self, name: &str, scalar: ScalarType, arguments: usize) {
        let mut parameters = vec![Kind::F64];
        if arguments == 1 {
            self.convert(scalar, ScalarType::F64);
        } else {
            let second = if name == "ldexp" { ScalarType::I32 } else { scalar };
            let held = self.code.hold(Kind::of(second));
            self.convert(scalar, ScalarType::F64);
            self.put(&[LocalGet(held)]);
            let wanted = if second.is_float() { ScalarType::F64 } else { second };
            self.convert(second, wanted);
            parameters.push(Kind::of(wanted));
        }
        if name == "ilogb" {
            return self.call("soft_ilogb", &parameters, Kind::I32);
        }
        self.call(&format!("soft_{name}"), &parameters, Kind::F64);
        self.convert(ScalarType::F64, scalar);
    }

    pub fn built_in(
        &mut self,
        function: MathFunction,
        op: &Op,
        arguments: &[Registers],
        out: Registers,
    ) {
        use MathFunction::*;
        let (first, name) = (arguments[0], wgsl_name(function));
        let routine = format!("wgsl_{name}");
        match function {
            Dot => self.product(op.scalar, [first, arguments[1]], out),
            Length | Distance | Normalize | Cross | FaceForward | Reflect | Refract => {
                self.on_vectors(&routine, op.scalar, arguments, out)
            }
            Determinant => self.determinant(op.scalar, first, out),
            Transpose => {
                // Only the operation knows the matrix's shape, so it is asked where each part goes.
                let numbered = Vec::from_iter((0..first.count as u32).map(|part| [part; 32]));
                let mut moved = numbered.clone();
                op.apply(&[&numbered], &mut moved);
                for (source, to) in moved.iter().zip(out.range()) {
                    self.copy(first.part(source[0] as usize, 1), to);
                }
            }
            Modf | Frexp => {
                let rest = if function == Modf { op.scalar } else { ScalarType::I32 };
                for (half, (part, scalar)) in (0..).zip([("fraction", op.scalar), ("rest", rest)]) {
                    for component in 0..first.count {
                        self.push_scalar(first, component, op.scalar);
                        let result = Kind::of(widened(scalar));
                        self.call(&format!("{routine}_{part}"), &[Kind::F32], result);
                        self.pop_scalar(out, half * first.count + component, scalar);
                    }
                }
            }
            _ if name.starts_with("pack") => self.pack(&routine, op.scalar, first, out),
            _ if name.starts_with("unpack") => {
                let kind =
                    if matches!(function, Unpack4xI8 | Unpack4xU8) { Kind::I32 } else { Kind::F32 };
                for (shift, to) in (0..).step_by(32 / out.count).zip(out.range()) {
                    self.get(first.first, Kind::I32);
                    self.put(&[word(shift), I32ShrU]);
                    self.call(&routine, &[Kind::I32], kind);
                    self.set(to, kind);
                }
            }
            _ => self.each_scalar(op, arguments, out, &|it| {
                it.built_in_on_scalars(function, widened(op.scalar), arguments.len())
            }),
        }
    }

    fn built_in_on_scalars(&mut self, function: MathFunction, scalar: ScalarType, count: usize) {
        use MathFunction::*;
        let (kind, name) = (Kind::of(scalar), wgsl_name(function));
        match function {
            Min => self.least(scalar),
            Max => self.greatest(scalar),
            Clamp => {
                let high = self.code.hold(kind);
                self.greatest(scalar);
                self.put(&[LocalGet(high)]);
                self.least(scalar);
            }
            Abs if scalar == ScalarType::U32 => {}
            Abs if scalar.is_float() => self.put(&[F32Abs]),
            Round => self.put(&[F32Nearest]),
            InverseSqrt => self.library("rsqrtf", scalar, count),
            CountOneBits => self.put(&[I32Popcnt]),
            CountLeadingZeros => self.put(&[I32Clz]),
            CountTrailingZeros => self.put(&[I32Ctz]),
            ReverseBits => self.library("__brev", scalar, count),
            Ceil | Floor | Trunc | Sqrt | Fma | Ldexp | Exp | Exp2 | Log | Log2 | Sin | Cos
            | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => {
                self.library(&format!("{name}f"), scalar, count)
            }
            Abs | Sign | FirstLeadingBit | ExtractBits => {
                self.call(&format!("wgsl_{name}_{scalar}"), &vec![kind; count], kind)
            }
            _ => self.call(&format!("wgsl_{name}"), &vec![kind; count], kind),
        }
    }

    /// `routine` encodes one component.
    fn pack(&mut self, routine: &str, scalar: ScalarType, values: Registers, out: Registers) {
        let width = 32 / values.count as u32;
        self.put(&[word(0)]);
        for component in 0..values.count {
            self.push_scalar(values, component, scalar);
            self.call(routine, &[Kind::of(scalar)], Kind::I32);
            self.put(&[word((1 << width) - 1), I32And, word(component as u32 * width), I32Shl]);
            self.put(&[I32Or]);
        }
        self.set(out.first, Kind::I32);
    }

    /// `routine` takes and gives `float4`s.
    fn on_vectors(
        &mut self,
        routine: &str,
        scalar: ScalarType,
        given: &[Registers],
        out: Registers,
    ) {
        for vector in given {
            self.push_padded(*vector, scalar);
        }
        self.call(routine, &vec![Kind::V128; given.len()], Kind::V128);
        let result = self.code.hold(Kind::V128);
        for component in 0..out.count {
            self.put(&[LocalGet(result), F32x4ExtractLane(component as u8)]);
            self.pop_scalar(out, component, scalar);
        }
    }

    fn determinant(&mut self, scalar: ScalarType, matrix: Registers, out: Registers) {
        let size = matrix.count.isqrt();
        for column in 0..size {
            self.push_padded(matrix.part(column * size, size), scalar);
        }
        self.call(&format!("wgsl_determinant{size}"), &vec![Kind::V128; size], Kind::F32);
        self.pop_scalar(out, 0, scalar);
    }

    /// As four floats, with zeros after its own.
    fn push_padded(&mut self, vector: Registers, scalar: ScalarType) {
        self.put(&[V128Const(0)]);
        for component in 0..vector.count {
            self.push_scalar(vector, component, scalar);
            self.put(&[F32x4ReplaceLane(component as u8)]);
        }
    }
}
