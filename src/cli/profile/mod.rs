//! `hwtutor profile`.

mod arguments;
mod json;
mod refused;

use anyhow::Result;

pub use arguments::Arguments;

use self::refused::RefusedVersion;
use super::launching::{self, LaunchOptions, Parsed, Refusal};
use super::{Finding, Options};
use crate::kernel::{Kernel, Launch, Limits};
use crate::labs::profile_view::{self, Diagnosis, Profiled};
use crate::labs::versions;
use crate::model::gpu::Gpu;
use crate::report::Viewport;
use crate::sim::timing::{self, Profile};
use crate::text::{format_bytes, wrap};

const UNCHECKED: &str =
    "A profile checks no results and finds no races. Use `hwtutor kernel` for that.";
const NO_GRID: &str = "This launch uses one SM. Give the size of its grid with --groups.";

pub fn run(options: &Options, arguments: &Arguments) -> Result<Finding> {
    let versions = arguments.versions(options.language)?;
    versions.iter().try_for_each(|version| version.refuse_c("`hwtutor profile`"))?;
    let mut launches = versions.iter().map(LaunchOptions::launch).collect::<Result<Vec<_>>>()?;
    let (gpu, memory_bytes) = gpu(options, arguments)?;
    let refuse = |refusal: Refusal, launches: &[Launch], index| {
        refusal.report(options, &RefusedVersion { arguments, versions: &versions, launches, index })
    };
    let mut parsed = Vec::new();
    for (index, given) in versions.iter().enumerate() {
        let mut read = launching::parse(options, given, &launches[index], Limits::Gpu)?;
        let is_entry_lent = index > 0 && arguments.lends_entry();
        if is_entry_lent && lacks_entry(&read, &launches[index]) {
            launches[index].passes[0].entry = None;
            read = launching::parse(options, given, &launches[index], Limits::Gpu)?;
        }
        match read {
            Ok(read) => parsed.push(read),
            Err(refusal) => return refuse(refusal, &launches, index),
        }
    }
    if let ([first, second], [own, others]) = (&parsed[..], &mut launches[..]) {
        versions::share_inputs((&first.kernel, own), (&second.kernel, others));
    }
    let mut profiles = Vec::new();
    for (index, (Parsed { source, kernel }, launch)) in parsed.iter().zip(&launches).enumerate() {
        match timing::profile(kernel, launch, &gpu) {
            Ok(mut profile) => {
                profile.warnings.extend(overflow(kernel, launch, memory_bytes));
                profiles.push(profile);
            }
            Err(invalid) => {
                let mut refusal =
                    Refusal::of_launching(invalid, kernel, source, launch, Limits::Gpu);
                // One block would show nothing but the cost of a launch.
                if let Refusal::Launch(_, Some(needed)) = &mut refusal
                    && index == 0
                    && versions[0].groups.is_none()
                    && let Some(large) = kernel.needs_at_scale(launch)
                {
                    **needed = large;
                }
                return refuse(refusal, &launches, index);
            }
        }
    }
    if options.json {
        options.output().json(&json::printed(&profiles[0], profiles.get(1), &gpu))?;
    } else {
        let footnote = if versions[0].groups.is_none() { NO_GRID } else { UNCHECKED };
        print(options, &names(&versions, &launches), &parsed, &profiles, &gpu, footnote)?;
    }
    Ok(Finding::Fine)
}

/// With the size of its memory, if that is known.
fn gpu(options: &Options, arguments: &Arguments) -> Result<(Gpu, Option<f64>)> {
    let setup = options.load_setup()?;
    let id = arguments.chip.clone().unwrap_or_else(|| options.chosen_chip(setup.chips()));
    let gpu = Gpu::find(setup.chips(), &id)?;
    Ok((gpu, setup.chips().find(&id)?.figure("memory_bytes")))
}

/// A warning, if the buffers could not be allocated.
fn overflow(kernel: &Kernel, launch: &Launch, memory_bytes: Option<f64>) -> Option<String> {
    let buffers = launch.plan_unbounded(kernel).ok()?.buffers;
    let bytes: f64 = buffers.iter().map(|buffer| buffer.size as f64).sum();
    let [needed, held] = [bytes, memory_bytes.filter(|held| bytes > *held)?].map(format_bytes);
    Some(format!("The buffers take {needed}, and this GPU has only {held}."))
}

/// Whether the launch names an entry that the file does not have.
fn lacks_entry(read: &Result<Parsed, Refusal>, launch: &Launch) -> bool {
    match (read, &launch.passes[0].entry) {
        (Ok(Parsed { kernel, .. }), Some(entry)) => !has_entry(kernel, entry),
        _ => false,
    }
}

fn has_entry(kernel: &Kernel, entry: &str) -> bool {
    let name = entry.split('<').next().unwrap_or(entry).trim();
    kernel.entries().contains(&name)
}

/// Each version's file and entry, and as much more as tells the two apart.
fn names(versions: &[LaunchOptions], launches: &[Launch]) -> Vec<String> {
    let differ = |names: &[String]| names.len() == 1 || names[0] != names[1];
    let mut names = Vec::new();
    for (given, launch) in versions.iter().zip(launches) {
        let file = given.file.file_name().unwrap_or_default().to_string_lossy();
        names.push(match &launch.passes[0].entry {
            Some(entry) => format!("{file} {entry}"),
            None => file.into_owned(),
        });
    }
    if differ(&names) {
        return names;
    }
    let paths = Vec::from_iter(versions.iter().map(|it| it.file.display().to_string()));
    if differ(&paths) {
        return paths;
    }
    let shaped = |(name, launch): (&String, &Launch)| format!("{name} {}", versions::shape(launch));
    names.iter().zip(launches).map(shaped).collect()
}

fn print(
    options: &Options,
    names: &[String],
    parsed: &[Parsed],
    profiles: &[Profile],
    gpu: &Gpu,
    footnote: &str,
) -> Result<()> {
    let output = options.output();
    let screenful = output.screenful();
    let footnote = wrap(&footnote.into(), screenful.width);
    let viewport = Viewport { height: screenful.height - footnote.len(), ..screenful };
    let version = |index: usize| Profiled {
        name: &names[index],
        source: &parsed[index].source.text,
        language: parsed[index].source.language,
        profile: &profiles[index],
        marked: &gpu.marked,
    };
    let mut lines = match profiles {
        [_] => profile_view::single(version(0), Diagnosis::Shown, viewport),
        _ => profile_view::comparison([version(0), version(1)], Diagnosis::Shown, viewport),
    };
    lines.extend(footnote);
    output.lines(&lines)
}
