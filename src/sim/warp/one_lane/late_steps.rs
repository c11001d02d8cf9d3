//! What a recording has to remember in order to go on beyond the end of a full trace.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::kernel::program::{Action, Instruction};
use crate::sim::warp::state::Warp;
use crate::sim::warp::{Step, Variable};

/// Registers' worth of variables, in a step beyond the cut.
const MOST_LATE_SCALARS: usize = 16;

#[derive(Default)]
pub(super) struct Recording {
    /// Steps of each kind that have been kept since the trace became full.
    pub misses: usize,
    pub wrong_guesses: usize,
    /// For each `Show` that has run, the latest step in which it did.
    pub shown: BTreeMap<usize, u32>,
}

impl Recording {
    /// The steps that set them are not on record, so they are read from the registers.
    pub fn in_scope(&self, code: &[Instruction], warp: &Warp, step: &Step) -> Vec<Variable> {
        let mut shows = Vec::from_iter(&self.shown);
        shows.sort_by_key(|(_, moment)| Reverse(**moment));
        let (mut variables, mut room) = (Vec::<Variable>::new(), MOST_LATE_SCALARS);
        for (at, _) in shows {
            let Action::Show { ref name, depth, ref scope, scalar, pointee_bytes, value } =
                code[*at].action
            else {
                continue;
            };
            let is_visible = scope.as_ref().is_some_and(|it| it.contains(&step.clause));
            let is_listed = variables.iter().any(|it| (&it.name, &it.scope) == (name, scope));
            if depth == step.depth && is_visible && !is_listed && value.count <= room.min(4) {
                room -= value.count;
                let (name, scope) = (name.clone(), scope.clone());
                let components = warp.registers[value.range()].to_vec();
                variables.push(Variable {
                    name,
                    depth,
                    scope,
                    scalar,
                    pointee_bytes,
                    lanes: 1,
                    components,
                });
            }
        }
        variables
    }
}
