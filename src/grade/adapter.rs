//! Running a kernel that passed on the real adapter. Nothing here changes a verdict.

use anyhow::{Result, ensure};

use super::account::{escaped, with_code_kept};
use super::key::Key;
use super::{Exercise, Grade, Progress, Verdict, grade_watched, timing};
use crate::gpu::{self, Device};
use crate::kernel::Kernel;
use crate::report::{Caption, Figure, Report, Source, format_count};

/// Some releases of Mesa's software drivers end a thread's loops after this many turns in all.
const LOOP_CAP: u64 = 65_535;

/// Loads a driver, so it belongs in the measuring worker. The metric `agrees` is absent when
/// there is no adapter.
pub fn try_on_adapter(
    exercise: &Exercise,
    source: &str,
    wanted: Option<&str>,
    progress: Progress,
) -> Result<Report> {
    // The adapter may be shared, so the sender's word that the kernel is safe is not enough.
    let grade = grade_watched(exercise, source, &|_, doing| progress(0.0, doing))?;
    let headline = grade.headline();
    ensure!(
        grade.verdict == Verdict::Pass,
        "only a kernel that passes runs on the adapter. {headline}"
    );
    let mut report = Report::default();
    let Some(device) = gpu::open(wanted)?.device else {
        let line = "There is no adapter in use, so it ran on the simulator only.";
        report.figure(Figure::Text(line.to_owned()));
        return Ok(report);
    };
    let (key, kernel) = (Key::of(exercise)?, Kernel::parse(source)?);
    let objection = Trial { device, key: &key, kernel: &kernel, grade: &grade }.objection(progress);
    report.metric("adapter", device.adapter.name.clone()).metric("agrees", objection.is_none());
    if let Some(figures) = objection {
        report.figures = figures;
        return Ok(report);
    }
    let mut text = format!("{} gave the same results.", subject(device));
    let is_software = device.adapter.is_software();
    if exercise.timing.is_some() && is_software {
        text += " It was not timed, as its times would not be a GPU's.";
    }
    report.figure(Figure::Text(text));
    if let Some(launch) = exercise.timing.as_ref().filter(|_| !is_software)
        && let Err(error) =
            timing::time_together(device, exercise, launch, &kernel, progress, &mut report)
    {
        report.warn(format!("The large launch could not be timed: {error:#}."));
    }
    Ok(report)
}

/// Markdown, to start a sentence.
fn subject(device: &Device) -> String {
    let name = escaped(device.adapter.name.split(" (").next().unwrap_or_default());
    match device.adapter.is_software() {
        true => format!("The adapter ({name}, software on the CPU)"),
        false => format!("The GPU ({name})"),
    }
}

struct Trial<'a> {
    device: &'a Device,
    key: &'a Key,
    kernel: &'a Kernel,
    grade: &'a Grade,
}

impl Trial<'_> {
    /// An account of the first launch that the adapter refuses or computes differently.
    fn objection(&self, progress: Progress) -> Option<Vec<Figure>> {
        let launches = &self.key.exercise.launches;
        launches.iter().enumerate().find_map(|(index, launch)| {
            progress(0.3 * index as f64 / launches.len() as f64, "checking on the adapter");
            let (subject, name) = (subject(self.device), escaped(&launch.name));
            match self.device.run_launch(self.kernel, launch) {
                Ok(buffers) => {
                    let mismatch = self.key.mismatch(index, self.kernel, &buffers)?;
                    let (extent, cause) = (mismatch.extent(), self.cause_of_difference());
                    let text = format!("{subject} disagrees, but your pass stands. In launch \"{name}\", {extent} {cause}");
                    let table = mismatch.table(Caption::new(Source::Measured, "On the adapter"));
                    Some(vec![Figure::Text(text), table.into()])
                }
                Err(error) => {
                    let (said, cause) = (with_code_kept(&format!("{error:#}")), self.cause_of_refusal());
                    let text = format!("{subject} refused launch \"{name}\", but your pass stands. {cause}\n\nIt said: {said}");
                    Some(vec![Figure::Text(text)])
                }
            }
        })
    }

    /// Whether `word` is in the kernel's code, outside line comments.
    fn mentions(&self, word: &str) -> bool {
        let code = self.kernel.naga_source().lines().filter_map(|line| line.split("//").next());
        code.into_iter().any(|code| code.contains(word))
    }

    fn cause_of_difference(&self) -> String {
        let busiest = self.grade.lines.values().map(|line| line.warp_instructions).max();
        match self.device.features.subgroups.filter(|_| self.mentions("subgroup")) {
            Some((least, most)) if (least, most) != (32, 32) => {
                let width = if least == most { least.to_string() } else { format!("{least} to {most}") };
                format!("The likely cause is subgroup width: {width} lanes here, and 32 on the simulator.")
            }
            _ if self.device.adapter.is_software() && busiest >= Some(LOOP_CAP) => format!(
                "The likely cause is a loop cap: this driver can end a thread's loops after {} turns.",
                format_count(LOOP_CAP)
            ),
            _ => "The likely cause is rounding: an adapter may fuse or reorder arithmetic, and approximates functions such as `exp`.".to_owned(),
        }
    }

    fn cause_of_refusal(&self) -> String {
        let Device { features, limits, .. } = self.device;
        if features.subgroups.is_none() && self.mentions("subgroup") {
            "It has no subgroup operations.".to_owned()
        } else if !features.f16 && self.mentions("f16") {
            "It has no `f16`.".to_owned()
        } else {
            format!(
                "The likely cause is a limit: it allows a workgroup {} threads and {} bytes.",
                format_count(limits.threads_per_workgroup),
                format_count(limits.workgroup_bytes)
            )
        }
    }
}
