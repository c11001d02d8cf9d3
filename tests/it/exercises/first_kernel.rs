use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let a = case.input("a").into_iter();
    let out = match step {
        "mend" => a.zip(0..).map(|(a, index)| a * f64::from(index)).collect(),
        "add-ten" => a.map(|a| a + 10.0).collect(),
        "add-arrays" | "guard" | "many-groups" | "grid-stride" => {
            a.zip(case.input("b")).map(|(a, b)| a + b).collect()
        }
        _ => return None,
    };
    Some(vec![("out", out)])
}
