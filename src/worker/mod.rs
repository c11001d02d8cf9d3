//! Running labs: in this process, in a child that speaks JSON lines, or through a room's queue.

mod child;
mod handler;
#[cfg(unix)]
pub mod keeper;
mod launch;
#[cfg(unix)]
pub mod launcher;
mod protocol;
mod serve;
mod simulation;
#[cfg(unix)]
pub mod socket;
mod tail;
#[cfg(all(test, unix))]
mod tests;
#[cfg(unix)]
pub mod ticket;

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};

pub use launch::{AdapterRun, run_on_adapter};
pub use protocol::{Reply, Request, encode, receive};
pub use serve::serve;
pub use simulation::Simulation;

use crate::labs::{self, Place, Update};
use crate::report::Report;
use child::Connection;
use handler::Handler;

/// How long a child may say nothing while a request is open.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// On Linux this names the running binary even after it has been replaced or deleted.
const RUNNING_BINARY: &str = "/proc/self/exe";

type Deliver = Arc<dyn Fn(Reply) + Send + Sync>;

/// Where to find the processes that labs run in.
#[derive(Clone, Debug)]
pub struct Workers {
    pub program: PathBuf,
    /// The socket of the queue that takes everything meant for `Place::Worker`.
    pub queue: Option<PathBuf>,
    /// Whether to turn down a recent result that the queue has kept.
    pub is_afresh: bool,
}

impl<P: Into<PathBuf>> From<P> for Workers {
    fn from(program: P) -> Workers {
        Workers { program: program.into(), queue: None, is_afresh: false }
    }
}

/// Answers requests in order, unless a queue takes them. Each ends in exactly one reply other than
/// `Update`, unless cancelled.
pub struct Runner {
    place: Place,
    workers: Workers,
    deliver: Deliver,
    patience: Duration,
    local: Handler,
    connection: Option<Connection>,
    #[cfg(unix)]
    tickets: Vec<ticket::Ticket>,
}

impl Runner {
    /// `deliver` may be called from another thread. It must return at once, as a send on an
    /// unbounded channel does, because `send` and `cancel` wait for it.
    pub fn new(
        place: Place,
        workers: Workers,
        deliver: impl Fn(Reply) + Send + Sync + 'static,
    ) -> Runner {
        Runner {
            place,
            workers,
            deliver: Arc::new(deliver),
            patience: PATIENCE,
            local: Handler::new(labs::find),
            connection: None,
            #[cfg(unix)]
            tickets: Vec::new(),
        }
    }

    /// Whether later requests turn down a recent result that the queue has kept.
    pub fn set_afresh(&mut self, is_afresh: bool) {
        self.workers.is_afresh = is_afresh;
    }

    /// Whether the latest request went to a queue.
    pub fn is_queued(&self) -> bool {
        #[cfg(unix)]
        return !self.tickets.is_empty();
        #[cfg(not(unix))]
        false
    }

    /// For `Place::Screen` the replies are delivered before this returns.
    pub fn send(&mut self, request: Request) {
        if self.place == Place::Screen {
            return self.local.handle(request, &*self.deliver);
        }
        #[allow(unused_mut, reason = "only Unix has queues")]
        let mut deliver = Arc::clone(&self.deliver);
        #[cfg(unix)]
        if let (Place::Worker, Some(queue)) = (self.place, &self.workers.queue) {
            self.tickets.retain(ticket::Ticket::is_open);
            match ticket::Ticket::take(queue, &request, self.workers.is_afresh, &deliver) {
                Ok(Some(ticket)) => return self.tickets.push(ticket),
                Ok(None) => deliver = ticket::outside_the_queue(deliver),
                Err(error) => {
                    return deliver(Reply::Lost(format!("The queue cannot be used: {error:#}.")));
                }
            }
        }
        #[cfg(unix)]
        if let (Request::Grade { .. } | Request::Simulate { .. }, Some(queue)) =
            (&request, &self.workers.queue)
        {
            self.tickets.retain(ticket::Ticket::is_open);
            let program = &self.workers.program;
            if let Some(ticket) = ticket::Ticket::to_grade(queue, program, &request, &deliver) {
                return self.tickets.push(ticket);
            }
        }
        let line = protocol::encode(&request);
        if self.connection.as_ref().is_some_and(|connection| connection.send(&line)) {
            return;
        }
        self.connection = None;
        match Connection::start(child::command(&self.workers.program), line, self.patience, deliver)
        {
            Ok(connection) => self.connection = Some(connection),
            Err(error) => (self.deliver)(Reply::Lost(format!(
                "The lab's process could not be started from {}: {error}.",
                self.workers.program.display()
            ))),
        }
    }

    /// Kills the child and closes any open lab. Nothing of the old work is delivered afterwards.
    pub fn cancel(&mut self) {
        self.connection = None;
        #[cfg(unix)]
        self.tickets.clear();
        self.local.close();
    }
}

/// Runs one request and waits for its report.
pub fn run_to_end(
    place: Place,
    workers: Workers,
    request: Request,
    on_update: impl FnMut(Update),
) -> Result<Report> {
    match ask(place, workers, request, on_update)? {
        Reply::Report(report) | Reply::Frame { report: Some(report), .. } => Ok(report),
        _ => bail!("the lab gave no report"),
    }
}

/// Sends one request and waits for the reply that ends it. A refusal or a loss is an error.
pub fn ask(
    place: Place,
    workers: Workers,
    request: Request,
    mut on_update: impl FnMut(Update),
) -> Result<Reply> {
    let (sender, replies) = mpsc::channel();
    let mut runner = Runner::new(place, workers, move |reply| drop(sender.send(reply)));
    runner.send(request);
    loop {
        match replies.recv()? {
            Reply::Update(update) => on_update(update),
            Reply::Refused(why) | Reply::Lost(why) => bail!(why),
            reply => return Ok(reply),
        }
    }
}

/// The program to start workers from.
pub fn own_program() -> Result<PathBuf> {
    if cfg!(target_os = "linux") && std::path::Path::new(RUNNING_BINARY).exists() {
        return Ok(RUNNING_BINARY.into());
    }
    std::env::current_exe().context("cannot find the hwtutor program to run labs with")
}
