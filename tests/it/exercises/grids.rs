use hwtutor::course::{Course, StepKind};

use super::Case;
use crate::support::{Learner, text};

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let size = case.input("size");
    let (width, height) = (size[0] as usize, size[1] as usize);
    let pixels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let out = match step {
        "map" => pixels.map(|(x, y)| moon(x as f64, y as f64)).collect(),
        "broadcast" => {
            let (roof, level) = (case.input("roof"), case.input("level"));
            pixels.map(|(x, y)| (roof[x] - level[y]).clamp(0.0, 1.0)).collect()
        }
        "greyscale" => case
            .input("rgb")
            .chunks(3)
            .map(|c| 0.299 * c[0] + 0.587 * c[1] + 0.114 * c[2])
            .collect(),
        "mandelbrot" => {
            let view = case.input("view");
            let point = |(x, y)| (view[0] + x as f64 * view[2], view[1] + y as f64 * view[3]);
            pixels.map(point).map(steady_count).collect()
        }
        _ => return None,
    };
    Some(vec![("out", out)])
}

fn moon(x: f64, y: f64) -> f64 {
    let from = |centre: (f64, f64)| (x - centre.0).hypot(2.0 * y - centre.1);
    (11.0 - from((15.0, 10.0))).min(from((22.0, 7.0)) - 9.0).clamp(0.0, 1.0)
}

fn count((re, im): (f64, f64)) -> f64 {
    let orbit = std::iter::successors(Some((0.0, 0.0)), |&(a, b): &(f64, f64)| {
        Some((a * a - b * b + re, 2.0 * a * b + im))
    });
    orbit.take(16).take_while(|(a, b)| a.hypot(*b) <= 2.0).count() as f64
}

/// Counts are compared exactly, so no pixel may lie where an `f32`'s rounding could change its own.
fn steady_count((re, im): (f64, f64)) -> f64 {
    const NUDGE: f64 = 2e-5;
    for (across, down) in [(NUDGE, 0.0), (-NUDGE, 0.0), (0.0, NUDGE), (0.0, -NUDGE)] {
        assert_eq!(count((re + across, im + down)), count((re, im)), "at {re}, {im}");
    }
    count((re, im))
}

#[test]
fn grade_draws_the_output_beside_the_target() {
    let course = Course::builtin().course;
    let StepKind::Kernel(exercise) = &course.step(course.find("grids/broadcast").unwrap()).kind
    else {
        panic!("not a kernel step")
    };
    let learner = Learner::new();
    let graded = |source: &str| {
        let file = learner.write("draft.wgsl", source);
        text(&learner.run(&["grade", "grids/broadcast", &file]).stdout).to_string()
    };
    assert!(graded(&exercise.starter).contains("mark differences"));
    assert!(graded(&exercise.solution).contains("yours: the same"));
    assert!(!graded("fn").contains("target"));
}
