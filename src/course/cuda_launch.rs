//! Adding to a step's launches what CUDA needs: kernels' names, blocks, shared bytes and arguments.

use super::fields::{Field, Table};
use super::{arguments, launch};
use crate::kernel::{Block, Launch, MOST_WORKGROUP_THREADS, Pass};
use crate::text::{did_you_mean, format_count};

/// In `[step.cuda]`, where they apply to every launch.
pub(super) const STEP_KEYS: [&str; 4] = ["block", "shared", "args", "entry"];
/// What a launch or a pass gives for CUDA alone.
pub(super) const LAUNCH_KEYS: [&str; 3] = ["block", "shared", "args"];
/// What a pass that names no entry point runs, in a WGSL file that has several.
const USUAL_ENTRY: &str = "main";

/// Each launch comes with the table that it was read from.
pub(super) fn adapt(step: &Table, launches: Vec<(&mut Launch, &Table)>) {
    let mut entries = Vec::new();
    let before = step.field.problem_count();
    for (launch, table) in launches {
        for (pass, own) in launch.passes.iter_mut().zip(pass_tables(table)) {
            let mut names = vec![pass.entry.clone().unwrap_or_else(|| USUAL_ENTRY.to_owned())];
            rename(pass, &names[0], step);
            names.extend(pass.entry.clone());
            let setting = |key| own.get(key).or(table.get(key)).or(for_entry(step, key, &names));
            pass.shared = setting("shared").and_then(shared_bytes);
            match setting("block") {
                Some(field) => pass.block = block(field),
                None => report_no_block(step, &names),
            }
            entries.extend(names);
            // A mistake in the step's own keys would show again in every pass.
            if step.field.problem_count() > before {
                return;
            }
        }
        arguments::fill(launch, [step.get("args"), table.get("args")]);
        if step.field.problem_count() > before {
            return;
        }
    }
    check_entries_exist(step, &entries);
}

/// For a launch of a step that does not offer CUDA.
pub(super) fn refuse_keys(launch: &Table) {
    let passes = if launch.has_own("passes") { pass_tables(launch) } else { Vec::new() };
    for table in passes.iter().chain([launch]) {
        for key in LAUNCH_KEYS.into_iter().filter(|key| table.has_own(key)) {
            let message = format!("`{key}` is for CUDA, which this step does not offer");
            let advice = match key {
                "args" => {
                    "Put a CUDA `starter` under [step.cuda], or for C write `chip = \"cpu\"`."
                }
                _ => "Remove it, or put a CUDA `starter` under [step.cuda].",
            };
            table.fail_key(key, &message, advice);
        }
    }
}

/// A launch without `passes` is its own one pass.
fn pass_tables<'a>(launch: &Table<'a>) -> Vec<Table<'a>> {
    if !launch.has_own("passes") {
        return vec![launch.clone()];
    }
    launch.list("passes").into_iter().filter_map(|field| field.table("a pass")).collect()
}

/// The step's `key`, if it is a table by entry point.
fn by_entry<'a>(step: &Table<'a>, key: &str) -> Option<Table<'a>> {
    step.get(key).filter(|field| field.raw().is_table())?.table("a table by kernel")
}

/// The step's `key` for a pass whose kernel has these `names`, in WGSL and in CUDA.
fn for_entry<'a>(step: &Table<'a>, key: &str, names: &[String]) -> Option<Field<'a>> {
    match by_entry(step, key) {
        Some(table) => names.iter().rev().find_map(|name| table.get(name)),
        None => step.get(key),
    }
}

fn rename(pass: &mut Pass, name: &str, step: &Table) {
    let field = match by_entry(step, "entry") {
        Some(table) => table.get(name),
        None => step.get("entry").filter(|_| pass.entry.is_none()),
    };
    if let Some(field) = field {
        pass.entry = field.line();
    }
}

fn report_no_block(step: &Table, names: &[String]) {
    if let (Some(_), Some(name)) = (by_entry(step, "block"), names.last()) {
        let message = format!("`block` gives no shape for the kernel `{name}`");
        step.fail_key("block", &message, "Name each kernel that a launch runs.");
    } else if !step.mentions("block") {
        let advice = "Write `block = 64` under [step.cuda], or name a constant of the starter's, \
                      as in `block = \"BLOCK\"`.";
        step.field.fail("a CUDA launch needs `block`, the threads of one block", advice);
    }
}

fn check_entries_exist(step: &Table, entries: &[String]) {
    for table in ["entry", "block", "shared"].into_iter().filter_map(|key| by_entry(step, key)) {
        for name in table.fields().map(|field| field.name) {
            if !entries.is_empty() && !entries.iter().any(|entry| entry == name) {
                let advice = did_you_mean(name, entries.iter().map(String::as_str));
                table.fail_key(name, &format!("no launch runs `{name}`"), &advice);
            }
        }
    }
}

fn block(field: Field) -> Option<Block> {
    if field.raw().is_str() {
        return field.line().map(Block::Expression);
    }
    let shape = launch::extent(field)?;
    let threads: u128 = shape.into_iter().map(u128::from).product();
    if threads > MOST_WORKGROUP_THREADS.into() {
        let (threads, most) = (format_count(threads), format_count(MOST_WORKGROUP_THREADS));
        field.fail(&format!("this block has {threads} threads, and the limit is {most}"), "");
    }
    Some(Block::Shape(shape))
}

fn shared_bytes(field: Field) -> Option<u32> {
    let bytes = u32::try_from(field.whole()?).ok();
    if bytes.is_none() {
        field.fail("`shared` must be a count of bytes", "Write 1024 for 256 floats.");
    }
    bytes
}
