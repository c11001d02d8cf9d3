//! An instructor's exercises in CUDA, which are the examples of docs/lesson-format.md.

use hwtutor::course::Course;
use hwtutor::kernel::Language;
use serde_json::{Value, json};

use crate::support::{Learner, text};

const PAGE: &str = include_str!("../../../docs/lesson-format.md");
const FILE: &str = "course/topic.toml";

/// The examples as one lesson, after these edits.
fn lesson(edits: &[(&str, &str)]) -> String {
    let mut lesson = "format = 1\nid = 'topic'\ntitle = 'Topic'\nminutes = 5\n".to_owned();
    for block in PAGE.replace("\r\n", "\n").split("\n```").skip(1).step_by(2) {
        lesson.extend(block.strip_prefix("toml").filter(|it| it.contains("[step.cuda]")));
    }
    for (old, new) in edits {
        assert_eq!(lesson.matches(old).count(), 1, "{old}");
        lesson = lesson.replace(old, new);
    }
    lesson
}

fn instructor(edits: &[(&str, &str)]) -> Learner {
    let instructor = Learner::new();
    instructor.write(FILE, lesson(edits));
    instructor
}

/// The message of each problem and warning, with the line that it points at.
fn check(edits: &[(&str, &str)], options: &[&str]) -> Vec<(String, String)> {
    let output = instructor(edits).run(&[&["lesson", "check", FILE, "--json"], options].concat());
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let lesson = lesson(edits);
    let mut found = Vec::new();
    for problem in ["problems", "warnings"].iter().flat_map(|key| report[key].as_array().unwrap()) {
        let line = lesson.lines().nth(problem["line"].as_u64().unwrap() as usize - 1).unwrap();
        found.push((problem["message"].as_str().unwrap().to_owned(), line.to_owned()));
    }
    found
}

#[test]
fn the_examples_are_sound_and_list_their_languages() {
    let instructor = instructor(&[]);
    let checked = text(&instructor.run(&["lesson", "check", FILE]).stdout);
    assert_eq!(checked, "Checked 2 steps: no problems, no warnings.\n");
    let listed = instructor.json(&["--course", "course", "list"]);
    let steps = &listed["lessons"].as_array().unwrap().last().unwrap()["steps"];
    assert_eq!(steps[0]["languages"], json!(["wgsl", "cuda"]));
    assert_eq!(steps[1]["languages"], json!(["cuda"]));
    assert_eq!((&steps[1]["chip"], &steps[1]["challenge"]), (&json!("gpu"), &json!(false)));
}

#[test]
fn the_ending_of_a_file_picks_its_language() {
    let instructor = instructor(&[]);
    let course = Course::load(Some(&instructor.home.path().join("course"))).unwrap().course;
    let step = course.step(course.find("topic/double").unwrap());
    for language in Language::FOR_GPU {
        let solution = &step.exercise_in(language).unwrap().solution;
        let file = instructor.write(&format!("draft.{}", language.extension()), solution);
        let grade = instructor.json(&["--course", "course", "grade", "topic/double", &file]);
        assert_eq!((&grade["verdict"], &grade["language"]), (&json!("pass"), &json!(language)));
    }
    let refusal =
        instructor.refusal(&["--course", "course", "grade", "topic/reverse", "draft.wgsl"]);
    assert!(refusal.contains("not offered in WGSL") && refusal.contains(".cu"), "{refusal}");
}

#[test]
fn a_problem_names_its_language_and_points_at_its_own_line() {
    for (old, new, words, source) in [
        ("if (i < n) v", "v", "in CUDA, the exercise's own solution is faulty", "2.0f"),
        ("*= 2.0f;", "*= twu;", "in CUDA, the solution does not pass. Invalid at line 5", "twu"),
        ("*= 2.0;", "*= 2u;", "in WGSL, the solution does not pass", "2u"),
        ("to spare.", "to spare: see `arrayLength`.", "chose CUDA is shown WGSL", "to spare"),
        ("block = \"BLOCK\"", "block = 64\nhints = ['Try `vec4f`.']", "is shown WGSL", "hints"),
    ] {
        let found = check(&[(old, new)], &[]);
        let [(message, line)] = &found[..] else { panic!("{new}: {found:?}") };
        assert!(message.contains(words) && line.contains(source), "{message}\n{line}");
    }
}

#[test]
fn mutants_of_a_cuda_solution_show_weak_launches() {
    let whole = (
        "threads = 100, buffers = { v = \"random:100\"",
        "threads = 128, buffers = { v = \"random:128\"",
    );
    let found = check(&[whole], &["--mutants"]);
    let in_cuda: Vec<&str> = found.iter().filter_map(|it| it.0.strip_prefix("in CUDA, ")).collect();
    for survivor in ["i <= n", "one thread doing", "one block doing"] {
        assert!(in_cuda.iter().any(|message| message.contains(survivor)), "{found:#?}");
    }
    assert_eq!(in_cuda.len(), 3, "{found:#?}");
}

#[test]
fn a_handout_can_be_in_cuda() {
    let handout = instructor(&[]).json(&["lesson", "export", FILE, "--language", "cuda"]);
    let page = handout["markdown"].as_str().unwrap();
    assert!(
        page.contains("The last block has") && page.contains("__global__ void twice"),
        "{page}"
    );
    assert!(!page.contains("wgsl"), "{page}");
}
