//! The instructions and local variables of one WebAssembly function.

use anyhow::{Result, ensure};
use wasm_encoder::Instruction::*;
use wasm_encoder::{BlockType, Encode, Function, Instruction, MemArg, ValType};

use crate::kernel::program::ScalarType;

/// WebAssembly's own limit.
const MOST_LOCALS: usize = 50_000;

/// A type of value, which decides the kind of machine register that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    I32,
    I64,
    F32,
    F64,
    V128,
}

impl Kind {
    /// A 16-bit float is held as its bits.
    pub fn of(scalar: ScalarType) -> Kind {
        match scalar {
            ScalarType::F32 => Kind::F32,
            ScalarType::F64 => Kind::F64,
            ScalarType::I64 | ScalarType::U64 => Kind::I64,
            _ => Kind::I32,
        }
    }

    /// How many of a program's registers it fills.
    pub fn words(self) -> usize {
        match self {
            Kind::I32 | Kind::F32 => 1,
            Kind::I64 | Kind::F64 => 2,
            Kind::V128 => 4,
        }
    }

    pub fn value_type(self) -> ValType {
        match self {
            Kind::I32 => ValType::I32,
            Kind::I64 => ValType::I64,
            Kind::F32 => ValType::F32,
            Kind::F64 => ValType::F64,
            Kind::V128 => ValType::V128,
        }
    }

    pub fn load(self, offset: u32) -> Instruction<'static> {
        let place = place(offset, 4 * self.words() as u8);
        match self {
            Kind::I32 => I32Load(place),
            Kind::I64 => I64Load(place),
            Kind::F32 => F32Load(place),
            Kind::F64 => F64Load(place),
            Kind::V128 => V128Load(place),
        }
    }

    pub fn store(self, offset: u32) -> Instruction<'static> {
        let place = place(offset, 4 * self.words() as u8);
        match self {
            Kind::I32 => I32Store(place),
            Kind::I64 => I64Store(place),
            Kind::F32 => F32Store(place),
            Kind::F64 => F64Store(place),
            Kind::V128 => V128Store(place),
        }
    }

    pub fn constant(self, bits: u128) -> Instruction<'static> {
        match self {
            Kind::I32 => I32Const(bits as i32),
            Kind::I64 => I64Const(bits as i64),
            Kind::F32 => F32Const(f32::from_bits(bits as u32).into()),
            Kind::F64 => F64Const(f64::from_bits(bits as u64).into()),
            Kind::V128 => V128Const(bits as i128),
        }
    }
}

/// For an access of `bytes` at `offset` past the address on the stack.
pub fn place(offset: u32, bytes: u8) -> MemArg {
    MemArg { offset: offset.into(), align: bytes.ilog2(), memory_index: 0 }
}

pub fn word(value: u32) -> Instruction<'static> {
    I32Const(value as i32)
}

/// The end of a block or of an `if`, or the start of a loop.
#[derive(Clone, Copy)]
pub struct Target(u32);

pub struct Code {
    bytes: Vec<u8>,
    /// The parameters come first.
    locals: Vec<Kind>,
    parameters: usize,
    depth: u32,
}

impl Code {
    pub fn new(parameters: &[Kind]) -> Code {
        Code {
            bytes: Vec::new(),
            locals: parameters.to_vec(),
            parameters: parameters.len(),
            depth: 0,
        }
    }

    pub fn put(&mut self, instructions: &[Instruction]) {
        for instruction in instructions {
            instruction.encode(&mut self.bytes);
        }
    }

    pub fn local(&mut self, kind: Kind) -> u32 {
        self.locals.push(kind);
        self.locals.len() as u32 - 1
    }

    pub fn kind_of(&self, local: u32) -> Kind {
        self.locals[local as usize]
    }

    /// Takes the top of the stack into a new local.
    pub fn hold(&mut self, kind: Kind) -> u32 {
        let local = self.local(kind);
        self.put(&[LocalSet(local)]);
        local
    }

    /// Takes two operands off the stack, and gives them in the order in which they were pushed.
    pub fn hold_both(&mut self, kind: Kind) -> (u32, u32) {
        let second = self.hold(kind);
        (self.hold(kind), second)
    }

    /// Keeps the bits of the top of the stack. The two kinds are of one size.
    pub fn reinterpret(&mut self, from: Kind, to: Kind) {
        match (from, to) {
            (Kind::I32, Kind::F32) => self.put(&[F32ReinterpretI32]),
            (Kind::F32, Kind::I32) => self.put(&[I32ReinterpretF32]),
            (Kind::I64, Kind::F64) => self.put(&[F64ReinterpretI64]),
            (Kind::F64, Kind::I64) => self.put(&[I64ReinterpretF64]),
            _ => {}
        }
    }

    /// `construct` is `Block`, `Loop` or `If`.
    pub fn open(&mut self, construct: fn(BlockType) -> Instruction<'static>) -> Target {
        self.put(&[construct(BlockType::Empty)]);
        self.depth += 1;
        Target(self.depth)
    }

    pub fn close(&mut self) {
        self.put(&[End]);
        self.depth -= 1;
    }

    /// As a branch from here names it.
    pub fn distance(&self, target: Target) -> u32 {
        self.depth - target.0
    }

    pub fn jump(&mut self, target: Target) {
        self.put(&[Br(self.distance(target))]);
    }

    pub fn jump_if(&mut self, target: Target) {
        self.put(&[BrIf(self.distance(target))]);
    }

    /// Ends a loop that goes round until `counter`, going up by `step`, reaches `end`.
    pub fn close_count(&mut self, start: Target, counter: u32, step: u32, end: Instruction) {
        self.put(&[LocalGet(counter), word(step), I32Add, LocalTee(counter), end, I32LtU]);
        self.jump_if(start);
        self.close();
    }

    pub fn finish(mut self) -> Result<Function> {
        ensure!(self.locals.len() <= MOST_LOCALS, "this is too large to compile for this CPU");
        self.put(&[End]);
        let locals = self.locals[self.parameters..].iter().map(|kind| kind.value_type());
        let mut function = Function::new_with_locals_types(locals);
        function.raw(self.bytes);
        Ok(function)
    }
}
