//! Repeating work within a time budget.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use super::Timing;

const FEWEST_RUNS: usize = 5;
/// The fewest calls that a timing makes, however small its budget, and one to spare.
pub const LEAST_CALLS: usize = FEWEST_RUNS + 2;
const MOST_RUNS: usize = 1000;
/// One part in this many of the budget goes on warming caches, predictors and the clock speed.
const WARM_UP_PARTS: u32 = 8;
/// Reading the clock takes tens of nanoseconds, which would show in a much shorter sample.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(100);
const LARGEST_BATCH: usize = 1 << 20;
/// The fewest runs that give a median and a spread.
const FEWEST_SLOW_RUNS: usize = 3;
/// A round of variants that takes this long is not repeated.
const LONGEST_REPEATED_ROUND: Duration = Duration::from_secs(2);

/// Times one call of `work`, after a warm-up, repeating it for about `budget`. Slow work overruns
/// the budget, since it is called at least six times. Pass its result to `std::hint::black_box`.
pub fn time(budget: Duration, work: impl FnMut()) -> Timing {
    let start = Instant::now();
    time_on(&|| start.elapsed(), budget, work)
}

/// Like `time`, for `count` variants whose index `work` is given. They take turns for about
/// `budget` in all, so that a change in load or clock speed affects them alike.
pub fn time_in_turns(count: usize, budget: Duration, work: impl FnMut(usize)) -> Vec<Timing> {
    let start = Instant::now();
    time_in_turns_on(&|| start.elapsed(), count, budget, work)
}

/// Like `time_in_turns`, for work that times itself. Returns each variant's samples after the
/// warm-up, and stops at the first error.
pub fn take_turns<T, E>(
    count: usize,
    budget: Duration,
    sample: impl FnMut(usize) -> Result<T, E>,
) -> Result<Vec<Vec<T>>, E> {
    let start = Instant::now();
    take_turns_on(&|| start.elapsed(), count, budget, sample)
}

/// Like `take_turns`, for work that may be of any length, such as a learner's. Slow work gets no
/// warm-up and fewer runs, down to one.
pub fn take_turns_within<T, E>(
    count: usize,
    budget: Duration,
    sample: impl FnMut(usize) -> Result<T, E>,
) -> Result<Vec<Vec<T>>, E> {
    let start = Instant::now();
    take_turns_within_on(&|| start.elapsed(), count, budget, sample)
}

fn take_turns_within_on<T, E>(
    now: &impl Fn() -> Duration,
    count: usize,
    budget: Duration,
    mut sample: impl FnMut(usize) -> Result<T, E>,
) -> Result<Vec<Vec<T>>, E> {
    let (start, mut warm_up_rounds) = (now(), 0);
    let mut samples: Vec<Vec<T>> = (0..count).map(|_| Vec::new()).collect();
    for rounds in 1..=MOST_RUNS {
        for (variant, samples) in samples.iter_mut().enumerate() {
            samples.push(sample(variant)?);
        }
        let spent = now() - start;
        let round = spent / rounds as u32;
        if spent <= budget / WARM_UP_PARTS {
            warm_up_rounds = rounds.min(MOST_RUNS / WARM_UP_PARTS as usize);
        }
        let is_enough = rounds - warm_up_rounds >= FEWEST_SLOW_RUNS && spent + round > budget;
        if is_enough || round >= LONGEST_REPEATED_ROUND {
            break;
        }
    }
    for samples in &mut samples {
        samples.drain(..warm_up_rounds);
    }
    Ok(samples)
}

fn time_on(now: &impl Fn() -> Duration, budget: Duration, mut work: impl FnMut()) -> Timing {
    time_in_turns_on(now, 1, budget, |_| work())[0]
}

fn time_in_turns_on(
    now: &impl Fn() -> Duration,
    count: usize,
    budget: Duration,
    mut work: impl FnMut(usize),
) -> Vec<Timing> {
    let mut time_batch = |variant: usize, calls: usize| {
        let start = now();
        for _ in 0..calls {
            work(variant);
        }
        now() - start
    };
    let start = now();
    let mut batches = Vec::new();
    for variant in 0..count {
        batches.push(batch_size(budget, |calls| time_batch(variant, calls)));
    }
    let mut sample = |variant: usize| time_batch(variant, batches[variant]).as_secs_f64();
    let mut samples = vec![Vec::new(); count];
    if now() - start > budget {
        // Work this slow has had its warm-up, and nobody should wait for another.
        for _ in 0..FEWEST_RUNS {
            for (variant, samples) in samples.iter_mut().enumerate() {
                samples.push(sample(variant));
            }
        }
    } else {
        let Ok(taken) = take_turns_on(now, count, budget, |it| Ok::<_, Infallible>(sample(it)));
        samples = taken;
    }
    samples.into_iter().zip(batches).map(|(runs, batch)| Timing::of(runs).per(batch)).collect()
}

/// How many calls make a sample that is long enough to time.
fn batch_size(budget: Duration, mut time_batch: impl FnMut(usize) -> Duration) -> usize {
    let mut batch = 1;
    while batch < LARGEST_BATCH {
        // A first call is often slow only because it is cold, so a long batch has to be long twice.
        let first = time_batch(batch);
        if first > budget || (first >= SHORTEST_SAMPLE && time_batch(batch) >= SHORTEST_SAMPLE) {
            break;
        }
        batch *= 2;
    }
    batch
}

fn take_turns_on<T, E>(
    now: &impl Fn() -> Duration,
    count: usize,
    budget: Duration,
    mut sample: impl FnMut(usize) -> Result<T, E>,
) -> Result<Vec<Vec<T>>, E> {
    let start = now();
    for _ in 0..MOST_RUNS {
        for variant in 0..count {
            sample(variant)?;
        }
        if now() - start >= budget / WARM_UP_PARTS {
            break;
        }
    }
    let mut samples: Vec<Vec<T>> = (0..count).map(|_| Vec::new()).collect();
    for round in 0..MOST_RUNS {
        if round >= FEWEST_RUNS && now() - start >= budget {
            break;
        }
        for (variant, samples) in samples.iter_mut().enumerate() {
            samples.push(sample(variant)?);
        }
    }
    Ok(samples)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    const BUDGET: Duration = Duration::from_millis(80);

    /// Times work whose nth call takes `cost(n)` nanoseconds, on a clock that takes 30 to read.
    fn on_fake_clock(budget: Duration, cost: impl Fn(u64) -> u64) -> (Timing, u64) {
        let (clock, mut calls) = (Cell::new(0), 0);
        let now = || Duration::from_nanos(clock.replace(clock.get() + 30));
        let timing = time_on(&now, budget, || {
            clock.set(clock.get() + cost(calls));
            calls += 1;
        });
        (timing, calls)
    }

    #[test]
    fn the_budget_sets_the_run_count_and_warm_up_is_not_counted() {
        let (timing, calls) = on_fake_clock(BUDGET, |_| 1_000_000);
        assert_eq!((timing.runs, calls), (70, 82));
        assert!((timing.median - 1e-3).abs() < 1e-7);
    }

    #[test]
    fn short_work_is_batched_even_after_a_slow_first_call() {
        let (timing, _) = on_fake_clock(BUDGET, |call| if call == 0 { 500_000 } else { 10 });
        assert!((timing.nanoseconds() - 10.0).abs() < 0.01, "{timing:?}");
    }

    #[test]
    fn a_machine_that_slows_down_midway_affects_every_variant_alike() {
        let clock = Cell::new(0);
        let now = || Duration::from_micros(clock.get());
        let timings = time_in_turns_on(&now, 2, BUDGET, |variant| {
            let slowdown = if clock.get() < 20_000 { 1 } else { 3 };
            clock.set(clock.get() + [100, 200][variant] * slowdown);
        });
        assert_eq!(timings[0].runs, timings[1].runs);
        assert!((timings[1].median / timings[0].median - 2.0).abs() < 1e-9, "{timings:?}");
    }

    #[test]
    fn run_counts_stay_within_their_limits() {
        let (slow, calls) = on_fake_clock(BUDGET, |_| 1_000_000_000);
        assert_eq!((slow.runs, calls), (FEWEST_RUNS, 6));
        assert_eq!(on_fake_clock(Duration::from_secs(60), |_| 200_000).0.runs, MOST_RUNS);
    }

    #[test]
    fn work_of_any_length_gets_the_runs_that_there_is_time_for() {
        let runs_and_calls = |microseconds: u64| {
            let clock = Cell::new(0);
            let now = || Duration::from_micros(clock.get());
            let sample = |_| Ok::<_, ()>(clock.replace(clock.get() + microseconds));
            let samples = take_turns_within_on(&now, 2, BUDGET, sample).unwrap();
            (samples[1].len(), clock.get() / microseconds)
        };
        assert_eq!(runs_and_calls(1), (875, 2000));
        assert_eq!(runs_and_calls(1000), (35, 80));
        assert_eq!(runs_and_calls(100_000), (3, 6));
        assert_eq!(runs_and_calls(5_000_000), (1, 2));
    }

    #[test]
    fn work_may_report_its_own_time_or_fail() {
        let reported = take_turns(2, Duration::ZERO, Ok::<usize, ()>);
        assert_eq!(reported, Ok(vec![vec![0; FEWEST_RUNS], vec![1; FEWEST_RUNS]]));
        assert_eq!(take_turns(1, BUDGET, |_| Err::<(), _>("lost")), Err("lost"));
    }
}
