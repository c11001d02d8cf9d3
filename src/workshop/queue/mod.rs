//! The broker: one queue for a room's measured labs, and the workers that serve it.
//!
//! `door` gives each connection its threads. They and the workers' threads send events to
//! `dispatch`, which alone holds state and never waits for a learner or a worker.

mod cores;
mod dispatch;
mod door;
mod line;
mod mailbox;
mod recent;
mod station;

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};

use self::dispatch::{Dispatcher, Event};
pub use self::door::Access;
use self::door::Door;
use crate::worker::keeper::Limits;
use crate::worker::launcher::Launcher;

pub struct Options {
    pub socket: PathBuf,
    pub access: Access,
    /// One for each worker, and at least one.
    pub launchers: Vec<Launcher>,
    pub limits: Limits,
    /// How long a result answers identical requests.
    pub reuse_for: Duration,
    /// Hears what the instructor should know about the workers.
    pub log: Box<dyn Fn(&str) + Send>,
}

/// Dropping it removes the socket and ends the workers.
pub struct Broker {
    events: Sender<Event>,
    dispatcher: Option<JoinHandle<()>>,
    _door: Door,
}

impl Broker {
    /// Returns once the socket is listening. The workers may take longer, and requests wait for them.
    pub fn start(options: Options) -> Result<Broker> {
        let (events, inbox) = mpsc::channel();
        let door = Door::open(&options.socket, options.access, events.clone())
            .with_context(|| format!("cannot open the queue at {}", options.socket.display()))?;
        let dispatcher = Dispatcher::new(options, events.clone());
        let thread = thread::Builder::new().name("queue".to_owned());
        let dispatcher = Some(thread.spawn(move || dispatcher.run(&inbox))?);
        Ok(Broker { events, dispatcher, _door: door })
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        let _ = self.events.send(Event::Close);
        self.dispatcher.take().map(JoinHandle::join);
    }
}
