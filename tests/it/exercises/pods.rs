use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let table = case.input("table");
    let rows: Vec<&[f64]> = table.chunks(case.size("width")).collect();
    let out = case.input("ids").into_iter().flat_map(|id| rows[id as usize]).copied().collect();
    (step == "lookup").then(|| vec![("out", out)])
}
