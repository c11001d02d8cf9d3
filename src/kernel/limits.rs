//! How large a kernel and its launch may be.

use super::Invalid;
use crate::text::format_bytes;

pub const MOST_SOURCE_BYTES: usize = 64 << 10;
/// Of brackets of any kind, and of types inside types.
pub const MOST_NESTING: usize = 64;
/// In one statement.
pub const MOST_OPERATORS: usize = 1_000;
/// Parts of constants, counting a constant again wherever it is used.
pub const MOST_CONSTANT_PARTS: u64 = 500_000;
pub const MOST_WORKGROUP_THREADS: u64 = 1_024;
pub const MOST_THREADS: u64 = 1 << 28;
/// That a C function may run on.
pub const MOST_CORES: u32 = 64;
pub const MOST_PASSES: usize = 64;
/// All the buffers of a launch together.
pub const MOST_BUFFER_BYTES: u64 = 256 << 20;
pub const MOST_WORKGROUP_BYTES: u64 = 64 << 10;
/// One thread's variables together, and any one value.
pub const MOST_THREAD_BYTES: u64 = 64 << 10;

/// Whose limits a launch must keep within.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Limits {
    #[default]
    Simulator,
    /// The most that any real GPU allows, for a launch that is modelled and not run.
    Gpu,
}

/// Along each axis of a CUDA grid.
pub(super) const MOST_GRID_BLOCKS: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub(super) const MOST_GPU_GROUPS: u32 = u32::MAX;
/// Of one buffer.
pub(super) const MOST_GPU_BUFFER_BYTES: u64 = 1 << 40;

impl Limits {
    /// Of a CUDA block's shared memory, static and dynamic together.
    pub(super) fn workgroup_bytes(self) -> u64 {
        match self {
            Limits::Simulator => MOST_WORKGROUP_BYTES,
            Limits::Gpu => 256 << 10,
        }
    }
}

pub(super) fn check_size(source: &str) -> Result<(), Invalid> {
    if source.len() <= MOST_SOURCE_BYTES {
        return Ok(());
    }
    let most = format_bytes(MOST_SOURCE_BYTES as f64);
    let within = &source.as_bytes()[..MOST_SOURCE_BYTES];
    let line = within.split(|&byte| byte == b'\n').count();
    Err(Invalid::new(format!("the source is over the limit of {most}"), Some(line)))
}
