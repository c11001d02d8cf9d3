//! The operators, on scalars at the top of the stack. Their results are the interpreter's.

use wasm_encoder::Instruction::{self, *};

use super::code::{Kind, word};
use super::faults::Fault;
use super::writer::{Checks, Writer};
use crate::kernel::Language;
use crate::kernel::program::{BinaryOperator, ScalarType, UnaryOperator};

impl Writer<'_> {
    pub fn unary(&mut self, operator: UnaryOperator, scalar: ScalarType) {
        match (operator, Kind::of(scalar)) {
            (UnaryOperator::LogicalNot, _) => self.put(&[I32Eqz]),
            (_, Kind::F32) => self.put(&[F32Neg]),
            (_, Kind::F64) => self.put(&[F64Neg]),
            (UnaryOperator::Negate, Kind::I64) => self.put(&[I64Const(-1), I64Mul]),
            (UnaryOperator::Negate, _) => self.put(&[I32Const(-1), I32Mul]),
            (UnaryOperator::BitwiseNot, Kind::I64) => self.put(&[I64Const(-1), I64Xor]),
            (UnaryOperator::BitwiseNot, _) => self.put(&[I32Const(-1), I32Xor]),
        }
    }

    pub fn operator(&mut self, operator: BinaryOperator, scalar: ScalarType) {
        match operator {
            BinaryOperator::Modulo if scalar.is_float() => {
                self.call("wgsl_modulo", &[Kind::F32; 2], Kind::F32)
            }
            BinaryOperator::Divide | BinaryOperator::Modulo if !scalar.is_float() => {
                self.make_divisor_safe(scalar);
                self.put(&[instruction(operator, scalar)]);
            }
            _ => self.put(&[instruction(operator, scalar)]),
        }
    }

    /// A division that has no answer would trap. Dividing by 1 gives what the interpreter does.
    fn make_divisor_safe(&mut self, scalar: ScalarType) {
        let kind = Kind::of(scalar);
        let (dividend, divisor) = self.code.hold_both(kind);
        let equals = |local, value: i128| {
            let equal = instruction(BinaryOperator::Equal, scalar);
            [LocalGet(local), kind.constant(value as u128), equal]
        };
        if self.checks == Checks::On && self.program.language == Language::C {
            self.put(&equals(divisor, 0));
            self.stop_if(Fault::DivisionByZero { line: self.line }, word(0));
        }
        self.put(&[LocalGet(dividend), kind.constant(1), LocalGet(divisor)]);
        self.put(&equals(divisor, 0));
        if scalar.is_signed() {
            self.put(&equals(divisor, -1));
            self.put(&equals(dividend, scalar.range().0));
            self.put(&[I32And, I32Or]);
        }
        self.put(&[Select]);
    }

    /// The count is a `U32`. One of the type's width or more moves every bit out.
    pub fn clamped_shift(&mut self, operator: BinaryOperator, scalar: ScalarType) {
        let (kind, last) = (Kind::of(scalar), word(8 * u32::from(scalar.bytes()) - 1));
        let count = self.code.hold(Kind::I32);
        let fits = [LocalGet(count), last.clone(), I32LeU, Select];
        let keeps_sign = scalar.is_signed() && operator == BinaryOperator::ShiftRight;
        self.put(&[LocalGet(count)]);
        if keeps_sign {
            self.put(&[last]);
            self.put(&fits);
        }
        if kind == Kind::I64 {
            self.put(&[I64ExtendI32U]);
        }
        self.put(&[instruction(operator, scalar)]);
        if !keeps_sign {
            self.put(&[kind.constant(0)]);
            self.put(&fits);
        }
    }

    pub fn least(&mut self, scalar: ScalarType) {
        self.extreme(BinaryOperator::Less, scalar);
    }

    pub fn greatest(&mut self, scalar: ScalarType) {
        self.extreme(BinaryOperator::Greater, scalar);
    }

    /// The second operand if it is further in that `direction`, or if the first is NaN.
    fn extreme(&mut self, direction: BinaryOperator, scalar: ScalarType) {
        let (x, y) = self.code.hold_both(Kind::of(scalar));
        if !scalar.is_float() {
            let is_further = instruction(direction, scalar);
            return self.put(&[
                LocalGet(y),
                LocalGet(x),
                LocalGet(y),
                LocalGet(x),
                is_further,
                Select,
            ]);
        }
        let (splat, extract) = lanes(scalar);
        let [x, y] = [x, y].map(|local| {
            self.put(&[LocalGet(local), splat.clone()]);
            self.code.hold(Kind::V128)
        });
        self.put(&[LocalGet(y), LocalGet(x)]);
        self.put(&[LocalGet(y), LocalGet(x), on_lanes(direction, scalar)]);
        self.put(&[LocalGet(x), LocalGet(x), on_lanes(BinaryOperator::NotEqual, scalar), V128Or]);
        self.put(&[V128Bitselect, extract]);
    }
}

/// The instructions that take a float into every lane of a vector, and back from the first.
pub fn lanes(scalar: ScalarType) -> (Instruction<'static>, Instruction<'static>) {
    match scalar {
        ScalarType::F64 => (F64x2Splat, F64x2ExtractLane(0)),
        _ => (F32x4Splat, F32x4ExtractLane(0)),
    }
}

/// For a comparison of floats, or an operation that `is_four_wide`.
pub fn on_lanes(operator: BinaryOperator, scalar: ScalarType) -> Instruction<'static> {
    use BinaryOperator::*;
    let [integer, float, double] = match operator {
        Add => [I32x4Add, F32x4Add, Unreachable],
        Subtract => [I32x4Sub, F32x4Sub, Unreachable],
        Multiply => [I32x4Mul, F32x4Mul, Unreachable],
        Divide => return F32x4Div,
        And => return V128And,
        InclusiveOr => return V128Or,
        ExclusiveOr => return V128Xor,
        Equal => [Unreachable, F32x4Eq, F64x2Eq],
        NotEqual => [Unreachable, F32x4Ne, F64x2Ne],
        Less => [Unreachable, F32x4Lt, F64x2Lt],
        LessEqual => [Unreachable, F32x4Le, F64x2Le],
        Greater => [Unreachable, F32x4Gt, F64x2Gt],
        GreaterEqual => [Unreachable, F32x4Ge, F64x2Ge],
        _ => return Unreachable,
    };
    match scalar {
        ScalarType::F32 => float,
        ScalarType::F64 => double,
        _ => integer,
    }
}

/// It traps on a division that has no answer, and a shift uses only the low bits of its count.
#[rustfmt::skip]
pub fn instruction(operator: BinaryOperator, scalar: ScalarType) -> Instruction<'static> {
    use BinaryOperator::*;
    let [i32, u32, i64, u64, f32, f64] = match operator {
        Add              => [I32Add,  I32Add,  I64Add,  I64Add,  F32Add, F64Add],
        Subtract         => [I32Sub,  I32Sub,  I64Sub,  I64Sub,  F32Sub, F64Sub],
        Multiply         => [I32Mul,  I32Mul,  I64Mul,  I64Mul,  F32Mul, F64Mul],
        Divide           => [I32DivS, I32DivU, I64DivS, I64DivU, F32Div, F64Div],
        Equal            => [I32Eq,   I32Eq,   I64Eq,   I64Eq,   F32Eq,  F64Eq],
        NotEqual         => [I32Ne,   I32Ne,   I64Ne,   I64Ne,   F32Ne,  F64Ne],
        Less             => [I32LtS,  I32LtU,  I64LtS,  I64LtU,  F32Lt,  F64Lt],
        LessEqual        => [I32LeS,  I32LeU,  I64LeS,  I64LeU,  F32Le,  F64Le],
        Greater          => [I32GtS,  I32GtU,  I64GtS,  I64GtU,  F32Gt,  F64Gt],
        GreaterEqual     => [I32GeS,  I32GeU,  I64GeS,  I64GeU,  F32Ge,  F64Ge],
        Modulo           => [I32RemS, I32RemU, I64RemS, I64RemU, Unreachable, Unreachable],
        And | LogicalAnd => [I32And,  I32And,  I64And,  I64And,  Unreachable, Unreachable],
        InclusiveOr
        | LogicalOr      => [I32Or,   I32Or,   I64Or,   I64Or,   Unreachable, Unreachable],
        ExclusiveOr      => [I32Xor,  I32Xor,  I64Xor,  I64Xor,  Unreachable, Unreachable],
        ShiftLeft        => [I32Shl,  I32Shl,  I64Shl,  I64Shl,  Unreachable, Unreachable],
        ShiftRight       => [I32ShrS, I32ShrU, I64ShrS, I64ShrU, Unreachable, Unreachable],
    };
    match scalar {
        ScalarType::F32 => f32,
        ScalarType::F64 => f64,
        ScalarType::I64 => i64,
        ScalarType::U64 => u64,
        _ if scalar.is_signed() => i32,
        _ => u32,
    }
}
