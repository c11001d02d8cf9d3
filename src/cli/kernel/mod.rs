//! `hwtutor kernel`.

mod arguments;
mod execution;
mod json;
mod text;
mod waiting;

use anyhow::{Context, Result, anyhow, ensure};

pub use arguments::Arguments;

use self::arguments::Machine;
use self::execution::Execution;
use super::launching::{self, Parsed, Refusal};
use super::{Finding, Options};
use crate::grade;
use crate::kernel::{Invalid, Launch, Limits};
use crate::labs::chip_roof::ChipRoof;
use crate::sim::warp;

pub fn run(options: &Options, arguments: &Arguments) -> Result<Finding> {
    arguments.check_that_they_suit_the_file()?;
    let given = &arguments.launch;
    let (launch, file) = (given.launch()?, given.file.display().to_string());
    let chip = chip_roof(options, arguments)?;
    let Parsed { source, kernel } =
        match launching::parse(options, given, &launch, Limits::Simulator)? {
            Ok(parsed) => parsed,
            Err(refusal) => return refusal.report(options, arguments),
        };
    let refuse = |invalid| {
        Refusal::of_launching(invalid, &kernel, &source, &launch, Limits::Simulator)
            .report(options, arguments)
    };
    let prepared = match launch.prepare(&kernel) {
        Ok(prepared) => prepared,
        Err(invalid) => return refuse(invalid),
    };
    if arguments.step {
        return super::tutor::debug(options, &source, &launch);
    }
    if arguments.on == Machine::Gpu {
        // A driver writes every call out in full too, and has no limit but the host's memory.
        let refusal = "a kernel that the simulator cannot take is not sent to the adapter";
        let located = |invalid: Invalid| anyhow!(invalid.in_file(&file));
        warp::check_size(&kernel, &prepared).map_err(located).context(refusal)?;
    }
    let simulated = arguments.on.simulates().then(|| warp::run(&kernel, &prepared));
    let simulated = match simulated.transpose() {
        Ok(simulated) => simulated,
        Err(invalid) => return refuse(invalid),
    };
    let sound = simulated.as_ref().filter(|outcome| outcome.findings.is_empty());
    let roofline = chip.zip(sound).map(|(chip, outcome)| {
        chip.report(&[chip.place("your kernel", &kernel, &launch, &outcome.counters)])
    });
    let schedule_note = sound.and_then(|it| grade::schedule_note(&kernel, &prepared, it));
    let run = Execution {
        source: &source,
        kernel: &kernel,
        prepared,
        simulated,
        schedule_note,
        on_adapter: None,
        on_cpu: None,
        shortfalls: Vec::new(),
        difference: None,
        roofline,
    };
    conclude(options, arguments.on, &launch, run)
}

/// The simulator's part is printed before the adapter is tried, and whatever becomes of that.
fn conclude(
    options: &Options,
    on: Machine,
    launch: &Launch,
    mut run: Execution,
) -> Result<Finding> {
    let output = options.output();
    let was_simulated = run.simulated.is_some();
    if was_simulated && !options.json {
        output.lines(&text::results(&run, output.viewport))?;
    }
    let tried = match on {
        Machine::Cpu => run.try_cpu(options, launch),
        Machine::Gpu | Machine::Both if run.findings().is_empty() => {
            run.try_adapter(options, launch)
        }
        _ => Ok(()),
    };
    if options.json && (was_simulated || tried.is_ok()) {
        output.json(&json::Printed::of(&run))?;
    }
    tried?;
    if !options.json {
        if !was_simulated {
            output.lines(&text::results(&run, output.viewport))?;
        }
        output.lines(&text::conclusion(&run, on, output.viewport.width))?;
    }
    let is_fine = run.findings().is_empty() && run.difference.is_none();
    Ok(if is_fine { Finding::Fine } else { Finding::Wrong })
}

fn chip_roof(options: &Options, arguments: &Arguments) -> Result<Option<ChipRoof>> {
    let Some(id) = &arguments.roofline else { return Ok(None) };
    ensure!(
        arguments.on.simulates(),
        "--roofline needs the simulator's counts; use --on sim or --on both"
    );
    ChipRoof::find(options.load_setup()?.chips(), id).map(Some)
}
