//! A job of equal tasks, some of which must wait for one another.

use rayon::prelude::*;

/// Runs on the current rayon pool. The first `serial` tasks are a chain; the rest need its result.
// listing: job
pub fn job(serial: u64, tasks: u64, rounds: usize) -> u64 {
    // Serial: each task needs the result of the one before.
    let seed = (0..serial).fold(1, |last, _| task(last, rounds));
    // Parallel: rayon deals these out to its threads.
    (serial..tasks).into_par_iter().map(|index| task(seed + index, rounds)).sum()
}
// end listing

/// What `job` must return, worked out without rayon.
pub fn expected(serial: u64, tasks: u64, rounds: usize) -> u64 {
    let seed = task(1, serial as usize * rounds);
    (serial..tasks).map(|index| task(seed + index, rounds)).sum()
}

/// Scrambles a number in registers alone, so that threads do not compete for memory.
#[inline(never)]
pub fn task(seed: u64, rounds: usize) -> u64 {
    let mut state = seed as u32;
    for _ in 0..rounds {
        state = (state ^ (state >> 15)).wrapping_mul(0x2c1b_3c6d).wrapping_add(1);
    }
    state.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_job_depends_on_its_chain_and_on_every_task() {
        for serial in [0, 1, 37, 99] {
            assert_eq!(job(serial, 100, 9), expected(serial, 100, 9));
        }
        assert_ne!(job(5, 100, 9), job(6, 100, 9));
        assert_ne!(job(5, 100, 9), job(5, 99, 9));
    }
}
