//! `hwtutor lesson`: the tools for writing lessons, one file each.

mod export;
mod files;
mod preview;

use anyhow::Result;
use clap::Subcommand;

use super::{Finding, Options};

#[derive(Subcommand)]
pub enum Command {
    /// Open a lesson or a folder, and show each save as you edit it
    Preview(preview::Arguments),
    /// Print a lesson as a Markdown handout, or copy out a built-in lesson's source
    Export(export::Arguments),
}

pub fn run(options: &Options, command: &Command) -> Result<Finding> {
    match command {
        Command::Preview(arguments) => preview::run(options, arguments),
        Command::Export(arguments) => export::run(options, arguments),
    }
}
