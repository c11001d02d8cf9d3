//! Threads that each add to a counter of their own, a chosen distance from the next thread's.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rayon::ThreadPool;

const COUNTER_BYTES: usize = size_of::<AtomicU64>();
const PAGE_BYTES: usize = 4096;

#[inline(never)]
// listing: count
fn count(counter: &AtomicU64, additions: usize) {
    for _ in 0..additions {
        counter.fetch_add(1, Relaxed);
    }
}
// end listing

pub struct Race {
    /// The slowest thread's.
    pub time: Duration,
    /// Whether all the threads were counting for most of that time, rather than taking turns.
    pub together: bool,
}

/// Counts on each of the pool's threads, with counters `gap` bytes apart.
pub fn race(pool: &ThreadPool, gap: usize, additions: usize) -> Result<Race> {
    let threads = pool.current_num_threads();
    let storage: Vec<AtomicU64> =
        (0..(threads * gap + PAGE_BYTES) / COUNTER_BYTES).map(|_| AtomicU64::new(0)).collect();
    // From the start of a page, the gap alone decides which counters share a cache line.
    let counters = &storage[storage.as_ptr().addr().wrapping_neg() % PAGE_BYTES / COUNTER_BYTES..];
    let own = |thread: usize| &counters[thread * gap / COUNTER_BYTES];
    let ready = AtomicUsize::new(0);
    let spans = pool.broadcast(|thread| {
        // A thread that slept at a barrier could wake after the others had finished.
        ready.fetch_add(1, Relaxed);
        while ready.load(Relaxed) < threads {
            std::thread::yield_now();
        }
        let start = Instant::now();
        count(own(thread.index()), additions);
        start..Instant::now()
    });
    for total in (0..threads).map(|thread| own(thread).load(Relaxed)) {
        ensure!(total == additions as u64, "a counter reached {total} instead of {additions}");
    }
    let time = spans.iter().map(|span| span.end - span.start).max().unwrap_or_default();
    let last_start = spans.iter().map(|span| span.start).max();
    let together =
        last_start.is_some_and(|start| spans.iter().all(|span| span.end > start + time / 2));
    Ok(Race { time, together })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_thread_must_have_a_counter_of_its_own() {
        let pool = crate::cpu::pool(2).unwrap();
        assert!(race(&pool, 8, 100).is_ok() && race(&pool, 4096, 100).is_ok());
        assert!(race(&pool, 4, 100).is_err());
    }
}
