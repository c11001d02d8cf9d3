//! Turns a faulty access into a finding, unless one is known already or another fault explains it.

use super::machine::Machine;
use super::masks::lanes_in;
use super::memory::Request;
use super::races::Race;
use super::state::Warp;
use super::unwritten::UnwrittenRead;
use super::wording::{self, Accessed, Clash};
use super::{Finding, FindingKind, Thread};
use crate::kernel::program::Site;

impl<'a> Machine<'a> {
    /// For the active lanes that `request` leaves out. A thread's own variable has no `region`.
    #[cold]
    pub fn report_bad_addresses(
        &mut self,
        warp: &Warp,
        site: &'a Site,
        region: Option<usize>,
        request: &Request,
    ) {
        if let Some(region) = region.filter(|_| site.is_write) {
            self.note_disturbance(region);
        }
        let mut in_bounds = warp.masks.active;
        for index in &site.indices {
            in_bounds &= index.lanes_in_bounds(&warp.registers[index.register]);
        }
        if let Some(lane) = lanes_in(warp.masks.active & !in_bounds).next()
            && self.is_new(FindingKind::OutOfBounds, site)
        {
            let accessed = self.accessed(warp, lane, site, region);
            let value_of = |register: usize| warp.registers[register][lane];
            if let Some(finding) = wording::out_of_bounds(&accessed, value_of) {
                self.report(finding);
            }
        }
        if let Some(lane) = lanes_in(in_bounds & !request.lanes).next()
            && self.is_new(FindingKind::Misaligned, site)
        {
            let accessed = self.accessed(warp, lane, site, region);
            self.report(wording::misaligned(&accessed, request.offsets[lane]));
        }
    }

    #[cold]
    pub fn report_race(&mut self, warp: &Warp, site: &'a Site, region: usize, race: &Race) {
        let earlier = &self.program.sites[race.earlier.site()];
        // Two atomic loads clash only in the record.
        if !earlier.is_write && !site.is_write {
            return;
        }
        self.note_disturbance(region);
        let lines = wording::race_lines(earlier, site);
        if !wording::is_new(&self.run.findings, FindingKind::Race, &lines, Some(&site.variable)) {
            return;
        }
        let second = self.accessed(warp, race.lane, site, Some(region));
        let (group, local) = (self.races.group_of(race.earlier), race.earlier.local());
        let clash = Clash {
            first: earlier,
            first_thread: Thread { group, local, ..second.thread },
            has_first_returned: self.races.was_left_behind(local),
            byte: race.byte,
            second,
        };
        self.report(wording::race(&clash, |register| warp.registers[register][race.lane]));
    }

    #[cold]
    pub fn report_uninitialised(
        &mut self,
        warp: &Warp,
        site: &'a Site,
        region: usize,
        read: UnwrittenRead,
    ) {
        if self.is_cuda()
            && !self.is_disturbed[region]
            && self.is_new(FindingKind::Uninitialised, site)
        {
            let accessed = self.accessed(warp, read.lane, site, Some(region));
            let value_of = |register: usize| warp.registers[register][read.lane];
            self.report(wording::uninitialised(&accessed, read.byte, value_of));
        }
    }

    /// A write that races or is dropped may be the one that a read of unwritten memory lacked.
    fn note_disturbance(&mut self, region: usize) {
        if std::mem::replace(&mut self.is_disturbed[region], true) {
            return;
        }
        let (name, dispatch) = (&self.program.regions[region].name, self.dispatch_index);
        self.withdraw(0, |finding: &Finding| {
            finding.kind == FindingKind::Uninitialised
                && finding.variable.as_ref() == Some(name)
                && finding.threads[0].dispatch == dispatch
        });
    }

    fn is_new(&self, kind: FindingKind, site: &Site) -> bool {
        let lines = [site.line, site.statement_line];
        wording::is_new(&self.run.findings, kind, &lines, Some(&site.variable))
    }

    fn accessed(
        &self,
        warp: &Warp,
        lane: usize,
        site: &'a Site,
        region: Option<usize>,
    ) -> Accessed<'a> {
        let (program, dispatch) = (self.program, self.dispatch);
        let region = region.map(|region| &program.regions[region]);
        let is_declared = |name: &str| region.is_some_and(|region| region.name == name);
        let variable = dispatch.variables.iter().find(|variable| is_declared(&variable.name));
        Accessed {
            language: program.language,
            thread: self.thread(warp, lane),
            is_alone: dispatch.groups == [1; 3],
            site,
            region,
            layout: variable.map(|variable| &*variable.layout),
        }
    }
}
