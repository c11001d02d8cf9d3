use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let mut large = case.input("a");
    large.retain(|value| *value >= case.number("limit"));
    match step {
        "remove" => Some(vec![("return", vec![large.iter().sum()])]),
        "filter" => {
            let (mut out, kept) = (case.input("out"), large.len());
            out[..kept].copy_from_slice(&large);
            out[kept] = -1.0;
            Some(vec![("out", out), ("return", vec![kept as f64])])
        }
        _ => None,
    }
}
