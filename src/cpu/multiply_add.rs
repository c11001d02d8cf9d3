//! A chain of multiply-adds on each element, on every core.

use rayon::prelude::*;

/// Enough independent chains to keep the vector units busy, and few enough to stay in registers.
const CHAINS: usize = 32;
/// Multiply-adds that are worth handing to another core.
const PIECE: usize = 64 * 1024;

/// Applies `x * scale + shift` to each element `work` times, for slices of one length.
pub fn repeat(input: &[f32], [scale, shift]: [f32; 2], work: usize, out: &mut [f32]) {
    let piece = (PIECE / work.max(1)).next_multiple_of(CHAINS).max(CHAINS);
    out.par_chunks_mut(piece).zip(input.par_chunks(piece)).for_each(|(out, input)| {
        let (whole_out, rest_out) = out.as_chunks_mut::<CHAINS>();
        let (whole, rest) = input.as_chunks::<CHAINS>();
        for (out, &start) in whole_out.iter_mut().zip(whole) {
            let mut chains = start;
            for _ in 0..work {
                for x in &mut chains {
                    *x = *x * scale + shift;
                }
            }
            *out = chains;
        }
        for (out, &start) in rest_out.iter_mut().zip(rest) {
            *out = (0..work).fold(start, |x, _| x * scale + shift);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_element_of_a_ragged_array_gets_every_round() {
        let input: Vec<f32> = (0..PIECE + 37).map(|i| i as f32).collect();
        let mut out = vec![0.0; input.len()];
        repeat(&input, [2.0, 1.0], 3, &mut out);
        assert!(input.iter().zip(out).all(|(x, got)| got == 8.0 * x + 7.0));
    }
}
