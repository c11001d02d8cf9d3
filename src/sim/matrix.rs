//! A small matrix for the steppers. Entries are `f32`, in which sums of small whole numbers are exact.

use std::ops::{Index, RangeInclusive};

/// A row and a column.
pub type Spot = (usize, usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub rows: usize,
    pub cols: usize,
    values: Vec<f32>,
}

impl Matrix {
    pub fn from_fn(rows: usize, cols: usize, mut entry: impl FnMut(Spot) -> f32) -> Matrix {
        let values = (0..rows * cols).map(|at| entry((at / cols, at % cols))).collect();
        Matrix { rows, cols, values }
    }

    pub fn random(rows: usize, cols: usize, range: RangeInclusive<i8>, seed: u64) -> Matrix {
        let mut random = fastrand::Rng::with_seed(seed);
        Matrix::from_fn(rows, cols, |_| random.i8(range.clone()).into())
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }
}

impl Index<Spot> for Matrix {
    type Output = f32;

    fn index(&self, (row, col): Spot) -> &f32 {
        &self.values[row * self.cols + col]
    }
}
