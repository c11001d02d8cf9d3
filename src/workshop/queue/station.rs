//! One worker's life: started, ready, lost and started again.

use std::sync::mpsc::Sender;
use std::thread;
use std::time::{Duration, Instant};

use super::dispatch::Event;
use crate::worker::keeper::Order;
use crate::worker::launcher::{Launched, Launcher, News};

/// So that a launcher which fails at once is not run for every request.
const RETRY_AFTER: Duration = Duration::from_secs(5);

pub enum State {
    /// With no time limit, as a cluster may take hours to grant an allocation.
    Starting {
        remark: Option<String>,
    },
    Ready {
        host: String,
        run: Option<u64>,
        silence: Duration,
    },
    /// It is started again when there is work, so an allocation is not taken back for nothing.
    Down {
        why: String,
        retry: Instant,
    },
}

pub struct Station {
    pub launcher: Launcher,
    pub state: State,
    /// News carries this, to tell it from the last words of an earlier process.
    pub life: u64,
    process: Option<Launched>,
}

impl Station {
    pub fn new(launcher: Launcher) -> Station {
        let state = State::Down { why: String::new(), retry: Instant::now() };
        Station { launcher, state, life: 0, process: None }
    }

    /// A failure arrives as news, like any later one.
    pub fn start(&mut self, index: usize, events: &Sender<Event>) {
        let (life, events) = (self.life, events.clone());
        let tell = move |news| drop(events.send(Event::Worker { index, life, news }));
        self.state = State::Starting { remark: None };
        match self.launcher.start(tell.clone()) {
            Ok(process) => self.process = Some(process),
            Err(error) => tell(News::Ended(format!("{error:#}."))),
        }
    }

    pub fn is_due(&self) -> bool {
        matches!(self.state, State::Down { retry, .. } if retry <= Instant::now())
    }

    pub fn current_run(&self) -> Option<u64> {
        match self.state {
            State::Ready { run, .. } => run,
            _ => None,
        }
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.state, State::Ready { run: None, .. })
    }

    pub fn order(&mut self, order: &Order) {
        if let (State::Ready { run: current, .. }, Some(process)) = (&mut self.state, &self.process)
        {
            *current = match order {
                Order::Run { run, .. } => Some(*run),
                Order::Stop => None,
            };
            process.order(order);
        }
    }

    /// Ends the process, and says what happened.
    pub fn lose(&mut self, cause: &str) -> String {
        let (why, pause) = match &self.state {
            State::Ready { host, .. } => {
                (format!("The worker on {host} was lost: {cause}"), Duration::ZERO)
            }
            _ => (format!("No worker could be started: {cause}"), RETRY_AFTER),
        };
        self.state = State::Down { why: why.clone(), retry: Instant::now() + pause };
        self.life += 1;
        // A launcher can take seconds to end, and the queue must not wait for it.
        let process = self.process.take();
        let _ = thread::Builder::new().name("launcher end".to_owned()).spawn(move || drop(process));
        why
    }
}
