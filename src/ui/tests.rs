//! Screens as a learner sees them, on a small course of their own.

mod columns;
mod explanations;
mod fit;
mod languages;
mod named_keys;
mod plurals;
mod software_times;
mod storm;

use super::*;
use crate::course::{Course, StepRef};
use crate::kernel::Language;
use crate::labs::Setup;
use crate::text::{Glyphs, plain_text};
use crate::tutor::tests::{sample_tutor, tutor_in_both};
use crate::tutor::{Status, Tutor};

fn app_for(tutor: Tutor, glyphs: Glyphs) -> App {
    App::new(tutor, Launcher::new("no-worker".into(), Setup::default()), glyphs)
}

fn every_step(course: &Course) -> Vec<StepRef> {
    course.all_steps().collect()
}

/// The built-in course and the lesson in both languages, as a learner who chose CUDA has them.
fn course_in_cuda() -> Course {
    let mut course = tutor_in_both(None).course;
    course.set_language(Language::Cuda);
    course
}

fn steps_that_differ(course: &Course) -> Vec<StepRef> {
    every_step(course)
        .into_iter()
        .filter(|at| course.step(*at).language == Language::Cuda)
        .collect()
}

pub(super) fn app_at(step: &str) -> App {
    let mut app = app_for(sample_tutor(), Glyphs::Unicode);
    if !step.is_empty() {
        app.open(app.tutor.course.find(&format!("sample/{step}")).unwrap());
    }
    app.lay_out();
    app
}

/// Presses each character, with `\n` for Enter, `\t` for Tab and `~` for Esc.
pub(super) fn press(app: &mut App, keys: &str) -> String {
    for key in keys.chars() {
        app.handle(Input::Key(match key {
            '\n' => Key::Enter,
            '\t' => Key::Tab,
            '~' => Key::Esc,
            other => Key::Char(other),
        }));
    }
    app.lay_out();
    plain_text(&app.draw().lines, Glyphs::Unicode)
}

pub(super) fn status(app: &App, step: &str) -> Status {
    app.tutor.status(app.tutor.course.find(&format!("sample/{step}")).unwrap())
}

#[test]
fn the_map_shows_progress_and_where_to_continue() {
    let mut app = app_at("");
    press(&mut app, "\n\n]~");
    app.handle(Input::Key(Key::Right));
    // The lesson's number depends on how many built-in lessons come before it.
    let number = format!("{:>2} A sample", app.tutor.course.lessons.len());
    insta::assert_snapshot!(press(&mut app, "").replace(&number, " # A sample"));
}

#[test]
fn a_reading_and_its_help_page() {
    let mut app = app_at("read");
    insta::assert_snapshot!(press(&mut app, "") + &press(&mut app, "?"));
}

#[test]
fn a_wrong_choice_says_why_and_a_hint_follows() {
    insta::assert_snapshot!(press(&mut app_at("choose"), "\nh"));
}

#[test]
fn a_prediction_stands_beside_the_result_and_the_previous_run_beside_this_one() {
    let mut app = app_at("array");
    let screens = ["", "8\n\n\n", "e0\n", "4\n\n\n"].map(|keys| press(&mut app, keys));
    insta::assert_snapshot!(screens.concat());
    assert_eq!(status(&app, "array"), Status::Done);
}

#[test]
fn values_that_the_lab_refuses_stay_in_the_form_to_be_mended() {
    let mut app = app_at("");
    app.open(app.tutor.course.find("systolic/skew").unwrap());
    let screen = press(&mut app, "re0,1\n");
    assert!(screen.contains("0,1__") && screen.contains("each of the 4 rows"), "{screen}");
    assert!(press(&mut app, ",2,3\n").contains("✓ Goal"));
}

fn built_in(step: &str) -> App {
    let mut app = app_at("");
    app.open(app.tutor.course.find(step).unwrap());
    app.lay_out();
    app
}

#[test]
fn a_setting_with_a_fixed_list_can_be_typed() {
    let mut app = built_in("sms/miss");
    let screen = press(&mut app, "sex\n");
    assert!(screen.contains("◂ x ▸") && screen.contains("✗") && screen.contains("L2"), "{screen}");
    assert!(press(&mut app, "l2\n\t").contains("hit=L2"));
    assert!(press(&mut app, "ed\n\t").contains("hit=DRAM"));
}

#[test]
fn a_prediction_and_its_result_are_still_there_on_a_later_visit() {
    let mut app = built_in("sms/miss");
    let at = app.tutor.course.find("sms/miss").unwrap();
    let mut revisit = |keys| {
        press(&mut app, keys);
        app.open(at);
        press(&mut app, "")
    };
    let screen = revisit("3\n~");
    assert!(screen.contains("You said From 75") && !screen.contains("Result"), "{screen}");
    let screen = revisit("r\n~");
    assert!(screen.contains("You said From 75") && screen.contains("✓ Result"), "{screen}");
}

#[test]
fn the_footer_offers_the_settings_once_and_both_keys_open_them() {
    let mut app = built_in("sizing/pick");
    let screen = press(&mut app, "sG");
    assert_eq!(screen.lines().last().unwrap().matches("settings").count(), 1, "{screen}");
    assert!(press(&mut app, "e").contains("Settings for"));
    assert!(press(&mut app, "~\n").contains("Settings for"));
}

#[test]
fn tall_figures_follow_their_explanation_and_paging_shows_a_chart_whole() {
    let mut app = built_in("pods/scaling");
    let screen = press(&mut app, "rs");
    let (before, _) = screen.split_once("One step on").expect(&screen);
    let (_, explanation) = before.rsplit_once("of the time\n").expect(&screen);
    assert!(explanation.split_whitespace().count() > 10, "{screen}");
    let screen = press(&mut app, "\n");
    assert!(screen.contains("The share of a step") && screen.contains("chips (log"), "{screen}");
}

#[test]
fn the_footer_names_the_arrows_of_every_lab_that_uses_them() {
    let mut missing = Vec::new();
    let mut app = app_at("");
    let mut steps = Vec::new();
    for lesson in &app.tutor.course.lessons {
        let is_on_screen = |step: &&crate::course::Step| {
            matches!(&step.kind, crate::course::StepKind::Lab(it)
                if it.lab.is_interactive() && it.lab.place == crate::labs::Place::Screen)
        };
        let named = |step: &crate::course::Step| format!("{}/{}", lesson.id, step.id);
        steps.extend(lesson.steps.iter().filter(is_on_screen).map(named));
    }
    for step in steps {
        app.open(app.tutor.course.find(&step).unwrap());
        let opening = press(&mut app, "");
        let screen = press(&mut app, if opening.contains("Predict  ") { "s" } else { "r" });
        let footer = screen.lines().last().unwrap().to_owned();
        let help = press(&mut app, "?");
        let uses_up = help.lines().any(|line| line.trim_start().starts_with("Up  "));
        if uses_up && !footer.contains("Up") && !footer.contains("Arrows") {
            missing.push(format!("{step}:{footer}"));
        }
        press(&mut app, "~");
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn a_wide_window_keeps_the_text_beside_the_lab() {
    let mut app = app_at("array");
    app.resize((150, 30));
    let screen = press(&mut app, "s");
    assert!(screen.contains("Multiply two small") && screen.contains("paused"), "{screen}");
}

#[test]
fn letters_are_commands_until_a_number_is_started() {
    let mut app = app_at("number");
    assert!(press(&mut app, "h").contains("Answer"));
    assert!(press(&mut app, "2 q\n").contains("I cannot read `q`"));
    assert!(press(&mut app, "~2 KiB\n").contains("Right."));
}

#[test]
fn pasted_text_never_acts_as_commands() {
    let mut app = app_at("choose");
    let before = press(&mut app, "");
    assert_eq!(app.handle(Input::Paste("]]q\n".to_owned())), None);
    assert_eq!(press(&mut app, ""), before);
}

#[test]
fn overlays_close_from_the_top_and_leave_those_beneath_as_they_were() {
    let mut app = app_at("array");
    let stepper = press(&mut app, "s");
    let prompt = press(&mut app, ":9999\n");
    assert!(prompt.contains("Type a whole number") && prompt.contains("9999_"), "{prompt}");
    app.handle(Input::Key(Key::Ctrl('w')));
    let glossary = press(&mut app, "");
    app.handle(Input::Key(Key::Ctrl('k')));
    assert!(press(&mut app, "").contains("Keys here"));
    for beneath in [glossary, prompt, stepper] {
        assert_eq!(press(&mut app, "~"), beneath);
    }
}

#[test]
fn a_form_does_not_follow_the_learner_to_another_step() {
    let mut app = app_at("array");
    assert!(press(&mut app, "se").contains("Settings for"));
    app.open(app.tutor.course.find("sample/choose").unwrap());
    let screen = press(&mut app, "");
    assert!(screen.contains("Which chip") && !screen.contains("Settings for"), "{screen}");
}

#[test]
fn the_mode_does_not_depend_on_a_height() {
    let mut app = app_at("read");
    let at = app.tutor.course.find("sample/read").unwrap();
    app.tutor.course.lessons[at.lesson].steps[at.step].text = "Row.\n\n".repeat(6000) + "Last.";
    app.resize((80, 20_000));
    assert!(!app.keymap().is_plain);
    app.become_plain();
    app.lay_out();
    assert!(plain_text(&app.plain_page().lines, Glyphs::Unicode).contains("Last."));
}
