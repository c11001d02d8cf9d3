use std::fs;
use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::tempdir;

use super::*;
use crate::kernel::Language;

fn key(lesson: &str) -> StepKey {
    StepKey { course: "c".into(), lesson: lesson.into(), step: "s".into() }
}

fn answer(dir: &Path, lesson: &str, text: &str) {
    let mut journal = Journal::open(dir);
    journal.record(&key(lesson), "h", Happening::Visit);
    journal.record(&key(lesson), "h", Happening::Answer { text: text.into(), correct: false });
}

fn answers(dir: &Path, lesson: &str) -> Vec<String> {
    Journal::open(dir).step(&key(lesson)).answers.iter().map(|it| it.0.clone()).collect()
}

fn draft(dir: &Path, lesson: &str) -> Draft {
    Draft::new(dir, &key(lesson), Language::Wgsl)
}

/// By way of its JSON, as it would travel.
fn export(dir: &Path) -> Export {
    Export::read(Export::of_folder(dir).0.to_json().as_bytes()).unwrap()
}

#[test]
fn an_import_is_a_union_that_keeps_both_drafts_and_can_be_repeated() {
    let (home, away) = (tempdir().unwrap(), tempdir().unwrap());
    let (home, away) = (home.path(), away.path());
    answer(away, "a", "first");
    answer(home, "a", "second");
    draft(home, "a").save("ours").unwrap();
    draft(away, "a").save("theirs").unwrap();
    draft(away, "b").save("new").unwrap();
    let added = export(away).import_into(home).unwrap();
    assert_eq!((added.events, added.drafts), (1, 1));
    assert_eq!(answers(home, "a"), ["first", "second"]);
    assert_eq!(draft(home, "a").news().unwrap().unwrap(), "ours");
    assert_eq!(fs::read_to_string(&added.set_aside[0].1).unwrap(), "theirs");
    answer(home, "b", "and so compacted");
    assert_eq!(export(away).import_into(home).unwrap(), Imported::default());
}

#[test]
fn drafts_in_c_travel_in_a_list_of_their_own() {
    let (home, away) = (tempdir().unwrap(), tempdir().unwrap());
    let in_c = |dir| Draft::new(dir, &key("a"), Language::C);
    in_c(away.path()).save("int f;").unwrap();
    let json: Value = serde_json::from_str(&export(away.path()).to_json()).unwrap();
    assert_eq!((&json["drafts"], json.get("cuda_drafts")), (&json!([]), None));
    assert_eq!(export(away.path()).import_into(home.path()).unwrap().drafts, 1);
    assert_eq!(in_c(home.path()).news().unwrap().unwrap(), "int f;");
}

#[test]
fn drafts_in_cuda_travel_in_a_list_of_their_own_and_are_reset_with_the_rest() {
    let (home, away) = (tempdir().unwrap(), tempdir().unwrap());
    let (home, away) = (home.path(), away.path());
    let cuda = |dir, lesson| Draft::new(dir, &key(lesson), Language::Cuda);
    draft(away, "a").save("wgsl").unwrap();
    assert!(!export(away).to_json().contains("cuda"));
    cuda(away, "a").save("theirs").unwrap();
    cuda(away, "b").save("new").unwrap();
    cuda(home, "a").save("ours").unwrap();
    assert_eq!(export(away), Export::of_folder(away).0);
    let json: Value = serde_json::from_str(&export(away).to_json()).unwrap();
    assert_eq!(
        json["drafts"],
        json!([{"course": "c", "lesson": "a", "step": "s", "text": "wgsl"}])
    );
    assert_eq!((&json["format"], &json["cuda_drafts"][1]["text"]), (&json!(1), &json!("new")));

    let added = export(away).import_into(home).unwrap();
    assert_eq!((added.drafts, &*added.set_aside[0].0), (2, "a/s in CUDA"));
    assert!(added.set_aside[0].1.ends_with("a/s.backup-1.cu"));
    assert_eq!(cuda(home, "b").news().unwrap().unwrap(), "new");

    let backup = export(home).clear_from(home).unwrap();
    assert!(export(home).is_empty());
    assert_eq!(Export::read_file(&backup).unwrap().import_into(home).unwrap().drafts, 3);
    assert_eq!(cuda(home, "a").news().unwrap().unwrap(), "ours");
}

#[test]
fn a_backup_restores_what_was_reset_without_undoing_later_work() {
    let dir = tempdir().unwrap();
    let dir = dir.path();
    answer(dir, "b", "spared");
    answer(dir, "a", "old");
    draft(dir, "a").save("kernel").unwrap();
    let mut doomed = export(dir);
    doomed.keep_only(|key| key.lesson == "a");
    let backup = Export::read_file(&doomed.clear_from(dir).unwrap()).unwrap();
    assert!(answers(dir, "a").is_empty() && !draft(dir, "a").path().exists());
    assert_eq!(answers(dir, "b"), ["spared"]);
    answer(dir, "a", "new");
    assert_eq!(backup.import_into(dir).unwrap().drafts, 1);
    assert_eq!(answers(dir, "a"), ["old", "new"]);
    assert_eq!(backup.import_into(dir).unwrap(), Imported::default());
}

#[test]
fn a_reset_does_not_travel() {
    let (home, away) = (tempdir().unwrap(), tempdir().unwrap());
    answer(home.path(), "a", "precious");
    answer(away.path(), "a", "scrap");
    export(away.path()).clear_from(away.path()).unwrap();
    export(away.path()).import_into(home.path()).unwrap();
    assert_eq!(answers(home.path(), "a"), ["precious"]);
}

#[test]
fn nothing_is_reset_without_a_backup_and_an_unreadable_draft_is_spared() {
    let dir = tempdir().unwrap();
    let dir = dir.path();
    answer(dir, "a", "kept");
    draft(dir, "a").save("\0").unwrap();
    let (all, warnings) = Export::of_folder(dir);
    assert!(warnings[0].contains("s.wgsl is left out"), "{warnings:?}");
    fs::write(dir.join("backups"), "in the way").unwrap();
    assert!(all.clear_from(dir).unwrap_err().to_string().starts_with("nothing was reset"));
    assert_eq!(answers(dir, "a"), ["kept"]);
    fs::remove_file(dir.join("backups")).unwrap();
    all.clear_from(dir).unwrap();
    assert!(answers(dir, "a").is_empty() && draft(dir, "a").path().exists());
}

fn sound() -> Value {
    json!({
        "kind": "hwtutor-progress", "format": 1,
        "events": [{"v": 1, "id": "e", "time": 1, "course": "c", "lesson": "a", "step": "s", "hash": "", "kind": "done"}],
        "drafts": [{"course": "c", "lesson": "a", "step": "s", "text": "x"}],
    })
}

#[test]
fn an_unsound_file_is_refused_with_the_reason() {
    let text = sound().to_string();
    assert!(
        Export::read(format!("\u{feff}{text}").as_bytes()).unwrap().journal().step(&key("a")).done
    );
    let refusal = |text: &str| format!("{:#}", Export::read(text.as_bytes()).unwrap_err());
    assert!(refusal("").contains("empty"));
    assert!(refusal("# A summary").contains("not the JSON"));
    assert!(refusal(&text[..60]).contains("cut short"));
    assert!(Export::read(std::io::repeat(b' ')).unwrap_err().to_string().contains("16 MiB"));
    let many = |pointer, count| json!(vec![sound().pointer(pointer).cloned(); count]);
    for (pointer, value, reason) in [
        ("/kind", json!("other"), "not the JSON"),
        ("/format", json!(2), "format 2"),
        ("/events", json!(3), "damaged"),
        ("/events", many("/events/0", 1001), "more than 1000 events"),
        ("/events/0/kind", json!("later"), "newer hwtutor"),
        ("/events/0/time", json!("noon"), "event 1 is damaged"),
        ("/events/0/time", json!(u64::MAX), "`time`"),
        ("/events/0/lesson", json!("a/b"), "event 1: its `lesson`"),
        ("/drafts", many("/drafts/0", 2), "two drafts of a/s"),
        ("/drafts/0/course", json!(".."), "draft 1: its `course`"),
        ("/drafts/0/lesson", json!("/a"), "draft 1: its `lesson`"),
        ("/drafts/0/step", json!("..\\s"), "draft 1: its `step`"),
        ("/drafts/0/step", json!(""), "draft 1: its `step`"),
        ("/drafts/0/text", json!("x".repeat(70_000)), "bytes long"),
    ] {
        let mut document = sound();
        *document.pointer_mut(pointer).unwrap() = value;
        let refusal = refusal(&document.to_string());
        assert!(refusal.contains(reason), "{pointer}: {refusal}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn importing_every_backup_brings_each_answer_back_once(moves in prop::collection::vec(0..4usize, 1..10)) {
        let dir = tempdir().unwrap();
        let dir = dir.path();
        let (mut given, mut backups) = (Vec::new(), Vec::new());
        for (number, chosen) in moves.into_iter().enumerate() {
            match (chosen, backups.first()) {
                (0, _) => backups.push(Export::read_file(&export(dir).clear_from(dir).unwrap()).unwrap()),
                (1, Some(oldest)) => drop(oldest.import_into(dir).unwrap()),
                _ => {
                    answer(dir, "a", &number.to_string());
                    given.push(number.to_string());
                }
            }
        }
        for backup in &backups {
            backup.import_into(dir).unwrap();
        }
        let mut found = answers(dir, "a");
        found.sort();
        prop_assert_eq!(found, given);
    }

    #[test]
    fn a_changed_byte_never_gives_an_id_that_is_a_path(byte in prop::sample::select(b"./\\\"0{ \xff".to_vec())) {
        let text = sound().to_string().into_bytes();
        for at in 0..text.len() {
            let mut changed = text.clone();
            changed[at] = byte;
            for saved in Export::read(&changed[..]).unwrap_or_default().drafts() {
                let ids = [&*saved.key.course, &saved.key.lesson, &saved.key.step].concat();
                prop_assert!(ids.chars().all(char::is_alphanumeric));
            }
        }
    }
}
