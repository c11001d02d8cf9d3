//! The options of `hwtutor kernel`.

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::json::Printed;
use crate::cli::launching::{CommandLine, LaunchOptions, Refused};
use crate::kernel::{Invalid, Launch};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    pub launch: LaunchOptions,
    /// Where to run it
    #[arg(long, value_enum, default_value = "sim")]
    pub on: Machine,
    /// Step through it in the debugger
    #[arg(long, conflicts_with = "on")]
    pub step: bool,
    /// Place it under a chip's f32 roof, such as h100's, by its simulated traffic
    #[arg(long, value_name = "CHIP", conflicts_with = "step")]
    pub roofline: Option<String>,
}

impl Arguments {
    pub fn check_that_they_suit_the_file(&self) -> anyhow::Result<()> {
        match self.on {
            Machine::Gpu => self.launch.refuse_c("--on gpu"),
            Machine::Both => self.launch.refuse_c("--on both"),
            _ if self.roofline.is_some() => self.launch.refuse_c("--roofline"),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Machine {
    /// The warp simulator, which checks for faults and counts costs
    Sim,
    /// This machine's adapter, with no checks
    Gpu,
    /// The simulator, then the adapter if it found no fault; compares the results
    Both,
    /// This machine's CPU, as native code on all its cores, really timed
    Cpu,
}

impl Machine {
    pub fn simulates(self) -> bool {
        matches!(self, Machine::Sim | Machine::Both)
    }
}

impl Refused for Arguments {
    const IS_SILENT_ON_WGSL: bool = true;

    fn given(&self) -> &LaunchOptions {
        &self.launch
    }

    fn json<'a>(invalid: &'a Invalid, command: Option<&'a str>) -> impl Serialize {
        Printed::refusal(invalid, command)
    }

    fn command_line(&self, launch: &Launch) -> String {
        let mut line = CommandLine::new("kernel", &self.launch, launch);
        if let Some(chip) = &self.roofline {
            line.add("--roofline", chip);
        }
        match self.on {
            Machine::Sim if self.step => line.add_flag("--step"),
            Machine::Sim => {}
            Machine::Gpu => line.add("--on", "gpu"),
            Machine::Both => line.add("--on", "both"),
            Machine::Cpu => line.add("--on", "cpu"),
        }
        line.into_text()
    }
}

#[cfg(test)]
mod tests {
    use clap::{Command, FromArgMatches};

    use super::*;

    #[test]
    fn a_command_is_written_as_it_was_read() {
        let line = "hwtutor kernel 'my k.cu' -I ../common --define 'N=(1+1)' --define FAST \
            --entry 'tiles<64,8>' --groups 2,1,3 --block 16,16 --shared 512 --buffer a=iota:8 \
            --buffer 'b=[1,2.5]' --arg x=0.1f --arg 'size=[4,-2]' --seed 3 --on both";
        let words = shlex::split(line).unwrap();
        let matches = Arguments::augment_args(Command::new("kernel")).get_matches_from(&words[1..]);
        let given = Arguments::from_arg_matches(&matches).unwrap();
        assert_eq!(given.command_line(&given.launch.launch().unwrap()), line);
    }
}
