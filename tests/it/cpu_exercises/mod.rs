//! Exercises in C, and extras, on a small course of their own.

#[cfg(unix)]
mod screen;
mod verdicts;

use serde_json::{Value, json};

use crate::plain::{assert_says, converse};
use crate::support::{CPU, Learner, text};

const LOOP: &str = "for (int i = 0; i < n; i++) sum += a[i];";

/// Fails if someone who has met no GPU would be puzzled by `said`.
fn assert_has_no_gpu(said: &str) {
    for word in ["thread", "warp", "lane", "kernel", "GPU", "CUDA", "WGSL", "adapter"] {
        assert!(!said.contains(word), "`{word}` in:\n{said}");
    }
}

fn lesson(learner: &Learner) -> Value {
    let list = learner.json(&["--course", CPU, "list"]);
    list["lessons"].as_array().unwrap().iter().find(|it| it["id"] == "loops").unwrap().clone()
}

#[test]
fn the_list_names_the_chip_and_the_extra() {
    let steps = lesson(&Learner::new())["steps"].take();
    let fields = ["kind", "chip", "languages"].map(|key| &steps[1][key]);
    assert_eq!(fields, [&json!("kernel"), &json!("cpu"), &json!(["c"])]);
    assert_eq!((&steps[2]["id"], &steps[2]["extra"]), (&json!("aside"), &json!(true)));
    let listed = text(&Learner::new().run(&["--course", CPU, "list"]).stdout);
    assert!(listed.contains("Loops in C (0/4 done, 12 min)"), "{listed}");
}

#[test]
fn a_file_is_graded_with_the_cpus_counters() {
    let learner = Learner::new();
    let answer = format!("int total(const int *a, int n) {{ int sum = 0; {LOOP} return sum; }}");
    for name in ["mine.c", "mine.txt", "mine.cu"] {
        learner.write(name, &answer);
    }
    let grade = |file| ["--course", CPU, "--language", "cuda", "grade", "loops/total", file];
    for file in ["mine.c", "mine.txt"] {
        let result = learner.json(&grade(file));
        assert_eq!((&result["verdict"], &result["language"]), (&json!("pass"), &json!("c")));
        assert_eq!(result["counters"]["loads"], 3 + 1001);
        assert_eq!(result["counters"].get("warp_instructions"), None);
    }
    assert!(learner.refusal(&grade("mine.cu")).contains("in a .c file"));
    let on_a_gpu = [&grade("mine.c")[..], &["--chip", "h100"]].concat();
    assert!(learner.refusal(&on_a_gpu).contains("takes no --chip"));
}

#[test]
fn the_course_has_no_mistake_and_its_mutants_are_caught() {
    let report = Learner::new().json(&["lesson", "check", CPU, "--mutants"]);
    assert_eq!((&report["problems"], &report["warnings"]), (&json!([]), &json!([])));
    assert!(report["mutants"].as_u64() >= Some(3), "{report}");
}

#[test]
fn a_new_lesson_for_the_cpu_has_no_mistake() {
    let instructor = Learner::new();
    instructor.json(&["lesson", "new", "mine/topic", "--chip", "cpu", "--with-course"]);
    let report = instructor.json(&["lesson", "check", "mine", "--mutants"]);
    assert_eq!((&report["problems"], &report["warnings"]), (&json!([]), &json!([])));
    let handout = text(&instructor.run(&["lesson", "export", "mine", "--answers"]).stdout);
    assert!(handout.contains("```c\n") && handout.contains("NumPy's"), "{handout}");
}

#[test]
fn plain_mode_takes_c_and_the_route_passes_the_extra_by() {
    let learner = Learner::new();
    let lines = format!("help\nguide\nclose\ncheck\nchange 3\n{LOOP}\n.\nnext\n");
    let arguments = ["--course", CPU, "--language", "cuda", "open", "loops/total"];
    let output = converse(&learner, &arguments, lines);
    let wrong = "returned 0, and should return 7";
    assert_says(&output, &["Your code, in C:", "range(n)", wrong, "Pass:", "NumPy", "step 3 of 4"]);
    assert_has_no_gpu(output.split_once("Your code").unwrap().1);
    let export = learner.run(&["progress", "export"]);
    let export: Value = serde_json::from_slice(&export.stdout).unwrap();
    assert!(export["c_drafts"][0]["text"].as_str().unwrap().contains(LOOP), "{export}");

    let output = converse(&learner, &["--course", CPU, "open", "loops/aside"], "4\nlanguage c\n");
    assert_says(&output, &["32 bits", "are wgsl and cuda"]);
    assert_eq!(lesson(&learner)["steps"][2]["done"], true);
}

#[test]
fn the_playground_runs_a_blank_function_and_a_copy_of_an_exercise() {
    for (words, shown) in [("blank function", "return"), ("code share", "//! cores 4 negate")] {
        let lines = format!("playground {words}\n1\nrun\n");
        let output = converse(&Learner::new(), &["--course", CPU], lines);
        assert_says(&output, &[shown, "No findings"]);
        assert_has_no_gpu(output.split_once("Your code").unwrap().1);
    }
}
