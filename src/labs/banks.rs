//! The same loads from workgroup memory, at strides that do and do not conflict.

use anyhow::Result;

use super::bank_view::Request;
use super::variants::{self, Sizes, Variant};
use super::{Body, Context, Lab, Metric, Param, Params, Place, adapter};
use crate::kernel::{Buffers, Launch, Size};
use crate::report::{Report, format_count};
use crate::sim::warp::Counters;

const WGSL: &str = include_str!("../../shaders/banks.wgsl");
/// As in the shader. The 32 lanes' words stay distinct up to a stride of 64.
const WORDS: u32 = 2048;
/// Odd, so that a chain visits every word.
const JUMP: u32 = 37;
const SWEEP: [u32; 4] = [1, 2, 8, 32];
/// One workgroup.
const SIMULATED: Work = Work { threads: 256, rounds: 16 };
/// Enough to dwarf the 8 stores with which each thread makes the links.
const ADAPTER_ROUNDS: u32 = 1000;

pub static LAB: Lab = Lab {
    name: "banks",
    summary: "Count and time loads from workgroup memory at strides 1, 2, 8, 32 and your own.",
    params: &[Param::int("stride", 0, 64, "33", "words between neighbouring lanes")],
    metrics: &[
        Metric::simulated("passes", "", "passes for each load, at your stride"),
        Metric::measured("time_ratio", "×", "time at your stride, against stride 1"),
        Metric::measured("worst_ratio", "×", "time with 32 passes, against stride 1"),
        Metric::measured("clear_gap", "", "whether 32 passes and 1 differ by more than noise"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let own = params.size("stride") as u32;
    let mut strides = Vec::from(SWEEP.map(Stride));
    strides.extend((!SWEEP.contains(&own)).then_some(Stride(own)));
    // The comparison wants the slowest last. Stride 1 stays first, as the sort is stable.
    strides.sort_by_key(|stride| Request::new(stride.0, 1).passes());
    let on_adapter = (11..=21).map(|power| Work { threads: 1 << power, rounds: ADAPTER_ROUNDS });
    let sizes = Sizes { simulated: SIMULATED, on_adapter: on_adapter.collect() };

    let mut report = Report::default();
    let comparison = variants::compare(&strides, sizes, context, &mut report)?;
    let (best, worst) = comparison.ends();
    let own = &comparison.trials[strides.iter().take_while(|stride| stride.0 != own).count()];
    report.metric("passes", passes_per_load(&own.counters));
    if let (Some(best), Some(own), Some(worst)) = (best.timing, own.timing, worst.timing) {
        report
            .metric("time_ratio", own.median / best.median)
            .metric("worst_ratio", worst.median / best.median)
            .metric("clear_gap", worst.clearly_differs(&best));
    }
    report.figure(comparison.counts("Passes for each load by a warp".to_owned(), |counters| {
        let passes = passes_per_load(counters);
        (passes, if passes == 1 { "no conflict".to_owned() } else { String::new() })
    }));
    let describe = |work: Work| format!("{} threads", format_count(work.threads));
    report.figures.extend(comparison.times(describe));
    Ok(report)
}

/// Leaves out the stores that make the links, which take one pass each.
fn passes_per_load(counters: &Counters) -> u64 {
    let stores = u64::from(WORDS / 32);
    (counters.shared_passes - stores) / (counters.shared_requests - stores)
}

#[derive(Clone, Copy)]
struct Work {
    threads: u32,
    rounds: u32,
}

struct Stride(u32);

impl Variant for Stride {
    type Size = Work;

    fn label(&self) -> String {
        format!("stride {}", self.0)
    }

    fn source(&self) -> &str {
        WGSL
    }

    fn launch(&self, Work { threads, rounds }: Work) -> Result<Launch> {
        let settings = format!("{:?}", [self.0, rounds, JUMP]);
        let buffers = [("settings", settings), ("out", format!("zeros:{threads}"))];
        variants::launch(Size::Threads([threads, 1, 1]), &buffers)
    }

    fn check(&self, work: Work, _: &Buffers, after: &Buffers) -> Result<()> {
        let trail = |lane: u32| {
            let visited = (1..=work.rounds).map(|round| (lane * self.0 + round * JUMP) % WORDS);
            visited.fold(0u32, |trail, word| trail.wrapping_mul(3).wrapping_add(word))
        };
        let trails: Vec<u32> = (0..32).map(trail).collect();
        variants::expect(after, "out", (0..work.threads).map(|id| trails[id as usize % 32]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;

    #[test]
    fn the_simulator_and_the_bank_view_agree_at_every_stride() {
        for stride in 0..=64 {
            let counters = variants::simulate(&Stride(stride), SIMULATED).unwrap();
            let drawn = Request::new(stride, 1).passes() as u64;
            assert_eq!(passes_per_load(&counters), drawn, "stride {stride}");
        }
    }

    #[test]
    #[ignore = "needs an adapter"]
    fn every_stride_is_checked_and_timed_on_the_adapter() {
        let params = LAB.parse_params(&["stride=12"]).unwrap();
        let report = LAB.run(&params, &mut Context::unwatched(Setup::default())).unwrap();
        assert_eq!(report.metrics["passes"].as_number(), Some(4.0));
        assert!(report.metrics["time_ratio"].as_number().unwrap() > 0.0);
        assert_eq!(report.figures.len(), 2);
    }
}
