//! Stops the clock when a job has been handed to the adapter, and again when it is finished.

use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::{Body, Context, Lab, Metric, Param, Params, Place, adapter};
use crate::cpu::fibonacci;
use crate::gpu::{Buffer, Device, Dispatch, RunTime};
use crate::measure::{Timing, noise_warning, time_reported};
use crate::report::{Bar, Bars, Caption, Report, Source};

pub static LAB: Lab = Lab {
    name: "waiting",
    summary: "Time a job on the adapter without waiting for it, and then waiting.",
    params: &[Param::int("work", 2, 16, "4", "how many times larger the second job is")],
    metrics: &[
        Metric::measured("early_ms", "ms", "the large job, not waiting"),
        Metric::measured("waited_ms", "ms", "the large job, waiting"),
        Metric::measured("early_growth", "×", "large job over small, not waiting"),
        Metric::measured("waited_growth", "×", "large job over small, waiting"),
        Metric::measured("seen_share", Metric::SHARE, "share of the time seen without waiting"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

const WGSL: &str = include_str!("../../shaders/busy.wgsl");
const WORKGROUP: u32 = 64;
/// Sixteen times this is still under the 65,535 iterations at which Mesa ends a loop.
const ROUNDS: u32 = 2000;
const GROUP_COUNTS: [u32; 6] = [32, 128, 512, 2048, 8192, 32_768];
const LONG_ENOUGH_SECONDS: f64 = 0.003;
const THREAD_STEPS: u64 = 4_000_000;
const BUDGET: Duration = Duration::from_millis(500);

/// The same runs, by a clock stopped at the hand-over and by one stopped at the end.
struct Clocks {
    early: Timing,
    waited: Timing,
}

impl Clocks {
    fn time(mut run: impl FnMut() -> Result<RunTime>) -> Result<Clocks> {
        let mut early = Vec::new();
        let waited = time_reported(BUDGET, || {
            let time = run()?;
            early.push(time.handed_over);
            anyhow::Ok(Duration::from_secs_f64(time.waited))
        })?;
        Ok(Clocks { early: Timing::of(early.split_off(early.len() - waited.runs)), waited })
    }
}

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let work = params.size("work") as u32;
    let mut report = Report::default();
    context.progress(0.0, "looking for an adapter");
    let device = adapter::open(context, &mut report)?;
    let sized = device.map(|device| anyhow::Ok((device, enough_groups(device)?))).transpose()?;
    let mut time = |share: f64, work: u32| {
        context.progress(share, "timing a job");
        match sized {
            Some((device, groups)) => on_adapter(device, groups, work * ROUNDS),
            None => on_thread(u64::from(work) * THREAD_STEPS),
        }
    };
    let (small, large) = (time(0.2, 1)?, time(0.6, work)?);

    let (title, is_software) = match device {
        Some(device) if device.adapter.is_software() => ("Jobs for the software adapter", true),
        Some(_) => ("Jobs for the GPU", false),
        None => ("Jobs for a second CPU thread, in place of an adapter", false),
    };
    let bar = |clock: &str, work: u32, timing: Timing| {
        Bar::timed(format!("{clock}, {work}× work"), timing.median, timing.note())
    };
    let bars = vec![
        bar("not waiting", 1, small.early),
        bar("not waiting", work, large.early),
        bar("waiting", 1, small.waited),
        bar("waiting", work, large.waited),
    ];
    report
        .metric("early_ms", large.early.median * 1e3)
        .metric("waited_ms", large.waited.median * 1e3)
        .metric("early_growth", large.early.median / small.early.median)
        .metric("waited_growth", large.waited.median / small.waited.median)
        // A software driver may do the work during the hand-over, which says nothing of a GPU.
        .metric("seen_share", (!is_software).then(|| large.early.median / large.waited.median))
        .figure(Bars { caption: Caption::new(Source::Measured, title), bars });
    report.warnings.extend(noise_warning([&small.waited, &large.waited]));
    Ok(report)
}

/// Adapters differ in speed by thousands of times, so the small job is sized by trying it.
fn enough_groups(device: &Device) -> Result<u32> {
    let kernel = device.compile(WGSL, "main", &[("ROUNDS", ROUNDS.into())])?;
    for groups in GROUP_COUNTS {
        let out = Buffer::zeros::<u32>(0, (groups * WORKGROUP) as usize);
        let mut job =
            device.job(&[out], &[Dispatch { kernel: &kernel, groups: [groups, 1, 1] }])?;
        if job.run()?.waited.min(job.run()?.waited) >= LONG_ENOUGH_SECONDS {
            return Ok(groups);
        }
    }
    Ok(GROUP_COUNTS[GROUP_COUNTS.len() - 1])
}

fn on_adapter(device: &Device, groups: u32, rounds: u32) -> Result<Clocks> {
    let kernel = device.compile(WGSL, "main", &[("ROUNDS", rounds.into())])?;
    let out = Buffer::zeros::<u32>(0, (groups * WORKGROUP) as usize).read_back();
    let mut job = device.job(&[out], &[Dispatch { kernel: &kernel, groups: [groups, 1, 1] }])?;
    let clocks = Clocks::time(|| job.run())?;
    job.download()?;
    let stir = |x: u32, round| (x ^ (x >> 15)).wrapping_mul(0x9e37_79b1).wrapping_add(round);
    let expected: Vec<u32> = (1..=WORKGROUP).map(|start| (0..rounds).fold(start, stir)).collect();
    let is_right = job.output::<u32>(0)?.chunks(expected.len()).all(|group| group == expected);
    ensure!(is_right, "{} got the job's results wrong", device.adapter.name);
    Ok(clocks)
}

/// Another thread also takes a job from a queue and works at it in its own time.
fn on_thread(steps: u64) -> Result<Clocks> {
    let ((jobs, queue), (finished, results)) = (channel(), channel());
    let expected = fibonacci::expected(steps);
    std::thread::scope(move |scope| {
        scope.spawn(move || {
            queue.into_iter().try_for_each(|steps| finished.send(fibonacci::using_result(steps)))
        });
        Clocks::time(move || {
            let start = Instant::now();
            jobs.send(steps)?;
            let handed_over = start.elapsed().as_secs_f64();
            ensure!(results.recv()? == expected, "the second thread got its result wrong");
            Ok(RunTime { handed_over, waited: start.elapsed().as_secs_f64(), on_adapter: None })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;

    fn report(adapter: &str) -> Report {
        let mut context = Context::unwatched(Setup::with_adapter(Some(adapter)));
        LAB.run(&LAB.parse_params(&["work=2"]).unwrap(), &mut context).unwrap()
    }

    #[test]
    fn with_no_adapter_a_thread_stands_in_and_is_named() {
        let report = report("none");
        assert!(!report.metrics["seen_share"].is_absent());
        assert!(format!("{:?}", report.figures).contains("second CPU thread"));
    }

    #[test]
    #[ignore = "needs Mesa's software adapter"]
    fn a_software_adapter_is_timed_but_judges_no_prediction() {
        let report = report("llvmpipe");
        assert!(report.metrics["seen_share"].is_absent());
        assert!(!report.metrics["waited_ms"].is_absent());
    }
}
