//! Choosing a language, and switching a kernel between the two.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::{app_for, course_in_cuda, press};
use crate::grade::Verdict;
use crate::kernel::Language;
use crate::progress::Settings;
use crate::text::Glyphs;
use crate::tutor::tests::tutor_in_both;
use crate::tutor::{Status, handout};
use crate::ui::{App, Input, Key};

const QUESTION: &str = "Which language will you write";

fn open(dir: &Path, step: &str) -> App {
    let mut app = app_for(tutor_in_both(Some(dir)), Glyphs::Unicode);
    app.open(app.tutor.course.find(&format!("both/{step}")).unwrap());
    app.lay_out();
    app
}

fn open_in(language: Language, dir: &Path, step: &str) -> App {
    tutor_in_both(Some(dir)).choose_language(language);
    open(dir, step)
}

fn control(app: &mut App, letter: char) -> String {
    app.handle(Input::Key(Key::Ctrl(letter)));
    press(app, "")
}

fn stored(dir: &Path) -> Option<Language> {
    Settings::read(dir).chosen_language()
}

#[test]
fn the_question_comes_just_before_the_first_code_and_is_asked_once() {
    let dir = tempdir().unwrap();
    let mut app = open(dir.path(), "teams");
    assert!(!press(&mut app, "").contains(QUESTION));
    let screens = ["\n", "c", "\n", "\n", "~L"].map(|keys| press(&mut app, keys));
    insta::assert_snapshot!(screens.concat());
    assert_eq!(stored(dir.path()), Some(Language::Cuda));
    let screen = press(&mut open(dir.path(), "look"), "");
    assert!(screen.contains("__global__") && !screen.contains(QUESTION), "{screen}");
}

#[test]
fn enter_takes_wgsl_and_every_key_still_reaches_the_step() {
    for (step, keys) in
        [("teams", "\n\n"), ("look", "\n"), ("double", "\nmine"), ("double", "h\tmine")]
    {
        let (asked, settled) = (tempdir().unwrap(), tempdir().unwrap());
        let expected = press(&mut open_in(Language::Wgsl, settled.path(), step), keys);
        assert_eq!(press(&mut open(asked.path(), step), keys), expected);
        assert_eq!(stored(asked.path()), Some(Language::Wgsl));
        assert!(!press(&mut open(asked.path(), "look"), "").contains(QUESTION));
    }
}

#[test]
fn a_full_screen_gives_no_row_to_the_question_and_enter_does_not_answer_it() {
    let dir = tempdir().unwrap();
    let mut app = open(dir.path(), "look");
    let at = app.tutor.course.find("both/look").unwrap();
    app.tutor.course.lessons[at.lesson].steps[at.step].text += &"\n\nMore.".repeat(8);
    let screen = press(&mut app, "");
    assert!(
        screen.contains("in CUDA instead, press l") && screen.contains("Enter continue"),
        "{screen}"
    );
    assert!(press(&mut app, "\n").contains(QUESTION));
    assert!(press(&mut app, "l2\n").contains("One block has"));
}

#[test]
fn a_switch_keeps_each_draft_with_its_undo_and_the_help_already_given() {
    let dir = tempdir().unwrap();
    let read =
        |name| fs::read_to_string(dir.path().join("drafts/languages/both").join(name)).unwrap();
    let mut app = open_in(Language::Wgsl, dir.path(), "double");
    press(&mut app, "h\t first~");
    let screen = press(&mut app, "l");
    assert!(screen.contains("Store to") && !screen.contains("Two is"), "{screen}");
    assert!(press(&mut app, "hh").contains("+     out[i] = 2.0f * a[i];"));
    press(&mut app, "\t second");
    assert!(control(&mut app, 'g').contains("CUDA C"));
    press(&mut app, "~");
    assert!(control(&mut app, ']').contains("it. first"));
    assert!(read("double.wgsl").contains("first") && read("double.cu").contains("second"));
    assert!(!control(&mut app, 'z').contains("first"));
    assert!(press(&mut app, "~").contains("+     out[i] = 2.0 * a[i];"));

    press(&mut app, "lxy");
    assert!(read("double.backup-1.cu").contains("second") && read("double.cu").contains("twice("));
    assert!(press(&mut open(dir.path(), "double"), "\t").contains("__global__"));
    assert!(press(&mut open(dir.path(), "look"), "").contains("in WGSL"));
}

#[test]
fn the_other_solution_waits_for_a_pass_and_does_not_count_as_an_answer_shown() {
    let dir = tempdir().unwrap();
    let mut app = open_in(Language::Cuda, dir.path(), "double");
    let at = app.tutor.course.find("both/double").unwrap();
    assert!(!press(&mut app, "o").contains("@compute"));
    app.tutor.note_verdict(at, Verdict::Pass, "");
    assert!(press(&mut app, "").contains("o solution in WGSL"));
    assert!(press(&mut app, "o").contains("out[i] = 2.0 * a[i];"));
    assert!(press(&mut app, "ol\t").contains("Ctrl-\\ solution in CUDA"));
    assert!(control(&mut app, '\\').contains("out[i] = 2.0f * a[i];"));
    assert_eq!((app.tutor.status(at), app.tutor.record(at).solution_shown), (Status::Done, false));
}

#[test]
fn an_exercise_with_one_language_says_so_only_if_that_is_not_the_learners() {
    for language in Language::FOR_GPU {
        for own in Language::FOR_GPU {
            let dir = tempdir().unwrap();
            let mut app = open_in(language, dir.path(), &format!("only-{}", own.id()));
            let screen = press(&mut app, "l\t1");
            let remark =
                format!("{} · this exercise does not come in {}", own.name(), language.name());
            assert_eq!(screen.contains(&remark), own != language, "{screen}");
            let file = format!("drafts/languages/both/only-{}.{}", own.id(), own.extension());
            assert!(dir.path().join(file).exists());
        }
    }
}

#[test]
fn the_map_changes_the_language_and_the_search_and_the_review_follow() {
    let dir = tempdir().unwrap();
    let mut app = open_in(Language::Wgsl, dir.path(), "teams");
    assert!(press(&mut app, "2\n~/starts like this").contains("in WGSL"));
    assert!(press(&mut app, "~lj~").contains("l language: WGSL"));
    assert!(press(&mut app, "lj\n").contains("l language: CUDA"));
    assert!(press(&mut app, "/starts like this").contains("in CUDA"));
    assert!(press(&mut app, "~r").contains("Those of one block"));
}

#[test]
fn the_playground_has_a_draft_in_each_language_and_a_copy_keeps_its_own() {
    let dir = tempdir().unwrap();
    let mut app = open_in(Language::Cuda, dir.path(), "double");
    let screen = press(&mut app, "l\t mine~~p\n");
    assert!(screen.contains("//! arg") && !screen.contains("WGSL"), "{screen}");
    assert!(press(&mut app, "\n one").contains("__global__"));
    control(&mut app, ']');
    assert!(press(&mut app, " two").contains("@compute"));
    for (name, word) in [("blank.cu", "one"), ("blank.wgsl", "two")] {
        let path = dir.path().join("drafts/hwtutor-playground/playground").join(name);
        assert!(fs::read_to_string(path).unwrap().contains(&format!("like. {word}")));
    }
    assert!(press(&mut app, "~~double either\n\n").contains("it. mine"));
    assert!(control(&mut app, ']').contains("//! block 32"));
}

#[test]
fn a_handout_has_the_code_of_its_language() {
    let course = course_in_cuda();
    let both = course.find("both").unwrap().lesson;
    let page = handout(&course.lessons[both], true);
    assert!(page.contains("```cuda\n__global__ void twice(const") && !page.contains("2.0 * a[i]"));
    assert!(page.contains("--language cuda open both/double"), "{page}");
}
