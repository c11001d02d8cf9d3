//! Putting the prose that a step shares between its languages into CUDA's words.

use std::borrow::Cow;

use super::{LabStep, Quiz, Step, StepKind};
use crate::kernel::Language;

/// Each with the key of the step that it comes from.
type Prose<'a> = Vec<(&'static str, &'a mut String)>;

pub(super) fn would_change(step: &mut Step) -> bool {
    prose(step).iter().any(|(_, text)| matches!(Language::Cuda.reword(text), Cow::Owned(_)))
}

/// Rewords what comes from the keys that are `shared`, and says whether anything changed.
pub(super) fn reword(step: &mut Step, is_shared: impl Fn(&str) -> bool) -> bool {
    let mut has_changed = false;
    for (key, text) in prose(step) {
        if is_shared(key)
            && let Cow::Owned(reworded) = Language::Cuda.reword(text)
        {
            *text = reworded;
            has_changed = true;
        }
    }
    has_changed
}

fn prose(step: &mut Step) -> Prose<'_> {
    let mut prose = vec![("title", &mut step.title), ("text", &mut step.text)];
    prose.extend(step.hints.iter_mut().map(|hint| ("hints", hint)));
    prose.extend(step.explanation.iter_mut().map(|text| ("explanation", text)));
    match &mut step.kind {
        StepKind::Read => {}
        StepKind::Quiz(quiz) => add_quiz(quiz, &mut prose),
        StepKind::Lab(lab) => add_lab(lab, &mut prose),
        StepKind::Kernel(exercise) => {
            prose.extend(exercise.no_gain.iter_mut().map(|text| ("no_gain", text)));
            prose.extend(exercise.afterword.iter_mut().map(|text| ("afterword", text)));
            prose.extend(exercise.launches.iter_mut().map(|it| ("launches", &mut it.name)));
            prose.extend(exercise.timing.iter_mut().map(|it| ("timing", &mut it.name)));
            prose.extend(exercise.profile.iter_mut().map(|it| ("profile", &mut it.name)));
        }
    }
    prose
}

fn add_quiz<'a>(quiz: &'a mut Quiz, prose: &mut Prose<'a>) {
    match quiz {
        Quiz::Choose { choices, .. } => {
            for choice in choices {
                prose.extend([("choices", &mut choice.text), ("choices", &mut choice.why)]);
            }
        }
        Quiz::Number(quiz) => {
            prose.extend([("unit", &mut quiz.unit), ("why", &mut quiz.why)]);
            prose.extend(quiz.mistakes.iter_mut().map(|it| ("mistakes", &mut it.why)));
        }
        Quiz::Order { items, why } => {
            prose.extend(items.iter_mut().map(|item| ("order", item)));
            prose.push(("why", why));
        }
    }
}

fn add_lab<'a>(lab: &'a mut LabStep, prose: &mut Prose<'a>) {
    if let Some(prediction) = &mut lab.prediction {
        prose.push(("predict", &mut prediction.question));
        prose.extend(prediction.choices.iter_mut().map(|it| ("predict", &mut it.text)));
    }
    prose.extend(lab.goals.iter_mut().map(|it| ("goal", &mut it.text)));
    prose.extend(lab.explanations.iter_mut().map(|it| ("explain", &mut it.text)));
}
