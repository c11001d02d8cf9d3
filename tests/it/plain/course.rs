//! Every step of the built-in course, through a pipe and with no adapter.

use hwtutor::course::{LabStep, Lesson, Quiz, Step, StepKind};
use hwtutor::tutor::shuffled_order;

use super::converse;
use crate::support::Learner;
use crate::support::lessons::take_each;

#[test]
fn every_step_can_be_finished_line_by_line() {
    let learner = Learner::new();
    let lessons = take_each(|lesson| take(&learner, lesson));
    let steps = lessons
        .iter()
        .flat_map(|lesson| lesson.steps.iter().map(|step| format!("{}/{}", lesson.id, step.id)));
    let done = learner.done();
    assert!(!done.is_empty());
    assert_eq!(done, steps.collect::<Vec<String>>());
}

fn take(learner: &Learner, lesson: &Lesson) {
    let (extras, route): (Vec<&Step>, Vec<&Step>) = lesson.steps.iter().partition(|it| it.is_extra);
    let input: String = route.iter().copied().map(lines_for).collect();
    let output = converse(learner, &["open", &lesson.id], &input);
    let count = route.len();
    let (prose, ending) = (output.replace('\n', " "), format!(": {count} of {count} steps done."));
    assert!(prose.contains(&ending) && !prose.contains("not a command"), "{output}");
    for extra in extras {
        converse(learner, &["open", &format!("{}/{}", lesson.id, extra.id)], lines_for(extra));
    }
}

fn lines_for(step: &Step) -> String {
    match &step.kind {
        StepKind::Read => "\n".to_owned(),
        StepKind::Quiz(quiz) => format!("{}\n\n", answer(quiz)),
        StepKind::Lab(lab) => experiment(lab) + "next\n",
        StepKind::Kernel(exercise) => format!("type\n{}\n.\n\n", exercise.solution),
    }
}

pub fn answer(quiz: &Quiz) -> String {
    let places: Vec<usize> = match quiz {
        Quiz::Number(quiz) => return quiz.answer.to_string(),
        Quiz::Choose { choices, .. } => {
            (0..choices.len()).filter(|at| choices[*at].correct).collect()
        }
        Quiz::Order { items, .. } => {
            let shown = shuffled_order(items);
            (0..items.len()).map(|item| shown.iter().position(|it| *it == item).unwrap()).collect()
        }
    };
    places.iter().map(|place| (place + 1).to_string()).collect::<Vec<String>>().join(" ")
}

fn experiment(step: &LabStep) -> String {
    // Enter takes a stepper to its end, and "1" is both the first choice and a number.
    let see_out = if step.lab.is_interactive() { "\n" } else { "" };
    let mut input = format!("{}\n{see_out}", if step.prediction.is_some() { "1" } else { "run" });
    let mut now = step.params.values().clone();
    for goal in step.goals.iter().filter(|goal| !goal.optional) {
        let mut wanted = step.params.values().clone();
        wanted.extend(goal.answer.clone().unwrap());
        let changed = wanted.iter().filter(|(name, value)| now[*name] != **value);
        let settings: Vec<String> =
            changed.map(|(name, value)| format!("{name}={}", value.typed())).collect();
        if !settings.is_empty() {
            input += &format!("set {}\n{see_out}", settings.join(" ").replace('\n', " "));
        }
        now = wanted;
    }
    input
}
