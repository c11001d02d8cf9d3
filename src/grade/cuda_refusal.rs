//! Why a launch does not fit a draft in CUDA or C, in the terms of an exercise: the learner wrote
//! the code, and cannot change the launch.

use super::interface::refusal;
use crate::kernel::{Block, Invalid, Kernel, Language, Launch, MOST_WORKGROUP_THREADS, Pass};
use crate::text::format_count;

/// A shape that any kernel can be planned with.
const ANY_BLOCK: Block = Block::Shape([1; 3]);

/// Only planning a launch shows an error inside a kernel.
pub(super) fn check_compiles(draft: &Kernel, launches: &[Launch]) -> Result<(), Invalid> {
    for launch in launches {
        match with_any_block(launch).dispatches(draft) {
            Err(invalid) if invalid.column.is_some() => return Err(invalid),
            _ => {}
        }
    }
    Ok(())
}

/// A pass that names no kernel runs the only one.
pub(super) fn check_choice_is_clear(draft: &Kernel, launches: &[Launch]) -> Result<(), Invalid> {
    let mut passes = launches.iter().flat_map(|launch| &launch.passes);
    let count = draft.entries().len();
    if count > 1 && draft.language() == Language::Cuda && passes.any(|pass| pass.entry.is_none()) {
        let message = format!("this exercise runs one kernel, and the file has {count}");
        return Err(refusal(message, None, "Keep the starter's. A helper is marked `__device__`."));
    }
    Ok(())
}

/// `invalid` is why `launch` could not be planned.
pub(super) fn explained(invalid: Invalid, draft: &Kernel, launch: &Launch) -> Invalid {
    if launch.dispatches(draft).is_ok() {
        return invalid;
    }
    match with_any_block(launch).dispatches(draft) {
        Ok(_) => bad_block(invalid, draft, launch),
        Err(invalid) if invalid.column.is_some() => invalid,
        Err(invalid) => bad_parameters(invalid, draft, launch),
    }
}

fn with_any_block(launch: &Launch) -> Launch {
    let (passes, args) = (launch.passes.clone(), launch.args.clone());
    let mut plain = Launch { passes, args, ..Launch::default() };
    for pass in &mut plain.passes {
        pass.block = Some(ANY_BLOCK);
    }
    plain
}

fn bad_block(invalid: Invalid, draft: &Kernel, launch: &Launch) -> Invalid {
    let expression = launch.passes.iter().find_map(|pass| match &pass.block {
        Some(Block::Expression(expression)) => Some(expression),
        _ => None,
    });
    // With a line but no column, the kernel itself has limited its block.
    let is_its_own_limit = invalid.line.is_some() && invalid.column.is_none();
    let Some(expression) = expression.filter(|_| !is_its_own_limit) else { return invalid };
    let names = words(expression).filter(|word| *word != "dim3");
    let names: Vec<&str> = names.filter(|it| !it.starts_with(|it: char| it.is_numeric())).collect();
    let mentions = |line: &str| {
        words(line.split("//").next().unwrap_or_default()).any(|word| names.contains(&word))
    };
    let line = draft.source.lines().position(mentions).map(|above| above + 1);
    let advice = format!(
        "The checks launch blocks of `{expression}` threads. Define that as the starter does, \
         with 1 to {} threads in all.",
        format_count(MOST_WORKGROUP_THREADS)
    );
    refusal(invalid.message, line, &advice)
}

/// The kernel asks for something that the launch does not give.
fn bad_parameters(invalid: Invalid, draft: &Kernel, launch: &Launch) -> Invalid {
    let Some(needed) = draft.needs(launch) else { return invalid };
    let gains_shared = |(needed, given): (&Pass, &Pass)| needed.shared != given.shared;
    if let Some(name) = needed.args.keys().find(|name| !launch.args.contains_key(*name)) {
        let passed = launch.buffers.keys().chain(launch.args.keys());
        let passed = Vec::from_iter(passed.map(|name| format!("`{name}`"))).join(", ");
        let advice = format!("The checks pass only these, by name and in any order: {passed}.");
        refusal(format!("this exercise has no parameter called `{name}`"), invalid.line, &advice)
    } else if needed.passes.iter().zip(&launch.passes).any(gains_shared) {
        let message = "this exercise gives a block no `extern __shared__` memory".to_owned();
        refusal(message, invalid.line, "Give the array a size, as in `__shared__ float tile[64]`.")
    } else {
        invalid
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|it| !it.is_empty())
}
