//! What an instruction costs each time that it runs, whatever its values.

use super::addresses::Addresses;
use crate::kernel::program::ops::{Op, Operation};
use crate::kernel::program::{
    Action, BinaryOperator, Control, Instruction, Program, Registers, WIDEST_ACCESS,
};

// Rounded from LLVM's model of Intel's Skylake, in `X86SchedSkylakeClient.td`.
const LOAD_CYCLES: u32 = 5;
const SIMPLE_CYCLES: u32 = 1;
const MULTIPLY_CYCLES: u32 = 3;
const DIVIDE_CYCLES: u32 = 25;
const FLOAT_CYCLES: u32 = 4;
const FLOAT_DIVIDE_CYCLES: u32 = 12;
const ROOT_CYCLES: u32 = 15;
/// For a routine such as `expf`, taken as ten dependent operations on floats.
const ROUTINE_CYCLES: u32 = 10 * FLOAT_CYCLES;

#[derive(Clone, Default)]
pub struct Cost {
    /// That of its statement.
    pub line: usize,
    pub statements: u32,
    pub instructions: u32,
    pub loads: u32,
    pub stores: u32,
    pub branches: u32,
    pub vectors: u32,
    pub flops: u32,
    /// From its arguments to its result.
    pub cycles: u32,
    /// It only begins a variable that has no value yet.
    pub is_declaration: bool,
    /// For a load or a store: where its array starts, if that is in memory.
    pub start: Option<u64>,
    /// Registers that it names, but that are parts of a local in memory.
    pub spills: Vec<Spill>,
}

#[derive(Clone, Copy)]
pub struct Spill {
    pub address: u64,
    pub bytes: u32,
    pub is_write: bool,
}

impl Cost {
    /// One for each instruction.
    pub fn all(program: &Program, addresses: &Addresses) -> Vec<Cost> {
        let (mut costs, mut line) = (Vec::new(), 0);
        for instruction in &program.code {
            if let Action::Statement { line: begun, .. } = instruction.action {
                line = begun;
            }
            let mut cost = Cost { line, ..Cost::default() };
            match instruction.action {
                Action::Copy { to, from }
                    if from.count > 0 && program.unset_variables.contains(&to) =>
                {
                    cost.is_declaration = true;
                }
                // Only the debugger's own reads take no steps.
                Action::LoadIndexed { .. } if instruction.steps == 0 => {}
                _ => cost.add(instruction, program, addresses),
            }
            costs.push(cost);
        }
        costs
    }

    fn add(&mut self, instruction: &Instruction, program: &Program, addresses: &Addresses) {
        let one = |first| Registers { first, count: 1 };
        let (mut read, mut site) = (Vec::new(), None);
        match instruction.action {
            Action::Statement { is_resumed, .. } => self.statements = (!is_resumed).into(),
            Action::Apply { ref op, flops, ref arguments, out, .. } => {
                self.instructions = out.count.div_ceil(4) as u32;
                self.vectors = (out.count == 4).into();
                (self.flops, self.cycles) = (flops, cycles_of(op));
                read.clone_from(arguments);
            }
            Action::Copy { from, to }
            | Action::Assign { from, to }
            | Action::CopyUnnumbered { from, to, .. } => {
                self.spill(Registers { first: to, ..from }, true, addresses);
                read.push(from);
            }
            Action::Load { site: index, region, .. }
            | Action::Atomic { site: index, region, .. } => {
                (site, self.start) = (Some(index), addresses.regions[region]);
            }
            Action::Store { site: index, region, value } => {
                (site, self.start) = (Some(index), addresses.regions[region]);
                read.push(value);
            }
            Action::LoadIndexed { site: index, variable, .. } => {
                (site, self.start) = (Some(index), addresses.of_register(variable.first));
            }
            Action::StoreIndexed { site: index, variable, value } => {
                (site, self.start) = (Some(index), addresses.of_register(variable.first));
                read.push(value);
            }
            Action::Control(
                Control::If { condition, is_branch: true, .. }
                | Control::LeaveIf { condition, .. }
                | Control::Switch { selector: condition, .. },
            ) => {
                (self.instructions, self.branches) = (1, 1);
                read.push(one(condition));
            }
            _ => {}
        }
        if let Some(site) = site.map(|index| &program.sites[index]) {
            read.extend(site.indices.iter().map(|index| one(index.register)));
            if self.start.is_some() {
                self.count_access(site.span(), site.is_write);
                self.cycles = match site.is_write {
                    true if site.is_atomic => LOAD_CYCLES + SIMPLE_CYCLES,
                    true => 0,
                    false => LOAD_CYCLES,
                };
            }
        }
        let loads = self.loads;
        for registers in read {
            self.spill(registers, false, addresses);
        }
        if self.loads > loads {
            self.cycles += LOAD_CYCLES;
        }
        self.spills.sort_by_key(|spill| spill.is_write);
    }

    fn spill(&mut self, registers: Registers, is_write: bool, addresses: &Addresses) {
        if let Some(address) = addresses.of_register(registers.first) {
            let bytes = 4 * registers.count as u32;
            self.spills.push(Spill { address, bytes, is_write });
            self.count_access(bytes, is_write);
        }
    }

    fn count_access(&mut self, bytes: u32, is_write: bool) {
        let pieces = bytes.div_ceil(WIDEST_ACCESS);
        self.instructions += pieces;
        self.vectors += bytes / WIDEST_ACCESS;
        *if is_write { &mut self.stores } else { &mut self.loads } += pieces;
    }
}

fn cycles_of(op: &Op) -> u32 {
    use BinaryOperator::{Divide, Modulo, Multiply};
    match (op.operation, op.scalar.is_float()) {
        (Operation::Operator(Divide | Modulo), true) => FLOAT_DIVIDE_CYCLES,
        (Operation::Operator(Divide | Modulo), false) => DIVIDE_CYCLES,
        (Operation::Operator(Multiply), false) => MULTIPLY_CYCLES,
        (Operation::Library("sqrt" | "sqrtf"), _) => ROOT_CYCLES,
        (Operation::Library("fabs" | "fabsf") | Operation::Unary(_) | Operation::Select, _) => {
            SIMPLE_CYCLES
        }
        (Operation::Library(_), true) if op.flops() == 1 => ROUTINE_CYCLES,
        (Operation::Library(_), false) => MULTIPLY_CYCLES,
        (Operation::Convert(to), false) if to.is_float() => FLOAT_CYCLES,
        (_, true) => FLOAT_CYCLES,
        (_, false) => SIMPLE_CYCLES,
    }
}
