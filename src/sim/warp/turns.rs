//! How the warps of a workgroup take turns, and wait for each other.

use std::collections::VecDeque;
use std::ops::Range;

use crate::kernel::program::Barrier;

use super::machine::{Ending, Machine};
use super::masks::{lanes_in, true_lanes};
use super::state::{Pause, Warp};
use super::wording::{self, Absence};
use super::{Finding, FindingKind, subgroup};
use crate::kernel::Language;
use crate::kernel::program::{Action, Space};

/// A workgroup that has started, while another has the machine.
struct Suspended {
    group: u32,
    warps: Vec<Warp>,
    /// The bytes of each region of workgroup memory, by its index.
    memory: Vec<(usize, Vec<u8>)>,
}

impl Machine<'_> {
    pub fn run_group(&mut self, group: u32) -> Ending {
        self.start_group(group);
        let mut warps = std::mem::take(&mut self.warps);
        let mut ending = Ending::Finished;
        for first in (0..self.places.len()).step_by(warps.len()) {
            for (warp, place) in warps.iter_mut().zip(&self.places[first..]) {
                warp.start(*place);
            }
            self.findings_at_barrier = self.run.findings.len();
            ending = loop {
                if let Some(ending) = self.take_turns(&mut warps) {
                    break ending;
                }
            };
            if ending != Ending::Finished {
                break;
            }
        }
        self.warps = warps;
        if self.has_trapped {
            ending = Ending::Trapped;
        }
        if let Some(inspector) = &mut self.run.inspector {
            inspector.tally.end_group();
        }
        ending
    }

    /// Runs the workgroups at once, a turn of each at a time. It stops when one cannot finish.
    pub fn run_interleaved(&mut self, groups: Range<u32>) -> Ending {
        let allowance = self.group_allowance() * groups.len() as u64;
        let mut running: VecDeque<Suspended> =
            groups.map(|group| self.start_suspended(group)).collect();
        self.step_limit = self.run.steps + allowance;
        while let Some(mut current) = running.pop_front() {
            self.group = current.group;
            self.swap_memory(&mut current);
            let ending = self.take_turns(&mut current.warps);
            self.swap_memory(&mut current);
            match ending {
                None => running.push_back(current),
                Some(Ending::Finished) => {}
                Some(failure) => return failure,
            }
        }
        if self.has_trapped { Ending::Trapped } else { Ending::Finished }
    }

    fn start_suspended(&mut self, group: u32) -> Suspended {
        self.start_group(group);
        let mut warps = Vec::new();
        for place in &self.places {
            let mut warp = Warp::new(self.program);
            warp.start(*place);
            warps.push(warp);
        }
        let mut memory = Vec::new();
        for (index, region) in self.program.regions.iter().enumerate() {
            if region.space == Space::Workgroup {
                memory.push((index, vec![0; region.bytes]));
            }
        }
        Suspended { group, warps, memory }
    }

    fn swap_memory(&mut self, workgroup: &mut Suspended) {
        for (region, bytes) in &mut workgroup.memory {
            std::mem::swap(&mut self.memories[*region].bytes, bytes);
        }
    }

    /// Gives a turn to each warp that can run, then wakes those whose wait is over. `None` while
    /// there is more to do.
    fn take_turns(&mut self, warps: &mut [Warp]) -> Option<Ending> {
        for warp in warps.iter_mut().filter(|warp| warp.pause == Pause::Ready) {
            warp.pause = self.resume(warp);
            let is_at_syncwarp = matches!(warp.pause, Pause::AtWarpBarrier { .. });
            if is_at_syncwarp || (self.is_cuda() && warp.waits_with_idle_lanes()) {
                self.run_in_strands(warp);
            }
            match warp.pause {
                Pause::Finished => warp.masks.active = 0,
                Pause::Stuck => return Some(Ending::DivergentBarrier),
                Pause::OutOfSteps => {
                    let loops: Vec<_> = warp.masks.loops().collect();
                    let lane = warp.masks.active.trailing_zeros() as usize;
                    let thread = self.thread(warp, lane);
                    self.report_once(match self.program.language {
                        Language::C => wording::for_c::step_limit(self.actor(thread), &loops),
                        language => wording::step_limit(language, thread, &loops),
                    });
                    return Some(Ending::OutOfSteps);
                }
                _ => {}
            }
        }
        if self.run.schedule.is_wide() {
            for subgroup in warps.chunks_mut(self.run.schedule.width as usize / 32) {
                self.meet_in_subgroup(subgroup);
            }
        }
        if warps.iter().any(|warp| warp.pause == Pause::Ready) {
            return None;
        }
        self.meet_at_barrier(warps)
    }

    /// The warps that are furthest behind go on, as lanes that had diverged would.
    fn meet_in_subgroup(&mut self, warps: &mut [Warp]) {
        let mut met: Vec<&mut Warp> =
            warps.iter_mut().filter(|warp| warp.pause == Pause::AtSubgroupOperation).collect();
        let Some(earliest) = met.iter().map(|warp| warp.position()).min() else { return };
        met.retain(|warp| warp.position() == earliest);
        let schedule = self.run.schedule;
        match &self.program.code[met[0].next - 1].action {
            Action::Barrier(_) => self.races.pass_subgroup_barrier(met[0].first_thread()),
            action => subgroup::exchange(action, &mut met, schedule),
        }
        for warp in met {
            self.follow_nans_across(warp, &self.program.code[warp.next - 1].action);
            warp.pause = Pause::Ready;
        }
    }

    fn meet_at_barrier(&mut self, warps: &mut [Warp]) -> Option<Ending> {
        let first_waiting = warps.iter().find_map(|warp| match warp.pause {
            Pause::AtBarrier(scope) => Some((warp, scope)),
            _ => None,
        });
        let Some((waiting, scope)) = first_waiting else { return Some(Ending::Finished) };
        if self.has_trapped {
            return Some(Ending::Trapped);
        }
        if let Some(finding) = self.find_absentee(waiting, warps) {
            self.report_divergent_barrier(finding);
            return Some(Ending::DivergentBarrier);
        }
        self.check_for_skipped_barrier(waiting, warps);
        if let Action::CountingBarrier { predicate, out } =
            self.program.code[waiting.next - 1].action
        {
            count_votes(warps, predicate, out.first);
        }
        for warp in warps.iter_mut() {
            if warp.masks.active != warp.lanes {
                self.races.leave_behind(warp.index, warp.lanes, warp.masks.active);
            }
            if warp.pause != Pause::Finished {
                warp.pause = Pause::Ready;
            }
        }
        self.races.pass_barrier(if self.run.are_barriers_alike { Barrier::Full } else { scope });
        self.findings_at_barrier = self.run.findings.len();
        None
    }

    /// Looks for a thread that is not at the barrier where `waiting` is, starting in that warp.
    fn find_absentee(&self, waiting: &Warp, warps: &[Warp]) -> Option<Finding> {
        let (warp, lane, why) = std::iter::once(waiting).chain(warps).find_map(|warp| {
            let awaited = if self.is_cuda() { warp.live() } else { warp.lanes };
            let first = lanes_in(awaited).next()?;
            if let Some(lane) = lanes_in(awaited & !warp.masks.active).next() {
                Some((warp, lane, Absence::Skipped))
            } else if warp.next != waiting.next {
                Some((warp, first, Absence::AtBarrier(warp.line)))
            } else {
                let is_in_step = warp.masks.loops().eq(waiting.masks.loops());
                (!is_in_step).then_some((warp, first, Absence::OnAnotherTurn))
            }
        })?;
        let present = self.thread(waiting, waiting.masks.active.trailing_zeros() as usize);
        let (language, absent) = (self.program.language, self.thread(warp, lane));
        Some(wording::divergent_barrier(language, waiting.line, present, absent, why))
    }

    /// Threads that slip past a barrier race with those that wait at it, and read what those have
    /// yet to write, but the fault is the barrier's.
    pub fn report_divergent_barrier(&mut self, finding: Finding) {
        self.withdraw(self.findings_at_barrier, |earlier| {
            matches!(earlier.kind, FindingKind::Race | FindingKind::Uninitialised)
        });
        self.report_once(finding);
    }
}

/// Gives each waiting thread the number of them in which `predicate` holds.
pub fn count_votes(warps: &mut [Warp], predicate: usize, out: usize) {
    let votes = |warp: &Warp| true_lanes(&warp.registers[predicate]) & warp.masks.active;
    let count: u32 = warps.iter().map(|warp| votes(warp).count_ones()).sum();
    for warp in warps {
        warp.registers[out] = [count; 32];
    }
}
