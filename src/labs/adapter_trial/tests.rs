use anyhow::Result;

use super::readings::{Readings, Timed};
use super::*;
use crate::gpu::{Adapter, AdapterKind};
use crate::grade::Exercise;
use crate::grade::tests::{SOLUTION, edit, exercise, launch};
use crate::kernel::{Block, Language, Launch, Scalar};
use crate::labs::answers::Times;
use crate::labs::bench::{AdapterUse, Bench, Conditions, Measurement};
use crate::labs::{Context, Setup};
use crate::measure::Timing;
use crate::report::Viewport;
use crate::text::{Glyphs, plain_text};

fn said(readings: &Readings, adapter: AdapterUse) -> String {
    let conditions = Conditions { adapter, ..Conditions::default() };
    let report = report(&Measurement::new(readings, conditions).unwrap()).unwrap();
    let text = plain_text(&report.lines(Viewport::SMALLEST), Glyphs::Ascii);
    text.split_whitespace().collect::<Vec<&str>>().join(" ")
}

fn made_up_gpu() -> AdapterUse {
    AdapterUse::Used(Adapter {
        name: "Made-up GPU".to_owned(),
        backend: "Vulkan".to_owned(),
        kind: AdapterKind::Discrete,
        driver: String::new(),
        lanes: Some(64),
    })
}

#[test]
fn the_lesson_says_why_times_agree_only_when_they_do() {
    let timing = |median| Timing { median, spread: 0.01, runs: 9 };
    let said = |starter, yours, no_gain: Option<&str>| {
        let times = Times {
            launch: "large".to_owned(),
            job: "a job of 4M numbers".to_owned(),
            starter: Some(timing(starter)),
            yours: timing(yours),
            solution: timing(1.0),
            no_gain: no_gain.map(str::to_owned),
        };
        said(&Readings::Agrees(Timed::Times(times)), made_up_gpu())
    };
    let gained = said(3.0, 1.0, Some("One wave."));
    assert!(
        gained.contains("3 times as fast as the starter") && !gained.contains("wave"),
        "{gained}"
    );
    assert!(!said(1.02, 0.3, Some("One wave.")).contains("wave"));
    assert!(said(1.02, 1.0, Some("One wave.")).ends_with("One wave."));
    assert!(said(0.5, 1.0, None).contains("A cache"));
}

#[test]
fn a_failure_is_named_and_blamed_on_nothing_else() {
    let text = said(&Readings::NotTried, AdapterUse::Failed("it stopped working".to_owned()));
    assert_eq!(text, "The adapter failed, but your pass stands: it stopped working.");
}

fn timed(exercise: Exercise, source: &str) -> Result<Times, String> {
    let timing = vec![launch("large", 4096), launch("past any limit", 200_000_000)];
    let exercise = Exercise { timing, ..exercise };
    let mut context = Context::unwatched(Setup::default());
    let mut bench = Bench::new(&mut context, &report);
    let times = bench.on_gpu(&(), |bench, gpu| Ok(measure::time(bench, gpu, &exercise, source)));
    times.unwrap().expect("an adapter").map_err(|error| measure::why_untimed(&error))
}

#[test]
#[ignore = "needs an adapter"]
fn timing_uses_a_size_that_fits_leaves_out_an_unsafe_starter_and_checks_the_result() {
    let all = timed(exercise(), SOLUTION).unwrap();
    assert!(all.starter.is_some() && all.launch == "large");
    let unguarded = Exercise { starter: edit("i < n", "true"), ..exercise() };
    assert!(timed(unguarded, SOLUTION).unwrap().starter.is_none());
    let error = timed(exercise(), &edit("i < n", "i < min(n, 100u)")).err().unwrap();
    assert!(error.starts_with("yours gives 0 at out[100]"), "{error}");
}

#[test]
#[ignore = "needs an adapter"]
fn a_kernel_that_relies_on_zeroed_memory_only_when_large_is_still_timed() {
    let counting = "var<workgroup> seen: array<f32, 32>;\n@compute";
    let late = "var stale = 0.0; if n > 99u { stale = seen[i % 32u]; } seen[i % 32u] = 7.0;
        out[i] = stale +";
    timed(exercise(), &edit("@compute", counting).replace("out[i] =", late)).unwrap();
}

const CUDA_SOLUTION: &str = "__global__ void twice(const float *a, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2.0f * a[i];
}";

fn cuda_launch(name: &str, n: u32) -> Launch {
    let mut launch = launch(name, n);
    launch.buffers.shift_remove("n");
    launch.args.insert("n".to_owned(), vec![Scalar::Int(n.into())]);
    launch.passes[0].block = Some(Block::Shape([32, 1, 1]));
    launch
}

fn cuda_exercise() -> Exercise {
    Exercise {
        language: Language::Cuda,
        starter: CUDA_SOLUTION.replace("2.0f * a[i]", "a[i] + a[i]"),
        solution: CUDA_SOLUTION.to_owned(),
        launches: vec![cuda_launch("whole", 32), cuda_launch("ragged", 40)],
        timing: vec![cuda_launch("large", 4096)],
        wrong: Vec::new(),
        alternatives: Vec::new(),
        ..exercise()
    }
}

#[test]
#[ignore = "needs an adapter"]
fn cuda_is_checked_and_timed_or_else_refused_by_line() {
    let (exercise, mut context) = (cuda_exercise(), Context::unwatched(Setup::default()));
    let mut tried =
        |source: &str| measure(&exercise, source, &mut context).unwrap().read().unwrap();
    assert!(matches!(tried(CUDA_SOLUTION), Readings::Agrees(_)));
    let wide = "__shared__ unsigned long long count; if (n < 0) atomicAdd(&count, 1ull); if (i";
    let text = said(&tried(&CUDA_SOLUTION.replace("if (i", wide)), made_up_gpu());
    assert!(text.contains("your pass stands. It said: line 3 has an atomic on a 64-bit"), "{text}");

    let mut bench = Bench::new(&mut context, &report);
    let times = bench.on_gpu(&(), |bench, gpu| measure::time(bench, gpu, &exercise, CUDA_SOLUTION));
    assert!(times.unwrap().expect("an adapter").starter.is_some());
}

#[test]
#[ignore = "needs an adapter"]
fn too_much_workgroup_memory_is_named_as_the_limit() {
    let large = edit("@compute", "var<workgroup> tile: array<f32, 16384>;\n@compute");
    let source = large.replace("out[i] =", "tile[i % 32u] = 0.0; out[i] =");
    let measurement = measure(&exercise(), &source, &mut Context::unwatched(Setup::default()));
    let Readings::Refused { said, .. } = measurement.unwrap().read().unwrap() else {
        panic!("this test needs an adapter with less than 64 KiB for a workgroup");
    };
    assert!(said.contains("65,536 bytes") && said.contains("allows at most"), "{said}");
}
