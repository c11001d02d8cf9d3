//! WGSL that a learner who chose CUDA would be shown.

use super::prose::texts;
use crate::course::{Problem, StepKind, WrittenStep, first_wgsl};
use crate::kernel::Language;

/// Warnings, for a step of a course that offers CUDA.
pub fn stray_wgsl(written: &WrittenStep) -> Vec<Problem> {
    if !written.is_for_cuda || written.step.language == Language::C {
        return Vec::new();
    }
    let warning = |key: &str, quote: &str, what: &str, advice: &str| {
        let message = format!("a learner who chose CUDA is shown {what}");
        written.problem(key, quote, &message, advice).into_warning()
    };
    match &written.step.kind {
        StepKind::Kernel(exercise) if exercise.language == Language::Wgsl => {
            let advice = "Add [step.cuda], with a `starter`, a `solution` and a `block`.";
            return vec![warning("starter", "", "this exercise in WGSL", advice)];
        }
        StepKind::Lab(lab)
            if lab.params.language() == Some(Language::Wgsl) && written.is_reworded =>
        {
            let advice = "Give a CUDA `source` and its `block` under [step.cuda.params].";
            return vec![warning("params", "", "this lab's kernel in WGSL", advice)];
        }
        _ => {}
    }
    let mut problems = Vec::new();
    for (key, text) in texts(&written.step) {
        let Some(code) = first_wgsl(text, written.is_reworded) else { continue };
        let advice = match written.is_from_cuda_table(&key) {
            true => "Write it in CUDA.".to_owned(),
            false => {
                let key = key.split('.').next().unwrap_or_default();
                format!("Give `{key}` under [step.cuda] too, written for CUDA.")
            }
        };
        problems.push(warning(&key, code, &format!("WGSL here: {code}"), &advice));
    }
    problems
}
