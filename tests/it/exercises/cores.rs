use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let a = case.input("a");
    match step {
        "share" => Some(vec![("out", a.iter().map(|x| steps(*x as u64)).collect())]),
        "unshare" => {
            let mut counts = vec![0.0; case.input("counts").len()];
            let cores = counts.len() / 4;
            for core in 0..cores {
                for value in &a[a.len() * core / cores..a.len() * (core + 1) / cores] {
                    counts[4 * core + *value as usize] += 1.0;
                }
            }
            Some(vec![("counts", counts)])
        }
        _ => None,
    }
}

fn steps(x: u64) -> f64 {
    match x {
        1 => 0.0,
        _ if x.is_multiple_of(2) => 1.0 + steps(x / 2),
        _ => 1.0 + steps(3 * x + 1),
    }
}
