//! Lending the cores to graders, in order of arrival. A lock would not do: a suspended seat keeps
//! its lock, but it stops beating.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::sync::lock;
use crate::worker::ticket::grading::{BEAT, GO, LEASE};

/// One byte fits at once, unless the seat has long stopped reading.
const TIME_TO_WRITE: Duration = Duration::from_millis(50);

pub struct Cores {
    count: usize,
    /// The first `count` have a core, and the rest are waiting.
    graders: Mutex<Vec<Arc<UnixStream>>>,
}

impl Cores {
    pub fn new(count: usize) -> Cores {
        Cores { count, graders: Mutex::default() }
    }

    /// Lasts until the seat hangs up or falls silent.
    pub fn lend(&self, stream: &Arc<UnixStream>) -> io::Result<()> {
        stream.set_read_timeout(Some(LEASE))?;
        stream.set_write_timeout(Some(TIME_TO_WRITE))?;
        let mut graders = lock(&self.graders);
        graders.push(Arc::clone(stream));
        if graders.len() <= self.count {
            let _ = say(stream, GO);
        }
        drop(graders);

        while (&**stream).read_exact(&mut [0]).and_then(|()| say(stream, BEAT)).is_ok() {}

        let mut graders = lock(&self.graders);
        let had_a_core = graders.iter().take(self.count).any(|other| Arc::ptr_eq(other, stream));
        graders.retain(|other| !Arc::ptr_eq(other, stream));
        if had_a_core && let Some(next) = graders.get(self.count - 1) {
            let _ = say(next, GO);
        }
        Ok(())
    }
}

fn say(mut stream: &UnixStream, word: u8) -> io::Result<()> {
    stream.write_all(&[word])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_core_passes_on_when_its_holder_leaves_and_not_when_a_waiter_does() {
        let cores = Cores::new(2);
        std::thread::scope(|scope| {
            let hear = |mut seat: &UnixStream| {
                let mut word = [0];
                seat.read_exact(&mut word).map(|()| word[0]).unwrap()
            };
            let beat = |seat: &UnixStream| say(seat, BEAT).map(|()| hear(seat)).unwrap();
            let [first, _second, third, fourth, fifth] = [GO, GO, BEAT, BEAT, BEAT].map(|word| {
                let ((seat, broker), cores) = (UnixStream::pair().unwrap(), &cores);
                let lender = scope.spawn(move || cores.lend(&Arc::new(broker)).unwrap());
                assert_eq!(beat(&seat), word);
                (seat, lender)
            });
            let leave = |(seat, lender): (UnixStream, std::thread::ScopedJoinHandle<()>)| {
                drop(seat);
                lender.join().unwrap();
            };
            leave(third);
            assert_eq!(beat(&fourth.0), BEAT);
            leave(first);
            assert_eq!((hear(&fourth.0), beat(&fifth.0)), (GO, BEAT));
        });
    }
}
