//! Matrices to multiply, and checking a product against `f64` arithmetic.

use anyhow::{Result, ensure};

use super::Shape;

/// At most this many rows, and as many columns, of a product are checked.
const SAMPLED: usize = 32;

/// A and B, filled with values in -1..1.
pub fn inputs(shape: Shape, seed: u64) -> (Vec<f32>, Vec<f32>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut matrix = |cells| (0..cells).map(|_| random.f32() * 2.0 - 1.0).collect();
    (matrix(shape.m * shape.k), matrix(shape.k * shape.n))
}

/// The largest absolute error in a sample of cells. It is infinite if one of them is not a number.
pub fn largest_error(shape: Shape, a: &[f32], b: &[f32], c: &[f32]) -> f64 {
    sample(shape, a, b).map(|cell| cell.error(shape, c)).fold(0.0, f64::max)
}

/// Fails if a sampled cell of `c` is further from the truth than `f32` rounding explains.
pub fn check(shape: Shape, a: &[f32], b: &[f32], c: &[f32]) -> Result<()> {
    let cells = shape.m * shape.n;
    ensure!(c.len() == cells, "the product has {} cells, not {cells}", c.len());
    for cell in sample(shape, a, b) {
        let Cell { row, column, exact, magnitude } = cell;
        // Rounding errors mostly cancel, so they grow with the root of the number of terms.
        let allowed = 2.0 * f64::from(f32::EPSILON) * (shape.k as f64).sqrt() * magnitude;
        ensure!(
            cell.error(shape, c) <= allowed,
            "the product is wrong: row {row}, column {column} is {}, not {}",
            c[row * shape.n + column],
            exact as f32,
        );
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Cell {
    row: usize,
    column: usize,
    exact: f64,
    /// The sum of the terms' absolute values.
    magnitude: f64,
}

impl Cell {
    fn error(self, shape: Shape, c: &[f32]) -> f64 {
        let error = (f64::from(c[self.row * shape.n + self.column]) - self.exact).abs();
        if error.is_nan() { f64::INFINITY } else { error }
    }
}

fn sample(shape: Shape, a: &[f32], b: &[f32]) -> impl Iterator<Item = Cell> {
    let Shape { m, n, k } = shape;
    spread(n).flat_map(move |column| {
        let down: Vec<f64> = (0..k).map(|step| f64::from(b[step * n + column])).collect();
        spread(m).map(move |row| {
            let mut cell = Cell { row, column, exact: 0.0, magnitude: 0.0 };
            for (&a, b) in a[row * k..][..k].iter().zip(&down) {
                let term = f64::from(a) * b;
                cell.exact += term;
                cell.magnitude += term.abs();
            }
            cell
        })
    })
}

/// Evenly spaced indices below `len`, including the first and the last.
fn spread(len: usize) -> impl Iterator<Item = usize> {
    let count = len.min(SAMPLED);
    (0..count).map(move |index| index * (len - 1) / (count - 1).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::matmul::tuned;

    #[test]
    fn a_right_product_passes_and_a_fault_in_any_corner_fails() {
        let shape = Shape { m: 70, n: 45, k: 33 };
        let (a, b) = inputs(shape, 1);
        let mut c = vec![0.0; 70 * 45];
        tuned(shape, &a, &b, &mut c);
        check(shape, &a, &b, &c).unwrap();
        assert!(largest_error(shape, &a, &b, &c) < 1e-5);
        assert!(check(shape, &a, &b, &c[1..]).is_err());
        for corner in [0, 44, 69 * 45, 70 * 45 - 1] {
            for fault in [0.01, f32::NAN] {
                let mut wrong = c.clone();
                wrong[corner] += fault;
                assert!(check(shape, &a, &b, &wrong).is_err());
                assert!(largest_error(shape, &a, &b, &wrong) > 0.009);
            }
        }
    }
}
