//! How many blocks an SM holds at once, by the rules of NVIDIA's `cuda_occupancy.h`.

use anyhow::{Result, ensure};

use super::chips::Chip;

/// What one SM has to share out.
#[derive(Clone, Copy, Debug)]
pub struct Sm {
    pub warps: u64,
    pub blocks: u64,
    pub registers: u64,
    pub shared_bytes: u64,
    pub warp_size: u64,
    pub partitions: u64,
    pub most_threads: u64,
    pub most_registers: u64,
    pub reserved_shared_bytes: u64,
    register_granularity: u64,
    shared_granularity: u64,
}

/// What one block asks for.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub threads: u32,
    /// For each thread.
    pub registers: u32,
    pub shared_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Warps,
    Registers,
    SharedMemory,
    Blocks,
}

impl Resource {
    pub fn name(self) -> &'static str {
        match self {
            Resource::Warps => "warp slots",
            Resource::Registers => "registers",
            Resource::SharedMemory => "shared memory",
            Resource::Blocks => "block slots",
        }
    }
}

/// One block's claim on one resource.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub resource: Resource,
    /// After rounding up.
    pub each: u64,
    pub total: u64,
    /// The blocks that would fit if nothing else ran out.
    pub room: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Occupancy {
    /// 0 when the block cannot launch.
    pub blocks: u64,
    pub warps: u64,
    /// Of the warp slots.
    pub share: f64,
    pub claims: [Claim; 4],
}

impl Occupancy {
    /// Every resource that has no room for one more block.
    pub fn limits(&self) -> Vec<Resource> {
        self.claims.iter().filter(|it| it.room == self.blocks).map(|it| it.resource).collect()
    }
}

impl Sm {
    pub fn of(chip: &Chip) -> Result<Sm> {
        ensure!(chip.figure("max_warps_per_sm").is_some(), "{} has no SMs on record", chip.name);
        let count = |name| chip.need(name).map(|figure| figure as u64);
        Ok(Sm {
            warps: count("max_warps_per_sm")?,
            blocks: count("max_blocks_per_sm")?,
            registers: count("registers_per_sm")?,
            shared_bytes: count("shared_bytes_per_sm")?,
            warp_size: count("warp_size")?,
            partitions: count("schedulers_per_sm")?,
            most_threads: count("max_threads_per_block")?,
            most_registers: count("max_registers_per_thread")?,
            reserved_shared_bytes: count("reserved_shared_bytes_per_block")?,
            register_granularity: count("register_granularity")?,
            shared_granularity: count("shared_granularity_bytes")?,
        })
    }

    /// A block counts as at least one thread with one register.
    pub fn fill(&self, block: Block) -> Occupancy {
        let [threads, registers] = [block.threads, block.registers].map(|it| u64::from(it.max(1)));
        let warps = u64::div_ceil(threads, self.warp_size);
        let by_warps = if threads > self.most_threads { 0 } else { self.warps / warps };
        let per_warp = u64::next_multiple_of(registers * self.warp_size, self.register_granularity);
        // Each partition has its own registers and holds whole warps.
        let by_registers = match registers > self.most_registers {
            true => 0,
            false => self.registers / self.partitions / per_warp * self.partitions / warps,
        };
        let shared = (u64::from(block.shared_bytes) + self.reserved_shared_bytes)
            .next_multiple_of(self.shared_granularity);
        let by_shared = self.shared_bytes.checked_div(shared).unwrap_or(u64::MAX);
        let claims = [
            (Resource::Warps, warps, self.warps, by_warps),
            (Resource::Registers, per_warp.saturating_mul(warps), self.registers, by_registers),
            (Resource::SharedMemory, shared, self.shared_bytes, by_shared),
            (Resource::Blocks, 1, self.blocks, self.blocks),
        ]
        .map(|(resource, each, total, room)| Claim { resource, each, total, room });
        let blocks = claims.iter().map(|claim| claim.room).min().unwrap_or_default();
        let warps = blocks * warps;
        Occupancy { blocks, warps, share: warps as f64 / self.warps as f64, claims }
    }
}
