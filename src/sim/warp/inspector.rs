//! What a grader wants to know of a run, beyond its outputs and its counters.

use std::collections::BTreeMap;

use super::footprint::Footprint;
use super::memory::Request;
use super::state::Warp;
use super::workload::Tally;
use crate::kernel::program::{Region, Site, Space};

/// The most that one lane of a GPU loads or stores with one instruction.
pub const WIDEST_ACCESS_BYTES: u32 = 16;

/// An access that costs more than the counters of requests show: an atomic, or a very wide one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnusualAccess {
    pub line: usize,
    /// An index into the footprints.
    pub variable: usize,
    pub is_read: bool,
    pub is_write: bool,
    pub is_atomic: bool,
    /// For each lane.
    pub bytes: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub requests: u64,
    /// Sectors, or passes over the banks.
    pub cost: u64,
}

#[derive(Default)]
pub struct Inspector {
    /// In the order in which the variables were first used.
    pub footprints: Vec<Footprint>,
    pub unusual: BTreeMap<UnusualAccess, Traffic>,
    pub tally: Tally,
}

impl Inspector {
    pub fn note_access(
        &mut self,
        warp: &Warp,
        (region, site): (&Region, &Site),
        request: &Request,
        cost: u32,
    ) {
        let variable = self.footprint_of(region);
        self.footprints[variable].note(site, request, warp);
        let is_storage = region.space == Space::Storage;
        self.tally.count_access(warp.index, request.lanes, site.fields.len() as u64, is_storage);

        let bytes = site.fields.iter().map(|field| u32::from(field.bytes)).sum();
        if site.is_atomic || bytes > WIDEST_ACCESS_BYTES {
            let access = UnusualAccess {
                line: site.statement_line,
                variable,
                is_read: site.is_read(),
                is_write: site.is_write,
                is_atomic: site.is_atomic,
                bytes,
            };
            let traffic = self.unusual.entry(access).or_default();
            traffic.requests += 1;
            traffic.cost += u64::from(cost);
        }
    }

    /// Its place among the footprints, which is made at the first call.
    pub fn footprint_of(&mut self, region: &Region) -> usize {
        let is_shared = region.space == Space::Workgroup;
        let is_its = |it: &Footprint| it.variable == region.name && it.is_shared == is_shared;
        let index = self.footprints.iter().position(is_its).unwrap_or_else(|| {
            self.footprints.push(Footprint::new(region));
            self.footprints.len() - 1
        });
        self.footprints[index].make_room_for(region);
        index
    }
}
