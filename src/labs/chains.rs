//! Times chains of multiply-adds, to find how many a core needs to keep busy.

use std::time::Duration;

use anyhow::Result;

use super::listing::listing;
use super::{Body, Context, Kind, Lab, Metric, Param, Params, Place};
use crate::cpu::chains::{Chains, MOST_CHAINS, Width, time_cycle};
use crate::measure::{Timing, noise_warning};
use crate::report::{
    Axis, Bar, Bars, Caption, Curves, Figure, Report, Scale, Series, Source, format_number,
};

pub static LAB: Lab = Lab {
    name: "chains",
    summary: "Time dependent and independent chains of multiply-adds, scalar and vector.",
    params: &[
        Param::int("chains", 1, MOST_CHAINS as i64, "4", "independent chains in the loop"),
        Param::new(
            "show",
            Kind::Choice(&["bars", "sweep", "vector", "source"]),
            "bars",
            "sweep draws every count; source times nothing",
        ),
    ],
    metrics: &[
        Metric::measured("gflops", "GFLOP/s", "scalar rate with these chains"),
        Metric::measured("one_chain_gflops", "GFLOP/s", "scalar rate with one chain"),
        Metric::measured("step_ratio", "×", "time for a step, over one chain's"),
        Metric::measured("speedup", "×", "rate over one chain's"),
        Metric::measured("share_of_best", Metric::SHARE, "share of the best scalar rate"),
        Metric::measured("filling_chains", "", "fewest chains that come near the best rate"),
        Metric::measured("latency_cycles", "cycles", "time for one multiply-add"),
        Metric::measured("best_per_cycle", "", "most multiply-adds finished in a cycle"),
        Metric::measured("lanes", "", "numbers in one vector"),
        Metric::measured("vector_gflops", "GFLOP/s", "vector rate with these chains"),
        Metric::measured("vector_speedup", "×", "vector rate over scalar rate"),
        Metric::measured("total_speedup", "×", "vector rate over one scalar chain's"),
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

const BUDGET: Duration = Duration::from_millis(90);
/// Wide enough for noise, yet seven chains fall outside it where eight are needed.
const NEAR_BEST: f64 = 0.9;

#[derive(Clone, Copy)]
struct Point {
    chains: Chains,
    step: Timing,
}

impl Point {
    fn measure(count: usize, width: Width) -> Result<Point> {
        let chains = Chains { count, width };
        Ok(Point { chains, step: chains.time_step(BUDGET)? })
    }

    fn gflops(&self) -> f64 {
        self.chains.gflops(&self.step)
    }

    fn bar(&self) -> Bar {
        let Chains { count, width } = self.chains;
        let width = if width == Width::Scalar { "scalar" } else { "vector" };
        Bar {
            label: format!("{count} {width} chain{}", if count == 1 { "" } else { "s" }),
            value: self.gflops(),
            text: format!("{} GFLOP/s", format_number(self.gflops())),
            note: format!("{} ns a step", format_number(self.step.nanoseconds())),
        }
    }
}

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let (count, show) = (params.size("chains"), params.text("show"));
    if show == "source" {
        let code = listing(include_str!("../cpu/chains.rs"), &["scalar", "vector"])?;
        return Ok(Report { figures: vec![code], ..Report::default() });
    }
    let mut sweep = Vec::new();
    for count in 1..=MOST_CHAINS {
        context.progress(count as f64 / (MOST_CHAINS + 2) as f64, "timing chains");
        sweep.push(Point::measure(count, Width::Scalar)?);
    }
    let (one, chosen) = (sweep[0], sweep[count - 1]);
    let vector = Point::measure(count, Width::Vector)?;
    let mut report = summarise(&sweep, &chosen, &vector, &time_cycle(BUDGET));
    report.warnings.extend(noise_warning([&one.step, &chosen.step, &vector.step]));
    if show == "sweep" {
        report.figure(curve(&sweep));
    } else {
        let mut bars = vec![one.bar()];
        bars.extend((count > 1).then(|| chosen.bar()));
        bars.extend((show == "vector").then(|| vector.bar()));
        let caption = Caption::new(Source::Measured, "Arithmetic on one core; longer is faster");
        report.figure(Bars { caption, bars });
    }
    Ok(report)
}

/// `sweep` holds the scalar points, from one chain up.
fn summarise(sweep: &[Point], chosen: &Point, vector: &Point, cycle: &Timing) -> Report {
    let (one, best) = (&sweep[0], sweep.iter().map(Point::gflops).fold(0.0, f64::max));
    let filling = sweep.iter().find(|point| point.gflops() >= NEAR_BEST * best);
    let mut report = Report::default();
    report
        .metric("gflops", chosen.gflops())
        .metric("one_chain_gflops", one.gflops())
        .metric("step_ratio", chosen.step.median / one.step.median)
        .metric("speedup", chosen.gflops() / one.gflops())
        .metric("share_of_best", chosen.gflops() / best)
        .metric("filling_chains", filling.map(|point| point.chains.count))
        .metric("latency_cycles", one.step.median / cycle.median)
        .metric("best_per_cycle", best / 2.0 * cycle.nanoseconds())
        .metric("lanes", Width::Vector.lanes())
        .metric("vector_gflops", vector.gflops())
        .metric("vector_speedup", vector.gflops() / chosen.gflops())
        .metric("total_speedup", vector.gflops() / one.gflops());
    report
}

fn curve(sweep: &[Point]) -> Figure {
    let points = sweep.iter().map(|point| (point.chains.count as f64, point.gflops())).collect();
    Figure::Curves(Curves {
        caption: Caption::new(Source::Measured, "Scalar arithmetic on one core"),
        x: Axis::new("chains", Scale::Linear),
        y: Axis::new("GFLOP/s", Scale::Linear),
        series: vec![Series::line("", points)],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;

    #[test]
    fn an_ideal_pipeline_gives_back_its_latency_and_units() {
        let cycles = |count: f64| Timing { median: count * 0.25e-9, spread: 0.0, runs: 9 };
        // Two units, each four cycles long.
        let point = |count: usize| Point {
            chains: Chains { count, width: Width::Scalar },
            step: cycles((count as f64 / 2.0).max(4.0)),
        };
        let sweep: Vec<Point> = (1..=MOST_CHAINS).map(point).collect();
        let report = summarise(&sweep, &sweep[3], &sweep[3], &cycles(1.0));
        let names = ["filling_chains", "latency_cycles", "best_per_cycle", "share_of_best"];
        for (name, expected) in names.into_iter().zip([8.0, 4.0, 2.0, 0.5]) {
            assert!((report.metrics[name].as_number().unwrap() - expected).abs() < 1e-9, "{name}");
        }
    }

    #[test]
    fn the_source_shows_both_loops() {
        let params = LAB.parse_params(&["show=source"]).unwrap();
        let report = LAB.run(&params, &mut Context::unwatched(Setup::default())).unwrap();
        assert!(matches!(&report.figures[0], Figure::Text(code) if code.contains("simd.mul_add")));
    }
}
