//! Comparing variants of a kernel: counted on the simulator at a small size, timed on the adapter
//! at a large one, and checked on both. A lab supplies the variants and picks the counter to chart.

use std::fmt::Display;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use bytemuck::Pod;

use super::{Context, adapter};
use crate::gpu::{Device, Job};
use crate::kernel::{Buffers, Kernel, Launch, Size};
use crate::measure::{Timing, noise_warning, time_reported};
use crate::report::{Bar, Bars, Caption, Figure, Report, Source, format_count, format_seconds};
use crate::sim::warp::{self, Counters};

/// Shared between the variants.
const TIMING_BUDGET: Duration = Duration::from_millis(1200);
/// Long enough to dwarf a launch, and short enough to repeat on a software adapter.
const LONG_ENOUGH_SECONDS: f64 = 0.008;

pub trait Variant {
    /// Whatever says how much work to do.
    type Size: Copy;

    fn label(&self) -> String;
    fn source(&self) -> &str;
    fn launch(&self, size: Self::Size) -> Result<Launch>;
    /// Judges a run by plain Rust, given its buffers before and after.
    fn check(&self, size: Self::Size, before: &Buffers, after: &Buffers) -> Result<()>;
}

pub struct Sizes<S> {
    pub simulated: S,
    /// Growing, each about twice the one before, and all within WebGPU's default limits. The first
    /// at which the last variant runs long enough is used, so put the slowest variant last.
    pub on_adapter: Vec<S>,
}

pub struct Trial {
    pub label: String,
    pub counters: Counters,
    /// The kernel alone. Absent with no adapter.
    pub timing: Option<Timing>,
}

pub struct Comparison<S> {
    /// One for each variant, in order.
    pub trials: Vec<Trial>,
    timed: Option<(&'static Device, S)>,
}

/// Fills in `adapter::NAME` and `adapter::KIND`, and the warnings about the adapter and noise.
pub fn compare<V: Variant>(
    variants: &[V],
    sizes: Sizes<V::Size>,
    context: &mut Context,
    report: &mut Report,
) -> Result<Comparison<V::Size>> {
    let slowest = variants.last().context("there is nothing to compare")?;
    let count = |variant: &V| {
        context.progress(0.0, &format!("Counting on the simulator: {}", variant.label()));
        let counters = simulate(variant, sizes.simulated)?;
        Ok(Trial { label: variant.label(), counters, timing: None })
    };
    let mut trials = variants.iter().map(count).collect::<Result<Vec<_>>>()?;

    context.progress(0.1, "Looking for an adapter");
    let Some(device) = adapter::open(context, report)? else {
        return Ok(Comparison { trials, timed: None });
    };
    context.progress(0.2, "Finding a size that suits the adapter");
    let size = fitting_size(device, slowest, &sizes.on_adapter)?;
    let budget = TIMING_BUDGET / variants.len() as u32;
    for (index, (variant, trial)) in variants.iter().zip(&mut trials).enumerate() {
        let share = 0.3 + 0.7 * index as f64 / variants.len() as f64;
        context.progress(share, &format!("Timing: {}", trial.label));
        trial.timing = Some(on_adapter(device, variant, size, |job| {
            time_reported(budget, || seconds(job).map(Duration::from_secs_f64))
        })?);
    }
    report.warnings.extend(noise_warning(trials.iter().flat_map(|trial| &trial.timing)));
    Ok(Comparison { trials, timed: Some((device, size)) })
}

/// The counters of one checked run.
pub fn simulate<V: Variant>(variant: &V, size: V::Size) -> Result<Counters> {
    let kernel = Kernel::parse(variant.source())?;
    let prepared = variant.launch(size)?.prepare(&kernel)?;
    let outcome = warp::run(&kernel, &prepared)?;
    if let Some(finding) = outcome.findings.first() {
        bail!("`{}` is unsafe: {}", variant.label(), finding.message);
    }
    let checked = variant.check(size, &prepared.buffers, &outcome.buffers);
    checked.with_context(|| format!("`{}` is wrong on the simulator", variant.label()))?;
    Ok(outcome.counters)
}

fn fitting_size<V: Variant>(device: &Device, variant: &V, sizes: &[V::Size]) -> Result<V::Size> {
    let (largest, smaller) = sizes.split_last().context("no size is given for the adapter")?;
    for &size in smaller {
        // The faster of two, so that one interruption cannot end the search early.
        let took = on_adapter(device, variant, size, |job| Ok(seconds(job)?.min(seconds(job)?)))?;
        if took >= LONG_ENOUGH_SECONDS {
            return Ok(size);
        }
    }
    Ok(*largest)
}

/// Runs the variant once and checks it, then hands over its job.
fn on_adapter<V: Variant, T>(
    device: &Device,
    variant: &V,
    size: V::Size,
    then: impl FnOnce(&mut Job) -> Result<T>,
) -> Result<T> {
    let (kernel, launch) = (Kernel::parse(variant.source())?, variant.launch(size)?);
    let compiled = device.compile_launch(&kernel, &launch)?;
    let mut job = compiled.job()?;
    job.round_trip()?;
    let checked = variant.check(size, &launch.prepare(&kernel)?.buffers, &compiled.buffers(&job)?);
    checked
        .with_context(|| format!("`{}` is wrong on {}", variant.label(), device.adapter.name))?;
    then(&mut job)
}

fn seconds(job: &mut Job) -> Result<f64> {
    job.run().map(|run| run.on_adapter.unwrap_or(run.waited))
}

impl<S: Copy> Comparison<S> {
    /// The first trial and the last.
    pub fn ends(&self) -> (&Trial, &Trial) {
        (&self.trials[0], &self.trials[self.trials.len() - 1])
    }

    pub fn timed_size(&self) -> Option<S> {
        self.timed.map(|(_, size)| size)
    }

    /// What to call the adapter in a figure.
    pub fn timed_by(&self) -> Option<&'static str> {
        self.timed.map(|(device, _)| adapter::short_name(device))
    }

    /// A bar for each trial, from the count and the remark that `read` gives.
    pub fn counts(&self, title: String, read: impl Fn(&Counters) -> (u64, String)) -> Bars {
        let bar = |trial: &Trial| {
            let (count, note) = read(&trial.counters);
            Bar { label: trial.label.clone(), value: count as f64, text: format_count(count), note }
        };
        let bars = self.trials.iter().map(bar).collect();
        Bars { caption: Caption::new(Source::Simulated, title), bars }
    }

    /// The matching bars for the adapter, if there is one. `describe` puts the size into words.
    pub fn times(&self, describe: impl Fn(S) -> String) -> Option<Figure> {
        let (device, size) = self.timed?;
        let bar = |trial: &Trial| {
            let timing = trial.timing?;
            let (label, text) = (trial.label.clone(), format_seconds(timing.median));
            Some(Bar { label, value: timing.median, text, note: timing.note() })
        };
        let who = adapter::short_name(device);
        let title = format!("{who} time for {}, every result checked", describe(size));
        let bars = self.trials.iter().filter_map(bar).collect();
        Some(Bars { caption: Caption::new(Source::Measured, title), bars }.into())
    }
}

/// One pass, with buffers written as on the command line.
pub fn launch(size: Size, buffers: &[(&str, String)]) -> Result<Launch> {
    let buffers = buffers.iter().map(|(name, spec)| Ok(((*name).to_owned(), spec.parse()?)));
    Ok(Launch { buffers: buffers.collect::<Result<_>>()?, ..Launch::new(size) })
}

pub fn elements<T: Pod>(buffers: &Buffers, name: &str) -> Result<Vec<T>> {
    let bytes = buffers.get(name).with_context(|| format!("there is no buffer `{name}`"))?;
    Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}

/// Fails unless the buffer holds exactly `expected`.
pub fn expect<T: Pod + PartialEq + Display>(
    buffers: &Buffers,
    name: &str,
    expected: impl ExactSizeIterator<Item = T>,
) -> Result<()> {
    let actual = elements::<T>(buffers, name)?;
    let (given, wanted) = (actual.len(), expected.len());
    ensure!(given == wanted, "`{name}` has {given} elements, not {wanted}");
    for (index, (actual, expected)) in actual.into_iter().zip(expected).enumerate() {
        ensure!(actual == expected, "`{name}[{index}]` is {actual}, not {expected}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Meant to write each thread's id to its own element.
    struct Numbering(String);

    impl Variant for Numbering {
        type Size = u32;

        fn label(&self) -> String {
            "numbering".to_owned()
        }

        fn source(&self) -> &str {
            &self.0
        }

        fn launch(&self, size: u32) -> Result<Launch> {
            launch(Size::Threads([size, 1, 1]), &[("out", format!("zeros:{size}"))])
        }

        fn check(&self, size: u32, _: &Buffers, after: &Buffers) -> Result<()> {
            expect(after, "out", 0..size)
        }
    }

    fn simulated(statement: &str) -> Result<Counters, String> {
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
            @compute @workgroup_size(32)
            fn main(@builtin(global_invocation_id) id: vec3u) {{ {statement} }}"
        );
        simulate(&Numbering(source), 64).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn only_a_safe_and_correct_variant_is_counted() {
        assert_eq!(simulated("out[id.x] = id.x;").unwrap().global_store_sectors, 8);
        assert!(
            simulated("out[id.x] = id.x % 40;").unwrap_err().contains("`out[40]` is 0, not 40")
        );
        assert!(simulated("out[id.x + 1] = id.x + 1;").unwrap_err().contains("unsafe"));
    }

    #[test]
    fn a_short_buffer_is_wrong() {
        let buffers = Buffers::from([("out".to_owned(), vec![0; 4])]);
        assert!(expect(&buffers, "out", 0..1u32).is_ok());
        assert!(expect(&buffers, "out", 0..2u32).is_err());
    }
}
