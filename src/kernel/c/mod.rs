//! The front end for CUDA and for C: `docs/cuda.md` and `docs/c.md` say what it takes.
//!
//! The preprocessor makes tokens, the parser makes declarations, and `lower` checks one kernel
//! and writes it out as a program. The built-in headers, in `include/`, are CUDA too.

mod ast;
mod completion;
mod entry;
mod flow;
mod functions;
mod keywords;
mod launch_site;
mod lexer;
mod library;
pub mod limits;
mod literals;
mod lower;
mod parser;
mod preprocessor;
mod signature;
mod strangers;
#[cfg(test)]
mod tests;
mod token;
mod unit;

pub(super) use completion::{complete, complete_call, launch_shape};
pub(super) use entry::{Entry, interface};
pub use preprocessor::included_by;
pub(super) use signature::{Input, InputKind};
pub(super) use unit::Unit;
