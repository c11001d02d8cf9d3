//! The command line: arguments here, and one file per subcommand.

mod class;
mod doctor;
#[cfg(unix)]
mod enrolment;
mod finding;
mod grade;
mod kernel;
mod lab;
mod last_save;
mod launching;
mod lesson;
mod limited;
mod list;
mod manual;
mod options;
mod output;
mod profile;
mod progress;
#[cfg(unix)]
mod queue;
mod search;
#[cfg(unix)]
mod seat;
#[cfg(unix)]
mod serve;
mod services;
mod terminal;
mod tutor;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::finding::Finding;
use self::options::Options;

/// Learn why the same code runs so differently on a CPU, a GPU and a TPU.
///
/// With no command, the tutor opens where you left off.
#[derive(Parser)]
#[command(name = "hwtutor", version)]
struct Cli {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open the tutor at a lesson or a step
    Open {
        #[arg(value_name = "LESSON[/STEP]")]
        place: String,
    },
    /// List the lessons, their steps and your progress
    List,
    /// Find the steps that have all these words
    Search {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Describe this machine, and say what to install for a GPU
    Doctor(doctor::Arguments),
    /// List the labs, or run one
    Lab(lab::Arguments),
    /// Run a C function or a GPU kernel on the simulator, the adapter or this CPU
    Kernel(kernel::Arguments),
    /// Predict a kernel's time and bottleneck on a named GPU, with no GPU
    Profile(Box<profile::Arguments>),
    /// Judge a C, WGSL or CUDA file as the tutor would, at a kernel step
    Grade(grade::Arguments),
    /// Write and check lessons of your own
    #[command(subcommand)]
    Lesson(lesson::Command),
    /// Export, import or reset your progress
    #[command(subcommand)]
    Progress(progress::Command),
    /// Watch a class as its instructor, or export its results
    Class(class::Arguments),
    /// Keep the sidebar lessons' servers up, for curl and other clients
    Services,
    /// Host a room: an SSH server that gives each attendee the tutor
    #[cfg(unix)]
    Serve(serve::Arguments),
    /// Print a script that completes these commands in your shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `man -l -` or a man1 folder
    Man,
    #[command(hide = true)]
    Worker,
    #[cfg(unix)]
    #[command(hide = true)]
    Keeper,
    #[cfg(unix)]
    #[command(hide = true)]
    Seat(seat::Arguments),
}

pub fn main() -> ExitCode {
    crate::files::survive_the_size_limit();
    let Cli { mut options, command } = Cli::parse();
    // `HWTUTOR_QUEUE=` is how to leave a site's queue.
    options.queue.take_if(|socket| socket.as_os_str().is_empty());
    match limited::within_limits(|| run(&options, command)) {
        Ok(Finding::Fine) => ExitCode::SUCCESS,
        Ok(Finding::Wrong) => ExitCode::from(1),
        Err(message) => {
            options.output().complain(&format!("hwtutor: {message}"));
            ExitCode::from(2)
        }
    }
}

fn run(options: &Options, command: Option<Command>) -> Result<Finding> {
    match command {
        None => tutor::run(options, None),
        Some(Command::Open { place }) => tutor::run(options, Some(&place)),
        Some(Command::Class(arguments)) => class::run(options, &arguments),
        Some(Command::List) => list::run(options),
        Some(Command::Search { words }) => search::run(options, &words.join(" ")),
        Some(Command::Doctor(arguments)) => doctor::run(options, &arguments),
        Some(Command::Lab(arguments)) => lab::run(options, &arguments),
        Some(Command::Grade(arguments)) => grade::run(options, &arguments),
        Some(Command::Kernel(arguments)) => kernel::run(options, &arguments),
        Some(Command::Profile(arguments)) => profile::run(options, &arguments),
        Some(Command::Lesson(command)) => lesson::run(options, &command),
        Some(Command::Progress(command)) => progress::run(options, &command),
        Some(Command::Completions { shell }) => {
            manual::completions(options, &Cli::command(), shell)
        }
        Some(Command::Man) => manual::page(options, &Cli::command()),
        Some(Command::Services) => services::run(options),
        #[cfg(unix)]
        Some(Command::Serve(arguments)) => serve::run(options, &arguments),
        #[cfg(unix)]
        Some(Command::Seat(arguments)) => seat::run(options, &arguments),
        Some(Command::Worker) => crate::worker::serve().map(|()| Finding::Fine),
        #[cfg(unix)]
        Some(Command::Keeper) => crate::worker::keeper::serve().map(|()| Finding::Fine),
    }
}
