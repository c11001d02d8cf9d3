//! What is known of addresses before a kernel runs.

use crate::kernel::program::dataflow::{copied, written};
use crate::kernel::program::ops::Operation;
use crate::kernel::program::{Action, BinaryOperator, Program, Site};

/// No access is wider than 16 bytes.
const MOST_ZEROS: u32 = 4;

/// For each register, how many of its lowest bits are always zero.
pub struct Alignments(Vec<u32>);

impl Alignments {
    pub fn of(program: &Program) -> Alignments {
        let mut zeros = Vec::from_iter(program.initial.iter().map(|&bits| low_zeros(bits)));
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for instruction in &program.code {
                for (position, register) in written(&instruction.action).enumerate() {
                    let found = zeros_after(&instruction.action, position, &zeros);
                    if found < zeros[register] {
                        zeros[register] = found;
                        is_settled = false;
                    }
                }
            }
        }
        Alignments(zeros)
    }

    /// A power of two that divides the site's address. A kernel that breaks a type's alignment
    /// has a fault, which the simulator reports.
    pub fn at(&self, site: &Site) -> u32 {
        let mut zeros = low_zeros(site.offset);
        for index in &site.indices {
            zeros = zeros.min(self.0[index.register] + low_zeros(index.stride));
        }
        site.alignment.unwrap_or(1).max(1 << zeros)
    }
}

fn low_zeros(bits: u32) -> u32 {
    bits.trailing_zeros().min(MOST_ZEROS)
}

/// In the register at `position` among those that the action writes.
fn zeros_after(action: &Action, position: usize, zeros: &[u32]) -> u32 {
    if let Some(first) = copied(action) {
        return zeros[first + position];
    }
    let Action::Apply { op, arguments, .. } = action else { return 0 };
    if position > 0 || op.scalar.is_float() {
        return 0;
    }
    let of = |argument: usize| zeros[arguments[argument].first];
    match op.operation {
        Operation::Advance => of(0).min(of(1) + of(2)),
        Operation::Select => of(1).min(of(2)),
        Operation::Operator(BinaryOperator::Add | BinaryOperator::Subtract) => of(0).min(of(1)),
        Operation::Operator(BinaryOperator::Multiply) => of(0) + of(1),
        _ => 0,
    }
}
