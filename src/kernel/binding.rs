//! The buffers that a kernel declares, and the variables that one of its entry points uses.

use std::sync::Arc;

use super::Language;
use super::layout::Layout;
use super::program::Space;

/// The buffer that holds what a C function returns. No variable can have this name.
pub const RETURN_BUFFER: &str = "return";

/// A storage or uniform buffer. In CUDA, a pointer parameter, or a `__device__` or `__constant__`
/// variable. In C, a pointer parameter, a variable that outlives a call, or what is returned.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub name: String,
    pub language: Language,
    pub group: u32,
    pub binding: u32,
    pub is_uniform: bool,
    pub is_writable: bool,
    pub line: Option<usize>,
    pub layout: Arc<Layout>,
    /// In bytes, with one element for a runtime-sized array.
    pub(super) least_size: u64,
    /// What a CUDA variable holds where the launch gives it nothing. Zeros follow these bytes.
    pub(super) initial: Option<Arc<[u8]>>,
}

impl Binding {
    /// Whether it is a variable of CUDA or C, or what C returns, which a launch need not fill.
    pub fn is_variable(&self) -> bool {
        self.initial.is_some()
    }

    /// Whether growing the buffer to whole 4-byte words would add an element to its array.
    pub fn gains_an_element_if_padded(&self, size: u64) -> bool {
        let Some(tail) = self.layout.tail() else { return false };
        size.next_multiple_of(4) - size >= tail.stride
    }
}

/// A buffer, or a variable in workgroup memory.
#[derive(Clone, Debug)]
pub struct SharedVariable {
    pub name: String,
    pub space: Space,
    pub is_writable: bool,
    pub layout: Arc<Layout>,
    /// The launch decides those of a buffer.
    pub bytes: u32,
}
