//! Turning a CUDA kernel's program into WGSL, so that any adapter can run it.
//!
//! Every register becomes a `u32` variable, and every region an array of words. The driver's
//! compiler then removes the copies and the casts.

mod access;
mod alignment;
mod arithmetic;
mod control;
mod divergence;
mod library;
mod memory;
mod shortfalls;
mod statements;
mod target;
mod warps;
mod writer;

pub use shortfalls::shortfalls;
pub use target::Target;
pub use writer::{ENTRY, Translation, translate};
