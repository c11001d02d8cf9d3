//! The kernels in `tests/data/cuda-language`, each of which checks itself with `assert`.

use std::path::PathBuf;

use hwtutor::kernel::{Kernel, Language, Launch, Source};
use hwtutor::sim::warp::{self, Outcome};

pub fn files() -> Vec<PathBuf> {
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/cuda-language"));
    let paths = folder.unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| Language::of_file(path).is_some()).collect()
}

/// Each with its name and its launch.
pub fn kernels() -> Vec<(String, Kernel, Launch)> {
    let mut kernels = Vec::new();
    for path in files() {
        let source = Source::new(Language::Cuda, std::fs::read_to_string(&path).unwrap());
        for name in Kernel::parse(&source, []).unwrap().entries() {
            let comments = format!("//! groups 1 {name}\n//! block 64\n//! buffer out = zeros:256");
            let launch = Launch::from_comments(&comments, Language::Cuda).unwrap();
            let kernel = Kernel::parse(&source, &launch.passes).unwrap();
            kernels.push((name.to_owned(), kernel, launch));
        }
    }
    assert!(kernels.len() >= 13, "{}", kernels.len());
    kernels
}

#[test]
fn every_kernel_finds_its_assertions_true_with_and_without_the_debugger() {
    for (name, kernel, launch) in kernels() {
        let prepared = launch.prepare(&kernel).unwrap_or_else(|error| panic!("{name}: {error}"));
        let outcome = warp::run(&kernel, &prepared).unwrap();
        assert_eq!((&outcome.findings[..], outcome.buffers["out"][0]), (&[][..], 1), "{name}");
        assert_eq!(warp::trace(&kernel, &prepared, 0, 0).unwrap().findings, [], "{name}");
    }
}

/// `text` has its launch in comments.
fn run(text: &str) -> (Kernel, Outcome) {
    let launch = Launch::from_comments(text, Language::Cuda).unwrap();
    let kernel = Kernel::parse(&Source::new(Language::Cuda, text), &launch.passes).unwrap();
    let outcome = warp::run(&kernel, &launch.prepare(&kernel).unwrap()).unwrap();
    (kernel, outcome)
}

/// `body` is run by one warp, and starts on line 5.
fn run_body(body: &str) -> Outcome {
    let launch = "//! groups 1\n//! block 32\n//! buffer out = zeros:64";
    run(&format!("{launch}\n__global__ void k(float* out) {{ int t = threadIdx.x;\n{body} }}")).1
}

#[test]
fn a_constant_struct_takes_its_pointers_from_the_launch() {
    let (kernel, outcome) = run("struct Scene { int count; float* sizes; };
        __constant__ Scene scene;
        //! groups 1
        //! block 4
        //! arg scene.count = 2
        //! buffer scene.sizes = [1, 2, 3]
        __global__ void grow() { if (threadIdx.x < scene.count) scene.sizes[threadIdx.x] *= 10; }");
    let sizes = kernel.scalars("scene.sizes", &outcome.buffers["scene.sizes"]);
    assert_eq!(Vec::from_iter(sizes.iter().map(|it| it.as_f64())), [10.0, 20.0, 3.0]);
}

#[test]
fn a_conditional_is_a_branch_only_if_a_side_uses_memory_or_calls_a_function() {
    for (value, branches) in
        [("t & 1 ? x + 1 : -x", 0), ("t & 1 ? sqrtf(x) : x", 1), ("t & 1 ? out[t] : x", 1)]
    {
        let counters = run_body(&format!("float x = t; out[t] = {value};")).counters;
        assert_eq!(
            (counters.divergent_branches, counters.warp_instructions),
            (branches, 3),
            "{value}"
        );
    }
}

#[test]
fn each_thread_prints_the_text_that_it_chose() {
    let outcome = run_body(r#"if (t < 3) printf("%s ", (t & 1 ? "odd" : "even") + t / 2);"#);
    assert_eq!(outcome.printed, "even odd ven ");
}

#[test]
fn every_line_of_an_unrolled_warp_reduction_is_named_in_a_race() {
    let body = [32, 16, 8, 4, 2, 1].map(|gap| format!("out[t] += out[t + {gap}];")).join("\n");
    let findings = run_body(&body).findings;
    assert!(
        (6..=10).all(|line| findings.iter().any(|it| it.lines.contains(&line))),
        "{findings:?}"
    );
}
