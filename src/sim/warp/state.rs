//! One warp's registers and its place in the program.

use super::masks::{Masks, blend};
use super::schedule::Place;
use crate::kernel::program::ops::{Lanes, Op};
use crate::kernel::program::{Barrier, Field, Program, Registers};

#[derive(Clone, Default)]
pub struct Warp {
    /// Which 32 threads of the workgroup it is among.
    pub index: u32,
    /// The lanes that have a thread: fewer than 32 in a last or a narrow warp.
    pub lanes: u32,
    pub masks: Masks,
    pub registers: Vec<Lanes>,
    /// The address of the next instruction.
    pub next: usize,
    pub line: usize,
    pub pause: Pause,
    /// While this is one strand of a CUDA warp, the live lanes of the other strands.
    pub elsewhere: u32,
    /// Whether it stops at each change of mask, so that another strand can catch up.
    pub gives_way: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pause {
    #[default]
    Ready,
    Finished,
    AtBarrier(Barrier),
    /// In a subgroup of several warps, which must meet to carry it out.
    AtSubgroupOperation,
    /// At a `__syncwarp` whose mask, in this register, names lanes that have not come.
    AtWarpBarrier {
        mask: usize,
    },
    /// Its lanes wait at different barriers, which has been reported.
    Stuck,
    OutOfSteps,
}

impl Warp {
    pub fn new(program: &Program) -> Warp {
        let registers = program.initial.iter().map(|&bits| [bits; 32]).collect();
        Warp { registers, ..Warp::default() }
    }

    /// Registers need no clearing, because the program sets each variable before it is used.
    pub fn start(&mut self, Place { index, lanes }: Place) {
        (self.index, self.lanes) = (index, lanes);
        self.masks.start(lanes);
        (self.next, self.pause) = (0, Pause::Ready);
    }

    #[inline]
    pub fn apply(&mut self, op: &Op, arguments: &[Registers], out: Registers) {
        let (below, above) = self.registers.split_at_mut(out.first);
        let mut values: [&[Lanes]; 4] = [&[]; 4];
        for (value, argument) in values.iter_mut().zip(arguments) {
            *value = &below[argument.range()];
        }
        op.apply(&values[..arguments.len()], &mut above[..out.count]);
    }

    #[inline]
    pub fn copy(&mut self, from: Registers, to: usize) {
        for (from, to) in from.range().zip(to..) {
            self.registers[to] = self.registers[from];
        }
    }

    /// Copies in the active lanes only.
    #[inline]
    pub fn assign(&mut self, from: Registers, to: usize) {
        if self.masks.active == self.lanes {
            return self.copy(from, to);
        }
        for (from, to) in from.range().zip(to..) {
            let value = self.registers[from];
            blend(&mut self.registers[to], &value, self.masks.active);
        }
    }

    /// Reads a field at `offset` in the variable that starts at register `base`.
    #[inline(always)]
    pub fn load_own(&mut self, base: usize, offset: u32, field: Field, to: usize, lane: usize) {
        let at = offset + field.offset;
        let word = self.registers[base + at as usize / 4][lane];
        self.registers[to][lane] = word >> (at % 4 * 8) & field.mask();
    }

    #[inline(always)]
    pub fn store_own(&mut self, base: usize, offset: u32, field: Field, from: usize, lane: usize) {
        let at = offset + field.offset;
        let (new, shift) = (self.registers[from][lane] & field.mask(), at % 4 * 8);
        let word = &mut self.registers[base + at as usize / 4][lane];
        *word = *word & !(field.mask() << shift) | new << shift;
    }

    /// As a `local_invocation_index`.
    pub fn first_thread(&self) -> u32 {
        self.index * 32 + self.lanes.trailing_zeros()
    }

    /// The lanes whose threads have not returned.
    pub fn live(&self) -> u32 {
        if self.pause == Pause::Finished { 0 } else { self.lanes & !self.masks.returned() }
    }

    pub fn waits_with_idle_lanes(&self) -> bool {
        matches!(self.pause, Pause::AtBarrier(_) | Pause::AtWarpBarrier { .. })
            && self.live() != self.masks.active
    }

    /// How far it has come. An earlier position is less.
    pub fn position(&self) -> Vec<(usize, u64)> {
        self.masks.position(self.next).collect()
    }

    /// Moves `lanes` into a strand of their own.
    pub fn split_off(&mut self, lanes: u32) -> Warp {
        let mut strand = self.clone();
        for (part, kept) in [(&mut strand, lanes), (self, !lanes)] {
            part.lanes &= kept;
            part.masks.keep(kept, &mut part.next);
        }
        strand
    }

    /// Takes in a strand that is at the same position.
    pub fn join(&mut self, strand: &Warp) {
        for (to, from) in self.registers.iter_mut().zip(&strand.registers) {
            blend(to, from, strand.lanes);
        }
        self.lanes |= strand.lanes;
        self.masks.join(&strand.masks);
    }
}
