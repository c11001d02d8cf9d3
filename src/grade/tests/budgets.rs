//! Budgets on the workload, on one launch, and on traffic that the counters leave out.

use super::*;
use crate::sim::warp::Workload;

fn at_most(counter: &str, most: f64, launch: Option<usize>) -> Budget {
    Budget { counter: counter.into(), max: Some(most), min: None, launch }
}

#[test]
fn the_busiest_thread_is_bounded_and_a_pass_does_not_mention_it() {
    let serial = edit("if i < n", "for (var i = 0u; i < n && id.x == 0u; i++)");
    for (counter, most, says) in [
        (Workload::THREAD_ACCESSES, 2.0, "one thread makes 80 reads and writes"),
        (Workload::THREAD_INSTRUCTIONS, 3.0, "one thread runs 123 instructions"),
        (Workload::GROUP_SHARE, 0.9, "one workgroup does 100% of the work"),
    ] {
        let exercise = Exercise { budgets: vec![at_most(counter, most, None)], ..exercise() };
        let headline = grade(&exercise, &serial).unwrap().headline();
        assert!(headline.starts_with(&format!("Correct, but {says}")), "{headline}");
        let passed = shown(&grade(&exercise, SOLUTION).unwrap().report());
        assert_eq!(passed.trim(), "Pass: safe and correct in both launches.");
    }
}

#[test]
fn a_launch_with_budgets_of_its_own_is_left_out_of_the_totals() {
    let mut exercise = exercise();
    exercise.launches.push(launch("large", 640));
    exercise.budgets.push(at_most("global_load_sectors", 80.0, Some(2)));
    let passed = grade(&exercise, SOLUTION).unwrap();
    assert_eq!((passed.verdict, passed.counters.global_load_sectors), (Verdict::Pass, 9));
    exercise.budgets[1].max = Some(79.0);
    let missed = grade(&exercise, SOLUTION).unwrap();
    assert_eq!((missed.verdict, missed.launch), (Verdict::OverBudget, 2));
    assert_eq!(
        missed.overspent().unwrap().lines.values().sum::<f64>(),
        80.0,
        "the margin's figures"
    );
    assert_eq!(
        audit_watched(&exercise, &|_, _| {})[0].key,
        "launches.2.budgets.global_load_sectors"
    );
}

#[test]
fn atomics_and_wide_values_are_charged_unless_the_solution_has_them_too() {
    let with_tile = |ty: &str, body: &str| {
        edit("let i = id.x;", &format!("let i = id.x; {body}"))
            + &format!("var<workgroup> tile: {ty};")
    };
    let atomic = with_tile("atomic<u32>", "atomicAdd(&tile, 1u);");
    let wide = with_tile("array<f32, 64>", "let all = tile;");
    for (draft, counted, charged) in [(atomic, 0, 6.0), (wide, 3, 48.0)] {
        let budgets = vec![at_most("shared_requests", 3.0, None)];
        let exercise = Exercise { budgets, ..exercise() };
        let missed = grade(&exercise, &draft).unwrap();
        assert_eq!((missed.counters.shared_requests, missed.spending[0].value), (counted, charged));
        assert_eq!((missed.verdict, missed.flagged_lines), (Verdict::OverBudget, vec![7]));
        let exercise = Exercise { solution: draft.clone(), ..exercise };
        assert_eq!(grade(&exercise, &draft).unwrap().verdict, Verdict::Pass);
    }
}
