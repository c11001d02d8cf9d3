//! The lanes that really run. A slow runner does only the first terms of each sum, so that nobody
//! waits on it. That keeps every core and every tile as full as in the whole product.

use std::time::Duration;

use anyhow::Result;

use super::board::Lane;
use crate::cpu::matmul::Shape;
use crate::labs::matmul_race::product::{Lap, Product};
use crate::measure::Timing;
use crate::report::{Source, format_number};

const BUDGET: Duration = Duration::from_millis(150);
/// The longest that one multiply should take, since a timing repeats it.
const LONGEST_SECONDS: f64 = 0.12;
const FIRST_TERMS: usize = 16;

pub struct Run {
    pub timing: Timing,
    terms: usize,
    n: usize,
}

impl Run {
    /// For the whole product.
    pub fn seconds(&self) -> f64 {
        self.timing.median * self.n as f64 / self.terms as f64
    }

    pub fn lane(&self, label: String) -> Lane {
        let mut note = format!("32-bit, answer checked; {}", self.timing.note());
        if self.terms < self.n {
            note += &format!(
                "; scaled up from {}% of the work",
                format_number(100.0 * self.terms as f64 / self.n as f64)
            );
        }
        Lane { label, seconds: Some(self.seconds()), source: Source::Measured, note }
    }
}

pub fn sampled(n: usize, lap: impl Fn(&Product, Duration) -> Result<Lap>) -> Result<Run> {
    let mut terms = n.min(FIRST_TERMS);
    loop {
        let timing = lap(&Product::new(Shape { m: n, n, k: terms })?, BUDGET)?.compute;
        match more_terms(terms, n, timing.median) {
            Some(more) => terms = more,
            None => return Ok(Run { timing, terms, n }),
        }
    }
}

/// The terms to time next, if many more would fit in the time.
fn more_terms(terms: usize, n: usize, seconds: f64) -> Option<usize> {
    let affordable = (terms as f64 * LONGEST_SECONDS / seconds) as usize;
    if affordable >= n {
        return (terms < n).then_some(n);
    }
    (affordable >= 2 * terms).then(|| 1 << affordable.ilog2())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fast_runner_does_every_term_and_a_slow_one_is_scaled_up() {
        assert_eq!(more_terms(32, 1000, 0.001), Some(1000));
        assert_eq!(more_terms(1000, 1000, 0.001), None);
        assert_eq!(more_terms(32, 1000, 0.01), Some(256));
        assert_eq!(more_terms(32, 1000, 0.1), None);
        let run = Run { timing: Timing::of([0.5]), terms: 250, n: 1000 };
        assert_eq!(run.seconds(), 2.0);
        assert!(run.lane(String::new()).note.contains("scaled up from 25%"));
    }
}
