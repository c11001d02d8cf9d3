//! The clock that stops native code which runs for too long.
//!
//! Checked code asks wasmtime at every turn of a loop whether to stop. That asking keeps a loop's
//! floats out of registers and can double its time, so timed code does not ask. It repeats a run
//! that has already ended once, and should it overrun all the same, the whole worker is ended.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use anyhow::{Context, Result};
use wasmtime::Engine;

use crate::measure::limits;

const TICK: Duration = Duration::from_millis(100);
const STACK_BYTES: usize = 64 << 10;
const NEVER: u64 = u64::MAX;

/// Its thread ends when it is dropped.
pub struct Clock {
    /// Until the process is ended.
    ticks_left: Arc<AtomicU64>,
    _keep_going: Sender<()>,
}

impl Clock {
    pub fn start(engine: &Engine) -> Result<Clock> {
        let (engine, (sender, receiver)) = (engine.clone(), channel());
        let ticks_left = Arc::new(AtomicU64::new(NEVER));
        let countdown = ticks_left.clone();
        let tick = move || {
            while receiver.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                engine.increment_epoch();
                if countdown.fetch_sub(1, Ordering::Relaxed) == 1 {
                    eprintln!("A timed run took far longer than the first, and was stopped.");
                    std::process::exit(1);
                }
            }
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(tick);
        thread.map_err(limits::explain).context("native code needs a thread to limit its time")?;
        Ok(Clock { ticks_left, _keep_going: sender })
    }

    /// The first tick may come at once, so it does not count.
    pub fn ticks_in(time: Duration) -> u64 {
        time.div_duration_f64(TICK).ceil() as u64 + 1
    }

    /// `None` calls it off.
    pub fn end_process_after(&self, time: Option<Duration>) {
        self.ticks_left.store(time.map_or(NEVER, Clock::ticks_in), Ordering::Relaxed);
    }
}
