//! Where each of a program's registers is kept.
//!
//! A program's registers are untyped words, but a float in an integer register would have to be
//! moved at every use. So each takes the kind that its operations want. Any choice gives the right
//! result, since `registers.rs` converts wherever it must.

use super::code::{Code, Kind};
use super::memory_map::MemoryMap;
use crate::kernel::program::dataflow::{copied, written};
use crate::kernel::program::ops::{Op, Operation};
use crate::kernel::program::{Action, BinaryOperator, Program, Registers, ScalarType};

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Constant(u32),
    /// One of the words of a local.
    Local {
        local: u32,
        kind: Kind,
        word: u8,
    },
    /// At this offset in the thread's frame, since it is reached through an index.
    Frame(u32),
    /// At this address. It is reached through an index, and never written.
    Table(u32),
}

pub struct Homes {
    pub of: Vec<Home>,
    /// What the stack variables take.
    pub frame_bytes: u32,
}

impl Homes {
    /// Any `registers` beyond the program's own are plain words.
    pub fn assign(
        program: &Program,
        registers: usize,
        code: &mut Code,
        memory: &mut MemoryMap,
    ) -> Homes {
        let mut is_variable = vec![false; program.initial.len()];
        for instruction in &program.code {
            is_variable[written(&instruction.action)].fill(true);
        }
        let is_written = is_variable.clone();
        program.arguments.iter().for_each(|&register| is_variable[register] = true);

        let mut chooser = Chooser { homes: vec![None; registers], links: links(program), code };
        for (register, &bits) in program.initial.iter().enumerate() {
            chooser.homes[register] = (!is_variable[register]).then_some(Home::Constant(bits));
        }
        let mut frame_bytes = 0;
        for variable in program.stack_variables() {
            let (home, start): (fn(u32) -> Home, u32) =
                if is_written[variable.range()].contains(&true) {
                    let start = frame_bytes;
                    frame_bytes += (4 * variable.count as u32).next_multiple_of(16);
                    (Home::Frame, start)
                } else {
                    (Home::Table, memory.add_constants(&program.initial[variable.range()]))
                };
            for (register, offset) in variable.range().zip((start..).step_by(4)) {
                chooser.homes[register] = Some(home(offset));
            }
        }

        let mut wishes = Vec::new();
        for instruction in &program.code {
            add_wishes(program, &instruction.action, &mut wishes);
        }
        wishes.sort_by_key(|wish| wish.urgency);
        for Wish { first, kind, .. } in wishes {
            chooser.claim(first, kind);
        }
        for register in 0..registers {
            chooser.claim(register, Kind::I32);
        }
        Homes { of: chooser.homes.into_iter().flatten().collect(), frame_bytes }
    }
}

/// Whether an operation is one instruction on four lanes.
pub fn is_four_wide(action: &Action) -> bool {
    use BinaryOperator::*;
    let Action::Apply { op, arguments, out, float, .. } = action else { return false };
    let Operation::Operator(operator) = op.operation else { return false };
    let has_instruction = match op.scalar {
        ScalarType::F32 => matches!(operator, Add | Subtract | Multiply | Divide),
        ScalarType::I32 | ScalarType::U32 => {
            matches!(operator, Add | Subtract | Multiply | And | InclusiveOr | ExclusiveOr)
        }
        _ => false,
    };
    has_instruction
        && out.count == 4
        && arguments.iter().all(|it| it.count == 4 || it.count == 1)
        && float.as_ref().is_none_or(|it| it.is_component_wise)
}

/// The type of each scalar that an operation gives.
pub fn result_type(op: &Op) -> ScalarType {
    use BinaryOperator::*;
    match op.operation {
        Operation::Convert(to) | Operation::Cast(to) => to,
        Operation::Operator(Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual) => {
            ScalarType::Bool
        }
        Operation::Library("ilogb" | "ilogbf") => ScalarType::I32,
        _ => op.scalar,
    }
}

/// The type of each scalar in one of an operation's arguments.
pub fn argument_type(op: &Op, argument: usize) -> ScalarType {
    use crate::kernel::program::MathFunction::Ldexp;
    match (op.operation, argument) {
        (Operation::ClampedShift(_), 1) => ScalarType::U32,
        (Operation::Library("ldexp" | "ldexpf") | Operation::BuiltIn(Ldexp), 1) => ScalarType::I32,
        _ => op.scalar,
    }
}

/// Where two wishes clash, the earlier kind wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Vector,
    /// Two pointers are compared as 64-bit numbers, but moved far more often.
    Pointer,
    Wide,
    Scalar,
    /// What is only moved from memory to memory may as well go 16 bytes at a time.
    Transfer,
}

struct Wish {
    urgency: Urgency,
    first: usize,
    kind: Kind,
}

fn add_wishes(program: &Program, action: &Action, wishes: &mut Vec<Wish>) {
    let mut wish = |urgency, registers: Registers, kind: Kind| {
        let whole = registers.count / kind.words();
        let firsts = registers.range().step_by(kind.words()).take(whole);
        wishes.extend(firsts.map(|first| Wish { urgency, first, kind }));
    };
    match action {
        Action::Apply { op, arguments, out, .. } => match op.operation {
            Operation::Select | Operation::Bitcast => {}
            Operation::Advance => {
                wish(Urgency::Pointer, arguments[0], Kind::I32);
                wish(Urgency::Pointer, *out, Kind::I32);
            }
            _ => {
                let typed = arguments.iter().zip(0..).map(|(it, at)| (*it, argument_type(op, at)));
                for (registers, scalar) in typed.chain([(*out, result_type(op))]) {
                    let kind = Kind::of(scalar);
                    if is_four_wide(action) {
                        wish(Urgency::Vector, registers, Kind::V128);
                    }
                    let urgency = if kind.words() == 2 { Urgency::Wide } else { Urgency::Scalar };
                    wish(urgency, registers, kind);
                }
            }
        },
        Action::Load { site, out: value, .. } | Action::Store { site, value, .. }
            if program.sites[*site].fields.iter().all(|field| field.bytes == 4) =>
        {
            wish(Urgency::Transfer, *value, Kind::V128)
        }
        _ => {}
    }
}

/// A register that a value moves to or from, and how many words move along from there on.
#[derive(Clone, Copy)]
struct Link {
    other: usize,
    words: usize,
}

fn links(program: &Program) -> Vec<Vec<Link>> {
    let mut links = vec![Vec::new(); program.initial.len()];
    for instruction in &program.code {
        let sources = match &instruction.action {
            Action::Apply { op, arguments, .. } if op.operation == Operation::Select => {
                vec![arguments[1].first, arguments[2].first]
            }
            action => Vec::from_iter(copied(action)),
        };
        let targets = written(&instruction.action);
        for source in sources {
            for (from, to) in (source..).zip(targets.clone()) {
                let words = targets.end - to;
                links[from].push(Link { other: to, words });
                links[to].push(Link { other: from, words });
            }
        }
    }
    links
}

struct Chooser<'a> {
    homes: Vec<Option<Home>>,
    links: Vec<Vec<Link>>,
    code: &'a mut Code,
}

impl Chooser<'_> {
    /// Gives a kind to the registers from `first` on, if they are free, and then to all that their
    /// value is copied to or from.
    fn claim(&mut self, first: usize, kind: Kind) {
        let mut waiting = vec![first];
        while let Some(first) = waiting.pop() {
            let homes = &mut self.homes[first..first + kind.words()];
            if homes.iter().any(Option::is_some) {
                continue;
            }
            let local = self.code.local(kind);
            for (home, word) in homes.iter_mut().zip(0..) {
                *home = Some(Home::Local { local, kind, word });
            }
            let links = self.links.get(first).into_iter().flatten();
            waiting.extend(links.filter(|link| link.words >= kind.words()).map(|link| link.other));
        }
    }
}
