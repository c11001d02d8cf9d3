//! The mask stack: which lanes of a warp are at work, and where the others wait.

use std::mem::take;

use crate::kernel::program::ops::Lanes;
use crate::kernel::program::{Arm, Control};

#[derive(Clone, Default)]
pub struct Masks {
    pub active: u32,
    frames: Vec<Frame>,
}

/// One function, loop, branch or switch that the warp is inside.
#[derive(Clone, Default)]
struct Frame {
    /// Where to go when no lane is active.
    resume: usize,
    /// Lanes bound for a later part: the `else`, another case, or the loop's next turn.
    waiting: u32,
    /// Lanes that have finished with the whole construct.
    finished: u32,
    /// The address of the first instruction inside a loop.
    start: usize,
    loop_line: Option<usize>,
    turns: u64,
}

/// How a condition in the source came out.
pub struct Decision {
    pub active: u32,
    pub taken: u32,
}

impl Decision {
    pub fn is_divergent(&self) -> bool {
        self.taken != 0 && self.taken != self.active
    }
}

impl Masks {
    pub fn start(&mut self, active: u32) {
        self.active = active;
        self.frames.clear();
    }

    /// Carries out `control`, moving `next` on to an instruction that has active lanes.
    #[inline]
    pub fn apply(
        &mut self,
        control: &Control,
        registers: &[Lanes],
        next: &mut usize,
    ) -> Option<Decision> {
        self.apply_reading(control, registers, next, true_lanes)
    }

    /// `true_lanes` reads a condition, and may leave out lanes that are never active.
    #[inline(always)]
    pub fn apply_reading(
        &mut self,
        control: &Control,
        registers: &[Lanes],
        next: &mut usize,
        true_lanes: impl Fn(&Lanes) -> u32,
    ) -> Option<Decision> {
        let active = self.active;
        let mut taken = None;
        let top = self.frames.len().wrapping_sub(1);
        match *control {
            Control::Enter { resume, loop_line, .. } => {
                self.frames.push(Frame { resume, start: *next, loop_line, ..Frame::default() });
            }
            Control::If { condition, resume, is_branch } => {
                self.active &= true_lanes(&registers[condition]);
                let waiting = active & !self.active;
                self.frames.push(Frame { resume, waiting, ..Frame::default() });
                taken = is_branch.then_some(self.active);
            }
            Control::Else { resume } => self.next_part(u32::MAX, resume),
            Control::Switch { selector, ref arms } => {
                let mut chosen = arms.iter().map(|arm| arm.lanes(&registers[selector]) & active);
                taken = chosen.find(|&lanes| lanes != 0);
                self.frames.push(Frame { resume: *next, waiting: active, ..Frame::default() });
                self.active = 0;
            }
            Control::Case { selector, ref arm, resume, is_fallen_into } => {
                let fallen = if is_fallen_into { take(&mut self.active) } else { 0 };
                self.next_part(arm.lanes(&registers[selector]), resume);
                self.active |= fallen;
            }
            Control::LeaveIf { condition, when, frame } => {
                let holds = active & true_lanes(&registers[condition]);
                let leaving = if when { holds } else { active & !holds };
                self.frames[frame].finished |= leaving;
                self.active &= !leaving;
                taken = Some(holds);
            }
            Control::Leave { frame } => self.frames[frame].finished |= take(&mut self.active),
            Control::Continue { frame } => self.frames[frame].waiting |= take(&mut self.active),
            Control::Continuing { resume } => {
                self.active |= take(&mut self.frames[top].waiting);
                self.frames[top].resume = resume;
            }
            Control::Repeat { start, resume } => {
                self.frames[top].resume = resume;
                self.frames[top].turns += 1;
                *next = start;
            }
            Control::Exit => {
                self.active |= self.frames[top].finished | self.frames[top].waiting;
                self.frames.pop();
            }
        }
        if self.active == 0
            && let Some(frame) = self.frames.last()
        {
            *next = frame.resume;
        }
        taken.map(|taken| Decision { active, taken })
    }

    /// Ends one arm of a branch or switch, and wakes the waiting lanes among `lanes`.
    fn next_part(&mut self, lanes: u32, resume: usize) {
        if let Some(frame) = self.frames.last_mut() {
            frame.finished |= self.active;
            self.active = frame.waiting & lanes;
            frame.waiting &= !lanes;
            frame.resume = resume;
        }
    }

    /// The lanes that have returned from the kernel, whose function is the first frame.
    pub fn returned(&self) -> u32 {
        self.frames.first().map_or(0, |kernel| kernel.finished)
    }

    /// Counts `lanes`, which are in no frame, as having returned.
    pub fn retire(&mut self, lanes: u32) {
        if let Some(kernel) = self.frames.first_mut() {
            kernel.finished |= lanes;
        }
    }

    /// Forgets all other lanes, moving `next` on if none of these is active.
    pub fn keep(&mut self, lanes: u32, next: &mut usize) {
        self.active &= lanes;
        for frame in &mut self.frames {
            frame.waiting &= lanes;
            frame.finished &= lanes;
        }
        if self.active == 0
            && let Some(frame) = self.frames.last()
        {
            *next = frame.resume;
        }
    }

    /// Adds the lanes of a stack that has the same frames.
    pub fn join(&mut self, other: &Masks) {
        self.active |= other.active;
        for (frame, other) in self.frames.iter_mut().zip(&other.frames) {
            frame.waiting |= other.waiting;
            frame.finished |= other.finished;
        }
    }

    /// The line and completed turns of each loop that the warp is inside, outermost first.
    pub fn loops(&self) -> impl Iterator<Item = (usize, u64)> {
        self.frames.iter().filter_map(|frame| Some((frame.loop_line?, frame.turns)))
    }

    /// The completed turns of the innermost frame, if it is a loop.
    #[inline]
    pub fn turns(&self) -> u64 {
        self.frames.last().map_or(0, |frame| frame.turns)
    }

    /// How far a warp whose next instruction is at `next` has come. An earlier position is less.
    pub fn position(&self, next: usize) -> impl Iterator<Item = (usize, u64)> {
        let loops = self.frames.iter().filter(|frame| frame.loop_line.is_some());
        loops.map(|frame| (frame.start, frame.turns)).chain([(next, 0)])
    }
}

impl Arm {
    pub fn lanes(&self, selector: &Lanes) -> u32 {
        let matching = |&value| mask_of(|lane| selector[lane] == value);
        let listed = self.values.iter().map(matching).fold(0, |all, lanes| all | lanes);
        if self.is_default { !listed } else { listed }
    }
}

/// Looking the bit up, rather than shifting, lets the loops over lanes use plain SIMD.
const BITS: Lanes = {
    let mut bits = [0; 32];
    let mut lane = 0;
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

#[inline]
pub fn mask_of(holds: impl Fn(usize) -> bool) -> u32 {
    let mut mask = 0;
    for (lane, bit) in BITS.iter().enumerate() {
        mask |= if holds(lane) { *bit } else { 0 };
    }
    mask
}

pub fn true_lanes(condition: &Lanes) -> u32 {
    mask_of(|lane| condition[lane] != 0)
}

/// Overwrites only the lanes in `mask`.
pub fn blend(to: &mut Lanes, from: &Lanes, mask: u32) {
    for lane in 0..32 {
        to[lane] = if mask & BITS[lane] != 0 { from[lane] } else { to[lane] };
    }
}

/// The lanes in `mask`, lowest first.
#[inline]
pub fn lanes_in(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % 32);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
