//! What a run cost. `docs/simulator.md` defines each counter in terms of the source.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::report::{Value, Values};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    pub global_load_requests: u64,
    pub global_load_sectors: u64,
    pub global_store_requests: u64,
    pub global_store_sectors: u64,
    pub shared_requests: u64,
    pub shared_passes: u64,
    pub warp_instructions: u64,
    /// Summed over warp instructions.
    pub active_lanes: u64,
    pub divergent_branches: u64,
    pub barriers: u64,
    pub atomic_requests: u64,
    pub global_atomics: u64,
    pub atomic_conflicts: u64,
    pub flops: u64,
}

impl Counters {
    /// The public counters, each with a phrase for learners.
    pub const NAMES: [(&'static str, &'static str); 14] = [
        ("global_load_requests", "loads from storage buffers, one per warp"),
        ("global_load_sectors", "32-byte sectors fetched by loads"),
        ("global_store_requests", "stores to storage buffers, one per warp"),
        ("global_store_sectors", "32-byte sectors written by stores"),
        ("shared_requests", "loads and stores in workgroup memory, one per warp"),
        ("shared_passes", "passes over the banks of workgroup memory"),
        ("warp_instructions", "statements and conditions run, one per warp"),
        ("active_lane_share", "share of lanes at work"),
        ("divergent_branches", "conditions that split a warp"),
        ("barriers", "barriers reached, one per warp"),
        ("atomic_requests", "atomic operations, one per warp"),
        ("global_atomics", "atomic operations on storage buffers, one per lane"),
        ("atomic_conflicts", "lanes that queued for an atomic behind another lane"),
        ("flops", "floating-point operations"),
    ];

    /// What a learner's verdict calls each of `NAMES`.
    const WORDS: [&'static str; Self::NAMES.len()] = [
        "load requests",
        "sectors loaded",
        "store requests",
        "sectors stored",
        "workgroup memory requests",
        "bank passes",
        "warp instructions",
        "active lanes",
        "divergent branches",
        "barriers",
        "atomic requests",
        "atomics on buffers",
        "atomic conflicts",
        "floating-point operations",
    ];

    /// A counter's name as a short plural, such as "sectors loaded".
    pub fn words(name: &str) -> &str {
        let index = Self::NAMES.iter().position(|(known, _)| *known == name);
        index.map_or(name, |index| Self::WORDS[index])
    }

    /// Sectors read and written.
    pub fn global_sectors(&self) -> u64 {
        self.global_load_sectors + self.global_store_sectors
    }

    /// From 0 to 1. With no instructions nothing was idle, so it is 1.
    pub fn active_lane_share(&self) -> f64 {
        match self.warp_instructions {
            0 => 1.0,
            count => self.active_lanes as f64 / (32.0 * count as f64),
        }
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        match name {
            "active_lane_share" => Some(self.active_lane_share()),
            _ => self.count(name).map(|count| count as f64),
        }
    }

    pub fn values(&self) -> Values {
        let value = |name| self.count(name).map_or_else(|| self.get(name).into(), Value::from);
        Self::NAMES.iter().map(|&(name, _)| (name.to_owned(), value(name))).collect()
    }

    fn count(&self, name: &str) -> Option<u64> {
        Some(match name {
            "global_load_requests" => self.global_load_requests,
            "global_load_sectors" => self.global_load_sectors,
            "global_store_requests" => self.global_store_requests,
            "global_store_sectors" => self.global_store_sectors,
            "shared_requests" => self.shared_requests,
            "shared_passes" => self.shared_passes,
            "warp_instructions" => self.warp_instructions,
            "divergent_branches" => self.divergent_branches,
            "barriers" => self.barriers,
            "atomic_requests" => self.atomic_requests,
            "global_atomics" => self.global_atomics,
            "atomic_conflicts" => self.atomic_conflicts,
            "flops" => self.flops,
            _ => return None,
        })
    }
}

impl AddAssign<&Counters> for Counters {
    fn add_assign(&mut self, other: &Counters) {
        self.global_load_requests += other.global_load_requests;
        self.global_load_sectors += other.global_load_sectors;
        self.global_store_requests += other.global_store_requests;
        self.global_store_sectors += other.global_store_sectors;
        self.shared_requests += other.shared_requests;
        self.shared_passes += other.shared_passes;
        self.warp_instructions += other.warp_instructions;
        self.active_lanes += other.active_lanes;
        self.divergent_branches += other.divergent_branches;
        self.barriers += other.barriers;
        self.atomic_requests += other.atomic_requests;
        self.global_atomics += other.global_atomics;
        self.atomic_conflicts += other.atomic_conflicts;
        self.flops += other.flops;
    }
}

impl AddAssign for Counters {
    fn add_assign(&mut self, other: Counters) {
        *self += &other;
    }
}
