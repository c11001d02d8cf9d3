//! An operation on registers: on four lanes at once, on a whole value, or scalar by scalar.

use wasm_encoder::Instruction::*;

use super::code::{Kind, word};
use super::conversions::widened;
use super::homes::{argument_type, is_four_wide, result_type};
use super::operators::{instruction, on_lanes};
use super::writer::{Checks, Writer};
use crate::kernel::program::ops::{Op, Operation};
use crate::kernel::program::{Action, BinaryOperator, Registers, RelationalFunction, ScalarType};

impl Writer<'_> {
    pub fn apply(&mut self, action: &Action) {
        let Action::Apply { ref op, ref arguments, out, ref float, .. } = *action else { return };
        let has_matrix = float.as_ref().is_some_and(|it| !it.is_component_wise);
        match (op.operation, &arguments[..]) {
            (Operation::Operator(operator), _) if is_four_wide(action) => {
                for argument in arguments {
                    match argument.count {
                        1 => self.gather([argument.first; 4]),
                        _ => self.get(argument.first, Kind::V128),
                    }
                }
                self.put(&[on_lanes(operator, op.scalar)]);
                self.set(out.first, Kind::V128);
            }
            (Operation::Operator(BinaryOperator::Multiply), &[left, right])
                if has_matrix && left.count > 1 && right.count > 1 =>
            {
                self.product(op.scalar, [left, right], out)
            }
            (Operation::Select, &[condition, then, otherwise]) => {
                self.select([condition, then, otherwise], out)
            }
            (Operation::Advance, &[pointer, count, stride]) => {
                self.advance(op.scalar, [pointer, count, stride], out)
            }
            (Operation::Bitcast, &[from]) => self.bitcast(from, out),
            (Operation::Relational(function), &[values]) => {
                self.get(values.first, Kind::I32);
                for register in values.range().skip(1) {
                    self.get(register, Kind::I32);
                    self.put(&[if function == RelationalFunction::All { I32And } else { I32Or }]);
                }
                self.set(out.first, Kind::I32);
            }
            (Operation::BuiltIn(function), _) => self.built_in(function, op, arguments, out),
            _ => self.each_scalar(op, arguments, out, &|it| it.on_scalars(op, arguments)),
        }
    }

    /// `work` finds a scalar of each argument on the stack, and leaves one of the result.
    pub fn each_scalar(
        &mut self,
        op: &Op,
        arguments: &[Registers],
        out: Registers,
        work: &dyn Fn(&mut Self),
    ) {
        let result = result_type(op);
        for component in 0..out.count / result.registers() {
            for (position, argument) in arguments.iter().enumerate() {
                self.push_scalar(*argument, component, argument_type(op, position));
            }
            work(self);
            self.pop_scalar(out, component, result);
        }
    }

    /// Widened. A lone scalar stands for every component.
    pub fn push_scalar(&mut self, value: Registers, component: usize, scalar: ScalarType) {
        self.get(value.first + component * scalar.registers() % value.count, Kind::of(scalar));
        self.widen(scalar);
    }

    pub fn pop_scalar(&mut self, value: Registers, component: usize, scalar: ScalarType) {
        self.narrow(scalar);
        self.set(value.first + component * scalar.registers(), Kind::of(scalar));
    }

    fn on_scalars(&mut self, op: &Op, arguments: &[Registers]) {
        let scalar = widened(op.scalar);
        match op.operation {
            Operation::Unary(operator) => self.unary(operator, scalar),
            Operation::Operator(operator) if self.is_plain_divisor(arguments[1], scalar) => {
                self.put(&[instruction(operator, scalar)])
            }
            Operation::Operator(operator) => self.operator(operator, scalar),
            Operation::ClampedShift(operator) => self.clamped_shift(operator, scalar),
            Operation::Convert(to) => self.convert(scalar, to),
            Operation::Cast(to) => self.cast(op.scalar, to),
            Operation::Library(name) => self.library(name, scalar, arguments.len()),
            _ => unreachable!("`apply` takes the others whole"),
        }
    }

    /// A constant whole number that no division can fail on, and that the compiler should see.
    fn is_plain_divisor(&self, value: Registers, scalar: ScalarType) -> bool {
        let is_one_integer = !scalar.is_float() && value.count == scalar.registers();
        let bits = is_one_integer.then(|| self.constant(value.first, Kind::of(scalar))).flatten();
        bits.is_some_and(|bits| (1..=i32::MAX as u128).contains(&bits))
    }

    /// Of matrices, or of a matrix and a vector, or the dot product of two vectors.
    pub fn product(&mut self, scalar: ScalarType, [left, right]: [Registers; 2], out: Registers) {
        let depth = (left.count * right.count / out.count).isqrt();
        let rows = left.count / depth;
        for component in 0..out.count {
            let (column, row) = (component / rows, component % rows);
            for step in 0..depth {
                self.push_scalar(left, step * rows + row, scalar);
                self.push_scalar(right, column * depth + step, scalar);
                self.operator(BinaryOperator::Multiply, widened(scalar));
                if step > 0 {
                    self.operator(BinaryOperator::Add, widened(scalar));
                }
            }
            self.pop_scalar(out, component, scalar);
        }
    }

    /// With checks, an offset that would wrap round stops short, and so is found out of bounds.
    fn advance(&mut self, scalar: ScalarType, arguments: [Registers; 3], out: Registers) {
        let [pointer, count, stride] = arguments;
        if self.checks == Checks::Off {
            for register in [pointer.first, count.first, stride.first] {
                self.get(register, Kind::I32);
            }
            self.put(&[I32Mul, I32Add]);
        } else {
            self.push_scalar(count, 0, scalar);
            self.convert(scalar, ScalarType::I64);
            self.hold_within_32_bits();
            for (register, operation) in [(stride.first, I64Mul), (pointer.first, I64Add)] {
                self.get(register, Kind::I32);
                self.put(&[I64ExtendI32S, operation]);
            }
            self.hold_within_32_bits();
            self.put(&[I32WrapI64]);
        }
        self.set(out.first, Kind::I32);
        self.copy(pointer.part(1, 1), out.first + 1);
    }

    fn hold_within_32_bits(&mut self) {
        self.put(&[I64Const(i32::MAX.into())]);
        self.least(ScalarType::I64);
        self.put(&[I64Const(i32::MIN.into())]);
        self.greatest(ScalarType::I64);
    }

    /// Two f16s fill one 32-bit scalar.
    fn bitcast(&mut self, from: Registers, out: Registers) {
        if from.count == out.count {
            return self.copy(from, out.first);
        }
        for (position, to) in out.range().enumerate() {
            if from.count > out.count {
                self.get(from.first + 2 * position, Kind::I32);
                self.put(&[word(0xffff), I32And]);
                self.get(from.first + 2 * position + 1, Kind::I32);
                self.put(&[word(16), I32Shl, I32Or]);
            } else {
                self.get(from.first + position / 2, Kind::I32);
                self.put(&[word(position as u32 % 2 * 16), I32ShrU, word(0xffff), I32And]);
            }
            self.set(to, Kind::I32);
        }
    }
}
