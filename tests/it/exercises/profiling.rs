use hwtutor::course::{Course, StepKind};
use hwtutor::grade::Exercise;
use hwtutor::kernel::Language;
use hwtutor::labs::exercise_times::Baselines;
use hwtutor::model::chips::Chips;
use hwtutor::model::gpu::Gpu;
use hwtutor::report::Value;
use hwtutor::sim::timing::{Bound, Profile};

use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let mut out = Vec::new();
    match step {
        "rays-fix" => {
            let mut hits = vec![0.0; 16];
            for (index, pixel) in case.input("pixels").into_iter().enumerate() {
                hits[index % 16] += f64::from(pixel > 996.0);
            }
            return Some(vec![("hits", hits)]);
        }
        "glare-fix" => {
            let stars = case.input("stars");
            for spot in case.input("spots").chunks(2) {
                out.push(stars.chunks(2).map(|star| glare(star, spot)).fold(0.0, f64::max));
            }
        }
        "darkroom-fix" => {
            let curve = case.input("curve");
            out.extend(case.input("pixels").iter().map(|pixel| curve[*pixel as usize]));
        }
        _ => return None,
    }
    Some(vec![("out", out)])
}

fn glare(star: &[f64], spot: &[f64]) -> f64 {
    let squared = (star[0] - spot[0]).powi(2) + (star[1] - spot[1]).powi(2);
    (1..=12).map(|air| (-squared / f64::from(air)).exp()).sum()
}

fn exercise<'a>(course: &'a Course, case: &str, language: Language) -> &'a Exercise {
    let at = course.find(&format!("profiling/{case}-fix")).unwrap();
    course.step(at).exercise_in(language).unwrap()
}

#[test]
fn each_case_profiles_the_kernel_that_the_learner_then_mends() {
    let course = Course::builtin().course;
    for case in ["rays", "glare", "darkroom"] {
        for language in Language::FOR_GPU {
            let at = course.find(&format!("profiling/{case}")).unwrap();
            let StepKind::Lab(lab) = &course.step(at).in_language(language).kind else {
                panic!("{case} is no lab");
            };
            let starter = Value::from(exercise(&course, case, language).starter.as_str());
            assert_eq!(lab.params.values()["source"], starter, "{case} in {}", language.name());
        }
    }
}

/// The quizzes state their evidence whatever the chip, so the model must show it on each.
fn assert_on_every_gpu(case: &str, hot_code: &[&str], shows_cause: fn(&Profile) -> bool) {
    let course = Course::builtin().course;
    let gpus = Vec::from_iter(Chips::built_in().iter().filter_map(|chip| Gpu::of(chip).ok()));
    assert!(gpus.len() >= 10);
    for language in Language::FOR_GPU {
        let exercise = exercise(&course, case, language);
        for gpu in &gpus {
            let Baselines { starter, solution } = Baselines::of(exercise, gpu).unwrap();
            let starter = starter.unwrap();
            let place = format!("{case} in {} on {}", language.name(), starter.chip);
            assert!(shows_cause(&starter), "{place}: {starter:?}");

            let hottest = starter.lines.iter().max_by(|a, b| a.share.total_cmp(&b.share)).unwrap();
            let code = exercise.starter.lines().nth(hottest.line - 1).unwrap();
            assert!(hot_code.iter().any(|it| code.contains(it)), "{place}: `{code}` is hottest");
            let gain = starter.time_us / solution.time_us;
            assert!(gain > 3.0, "{place}: the solution gains {gain}");
        }
    }
}

fn busy(profile: &Profile, unit: Bound) -> f64 {
    profile.busy.iter().find(|it| it.unit == unit).map_or(0.0, |it| it.share)
}

#[test]
fn the_ray_counter_queues_for_atomics_on_every_gpu() {
    assert_on_every_gpu("rays", &["atomicAdd"], |it| {
        busy(it, Bound::Atomics) > 0.9 && busy(it, Bound::Dram) < 0.3
    });
}

#[test]
fn the_glare_map_is_short_of_arithmetic_on_every_gpu() {
    assert_on_every_gpu("glare", &["sum += exp"], |it| {
        let sm = busy(it, Bound::Arithmetic).max(busy(it, Bound::Issue));
        sm > 0.9 && it.arithmetic_share < 0.5 && busy(it, Bound::L1) < 0.2
    });
}

#[test]
fn the_darkroom_keeps_no_unit_busy_on_any_gpu() {
    assert_on_every_gpu("darkroom", &["Barrier", "__syncthreads", "table[k]"], |it| {
        it.busy.iter().all(|unit| unit.share < 0.7) && it.active_lanes < 4.0
    });
}
