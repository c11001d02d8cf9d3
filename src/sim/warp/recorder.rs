//! Builds a `Trace` while its workgroup runs.

use std::collections::BTreeMap;

use super::limits::MOST_TRACE_BYTES;
use super::masks::Decision;
use super::state::Warp;
use super::{Access, Finding, Histories, Step, StepKind, Trace, Variable};
use crate::kernel::program::Program;
use crate::kernel::program::ops::Lanes;

pub struct Recorder {
    warps: Vec<WarpRecord>,
    order: u32,
    is_cut_short: bool,
    first_late_step: Option<usize>,
    printed: BTreeMap<u32, String>,
}

struct WarpRecord {
    steps: Vec<Step>,
    bytes_left: usize,
    /// The latest step, once there is no room. It is kept only if a finding turns up in it.
    unrecorded: Option<Step>,
}

impl Recorder {
    pub fn new(warps: usize) -> Recorder {
        let record = |_| WarpRecord {
            steps: Vec::new(),
            bytes_left: MOST_TRACE_BYTES / warps,
            unrecorded: None,
        };
        let warps = (0..warps).map(record).collect();
        Recorder {
            warps,
            order: 0,
            is_cut_short: false,
            first_late_step: None,
            printed: BTreeMap::new(),
        }
    }

    pub fn begin(&mut self, warp: &Warp, clause: u32, depth: u16, is_resumed: bool) {
        let step = Step {
            order: self.order,
            moment: self.order,
            line: warp.line,
            clause,
            depth,
            is_resumed,
            active: warp.masks.active,
            elsewhere: warp.elsewhere,
            kind: StepKind::Statement,
            accesses: Vec::new(),
            assigned: Vec::new(),
            finding: None,
        };
        self.order += 1;
        let record = &mut self.warps[warp.index as usize];
        if record.bytes_left == 0 {
            record.unrecorded = Some(step);
            self.is_cut_short = true;
        } else {
            record.bytes_left = record.bytes_left.saturating_sub(size_of::<Step>());
            record.steps.push(step);
        }
    }

    /// The `order` of the latest step to have begun, recorded or not.
    pub fn moment(&self) -> u32 {
        self.order.saturating_sub(1)
    }

    /// The step under way, if there is room to add `bytes` to it.
    fn current(&mut self, warp: u32, bytes: usize) -> Option<&mut Step> {
        let record = &mut self.warps[warp as usize];
        if record.bytes_left == 0 {
            self.is_cut_short = true;
            return None;
        }
        record.bytes_left = record.bytes_left.saturating_sub(bytes);
        record.steps.last_mut()
    }

    pub fn decide(&mut self, warp: u32, decision: &Decision) {
        if let Some(step) = self.current(warp, 0) {
            step.kind = StepKind::Condition { taken: decision.taken };
            // After a call on the right of `&&`, the step began with only some of the lanes.
            step.active = decision.active;
        }
    }

    pub fn set_kind(&mut self, warp: u32, kind: StepKind) {
        if let Some(step) = self.current(warp, 0) {
            step.kind = kind;
        }
    }

    pub fn print(&mut self, warp: u32, text: &str) {
        if !text.is_empty()
            && let Some(step) = self.current(warp, text.len())
        {
            let order = step.order;
            self.printed.entry(order).or_default().push_str(text);
        }
    }

    pub fn access(&mut self, warp: u32, access: impl FnOnce() -> Access) {
        let moment = self.moment();
        if let Some(step) = self.current(warp, size_of::<Access>()) {
            step.moment = moment;
            step.accesses.reserve_exact(1);
            step.accesses.push(access());
        }
    }

    pub fn assign(&mut self, warp: u32, scalars: usize, variable: impl FnOnce() -> Variable) {
        let bytes = size_of::<Variable>() + scalars * size_of::<Lanes>();
        if let Some(step) = self.current(warp, bytes) {
            step.assigned.reserve_exact(1);
            step.assigned.push(variable());
        }
    }

    pub fn has_begun(&self) -> bool {
        self.order > 0
    }

    /// Whether the latest step is on record.
    pub fn has_latest(&self, warp: u32) -> bool {
        self.warps[warp as usize].unrecorded.is_none()
    }

    /// The latest step, if it is on record though there was no room for all that it did.
    pub fn latest_beyond_the_cut(&mut self, warp: u32) -> Option<&mut Step> {
        let record = &mut self.warps[warp as usize];
        let (count, is_kept) = (record.steps.len(), record.unrecorded.is_none());
        let latest = record.steps.last_mut().filter(|_| is_kept && self.is_cut_short)?;
        self.first_late_step.get_or_insert(count - 1);
        Some(latest)
    }

    /// Puts the latest step on record, even if there is no room.
    pub fn keep_latest(&mut self, warp: u32) {
        let record = &mut self.warps[warp as usize];
        record.steps.extend(record.unrecorded.take());
    }

    pub fn mark(&mut self, warp: u32, finding: usize) {
        self.keep_latest(warp);
        if let Some(step) = self.warps[warp as usize].steps.last_mut() {
            step.finding.get_or_insert(finding);
        }
    }

    /// Follows the removal of a finding from the list.
    pub fn forget(&mut self, finding: usize) {
        for step in self.warps.iter_mut().flat_map(|record| &mut record.steps) {
            let kept = step.finding.filter(|&index| index != finding);
            step.finding = kept.map(|index| index - usize::from(index > finding));
        }
    }

    pub fn finish(self, program: &Program, findings: Vec<Finding>, memory: Histories) -> Trace {
        let warps = self.warps.into_iter().map(|record| record.steps).collect();
        let Recorder { is_cut_short, first_late_step, printed, .. } = self;
        let pointees = program.pointees.clone();
        Trace {
            warps,
            is_cut_short,
            first_late_step,
            findings,
            memory,
            printed,
            pointees,
            core: None,
        }
    }
}
