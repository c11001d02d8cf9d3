//! One lane's loads and stores, in a region or in one of the function's own variables.

use super::operations::{FAULT_STEPS, unset_read};
use super::plan::{Access, Core};
use crate::kernel::program::{Registers, Site, Update};
use crate::sim::cpu::{Mark, Model};
use crate::sim::warp::machine::Machine;
use crate::sim::warp::memory::Request;
use crate::sim::warp::state::Warp;

impl<'a> Machine<'a> {
    /// Out of bounds, it reads zero.
    #[inline(always)]
    pub(super) fn load_one(
        &mut self,
        warp: &mut Warp,
        core: &mut Core,
        at: usize,
        access: &Access<'a>,
        out: usize,
    ) {
        let (fields, region) = (&access.site.fields, access.region as usize);
        let out = Registers { first: out, count: fields.len() };
        let Some((offset, address_mark)) = self.reach(warp, core, at, access) else {
            return clear(warp, &mut core.model, out);
        };
        let (model, memory, mut is_set) = (&mut core.model, &self.memories[region], true);
        for (&field, to) in fields.iter().zip(out.first..) {
            warp.registers[to][0] = memory.read(offset, field);
            let mark = model.stored_mark(region, offset, field).max(address_mark);
            model.marks[to] = model.moved(at, mark, access.cycles);
            is_set &= mark.is_set();
        }
        if !is_set {
            self.check_moved(warp, model, at, out);
        }
    }

    /// Out of bounds, it writes nothing.
    #[inline(always)]
    pub(super) fn store_one(
        &mut self,
        warp: &mut Warp,
        core: &mut Core,
        at: usize,
        access: &Access<'a>,
        value: usize,
    ) {
        let (fields, region) = (&access.site.fields, access.region as usize);
        let Some((offset, address_mark)) = self.reach(warp, core, at, access) else { return };
        let model = &mut core.model;
        let is_fault =
            self.check_stored(warp, model, at, Registers { first: value, count: fields.len() });
        for (&field, from) in fields.iter().zip(value..) {
            self.memories[region].write(offset, field, warp.registers[from][0]);
            let mark = if is_fault { address_mark } else { model.marks[from].max(address_mark) };
            let mark = model.moved(at, mark, access.cycles);
            model.store_mark(region, offset, field, mark);
        }
        if self.run.write_log.is_some() {
            self.log_writes(warp, access.site_index as usize, region, None);
        }
    }

    /// The interpreter's own `atomic` checks it and carries it out.
    pub(super) fn atomic_one(
        &mut self,
        warp: &mut Warp,
        core: &mut Core,
        at: usize,
        (site, region): (usize, usize),
        update: &Update,
    ) {
        let model = &mut core.model;
        let Access { site: described, start, bytes, cycles, .. } =
            Access::new(self.program, site, region, &model.costs[at]);
        let mut inputs = Mark::default();
        for first in update.compare.into_iter().chain([update.operand]) {
            inputs = inputs.max(model.marks[first]);
        }
        for index in &described.indices {
            inputs = inputs.max(model.marks[index.register]);
        }
        self.require_set(warp, model, at, inputs);
        let mut mark = Mark::default();
        if let Some((start, offset)) = start.zip(described.first_offset(&warp.registers)) {
            model.access(at, start + u64::from(offset), bytes, true, true);
            let field = described.fields[0];
            let inputs = inputs.max(model.stored_mark(region, offset, field));
            if inputs.is_set() {
                mark = model.result(at, inputs, cycles);
            }
            model.store_mark(region, offset, field, mark);
        }
        model.marks[update.out.range()].fill(mark);
        warp.line = model.costs[at].line;
        self.atomic(warp, site, region, update);
        if self.run.write_log.is_some() {
            self.log_writes(warp, site, region, Some(update));
        }
    }

    /// Everything about an access to a region except moving the data. Gives its offset, and the mark
    /// of its address.
    #[inline(always)]
    fn reach(
        &mut self,
        warp: &Warp,
        core: &mut Core,
        at: usize,
        access: &Access<'a>,
    ) -> Option<(u32, Mark)> {
        let (site, region) = (access.site, access.region as usize);
        let located = self.locate_one(warp, &mut core.model, at, site, Some(region));
        if let Some(inspector) = &mut self.run.inspector {
            let place = core.footprints[region]
                .get_or_insert_with(|| inspector.footprint_of(&self.program.regions[region]));
            match located {
                Some((offset, _)) => inspector.footprints[*place].note_one(site, offset),
                None => inspector.footprints[*place].strays += 1,
            }
        }
        let (offset, _) = located?;
        if let Some(start) = access.start {
            core.model.access(at, start + u64::from(offset), access.bytes, site.is_write, true);
        }
        if self.races.watches(region) || core.recording.is_some() || self.run.watch.is_some() {
            self.observe_one(warp, access, offset);
        }
        located
    }

    #[inline(never)]
    fn observe_one(&mut self, warp: &Warp, access: &Access, offset: u32) {
        self.run.steps += 4;
        let request = Request { lanes: 1, offsets: [offset; 32] };
        self.observe(warp, access.site_index as usize, access.region as usize, &request, 0);
    }

    #[inline(always)]
    fn locate_one(
        &mut self,
        warp: &Warp,
        model: &mut Model,
        at: usize,
        site: &'a Site,
        region: Option<usize>,
    ) -> Option<(u32, Mark)> {
        let mut mark = Mark::default();
        for index in &site.indices {
            mark = mark.max(model.marks[index.register]);
        }
        match site.first_offset(&warp.registers) {
            Some(offset) if mark.is_set() => return Some((offset, mark)),
            _ if mark.is_set() => self.report_bad_address(warp, site, region),
            _ => self.report_unset(warp, model, at, mark),
        }
        None
    }

    #[cold]
    fn report_bad_address(&mut self, warp: &Warp, site: &'a Site, region: Option<usize>) {
        self.run.steps += FAULT_STEPS;
        self.report_bad_addresses(warp, site, region, &Request::new(site, &warp.registers, 1));
    }

    /// Says whether storing `value` is a fault, which it reports.
    #[inline(always)]
    fn check_stored(
        &mut self,
        warp: &Warp,
        model: &mut Model,
        at: usize,
        value: Registers,
    ) -> bool {
        let marks = &model.marks[value.range()];
        if marks.iter().all(|mark| mark.is_set()) {
            return false;
        }
        let Some(read) = unset_read(marks) else { return false };
        self.report_unset(warp, model, at, read);
        true
    }

    /// From the variable whose first register is `base`.
    pub(super) fn load_local(
        &mut self,
        warp: &mut Warp,
        model: &mut Model,
        at: usize,
        site: usize,
        base: usize,
        out: Registers,
    ) {
        let site = &self.program.sites[site];
        let Some((offset, address_mark)) = self.reach_local(warp, model, at, site) else {
            return clear(warp, model, out);
        };
        let (cycles, mut is_set) = (model.costs[at].cycles, true);
        for (&field, to) in site.fields.iter().zip(out.range()) {
            warp.load_own(base, offset, field, to, 0);
            let byte = offset + field.offset;
            let mark = model.marks[base + byte as usize / 4].part(byte % 4, field.bytes);
            model.marks[to] = model.moved(at, mark.max(address_mark), cycles);
            is_set &= mark.is_set();
        }
        if !is_set {
            self.check_moved(warp, model, at, out);
        }
    }

    pub(super) fn store_local(
        &mut self,
        warp: &mut Warp,
        model: &mut Model,
        at: usize,
        site: usize,
        base: usize,
        value: Registers,
    ) {
        let site = &self.program.sites[site];
        let Some((offset, address_mark)) = self.reach_local(warp, model, at, site) else { return };
        let (cycles, is_fault) =
            (model.costs[at].cycles, self.check_stored(warp, model, at, value));
        for (&field, from) in site.fields.iter().zip(value.range()) {
            warp.store_own(base, offset, field, from, 0);
            let mark = if is_fault { address_mark } else { model.marks[from].max(address_mark) };
            let (mark, byte) = (model.moved(at, mark, cycles), offset + field.offset);
            let word = &mut model.marks[base + byte as usize / 4];
            *word = word.with_part(byte % 4, field.bytes, mark);
        }
    }

    fn reach_local(
        &mut self,
        warp: &Warp,
        model: &mut Model,
        at: usize,
        site: &'a Site,
    ) -> Option<(u32, Mark)> {
        let (offset, mark) = self.locate_one(warp, model, at, site, None)?;
        if let Some(start) = model.costs[at].start {
            model.access(at, start + u64::from(offset), site.span(), site.is_write, false);
        }
        Some((offset, mark))
    }
}

#[cold]
fn clear(warp: &mut Warp, model: &mut Model, out: Registers) {
    for register in out.range() {
        (warp.registers[register][0], model.marks[register]) = (0, Mark::default());
    }
}
