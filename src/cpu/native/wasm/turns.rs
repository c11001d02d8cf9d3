//! The turns that a workgroup's threads take on their core.
//!
//! A thread runs until it ends or has to wait. Each round takes all of the threads to their next
//! barrier. Within a round, the lanes of a warp that are furthest behind go first, which brings
//! them to each shuffle together, as lockstep would.

use std::collections::HashMap;

use wasm_encoder::Instruction::*;

use super::code::{Kind, Target, word};
use super::exchanges::{LANES, Meeting, ROW_BYTES};
use super::pauses::{Pauses, Piece, Wait};
use super::writer::{SCRATCH, Writer};

/// A thread's state says where it goes on. The states are at the start of the scratch area.
const FINISHED: u32 = u32::MAX >> 1;
/// Added to the state of a thread at a barrier, so that it is never its warp's furthest behind.
const HELD: u32 = 1 << 31;

/// What threads need in order to take turns.
pub struct Turns<'a> {
    pauses: &'a Pauses<'a>,
    meeting: Meeting,
    /// The local that says whether any thread has stopped at a barrier in this round.
    is_any_held: u32,
    /// The offset of the first thread's frame in the scratch area.
    frames: u32,
    pub frame_bytes: u32,
    /// By local, where a frame keeps it during a pause.
    slots: HashMap<u32, u32>,
}

impl<'a> Turns<'a> {
    pub fn new(
        writer: &mut Writer,
        pauses: &'a Pauses,
        [tray, board, frames]: [u32; 3],
    ) -> Turns<'a> {
        let [active, remaining, votes, counted, is_any_held] =
            [Kind::I32; 5].map(|kind| writer.code.local(kind));
        let (mut slots, mut frame_bytes) = (HashMap::new(), writer.homes.frame_bytes);
        for piece in &pauses.pieces {
            let Piece::Restore(position) = *piece else { continue };
            for local in pauses.live_at(position) {
                slots.entry(local).or_insert_with(|| {
                    let slot = frame_bytes;
                    frame_bytes += 4 * writer.code.kind_of(local).words() as u32;
                    slot
                });
            }
        }
        let meeting = Meeting { tray, board, active, remaining, votes, counted };
        Turns { pauses, meeting, is_any_held, frames, frame_bytes, slots }
    }
}

impl Writer<'_> {
    pub fn rounds(&mut self, turns: &Turns) {
        let Meeting { votes, counted, .. } = turns.meeting;
        self.put(&[LocalGet(SCRATCH), word(0), word(4 * self.threads()), MemoryFill(0)]);
        for absent in self.threads()..self.threads().next_multiple_of(LANES) {
            self.put(&[LocalGet(SCRATCH), word(FINISHED), Kind::I32.store(4 * absent)]);
        }
        let next_round = self.code.open(Loop);
        self.put(&[LocalGet(votes), LocalSet(counted), word(0), LocalTee(votes)]);
        self.put(&[LocalSet(turns.is_any_held)]);
        match turns.pauses.has_warp_waits {
            true => self.each_warp(turns),
            false => self.each_thread(&|it| it.turn(turns)),
        }
        self.put(&[LocalGet(turns.is_any_held)]);
        self.code.jump_if(next_round);
        self.code.close();
    }

    fn each_warp(&mut self, turns: &Turns) {
        let Meeting { active, remaining, .. } = turns.meeting;
        let [first, states, earliest] = [Kind::I32; 3].map(|kind| self.code.local(kind));
        self.put(&[word(0), LocalSet(first)]);
        let next_warp = self.code.open(Loop);
        self.put(&[LocalGet(first), word(4), I32Mul, LocalGet(SCRATCH), I32Add, LocalSet(states)]);
        for offset in (0..ROW_BYTES).step_by(16) {
            self.put(&[LocalGet(states), LocalGet(states), Kind::V128.load(offset)]);
            self.put(&[word(!HELD), I32x4Splat, V128And, Kind::V128.store(offset)]);
        }
        let next_step = self.code.open(Loop);
        self.push_least_state(states);
        self.put(&[LocalTee(earliest), word(FINISHED), I32LtU]);
        self.code.open(If);
        self.lanes_equal_to(states, 0, LocalGet(earliest));
        self.put(&[LocalTee(active), LocalSet(remaining)]);
        let next_lane = self.code.open(Loop);
        self.put(&[LocalGet(remaining), I32Ctz, LocalGet(first), I32Add]);
        self.put(&[LocalSet(self.thread.index)]);
        self.turn(turns);
        self.put(&[LocalGet(remaining), word(1), I32Sub, LocalGet(remaining), I32And]);
        self.put(&[LocalTee(remaining)]);
        self.code.jump_if(next_lane);
        self.code.close();
        self.code.jump(next_step);
        self.code.close();
        self.code.close();
        self.code.close_count(next_warp, first, LANES, word(self.threads()));
    }

    fn push_least_state(&mut self, states: u32) {
        self.put(&[V128Const(-1)]);
        for offset in (0..ROW_BYTES).step_by(16) {
            self.put(&[LocalGet(states), Kind::V128.load(offset), I32x4MinU]);
        }
        let least = self.code.hold(Kind::V128);
        self.put(&[LocalGet(least)]);
        for lane in 1..4 {
            self.put(&[LocalGet(least), I32x4ExtractLane(lane), I32x4Splat, I32x4MinU]);
        }
        self.put(&[I32x4ExtractLane(0)]);
    }

    /// Runs the present thread from its state until it ends or has to wait.
    fn turn(&mut self, turns: &Turns) {
        let (index, frame) = (LocalGet(self.thread.index), self.thread.frame);
        self.put(&[index.clone(), word(turns.frame_bytes), I32Mul, LocalGet(SCRATCH), I32Add]);
        self.put(&[word(turns.frames), I32Add, LocalSet(frame)]);
        self.put(&[index, word(4), I32Mul, LocalGet(SCRATCH), I32Add]);
        let [kept_at, state] = [Kind::I32; 2].map(|kind| self.code.local(kind));
        self.put(&[LocalTee(kept_at), Kind::I32.load(0), LocalSet(state)]);

        let end = self.code.open(Block);
        let dispatch = self.code.open(Loop);
        for piece in turns.pauses.pieces.iter().rev() {
            if let Piece::Land(landing) = *piece {
                let target = self.code.open(Block);
                self.exits.insert(landing, target);
            }
        }
        let resumes = turns.pauses.resumes.iter().map(|it| self.code.distance(self.exits[it]));
        let table = BrTable(resumes.collect(), self.code.distance(end));
        self.put(&[LocalGet(state), table]);
        for piece in &turns.pauses.pieces {
            self.piece(turns, piece, state, [dispatch, end]);
        }
        self.put(&[word(FINISHED), LocalSet(state)]);
        self.code.close();
        self.code.close();
        self.put(&[LocalGet(kept_at), LocalGet(state), Kind::I32.store(0)]);
    }

    fn piece(&mut self, turns: &Turns, piece: &Piece, state: u32, [dispatch, end]: [Target; 2]) {
        let frame = LocalGet(self.thread.frame);
        self.recent.clear();
        match *piece {
            Piece::Run(nodes) => self.nodes(nodes),
            Piece::Land(_) => self.code.close(),
            Piece::Jump(landing) => self.code.jump(self.exits[&landing]),
            Piece::JumpUnless(test, landing) => {
                self.test(test);
                self.put(&[I32Eqz]);
                self.code.jump_if(self.exits[&landing]);
            }
            Piece::Save(position) => {
                for local in turns.pauses.live_at(position) {
                    let store = self.code.kind_of(local).store(turns.slots[&local]);
                    self.put(&[frame.clone(), LocalGet(local), store]);
                }
            }
            Piece::Restore(position) => {
                for local in turns.pauses.live_at(position) {
                    let load = self.code.kind_of(local).load(turns.slots[&local]);
                    self.put(&[frame.clone(), load, LocalSet(local)]);
                }
            }
            Piece::Offer(action) => self.offer(turns.meeting, action),
            Piece::Collect(action) => self.collect(turns.meeting, action),
            Piece::Pause(wait, mut next) => {
                if wait == Wait::Workgroup {
                    self.put(&[word(1), LocalSet(turns.is_any_held)]);
                    next |= if turns.pauses.has_warp_waits { HELD } else { 0 };
                }
                self.put(&[word(next), LocalSet(state)]);
                self.code.jump(if wait == Wait::Nobody { dispatch } else { end });
            }
        }
    }
}
