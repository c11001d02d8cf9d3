//! L1, L2 and DRAM as one SM sees them: each has a latency, and a queue for its bandwidth.

use std::collections::VecDeque;

/// 32 lanes of 4 bytes, side by side.
pub const LOAD_BYTES: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    L1,
    L2,
    Dram,
}

impl Level {
    pub const ALL: [Level; 3] = [Level::L1, Level::L2, Level::Dram];

    pub fn name(self) -> &'static str {
        ["L1", "L2", "DRAM"][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Tier {
    /// Cycles of waiting for a load that is answered here and meets no queue.
    pub latency: u64,
    /// Bytes a cycle, shared by every load that gets this far.
    pub bandwidth: u64,
    /// Of the loads that get this far. Hits are evenly spaced, and DRAM answers all that is left.
    pub hit_percent: u64,
}

/// The first cycle in which a load is out of the queues, and the first in which it can be used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Load {
    pub unqueued: u64,
    pub back: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Totals {
    pub loads: u64,
    /// Summed over loads.
    pub latency: u64,
    /// Summed over cycles.
    pub in_flight: u64,
}

#[derive(Clone, Debug, Default)]
struct Port {
    /// When it is next free, in cycles times bandwidth, so that fractions of a cycle are exact.
    free: u64,
    hit_credit: u64,
    /// The loads that this level will answer, earliest first.
    answering: VecDeque<Load>,
}

#[derive(Clone, Debug)]
pub struct Memory {
    tiers: [Tier; 3],
    ports: [Port; 3],
    pub(super) totals: Totals,
}

impl Memory {
    pub(super) fn new(tiers: [Tier; 3]) -> Memory {
        Memory { tiers, ports: Default::default(), totals: Totals::default() }
    }

    /// Takes a load issued in cycle `now` through each level in turn, until one has its data.
    pub(super) fn request(&mut self, now: u64) -> Load {
        let (mut unqueued, mut level) = (now + 1, 0);
        loop {
            let (tier, port) = (self.tiers[level], &mut self.ports[level]);
            let turn = port.free.max(unqueued * tier.bandwidth);
            port.free = turn + LOAD_BYTES;
            unqueued = turn / tier.bandwidth;
            port.hit_credit += tier.hit_percent;
            if port.hit_credit >= 100 || level == Level::Dram as usize {
                port.hit_credit %= 100;
                let load = Load { unqueued, back: unqueued + tier.latency };
                port.answering.push_back(load);
                self.totals.loads += 1;
                self.totals.latency += load.back - (now + 1);
                return load;
            }
            level += 1;
        }
    }

    /// Lets `span` cycles go by, from `now`.
    pub(super) fn pass(&mut self, now: u64, span: u64) {
        for port in &mut self.ports {
            while let Some(load) = port.answering.pop_front_if(|load| load.back < now + span) {
                self.totals.in_flight += load.back.saturating_sub(now);
            }
            self.totals.in_flight += port.answering.len() as u64 * span;
        }
    }

    /// Of the loads that `level` will answer: how many are on their way in `cycle`, the latest to
    /// have run, and how many are queued.
    pub fn traffic(&self, level: Level, cycle: u64) -> (usize, usize) {
        let loads = &self.ports[level as usize].answering;
        let moving = loads.partition_point(|load| load.unqueued <= cycle + 1);
        (moving, loads.len() - moving)
    }
}
