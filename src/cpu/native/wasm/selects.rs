//! Choosing between two values with no branch.
//!
//! wasmtime makes a branch of a `select` between floats or vectors on x86, which a lesson on
//! branches cannot have. So those are blended under a mask.

use wasm_encoder::Instruction::*;

use super::code::{Kind, word};
use super::operators::{lanes, on_lanes};
use super::writer::{Fact, Writer};
use crate::kernel::program::{Registers, ScalarType};

impl Writer<'_> {
    pub fn select(&mut self, [condition, then, otherwise]: [Registers; 3], out: Registers) {
        let mut done = 0;
        while done < out.count {
            let words = if condition.count == 1 { out.count - done } else { 1 };
            let kind = self.whole_kind(out.first + done, words).unwrap_or(Kind::I32);
            let condition = condition.first + done % condition.count;
            self.select_one(condition, [then.first + done, otherwise.first + done], kind);
            self.set(out.first + done, kind);
            done += kind.words();
        }
    }

    fn select_one(&mut self, condition: usize, values: [usize; 2], kind: Kind) {
        let scalar = match kind {
            Kind::F32 => ScalarType::F32,
            Kind::F64 => ScalarType::F64,
            Kind::V128 => {
                values.into_iter().for_each(|value| self.get(value, kind));
                self.push_mask(condition);
                return self.put(&[V128Bitselect]);
            }
            Kind::I32 | Kind::I64 => {
                values.into_iter().for_each(|value| self.get(value, kind));
                self.get(condition, Kind::I32);
                return self.put(&[Select]);
            }
        };
        let (splat, extract) = lanes(scalar);
        let push_lanes = |writer: &mut Self, registers: [usize; 2]| {
            for register in registers {
                writer.get(register, kind);
                writer.put(std::slice::from_ref(&splat));
            }
        };
        push_lanes(self, values);
        // Comparing again in the vector unit is far quicker than fetching the result from a flag.
        match self.fact_about(condition) {
            Some(Fact::Comparison { operator, operands, scalar: compared })
                if compared == scalar =>
            {
                push_lanes(self, operands);
                self.put(&[on_lanes(operator, scalar)]);
            }
            _ => self.push_mask(condition),
        }
        self.put(&[V128Bitselect, extract]);
    }

    fn push_mask(&mut self, condition: usize) {
        self.put(&[word(0)]);
        self.get(condition, Kind::I32);
        self.put(&[word(0), I32Ne, I32Sub, I32x4Splat]);
    }
}
