//! Printing a figure beside its target.

use std::time::Instant;

pub fn milliseconds(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

pub fn percentile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}

pub fn show(what: &str, value: f64, unit: &str, target: f64) {
    println!(
        "{what:50} {value:8.1} {unit:5}  target {target}{}",
        if value > target { "  MISSED" } else { "" }
    );
}
