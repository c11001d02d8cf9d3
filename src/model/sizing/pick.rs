//! Choosing a chip for a job, by rules that are short enough to show.

use super::{Device, HOUR, Job};
use crate::model::chips::ChipKind;

/// As many of one chip as it takes to hold a job and be fast enough.
#[derive(Clone, Copy, Debug)]
pub struct Fleet<'a> {
    pub device: Device<'a>,
    pub chips: f64,
    /// For the whole of training, or for one step of serving.
    pub seconds: f64,
}

impl<'a> Fleet<'a> {
    pub fn new(job: Job, device: Device<'a>, allowed_seconds: f64) -> Fleet<'a> {
        let alone = job.chip_seconds(device);
        let chips = job.memory().fewest_chips(device).max((alone / allowed_seconds).ceil());
        Fleet { device, chips, seconds: alone / chips }
    }

    pub fn exceeds_pod(&self) -> bool {
        self.device.chip.figure("pod_chips").is_some_and(|pod| self.chips > pod)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    CpuIsEnough,
    OneGpuIsEnough,
    FewestChips,
}

/// The simplest thing that works: one CPU, else the smallest single GPU, else the fewest
/// accelerators. Prices are unknown, so they play no part.
pub fn pick<'a>(job: Job, fleets: &[Fleet<'a>], allow_tpus: bool) -> Option<(Fleet<'a>, Reason)> {
    let of = |kind| fleets.iter().copied().filter(move |fleet| fleet.device.chip.kind == kind);
    let is_single = |fleet: &Fleet| fleet.chips == 1.0;
    // A deadline of weeks is no reason to spend weeks on what a GPU does in an hour.
    let is_quick = |fleet: &Fleet| matches!(job, Job::Serve(_)) || fleet.seconds <= HOUR;
    if let Some(cpu) = of(ChipKind::Cpu).filter(is_single).find(is_quick) {
        return Some((cpu, Reason::CpuIsEnough));
    }
    let by_peak = |a: &Fleet, b: &Fleet| a.device.roof.peak.total_cmp(&b.device.roof.peak);
    if let Some(gpu) = of(ChipKind::Gpu).filter(is_single).min_by(by_peak) {
        return Some((gpu, Reason::OneGpuIsEnough));
    }
    let tpus = of(ChipKind::Tpu).filter(|fleet| allow_tpus && !fleet.exceeds_pod());
    let fewest = of(ChipKind::Gpu).chain(tpus).min_by(|a, b| a.chips.total_cmp(&b.chips));
    fewest.map(|fleet| (fleet, Reason::FewestChips))
}
