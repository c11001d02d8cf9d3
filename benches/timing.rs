//! How near the timing model comes to published timings, and what a profile costs.
//!
//! `cargo bench --bench timing -- --cases` also prints every case. A word after `--` keeps only
//! the ladders that have it in their names.

#[path = "../tests/it/timing/cases.rs"]
#[allow(dead_code, reason = "the other benchmark uses the rest")]
mod cases;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod figures;

use std::collections::BTreeMap;
use std::process::{Command, ExitCode};
use std::time::Instant;

use cases::{Case, Prediction, median};
use figures::{milliseconds, show};
use hwtutor::course::Course;
use hwtutor::kernel::Language;
use hwtutor::model::chips::Chips;
use hwtutor::model::gpu::Gpu;
use hwtutor::sim::timing;
use serde_json::Value;

/// With this set, the benchmark is `hwtutor` itself, and reports its own peak memory as it ends.
const AS_COMMAND: &str = "HWTUTOR_BENCH_AS_COMMAND";
const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/timing");

/// One whole `hwtutor profile` command.
struct Run {
    profile: Value,
    seconds: f64,
    /// Zero where the host does not say.
    megabytes: f64,
}

struct Outcome<'a> {
    prediction: Prediction<'a>,
    run: Run,
}

fn main() -> ExitCode {
    if std::env::var_os(AS_COMMAND).is_some() {
        let status = hwtutor::cli::main();
        eprintln!("{}", peak_megabytes().unwrap_or(0.0));
        return status;
    }
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let lists_cases = arguments.iter().any(|it| it == "--cases");
    let filter = arguments.iter().find(|it| !it.starts_with('-'));
    for (title, mut cases) in [("Reference", cases::reference()), ("Found", cases::found())] {
        cases.retain(|case| filter.is_none_or(|word| case.ladder.contains(word)));
        let outcomes = Vec::from_iter(cases.iter().filter_map(profile));
        if outcomes.is_empty() {
            continue;
        }
        println!("## {title} cases: {} of {} profiled\n", outcomes.len(), cases.len());
        if lists_cases {
            list(&outcomes);
        }
        errors("Ladder", &outcomes, |case| case.ladder.clone());
        errors("Family", &outcomes, |case| family(case, &cases));
        let is_typical =
            |it: &&Outcome| (it.prediction.ratio() - 1.0).abs() <= timing::TYPICAL_ERROR;
        println!("Within the typical error: {}\n", outcomes.iter().filter(is_typical).count());
        costs(&outcomes);
    }
    if filter.is_none() {
        growth();
        exercises();
    }
    ExitCode::SUCCESS
}

fn run(arguments: &[String]) -> Result<Run, String> {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(AS_COMMAND, "1").args(arguments).arg("--json");
    let start = Instant::now();
    let output = command.output().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(said.lines().next().unwrap_or_default().to_owned());
    }
    let megabytes = said.lines().last().unwrap().parse().unwrap();
    Ok(Run { profile: serde_json::from_slice(&output.stdout).unwrap(), seconds, megabytes })
}

/// Only Linux has this file.
fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM"))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn profile(case: &Case) -> Option<Outcome<'_>> {
    let run =
        run(&case.arguments()).map_err(|why| println!("FAILED {}: {why}", case.place())).ok()?;
    let time_us = run.profile["time_us"].as_f64().unwrap();
    Some(Outcome { prediction: Prediction { case, time_us }, run })
}

/// The ladder's name without its chip. `softmax-long` is of the family `softmax`, if there is one.
fn family(case: &Case, all: &[Case]) -> String {
    let stem = |it: &Case| it.ladder.trim_end_matches(&format!("-{}", it.chip)).to_owned();
    let own = stem(case);
    all.iter().map(stem).find(|other| own.starts_with(&format!("{other}-"))).unwrap_or(own)
}

fn list(outcomes: &[Outcome]) {
    println!(
        "| Case | Published µs | Modelled µs | Ratio | Bound | Registers | By ptxas | Seconds |"
    );
    println!("|---|--:|--:|--:|---|--:|--:|--:|");
    for Outcome { prediction, run } in outcomes {
        let Prediction { case, time_us } = prediction;
        println!(
            "| {} | {:.1} | {time_us:.1} | {:.2} | {} | {} | {} | {:.2} |",
            case.place(),
            case.time_us,
            prediction.ratio(),
            run.profile["bound"].as_str().unwrap(),
            run.profile["registers"],
            case.registers,
            run.seconds,
        );
    }
    println!();
    let predictions = Vec::from_iter(outcomes.iter().map(|it| it.prediction));
    for pair in cases::clear_pairs(&predictions).iter().filter(|it| !cases::is_in_order(it)) {
        println!("Out of order: {} should beat {}", pair[0].case.place(), pair[1].case.name);
    }
    println!();
}

fn errors(heading: &str, outcomes: &[Outcome], group_of: impl Fn(&Case) -> String) {
    let mut groups: BTreeMap<String, Vec<&Outcome>> = BTreeMap::new();
    for outcome in outcomes {
        groups.entry(group_of(outcome.prediction.case)).or_default().push(outcome);
    }
    println!(
        "| {heading} | Cases | Median error | Worst | Within 2× | Pairs in order | Median error in registers |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, group) in &groups {
        error_row(name, group);
    }
    error_row("**All**", &Vec::from_iter(outcomes));
    println!();
}

/// The worst is the modelled time over the published one, where that is furthest from 1.
fn error_row(name: &str, outcomes: &[&Outcome]) {
    let predictions = Vec::from_iter(outcomes.iter().map(|it| it.prediction));
    let worst = predictions.iter().max_by(|a, b| a.factor().total_cmp(&b.factor())).unwrap();
    let within = predictions.iter().filter(|it| it.factor() <= 2.0).count();
    let pairs = cases::clear_pairs(&predictions);
    let in_order = pairs.iter().filter(|it| cases::is_in_order(it)).count();
    let registers = outcomes.iter().map(|it| {
        let estimate = it.run.profile["registers"].as_f64().unwrap();
        (estimate / f64::from(it.prediction.case.registers) - 1.0).abs()
    });
    println!(
        "| {name} | {} | {:.0}% | {:.2}× | {:.0}% | {in_order} of {} | {:.0}% |",
        outcomes.len(),
        100.0 * cases::median_error(&predictions),
        worst.ratio(),
        100.0 * within as f64 / outcomes.len() as f64,
        pairs.len(),
        100.0 * median(registers),
    );
}

fn costs(outcomes: &[Outcome]) {
    let most = |what: &str, unit: &str, target: f64, cost: fn(&Run) -> f64| {
        let worst = outcomes.iter().max_by(|a, b| cost(&a.run).total_cmp(&cost(&b.run))).unwrap();
        show(what, cost(&worst.run), unit, target);
        println!("  {}", worst.prediction.case.place());
    };
    show("median case", median(outcomes.iter().map(|it| it.run.seconds * 1e3)), "ms", 2000.0);
    most("slowest case", "ms", 2000.0, |run| run.seconds * 1e3);
    most("most memory", "MB", 300.0, |run| run.megabytes);
    println!();
}

fn growth() {
    println!(
        "## As the grid grows\n\n| Kernel | Size | Blocks | Seconds | Peak MB |\n|---|--:|--:|--:|--:|"
    );
    for power in [18, 22, 26, 30] {
        let n = 1u64 << power;
        let launch = format!(
            "--entry=times_constant --block=256 --groups={} --arg=n={n} \
             --buffer=in=random:{n} --buffer=out=zeros:{n}",
            n / 256
        );
        growth_row("stream.cu", &format!("2^{power}"), n / 256, &launch);
    }
    for n in [256u64, 1024, 4096, 16384] {
        let (side, count) = (n / 32, n * n);
        let launch = format!(
            "--entry=staged<32> --block=1024 --groups={side},{side} --arg=n={n} --arg=alpha=0.5 \
             --arg=beta=3 --buffer=a=random:{count} --buffer=b=random:{count} \
             --buffer=c=random:{count}"
        );
        growth_row("matmul.cu", &format!("{n}³"), side * side, &launch);
    }
    println!();
}

fn growth_row(file: &str, size: &str, blocks: u64, launch: &str) {
    let mut arguments = vec!["profile".to_owned(), format!("{KERNELS}/{file}")];
    arguments.extend(["--chip=h100"].into_iter().chain(launch.split(' ')).map(str::to_owned));
    let Run { seconds, megabytes, .. } = run(&arguments).unwrap();
    println!("| {file} | {size} | {blocks} | {seconds:.2} | {megabytes:.0} |");
}

/// Each exercise's starter and solution, from source to profile.
fn exercises() {
    let course = Course::builtin().course;
    let gpu = Gpu::find(Chips::built_in(), Gpu::USUAL_ID).unwrap();
    let mut times = Vec::new();
    for lesson in &course.lessons {
        for step in &lesson.steps {
            for exercise in Language::FOR_GPU.into_iter().filter_map(|it| step.exercise_in(it)) {
                let Some(launch) = exercise.modelled_launch() else { continue };
                for (which, text) in
                    [("starter", &exercise.starter), ("solution", &exercise.solution)]
                {
                    let language = exercise.language.name();
                    let name = format!("{}/{} ({language} {which})", lesson.id, step.id);
                    let start = Instant::now();
                    match exercise.parse(text).and_then(|it| timing::profile(&it, launch, &gpu)) {
                        Ok(_) => times.push((milliseconds(start), name)),
                        Err(invalid) => println!("not modelled: {name}: {}", invalid.message),
                    }
                }
            }
        }
    }
    let (slowest, name) = times.iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("an exercise");
    let typical = median(times.iter().map(|it| it.0));
    show(&format!("an exercise, median of {}", times.len()), typical, "ms", 300.0);
    show("an exercise, slowest", *slowest, "ms", 300.0);
    println!("  {name}");
}
