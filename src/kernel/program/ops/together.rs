//! Operations that combine values from different threads: atomics and subgroup collectives.

use crate::kernel::program::{AtomicFunction, CollectiveOperation, ScalarType, SubgroupOperation};
use half::{bf16, f16};

use super::float;
use super::format::Real;
use super::wide::Bits;
use super::wide::rounded_to_odd;

/// What an atomic leaves in memory. For a compare-exchange, the caller does the comparing.
pub fn atomic(function: &AtomicFunction, scalar: ScalarType, old: u64, operand: u64) -> u64 {
    match scalar {
        ScalarType::I64 | ScalarType::U64 => long_atomic(function, scalar, old, operand),
        ScalarType::F64 => {
            let [old, operand] = [old, operand].map(f64::from_bits);
            Bits::to_bits(float_atomic(function, old, operand))
        }
        ScalarType::BF16 => {
            let [old, operand] = [old, operand].map(|bits| bf16::from_bits(bits as u16).to_f64());
            Bits::to_bits(bf16::from_f32(rounded_to_odd(float_atomic(function, old, operand))))
        }
        _ => word_atomic(function, scalar, old as u32, operand as u32).into(),
    }
}

fn long_atomic(function: &AtomicFunction, scalar: ScalarType, old: u64, operand: u64) -> u64 {
    match function {
        AtomicFunction::Add => old.wrapping_add(operand),
        AtomicFunction::Subtract => old.wrapping_sub(operand),
        AtomicFunction::And => old & operand,
        AtomicFunction::InclusiveOr => old | operand,
        AtomicFunction::ExclusiveOr => old ^ operand,
        AtomicFunction::Min if scalar.is_signed() => (old as i64).min(operand as i64) as u64,
        AtomicFunction::Max if scalar.is_signed() => (old as i64).max(operand as i64) as u64,
        AtomicFunction::Min => old.min(operand),
        AtomicFunction::Max => old.max(operand),
        _ => operand,
    }
}

fn float_atomic(function: &AtomicFunction, old: f64, operand: f64) -> f64 {
    match function {
        AtomicFunction::Add => old + operand,
        _ => operand,
    }
}

fn word_atomic(function: &AtomicFunction, scalar: ScalarType, old: u32, operand: u32) -> u32 {
    let with = |operation, operand| combine(operation, scalar, old, operand);
    match function {
        AtomicFunction::Add => with(SubgroupOperation::Add, operand),
        AtomicFunction::Subtract if scalar == ScalarType::F32 => {
            with(SubgroupOperation::Add, operand ^ (1 << 31))
        }
        AtomicFunction::Subtract => old.wrapping_sub(operand),
        AtomicFunction::And => old & operand,
        AtomicFunction::InclusiveOr => old | operand,
        AtomicFunction::ExclusiveOr => old ^ operand,
        AtomicFunction::Min => with(SubgroupOperation::Min, operand),
        AtomicFunction::Max => with(SubgroupOperation::Max, operand),
        AtomicFunction::Exchange => operand,
        AtomicFunction::Increment if old >= operand => 0,
        AtomicFunction::Increment => old + 1,
        AtomicFunction::Decrement if old == 0 || old > operand => operand,
        AtomicFunction::Decrement => old - 1,
    }
}

/// A reduction or scan over the `active` lanes, lowest lane first.
pub fn collective<const LANES: usize>(
    operation: SubgroupOperation,
    collective: CollectiveOperation,
    scalar: ScalarType,
    active: u128,
    values: &[u32; LANES],
) -> [u32; LANES] {
    let mut out = [0; LANES];
    let mut total = None;
    for lane in (0..LANES).filter(|lane| active & (1 << lane) != 0) {
        let before = total;
        let after = before.map_or(values[lane], |x| combine(operation, scalar, x, values[lane]));
        total = Some(after);
        out[lane] = match collective {
            CollectiveOperation::ExclusiveScan => before.unwrap_or(empty_scan(operation, scalar)),
            _ => after,
        };
    }
    match collective {
        CollectiveOperation::Reduce => [total.unwrap_or(0); LANES],
        _ => out,
    }
}

/// WGSL scans only sums and products.
pub fn empty_scan(operation: SubgroupOperation, scalar: ScalarType) -> u32 {
    match (operation, scalar) {
        (SubgroupOperation::Mul, ScalarType::F32) => 1.0_f32.to_bits(),
        (SubgroupOperation::Mul, ScalarType::F16) => f16::ONE.to_bits().into(),
        (SubgroupOperation::Mul, _) => 1,
        _ => 0,
    }
}

fn combine(operation: SubgroupOperation, scalar: ScalarType, x: u32, y: u32) -> u32 {
    use SubgroupOperation::*;
    match (operation, scalar) {
        (All | And, _) => x & y,
        (Any | Or, _) => x | y,
        (Xor, _) => x ^ y,
        (_, ScalarType::F32) => combine_floats::<f32>(operation, x, y),
        (_, ScalarType::F16) => combine_floats::<f16>(operation, x, y),
        (Add, _) => x.wrapping_add(y),
        (Mul, _) => x.wrapping_mul(y),
        (Min, ScalarType::I32) => (x as i32).min(y as i32) as u32,
        (Max, ScalarType::I32) => (x as i32).max(y as i32) as u32,
        (Min, _) => x.min(y),
        (Max, _) => x.max(y),
    }
}

fn combine_floats<F: Real>(operation: SubgroupOperation, x: u32, y: u32) -> u32 {
    let (x, y) = (F::read(x), F::read(y));
    F::write(match operation {
        SubgroupOperation::Mul => x * y,
        SubgroupOperation::Min => float::min(x, y),
        SubgroupOperation::Max => float::max(x, y),
        _ => x + y,
    })
}
