//! Which of a thread's own variables a CPU has to keep in memory.

use super::bytecode::{Action, Program, Registers};

impl Program {
    /// Those that are reached through a computed index, which a register cannot be. They are in
    /// ascending order, and no two overlap.
    pub fn stack_variables(&self) -> Vec<Registers> {
        let mut indexed = Vec::new();
        for instruction in &self.code {
            if let Action::LoadIndexed { site, variable, .. }
            | Action::StoreIndexed { site, variable, .. } = instruction.action
                && !self.sites[site].indices.is_empty()
            {
                indexed.push(variable);
            }
        }
        indexed.sort_by_key(|variable| variable.first);
        let mut merged: Vec<Registers> = Vec::new();
        for variable in indexed {
            match merged.last_mut() {
                Some(last) if variable.first < last.range().end => {
                    last.count = last.count.max(variable.range().end - last.first);
                }
                _ => merged.push(variable),
            }
        }
        merged
    }
}
