//! Evasive drafts fail, unusual right ones pass, and advice fits. They are in `tests/data/drafts/`.

use std::fs;
use std::path::Path;

use hwtutor::course::Course;
use hwtutor::grade::{Exercise, Verdict, grade};
use hwtutor::kernel::Language;
use hwtutor::report::Viewport;
use hwtutor::text::{Glyphs, plain_text};
use serde::Deserialize;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/drafts");

#[derive(Deserialize)]
struct Drafts {
    draft: Vec<Draft>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Draft {
    place: String,
    #[serde(default)]
    language: Language,
    file: Option<String>,
    source: Option<String>,
    #[serde(default)]
    replace: Vec<(String, String)>,
    verdict: Verdict,
    #[serde(default)]
    says: String,
    advice: Option<String>,
}

fn source(draft: &Draft, exercise: &Exercise) -> String {
    if let Some(file) = &draft.file {
        return fs::read_to_string(Path::new(FOLDER).join(file)).unwrap();
    }
    let mut source = draft.source.clone().unwrap_or_else(|| exercise.solution.clone());
    for (old, new) in &draft.replace {
        assert_eq!(source.matches(old).count(), 1, "{}: {old}", draft.place);
        source = source.replace(old, new);
    }
    source
}

#[test]
fn each_draft_gets_its_verdict_and_only_its_own_advice() {
    check_list("drafts.toml");
}

#[test]
fn so_does_each_draft_for_the_cpu() {
    check_list("cpu.toml");
}

fn check_list(name: &str) {
    let list = fs::read_to_string(Path::new(FOLDER).join(name)).unwrap();
    let course = Course::builtin().course;
    let mut faults = Vec::new();
    for draft in toml::from_str::<Drafts>(&list).unwrap().draft {
        let step = course.step(course.find(&draft.place).unwrap());
        let exercise = step.exercise_in(draft.language).expect(&draft.place);
        let source = source(&draft, exercise);
        let grade = grade(exercise, &source).unwrap();
        let shown = plain_text(&grade.report().lines(Viewport::SMALLEST), Glyphs::Unicode);
        let is_advice_right = match (&grade.advice, &draft.advice) {
            (Some(given), Some(wanted)) => given.starts_with(wanted),
            (given, wanted) => given == wanted,
        };
        let unwrapped = shown.split_whitespace().collect::<Vec<_>>().join(" ");
        if grade.verdict != draft.verdict || !unwrapped.contains(&draft.says) || !is_advice_right {
            faults.push(format!("{}\n{source}\n{shown}", draft.place));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n========\n"));
}
