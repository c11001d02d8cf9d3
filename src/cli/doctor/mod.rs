//! `hwtutor doctor`.

mod native;
mod rehearsal;
mod results;

use std::io::{IsTerminal, stdout};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use self::results::Rehearsal;
use super::lab::run_lab;
use super::{Finding, Options};
use crate::labs;
use crate::progress::Journal;
use crate::report::Values;
use crate::text::{Glyphs, Line, Style, format_seconds, hanging, wrap};
use crate::worker::{Workers, own_program};

#[derive(Args)]
pub struct Arguments {
    /// Also run every GPU lab and timed exercise, within three minutes, and say which effects showed
    #[arg(long)]
    full: bool,
}

pub fn run(options: &Options, arguments: &Arguments) -> Result<Finding> {
    let start = Instant::now();
    let lab = labs::find("machine")?;
    let mut warnings: Vec<String> = Vec::new();
    // A driver that crashes the survey is exactly when the rest of the report is wanted.
    let survey = run_lab(options, lab, &lab.resolve(&Values::new())?, own_program()?.into());
    let machine = survey.unwrap_or_else(|error| {
        warnings.push(format!(
            "The survey of this machine failed: {error:#}. \
             `--adapter none` leaves the graphics driver alone."
        ));
        lab.completed(Default::default())
    });
    let native = native::check();
    if let Err(error) = &native {
        let why = format!("{error:#}");
        warnings.push(format!(
            "Native code cannot run: {}. Exercises in C are still graded, but not timed.",
            why.trim_end_matches('.')
        ));
    }
    let data_dir = options.data_dir().inspect_err(|error| warnings.push(format!("{error:#}"))).ok();
    if let Some(dir) = &data_dir {
        warnings.extend(Journal::open(dir).take_warnings());
        warnings.extend(unwritable(dir));
    }
    let rehearsal = if arguments.full { Some(rehearse(options, start)?) } else { None };
    let has_failed = machine.metrics.get("kernel_works") == Some(&false.into())
        || rehearsal.as_ref().is_some_and(Rehearsal::has_failures);
    let finding = if warnings.is_empty() && !has_failed { Finding::Fine } else { Finding::Wrong };
    let (output, theme) = (options.output(), options.theme());
    let size = stdout().is_terminal().then(crate::ui::terminal_size).flatten();
    if size.is_some_and(|(width, height)| width < 80 || height < 24) {
        warnings.push("The window is smaller than 80x24, so some pictures will be cut.".to_owned());
    }
    let native = native.ok();
    warnings.extend(native.iter().flat_map(|run| run.notes.clone()));
    let is_unicode = theme.glyphs == Glyphs::Unicode;
    if options.json {
        let terminal = json!({ "size": size, "unicode": is_unicode, "colour": theme.has_colour });
        let paths = json!({ "data_dir": data_dir.map(|dir| dir.display().to_string()) });
        warnings.extend(machine.warnings);
        warnings.extend(rehearsal.iter().flat_map(|it| it.warnings.clone()));
        let mut result = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "machine": machine.metrics,
            "native": {
                "works": native.is_some(),
                "compile_us": native.map(|run| run.compile_seconds * 1e6),
            },
            "terminal": terminal,
            "paths": paths,
            "warnings": warnings,
        });
        if let Some(rehearsal) = rehearsal {
            result["full"] = json!(rehearsal);
        }
        output.json(&result)?;
        return Ok(finding);
    }
    let size = size.map_or("none on standard output".to_owned(), |(width, height)| {
        format!("{width}x{height}")
    });
    let characters = if is_unicode { "Unicode" } else { "ASCII (a UTF-8 locale gives Unicode)" };
    let native = match native {
        Some(run) => {
            format!("runs, and a loop compiles in {}", format_seconds(run.compile_seconds))
        }
        None => "cannot run".to_owned(),
    };
    let mut lines = machine.lines(output.viewport);
    if let Some(advice) = machine.metrics.get("advice").and_then(|advice| advice.as_text()) {
        lines.push(Line::default());
        lines.extend(crate::text::markdown(advice, output.viewport.width, theme.glyphs));
    }
    lines.extend([
        Line::default(),
        format!("Version   hwtutor {}", env!("CARGO_PKG_VERSION")).into(),
        format!("Native    code {native}").into(),
        format!(
            "Terminal  {size}, {characters}, {}",
            if theme.has_colour { "colour" } else { "no colour" }
        )
        .into(),
        format!(
            "Progress  {}",
            data_dir.map_or("not saved".to_owned(), |dir| dir.display().to_string())
        )
        .into(),
    ]);
    for warning in warnings {
        lines.extend(hanging(
            Line::styled("! ", Style::WARN),
            wrap(&warning.into(), output.viewport.width - 2),
        ));
    }
    if let Some(rehearsal) = rehearsal {
        lines.push(Line::default());
        lines.extend(rehearsal.report().lines(output.viewport));
    }
    output.lines(&lines).map(|()| finding)
}

fn rehearse(options: &Options, start: Instant) -> Result<Rehearsal> {
    let (course, _) = options.load_course()?;
    let workers = Workers { is_afresh: true, ..options.workers()? };
    let setup = options.setup(Some(&course));
    options
        .output()
        .with_progress(|on_update| rehearsal::run(&course, &setup, workers, start, on_update))
}

/// Tries the nearest folder that exists, since the data folder is made only when first needed.
fn unwritable(dir: &Path) -> Option<String> {
    let absolute = std::path::absolute(dir).ok()?;
    let error = tempfile::tempfile_in(absolute.ancestors().find(|path| path.exists())?).err()?;
    Some(format!(
        "Progress cannot be saved in {}: {error}. Choose another place with --data-dir.",
        dir.display()
    ))
}
