//! The same loops, with the lanes of a warp agreeing on a path or not.

use anyhow::Result;

use super::variants::{self, Comparison, Sizes, Trial, Variant};
use super::{Body, Context, Kind, Lab, Metric, Param, Params, Place, adapter};
use crate::kernel::{Buffers, Launch, Size};
use crate::report::{Report, format_count};

const WGSL: &str = include_str!("../../shaders/divergence.wgsl");
/// A whole workgroup, so that warps agree on adapters with 64 lanes too.
const AGREEING_STREAK: u32 = 64;
/// A prime, so that no streak lines up with the repeats.
const SEEDS: u32 = 251;
const SIMULATED: Work = Work { threads: 1024, rounds: 64 };
/// Long enough to dwarf the one store. Eight such loops are still far below the 65,535 turns after
/// which Mesa's software adapter gives up.
const ADAPTER_ROUNDS: u32 = 2048;

pub static LAB: Lab = Lab {
    name: "divergence",
    summary: "Run the same work with the lanes of each warp agreeing on a path, and disagreeing.",
    params: &[
        Param::int("paths", 1, 8, "2", "different loops that a thread may take"),
        Param::int("streak", 1, 128, "1", "neighbouring threads that take the same path"),
        Param::new("sweep", Kind::Bool, "false", "also try fewer paths"),
    ],
    metrics: &[
        Metric::simulated("instruction_ratio", "×", "instructions, against agreeing warps"),
        Metric::simulated("active_lane_share", Metric::SHARE, "lanes active with mixed paths"),
        Metric::measured("time_ratio", "×", "time, against agreeing warps"),
        Metric::simulated("agreeing_instructions", "", "warp instructions when warps agree"),
        Metric::simulated("mixed_instructions", "", "warp instructions with mixed paths"),
        Metric::measured("agreeing_ms", "ms", "the kernel when warps agree"),
        Metric::measured("mixed_ms", "ms", "the kernel with mixed paths"),
        Metric::measured("clear_gap", "", "whether the times differ by more than noise"),
        Metric::measured("threads", "", "threads on the adapter"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let (paths, streak) = (params.size("paths") as u32, params.size("streak") as u32);
    let fewer = [1, 2, 4].into_iter().filter(|&fewer| params.flag("sweep") && fewer < paths);
    let mut seatings =
        vec![Seating { label: "warps agree".to_owned(), paths, streak: AGREEING_STREAK }];
    seatings.extend(fewer.chain([paths]).map(|paths| Seating::mixed(paths, streak)));
    // The largest stays within WebGPU's 65,535 workgroups in a row.
    let on_adapter = (11..=21).map(|power| Work { threads: 1 << power, rounds: ADAPTER_ROUNDS });
    let sizes = Sizes { simulated: SIMULATED, on_adapter: on_adapter.collect() };

    let mut report = Report::default();
    let comparison = variants::compare(&seatings, sizes, context, &mut report)?;
    record(&mut report, &comparison);
    let title = format!("Warp instructions for {} threads", format_count(SIMULATED.threads));
    report.figure(comparison.counts(title, |counters| {
        let active = format!("{:.0}% of lanes active", counters.active_lane_share() * 100.0);
        (counters.warp_instructions, active)
    }));
    report
        .figures
        .extend(comparison.times(|work| format!("{} threads", format_count(work.threads))));
    Ok(report)
}

fn record(report: &mut Report, comparison: &Comparison<Work>) {
    let (agreeing, mixed) = comparison.ends();
    let instructions = |trial: &Trial| trial.counters.warp_instructions;
    report
        .metric("instruction_ratio", instructions(mixed) as f64 / instructions(agreeing) as f64)
        .metric("active_lane_share", mixed.counters.active_lane_share())
        .metric("agreeing_instructions", instructions(agreeing))
        .metric("mixed_instructions", instructions(mixed))
        .metric("threads", comparison.timed_size().map(|work| u64::from(work.threads)));
    if let Some((agreeing, mixed)) = agreeing.timing.zip(mixed.timing) {
        report
            .metric("time_ratio", mixed.median / agreeing.median)
            .metric("agreeing_ms", agreeing.median * 1e3)
            .metric("mixed_ms", mixed.median * 1e3)
            .metric("clear_gap", mixed.clearly_differs(&agreeing));
    }
}

#[derive(Clone, Copy)]
struct Work {
    threads: u32,
    rounds: u32,
}

/// Which threads take which path.
struct Seating {
    label: String,
    paths: u32,
    streak: u32,
}

impl Seating {
    fn mixed(paths: u32, streak: u32) -> Seating {
        let label = if paths == 1 { "1 path".to_owned() } else { format!("{paths} paths, mixed") };
        Seating { label, paths, streak }
    }
}

impl Variant for Seating {
    type Size = Work;

    fn label(&self) -> String {
        self.label.clone()
    }

    fn source(&self) -> &str {
        WGSL
    }

    fn launch(&self, Work { threads, rounds }: Work) -> Result<Launch> {
        let settings = format!("{:?}", [self.paths, self.streak, rounds, SEEDS]);
        let buffers = [("settings", settings), ("out", format!("zeros:{threads}"))];
        variants::launch(Size::Threads([threads, 1, 1]), &buffers)
    }

    fn check(&self, work: Work, _: &Buffers, after: &Buffers) -> Result<()> {
        let results = |path| (1..=SEEDS).map(|seed| stirred(path, seed, work.rounds)).collect();
        let results: Vec<Vec<u32>> = (0..self.paths).map(results).collect();
        let expected = (0..work.threads)
            .map(|id| results[(id / self.streak % self.paths) as usize][(id % SEEDS) as usize]);
        variants::expect::<u32>(after, "out", expected)
    }
}

/// What the shader's loop for `path` makes of `seed`.
fn stirred(path: u32, seed: u32, rounds: u32) -> u32 {
    use std::num::Wrapping;
    const ODD: Wrapping<u32> = Wrapping(0x9e37_79b1);
    let stir = |x: Wrapping<u32>, k| match path {
        0 => (x ^ (x >> 15)) * ODD + k,
        1 => ((x + (x >> 13)) * ODD) ^ k,
        2 => (x - (x >> 11)) * ODD + k,
        3 => (x * ODD) ^ ((x >> 9) + k),
        4 => x * ODD + ((x >> 7) ^ k),
        5 => (x ^ k) * ODD - (x >> 17),
        6 => ((x + k) * ODD) ^ (x >> 19),
        _ => ((x >> 5) ^ (x - k)) * ODD,
    };
    (0..rounds).map(Wrapping).fold(Wrapping(seed), stir).0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;

    fn report(adapter: Option<&str>, words: &[&str]) -> Report {
        let mut context = Context::unwatched(Setup::with_adapter(adapter));
        LAB.run(&LAB.parse_params(words).unwrap(), &mut context).unwrap()
    }

    #[test]
    fn a_warp_pays_for_each_path_that_its_lanes_take() {
        for (paths, streak, in_a_warp) in
            [(1, 1, 1.0), (2, 1, 2.0), (8, 1, 8.0), (8, 8, 4.0), (8, 32, 1.0), (3, 48, 4.0 / 3.0)]
        {
            let words = [format!("paths={paths}"), format!("streak={streak}")];
            let report = report(Some("none"), &[&words[0], &words[1]]);
            let metric = |name: &str| report.metrics[name].as_number().unwrap();
            assert!((metric("instruction_ratio") / in_a_warp - 1.0).abs() < 0.03, "{words:?}");
            assert!((metric("active_lane_share") * in_a_warp - 1.0).abs() < 0.03, "{words:?}");
            assert!(report.metrics["time_ratio"].is_absent());
        }
    }

    #[test]
    #[ignore = "needs an adapter"]
    fn every_path_is_checked_and_timed_on_the_adapter() {
        let report = report(None, &["paths=8", "sweep=true"]);
        assert!(report.metrics["time_ratio"].as_number().unwrap() > 0.0);
        assert_eq!(report.figures.len(), 2);
    }
}
