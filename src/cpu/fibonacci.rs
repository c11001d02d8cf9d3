//! One loop, called in a way that the compiler may delete and in a way that it may not.

use std::hint::black_box;

// listing: loop
fn fibonacci(steps: u64) -> u64 {
    let (mut a, mut b) = (0u64, 1u64);
    for _ in 0..steps {
        (a, b) = (b, a.wrapping_add(b));
    }
    a
}
// end listing

#[inline(never)]
pub fn ignoring_result(steps: u64) {
    // listing: ignored
    fibonacci(steps); // result ignored
    // end listing
}

#[inline(never)]
pub fn using_result(steps: u64) -> u64 {
    // listing: used
    black_box(fibonacci(steps)) // result used
    // end listing
}

/// The same number by the doubling identities, to check the loop against.
pub fn expected(steps: u64) -> u64 {
    let (mut a, mut b) = (std::num::Wrapping(0u64), std::num::Wrapping(1u64));
    for bit in (0..u64::BITS).rev() {
        (a, b) = (a * (b + b - a), a * a + b * b);
        if steps >> bit & 1 == 1 {
            (a, b) = (b, a + b);
        }
    }
    a.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loop_and_the_doubling_agree_even_past_overflow() {
        assert_eq!(using_result(10), 55);
        (0..200).for_each(|steps| assert_eq!(using_result(steps), expected(steps)));
    }
}
