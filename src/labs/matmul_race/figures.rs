//! The race as a table and as curves, and a published race for hosts with no GPU.

use super::product::Lap;
use super::{Race, Round, without_copies};
use crate::measure::Timing;
use crate::report::{
    Axis, Caption, Curves, Figure, Scale, Series, Source, Table, format_count, format_number,
};

/// n, then the CPU's and the GPU's milliseconds.
const M4_TIMES: [(usize, f64, f64); 5] = [
    (512, 0.41, 0.88),
    (1024, 4.57, 2.03),
    (2048, 75.48, 8.66),
    (4096, 287.31, 152.17),
    (8192, 2383.89, 1384.0),
];
const M4_CAVEATS: &str = "From *System Design and AI Engineering*, 4 October 2026; not reproduced \
    here. PyTorch in f32, copies not counted. The machine was busy and its GPU shared, and the CPU \
    was unusually slow at 2,048, so trust only the trend.";

pub fn chosen(race: &Race, show: &str, has_gpu: bool) -> Vec<Figure> {
    let wants = |view| show == view || show == "all";
    let mut figures = Vec::new();
    if wants("table") {
        figures.extend([table(race).into(), Figure::Text(summary(race))]);
    }
    if wants("curves") {
        figures.push(curves(race).into());
    }
    if show == "published" || (show == "all" && !has_gpu) {
        figures.extend([published().into(), Figure::Text(M4_CAVEATS.to_owned())]);
    }
    figures
}

fn table(race: &Race) -> Table {
    let mut header = ["n", "CPU ms", "GFLOP/s"].map(str::to_owned).to_vec();
    if let Some(rival) = race.rival {
        header
            .extend([&format!("{rival} ms"), "GFLOP/s", "speed-up", "with copies"].map(Into::into));
    }
    let row = |round: &Round| {
        let cell = |value: Option<f64>, unit: &str| {
            value.map_or("-".to_owned(), |value| format_number(value) + unit)
        };
        let mut cells = vec![format_count(round.n)];
        for lap in [round.cpu, round.adapter] {
            cells.push(cell(lap.map(|lap| lap.compute.median * 1e3), ""));
            cells.push(cell(lap.map(|lap| round.gflops(lap.compute)), ""));
        }
        cells.extend([without_copies, Lap::with_copies].map(|time| cell(round.speedup(time), "×")));
        cells.truncate(header.len());
        cells
    };
    let rows = race.rounds.iter().map(row).collect();
    let title = format!("n×n matmul in f32; CPU threads: {}", race.threads);
    Table { caption: Caption::new(Source::Measured, title), header, rows }
}

fn summary(race: &Race) -> String {
    let crossover = match (race.crossover(without_copies), race.crossover(Lap::with_copies)) {
        _ if race.rival.is_none() => String::new(),
        (None, None) => "No crossover. ".to_owned(),
        (Some(n), None) => format!("Crossover at n = {n}, but none with copies. "),
        (alone, Some(n)) => format!("Crossover at n = {}; with copies, {n}. ", alone.unwrap_or(n)),
    };
    let errors = [
        (Some("CPU"), race.largest_error(|round| round.cpu)),
        (race.rival, race.largest_error(|round| round.adapter)),
    ];
    let errors =
        errors.into_iter().filter_map(|(who, error)| Some(format!("{} {:.1e}", who?, error?)));
    format!("{crossover}Largest error against f64: {}.", errors.collect::<Vec<_>>().join(", "))
}

fn curves(race: &Race) -> Curves {
    let line = |name: &str, runner: fn(&Round) -> Option<Lap>, counted: fn(&Lap) -> Timing| {
        let point = |round: &Round| Some((round.n as f64, round.gflops(counted(&runner(round)?))));
        Series::line(name, race.rounds.iter().filter_map(point).collect())
    };
    let mut series = vec![line("CPU", |round| round.cpu, without_copies)];
    if let Some(rival) = race.rival {
        series.push(line(rival, |round| round.adapter, without_copies));
        series.push(line(&format!("{rival} with copies"), |round| round.adapter, Lap::with_copies));
    }
    Curves {
        caption: Caption::new(Source::Measured, "Speed of an n×n matmul in f32"),
        x: Axis::new("n", Scale::Log2),
        y: Axis::new("GFLOP/s", Scale::Log),
        series,
    }
}

fn published() -> Table {
    let row = |(n, cpu, gpu): (usize, f64, f64)| {
        let gflops = |ms: f64| format_number(2.0 * (n as f64).powi(3) / ms / 1e6);
        let [cpu_ms, gpu_ms] = [cpu, gpu].map(format_number);
        vec![
            format_count(n),
            cpu_ms,
            gflops(cpu),
            gpu_ms,
            gflops(gpu),
            format!("{:.1}×", cpu / gpu),
        ]
    };
    Table {
        caption: Caption::new(Source::Quoted, "An Apple M4 with a 10-core GPU, timed by Roni Das"),
        header: ["n", "CPU ms", "GFLOP/s", "GPU ms", "GFLOP/s", "speed-up"].map(Into::into).into(),
        rows: M4_TIMES.map(row).into(),
    }
}
