//! A C function's own variables, by name.

use std::ops::Range;
use std::sync::Arc;

use crate::kernel::layout::Layout;

/// A function has a new one at each call.
pub struct Local {
    pub name: String,
    pub line: usize,
    pub registers: Range<usize>,
    pub layout: Arc<Layout>,
}
