//! One kernel at growing sizes, on every CPU core and on the adapter.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::model::{self, Model};
use crate::cpu::multiply_add::repeat;
use crate::gpu::{Buffer, Device, Dispatch, Kernel};
use crate::labs::adapter::{self, RoundTrip};
use crate::labs::{Body, Context, Lab, Metric, Params, Place};
use crate::measure::{host, noise_warning, time};
use crate::report::{Caption, Report, Source};

const WGSL: &str = include_str!("../../../shaders/offload.wgsl");
const WORKGROUP: usize = 256;
const OUT_BINDING: u32 = 2;
/// With whole inputs every step is exact, fused or not, and a missed round shows.
const FACTORS: [f32; 2] = [1.0, 3.0];
const BUDGET_PER_TIMING: Duration = Duration::from_millis(50);
/// The next size takes up to four times as long, so a size this slow is the last.
const SLOWEST_SIZE: Duration = Duration::from_millis(450);
/// Two of our own, the adapter's two, two in transit and two copies of the result.
const ARRAYS: usize = 8;
/// A smaller lead could be noise.
const CLEAR_LEAD: f64 = 1.25;

pub static LAB: Lab = Lab {
    name: "offload",
    summary: "Race the CPU against upload, run and download on the adapter, at growing sizes.",
    params: &[model::WORK, model::CHIP, model::HOST, model::LAUNCH, model::CPU_RATE],
    metrics: &[
        Metric::measured("crossover", "elements", "where your GPU starts to win clearly"),
        Metric::measured("speedup", "×", "speed-up at the largest size, whole trip"),
        Metric::measured("copy_share", Metric::SHARE, "the largest trip spent copying"),
        Metric::measured("largest", "elements", "the largest size that time and memory allowed"),
        Metric::measured("smallest_trip_us", "µs", "the whole trip at the smallest size"),
        model::CROSSOVER,
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let model = Model::new(context.setup.chips(), params, 1)?;
    let mut report = Report::default();
    report.metric(model::CROSSOVER.name, model.crossover());
    let modelled = model.sweep();
    context.progress(0.0, "Looking for an adapter");
    match adapter::open(context, &mut report)? {
        Some(device) => measure(device, params.size("work"), context, &mut report)?,
        None => report.figures.push(modelled.into()),
    }
    Ok(report)
}

fn measure(device: &Device, work: usize, context: &mut Context, report: &mut Report) -> Result<()> {
    let kernel = device.compile(WGSL, "main", &[("WORK", work as f64)])?;
    let (mut points, mut timings) = (Vec::new(), Vec::new());
    for (index, size) in super::sizes().enumerate() {
        let bytes = (size * size_of::<f32>()) as u64;
        let fits = bytes <= device.limits.storage_bytes
            && host::ensure_fits(ARRAYS as u64 * bytes).is_ok();
        if !fits {
            break;
        }
        context.progress(index as f64 / super::sizes().count() as f64, "Racing at each size");
        let started = Instant::now();
        let input = seeded(size);
        let mut out = vec![0.0; size];
        let cpu = time(BUDGET_PER_TIMING, || {
            repeat(&input, black_box(FACTORS), work, black_box(&mut out))
        });
        check("the CPU", &input, work, &out)?;
        let trip = round_trip(device, &kernel, &input, work)?;
        points.push((size, [cpu.median, trip.total()]));
        timings = vec![cpu, trip.upload, trip.run, trip.download];
        report
            .metric("largest", size)
            .metric("speedup", cpu.median / trip.total())
            .metric("copy_share", trip.copying() / trip.total());
        // The first size also pays for the driver's compilation.
        if index > 0 && started.elapsed() > SLOWEST_SIZE {
            break;
        }
    }
    let Some((_, [_, smallest])) = points.first() else { bail!("there is too little memory free") };
    let caption = Caption::new(Source::Measured, "The same kernel, every result checked");
    report
        .metric("smallest_trip_us", smallest * 1e6)
        .metric("crossover", crossover(&points).filter(|_| !device.adapter.is_software()))
        .figure(super::race(caption, adapter::short_name(device), &points));
    report.warnings.extend(noise_warning(&timings));
    Ok(())
}

fn round_trip(device: &Device, kernel: &Kernel, input: &[f32], work: usize) -> Result<RoundTrip> {
    let groups = device.limits.fold(input.len().div_ceil(WORKGROUP) as u64)?;
    let out = Buffer::zeros::<f32>(OUT_BINDING, input.len()).read_back();
    let buffers = [Buffer::holding(0, input), Buffer::holding(1, &FACTORS), out];
    let mut job = device.job(&buffers, &[Dispatch { kernel, groups }])?;
    let trip = RoundTrip::time(&mut job, BUDGET_PER_TIMING)?;
    check(&device.adapter.name, input, work, &job.output(OUT_BINDING)?)?;
    Ok(trip)
}

/// The size from which the adapter leads clearly, and keeps leading.
fn crossover(points: &[(usize, [f64; 2])]) -> Option<usize> {
    let wins = points.iter().rev().take_while(|(_, [cpu, trip])| *cpu > CLEAR_LEAD * trip);
    wins.last().map(|(size, _)| *size)
}

fn seeded(elements: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..elements).map(|_| random.u32(1..1 << 23) as f32).collect()
}

fn check(who: &str, input: &[f32], work: usize, out: &[f32]) -> Result<()> {
    ensure!(out.len() == input.len(), "{who} gave {} of {} results", out.len(), input.len());
    for (index, (x, &got)) in input.iter().zip(out).enumerate() {
        let wanted = x + FACTORS[1] * work as f32;
        ensure!(got == wanted, "{who} got element {index} wrong: {got}, not {wanted}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;

    fn report(adapter: Option<&str>) -> Report {
        let mut context = Context::unwatched(Setup::with_adapter(adapter));
        LAB.run(&LAB.parse_params(&["work=1000"]).unwrap(), &mut context).unwrap()
    }

    #[test]
    fn with_no_adapter_only_the_model_speaks() {
        let metrics = report(Some("none")).metrics;
        // 10 µs over a saving of 1 - 8/64 - 2000/66900 ns on each element.
        assert_eq!(metrics["model_crossover"].as_int(), Some(11_833));
        assert!(metrics["speedup"].is_absent());
    }

    #[test]
    fn a_missed_round_fails_the_check_and_a_lucky_point_is_no_crossover() {
        let (input, mut out) = (seeded(100), vec![0.0; 100]);
        repeat(&input, FACTORS, 4095, &mut out);
        check("it", &input, 4095, &out).unwrap();
        assert!(check("it", &input, 4096, &out).is_err());
        let points = [(1, [2.0, 1.0]), (2, [1.1, 1.0]), (3, [2.0, 1.0]), (4, [3.0, 1.0])];
        assert_eq!((crossover(&points), crossover(&points[..2])), (Some(3), None));
    }

    #[test]
    #[ignore = "needs an adapter"]
    fn the_adapter_gets_several_sizes_right() {
        assert!(report(None).metrics["largest"].as_int() >= Some(1024));
    }
}
