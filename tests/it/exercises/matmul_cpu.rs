use super::Case;

pub fn reference(_: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let (a, b) = (case.input("a"), case.input("b"));
    let (cols, terms) = (case.size("cols"), case.size("terms"));
    let mut c = Vec::new();
    for row in a.chunks(terms) {
        for col in 0..cols {
            c.push((0..terms).map(|term| row[term] * b[term * cols + col]).sum());
        }
    }
    Some(vec![("c", c)])
}
