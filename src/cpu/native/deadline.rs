//! The clock by which wasmtime stops code that runs for too long.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use anyhow::{Context, Result};
use wasmtime::Engine;

use crate::measure::limits;

const TICK: Duration = Duration::from_millis(100);
const STACK_BYTES: usize = 64 << 10;

/// Its thread ends when it is dropped.
pub struct Clock {
    _keep_going: Sender<()>,
}

impl Clock {
    pub fn start(engine: &Engine) -> Result<Clock> {
        let (engine, (sender, receiver)) = (engine.clone(), channel());
        let tick = move || {
            while receiver.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                engine.increment_epoch();
            }
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(tick);
        thread.map_err(limits::explain).context("native code needs a thread to limit its time")?;
        Ok(Clock { _keep_going: sender })
    }

    /// The first tick may come at once, so it does not count.
    pub fn ticks_in(time: Duration) -> u64 {
        time.div_duration_f64(TICK).ceil() as u64 + 1
    }
}
