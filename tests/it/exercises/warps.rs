use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    Some(match step {
        "regroup" => vec![("v", case.input("v").into_iter().enumerate().map(looped).collect())],
        "balance" => vec![("out", case.input("a").chunks(256).flat_map(running_totals).collect())],
        _ => return None,
    })
}

/// Both loops have a closed form.
fn looped((index, x): (usize, f64)) -> f64 {
    match index % 2 {
        0 => 20.0 - (20.0 - x) * 0.99f64.powi(50),
        _ => (x * x + 50.0 * 0.5).sqrt(),
    }
}

pub fn running_totals(block: &[f64]) -> Vec<f64> {
    (1..=block.len()).map(|count| block[..count].iter().sum()).collect()
}
