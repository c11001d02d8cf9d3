//! Votes, shuffles and collectives. Each lane leaves its value in its warp's tray before it pauses.
//! The first to go on moves the tray to a board, so that no lane overwrites what another has yet to read.

use wasm_encoder::Instruction::*;

use super::code::{Kind, word};
use super::writer::{SCRATCH, Writer};
use crate::kernel::program::ops::empty_scan;
use crate::kernel::program::{
    Action, BinaryOperator, Collective, CollectiveOperation, Program, Registers, ScalarType,
    Source, SubgroupOperation,
};

pub const LANES: u32 = 32;
/// One word of every lane.
pub const ROW_BYTES: u32 = 4 * LANES;

/// The locals and places through which the threads of a workgroup meet.
#[derive(Clone, Copy)]
pub struct Meeting {
    /// These two are offsets in the scratch area.
    pub tray: u32,
    pub board: u32,
    /// The lanes that paused at one place, and those of them that have yet to go on.
    pub active: u32,
    pub remaining: u32,
    /// Of a counting barrier: those that are being cast, and those of the barrier just passed.
    pub votes: u32,
    pub counted: u32,
}

/// What a tray or a board takes.
pub fn tray_bytes(program: &Program) -> u32 {
    let words = program.code.iter().filter_map(|it| offered(&it.action)).map(|it| it.count).max();
    ROW_BYTES * words.unwrap_or(0) as u32
}

fn offered(action: &Action) -> Option<Registers> {
    match *action {
        Action::Ballot { predicate, .. } => Some(Registers { first: predicate, count: 1 }),
        Action::Shuffle { value, .. } | Action::Collective { value, .. } => Some(value),
        _ => None,
    }
}

impl Writer<'_> {
    pub fn offer(&mut self, meeting: Meeting, action: &Action) {
        if let Action::CountingBarrier { predicate, .. } = *action {
            self.get(predicate, Kind::I32);
            self.put(&[word(0), I32Ne, LocalGet(meeting.votes), I32Add, LocalSet(meeting.votes)]);
        }
        for (row, register) in (0..).zip(offered(action).unwrap_or_default().range()) {
            self.push_lane();
            self.lane_to_address();
            self.get(register, Kind::I32);
            self.put(&[Kind::I32.store(meeting.tray + row * ROW_BYTES)]);
        }
    }

    pub fn collect(&mut self, meeting: Meeting, action: &Action) {
        if let Some(value) = offered(action) {
            self.put(&[LocalGet(meeting.active), LocalGet(meeting.remaining), I32Eq]);
            self.code.open(If);
            for row in 0..value.count as u32 {
                match *action {
                    Action::Collective { how, .. } => self.scan(meeting, how, row),
                    _ => self.publish(meeting, row),
                }
            }
            self.code.close();
        }
        match *action {
            Action::CountingBarrier { out, .. } => {
                self.put(&[LocalGet(meeting.counted)]);
                self.set(out.first, Kind::I32);
            }
            Action::Ballot { out, .. } => {
                self.lanes_equal_to(SCRATCH, meeting.board, word(0));
                self.put(&[I32Const(-1), I32Xor, LocalGet(meeting.active), I32And]);
                for register in out.range() {
                    self.set(register, Kind::I32);
                    self.put(&[word(0)]);
                }
                self.put(&[Drop]);
            }
            Action::Shuffle { source, operand, out, .. } => {
                self.push_source(meeting, source, operand);
                self.read_board(meeting, out, 0);
            }
            Action::Collective { how: (operation, part, scalar), out, .. } => {
                // The board holds a running total, so each result is that of the last lane counted.
                self.put(&[word(LANES - 1), LocalGet(meeting.active)]);
                if part != CollectiveOperation::Reduce {
                    self.put(&[word(if part == CollectiveOperation::InclusiveScan {
                        2
                    } else {
                        1
                    })]);
                    self.push_lane();
                    self.put(&[I32Shl, word(1), I32Sub, I32And]);
                }
                self.put(&[I32Clz, I32Sub]);
                self.read_board(meeting, out, empty_scan(operation, scalar));
            }
            _ => {}
        }
    }

    /// Pushes a mask of the lanes whose word equals `value`, in the row at `offset` from `base`.
    pub fn lanes_equal_to(&mut self, base: u32, offset: u32, value: wasm_encoder::Instruction) {
        self.put(&[word(0)]);
        for lane in (0..LANES).step_by(4) {
            self.put(&[LocalGet(base), Kind::V128.load(offset + 4 * lane), value.clone()]);
            self.put(&[I32x4Splat, I32x4Eq, I32x4Bitmask, word(lane), I32Shl, I32Or]);
        }
    }

    fn publish(&mut self, Meeting { tray, board, .. }: Meeting, row: u32) {
        for offset in (row * ROW_BYTES..(row + 1) * ROW_BYTES).step_by(16) {
            self.put(&[LocalGet(SCRATCH), LocalGet(SCRATCH), Kind::V128.load(tray + offset)]);
            self.put(&[Kind::V128.store(board + offset)]);
        }
    }

    /// Writes the running total of the active lanes on the board, lowest lane first.
    fn scan(&mut self, meeting: Meeting, (operation, _, scalar): Collective, row: u32) {
        let kind = Kind::of(scalar);
        let [lanes, address] = [Kind::I32; 2].map(|kind| self.code.local(kind));
        let (total, load) = (self.code.local(kind), kind.load(meeting.tray + row * ROW_BYTES));
        self.put(&[LocalGet(meeting.active), LocalTee(lanes), I32Ctz]);
        self.lane_to_address();
        self.put(&[LocalTee(address), load.clone(), LocalSet(total)]);
        let again = self.code.open(Loop);
        self.put(&[
            LocalGet(address),
            LocalGet(total),
            kind.store(meeting.board + row * ROW_BYTES),
        ]);
        self.put(&[LocalGet(lanes), word(1), I32Sub, LocalGet(lanes), I32And, LocalTee(lanes)]);
        self.code.open(If);
        self.put(&[LocalGet(total)]);
        let working = self.widen(scalar);
        self.put(&[LocalGet(lanes), I32Ctz]);
        self.lane_to_address();
        self.put(&[LocalTee(address), load]);
        self.widen(scalar);
        self.combine(operation, working);
        self.narrow(scalar);
        self.put(&[LocalSet(total)]);
        self.code.jump(again);
        self.code.close();
        self.code.close();
    }

    fn combine(&mut self, operation: SubgroupOperation, scalar: ScalarType) {
        use SubgroupOperation::*;
        match operation {
            Add => self.operator(BinaryOperator::Add, scalar),
            Mul => self.operator(BinaryOperator::Multiply, scalar),
            Min => self.least(scalar),
            Max => self.greatest(scalar),
            All | And => self.put(&[I32And]),
            Any | Or => self.put(&[I32Or]),
            Xor => self.put(&[I32Xor]),
        }
    }

    fn push_source(&mut self, meeting: Meeting, source: Source, operand: usize) {
        self.push_lane();
        let own = self.code.hold(Kind::I32);
        self.get(operand, Kind::I32);
        if matches!(source, Source::Down | Source::Up) {
            self.put(&[word(LANES)]);
            self.least(ScalarType::U32);
        }
        let operand = self.code.hold(Kind::I32);
        let (own, operand) = (LocalGet(own), LocalGet(operand));
        match source {
            Source::First => self.put(&[LocalGet(meeting.active), I32Ctz]),
            Source::Lane => self.put(&[operand]),
            Source::Down => self.put(&[own, operand, I32Add]),
            Source::Up => self.put(&[own, operand, I32Sub]),
            Source::Xor => self.put(&[own, operand, I32Xor]),
            Source::InQuad => self.put(&[own, word(!3), I32And, operand, word(3), I32And, I32Or]),
        }
    }

    /// Reads the lane whose number is on the stack, or gives `missing` if it is not active.
    fn read_board(&mut self, meeting: Meeting, out: Registers, missing: u32) {
        let lane = self.code.hold(Kind::I32);
        for (row, register) in (0..).zip(out.range()) {
            self.put(&[LocalGet(lane), word(LANES - 1), I32And]);
            self.lane_to_address();
            self.put(&[Kind::I32.load(meeting.board + row * ROW_BYTES), word(missing)]);
            self.put(&[LocalGet(meeting.active), LocalGet(lane), I32ShrU]);
            self.put(&[LocalGet(lane), word(LANES), I32LtU, I32And, Select]);
            self.set(register, Kind::I32);
        }
    }

    fn push_lane(&mut self) {
        self.put(&[LocalGet(self.thread.index), word(LANES - 1), I32And]);
    }

    fn lane_to_address(&mut self) {
        self.put(&[word(4), I32Mul, LocalGet(SCRATCH), I32Add]);
    }
}
