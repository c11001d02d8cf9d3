//! What the optimiser knows about values, memory and jumps at a point in the code.

use super::graph::Id;
use super::tree::Exit;
use crate::kernel::program::ScalarType;
use crate::kernel::program::ops::Operation;

/// A sum of multiples of values, modulo 2³².
#[derive(Clone, Default)]
pub struct Linear {
    /// At most one for each depth of loop, outermost first.
    pub terms: Vec<(Id, u32)>,
    pub constant: u32,
}

impl Linear {
    pub fn times(mut self, factor: u32) -> Linear {
        for term in &mut self.terms {
            term.1 = term.1.wrapping_mul(factor);
        }
        self.terms.retain(|term| term.1 != 0);
        Linear { constant: self.constant.wrapping_mul(factor), ..self }
    }

    pub fn negated(self) -> Linear {
        self.times(u32::MAX)
    }

    pub fn plus(self, constant: u32) -> Linear {
        Linear { constant: self.constant.wrapping_add(constant), ..self }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct OperationKey {
    pub operation: Operation,
    pub scalar: ScalarType,
    pub words: usize,
    pub operands: Vec<Id>,
}

/// A place in memory, while its class has certain contents.
#[derive(PartialEq, Eq, Hash)]
pub struct Cell {
    pub contents: Id,
    pub area: usize,
    pub base: Id,
    pub offset: u32,
    pub bytes: u8,
}

/// Where the lanes go after some statements.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Next,
    /// All of them, by a jump that is not written yet, since it may prove to be needless.
    Leaves(Exit),
    /// All have left by jumps that are written.
    Gone,
}

/// An open frame, whose end some lanes may jump to.
pub struct Target {
    pub exit: Exit,
    pub number: usize,
    pub slots: Vec<usize>,
    pub list: usize,
    /// The place in that list of the first item that a jump can come from.
    pub start: Option<usize>,
    pub arrivals: Vec<Arrival>,
}

/// An edge into a join, and what the slots hold on it.
pub struct Arrival {
    pub edge: usize,
    pub values: Vec<Id>,
}
