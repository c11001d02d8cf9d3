//! Seeded random C programs, on which the simulator and gcc must agree to the bit.
//!
//! `HWTUTOR_PROGRAMS=500 cargo test --test it random_c -- --ignored` tries more.

mod expression;
mod program;
mod scope;
mod statement;
mod types;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use hwtutor::kernel::{Block, Kernel, Language, Launch, Pass, Size, Source};
use hwtutor::sim::warp;
use serde_json::Value;

use self::expression::PRELUDE;
pub use self::program::Program;
use self::program::THREADS;
use self::scope::LENGTH;
use crate::support::{Learner, text};
use crate::timing::compiler::compiled;

const USUAL_PROGRAMS: u64 = 40;
const SCRATCH: usize = THREADS * LENGTH as usize;
const AS_PLAIN_C: &str = "#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#define __device__ static
#define __global__ static
static struct { unsigned x; } threadIdx;
static void print(const void *words, int count) {
    for (int i = 0; i < count; i++) {
        long long word;
        memcpy(&word, (const char *)words + 8 * i, 8);
        printf(\"%lld \", word);
    }
    puts(\"\");
}
";

/// Of `whole` and `real`. A buffer cannot be empty.
fn output_lengths(program: &Program) -> [usize; 2] {
    program.outputs_each.map(|each| (each * THREADS).max(1))
}

/// C that runs each thread in turn, and prints the bits of each output buffer on a line.
fn launch_in_c(program: &Program) -> String {
    let (seed, element) = (program.seed, program.scratch_type.name);
    let [whole, real] = output_lengths(program);
    let inputs: String = program.inputs.iter().map(|input| format!("{input:#x},")).collect();
    format!(
        "{{ static const long long in[] = {{{inputs}}};
        static {element} scratch[{SCRATCH}]; static long long whole[{whole}]; static double real[{real}];
        for (threadIdx.x = 0; threadIdx.x < {THREADS}; threadIdx.x++) kernel{seed}(in, scratch, whole, real);
        print(whole, {whole}); print(real, {real}); }}\n"
    )
}

/// Two lines for each program. The sanitiser shows that none has undefined behaviour.
fn run_with_gcc(programs: &[Program]) -> Vec<Vec<i64>> {
    let learner = Learner::new();
    let kernels: String = programs.iter().map(|program| program.source.as_str()).collect();
    let launches: String = programs.iter().map(launch_in_c).collect();
    let all = format!("{AS_PLAIN_C}{PRELUDE}{kernels}int main(void) {{\n{launches}}}\n");
    let (source, built) = (learner.write("all.c", all), learner.home.path().join("all"));
    let mut gcc = Command::new("gcc");
    gcc.args(["-w", "-ffp-contract=off", "-fsigned-char", "-fno-sanitize-recover=all"]);
    gcc.args(["-fsanitize=undefined,float-cast-overflow", &source, "-o"]).arg(&built);
    let compiled = gcc.output().expect("gcc is installed");
    assert!(compiled.status.success(), "{:.3000}", text(&compiled.stderr));
    let ran = Command::new(built).output().unwrap();
    assert!(ran.status.success(), "{}", text(&ran.stderr));
    let words = |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    text(&ran.stdout).lines().map(words).collect()
}

fn launch_options(program: &Program) -> String {
    let ([whole, real], inputs) = (output_lengths(program), &program.inputs);
    format!(
        "--block {THREADS} --buffer 'in={inputs:?}' --buffer scratch=zeros:{SCRATCH} \
         --buffer whole=zeros:{whole} --buffer real=zeros:{real}"
    )
}

fn compare(program: &Program, expected: &[Vec<i64>]) -> Result<()> {
    let learner = Learner::new();
    learner.write("k.cu", format!("{PRELUDE}{}", program.source));
    let output = super::run(&learner, &format!("k.cu --json {}", launch_options(program)));
    let result: Value =
        serde_json::from_slice(&output.stdout).with_context(|| text(&output.stderr))?;
    ensure!(output.status.success(), "{}{}", text(&output.stderr), result["findings"]);
    for (name, expected) in ["whole", "real"].into_iter().zip(expected) {
        let actual = result["buffers"][name].as_array().unwrap();
        ensure!(actual.len() == expected.len(), "`{name}` has {} numbers", actual.len());
        for (index, (actual, &bits)) in actual.iter().zip(expected).enumerate() {
            let (actual, expected) = match name {
                "whole" => (actual.to_string(), bits.to_string()),
                _ => (format!("{:?}", float(actual)), format!("{:?}", f64::from_bits(bits as u64))),
            };
            let (row, thread) = (index / THREADS, index % THREADS);
            ensure!(
                actual == expected,
                "{name}[{row} * {THREADS} + {thread}] is {actual}, not {expected}"
            );
        }
    }
    Ok(())
}

/// JSON has NaN and the infinities as text.
fn float(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

fn program_count() -> u64 {
    std::env::var("HWTUTOR_PROGRAMS").map_or(USUAL_PROGRAMS, |it| it.parse().unwrap())
}

fn launch_of(program: &Program) -> Launch {
    let mut launch = Launch::new(Size::Groups([1; 3]));
    launch.passes[0].block = Some(Block::Shape([THREADS as u32, 1, 1]));
    launch.buffers.insert("in".into(), format!("{:?}", program.inputs).parse().unwrap());
    let [whole, real] = output_lengths(program);
    for (name, length) in [("scratch", SCRATCH), ("whole", whole), ("real", real)] {
        launch.buffers.insert(name.into(), format!("zeros:{length}").parse().unwrap());
    }
    launch
}

pub fn in_cuda(program: &Program) -> (Source, Launch) {
    (Source::new(Language::Cuda, format!("{PRELUDE}{}", program.source)), launch_of(program))
}

/// With a core for each thread.
pub fn in_c(program: &Program) -> (Source, Launch) {
    let (cuda, mut launch) = in_cuda(program);
    let text = cuda.text.replace("__device__", "static").replace("__global__", "");
    launch.passes[0] = Pass::new(None, Size::Groups([THREADS as u32, 1, 1]));
    (Source::new(Language::C, text.replace("threadIdx.x", "core_id()")), launch)
}

fn simulate(source: &Source, launch: &Launch) -> (Kernel, warp::Outcome) {
    let kernel = Kernel::parse(source, &launch.passes).unwrap();
    let outcome = warp::run(&kernel, &launch.prepare(&kernel).unwrap()).unwrap();
    (kernel, outcome)
}

#[test]
fn random_programs_survive_the_timing_models_compiler() {
    for program in (0..program_count()).map(Program::new) {
        let (source, launch) = in_cuda(&program);
        let (kernel, simulated) = simulate(&source, &launch);
        assert!(compiled(&kernel, &launch) == simulated.buffers, "{}", kernel.source);
    }
}

/// With `random_programs_agree_with_gcc`, this shows that C's own ways of lowering agree with gcc.
#[test]
fn random_programs_give_the_same_as_plain_c_with_a_core_for_each_thread() {
    for program in (0..program_count()).map(Program::new) {
        let ((cuda, on_threads), (c, on_cores)) = (in_cuda(&program), in_c(&program));
        let expected = simulate(&cuda, &on_threads).1;
        let actual = simulate(&c, &on_cores).1;
        assert!(actual.findings.is_empty(), "{}{:?}", c.text, actual.findings);
        assert!(actual.buffers == expected.buffers, "{}", c.text);
    }
}

#[test]
#[ignore = "needs gcc"]
fn random_programs_agree_with_gcc() {
    let count = program_count();
    let programs: Vec<Program> = (0..count).map(Program::new).collect();
    let expected = run_with_gcc(&programs);
    assert_eq!(expected.len(), 2 * programs.len());
    let mut failures = Vec::new();
    for (program, expected) in programs.iter().zip(expected.chunks(2)) {
        if let Err(why) = compare(program, expected) {
            let kept = format!("{}/random_{}.cu", env!("CARGO_TARGET_TMPDIR"), program.seed);
            let options = launch_options(program);
            std::fs::write(&kept, format!("{PRELUDE}{}// {options}\n", program.source)).unwrap();
            failures.push(format!("{kept}: {why:#}"));
        }
    }
    assert!(failures.is_empty(), "{} of {count} differ:\n{}", failures.len(), failures.join("\n"));
}
