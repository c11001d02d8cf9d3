use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let pairs = case.input("x").into_iter().zip(case.input("b"));
    let y = pairs.map(|(x, b)| (x * 0.5 + b).max(0.0) + x).collect();
    (step == "fuse").then(|| vec![("y", y)])
}
