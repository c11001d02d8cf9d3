//! Everything that one workgroup did, for the debugger.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Finding, Histories};
use crate::kernel::program::{Pointee, ScalarType};
use crate::sim::cpu::Record;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub warps: Vec<Vec<Step>>,
    /// Some warp did more than there was room to record.
    pub is_cut_short: bool,
    /// For C, where the steps begin to skip. From there, each lists all its variables as assigned.
    pub first_late_step: Option<usize>,
    pub findings: Vec<Finding>,
    pub memory: Histories,
    /// What `printf` wrote, by the `order` of its step.
    pub printed: BTreeMap<u32, String>,
    /// The variables that a C pointer can be in, by the number in its second component.
    pub pointees: HashMap<u32, Pointee>,
    /// For C, what the caches and the predictor did.
    #[serde(skip)]
    pub core: Option<Record>,
}

/// One statement or condition. A statement that calls a function has a step on either side of
/// the call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Its place among all the steps of the workgroup.
    pub order: u32,
    /// The `order` of the latest step to have begun when this one used memory. That is its own,
    /// unless it waited in `workgroupUniformLoad`.
    pub moment: u32,
    pub line: usize,
    /// Its place among the statements, conditions and braces of the source.
    pub clause: u32,
    /// How many calls deep it is.
    pub depth: u16,
    /// Whether it is the part of a statement that follows a call.
    pub is_resumed: bool,
    pub active: u32,
    /// Lanes of a CUDA warp that have gone another way, and are at some other place in the source.
    pub elsewhere: u32,
    pub kind: StepKind,
    pub accesses: Vec<Access>,
    pub assigned: Vec<Variable>,
    /// An index into the trace's findings.
    pub finding: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepKind {
    Statement,
    /// `taken` has the lanes for which the condition held, or which take a switch's first arm.
    Condition {
        taken: u32,
    },
    Barrier,
    /// `__syncwarp`.
    WarpBarrier,
}

/// A request to a storage buffer or to workgroup memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Access {
    pub variable: String,
    pub is_shared: bool,
    pub is_write: bool,
    pub is_atomic: bool,
    pub may_be_misaligned: bool,
    /// The active lanes whose address was in bounds and aligned.
    pub lanes: u32,
    /// Bytes from the start of the variable.
    pub offsets: [u32; 32],
    pub size: u32,
    /// Sectors, or passes.
    pub cost: u32,
}

/// The value that a step gave to a name, in `lanes`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub depth: u16,
    /// The clauses from its declaration to the end of its block. A `private` variable has none.
    pub scope: Option<Range<u32>>,
    pub scalar: ScalarType,
    /// For a C pointer, the bytes in what it points to.
    pub pointee_bytes: Option<u32>,
    pub lanes: u32,
    /// A pointer or a 64-bit scalar takes two.
    pub components: Vec<[u32; 32]>,
}

impl Variable {
    /// Whether the two are values of one variable.
    pub fn is_same_as(&self, other: &Variable) -> bool {
        (&self.name, self.depth, &self.scope) == (&other.name, other.depth, &other.scope)
    }
}
