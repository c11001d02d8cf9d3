//! The text of a translation: its variables, and the declarations around its entry point.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, bail};

use super::alignment::Alignments;
use super::divergence::{Flow, flows};
use super::library;
use super::memory::{Array, Element, Usage, indexed_variables};
use super::target::Target;
use crate::kernel::program::tree::{Kind, Label, Node, Tree};
use crate::kernel::program::{Program, Registers, Space};

pub const ENTRY: &str = "main";

pub struct Translation {
    pub wgsl: String,
    /// The names of the buffers that it uses. Each is in group 0, and its position is its binding.
    pub buffers: Vec<String>,
    /// With what its shuffles and votes need.
    pub workgroup_bytes: u64,
}

/// Call this on the big stack. An error names what no adapter can do, and its line.
pub fn translate(program: &Program, block: [u32; 3], target: Target) -> Result<Translation> {
    let (tree, usages) = (Tree::of(program), Usage::all(program));
    for node in &tree.nodes {
        ensure_shallow(node, 0)?;
    }
    let alignments = Alignments::of(program);
    let (mut elements, mut is_written, mut shares_global_memory) = (Vec::new(), Vec::new(), false);
    for (region, usage) in program.regions.iter().zip(&usages) {
        elements.push(usage.element(region, &alignments));
        is_written.push(usage.is_written);
        shares_global_memory |= region.space == Space::Storage && usage.is_written;
    }
    // Metal's barrier for a subgroup orders only workgroup memory.
    let has_warp_barrier = target.has_warp_barrier && !shares_global_memory;
    let target = Target { has_warp_barrier, ..target };
    let mut writer = Writer {
        program,
        block,
        target,
        alignments,
        flows: flows(program, &tree, target, &is_written),
        shares_global_memory,
        uses_subgroups: false,
        breakables: Vec::new(),
        elements,
        indexed: indexed_variables(program),
        used_regions: BTreeSet::new(),
        used_registers: RefCell::default(),
        text: String::new(),
    };
    writer.body(&tree.nodes)?;
    Ok(writer.finish(&is_written))
}

/// A statement that `break` can leave.
#[derive(Default)]
pub struct Breakable {
    pub label: Label,
    /// A jump goes no further than this, and the thread skips the rest of the way.
    pub is_guard: bool,
    /// From inside another.
    pub is_left_from_afar: bool,
    /// By a jump on its way further out.
    pub is_passed: bool,
}

pub struct Writer<'a> {
    pub program: &'a Program,
    pub block: [u32; 3],
    pub target: Target,
    pub alignments: Alignments,
    /// By label.
    pub flows: Vec<Flow>,
    /// Whether one thread could read what another wrote to a buffer.
    pub shares_global_memory: bool,
    pub uses_subgroups: bool,
    /// Those that are open, outermost first.
    pub breakables: Vec<Breakable>,
    /// By region.
    elements: Vec<Element>,
    indexed: Vec<Range<usize>>,
    used_regions: BTreeSet<usize>,
    used_registers: RefCell<BTreeSet<usize>>,
    text: String,
}

impl Writer<'_> {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.text += text.as_ref();
        self.text.push('\n');
    }

    pub fn set(&mut self, register: usize, value: &str) {
        self.line(format!("{} = {value};", self.register(register)));
    }

    /// Even a constant is a variable, since WGSL refuses a constant expression that overflows.
    pub fn register(&self, register: usize) -> String {
        match self.indexed_start(register) {
            Some(start) => format!("own{start}[{}]", register - start),
            None => {
                self.used_registers.borrow_mut().insert(register);
                format!("r{register}")
            }
        }
    }

    /// The first register of the indexed variable that `register` is in, if it is in one.
    fn indexed_start(&self, register: usize) -> Option<usize> {
        let range =
            self.indexed.get(self.indexed.partition_point(|range| range.end <= register))?;
        range.contains(&register).then_some(range.start)
    }

    /// The array that holds an indexed variable, and the byte of it at which the variable starts.
    pub fn own_array(&self, variable: Registers) -> Option<(Array, u32)> {
        let start = self.indexed_start(variable.first).filter(|_| variable.count > 0)?;
        let array = Array { name: format!("own{start}"), element: Element::Word };
        Some((array, 4 * (variable.first - start) as u32))
    }

    /// None for an empty region, such as the one that null pointers are in.
    pub fn shared_array(&mut self, region: usize) -> Option<Array> {
        if self.program.regions[region].bytes == 0 {
            return None;
        }
        self.used_regions.insert(region);
        Some(self.array(region))
    }

    fn array(&self, region: usize) -> Array {
        Array { name: format!("memory{region}"), element: self.elements[region] }
    }

    fn finish(self, is_written: &[bool]) -> Translation {
        let threads = self.block.iter().product::<u32>();
        let extension = if self.target.has_doubles { "enable wgpu_f64;\n" } else { "" };
        let mut wgsl = format!("{extension}const THREADS = {threads}u;\n");
        let (mut buffers, mut workgroup_bytes) = (Vec::new(), self.bytes_for_warps(threads));
        for &index in &self.used_regions {
            let region = &self.program.regions[index];
            wgsl += &self.array(index).declaration(region, is_written[index], buffers.len());
            match region.space {
                Space::Workgroup => workgroup_bytes += region.bytes.next_multiple_of(4) as u64,
                _ => buffers.push(region.name.clone()),
            }
        }
        wgsl += &library::needed_by(&self.text, self.target);
        wgsl += &format!("\n@compute @workgroup_size(THREADS) fn {ENTRY}(\n");
        wgsl += "@builtin(local_invocation_index) thread: u32,\n";
        wgsl += "@builtin(workgroup_id) block: vec3u,\n";
        wgsl += "@builtin(num_workgroups) grid: vec3u,\n";
        if self.uses_subgroups {
            wgsl += "@builtin(subgroup_invocation_id) lane: u32,\n";
        }
        wgsl += &format!(") {{\n{}{}}}\n", self.variables(), self.text);
        Translation { wgsl, buffers, workgroup_bytes }
    }

    /// What the variables in `block.wgsl` take.
    fn bytes_for_warps(&self, threads: u32) -> u64 {
        let mut words = 0;
        for (function, count) in [
            ("shuffle_in_memory", threads),
            ("ballot_in_memory", threads.div_ceil(32)),
            ("count_in_block", 1),
        ] {
            if self.text.contains(function) {
                words += u64::from(count);
            }
        }
        4 * words
    }

    fn variables(&self) -> String {
        let mut text =
            "var at: u32; var word: u32; var pair: vec2u; var skip: u32; var leaving: u32;\n"
                .to_owned();
        let initial = |register: usize| self.program.initial.get(register).copied().unwrap_or(0);
        for &register in self.used_registers.borrow().iter() {
            text += &format!("var r{register} = {}u;\n", initial(register));
        }
        for range in &self.indexed {
            text += &format!("var own{}: array<u32, {}>;\n", range.start, range.len());
            for register in range.clone().filter(|&register| initial(register) != 0) {
                text += &format!("{} = {}u;\n", self.register(register), initial(register));
            }
        }
        text
    }
}

fn ensure_shallow(node: &Node, braces: usize) -> Result<()> {
    // WGSL allows 127 braces, and a statement may need a few of its own.
    const DEEPEST: usize = 100;
    if let Kind::Do { line, .. } = node.kind
        && braces > DEEPEST
    {
        bail!("line {line} is inside too many branches, loops and calls for an adapter");
    }
    let inside = braces + if matches!(node.kind, Kind::Block(_)) { 2 } else { 1 };
    node.children().try_for_each(|child| ensure_shallow(child, inside))
}
