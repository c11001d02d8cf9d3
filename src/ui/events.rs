//! Keys, signals and news from labs, all on one channel.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::input::{Input, translate};

pub enum Event {
    /// The reader waits until the sender is dropped, so that it never takes keys meant for a
    /// program that the tutor lends the terminal to.
    Inputs(Vec<Input>, Sender<()>),
    /// A lab has news, or the window changed.
    Wake,
    #[cfg(unix)]
    Suspend,
    #[cfg(unix)]
    Continued,
    End,
}

/// Signals alone. SIGINT and SIGQUIT set `is_interrupted` as they arrive. An event would come a little later,
/// too late to tell whether the signal was meant for a program that had the terminal.
pub fn listen_for_signals(
    is_interrupted: &Arc<AtomicBool>,
) -> Result<(Sender<Event>, Receiver<Event>)> {
    let (sender, receiver) = channel();
    #[cfg(unix)]
    unix::forward_signals(sender.clone(), is_interrupted)?;
    #[cfg(not(unix))]
    let _ = is_interrupted;
    Ok((sender, receiver))
}

/// Signals, keys and the terminal hanging up.
pub fn listen(is_interrupted: &Arc<AtomicBool>) -> Result<(Sender<Event>, Receiver<Event>)> {
    let (sender, receiver) = listen_for_signals(is_interrupted)?;
    #[cfg(unix)]
    unix::watch_for_hang_up(sender.clone());
    let keys = sender.clone();
    thread::spawn(move || {
        while let Ok(inputs) = read_burst() {
            let (handled, wait) = channel();
            let _ = keys.send(Event::Inputs(inputs, handled));
            let _ = wait.recv();
        }
        let _ = keys.send(Event::End);
    });
    Ok((sender, receiver))
}

/// Waits for one event and takes those that came with it, so that they share a frame.
fn read_burst() -> std::io::Result<Vec<Input>> {
    let mut inputs = translate(crossterm::event::read()?);
    // Given no time at all, crossterm does not even look.
    while inputs.len() < 256 && crossterm::event::poll(Duration::from_micros(100))? {
        inputs.extend(translate(crossterm::event::read()?));
    }
    Ok(inputs)
}

#[cfg(unix)]
pub use unix::stop_until_continued;

#[cfg(unix)]
mod unix {
    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    use signal_hook::iterator::Signals;

    use super::{Arc, AtomicBool, Event, Result, Sender, thread};

    pub fn forward_signals(events: Sender<Event>, is_interrupted: &Arc<AtomicBool>) -> Result<()> {
        for signal in [SIGINT, SIGQUIT] {
            signal_hook::flag::register(signal, Arc::clone(is_interrupted))?;
        }
        let mut signals =
            Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH])?;
        thread::spawn(move || {
            for signal in signals.forever() {
                let _ = events.send(match signal {
                    SIGTSTP => Event::Suspend,
                    SIGCONT => Event::Continued,
                    SIGWINCH | SIGINT | SIGQUIT => Event::Wake,
                    _ => Event::End,
                });
            }
        });
        Ok(())
    }

    /// SIGHUP does not always come, and crossterm spins for ever on a terminal that has gone.
    pub fn watch_for_hang_up(events: Sender<Event>) {
        thread::spawn(move || {
            let terminal = std::io::stdin();
            let mut watched = [PollFd::new(&terminal, PollFlags::empty())];
            while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
            if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
                let _ = events.send(Event::End);
            }
        });
    }

    /// Stops the whole job, as the terminal would, so that `cargo run` is suspended with us.
    pub fn stop_until_continued() {
        use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};
        // With no shell doing job control, nobody could type `fg`.
        if getsid(None).is_ok_and(|session| session != getpgrp()) {
            let _ = kill_current_process_group(Signal::STOP);
        }
    }
}
