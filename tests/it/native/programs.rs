//! The seeded programs and the corpora that other tests hold the interpreter to.

use anyhow::{Result, ensure};
use hwtutor::cpu::native::Job;
use hwtutor::kernel::{Kernel, Launch, Size, Source};
use serde_json::{Value, from_value};

use super::{Tolerance, assert_all_pass, compare};
use crate::cuda::{language, random_c};
use crate::differential::{self, cuda, seeds};

/// For results that pass through the maths library, or through atomics in another order.
const ROUNDED: Tolerance = Tolerance { share: 1e-5, floor: 1.0 };

/// Odd seeds run on two threads. The source of a program that fails is kept.
fn check_seed(
    seed: u64,
    file: &str,
    kernel: &Kernel,
    launch: &Launch,
    tolerance: Tolerance,
) -> (String, Result<()>) {
    let path = format!("{}/native-{seed}-{file}", env!("CARGO_TARGET_TMPDIR"));
    let result = compare(kernel, launch, 1 + seed as usize % 2, tolerance);
    if result.is_err() {
        std::fs::write(&path, &kernel.source).unwrap();
    }
    (path, result)
}

#[test]
fn random_wgsl_programs_agree() {
    assert_all_pass(seeds(0..2).map(|seed| {
        let program = differential::program::generate(seed);
        let launch = differential::launch(program.groups, &program.buffers);
        check_seed(seed, "program.wgsl", &Kernel::wgsl(&program.source).unwrap(), &launch, ROUNDED)
    }));
}

fn check_random_c(
    seed: u64,
    file: &str,
    write: fn(&random_c::Program) -> (Source, Launch),
) -> (String, Result<()>) {
    let (source, launch) = write(&random_c::Program::new(seed));
    let kernel = Kernel::parse(&source, &launch.passes).unwrap();
    check_seed(seed, file, &kernel, &launch, Tolerance::EXACT)
}

#[test]
fn random_cuda_programs_agree() {
    assert_all_pass(seeds(0..2).map(|seed| check_random_c(seed, "program.cu", random_c::in_cuda)));
}

#[test]
fn random_c_programs_agree() {
    assert_all_pass(seeds(2..4).map(|seed| check_random_c(seed, "program.c", random_c::in_c)));
}

#[test]
fn random_control_flow_with_barriers_and_shuffles_agrees() {
    assert_all_pass(seeds(0..12).map(|seed| {
        let case = cuda::control::case(seed, 72);
        check_seed(seed, "control.cu", &case.kernel, &case.launch, Tolerance::EXACT)
    }));
}

#[test]
fn every_kind_of_access_agrees() {
    assert_all_pass(cuda::memory::cases().iter().map(|case| {
        (case.kernel.entries().join(" "), compare(&case.kernel, &case.launch, 2, Tolerance::EXACT))
    }));
}

fn is_sound(case: &Value) -> bool {
    case["expect"]["findings"].get(0).is_none()
}

#[test]
fn the_cuda_corpus_agrees() {
    let sound = cuda::corpus::cases().into_iter().filter(|(_, entry)| is_sound(entry));
    assert_all_pass(sound.map(|(case, entry)| {
        (entry["file"].to_string(), compare(&case.kernel, &case.launch, 1, ROUNDED))
    }));
}

fn wgsl_case(case: &Value) -> (Kernel, Launch) {
    let path = format!("{}/{}", crate::kernel::CORPUS, case["file"].as_str().unwrap());
    let mut launch = Launch::new(Size::Groups(from_value(case["groups"].clone()).unwrap()));
    launch.buffers = from_value(case["buffers"].clone()).unwrap();
    (Kernel::wgsl(&std::fs::read_to_string(path).unwrap()).unwrap(), launch)
}

#[test]
fn the_wgsl_corpus_agrees() {
    assert_all_pass(crate::kernel::cases().into_iter().filter(is_sound).map(|case| {
        let (kernel, launch) = wgsl_case(&case);
        (case["file"].to_string(), compare(&kernel, &launch, 2, ROUNDED))
    }));
}

#[test]
fn an_access_out_of_bounds_is_stopped_on_the_line_that_the_corpus_gives() {
    let in_cuda =
        cuda::corpus::cases().into_iter().map(|(it, case)| ((it.kernel, it.launch), case));
    let in_wgsl = crate::kernel::cases().into_iter().map(|case| (wgsl_case(&case), case));
    let stray = in_cuda
        .chain(in_wgsl)
        .filter(|(_, it)| it["expect"]["findings"][0]["kind"] == "out_of_bounds");
    assert_all_pass(stray.map(|((kernel, launch), case)| {
        let check = || {
            let said =
                Job::new(&kernel, &launch, 2).err().map_or(String::new(), |it| it.to_string());
            let lines = case["expect"]["findings"][0]["lines"].as_array().unwrap();
            let is_named = lines.iter().any(|line| said.starts_with(&format!("line {line} ")));
            ensure!(is_named && said.contains(" outside `"), "it says `{said}`");
            Ok(())
        };
        (case["file"].to_string(), check())
    }));
}

#[test]
fn the_kernels_that_check_the_language_find_their_assertions_true() {
    assert_all_pass(
        language::kernels()
            .into_iter()
            .map(|(name, kernel, launch)| (name, compare(&kernel, &launch, 1, ROUNDED))),
    );
}
