//! A warp's loads, stores and atomics: checked, counted and carried out.

use super::Access;
use super::machine::Machine;
use super::masks::lanes_in;
use super::memory::Request;
use super::state::Warp;
use crate::kernel::program::ops;
use crate::kernel::program::{Registers, Site, Space, Update};

impl<'a> Machine<'a> {
    /// A lane whose index is out of bounds reads zero.
    pub fn load(&mut self, warp: &mut Warp, site: usize, region: usize, out: Registers) {
        let request = self.request(warp, site, region);
        let memory = &self.memories[region];
        let fields = &self.program.sites[site].fields;
        for (out, &field) in warp.registers[out.range()].iter_mut().zip(fields) {
            *out = [0; 32];
            for lane in lanes_in(request.lanes) {
                out[lane] = memory.read(request.offsets[lane], field);
            }
        }
    }

    /// A lane whose index is out of bounds writes nothing.
    pub fn store(&mut self, warp: &Warp, site: usize, region: usize, value: Registers) {
        let request = self.request(warp, site, region);
        let memory = &mut self.memories[region];
        let fields = &self.program.sites[site].fields;
        for (value, &field) in warp.registers[value.range()].iter().zip(fields) {
            for lane in lanes_in(request.lanes) {
                memory.write(request.offsets[lane], field, value[lane]);
            }
        }
    }

    /// Lanes take their turns in the schedule's order.
    pub fn atomic(&mut self, warp: &mut Warp, site: usize, region: usize, update: &Update) {
        let request = self.request(warp, site, region);
        let memory = &mut self.memories[region];
        let fields = &self.program.sites[site].fields[..update.scalar.registers()];
        let registers = &mut warp.registers;
        registers[update.out.range()].fill([0; 32]);
        let schedule = self.run.schedule;
        let lanes = (0..32).map(|turn| schedule.taker_of(turn, 32) as usize);
        for lane in lanes.filter(|lane| request.lanes >> lane & 1 == 1) {
            let (mut old, mut operand, mut is_as_expected) = (0, 0, true);
            for (word, &field) in fields.iter().enumerate() {
                let bits = memory.read(request.offsets[lane], field);
                registers[update.out.first + word][lane] = bits;
                old |= u64::from(bits) << (32 * word);
                operand |= u64::from(registers[update.operand + word][lane]) << (32 * word);
                if let Some(compare) = update.compare {
                    is_as_expected &= registers[compare + word][lane] & field.mask() == bits;
                }
            }
            if !is_as_expected {
                continue;
            }
            if update.compare.is_some() {
                registers[update.out.first + fields.len()][lane] = 1;
            }
            let mut new = ops::atomic(&update.function, update.scalar, old, operand);
            if update.scalar.is_float() {
                new = self.run.nans.pass_on(update.scalar, [old, operand], new);
            }
            for (word, &field) in fields.iter().enumerate() {
                memory.write(request.offsets[lane], field, (new >> (32 * word)) as u32);
            }
        }
    }

    pub fn load_indexed(&mut self, warp: &mut Warp, site: usize, base: usize, out: Registers) {
        let site = &self.program.sites[site];
        let request = self.locate(warp, site, None);
        warp.registers[out.range()].fill([0; 32]);
        for (field, to) in site.fields.iter().zip(out.range()) {
            for lane in lanes_in(request.lanes) {
                warp.load_own(base, request.offsets[lane], *field, to, lane);
            }
        }
    }

    pub fn store_indexed(&mut self, warp: &mut Warp, site: usize, base: usize, value: Registers) {
        let site = &self.program.sites[site];
        let request = self.locate(warp, site, None);
        for (field, from) in site.fields.iter().zip(value.range()) {
            for lane in lanes_in(request.lanes) {
                warp.store_own(base, request.offsets[lane], *field, from, lane);
            }
        }
    }

    #[inline]
    fn locate(&mut self, warp: &Warp, site: &'a Site, region: Option<usize>) -> Request {
        let request = Request::new(site, &warp.registers, warp.masks.active);
        if request.lanes != warp.masks.active {
            self.report_bad_addresses(warp, site, region, &request);
        }
        request
    }

    /// Everything about an access to shared memory except moving the data.
    fn request(&mut self, warp: &Warp, site_index: usize, region_index: usize) -> Request {
        let site = &self.program.sites[site_index];
        let region = &self.program.regions[region_index];
        let request = self.locate(warp, site, Some(region_index));
        let memory = &mut self.memories[region_index];
        let cost = match region.space {
            Space::Uniform => return request,
            Space::Storage => memory.sectors(&request, &site.fields),
            Space::Workgroup => memory.passes(&request, &site.fields),
        };
        self.count(site, region.space, &request, cost);
        if let Some(inspector) = &mut self.run.inspector {
            inspector.note_access(warp, (region, site), &request, cost);
        }
        self.observe(warp, site_index, region_index, &request, cost);
        request
    }

    /// Shows a request to the trace and to the checks for faults.
    #[inline(always)]
    pub fn observe(
        &mut self,
        warp: &Warp,
        site_index: usize,
        region_index: usize,
        request: &Request,
        cost: u32,
    ) {
        let site = &self.program.sites[site_index];
        let region = &self.program.regions[region_index];
        if let Some(recorder) = &mut self.run.recorder {
            recorder.access(warp.index, || Access {
                variable: region.name.clone(),
                is_shared: region.space == Space::Workgroup,
                is_write: site.is_write,
                is_atomic: site.is_atomic,
                may_be_misaligned: site.alignment.is_some(),
                lanes: request.lanes,
                offsets: request.offsets,
                size: site.span(),
                cost,
            });
        }
        let thread = warp.first_thread();
        for race in self.races.record((region_index, region), (site_index, site), thread, request) {
            self.report_race(warp, site, region_index, &race);
        }
        if region.space == Space::Workgroup {
            if let Some(reads) = &mut self.run.unwritten_reads
                && let Some(read) = reads.note(region_index, site, request)
            {
                self.report_uninitialised(warp, site, region_index, read);
            }
        } else if site.is_write && self.run.watch.is_some() {
            self.note_writer(warp, &region.name, site, request);
        }
    }

    fn count(&mut self, site: &Site, space: Space, request: &Request, cost: u32) {
        let line = &mut self.run.lines[site.statement_line];
        let (requests, total, cost) = match (site.is_atomic, space, site.is_write) {
            (true, _, is_write) => {
                let conflicts = if is_write { request.repeats() } else { 0 };
                if space != Space::Workgroup {
                    line.global_atomics += u64::from(request.lanes.count_ones());
                }
                (&mut line.atomic_requests, &mut line.atomic_conflicts, conflicts)
            }
            (_, Space::Workgroup, _) => (&mut line.shared_requests, &mut line.shared_passes, cost),
            (_, _, true) => (&mut line.global_store_requests, &mut line.global_store_sectors, cost),
            (_, _, false) => (&mut line.global_load_requests, &mut line.global_load_sectors, cost),
        };
        *requests += 1;
        *total += u64::from(cost);
    }

    fn note_writer(&mut self, warp: &Warp, buffer: &str, site: &Site, request: &Request) {
        let Some(watch) = self.run.watch.as_ref().filter(|watch| watch.variable == buffer) else {
            return;
        };
        let writes = |&lane: &usize| {
            site.fields.iter().any(|field| {
                let start = (request.offsets[lane] + field.offset) as usize;
                (start..start + usize::from(field.bytes)).contains(&watch.byte)
            })
        };
        if let Some(lane) = lanes_in(request.lanes).filter(writes).last() {
            self.run.last_writer = Some(self.thread(warp, lane));
        }
    }
}
