//! Adding two arrays with rayon and with a WGSL kernel, with the copies timed apart.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, bail};

use super::adapter::{self, RoundTrip};
use super::variants::{self, Variant};
use super::{Body, Context, Lab, Metric, Param, Params, Place};
use crate::cpu::vector_add::add;
use crate::gpu::{Buffer, Device, Dispatch, Job, Kernel};
use crate::kernel::{Buffers, Launch, Size};
use crate::measure::{Timing, host, noise_warning, time};
use crate::report::{Bar, Bars, Caption, Report, Source, Table, counted, format_count};

const WGSL: &str = include_str!("../../shaders/vector_add.wgsl");
const SUM_BINDING: u32 = 2;
const CPU_BUDGET: Duration = Duration::from_millis(500);
const ADAPTER_BUDGET: Duration = Duration::from_millis(1100);
const MOST_SIMULATED: usize = 4096;
const SECTOR_BYTES: u64 = 32;
/// Three arrays of our own, the adapter's three, three in transit and two copies of the result.
const ARRAYS_WITH_ADAPTER: usize = 11;

pub static LAB: Lab = Lab {
    name: "vector-add",
    summary: "Add two arrays on the CPU and on the adapter, timing upload, run and download apart.",
    params: &[
        // The largest array fits WebGPU's default limit of 128 MiB for one binding.
        Param::int("elements", 1, 32_000_000, "2_000_000", "numbers in each array"),
        Param::int("workgroup", 1, 256, "64", "threads in each workgroup"),
    ],
    metrics: &[
        Metric::measured("cpu_ms", "ms", "the CPU, on all its cores"),
        Metric::measured("run_ms", "ms", "the kernel alone"),
        Metric::measured("total_ms", "ms", "the adapter, copies included"),
        Metric::measured("upload_ms", "ms", "copying the inputs in"),
        Metric::measured("launch_ms", "ms", "starting the kernel and hearing back"),
        Metric::measured("download_ms", "ms", "copying the result out"),
        Metric::measured("copy_share", Metric::SHARE, "the adapter's time spent copying"),
        Metric::measured("run_speedup", "×", "speed-up of the kernel alone"),
        Metric::measured("total_speedup", "×", "speed-up, copies included"),
        Metric::measured("workgroups", "", "workgroups dispatched"),
        Metric::measured("clock", "", "whose clock timed the kernel: adapter or host"),
        Metric::simulated("simulated_elements", "", "sums on the simulator, with no adapter"),
        Metric::simulated("simulated_read_bytes", "bytes", "what those sums fetched"),
        Metric::simulated("simulated_written_bytes", "bytes", "what those sums stored"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let elements = params.size("elements");
    let workgroup = params.size("workgroup");
    let mut report = Report::default();
    context.progress(0.0, "Looking for an adapter");
    let device = adapter::open(context, &mut report)?;
    let arrays = if device.is_some() { ARRAYS_WITH_ADAPTER } else { 3 };
    host::ensure_fits((arrays * elements * size_of::<f32>()) as u64)?;

    context.progress(0.1, "Adding on the CPU");
    let inputs = Inputs::seeded(elements);
    let mut sum = vec![0.0; elements];
    let cpu = time(CPU_BUDGET, || add(&inputs.a, &inputs.b, black_box(&mut sum)));
    inputs.check("the CPU", &sum)?;
    report.metric("cpu_ms", cpu.median * 1e3);
    let cores = rayon::current_num_threads();
    let label = format!("CPU, {}", counted(cores, "core"));
    let mut bars = vec![Bar::timed(label, cpu.median, cpu.note())];
    let mut timings = vec![cpu];

    if let Some(device) = device {
        context.progress(0.4, "Adding on the adapter");
        let kernel = compile(device, workgroup)?;
        let groups = device.limits.fold(elements.div_ceil(workgroup) as u64)?;
        let mut job = inputs.job(device, Dispatch { kernel: &kernel, groups })?;
        let trip = RoundTrip::time(&mut job, ADAPTER_BUDGET)?;
        inputs.check(&device.adapter.name, &job.output(SUM_BINDING)?)?;
        report.metric("workgroups", groups.into_iter().map(u64::from).product::<u64>());
        record(&mut report, &cpu, &trip);
        bars.extend(stage_bars(device, &trip));
        timings.extend([trip.upload, trip.run, trip.download]);
    }

    let title = format!("Adding {} pairs, every sum checked", format_count(elements));
    report.figure(Bars { caption: Caption::new(Source::Measured, title), bars });
    if device.is_none() {
        context.progress(0.9, "Adding on the simulator");
        simulate(&mut report, elements.min(MOST_SIMULATED), workgroup)?;
    }
    report.warnings.extend(noise_warning(&timings));
    Ok(report)
}

fn simulate(report: &mut Report, elements: usize, workgroup: usize) -> Result<()> {
    let counters = variants::simulate(&Simulated { workgroup }, elements)?;
    let read = counters.global_load_sectors * SECTOR_BYTES;
    let written = counters.global_store_sectors * SECTOR_BYTES;
    let counts = [elements as u64, elements.div_ceil(workgroup) as u64, read, written];
    report
        .metric("simulated_elements", elements)
        .metric("simulated_read_bytes", read)
        .metric("simulated_written_bytes", written)
        .figure(Table {
            caption: Caption::new(Source::Simulated, "The kernel ran on the simulator instead"),
            header: ["sums checked", "workgroups", "bytes read", "bytes written"]
                .map(str::to_owned)
                .into(),
            rows: vec![counts.map(format_count).into()],
        });
    Ok(())
}

struct Simulated {
    workgroup: usize,
}

impl Variant for Simulated {
    type Size = usize;

    fn label(&self) -> String {
        LAB.name.to_owned()
    }

    fn source(&self) -> &str {
        WGSL
    }

    fn launch(&self, elements: usize) -> Result<Launch> {
        let input = |name| (name, format!("random:{elements}:1:1000"));
        let buffers = [input("a"), input("b"), ("sum", format!("zeros:{elements}"))];
        let mut launch = variants::launch(Size::Threads([elements as u32, 1, 1]), &buffers)?;
        launch.overrides.insert("WORKGROUP_SIZE".to_owned(), self.workgroup as f64);
        Ok(launch)
    }

    fn check(&self, _: usize, before: &Buffers, after: &Buffers) -> Result<()> {
        let (a, b) = (variants::elements(before, "a")?, variants::elements(before, "b")?);
        Inputs { a, b }.check("the kernel", &variants::elements(after, "sum")?)
    }
}

/// Adds a few numbers on `device` and checks them, to show that it works at all.
pub(super) fn try_out(device: &Device) -> Result<()> {
    let inputs = Inputs::seeded(1000);
    let kernel = compile(device, 64)?;
    let mut job = inputs.job(device, Dispatch { kernel: &kernel, groups: [16, 1, 1] })?;
    job.round_trip()?;
    inputs.check(&device.adapter.name, &job.output(SUM_BINDING)?)
}

fn compile(device: &Device, workgroup: usize) -> Result<Kernel> {
    device.compile(WGSL, "main", &[("WORKGROUP_SIZE", workgroup as f64)])
}

struct Inputs {
    a: Vec<f32>,
    b: Vec<f32>,
}

impl Inputs {
    /// Positive whole numbers below 2²³: every sum is exact however the hardware rounds, and a
    /// wrong index or an element left at zero shows.
    fn seeded(elements: usize) -> Inputs {
        let mut random = fastrand::Rng::with_seed(1);
        let mut array = || (0..elements).map(|_| random.u32(1..1 << 23) as f32).collect();
        Inputs { a: array(), b: array() }
    }

    fn job<'a>(&'a self, device: &'a Device, dispatch: Dispatch<'a>) -> Result<Job<'a>> {
        let sum = Buffer::zeros::<f32>(SUM_BINDING, self.a.len()).read_back();
        device.job(&[Buffer::holding(0, &self.a), Buffer::holding(1, &self.b), sum], &[dispatch])
    }

    fn check(&self, who: &str, sum: &[f32]) -> Result<()> {
        for (index, (a, b)) in self.a.iter().zip(&self.b).enumerate() {
            match sum.get(index) {
                Some(&got) if got == a + b => {}
                Some(got) => bail!("{who} got element {index} wrong: {a} + {b} is not {got}"),
                None => bail!("{who} gave only {index} of {} sums", self.a.len()),
            }
        }
        Ok(())
    }
}

fn record(report: &mut Report, cpu: &Timing, trip: &RoundTrip) {
    report
        .metric("upload_ms", trip.upload.median * 1e3)
        .metric("launch_ms", trip.launch.map(|launch| launch.median * 1e3))
        .metric("run_ms", trip.run.median * 1e3)
        .metric("download_ms", trip.download.median * 1e3)
        .metric("total_ms", trip.total() * 1e3)
        .metric("copy_share", trip.copying() / trip.total())
        .metric("run_speedup", cpu.median / trip.run.median)
        .metric("total_speedup", cpu.median / trip.total())
        .metric("clock", trip.clock());
}

fn stage_bars(device: &Device, trip: &RoundTrip) -> Vec<Bar> {
    let stage = |name: &str, timing: Timing| Bar::timed(name, timing.median, timing.note());
    let whole = format!("{}, in all", adapter::short_name(device));
    let mut bars =
        vec![Bar::timed(whole, trip.total(), String::new()), stage("  upload", trip.upload)];
    bars.extend(trip.launch.map(|launch| stage("  launch", launch)));
    bars.push(stage(&format!("  run ({} clock)", trip.clock()), trip.run));
    bars.push(stage("  download", trip.download));
    bars
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;
    use crate::report::Value;

    fn report(adapter: Option<&str>, words: &[&str]) -> Report {
        let mut context = Context::unwatched(Setup::with_adapter(adapter));
        LAB.run(&LAB.parse_params(words).unwrap(), &mut context).unwrap()
    }

    #[test]
    fn with_no_adapter_the_kernel_runs_on_the_simulator() {
        let report = report(Some("none"), &["elements=1001"]);
        assert_eq!(report.metrics["adapter_kind"], "none".into());
        assert!(!report.metrics["cpu_ms"].is_absent() && report.metrics["total_ms"].is_absent());
        // 4,004 bytes reach into a 126th sector.
        assert_eq!(report.metrics["simulated_written_bytes"], Value::Int(126 * 32));
        assert_eq!(report.metrics["simulated_read_bytes"], Value::Int(2 * 126 * 32));
        assert!(report.warnings[0].contains("No adapter"));
    }

    #[test]
    fn the_check_catches_misplaced_and_missing_sums() {
        let inputs = Inputs::seeded(100);
        let mut sum = vec![0.0; 100];
        assert!(inputs.check("it", &sum).is_err());
        add(&inputs.a, &inputs.b, &mut sum);
        inputs.check("it", &sum).unwrap();
        assert!(inputs.check("it", &sum[..99]).is_err());
        sum.swap(40, 41);
        assert!(inputs.check("it", &sum).unwrap_err().to_string().contains("element 40"));
    }

    #[test]
    #[ignore = "needs an adapter"]
    fn one_element_and_more_workgroups_than_a_row_holds_are_both_added() {
        for (words, groups) in
            [(["elements=1", "workgroup=256"], 1), (["elements=200_002", "workgroup=3"], 66_668)]
        {
            let report = report(None, &words);
            assert_eq!(report.metrics["workgroups"], Value::Int(groups));
            let share = report.metrics["copy_share"].as_number().unwrap();
            assert!(share > 0.0 && share < 1.0);
        }
    }

    #[test]
    #[ignore = "needs Mesa's software adapter"]
    fn a_software_adapter_is_never_called_a_gpu() {
        let report = report(Some("LLVMpipe"), &[]);
        assert_eq!(report.metrics["adapter_kind"], "software".into());
        assert!(report.warnings[0].contains("software on the CPU"));
        assert!(!format!("{:?}", report.figures).contains("GPU"));
    }
}
