use super::*;
use crate::kernel::{Language, Launch, Scalar, Size};
use crate::labs::answers::Times;
use crate::labs::bench::{Conditions, Measurement};
use crate::labs::{Context, Setup};
use crate::measure::Timing;
use crate::report::Viewport;
use crate::text::{Glyphs, format_short_count, plain_text};

/// The starter's, the draft's and the solution's milliseconds.
fn made_up([starter, yours, solution]: [f64; 3]) -> Readings {
    let timing = |median: f64| Timing { median: median / 1e3, spread: 0.02, runs: 9 };
    let times = Times {
        launch: "timing".to_owned(),
        job: "a job of 4M numbers".to_owned(),
        starter: Some(timing(starter)),
        yours: timing(yours),
        solution: timing(solution),
        no_gain: Some("It prefetches.".to_owned()),
    };
    let cpu = "Made-up CPU".to_owned();
    Readings { times, twin: None, is_over_budget: false, cpu, wanted_cores: 1, cores: 1 }
}

fn said(readings: &Readings) -> String {
    let report = report(&Measurement::new(readings, Conditions::default()).unwrap()).unwrap();
    let lines = lines(&report, Viewport::SMALLEST);
    assert!(lines.len() <= 7, "{lines:?}");
    Vec::from_iter(plain_text(&lines, Glyphs::Unicode).split_whitespace()).join(" ")
}

#[test]
fn the_words_follow_the_times() {
    for (times, ending) in [
        ([6.0, 2.0, 2.1], "3× as fast as the starter, and is within noise of the solution."),
        ([6.0, 4.0, 2.0], "1.5× as fast as the starter, and takes 2× as long as the solution."),
        ([6.0, 1.0, 2.0], "2× as fast as the solution. You have beaten the solution here."),
        ([2.0, 2.1, 2.0], "is within noise of the solution. It prefetches."),
    ] {
        let text = said(&made_up(times));
        assert!(text.starts_with("Real time for a job of 4M numbers · measured"), "{text}");
        assert!(text.ends_with(ending), "{text}");
    }
    let text = said(&Readings { is_over_budget: true, ..made_up([6.0, 2.0, 2.0]) });
    assert!(text.contains("The verdict goes by the counts"), "{text}");
}

#[test]
fn a_lack_of_cores_is_told_in_place_of_the_lessons_reason() {
    let on = |cores| said(&Readings { cores, wanted_cores: 4, ..made_up([2.0; 3]) });
    assert!(on(1).contains("only one core") && !on(1).contains("prefetches"), "{}", on(1));
    assert!(on(2).contains("on 2 cores") && on(2).contains("only 2 cores"), "{}", on(2));
    assert!(on(4).ends_with("It prefetches."), "{}", on(4));
}

const ONE_SUM: &str = "float dot(const float *a, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * a[i];
    return sum;
}";
const TWO_SUMS: &str = "float dot(const float *a, int n) {
    float even = 0, odd = 0;
    for (int i = 0; i < n; i += 2) { even += a[i] * a[i]; odd += a[i + 1] * a[i + 1]; }
    return even + odd;
}";

fn launch(name: &str, n: i64) -> Launch {
    let mut launch = Launch { name: name.to_owned(), ..Launch::new(Size::Groups([1; 3])) };
    launch.buffers.insert("a".to_owned(), format!("random:{n}").parse().unwrap());
    launch.args.insert("n".to_owned(), vec![Scalar::Int(n)]);
    launch
}

fn exercise(large: i64) -> Exercise {
    Exercise {
        language: Language::C,
        starter: ONE_SUM.to_owned(),
        solution: TWO_SUMS.to_owned(),
        launches: vec![launch("small", 64)],
        timing: vec![launch("large", large)],
        budgets: Vec::new(),
        alternatives: Vec::new(),
        ..crate::grade::tests::exercise()
    }
}

fn timed(exercise: &Exercise, source: &str) -> Result<Readings, String> {
    let measurement = measure(exercise, source, &mut Context::unwatched(Setup::default()));
    Ok(measurement.map_err(|error| format!("{error:#}"))?.read().unwrap())
}

#[test]
fn a_copy_shares_its_twins_time_and_an_unfinished_starter_has_none() {
    let Readings { times, twin, .. } = timed(&exercise(4096), ONE_SUM).unwrap();
    assert_eq!((twin, times.starter), (Some(Twin::Starter), Some(times.yours)));
    assert_eq!(times.job, format!("large, {} numbers", format_short_count(4096.0)));

    let unfinished = Exercise { starter: ONE_SUM.replace("a[i] * a[i]", "0"), ..exercise(4096) };
    let Readings { times, twin, .. } =
        timed(&unfinished, &format!("// Mine.\n  {TWO_SUMS}")).unwrap();
    assert_eq!((twin, times.starter, times.yours), (Some(Twin::Solution), None, times.solution));
}

#[test]
fn the_draft_is_graded_again_and_checked_at_full_size() {
    let error = |old, new| timed(&exercise(4096), &ONE_SUM.replace(old, new)).err().unwrap();
    assert!(error("a[i] * a[i]", "a[i]").starts_with("only correct code is timed"));
    let short = error("i < n", "i < n && i < 64");
    assert!(
        short.starts_with("in a large job, yours gives") && short.contains("return"),
        "{short}"
    );
    let past_the_end = error("i < n", "i < n + n / 4096");
    assert!(past_the_end.contains("line 3"), "{past_the_end}");
}

#[test]
fn a_noisy_win_is_not_called_one() {
    let mut readings = made_up([9.0, 1.0, 4.0]);
    assert!(said(&readings).contains("beaten"));
    readings.times.solution.spread = 0.68;
    assert!(!said(&readings).contains("beaten"));
}

/// At this length one running sum is more than 1% short.
#[test]
fn a_sum_that_drifts_with_its_order_is_not_called_wrong() {
    assert!(timed(&exercise(1 << 24), ONE_SUM).unwrap().times.starter.is_some());
}
