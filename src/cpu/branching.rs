//! One sum with a branch and without, and orderings of the same values to run it on.

/// Half of all byte values reach this.
const THRESHOLD: u8 = 128;

#[inline(never)]
// listing: branch
pub fn sum_with_branch(values: &[u8]) -> u64 {
    let mut total = 0;
    for &value in values {
        if value >= THRESHOLD {
            total = opaque(total + u64::from(value));
        }
    }
    total
}
// end listing

#[inline(never)]
// listing: branch-free
pub fn sum_without_branch(values: &[u8]) -> u64 {
    let mut total = 0;
    for &value in values {
        let keep = u64::from(value >= THRESHOLD);
        total = opaque(total + u64::from(value) * keep);
    }
    total
}
// end listing

/// Returns `total` in a way that the compiler can neither see through nor run speculatively.
/// Inside an `if`, that keeps the branch; in either loop, it rules out vector instructions.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn opaque(mut total: u64) -> u64 {
    // SAFETY: the assembly is only a comment, so it runs no instruction and changes nothing.
    unsafe { std::arch::asm!("/* {0} */", inout(reg) total, options(nomem, nostack)) };
    total
}

/// The portable form goes through memory, which adds a few cycles to both loops.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[inline(always)]
pub(super) fn opaque(total: u64) -> u64 {
    std::hint::black_box(total)
}

/// `count` values in rising order, spread evenly so that half of them reach the threshold.
pub fn sorted_values(count: usize) -> Vec<u8> {
    (0..count as u64).map(|index| (index * 256 / count as u64) as u8).collect()
}

/// A copy of `values` in which about `share` of the places, picked at random, swap their contents.
pub fn partly_shuffled(values: &[u8], share: f64) -> Vec<u8> {
    // The same seed picks the same places twice, which saves storing them.
    let picker = || {
        let mut random = fastrand::Rng::with_seed(1);
        move || random.f64() < share
    };
    let mut is_picked = picker();
    let mut moved: Vec<u8> = values.iter().copied().filter(|_| is_picked()).collect();
    fastrand::Rng::with_seed(2).shuffle(&mut moved);
    let (mut shuffled, mut is_picked) = (values.to_vec(), picker());
    for (place, value) in shuffled.iter_mut().filter(|_| is_picked()).zip(moved) {
        *place = value;
    }
    shuffled
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn both_loops_keep_the_threshold_and_drop_what_is_below() {
        let values = [0, 127, 128, 255, 5];
        assert_eq!((sum_with_branch(&values), sum_without_branch(&values)), (383, 383));
    }

    #[test]
    fn shuffling_a_share_sends_half_of_it_the_unexpected_way() {
        let sorted = sorted_values(100_000);
        for share in [0.0, 0.5, 1.0] {
            let pairs = sorted.iter().zip(partly_shuffled(&sorted, share));
            let turned = pairs.filter(|(was, is)| (**was >= THRESHOLD) != (*is >= THRESHOLD));
            assert!((turned.count() as f64 / 1e5 - share / 2.0).abs() < 0.01);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn every_ordering_holds_the_same_values(count in 0..600usize, share in 0.0..=1.0) {
            let sorted = sorted_values(count);
            let mut shuffled = partly_shuffled(&sorted, share);
            prop_assert_eq!(sum_without_branch(&shuffled), sum_with_branch(&sorted));
            shuffled.sort_unstable();
            prop_assert_eq!(shuffled, sorted);
        }
    }
}
