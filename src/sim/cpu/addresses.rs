//! Where in memory each array lies.

use std::ops::Range;
use std::sync::Arc;

use super::cache::{LINE_BYTES, line_of};
use crate::kernel::program::{Action, Program, Registers};
use crate::kernel::{Dispatch, Layout, RETURN_BUFFER};

const PAGE_BYTES: u64 = 4_096;

/// A parameter's array, a variable that outlives the call, or a local that is kept in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub name: String,
    pub start: u64,
    pub bytes: u64,
    pub layout: Option<Arc<Layout>>,
}

impl Array {
    pub fn lines(&self) -> Range<u32> {
        line_of(self.start)..line_of((self.start + self.bytes).next_multiple_of(LINE_BYTES))
    }
}

pub struct Addresses {
    /// In ascending order.
    pub arrays: Vec<Array>,
    /// The start of each region. What a function returns has none, since it is in a register.
    pub regions: Vec<Option<u64>>,
    /// Each local that is kept in memory, with its start.
    stack: Vec<(Registers, u64)>,
}

impl Addresses {
    pub fn of(program: &Program, dispatch: &Dispatch) -> Addresses {
        let (mut arrays, mut regions) = (Vec::new(), vec![None; program.regions.len()]);
        // By name, so that the order in which the code first uses them changes no count.
        let mut by_name = Vec::from_iter(program.regions.iter().enumerate());
        by_name.sort_by_key(|(_, region)| &region.name);
        let mut start = PAGE_BYTES;
        for (index, region) in by_name {
            if region.name == RETURN_BUFFER || region.name.is_empty() {
                continue;
            }
            let variable = dispatch.variables.iter().find(|it| it.name == region.name);
            let (bytes, layout) = (region.bytes as u64, variable.map(|it| it.layout.clone()));
            arrays.push(Array { name: region.name.clone(), start, bytes, layout });
            regions[index] = Some(start);
            start += bytes.next_multiple_of(PAGE_BYTES);
        }
        let mut stack = Vec::new();
        for variable in program.stack_variables() {
            let bytes = 4 * variable.count as u64;
            let local = program.locals.iter().find(|it| it.registers.start == variable.first);
            let name =
                local.map_or_else(|| name_at_a_site(program, variable), |it| it.name.clone());
            arrays.push(Array { name, start, bytes, layout: local.map(|it| it.layout.clone()) });
            stack.push((variable, start));
            start += bytes.next_multiple_of(LINE_BYTES);
        }
        Addresses { arrays, regions, stack }
    }

    /// The address of a register, if it is part of a local that is kept in memory.
    pub fn of_register(&self, register: usize) -> Option<u64> {
        let index = self.stack.partition_point(|(variable, _)| variable.range().end <= register);
        let (variable, start) = self.stack.get(index)?;
        Some(start + 4 * register.checked_sub(variable.first)? as u64)
    }

    /// Beyond the last line in use.
    pub fn end(&self) -> u32 {
        self.arrays.last().map_or(0, |last| last.lines().end)
    }
}

/// For a constant table or a parameter, which is not among the locals.
fn name_at_a_site(program: &Program, wanted: Registers) -> String {
    for instruction in &program.code {
        if let Action::LoadIndexed { site, variable, .. }
        | Action::StoreIndexed { site, variable, .. } = instruction.action
            && variable.first == wanted.first
            && !program.sites[site].variable.is_empty()
        {
            return program.sites[site].variable.clone();
        }
    }
    "table".to_owned()
}
