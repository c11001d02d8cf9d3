use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    matches!(step, "transpose" | "pad").then(|| {
        let (a, width) = (case.input("a"), case.size("size"));
        let column = |x: usize| a.iter().skip(x).step_by(width).copied();
        vec![("out", (0..width).flat_map(column).collect())]
    })
}
