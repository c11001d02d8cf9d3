//! A step as a learner who chose CUDA has it: the keys of `[step.cuda]` over the step's own, with
//! what they share reworded.

use super::fields::{Field, Table};
use super::folder::Folder;
use super::step::{self, Kind, Reading, TEXT_KEYS};
use super::{
    LabStep, Quiz, Step, StepKind, cpu_step, cuda_launch, kernel_step, lab_step, rewording,
};
use crate::kernel::Language;

const KEYS: &[&str] = &["title", "text", "text_file", "section", "hints", "explanation", "reword"];
const SHARED_ANSWERS: &str = "A learner's answers are stored once, for both languages.";

/// A step's `[step.cuda]`, with its keys checked. A reused step has no `kind`.
pub(super) fn table<'a>(step: &Table<'a>, kind: Option<&Kind>) -> Option<Table<'a>> {
    let field = step.get("cuda")?;
    let what = kind.map_or("the CUDA table of a reused step", |kind| kind.cuda_what);
    if field.raw().is_array() {
        field.fail("a step has one CUDA table", "Head it [step.cuda], in single brackets.");
        return None;
    }
    let mut keys = [KEYS, kind.map_or(&[], |kind| kind.keys)].concat();
    if kind.is_some_and(|kind| kind.word == "kernel") {
        keys.retain(|key| !["subgroup_size", "baseline", "chip"].contains(key));
        keys.extend(cuda_launch::STEP_KEYS);
    }
    Some(field.table(what)?.allowing_with_advice(&keys, |key| match key {
        "id" | "kind" | "use" | "needs" | "extra" | "baseline" | "chip" => {
            Some("It is the same in both languages. Move it above [step.cuda].")
        }
        "subgroup_size" => Some("A CUDA warp always has 32 lanes. Move it above [step.cuda]."),
        _ => None,
    }))
}

/// Whether a step that has a CUDA table is an exercise with no WGSL.
pub(super) fn stands_alone(step: &Table, reading: Reading) -> bool {
    reading.kind.is_some_and(|kind| kind.word == "kernel") && !step.mentions("starter")
}

pub(super) fn read_alone(step: &Table, cuda: &Table, reading: Reading) -> Option<Step> {
    for key in kernel_step::CODE_KEYS.into_iter().filter(|key| step.has_own(key)) {
        let message = format!("`{key}` is for WGSL here, but the step has no WGSL `starter`");
        step.fail_key(key, &message, "Move it under [step.cuda], or add a `starter` beside it.");
    }
    read(step, cuda, reading)
}

/// Gives `first`, which was read from `step`, its CUDA version if that differs.
pub(super) fn add(
    first: &mut Step,
    step: &Table,
    cuda: Option<&Table>,
    reading: Reading,
) -> Option<()> {
    let version = match cuda {
        Some(cuda) => {
            let version = read(step, cuda, reading)?;
            check_answers_agree(&first.kind, &version.kind, cuda);
            version
        }
        None if matches!(&first.kind, StepKind::Lab(it) if it.params.is_for_cpu()) => {
            return Some(());
        }
        None if shows_wgsl(&first.kind, step) => return Some(()),
        None => {
            let takes_language =
                matches!(&first.kind, StepKind::Lab(it) if it.lab.takes_language());
            let mut version = if takes_language {
                step::read(step, reading, Language::Cuda)?
            } else if rewording::would_change(first) {
                first.clone()
            } else {
                return Some(());
            };
            rewording::reword(&mut version, |_| true);
            version
        }
    };
    pair(first, version);
    Some(())
}

/// `copy` is `original` with the words that `step` gives.
pub(super) fn add_to_reused(
    copy: &mut Step,
    original: &Step,
    step: &Table,
    cuda: Option<&Table>,
    folder: &Folder,
) -> Option<()> {
    if original.language == Language::C {
        if step.has_own("cuda") {
            let advice = cpu_step::advise("cuda").unwrap_or_default();
            step.fail_key("cuda", "a CPU step has no key `cuda`", advice);
        }
        return Some(());
    }
    let mut version = original.in_language(Language::Cuda).clone();
    step::replace_words(&mut version, step, folder)?;
    let mut differs = original.other.is_some();
    if cuda.is_none_or(wants_rewording) {
        differs |= rewording::reword(&mut version, |key| gives(step, key));
    }
    if let Some(cuda) = cuda {
        step::replace_words(&mut version, cuda, folder)?;
    }
    let is_only_wgsl = original.languages() == [Language::Wgsl];
    if (differs || cuda.is_some()) && !is_only_wgsl {
        pair(copy, version);
    }
    Some(())
}

fn pair(first: &mut Step, version: Step) {
    let (id, hash) = (first.id.clone(), first.hash.clone());
    first.other = Some(Box::new(Step { id, hash, language: Language::Cuda, ..version }));
}

fn read(step: &Table, cuda: &Table, reading: Reading) -> Option<Step> {
    let mut withheld = kernel_step::CODE_KEYS.to_vec();
    if cuda.mentions("text") || cuda.mentions("text_file") {
        withheld.extend(TEXT_KEYS);
    }
    let rewords = wants_rewording(cuda);
    let mut version = step::read(&cuda.clone().over(step, withheld), reading, Language::Cuda)?;
    if rewords {
        rewording::reword(&mut version, |key| !gives(cuda, key));
    }
    Some(version)
}

fn wants_rewording(cuda: &Table) -> bool {
    cuda.get("reword").and_then(Field::flag).unwrap_or(true)
}

fn gives(table: &Table, key: &str) -> bool {
    match key {
        "text" => TEXT_KEYS.iter().any(|key| table.has_own(key)),
        _ => table.has_own(key),
    }
}

/// Text about WGSL code keeps WGSL's words.
fn shows_wgsl(kind: &StepKind, step: &Table) -> bool {
    match kind {
        StepKind::Kernel(_) => true,
        StepKind::Lab(_) => lab_step::gives_source(step.get("params")),
        StepKind::Read | StepKind::Quiz(_) => false,
    }
}

fn check_answers_agree(first: &StepKind, second: &StepKind, cuda: &Table) {
    let fault = match (first, second) {
        (StepKind::Quiz(first), StepKind::Quiz(second)) => quiz_difference(first, second),
        (StepKind::Lab(first), StepKind::Lab(second)) => lab_difference(first, second),
        _ => None,
    };
    if let Some((key, message)) = fault {
        cuda.fail_key(key, &message, SHARED_ANSWERS);
    }
}

/// The key at fault, and what is wrong with it.
type Difference = (&'static str, String);

fn quiz_difference(first: &Quiz, second: &Quiz) -> Option<Difference> {
    match (first, second) {
        (Quiz::Choose { choices: first, .. }, Quiz::Choose { choices: second, .. }) => {
            if first.len() != second.len() {
                return count_difference("choices", "choices", first.len(), second.len());
            }
            let at = first.iter().zip(second).position(|(a, b)| a.correct != b.correct)?;
            Some(("choices", format!("choice {} is right in only one language", at + 1)))
        }
        (Quiz::Number(first), Quiz::Number(second)) if first.answer != second.answer => {
            Some(("answer", format!("the answer must stay {}", first.answer)))
        }
        (Quiz::Order { items: first, .. }, Quiz::Order { items: second, .. }) => {
            count_difference("order", "items", first.len(), second.len())
        }
        // A second form of quiz has been reported as a key that does not go with the first.
        _ => None,
    }
}

fn lab_difference(first: &LabStep, second: &LabStep) -> Option<Difference> {
    match (&first.prediction, &second.prediction) {
        (None, Some(_)) => {
            return Some(("predict", "the step has no prediction for this to replace".to_owned()));
        }
        (Some(first), Some(second)) if first.choices.len() != second.choices.len() => {
            let counts = (first.choices.len(), second.choices.len());
            return count_difference("predict", "choices", counts.0, counts.1);
        }
        _ => {}
    }
    count_difference("goal", "goals", first.goals.len(), second.goals.len())
}

fn count_difference(key: &'static str, what: &str, own: usize, cuda: usize) -> Option<Difference> {
    (own != cuda)
        .then(|| (key, format!("the number of {what} must stay {own}, and here is {cuda}")))
}
