//! What an instructor's folder can do to the course that it is added to.

use std::path::Path;

use proptest::prelude::*;

use super::folder::Folder;
use super::load::assemble;
use super::{Course, Loaded};

const BASE: &str = "format = 1
id = 'base'
title = 'Base'
part = [{ title = 'One', lessons = ['a', 'b'] }, { title = 'Two', lessons = ['c'] }]
track = [{ id = 'short', title = 'Short', steps = ['a', 'c/x'] }]";
const WORDS: &str = "format = 1
word = [{ term = 'warp', also = ['wave'], meaning = 'Old.', lesson = 'a' },
        { term = 'lane', meaning = 'Old.', lesson = 'b' }]";

/// A lesson of readings, each given as its id and then any further TOML.
fn lesson(id: &str, steps: &[&str]) -> String {
    let step = |step: &&str| {
        let (id, rest) = step.split_once(' ').unwrap_or((step, ""));
        format!("[[step]]\nid = '{id}'\nkind = 'read'\ntext = 'About {id}.'\n{rest}\n")
    };
    let steps: String = steps.iter().map(step).collect();
    format!("format = 1\nid = '{id}'\ntitle = 'T'\nminutes = 2\n{steps}")
}

fn folder(files: &[(&str, &str)]) -> Folder {
    let mut folder = Folder::default();
    files.iter().for_each(|(name, text)| folder.add(Path::new(name), text));
    folder
}

fn added(files: &[(&str, &str)]) -> Loaded {
    let base = folder(&[
        ("course.toml", BASE),
        ("glossary.toml", WORDS),
        ("a.toml", &lesson("a", &["x", "y"])),
        ("b.toml", &lesson("b", &["x"])),
        ("c.toml", &lesson("c", &["x needs = ['a/y']", "y"])),
    ]);
    assemble(vec![base, folder(files)], &[])
}

/// With the lesson `m`, and these lines in `course.toml`.
fn outlined(lines: &str, files: &[(&str, &str)]) -> Loaded {
    let outline = format!("format = 1\nid = 'mine'\ntitle = 'Mine'\n{lines}");
    added(&[&[("course.toml", &*outline), ("m.toml", &lesson("m", &["x"]))], files].concat())
}

fn sound(loaded: Loaded) -> Course {
    assert_eq!(loaded.problems, []);
    loaded.course
}

fn parts(course: &Course) -> String {
    let ids = |lessons: &[usize]| -> String {
        lessons.iter().map(|at| course.lessons[*at].id.as_str()).collect()
    };
    let parts = course.parts.iter().map(|part| format!("{}:{}", part.title, ids(&part.lessons)));
    parts.collect::<Vec<_>>().join(" ")
}

fn steps(course: &Course, track: &str) -> String {
    let steps = course.track(track).unwrap().steps.iter().map(|at| course.full_id(*at));
    steps.collect::<Vec<_>>().join(" ")
}

#[test]
fn parts_add_move_and_hide_lessons() {
    for (lines, expected) in [
        ("", "One:ab Two:c Mine:m"),
        ("part = [{ title = 'P', lessons = ['m', 'a'] }]", "One:b Two:c P:ma"),
        ("part = [{ title = 'P', lessons = ['m'], before = 'a' }]", "P:m One:ab Two:c"),
        ("part = [{ title = 'P', lessons = ['c', 'm'], before = 'b' }]", "One:a P:cm One:b"),
        ("hide = ['b', 'c/x..y']", "One:a Mine:m"),
        ("hide = ['m']", "One:ab Two:c"),
        ("standalone = true", "Mine:m"),
        ("standalone = true\npart = [{ title = 'P', lessons = ['c', 'a'] }]", "P:ca Mine:m"),
    ] {
        assert_eq!(parts(&sound(outlined(lines, &[]))), expected, "{lines}");
    }
}

#[test]
fn built_in_tracks_and_needs_keep_what_is_left() {
    let course = sound(outlined("hide = ['a/y']", &[]));
    assert_eq!(steps(&course, "short"), "a/x c/x");
    assert!(course.step(course.find("c/x").unwrap()).needs.is_empty());
    let course = sound(outlined("part = [{ title = 'P', lessons = ['m'], before = 'a' }]", &[]));
    assert_eq!(steps(&course, "short"), "a/x a/y c/x");
    assert_eq!(course.step(course.find("c/x").unwrap()).needs, ["a/y"]);
    let own = "track = [{ id = 'short', title = 'S', steps = ['m', 'b'] }]";
    assert_eq!(steps(&sound(outlined(own, &[])), "short"), "m/x b/x");
    let alone = sound(outlined("standalone = true", &[]));
    assert_eq!((&*alone.title, alone.tracks.len()), ("Mine", 1));
}

#[test]
fn a_lesson_replaces_its_namesake_in_place_only_with_a_course_file() {
    let own = lesson("a", &["z"]);
    let course = sound(outlined("", &[("a.toml", &own)]));
    assert_eq!(parts(&course), "One:ab Two:c Mine:m");
    assert_eq!((&*course.lessons[0].course_id, &*steps(&course, "short")), ("mine", "a/z c/x"));
    let loaded = added(&[("a.toml", &own)]);
    assert!(loaded.problems[0].advice.contains("add a course.toml"));
    assert_eq!(loaded.course.lessons[0].course_id, "base");
}

#[test]
fn a_built_in_step_is_reused_with_new_words_even_when_its_lesson_is_hidden() {
    let own = lesson("n", &["w"])
        + "[[step]]\nuse = 'c/x'\nneeds = ['w']\n[[step]]\nuse = 'c/x'\nid = 'z'\ntext = 'New.'";
    let course = sound(outlined("standalone = true", &[("n.toml", &own)]));
    let [_, same, reworded] = &course.lessons[1].steps[..] else { panic!() };
    assert_eq!((&*same.id, &*same.text, &same.needs), ("x", "About x.", &vec!["n/w".to_owned()]));
    assert_eq!((&*reworded.id, &*reworded.text), ("z", "New."));
    assert_ne!(same.hash, reworded.hash);
}

#[test]
fn each_mistake_between_files_gets_one_message() {
    let reusing = |keys: &str| format!("{}[[step]]\n{keys}", lesson("n", &["x"]));
    for (lines, own, message) in [
        ("hide = ['q']", lesson("n", &["x"]), "no lesson is called `q`"),
        ("hide = ['a/q']", lesson("n", &["x"]), "lesson `a` has no step `q`"),
        ("hide = ['a']", lesson("n", &["x needs = ['a/x']"]), "course.toml leaves out `a`"),
        ("hide = ['a/x']", lesson("n", &["x needs = ['a/x']"]), "course.toml leaves out `a/x`"),
        ("part = [{ title = 'P', lessons = ['a', 'a'] }]", lesson("n", &["x"]), "listed twice"),
        ("part = [{ title = 'P', lessons = ['m'], before = 'q' }]", lesson("n", &["x"]), "`q`"),
        ("part = [{ title = 'P', lessons = ['n'] }]", lesson("n", &["x oops"]), "not valid TOML"),
        ("standalone = true\nhide = ['m', 'n']", lesson("n", &["x"]), "left with no lessons"),
        ("", reusing("use = 'a'"), "names one built-in step"),
        ("", reusing("use = 'a/q'"), "lesson `a` has no step `q`"),
        ("", reusing("use = 'a/x'"), "an earlier step is also called `x`"),
        ("", reusing("use = 'a/y'\nkind = 'read'"), "does not go with `use`"),
    ] {
        let problems = outlined(lines, &[("n.toml", &own)]).problems;
        let [problem] = &problems[..] else { panic!("{message}: {problems:#?}") };
        assert!(problem.message.contains(message), "{problem}");
    }
}

#[test]
fn a_broken_course_file_keeps_its_id_and_a_flood_of_mistakes_is_cut_short() {
    let loaded = outlined("[[part]\n", &[]);
    assert_eq!((loaded.problems.len(), &*loaded.course.lessons[3].course_id), (1, "mine"));
    let flood = outlined(&format!("hide = [{}]", "'q',".repeat(50_000)), &[]);
    assert_eq!((flood.problems.len(), flood.course.lessons.len()), (201, 4));
}

#[test]
fn a_large_folder_keeps_its_order() {
    let ids: Vec<String> = (0..250).map(|number| format!("n{number}")).collect();
    let texts: Vec<String> = ids.iter().map(|id| lesson(id, &["x"])).collect();
    let files: Vec<(&str, &str)> = texts.iter().map(|text| ("n.toml", text.as_str())).collect();
    assert!(sound(added(&files)).lessons[3..].iter().map(|lesson| &lesson.id).eq(&ids));
}

#[test]
fn a_glossary_adds_and_replaces_words() {
    let words = "format = 1
word = [{ term = 'Wave', meaning = 'New.', lesson = 'm' }, { term = 'wave', meaning = 'Again.' },
        { term = 'lane', meaning = 'New.', lesson = 'q' }]";
    let Loaded { course, problems } = outlined("hide = ['a']", &[("Glossary.toml", words)]);
    let messages: Vec<&str> = problems.iter().map(|it| it.message.as_str()).collect();
    assert_eq!(messages, ["this glossary already has `wave`", "no lesson is called `q`"]);
    let words = course.glossary.iter();
    let words: Vec<_> =
        words.map(|it| (&*it.term, it.also.len(), &*it.meaning, it.lesson.as_deref())).collect();
    let expected =
        [("lane", 0, "New.", None), ("warp", 0, "Old.", None), ("Wave", 0, "New.", Some("m"))];
    assert_eq!(words, expected);
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn any_outline_gives_a_course_that_holds_together(
        standalone: bool,
        hide in "('[abcmq](/[xy](\\.\\.[xy])?)?/?',){0,3}",
        parts in "(\\{title='P',lessons=\\[('[abcmq]',){0,3}\\](,before='[abcmq]')?\\},){0,3}",
        track in "('[abcmq](/[xy](\\.\\.[xy])?)?',){1,3}",
    ) {
        let track = format!("track = [{{ id = 't', title = 'T', steps = [{track}] }}]");
        let lines = format!("standalone = {standalone}\nhide = [{hide}]\npart = [{parts}]\n{track}");
        let course = outlined(&lines, &[]).course;
        let placed = course.parts.iter().flat_map(|part| part.lessons.iter().copied());
        prop_assert!(placed.eq(0..course.lessons.len()));
        prop_assert!(course.lessons.iter().all(|lesson| !lesson.steps.is_empty()));
        for at in course.tracks.iter().flat_map(|track| &track.steps) {
            prop_assert_eq!(course.find(&course.full_id(*at)).unwrap(), *at);
            for need in &course.step(*at).needs {
                prop_assert!(course.find(need).unwrap() < *at);
            }
        }
    }
}
