//! Telling a kernel that does not compile from a launch that does not suit it, and saying so.

use anyhow::{Result, bail};
use serde::Serialize;

use super::arguments::LaunchOptions;
use crate::cli::{Finding, Options};
use crate::kernel::{Invalid, Kernel, Language, Launch, Limits, Source};

/// What a refusal needs to know of the command that was refused.
pub trait Refused {
    /// Whether a bad launch of WGSL prints no JSON, which scripts may rely on.
    const IS_SILENT_ON_WGSL: bool = false;

    /// The file at fault, with its options.
    fn given(&self) -> &LaunchOptions;
    /// The command that was given, with `launch` for that file.
    fn command_line(&self, launch: &Launch) -> String;
    fn json<'a>(invalid: &'a Invalid, command: Option<&'a str>) -> impl Serialize;
}

pub enum Refusal {
    /// The source is at fault.
    Compile(Invalid),
    /// The options are at fault. If some are missing, this has a launch that gives them.
    Launch(Invalid, Option<Box<Launch>>),
}

impl Refusal {
    pub fn of_parsing(
        invalid: Invalid,
        source: &Source,
        launch: &Launch,
        limits: Limits,
    ) -> Refusal {
        // CUDA is read for the kernel that the launch names, so the fault may lie in that name.
        if source.language.is_c_family()
            && let Ok(kernel) = Kernel::parse(source, [])
        {
            return Refusal::of_launching(invalid, &kernel, source, launch, limits);
        }
        Refusal::Compile(invalid)
    }

    /// The body of a CUDA kernel is compiled only as it is launched.
    pub fn of_launching(
        invalid: Invalid,
        kernel: &Kernel,
        source: &Source,
        launch: &Launch,
        limits: Limits,
    ) -> Refusal {
        if source.language == Language::Wgsl {
            let mended = kernel.mend_within(source, launch, &invalid, limits);
            return Refusal::Launch(invalid, mended.map(|(needed, _)| Box::new(needed)));
        }
        if blames_arguments(kernel, launch, limits) {
            return Refusal::Launch(invalid, None);
        }
        let Some((needed, remaining)) = kernel.mend_within(source, launch, &invalid, limits) else {
            return Refusal::by_place(invalid);
        };
        match remaining {
            // No option would mend this, so it comes first.
            Some(remaining) if remaining.column.is_some() && !guesses(kernel, launch, &needed) => {
                Refusal::Compile(remaining)
            }
            _ => Refusal::Launch(invalid, Some(Box::new(needed))),
        }
    }

    /// A compile error points into the source.
    fn by_place(invalid: Invalid) -> Refusal {
        match invalid.column {
            Some(_) => Refusal::Compile(invalid),
            None => Refusal::Launch(invalid, None),
        }
    }

    pub fn report<C: Refused>(self, options: &Options, refused: &C) -> Result<Finding> {
        let arguments = refused.given();
        let (output, file) = (options.output(), arguments.file.display().to_string());
        let (invalid, command) = match &self {
            Refusal::Compile(invalid) | Refusal::Launch(invalid, None) => (invalid, None),
            Refusal::Launch(invalid, Some(it)) => (invalid, Some(refused.command_line(it))),
        };
        let is_silent = C::IS_SILENT_ON_WGSL
            && matches!(self, Refusal::Launch(..))
            && arguments.language(options.language)? == Language::Wgsl;
        if options.json && !is_silent {
            output.json(&C::json(invalid, command.as_deref()))?;
        }
        let message = invalid.in_file(&file);
        match (&self, command) {
            (Refusal::Compile(_), _) => output.complain(&message),
            (_, None) => bail!(message),
            (_, Some(command)) => bail!(
                "{message}\nThis command gives all that the {} needs. Check the values, \
                 which are guesses:\n  {command}",
                arguments.named_language(options.language).routine()
            ),
        }
        Ok(Finding::Wrong)
    }
}

/// Whether other values for `--arg` would do. Such an error may point at the parameter.
fn blames_arguments(kernel: &Kernel, launch: &Launch, limits: Limits) -> bool {
    if launch.args.is_empty()
        || kernel.needs_within(launch, limits).is_some()
        || launch.plan_within(kernel, limits).is_ok()
    {
        return false;
    }
    let mut without = launch.clone();
    without.args.clear();
    kernel.needs_within(&without, limits).unwrap_or(without).plan_within(kernel, limits).is_ok()
}

/// Whether `needed` chose among kernels, or chose a template's arguments.
fn guesses(kernel: &Kernel, given: &Launch, needed: &Launch) -> bool {
    let [given, chosen] = [given, needed].map(|it| it.passes.first()?.entry.as_deref());
    chosen != given && kernel.entries() != Vec::from_iter(chosen)
}
