//! Running labs, in this process or in a child that speaks JSON lines.

mod child;
mod handler;
mod launch;
mod protocol;
mod serve;
#[cfg(all(test, unix))]
mod tests;

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};

pub use launch::{AdapterRun, run_on_adapter};
pub use protocol::{Reply, Request};
pub use serve::serve;

use crate::labs::{self, Place, Update};
use crate::report::Report;
use child::Connection;
use handler::Handler;

/// How long a child may say nothing while a request is open.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// On Linux this names the running binary even after it has been replaced or deleted.
const RUNNING_BINARY: &str = "/proc/self/exe";

type Deliver = Arc<dyn Fn(Reply) + Send + Sync>;

/// Answers requests in order. Each ends in exactly one reply other than `Update`, unless cancelled.
pub struct Runner {
    place: Place,
    program: PathBuf,
    deliver: Deliver,
    patience: Duration,
    local: Handler,
    connection: Option<Connection>,
}

impl Runner {
    /// `deliver` may be called from another thread. It must return at once, as a send on an
    /// unbounded channel does, because `send` and `cancel` wait for it.
    pub fn new(
        place: Place,
        program: PathBuf,
        deliver: impl Fn(Reply) + Send + Sync + 'static,
    ) -> Runner {
        Runner {
            place,
            program,
            deliver: Arc::new(deliver),
            patience: PATIENCE,
            local: Handler::new(labs::find),
            connection: None,
        }
    }

    pub fn with_patience(self, patience: Duration) -> Runner {
        Runner { patience, ..self }
    }

    /// For `Place::Screen` the replies are delivered before this returns.
    pub fn send(&mut self, request: Request) {
        if self.place == Place::Screen {
            return self.local.handle(request, &*self.deliver);
        }
        let line = protocol::encode(&request);
        if self.connection.as_ref().is_some_and(|connection| connection.send(&line)) {
            return;
        }
        self.connection = None;
        match Connection::start(&self.program, line, self.patience, Arc::clone(&self.deliver)) {
            Ok(connection) => self.connection = Some(connection),
            Err(error) => (self.deliver)(Reply::Lost(format!(
                "The lab's process could not be started from {}: {error}.",
                self.program.display()
            ))),
        }
    }

    /// Kills the child and closes any open lab. Nothing of the old work is delivered afterwards.
    pub fn cancel(&mut self) {
        self.connection = None;
        self.local.close();
    }
}

/// Runs one request and waits for its report.
pub fn run_to_end(
    place: Place,
    program: PathBuf,
    request: Request,
    on_update: impl FnMut(Update),
) -> Result<Report> {
    match ask(place, program, request, on_update)? {
        Reply::Report(report) | Reply::Frame { report: Some(report), .. } => Ok(report),
        _ => bail!("the lab gave no report"),
    }
}

/// Sends one request and waits for the reply that ends it. A refusal or a loss is an error.
pub fn ask(
    place: Place,
    program: PathBuf,
    request: Request,
    mut on_update: impl FnMut(Update),
) -> Result<Reply> {
    let (sender, replies) = mpsc::channel();
    let mut runner = Runner::new(place, program, move |reply| drop(sender.send(reply)));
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
