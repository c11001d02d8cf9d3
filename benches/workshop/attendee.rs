//! What one attendee does. Every wait is bounded by the SSH client's patience.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::figures::milliseconds;
use crate::support::ssh::{Remote, Server};

const END_OF_FRAME: &[u8] = b"\x1b[?2026l";
const POSTS: &str = "From the instructor";

/// Two keys that undo each other, and the milliseconds between presses.
pub struct Habit([&'static str; 2], Range<u64>);

pub const TYPING: Habit = Habit(["x", "\x7f"], 100..700);
pub const READING: Habit = Habit(["]", "["], 1000..5000);

pub struct Attendee {
    pub number: usize,
    pub habit: Habit,
    remote: Remote,
    random: fastrand::Rng,
}

impl Attendee {
    /// From the first packet to the course's contents.
    pub fn join(server: &Server, number: usize) -> Attendee {
        let remote = server.log_in(&format!("guest{number}"), &server.join_code).shell();
        let random = fastrand::Rng::with_seed(number as u64);
        let mut attendee = Attendee { number, habit: READING, remote, random };
        attendee.remote.wait_for("Enter start");
        attendee.press("\r", "they look right");
        attendee.leave_page("y", "they look right");
        attendee
    }

    pub fn press(&mut self, keys: &str, expected: &str) {
        self.remote.send(keys);
        self.remote.wait_for(expected);
    }

    fn leave_page(&mut self, key: &str, text: &str) {
        self.remote.send(key);
        self.remote.wait_until("next page", |remote| !remote.screen().contains(text));
    }

    pub fn accept_invitation(&mut self, title: &str) {
        self.press("\x10", POSTS);
        self.remote.wait_until("invitation", |remote| {
            remote.screen().split_whitespace().collect::<Vec<_>>().join(" ").contains(title)
        });
        self.leave_page("\r", POSTS);
    }

    pub fn run_lab(&mut self, keys: &str) {
        self.remote.send(keys);
        self.remote.wait_until("result", |remote| {
            let screen = remote.screen();
            screen.contains("r run again") || screen.contains("r measure afresh")
        });
    }

    /// The milliseconds from each key to the end of the frame that shows it.
    pub fn work_until(&mut self, is_over: impl Fn() -> bool) -> Vec<f64> {
        let mut delays = Vec::new();
        loop {
            for key in self.habit.0 {
                let pause = Duration::from_millis(self.random.u64(self.habit.1.clone()));
                let start = Instant::now();
                self.remote.wait_until("pause", |_| start.elapsed() >= pause);
                // A late key is still pressed, to undo the one before, but it does not count.
                let (counts, delay) = (!is_over(), self.time_key(key));
                delays.extend(counts.then_some(delay));
            }
            if is_over() {
                return delays;
            }
        }
    }

    fn time_key(&mut self, key: &str) -> f64 {
        let before = self.remote.screen();
        self.remote.written.clear();
        let start = Instant::now();
        self.remote.send(key);
        self.remote.wait_until("frame", |remote| {
            remote.written.windows(END_OF_FRAME.len()).any(|bytes| bytes == END_OF_FRAME)
                && remote.screen() != before
        });
        milliseconds(start)
    }
}
