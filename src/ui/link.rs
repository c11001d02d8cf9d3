//! A screen's connection to wherever its lab runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use crate::labs::{Place, Setup};
use crate::worker::{Reply, Request, Runner};

pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// What it takes to start a lab.
#[derive(Clone)]
pub struct Launcher {
    pub program: PathBuf,
    pub setup: Setup,
    /// Tells the event loop that a reply is waiting.
    pub(super) wake: Wake,
}

impl Launcher {
    pub fn new(program: PathBuf, setup: Setup) -> Launcher {
        Launcher { program, setup, wake: Arc::new(|| {}) }
    }
}

/// Dropping it ends the child, if there is one.
pub struct Link {
    runner: Runner,
    replies: Receiver<Reply>,
    unanswered: usize,
}

impl Link {
    pub fn new(place: Place, launcher: &Launcher) -> Link {
        let (sender, replies) = channel();
        let wake = launcher.wake.clone();
        let deliver = move |reply: Reply| {
            let _ = sender.send(reply);
            wake();
        };
        Link {
            runner: Runner::new(place, launcher.program.clone(), deliver),
            replies,
            unanswered: 0,
        }
    }

    pub fn send(&mut self, request: Request) {
        self.unanswered += 1;
        self.runner.send(request);
    }

    pub fn is_busy(&self) -> bool {
        self.unanswered > 0
    }

    pub fn receive(&mut self) -> Option<Reply> {
        let reply = self.replies.try_recv().ok()?;
        if !matches!(reply, Reply::Update(_)) {
            self.unanswered = self.unanswered.saturating_sub(1);
        }
        Some(reply)
    }

    pub fn cancel(&mut self) {
        self.runner.cancel();
        self.replies.try_iter().for_each(drop);
        self.unanswered = 0;
    }
}
