use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let (table, cols) = (case.input("a"), case.size("cols"));
    let columns = (0..cols).map(|col| table[col..].iter().step_by(cols).copied());
    match step {
        "swap" => Some(vec![("totals", columns.map(Iterator::sum).collect())]),
        "transpose" => Some(vec![("out", columns.flatten().collect())]),
        _ => None,
    }
}
