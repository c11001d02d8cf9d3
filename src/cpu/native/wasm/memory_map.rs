//! Where things are in a module's memory: the buffers, the constants, then each thread's scratch.

use indexmap::IndexMap;

use crate::kernel::Plan;

pub const PAGE_BYTES: u64 = 1 << 16;
pub const MOST_MEMORY_BYTES: u64 = 1 << 31;
/// As a large allocation has, and as the CPU model assumes.
const ALIGNMENT: u64 = 4096;
/// No buffer starts below this.
pub const FIRST_ADDRESS: u32 = ALIGNMENT as u32;

pub struct MemoryMap {
    pub buffers: IndexMap<String, u32>,
    pub constants_at: u32,
    /// The launch's arguments, and constant arrays.
    pub constants: Vec<u8>,
    pub threads: usize,
    /// The most that any pass needs in one thread, for the workgroup that it is running.
    scratch: u64,
}

impl MemoryMap {
    pub fn new(plan: &Plan, threads: usize) -> MemoryMap {
        let (mut buffers, mut end) = (IndexMap::new(), u64::from(FIRST_ADDRESS));
        for buffer in &plan.buffers {
            buffers.insert(buffer.binding.name.clone(), end as u32);
            end += buffer.size.next_multiple_of(ALIGNMENT);
        }
        MemoryMap { buffers, constants_at: end as u32, constants: Vec::new(), threads, scratch: 0 }
    }

    /// Gives the address of the first.
    pub fn add_constants(&mut self, words: &[u32]) -> u32 {
        let address = self.constants_at + self.constants.len() as u32;
        self.constants.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        address
    }

    pub fn need_scratch(&mut self, bytes: u64) {
        self.scratch = self.scratch.max(bytes.next_multiple_of(ALIGNMENT));
    }

    /// Of all the threads.
    pub fn scratch_bytes(&self) -> u64 {
        self.scratch * self.threads as u64
    }

    pub fn scratch_of(&self, thread: usize) -> u32 {
        (self.scratch_start() + self.scratch * thread as u64) as u32
    }

    pub fn pages(&self) -> u64 {
        (self.scratch_start() + self.scratch_bytes()).div_ceil(PAGE_BYTES)
    }

    fn scratch_start(&self) -> u64 {
        u64::from(self.constants_at) + (self.constants.len() as u64).next_multiple_of(ALIGNMENT)
    }
}
