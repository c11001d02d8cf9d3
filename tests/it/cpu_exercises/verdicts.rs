//! Verdicts on C, which must make sense to someone who knows only Python.

use hwtutor::course::Course;
use hwtutor::grade::{Exercise, Grade, Verdict, audit, grade, grade_watched};
use hwtutor::kernel::Language;
use hwtutor::report::Viewport;
use hwtutor::text::{Glyphs, plain_text};

use crate::support::CPU;

fn exercise(step: &str) -> Exercise {
    let course = Course::load(Some(CPU.as_ref())).unwrap().course;
    let at = course.find(&format!("loops/{step}")).unwrap();
    course.step(at).exercise_in(Language::C).unwrap().clone()
}

/// The solution, with each of these texts replaced.
fn edited(exercise: &Exercise, edits: &[(&str, &str)]) -> Grade {
    let mut source = exercise.solution.clone();
    for (old, new) in edits {
        assert!(source.contains(old), "{old}");
        source = source.replace(old, new);
    }
    grade(exercise, &source).unwrap()
}

fn told(grades: &[Grade]) -> String {
    let tell = |it: &Grade| plain_text(&it.report().lines(Viewport::SMALLEST), Glyphs::Unicode);
    let text = Vec::from_iter(grades.iter().map(tell)).join("----\n");
    for word in ["thread", "warp", "block", "lane", "kernel", "gpu", "cuda", "launch"] {
        assert!(!text.to_lowercase().contains(word), "`{word}` in:\n{text}");
    }
    text
}

#[test]
fn sound_exercises_pass_their_audits() {
    for step in ["total", "rows", "share"] {
        assert_eq!(audit(&exercise(step)), [""; 0], "{step}");
    }
}

#[test]
fn each_verdict_is_explained_with_no_gpu_in_it() {
    let [total, rows, share] = ["total", "rows", "share"].map(exercise);
    insta::assert_snapshot!(told(&[
        edited(&total, &[]),
        edited(&total, &[("i = 0", "i = 1")]),
        edited(&total, &[("i < n", "i <= n")]),
        edited(&total, &[("int sum = 0;", "int sum;")]),
        edited(&total, &[("a[i];", "a[i] / (n - 3);")]),
        edited(&total, &[("return sum;", "")]),
        edited(&rows, &[("2.0f", "3.0f")]),
        edited(&rows, &[("] = 2", "] += 2")]),
        grade(&rows, &rows.starter).unwrap(),
        grade(&share, &share.starter).unwrap(),
        edited(&share, &[("n * core_id() / core_count()", "0")]),
    ]));
}

#[test]
fn a_changed_interface_is_explained() {
    let [total, rows] = ["total", "rows"].map(exercise);
    let grades = [
        edited(&total, &[("int total", "int add_up")]),
        edited(&total, &[("int total", "void total"), ("return sum;", "")]),
        edited(&total, &[("int total", "float total")]),
        edited(&total, &[("*a,", "*values,"), ("a[i]", "values[i]")]),
        edited(&total, &[("const int *a", "const float *a")]),
        edited(&total, &[(", int n", ""), ("i < n", "i < 3")]),
        edited(&total, &[("int n)", "int n, int step)"), ("i++", "i += step")]),
        edited(&total, &[("int total", "int spare(int x) { return x; }\nint total")]),
        edited(&rows, &[("float *out", "float *out, float *more")]),
    ];
    assert!(grades.iter().all(|it| it.verdict == Verdict::Invalid), "{}", told(&grades));
    insta::assert_snapshot!(told(&grades));
}

#[test]
fn a_draft_may_have_helpers_variables_and_a_main_of_its_own() {
    let total = exercise("total");
    for edits in [
        &[("int total", "int same(int x) { return x; }\nint total"), ("a[i]", "same(a[i])")][..],
        &[("int total", "int calls;\nint total"), ("int sum = 0;", "int sum = calls++;")],
        &[("int total", "int main(void) { return 0; }\nint total")],
    ] {
        let grade = edited(&total, edits);
        assert_eq!(grade.verdict, Verdict::Pass, "{}", grade.headline());
    }
}

#[test]
fn junk_is_tried_only_where_it_could_show() {
    let mut rows = exercise("rows");
    rows.launches[0].buffers["a"] = "zeros:25".parse().unwrap();
    let tries_junk = |source: &str| {
        let has_tried = std::cell::Cell::new(false);
        let watch = |_, doing: &str| has_tried.set(has_tried.get() || doing != "simulating");
        (grade_watched(&rows, source, &watch).unwrap().verdict, has_tried.get())
    };
    assert_eq!(tries_junk(&rows.solution), (Verdict::Pass, false));
    let skips_zeros = rows.solution.replace("out[row", "if (a[row * n + col] != 0) out[row");
    assert_eq!(tries_junk(&skips_zeros), (Verdict::Wrong, true));
}
