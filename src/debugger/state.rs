//! The run being debugged, and the workgroup, warp, lane and step on show.

use anyhow::Result;

use super::arrays::choice::Choice;
use super::arrays::shape::{Array, arrays_of};
use super::arrays::unwritten::Unwritten;
use super::scope::Scopes;
use super::source::{Cost, Listing};
use super::warps::Barriers;
use crate::kernel::{Kernel, Language, Prepared};
use crate::sim::warp::{self, Outcome, Step, StepKind, Trace};
use crate::text::Line;

pub struct Debugger {
    pub(super) kernel: Kernel,
    pub(super) prepared: Prepared,
    pub(super) outcome: Outcome,
    pub(super) listing: Listing,
    pub cost: Cost,
    pub(super) group: Group,
    pub(super) warp: usize,
    /// Those of the chosen warp.
    pub(super) scopes: Scopes,
    pub(super) lane: usize,
    /// The step on show, which has just run.
    pub(super) at: usize,
    /// Why a jump ended here. It lasts until the next move.
    pub(super) note: Option<Line>,
    pub(super) choice: Choice,
}

/// The workgroup on show.
pub(super) struct Group {
    pub(super) dispatch: usize,
    pub(super) number: u32,
    pub(super) trace: Trace,
    pub(super) barriers: Barriers,
    pub(super) arrays: Vec<Array>,
    pub(super) unwritten: Unwritten,
}

impl Group {
    pub(super) fn record(
        kernel: &Kernel,
        prepared: &Prepared,
        dispatch: usize,
        number: u32,
    ) -> Result<Group> {
        let trace = warp::trace(kernel, prepared, dispatch, number)?;
        let arrays = arrays_of(&prepared.dispatches[dispatch], &prepared.buffers);
        let barriers = Barriers::new(&trace);
        let unwritten = Unwritten::new(&trace, &arrays, kernel.language());
        Ok(Group { dispatch, number, trace, barriers, arrays, unwritten })
    }

    /// The array and the slot that hold one byte of a variable.
    pub(super) fn slot_at(&self, variable: &str, offset: u32) -> Option<(usize, usize)> {
        let mut arrays = self.arrays.iter().enumerate().filter(|(_, it)| it.variable == variable);
        arrays.find_map(|(index, it)| Some((index, it.slots_within(offset..offset + 1).next()?)))
    }

    pub(super) fn steps(&self, warp: usize) -> &[Step] {
        self.trace.warps.get(warp).map_or(&[], Vec::as_slice)
    }
}

impl Debugger {
    pub fn language(&self) -> Language {
        self.kernel.language()
    }

    pub(super) fn is_c(&self) -> bool {
        self.language() == Language::C
    }

    /// What `printf` wrote in a step.
    pub(super) fn printed_by(&self, step: &Step) -> Option<&str> {
        self.group.trace.printed.get(&step.order).map(String::as_str)
    }

    pub(super) fn steps(&self) -> &[Step] {
        self.group.steps(self.warp)
    }

    pub(super) fn step(&self) -> Option<&Step> {
        self.steps().get(self.at)
    }

    pub(super) fn last(&self) -> usize {
        self.steps().len().saturating_sub(1)
    }

    /// Once a trace is full it keeps only steps with findings, and without their values.
    pub(super) fn is_past_the_cut(&self) -> bool {
        if self.is_c() {
            return self.group.trace.first_late_step.is_some_and(|first| self.at >= first);
        }
        let Some([before, step]) = self.steps().get(self.at.wrapping_sub(1)..=self.at) else {
            return false;
        };
        let follows = step.order == before.order + 1 || before.kind == StepKind::Barrier;
        self.group.trace.is_cut_short && !follows
    }

    /// Workgroups in the dispatch on show.
    pub(super) fn groups(&self) -> u32 {
        self.prepared.dispatches[self.group.dispatch].groups.iter().product()
    }

    /// In one workgroup of the dispatch on show.
    pub(super) fn threads(&self) -> usize {
        self.prepared.dispatches[self.group.dispatch].workgroup_size.iter().product::<u32>()
            as usize
    }

    pub(super) fn seek(&mut self, at: usize) {
        self.at = at.min(self.last());
        self.note = None;
    }

    /// Moves to the start of a warp, tracing its workgroup if that is not the one on show.
    pub(super) fn choose(&mut self, dispatch: usize, group: u32, warp: usize) -> Result<()> {
        if (dispatch, group) != (self.group.dispatch, self.group.number) {
            let group = Group::record(&self.kernel, &self.prepared, dispatch, group)?;
            // Another dispatch has other arrays.
            self.choice.pin.take_if(|_| dispatch != self.group.dispatch);
            self.group = group;
        }
        self.choose_warp(warp);
        Ok(())
    }

    pub(super) fn choose_warp(&mut self, warp: usize) {
        self.warp = warp.min(self.group.trace.warps.len().saturating_sub(1));
        self.scopes = Scopes::new(self.steps());
        self.seek(0);
    }
}
