//! The model's compiler must not change what a kernel works out. The tests of random programs and
//! of the CUDA corpus call `compiled` too.

use hwtutor::course::Course;
use hwtutor::grade::Key;
use hwtutor::kernel::{Block, Buffers, Kernel, Language, Launch, Size, Source};
use hwtutor::model::chips::Chips;
use hwtutor::model::gpu::Gpu;
use hwtutor::sim::{timing, warp};

/// The buffers that the compiled kernel leaves. Its profile must add up, too.
pub fn compiled(kernel: &Kernel, launch: &Launch) -> Buffers {
    let gpu = Gpu::find(Chips::built_in(), Gpu::USUAL_ID).unwrap();
    let profile = timing::profile(kernel, launch, &gpu).unwrap();
    let in_lines: f64 = profile.lines.iter().map(|line| line.time_us).sum();
    assert!(profile.launch_us > 0.0 && in_lines >= 0.0, "{profile:?}");
    assert!(
        (profile.launch_us + profile.block_starts_us + in_lines - profile.time_us).abs() < 1e-6,
        "{profile:?}"
    );
    assert!(profile.advice.iter().all(|it| it.text.chars().count() <= 140), "{profile:?}");
    timing::run_as_compiled(kernel, launch, &gpu).unwrap()
}

#[test]
fn every_solution_stays_right() {
    let mut failures = Vec::new();
    for lesson in Course::builtin().course.lessons {
        for step in &lesson.steps {
            for exercise in Language::FOR_GPU.into_iter().filter_map(|it| step.exercise_in(it)) {
                let (kernel, key) = (exercise.parse(&exercise.solution), Key::of(exercise));
                let (kernel, key) = (kernel.unwrap(), key.unwrap());
                let buffers = compiled(&kernel, &exercise.launches[0]);
                if let Some(mismatch) = key.mismatch(0, &kernel, &buffers) {
                    let language = exercise.language.name();
                    failures.push(format!(
                        "{}/{} in {language}: {}",
                        lesson.id,
                        step.id,
                        mismatch.extent()
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn an_unrolled_loop_takes_the_same_turns_however_it_is_written() {
    let loops = [
        "for (int k = 0; k < n; k++) s = 3 * s + k;",
        "for (int k = 5; k <= n; k += 3) s = 3 * s + k;",
        "for (unsigned k = n; k-- > 0;) s = 3 * s + k;",
        "for (size_t k = 0; k != n; k++) s = 3 * s + k;",
        "int step = n % 5 + 1; for (int k = 0; k < n; k += step) s = 3 * s + k;",
        "int step = -1 - n % 5; for (int k = 96; k < n; k += step) s = 3 * s + k;",
        "for (int k = 0; n % 3 != 1 && k < n; k++) s = 3 * s + k;",
        "for (int k = 0; k < n && k < 50; k++) s = 3 * s + k;",
        "int k = 0; do { s = 3 * s + k; } while (++k < n);",
        "for (int k = 0;; k++) { s += 7; if (k == n) break; s = 3 * s + k; }",
        "for (int k = n; k >= 0; k -= 2) { if (k % 3 == 0) continue; s = 3 * s + k; }",
        "for (int k = 0; k < n; k++) { if (k < 2 || k > 40) continue; if (k & 4) continue; s += k; }",
    ];
    for text in loops {
        let text = format!(
            "__global__ void f(unsigned *out) {{
                int n = threadIdx.x; unsigned s = 1; {text} out[n] = s; }}"
        );
        let mut launch = Launch::new(Size::Groups([1; 3]));
        launch.passes[0].block = Some(Block::Shape([96, 1, 1]));
        launch.buffers.insert("out".into(), "zeros:96".parse().unwrap());
        let kernel = Kernel::parse(&Source::new(Language::Cuda, &text), &launch.passes).unwrap();
        let simulated = warp::run(&kernel, &launch.prepare(&kernel).unwrap()).unwrap();
        assert_eq!(compiled(&kernel, &launch), simulated.buffers, "{text}");
    }
}
