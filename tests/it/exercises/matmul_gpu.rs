use super::Case;

/// Every exercise computes the same product.
pub fn reference(_: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let [_, n, k] = case.input("size")[..] else { return None };
    let (n, k, a, b) = (n as usize, k as usize, case.input("a"), case.input("b"));
    let cell = |row: &[f64], col: usize| (0..k).map(|i| row[i] * b[i * n + col]).sum();
    let c = a.chunks(k).flat_map(|row| (0..n).map(move |col| cell(row, col)));
    Some(vec![("c", c.collect())])
}
