//! Kernels that read long arrays once, from end to end, on the current rayon pool.

use std::hint::black_box;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

/// Enough independent sums to keep two multiply-add units busy.
const CHAINS: usize = 12;
/// What one task reads. It divides into `CHAINS` vectors of any width, and is short enough that
/// sums of small whole numbers stay exact in f32.
pub const PIECE: usize = CHAINS * 2048;

/// `repeats` multiply-adds on each value: the last adds it to the result, and the others add one.
pub fn repeated_sum(values: &[f32], repeats: usize) -> f64 {
    let arch = Arch::new();
    values.par_chunks(PIECE).map(|values| arch.dispatch(RepeatedSum { values, repeats })).sum()
}

/// The sum of `a[i] * b[i]`, for slices of one length.
pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    let arch = Arch::new();
    a.par_chunks(PIECE).zip(b.par_chunks(PIECE)).map(|(a, b)| arch.dispatch(Dot { a, b })).sum()
}

struct RepeatedSum<'a> {
    values: &'a [f32],
    repeats: usize,
}

impl WithSimd for RepeatedSum<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let RepeatedSum { values, repeats } = self;
        let (groups, rest) = grouped::<S>(values);
        // Hidden from the compiler, which would otherwise drop the multiply.
        let one = simd.splat_f32s(black_box(1.0));
        // With the chains and `one`, two sums fit in the 16 registers of AVX2.
        let mut sums = [simd.splat_f32s(0.0); 2];
        // listing: dial
        for &(mut vectors) in groups {
            for _ in 1..repeats {
                for x in &mut vectors {
                    *x = simd.mul_add_e_f32s(*x, one, one);
                }
            }
            for i in 0..CHAINS {
                sums[i % 2] = simd.mul_add_e_f32s(vectors[i], one, sums[i % 2]);
            }
        }
        // end listing
        let rest = total(rest) + (rest.len() * repeats.saturating_sub(1)) as f64;
        total(bytemuck::cast_slice(&{ sums })) + rest
    }
}

struct Dot<'a> {
    a: &'a [f32],
    b: &'a [f32],
}

impl WithSimd for Dot<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let ((a, a_rest), (b, b_rest)) = (grouped::<S>(self.a), grouped::<S>(self.b));
        let mut sums = [simd.splat_f32s(0.0); CHAINS];
        for (a, b) in a.iter().zip(b) {
            for i in 0..CHAINS {
                sums[i] = simd.mul_add_e_f32s(a[i], b[i], sums[i]);
            }
        }
        let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| f64::from(a * b)).sum();
        total(bytemuck::cast_slice(&{ sums })) + rest
    }
}

/// Whole groups of `CHAINS` vectors, and the values left over.
#[inline(always)]
fn grouped<S: Simd>(values: &[f32]) -> (&[[S::f32s; CHAINS]], &[f32]) {
    let groups = S::as_simd_f32s(values).0.as_chunks::<CHAINS>().0;
    (groups, &values[size_of_val(groups) / size_of::<f32>()..])
}

fn total(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_counts_at_any_length() {
        for length in [0, 1, 95, 200, 2 * PIECE + 101] {
            let cycle = |period| (0..length).map(|i| (1 + i % period) as f32).collect::<Vec<f32>>();
            let (a, b) = (cycle(7), cycle(5));
            let products: Vec<f32> = a.iter().zip(&b).map(|(a, b)| a * b).collect();
            assert_eq!(repeated_sum(&a, 3), total(&a) + 2.0 * length as f64);
            assert_eq!(dot(&a, &b), total(&products));
        }
    }
}
