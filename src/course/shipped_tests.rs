//! The built-in lessons and the manual's examples, against the real labs.

use std::path::Path;

use super::folder::Folder;
use super::load::assemble;
use super::{Course, Goal, LabStep, Loaded, StepKind};
use crate::labs::{Context, LABS, Params, Setup};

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

#[test]
fn the_examples_in_the_manual_are_sound() {
    let blocks = include_str!("../../docs/authoring.md").split("```toml").skip(1);
    let blocks: Vec<&str> = blocks.filter_map(|rest| rest.split("```").next()).collect();
    let (outline, lesson) = blocks.split_last().unwrap();
    let mut folder = Folder::default();
    folder.add(Path::new("guessing.toml"), &lesson.concat());
    folder.add(Path::new("course.toml"), outline);
    let loaded = assemble(vec![Folder::built_in(), folder], LABS);
    assert_sound(&loaded);
    assert_eq!(loaded.course.track("quick").unwrap().steps.len(), 4);
    let step = loaded.course.step(loaded.course.find("guessing/clamp").unwrap());
    let StepKind::Kernel(exercise) = &step.kind else { panic!("{step:?}") };
    assert_eq!(crate::grade::audit(exercise), [""; 0]);
}
