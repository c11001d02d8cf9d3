//! `hwtutor serve`.

use anyhow::{Result, ensure};
use clap::Args;

use super::{Finding, Options, queue};

#[derive(Args)]
pub struct Arguments {
    // A room starts its broker with `queue.start(options, room.queue_socket())`, and holds it.
    #[command(flatten)]
    queue: queue::Arguments,
}

pub fn run(options: &Options, arguments: &Arguments) -> Result<Finding> {
    ensure!(arguments.queue.queue_only, "`serve` needs --queue-only");
    queue::run_alone(options, &arguments.queue)
}
