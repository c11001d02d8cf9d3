use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let out = match step {
        "round" => {
            case.input("a").iter().map(|a| half::bf16::from_f32(*a as f32).to_f64()).collect()
        }
        "dot" => {
            let x_scale = case.input("x_scale")[0];
            let quantise = |x: &f64| (x / x_scale).round_ties_even().clamp(-127.0, 127.0);
            let x: Vec<f64> = case.input("x").iter().map(quantise).collect();
            let (w, w_scale) = (case.input("w"), case.input("w_scale"));
            let dot = |row: &[f64]| row.iter().zip(&x).map(|(w, x)| w * x).sum::<f64>();
            w.chunks(x.len()).zip(w_scale).map(|(row, scale)| dot(row) * scale * x_scale).collect()
        }
        _ => return None,
    };
    Some(vec![("out", out)])
}
