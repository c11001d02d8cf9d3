use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let a = case.input("a");
    let returned = match step {
        "sum" => a.iter().sum(),
        "count" => a.iter().filter(|value| **value > case.number("limit")).count() as f64,
        _ => return None,
    };
    Some(vec![("return", vec![returned])])
}
