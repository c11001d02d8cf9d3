//! What every lab that runs a real kernel shares: opening the adapter, saying truthfully what it
//! is, and timing a job on it.

use std::time::Duration;

use anyhow::Result;

use super::{Context, Metric};
use crate::gpu::{self, Device, Job};
use crate::measure::{Timing, time_reported};
use crate::report::Report;

/// A lab that calls `open` declares both of these.
pub const NAME: Metric = Metric::measured("adapter", "", "the adapter in use");
pub const KIND: Metric = Metric::measured("adapter_kind", "", "hardware, software or none");

/// Opens the adapter that the learner chose. Fills in `NAME` and `KIND`, and warns unless it is a
/// real GPU. Having no adapter is not an error; asking for one that does not exist is.
pub fn open(context: &Context, report: &mut Report) -> Result<Option<&'static Device>> {
    let wanted = context.setup.adapter.as_deref();
    let gpu::Opened { device, failures } = gpu::open(wanted)?;
    report.warnings.extend(failures);
    let kind = match device.map(|device| &device.adapter) {
        Some(adapter) if adapter.is_software() => {
            let name = adapter.name.split(" (").next().unwrap_or_default();
            report.warn(format!("{name} is software on the CPU, so its times are not a GPU's."));
            "software"
        }
        Some(_) => "hardware",
        None if gpu::is_switched_off(wanted) => {
            report.warn("No adapter is in use (--adapter none).");
            "none"
        }
        None => {
            report.warn("No working adapter was found. `hwtutor doctor` says what to install.");
            "none"
        }
    };
    report.metric(NAME.name, device.map(|device| device.adapter.name.clone()));
    report.metric(KIND.name, kind);
    Ok(device)
}

/// What to call the device in a figure.
pub fn short_name(device: &Device) -> &'static str {
    if device.adapter.is_software() { "Software" } else { "GPU" }
}

/// The stages of a job, each timed apart.
pub struct RoundTrip {
    pub upload: Timing,
    /// By the adapter's clock if `launch` is known; otherwise by the host's, launch included.
    pub run: Timing,
    /// What the host waited beyond `run`: handing the work over and hearing that it is done.
    pub launch: Option<Timing>,
    pub download: Timing,
}

impl RoundTrip {
    /// Repeats the whole trip for about `budget`, after a warm-up. The job then holds its output.
    pub fn time(job: &mut Job, budget: Duration) -> Result<RoundTrip> {
        let mut trips = Vec::new();
        let counted = time_reported(budget, || {
            let (upload, run, download) = (job.upload()?, job.run()?, job.download()?);
            trips.push((upload, run, download));
            anyhow::Ok(Duration::from_secs_f64(upload + run.waited + download))
        })?;
        let trips = &trips[trips.len() - counted.runs..];
        let runs = || trips.iter().map(|(_, run, _)| run);
        let stamped: Option<Vec<f64>> = runs().map(|run| run.on_adapter).collect();
        let launches = runs().filter_map(|run| Some(run.waited - run.on_adapter?));
        Ok(RoundTrip {
            upload: Timing::of(trips.iter().map(|(upload, ..)| *upload)),
            launch: stamped.is_some().then(|| Timing::of(launches)),
            run: stamped.map_or_else(|| Timing::of(runs().map(|run| run.waited)), Timing::of),
            download: Timing::of(trips.iter().map(|(.., download)| *download)),
        })
    }

    /// Which clock timed `run`.
    pub fn clock(&self) -> &'static str {
        if self.launch.is_some() { "adapter" } else { "host" }
    }

    /// The seconds spent moving data, both ways.
    pub fn copying(&self) -> f64 {
        self.upload.median + self.download.median
    }

    /// The sum of the stages' medians, so that a figure's parts add up to it.
    pub fn total(&self) -> f64 {
        self.copying() + self.run.median + self.launch.map_or(0.0, |launch| launch.median)
    }
}
