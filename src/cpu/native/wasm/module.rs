//! The module for a launch: a function for each pass, then the routines that they call.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, FunctionSection, ImportSection, MemorySection,
    MemoryType, Module, TypeSection, ValType,
};

use super::memory_map::{MOST_MEMORY_BYTES, MemoryMap, PAGE_BYTES};
use super::writer::{Checks, Common};
use super::{faults::Fault, routines, threads};
use crate::kernel::Plan;
use crate::kernel::program::{Action, Program, Space};
use crate::text::format_bytes;

pub const MEMORY: &str = "memory";

pub struct Translation {
    /// It exports each pass's function by its number.
    pub module: Vec<u8>,
    pub checks: Checks,
    pub memory: MemoryMap,
    /// By pass.
    pub groups: Vec<u32>,
    /// The buffers that a run may change.
    pub written: BTreeSet<String>,
    faults: Vec<Fault>,
}

impl Translation {
    /// From what a function returned.
    pub fn describe(&self, fault: u32, value: u32) -> String {
        self.faults[fault as usize - 1].describe(value)
    }
}

/// Call this on the big stack.
pub fn translate(
    plan: &Plan,
    programs: &[Program],
    threads: usize,
    checks: Checks,
) -> Result<Translation> {
    let entries = programs.len() as u32;
    let mut common = Common::new(MemoryMap::new(plan, threads), entries);
    let (mut types, mut functions) = (TypeSection::new(), FunctionSection::new());
    let (mut exports, mut code) = (ExportSection::new(), CodeSection::new());
    types.ty().function([ValType::I32; 3], [ValType::I32; 2]);
    for (program, dispatch) in programs.iter().zip(&plan.dispatches) {
        exports.export(&functions.len().to_string(), ExportKind::Func, functions.len());
        functions.function(0);
        code.function(&threads::entry(program, dispatch, checks, &mut common)?);
    }
    // Writing one routine may call for another.
    while let Some(routine) = common.routines.get((functions.len() - entries) as usize).cloned() {
        functions.function(types.len());
        let parameters = routine.parameters.iter().map(|kind| kind.value_type());
        types.ty().function(parameters, [routine.result.value_type()]);
        code.function(&routines::write(&routine, &mut common)?);
    }

    let Common { memory, faults, .. } = common;
    ensure!(
        memory.pages() * PAGE_BYTES <= MOST_MEMORY_BYTES,
        "this needs more than the sandbox's {} of memory",
        format_bytes(MOST_MEMORY_BYTES as f64)
    );
    let (mut imports, mut memories) = (ImportSection::new(), MemorySection::new());
    if threads > 1 {
        imports.import("", MEMORY, memory_type(memory.pages(), true));
    } else {
        memories.memory(memory_type(memory.pages(), false));
        exports.export(MEMORY, ExportKind::Memory, 0);
    }
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions);
    module.section(&memories).section(&exports).section(&code);

    let groups = plan.dispatches.iter().map(|dispatch| dispatch.group_count() as u32).collect();
    let mut written = written_by(programs);
    written.retain(|name| memory.buffers.contains_key(name));
    Ok(Translation { module: module.finish(), checks, memory, groups, written, faults })
}

/// One that cannot grow.
pub fn memory_type(pages: u64, shared: bool) -> MemoryType {
    let maximum = Some(pages);
    MemoryType { minimum: pages, maximum, memory64: false, shared, page_size_log2: None }
}

fn written_by(programs: &[Program]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for program in programs {
        for instruction in &program.code {
            if let Action::Store { region, .. } | Action::Atomic { region, .. } = instruction.action
                && program.regions[region].space != Space::Workgroup
            {
                names.insert(program.regions[region].name.clone());
            }
        }
    }
    names
}
