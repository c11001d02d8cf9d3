//! What the code since the last branch has worked out, for as long as its operands are unchanged.

use std::ops::Range;

use super::code::Kind;
use super::homes::result_type;
use super::writer::{Fact, Writer};
use crate::kernel::program::dataflow::written;
use crate::kernel::program::ops::Operation;
use crate::kernel::program::{Action, BinaryOperator, ScalarType};

/// A fact is used within a statement or two, and long code must not slow the search.
const MOST_FACTS: usize = 16;

impl Fact {
    fn rests_on(self, registers: &Range<usize>) -> bool {
        match self {
            Fact::Comparison { operands, scalar, .. } => operands.iter().any(|&first| {
                first < registers.end && registers.start < first + scalar.registers()
            }),
            Fact::Sum { base, .. } => registers.contains(&base),
        }
    }
}

impl Writer<'_> {
    pub fn fact_about(&self, register: usize) -> Option<Fact> {
        self.recent.iter().find(|(known, _)| *known == register).map(|(_, fact)| *fact)
    }

    /// Follows an action that has been written.
    pub fn learn_from(&mut self, action: &Action) {
        let (changed, fact) = (written(action), self.fact_of(action));
        self.recent.retain(|(known, fact)| !changed.contains(known) && !fact.rests_on(&changed));
        if let Some(fact) = fact.filter(|fact| !fact.rests_on(&changed)) {
            self.recent.push((changed.start, fact));
        }
        if self.recent.len() > MOST_FACTS {
            self.recent.remove(0);
        }
    }

    fn fact_of(&self, action: &Action) -> Option<Fact> {
        let (op, arguments) = match action {
            Action::Copy { from, .. } if from.count == 1 => return self.fact_about(from.first),
            Action::Apply { op, arguments, out, .. } if out.count == 1 => (op, arguments),
            _ => return None,
        };
        let (Operation::Operator(operator), &[left, right]) = (op.operation, &arguments[..]) else {
            return None;
        };
        let (scalar, operands) = (op.scalar, [left.first, right.first]);
        match (scalar, operator) {
            (ScalarType::F32 | ScalarType::F64, _) if result_type(op) == ScalarType::Bool => {
                Some(Fact::Comparison { operator, scalar, operands })
            }
            (ScalarType::I32 | ScalarType::U32, BinaryOperator::Add) => {
                let addend = self.constant(right.first, Kind::I32)? as i32;
                Some(Fact::Sum { base: left.first, addend })
            }
            _ => None,
        }
    }
}
