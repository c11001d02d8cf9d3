//! `hwtutor lesson`: the tools for writing lessons, one file each.

mod check;
mod export;
mod files;
mod new;
mod preview;
mod schema;

use anyhow::Result;
use clap::Subcommand;

use super::{Finding, Options};

#[derive(Subcommand)]
pub enum Command {
    /// Write a small working lesson to start from
    New(new::Arguments),
    /// Report every mistake in a lesson, a folder or the built-in course
    Check(check::Arguments),
    /// Open a lesson or a folder, and show each save as you edit it
    Preview(preview::Arguments),
    /// Print a lesson as a Markdown handout, or copy out a built-in lesson's source
    Export(export::Arguments),
    /// Print a JSON Schema, for an editor's completion
    Schema(schema::Arguments),
}

pub fn run(options: &Options, command: &Command) -> Result<Finding> {
    match command {
        Command::New(arguments) => new::run(options, arguments),
        Command::Check(arguments) => check::run(options, arguments),
        Command::Preview(arguments) => preview::run(options, arguments),
        Command::Schema(arguments) => schema::run(options, arguments),
        Command::Export(arguments) => export::run(options, arguments),
    }
}
