//! Writing a program's instructions and registers, within the limits on its size.

use std::collections::HashMap;

use super::bytecode::{Action, Control, Instruction, Program, Registers};
use super::limits::{MOST_GROUP_SCALARS, MOST_INSTRUCTIONS};
use super::types::Barrier;
use crate::kernel::language::Language;
use crate::text::format_count;

pub struct Builder {
    pub program: Program,
    /// The height of the mask stack at this point in the code.
    pub frames: usize,
    /// Operations so far, in every pass of the launch.
    pub size: usize,
    most_registers: usize,
    words: HashMap<u32, Registers>,
}

impl Builder {
    pub fn new(program: Program, workgroup_size: [u32; 3], size: usize) -> Builder {
        let threads = workgroup_size.iter().product::<u32>().next_multiple_of(32);
        let most_registers = MOST_GROUP_SCALARS / threads as usize;
        Builder { program, frames: 0, size, most_registers, words: HashMap::new() }
    }
}

/// What a front end gets for having a `Builder`, and a way to say where it has got to.
pub trait Emit {
    type Error;

    fn builder(&mut self) -> &mut Builder;

    fn refusal(&self, message: String) -> Self::Error;

    /// A front end that is working out a constant can have no instruction.
    fn may_emit(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }

    fn grow(&mut self, operations: usize) -> Result<(), Self::Error> {
        self.builder().size += operations;
        if self.builder().size > MOST_INSTRUCTIONS {
            let routine = self.builder().program.language.routine();
            return Err(self.refusal(format!(
                "this {routine} is too large to simulate: with every call written out in full it has \
                 more than {} operations",
                format_count(MOST_INSTRUCTIONS)
            )));
        }
        Ok(())
    }

    /// Appends an instruction and returns its address.
    fn emit(&mut self, action: Action, steps: usize) -> Result<usize, Self::Error> {
        self.may_emit()?;
        self.grow(1)?;
        let code = &mut self.builder().program.code;
        code.push(Instruction { action, steps: u32::try_from(steps).unwrap_or(u32::MAX) });
        Ok(code.len() - 1)
    }

    /// Fresh registers, which start at zero.
    fn allocate(&mut self, count: usize) -> Result<Registers, Self::Error> {
        let (first, most) = (self.builder().program.initial.len(), self.builder().most_registers);
        if count > most - first && self.builder().program.language == Language::C {
            return Err(self.refusal(format!(
                "this function needs too much memory of its own: the simulator allows {} scalars, \
                 in variables and intermediate values together",
                format_count(most)
            )));
        } else if count > most - first {
            return Err(self.refusal(format!(
                "each thread needs too much memory of its own: at this workgroup size the \
                 simulator allows {} scalars, in variables and intermediate values together",
                format_count(most)
            )));
        }
        self.grow(count / 16)?;
        self.builder().program.initial.resize(first + count, 0);
        Ok(Registers { first, count })
    }

    /// A register that always holds `bits`.
    fn word(&mut self, bits: u32) -> Result<Registers, Self::Error> {
        if let Some(&known) = self.builder().words.get(&bits) {
            return Ok(known);
        }
        let register = self.allocate(1)?;
        self.builder().program.initial[register.first] = bits;
        self.builder().words.insert(bits, register);
        Ok(register)
    }

    /// Registers of their own for a value that the launch gives.
    fn launch_value(&mut self, words: &[u32]) -> Result<Registers, Self::Error> {
        let registers = self.allocate(words.len())?;
        let program = &mut self.builder().program;
        program.initial[registers.range()].copy_from_slice(words);
        program.arguments.extend(registers.range());
        Ok(registers)
    }

    fn copy(&mut self, from: Registers, to: usize) -> Result<(), Self::Error> {
        self.emit(Action::Copy { from, to }, from.count).map(drop)
    }

    fn assign(&mut self, from: Registers, to: usize) -> Result<(), Self::Error> {
        self.emit(Action::Assign { from, to }, from.count).map(drop)
    }

    fn barrier(&mut self, scope: Barrier) -> Result<(), Self::Error> {
        self.builder().program.has_barrier = true;
        let steps = 4 + self.builder().frames;
        self.emit(Action::Barrier(scope), steps).map(drop)
    }

    fn control(&mut self, control: Control) -> Result<usize, Self::Error> {
        let steps = match &control {
            Control::Switch { arms, .. } => {
                1 + arms.iter().map(|arm| arm.values.len()).sum::<usize>()
            }
            Control::Case { arm, .. } => 1 + arm.values.len(),
            _ => 1,
        };
        self.emit(Action::Control(control), steps)
    }

    /// Emits an instruction that pushes a frame.
    fn open(&mut self, control: Control) -> Result<usize, Self::Error> {
        self.builder().frames += 1;
        self.control(control)
    }

    /// Pops the frame whose last part began at `previous`.
    fn close(&mut self, previous: usize) -> Result<(), Self::Error> {
        self.builder().frames -= 1;
        self.follow(previous, Control::Exit).map(drop)
    }

    /// Emits `control` as the place to resume when the part begun at `previous` has no lanes left.
    fn follow(&mut self, previous: usize, control: Control) -> Result<usize, Self::Error> {
        let here = self.control(control)?;
        if let Some(resume) = self.builder().program.code[previous].action.resume_mut() {
            *resume = here;
        }
        Ok(here)
    }
}
