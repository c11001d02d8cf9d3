//! Running a C function or a GPU kernel as this CPU's own machine code.
//!
//! In a room the code is a stranger's, so `wasm/` writes it as WebAssembly, and wasmtime compiles
//! and confines that. It belongs in the measuring worker.

mod bounds;
mod deadline;
mod job;
mod porter;
mod sandbox;
#[cfg(test)]
mod tests;
mod wasm;

pub use job::{Job, bytes_needed, ensure_room};
