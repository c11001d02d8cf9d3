//! Reading and writing a program's registers as values of any kind, wherever they are kept.

use wasm_encoder::Instruction::*;

use super::code::{Kind, word};
use super::homes::Home;
use super::writer::Writer;
use crate::kernel::program::Registers;

/// From this many words on, an array is cleared or copied by one call.
const BULK_WORDS: usize = 64;

impl Writer<'_> {
    /// Pushes the registers from `first` on.
    pub fn get(&mut self, first: usize, kind: Kind) {
        if let Some(bits) = self.constant(first, kind) {
            return self.put(&[kind.constant(bits)]);
        }
        if self.is_in_memory(first, kind.words()) {
            let offset = self.push_base(first);
            return self.put(&[kind.load(offset)]);
        }
        match self.homes.of[first] {
            Home::Local { local, kind: held, word: 0 } if held.words() == kind.words() => {
                self.put(&[LocalGet(local)]);
                self.code.reinterpret(held, kind);
            }
            Home::Local { local, kind: held, word } if kind.words() == 1 => {
                self.extract(local, held, word, kind)
            }
            _ if kind == Kind::V128 => self.gather([0, 1, 2, 3].map(|word| first + word)),
            _ => {
                self.get(first, Kind::I32);
                self.put(&[I64ExtendI32U]);
                self.get(first + 1, Kind::I32);
                self.put(&[I64ExtendI32U, I64Const(32), I64Shl, I64Or]);
                self.code.reinterpret(Kind::I64, kind);
            }
        }
    }

    /// Takes the top of the stack into the registers from `first` on.
    pub fn set(&mut self, first: usize, kind: Kind) {
        if let Home::Local { local, kind: held, word: 0 } = self.homes.of[first]
            && held.words() == kind.words()
        {
            self.code.reinterpret(kind, held);
            return self.put(&[LocalSet(local)]);
        }
        let value = self.code.hold(kind);
        if self.is_in_memory(first, kind.words()) {
            let offset = self.push_base(first);
            return self.put(&[LocalGet(value), kind.store(offset)]);
        }
        match self.homes.of[first] {
            Home::Local { local, kind: Kind::V128, word } if kind.words() == 1 => {
                let replace = if kind == Kind::F32 { F32x4ReplaceLane } else { I32x4ReplaceLane };
                self.put(&[LocalGet(local), LocalGet(value), replace(word), LocalSet(local)]);
            }
            Home::Local { local, kind: held, word } if kind.words() == 1 => {
                let shift = 32 * i64::from(word);
                self.put(&[LocalGet(local)]);
                self.code.reinterpret(held, Kind::I64);
                self.put(&[I64Const(!(0xffff_ffff << shift)), I64And, LocalGet(value)]);
                self.code.reinterpret(kind, Kind::I32);
                self.put(&[I64ExtendI32U, I64Const(shift), I64Shl, I64Or]);
                self.code.reinterpret(Kind::I64, held);
                self.put(&[LocalSet(local)]);
            }
            _ if kind.words() == 1 => unreachable!("a register that is written is no constant"),
            _ => {
                for word in 0..kind.words() {
                    let part = self.word_kind(first + word);
                    self.extract(value, kind, word as u8, part);
                    self.set(first + word, part);
                }
            }
        }
    }

    /// Pushes a vector of four separate registers.
    pub fn gather(&mut self, registers: [usize; 4]) {
        let kind = self.word_kind(registers[0]);
        self.get(registers[0], kind);
        self.put(&[if kind == Kind::F32 { F32x4Splat } else { I32x4Splat }]);
        for (lane, &register) in (0..).zip(&registers).filter(|(_, it)| **it != registers[0]) {
            let kind = self.word_kind(register);
            self.get(register, kind);
            let replace = if kind == Kind::F32 { F32x4ReplaceLane } else { I32x4ReplaceLane };
            self.put(&[replace(lane)]);
        }
    }

    pub fn copy(&mut self, from: Registers, to: usize) {
        if from.count > 1 && self.is_in_memory(to, from.count) && self.copy_in_bulk(from, to) {
            return;
        }
        let mut done = 0;
        while done < from.count {
            let (source, target, left) = (from.first + done, to + done, from.count - done);
            let kind = match (self.whole_kind(target, left), self.whole_kind(source, left)) {
                (Some(kind), _) | (None, Some(kind)) => kind,
                _ if left >= 4 && self.is_in_memory(target, 4) => Kind::V128,
                _ => self.word_kind(source),
            };
            self.get(source, kind);
            self.set(target, kind);
            done += kind.words();
        }
    }

    /// Says whether it could.
    fn copy_in_bulk(&mut self, from: Registers, to: usize) -> bool {
        let is_zero = self.homes.of[from.range()].iter().all(|it| *it == Home::Constant(0));
        let bytes = word(4 * from.count as u32);
        if from.count < BULK_WORDS || !(is_zero || self.is_in_memory(from.first, from.count)) {
            return false;
        }
        self.push_address(to);
        if is_zero {
            self.put(&[word(0), bytes, MemoryFill(0)]);
        } else {
            self.push_address(from.first);
            self.put(&[bytes, MemoryCopy { src_mem: 0, dst_mem: 0 }]);
        }
        true
    }

    /// The kind of the local that starts at `first`, if it has at most `words`.
    pub fn whole_kind(&self, first: usize, words: usize) -> Option<Kind> {
        match self.homes.of[first] {
            Home::Local { kind, word: 0, .. } if kind.words() <= words => Some(kind),
            _ => None,
        }
    }

    /// The cheaper way to move one register alone.
    pub fn word_kind(&self, register: usize) -> Kind {
        match self.homes.of[register] {
            Home::Local { kind: Kind::F32 | Kind::V128, .. } => Kind::F32,
            _ => Kind::I32,
        }
    }

    pub fn constant(&self, first: usize, kind: Kind) -> Option<u128> {
        let mut bits = 0;
        for home in self.homes.of[first..first + kind.words()].iter().rev() {
            let Home::Constant(word) = *home else { return None };
            bits = bits << 32 | u128::from(word);
        }
        Some(bits)
    }

    /// Whether the registers lie side by side in memory.
    pub fn is_in_memory(&self, first: usize, words: usize) -> bool {
        match (self.homes.of[first], self.homes.of[first + words - 1]) {
            (Home::Frame(start), Home::Frame(last)) | (Home::Table(start), Home::Table(last)) => {
                last == start + 4 * (words as u32 - 1)
            }
            _ => false,
        }
    }

    /// For a register in memory, pushes an address and gives the register's offset from that.
    pub fn push_base(&mut self, register: usize) -> u32 {
        let (base, offset) = match self.homes.of[register] {
            Home::Frame(offset) => (LocalGet(self.thread.frame), offset),
            Home::Table(address) => (word(0), address),
            _ => unreachable!("the register is in memory"),
        };
        self.put(&[base]);
        offset
    }

    fn push_address(&mut self, register: usize) {
        let offset = self.push_base(register);
        self.put(&[word(offset), I32Add]);
    }

    /// Pushes one word of a wide local.
    fn extract(&mut self, local: u32, held: Kind, word: u8, kind: Kind) {
        self.put(&[LocalGet(local)]);
        match (held, kind) {
            (Kind::V128, Kind::F32) => self.put(&[F32x4ExtractLane(word)]),
            (Kind::V128, _) => self.put(&[I32x4ExtractLane(word)]),
            _ => {
                self.code.reinterpret(held, Kind::I64);
                self.put(&[I64Const(32 * i64::from(word)), I64ShrU, I32WrapI64]);
                self.code.reinterpret(Kind::I32, kind);
            }
        }
    }
}
