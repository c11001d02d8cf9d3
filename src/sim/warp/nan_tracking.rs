//! Numbers each NaN as it is made, and carries the number through later operations.

use crate::kernel::program::ScalarType;

use super::machine::Machine;
use super::masks::lanes_in;
use super::nans::{MOST_SOURCES, NanBits, NanSource};
use super::state::Warp;
use crate::kernel::program::ops::{self, Lanes, Operation};
use crate::kernel::program::{Action, FloatStep, Registers};

impl Machine<'_> {
    /// Numbers each NaN in `out`: as an argument's NaN is numbered, or else as this step's own.
    #[cold]
    pub fn follow_nans(
        &mut self,
        warp: &mut Warp,
        step: &FloatStep,
        arguments: &[Registers],
        out: Registers,
    ) {
        let (given, made) = (NanBits::of(step.argument), NanBits::of(step.result));
        for (component, register) in telling_registers(step.result, out).enumerate() {
            for lane in lanes_in(warp.masks.active) {
                if warp.registers[register][lane] != made.usual {
                    continue;
                }
                let used = arguments.iter().map(|whole| match step.is_component_wise {
                    true if step.argument.registers() == 1 => {
                        whole.part(component % whole.count, 1)
                    }
                    _ => *whole,
                });
                let scalars = used.clone().flat_map(|it| telling_registers(step.argument, it));
                let mut inputs = scalars.map(|register| warp.registers[register][lane]);
                let source = if inputs.clone().any(|bits| given.is_nan(bits)) {
                    inputs.find_map(|bits| self.run.nans.source_of(given, bits))
                } else {
                    self.nan_source(warp, lane, step, used)
                };
                if let Some(source) = source {
                    warp.registers[register][lane] = made.first_numbered + source;
                }
            }
        }
    }

    /// The number of `step` as a source, if there is room for it.
    fn nan_source(
        &mut self,
        warp: &Warp,
        lane: usize,
        step: &FloatStep,
        arguments: impl Iterator<Item = Registers>,
    ) -> Option<u32> {
        let (thread, place) = (self.thread(warp, lane), (step.line, step.operation));
        let actor = self.actor(thread);
        let nans = &mut self.run.nans;
        if let Some(known) = nans.places.iter().position(|known| *known == place) {
            return Some(known as u32);
        }
        let number = Some(nans.sources.len() as u32).filter(|number| *number < MOST_SOURCES)?;
        let mut values = Vec::new();
        for argument in arguments {
            let show = |value: &[Lanes]| {
                // As the power that `ldexp` takes is, beside a `double`.
                let is_int = value.len() < step.argument.registers();
                let scalar = if is_int { ScalarType::I32 } else { step.argument };
                ops::show(scalar, ops::read_scalar(value, lane))
            };
            let scalars = warp.registers[argument.range()].chunks(step.argument.registers());
            let parts: Vec<String> = scalars.map(show).collect();
            values.push(match &parts[..] {
                [scalar] => scalar.clone(),
                _ => format!("({})", parts.join(", ")),
            });
        }
        let message = format!(
            "{} works out `{}` on line {}, and gets NaN (not a number). {}",
            actor.subject(),
            step.operation.spell(&values),
            step.line,
            step.operation.why_nan(self.program.language, &values),
        );
        let is_built_in = matches!(step.operation, Operation::BuiltIn(_) | Operation::Library(_));
        let (line, reaches) = (step.line, Vec::new());
        nans.sources.push(NanSource { line, message, thread, is_built_in, reaches });
        nans.places.push(place);
        Some(number)
    }

    /// Passes a source's number through an operation across lanes.
    pub fn follow_nans_across(&self, warp: &mut Warp, action: &Action) {
        let Action::Collective { how: (_, _, scalar), value, out } = *action else { return };
        if self.run.nans.sources.is_empty() || !scalar.is_float() {
            return;
        }
        let format = NanBits::of(scalar);
        for (from, to) in value.range().zip(out.range()) {
            let mut inputs = lanes_in(warp.masks.active).map(|lane| warp.registers[from][lane]);
            let numbered = inputs.find(|bits| self.run.nans.source_of(format, *bits).is_some());
            for bits in warp.registers[to].iter_mut().filter(|bits| **bits == format.usual) {
                *bits = numbered.unwrap_or(format.usual);
            }
        }
    }

    /// Copies floats whose bits a `bitcast` is about to reveal, without any source's number.
    pub fn copy_unnumbered(&self, warp: &mut Warp, scalar: ScalarType, from: Registers, to: usize) {
        let format = NanBits::of(scalar);
        for (from, to) in from.range().zip(to..) {
            warp.registers[to] = warp.registers[from];
        }
        for register in telling_registers(scalar, Registers { first: to, ..from }) {
            for bits in &mut warp.registers[register] {
                if self.run.nans.source_of(format, *bits).is_some() {
                    *bits = format.usual;
                }
            }
        }
    }
}

/// For each float in `value`, the register that says whether it is NaN.
fn telling_registers(scalar: ScalarType, value: Registers) -> impl Iterator<Item = usize> + Clone {
    value.range().skip(scalar.registers() - 1).step_by(scalar.registers())
}
