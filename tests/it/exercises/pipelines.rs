use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let a = case.input("a");
    match step {
        "totals" => Some(vec![("return", vec![a.iter().sum()])]),
        "lanes" => Some(vec![("a", a.into_iter().map(overdriven).collect())]),
        _ => None,
    }
}

fn overdriven(x: f64) -> f64 {
    (27.0 * x + x.powi(3)) / (27.0 + 9.0 * x.powi(2))
}
