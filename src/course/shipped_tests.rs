//! The built-in lessons, against the real labs.

use super::{Course, Goal, LabStep, Loaded, StepKind};
use crate::labs::{Context, Params, Setup};

fn assert_sound(loaded: &Loaded) {
    let problems: Vec<String> = loaded.problems.iter().map(ToString::to_string).collect();
    assert!(problems.is_empty(), "\n{}", problems.join("\n\n"));
    assert!(!loaded.course.lessons.is_empty());
    for lesson in &loaded.course.lessons {
        for step in &lesson.steps {
            if let StepKind::Lab(lab_step) = &step.kind {
                assert_goals_take_work(&format!("{}/{}", lesson.id, step.id), lab_step);
            }
        }
    }
}

/// Each required goal is unmet at the start, and met by its answer.
fn assert_goals_take_work(place: &str, step: &LabStep) {
    let meets = |goal: &Goal, params: &Params| {
        let report = step.lab.run(params, &mut Context::unwatched(Setup::default())).unwrap();
        goal.when.holds(&report.metrics, params.values())
    };
    for goal in step.goals.iter().filter(|goal| !goal.optional) {
        let name = format!("{place}: `{}`", goal.text);
        let mut values = step.params.values().clone();
        values.extend(goal.answer.clone().unwrap_or_else(|| panic!("{name} has no answer")));
        assert!(!meets(goal, &step.params), "{name} is met before the learner does anything");
        assert!(meets(goal, &step.lab.resolve(&values).unwrap()), "{name} is missed by its answer");
    }
}

#[test]
fn the_built_in_course_is_sound() {
    assert_sound(&Course::builtin());
}
