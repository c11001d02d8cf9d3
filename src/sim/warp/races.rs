//! Finds races from a record of who last touched each scalar.
//!
//! Workgroups run one after another, and their warps from barrier to barrier, so one clock that
//! ticks at each of those boundaries says whether an earlier access is ordered before this one.

use crate::kernel::program::Barrier;

use super::lane_order::LaneOrder;
use super::masks::lanes_in;
use super::memory::Request;
use super::schedule::{Order, Schedule};
use crate::kernel::program::{Field, Program, Region, Site, Space};
use crate::kernel::{Language, MOST_WORKGROUP_THREADS};

/// An access, packed as time (32 bits), site (22) and thread (10). Zero means none.
#[derive(Clone, Copy)]
pub struct Stamp(u64);

impl Stamp {
    fn time(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn site(self) -> usize {
        (self.0 as u32 >> 10) as usize
    }

    pub fn local(self) -> u32 {
        self.0 as u32 % 1024
    }
}

/// The stamps kept for each scalar: the last plain write, then two reads. Whichever thread writes
/// next, one of them is by somebody else, so the race is found unless a barrier has ordered only
/// some of the threads. Atomics count as reads, since they clash only with plain writes.
fn stamps_per_scalar(region: &Region, clashing: Option<ClashingAtomics>) -> usize {
    match (region.is_stored || clashing.is_some(), region.is_read) {
        (false, _) => 0,
        (true, false) => 1,
        (true, true) => 3,
    }
}

/// Atomics never race. To find two whose order matters, one kind is made to clash with other
/// atomics, as a plain write does.
#[derive(Clone, Copy, PartialEq)]
pub enum ClashingAtomics {
    Stores,
    Loads,
}

impl ClashingAtomics {
    pub const BOTH: [ClashingAtomics; 2] = [ClashingAtomics::Stores, ClashingAtomics::Loads];
}

pub struct Race {
    pub earlier: Stamp,
    pub lane: usize,
    /// The first byte that the two accesses were seen to share.
    pub byte: u32,
}

#[derive(Default)]
pub struct Races {
    /// For each region; empty where no race is possible.
    cells: Vec<Vec<u64>>,
    now: u32,
    /// When each workgroup started, and which it was.
    groups: Vec<(u32, u32)>,
    storage_barrier: u32,
    workgroup_barrier: u32,
    /// By subgroup.
    subgroup_barriers: Vec<u32>,
    /// A thread's number, shifted right by this, is its subgroup's.
    subgroup_shift: u32,
    clashing: Option<ClashingAtomics>,
    lane_order: LaneOrder,
    language: Language,
}

impl Races {
    /// `is_alone` says that there is one thread in all, which needs no record.
    pub fn new(
        program: &Program,
        schedule: Schedule,
        clashing: Option<ClashingAtomics>,
        is_alone: bool,
    ) -> Races {
        let cells = |region: &Region| {
            // The clock cannot follow workgroups that overlap, and the usual order finds the races.
            if schedule.order == Order::Interleaved || is_alone {
                return Vec::new();
            }
            let scalars = region.bytes.div_ceil(region.grain as usize);
            vec![0; scalars * stamps_per_scalar(region, clashing)]
        };
        Races {
            cells: program.regions.iter().map(cells).collect(),
            language: program.language,
            subgroup_barriers: vec![0; MOST_WORKGROUP_THREADS as usize / schedule.width as usize],
            subgroup_shift: schedule.width.trailing_zeros(),
            clashing,
            ..Races::default()
        }
    }

    pub fn start_group(&mut self, group: u32) {
        self.pass_barrier(Barrier::Full);
        self.groups.push((self.now, group));
        self.lane_order.start_group();
    }

    /// Each kind of barrier orders only its own memory.
    pub fn pass_barrier(&mut self, scope: Barrier) {
        self.now += 1;
        if scope.orders_storage() {
            self.storage_barrier = self.now;
        }
        if scope.orders_workgroup() {
            self.workgroup_barrier = self.now;
        }
    }

    /// `thread` is any of the subgroup's.
    pub fn pass_subgroup_barrier(&mut self, thread: u32) {
        self.now += 1;
        self.subgroup_barriers[(thread >> self.subgroup_shift) as usize] = self.now;
    }

    /// A `__syncwarp` among only some lanes of a warp.
    pub fn pass_lane_barrier(&mut self, warp: u32, lanes: u32) {
        self.now += 1;
        self.lane_order.synchronise(warp, lanes, self.now);
    }

    /// Comes before a `__syncthreads` that only those of a warp's `lanes` that are `present` reach.
    pub fn leave_behind(&mut self, warp: u32, lanes: u32, present: u32) {
        let mut ordered_until = self.workgroup_barrier;
        if present != 0 {
            let subgroup = (warp * 32 + lanes.trailing_zeros()) >> self.subgroup_shift;
            ordered_until = ordered_until.max(self.subgroup_barriers[subgroup as usize]);
        }
        self.lane_order.leave_behind(warp, lanes & !present, present, ordered_until);
    }

    /// Whether a thread of this block returned, and a barrier was then passed without it.
    pub fn was_left_behind(&self, local: u32) -> bool {
        self.lane_order.was_left_behind(local)
    }

    pub fn group_of(&self, stamp: Stamp) -> u32 {
        self.groups[self.groups.partition_point(|&(start, _)| start <= stamp.time()) - 1].1
    }

    #[inline]
    pub fn watches(&self, region: usize) -> bool {
        !self.cells[region].is_empty()
    }

    /// Records a warp's request, and returns its first race with each other site.
    #[inline]
    pub fn record(
        &mut self,
        (region_index, region): (usize, &Region),
        (site_index, site): (usize, &Site),
        first_thread: u32,
        request: &Request,
    ) -> Vec<Race> {
        if self.cells[region_index].is_empty() {
            return Vec::new();
        }
        let entry = Entry {
            is_plain_write: self.clashes_as_a_write(site),
            stamp: u64::from(self.now) << 32 | (site_index as u64) << 10,
            stamps: stamps_per_scalar(region, self.clashing),
            shift: region.grain.trailing_zeros(),
            may_overlap: self.language.is_c_family(),
            warp: first_thread / 32,
        };
        let cells = &mut self.cells[region_index][..];
        let this_group = self.groups.last().map_or(1, |&(start, _)| start);
        // Each workgroup has its own workgroup memory, so earlier groups matter only in storage.
        let (group_start, barrier) = match region.space {
            Space::Workgroup => (1, self.workgroup_barrier),
            _ => (this_group, self.storage_barrier),
        };
        let subgroup_shift = self.subgroup_shift;
        let subgroup = first_thread >> subgroup_shift;
        let subgroup_barrier = self.subgroup_barriers[subgroup as usize];
        let is_unordered = |earlier: Stamp, local: u32| match earlier.time() {
            time if time < barrier => time != 0 && time < group_start,
            time if time < subgroup_barrier => earlier.local() >> subgroup_shift != subgroup,
            _ => earlier.local() != local,
        };
        let lane_order = &self.lane_order;
        if !lane_order.is_in_use {
            return entry.enter(cells, &site.fields, request, is_unordered);
        }
        entry.enter(cells, &site.fields, request, |earlier, local| {
            let (time, other) = (earlier.time(), earlier.local());
            if time < this_group {
                return is_unordered(earlier, local);
            }
            (is_unordered(earlier, local) || lane_order.missed_barriers(other, time))
                && !lane_order.knows(local, other, time)
        })
    }

    fn clashes_as_a_write(&self, site: &Site) -> bool {
        match self.clashing {
            // CUDA has no atomic load: a plain one does that job.
            Some(ClashingAtomics::Loads) if self.language.is_c_family() => !site.is_atomic,
            _ if !site.is_atomic => site.is_write,
            Some(ClashingAtomics::Stores) => site.is_write && !site.is_update,
            Some(ClashingAtomics::Loads) => !site.is_write,
            None => false,
        }
    }
}

/// How one request goes into a region's record.
struct Entry {
    is_plain_write: bool,
    /// Without the thread.
    stamp: u64,
    /// For each scalar.
    stamps: usize,
    /// An offset, shifted right by this, is its scalar's number.
    shift: u32,
    /// Whether a narrower access can start inside a field, as one through a cast pointer can.
    may_overlap: bool,
    warp: u32,
}

impl Entry {
    #[inline(always)]
    fn enter(
        &self,
        cells: &mut [u64],
        fields: &[Field],
        request: &Request,
        is_unordered: impl Fn(Stamp, u32) -> bool,
    ) -> Vec<Race> {
        let Entry { is_plain_write, stamp, stamps, shift, may_overlap, warp } = *self;
        let mut races: Vec<Race> = Vec::new();
        for field in fields {
            let pieces = if may_overlap { u32::from(field.bytes) >> shift } else { 1 };
            for piece in 0..pieces {
                let offset = field.offset + (piece << shift);
                for lane in lanes_in(request.lanes) {
                    let (local, byte) = (warp * 32 + lane as u32, request.offsets[lane] + offset);
                    let cell = &mut cells[(byte >> shift) as usize * stamps..][..stamps];
                    for &earlier in &cell[..if is_plain_write { stamps } else { 1 }] {
                        let earlier = Stamp(earlier);
                        if is_unordered(earlier, local)
                            && races.iter().all(|race| race.earlier.site() != earlier.site())
                        {
                            races.push(Race { earlier, lane, byte });
                        }
                    }
                    let slot = match is_plain_write {
                        true => 0,
                        false => 1 + usize::from(is_unordered(Stamp(cell[1]), local)),
                    };
                    cell[slot] = stamp | u64::from(local);
                }
            }
        }
        races
    }
}
