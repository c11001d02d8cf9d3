//! Thread pools of a chosen size.

use anyhow::{Context, Result, ensure};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A pool of exactly `threads` threads. Run work on it with `install`.
pub fn pool(threads: usize) -> Result<ThreadPool> {
    // Rayon would read zero as "choose for me".
    ensure!(threads > 0, "at least one thread is needed");
    let built = ThreadPoolBuilder::new().num_threads(threads).build();
    built.with_context(|| format!("could not start {threads} threads"))
}
