//! Copying to and from a memory that threads share. wasmtime lends such a memory only to `unsafe`
//! code, so a small module moves the bytes through a window of its own.

use wasm_encoder::Instruction::{End, LocalGet, MemoryCopy};
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
    MemorySection, TypeSection, ValType,
};
use wasmtime::{Engine, Instance, Memory, Module, Result, SharedMemory, Store, TypedFunc};

use super::wasm::{PAGE_BYTES, memory_type};

const WINDOW_PAGES: u64 = 4;
const WINDOW_BYTES: usize = (WINDOW_PAGES * PAGE_BYTES) as usize;

/// Takes where to, where from, and how many bytes.
type Move = TypedFunc<(u32, u32, u32), ()>;

pub struct Porter {
    store: Store<()>,
    window: Memory,
    put: Move,
    take: Move,
}

impl Porter {
    pub fn new(engine: &Engine, shared: &SharedMemory) -> Result<Porter> {
        let module = Module::new(engine, module(shared.size()))?;
        let mut store = Store::new(engine, ());
        store.set_epoch_deadline(u32::MAX.into());
        let instance = Instance::new(&mut store, &module, &[shared.clone().into()])?;
        Ok(Porter {
            window: instance.get_memory(&mut store, "window").expect("the module exports it"),
            put: instance.get_typed_func(&mut store, "put")?,
            take: instance.get_typed_func(&mut store, "take")?,
            store,
        })
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        for (at, part) in (address..).step_by(WINDOW_BYTES).zip(bytes.chunks(WINDOW_BYTES)) {
            self.window.write(&mut self.store, 0, part)?;
            self.put.call(&mut self.store, (at, 0, part.len() as u32))?;
        }
        Ok(())
    }

    pub fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<()> {
        for (at, part) in (address..).step_by(WINDOW_BYTES).zip(bytes.chunks_mut(WINDOW_BYTES)) {
            self.take.call(&mut self.store, (0, at, part.len() as u32))?;
            self.window.read(&self.store, 0, part)?;
        }
        Ok(())
    }
}

fn module(shared_pages: u64) -> Vec<u8> {
    let (shared, window) = (0, 1);
    let (mut types, mut imports) = (TypeSection::new(), ImportSection::new());
    let (mut memories, mut exports) = (MemorySection::new(), ExportSection::new());
    let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
    types.ty().function([ValType::I32; 3], []);
    imports.import("", "memory", memory_type(shared_pages, true));
    memories.memory(memory_type(WINDOW_PAGES, false));
    exports.export("window", ExportKind::Memory, window);
    for (name, dst_mem, src_mem) in [("put", shared, window), ("take", window, shared)] {
        exports.export(name, ExportKind::Func, functions.len());
        functions.function(0);
        let mut body = Function::new([]);
        for step in [LocalGet(0), LocalGet(1), LocalGet(2), MemoryCopy { dst_mem, src_mem }, End] {
            body.instruction(&step);
        }
        code.function(&body);
    }
    let mut module = wasm_encoder::Module::new();
    module.section(&types).section(&imports).section(&functions);
    module.section(&memories).section(&exports).section(&code);
    module.finish()
}
