//! A pass's function: the loops over workgroups and threads, and what tells each where it is.

use anyhow::Result;
use wasm_encoder::Function;
use wasm_encoder::Instruction::*;

use super::code::{Kind, word};
use super::exchanges::{LANES, tray_bytes};
use super::homes::Home;
use super::pauses::Pauses;
use super::turns::Turns;
use super::writer::{Address, Checks, Common, SCRATCH, Writer};
use crate::kernel::program::tree::Tree;
use crate::kernel::program::{BuiltIn, Program, Registers, Space};
use crate::kernel::{Dispatch, Language};

/// The function's parameters after `SCRATCH`.
const FIRST_GROUP: u32 = 1;
const END_GROUP: u32 = 2;

const CACHE_LINE: u32 = 64;

pub fn entry(
    program: &Program,
    dispatch: &Dispatch,
    checks: Checks,
    common: &mut Common,
) -> Result<Function> {
    let tree = Tree::of(program);
    let mut writer = Writer::new((program, &tree), &[Kind::I32; 3], checks, common);
    (writer.workgroup_size, writer.groups) = (dispatch.workgroup_size, dispatch.groups);
    let pauses = Pauses::of(program, &tree, &writer.homes);
    let tray = 4 * writer.threads().next_multiple_of(LANES);
    let board = tray + tray_bytes(program);
    let shared = board + tray_bytes(program);
    let frames = writer.place_regions(shared);
    writer.load_arguments();

    let group = writer.thread.group;
    writer.put(&[LocalGet(FIRST_GROUP), LocalSet(group)]);
    let next_group = (dispatch.group_count() > 1).then(|| writer.code.open(Loop));
    if program.language == Language::Wgsl && frames > shared {
        writer.put(&[LocalGet(SCRATCH), word(shared), I32Add]);
        writer.put(&[word(0), word(frames - shared), MemoryFill(0)]);
    }
    let frames_bytes = match &pauses {
        None => {
            writer.put(&[LocalGet(SCRATCH), word(frames), I32Add, LocalSet(writer.thread.frame)]);
            writer.each_thread(&|it| it.nodes(&tree.nodes));
            writer.homes.frame_bytes.into()
        }
        Some(pauses) => {
            let turns = Turns::new(&mut writer, pauses, [tray, board, frames]);
            writer.rounds(&turns);
            u64::from(turns.frame_bytes) * u64::from(writer.threads())
        }
    };
    if let Some(next_group) = next_group {
        writer.code.close_count(next_group, group, 1, LocalGet(END_GROUP));
    }
    writer.common.memory.need_scratch(u64::from(frames) + frames_bytes);
    writer.put(&[word(0), word(0)]);
    writer.code.finish()
}

impl Writer<'_> {
    /// In a workgroup.
    pub fn threads(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    /// Workgroup memory starts at `offset` in the scratch area. Gives where it ends.
    fn place_regions(&mut self, mut offset: u32) -> u32 {
        for region in &self.program.regions {
            if region.space == Space::Workgroup {
                self.regions.push(Address::From(SCRATCH, offset));
                offset += (region.bytes as u32).next_multiple_of(CACHE_LINE);
            } else {
                // The region of stray pointers is no buffer, and has no bytes.
                let address = self.common.memory.buffers.get(&region.name);
                self.regions.push(Address::Fixed(address.copied().unwrap_or(0)));
            }
        }
        offset
    }

    /// From memory, since a compiler would not know them.
    fn load_arguments(&mut self) {
        for &register in &self.program.arguments {
            if let Home::Local { kind, word: 0, .. } = self.homes.of[register] {
                let words = &self.program.initial[register..register + kind.words()];
                let address = self.common.memory.add_constants(words);
                self.put(&[word(0), kind.load(address)]);
                self.set(register, kind);
            }
        }
    }

    pub fn each_thread(&mut self, work: &dyn Fn(&mut Self)) {
        self.put(&[word(0), LocalSet(self.thread.index)]);
        if self.threads() == 1 {
            return work(self);
        }
        let next = self.code.open(Loop);
        work(self);
        self.code.close_count(next, self.thread.index, 1, word(self.threads()));
    }

    pub fn built_in_value(&mut self, which: BuiltIn, out: Registers) {
        let (size, groups) = (self.workgroup_size, self.groups);
        let (group, index) = (self.thread.group, self.thread.index);
        for (axis, register) in out.range().enumerate() {
            match which {
                BuiltIn::GlobalInvocationId => {
                    self.push_coordinate(group, groups, axis);
                    self.put(&[word(size[axis]), I32Mul]);
                    self.push_coordinate(index, size, axis);
                    self.put(&[I32Add]);
                }
                BuiltIn::LocalInvocationId => self.push_coordinate(index, size, axis),
                BuiltIn::WorkGroupId => self.push_coordinate(group, groups, axis),
                BuiltIn::LocalInvocationIndex => self.put(&[LocalGet(index)]),
                BuiltIn::WorkGroupSize => self.put(&[word(size[axis])]),
                BuiltIn::NumWorkGroups => self.put(&[word(groups[axis])]),
                BuiltIn::NumSubgroups => self.put(&[word(self.threads().div_ceil(LANES))]),
                BuiltIn::SubgroupId => self.put(&[LocalGet(index), word(LANES), I32DivU]),
                BuiltIn::SubgroupSize => self.put(&[word(LANES)]),
                BuiltIn::SubgroupInvocationId => self.put(&[LocalGet(index), word(LANES), I32RemU]),
            }
            self.set(register, Kind::I32);
        }
    }

    /// `local` counts along x, then y, then z.
    fn push_coordinate(&mut self, local: u32, sizes: [u32; 3], axis: usize) {
        if sizes[axis] == 1 {
            return self.put(&[word(0)]);
        }
        self.put(&[LocalGet(local), word(sizes[..axis].iter().product()), I32DivU]);
        if sizes[axis + 1..].iter().any(|size| *size > 1) {
            self.put(&[word(sizes[axis]), I32RemU]);
        }
    }
}
