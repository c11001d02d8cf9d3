use std::fs;

use proptest::prelude::*;
use tempfile::tempdir;

use super::event::Record;
use super::*;
use crate::report::Values;

fn key(step: impl ToString) -> StepKey {
    StepKey { course: "c".into(), lesson: "l".into(), step: step.to_string() }
}

fn line(step: impl ToString, happening: Happening) -> Vec<u8> {
    Event::new(&key(step), "h", happening, 0).to_line()
}

fn plant(dir: &Path, name: &str, bytes: &[u8]) {
    fs::create_dir_all(dir.join("progress")).unwrap();
    fs::write(dir.join("progress").join(name), bytes).unwrap();
}

fn stored(dir: &Path) -> Vec<String> {
    let paths = reader::journal_files(&dir.join("progress")).unwrap();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn visit_and_close(dir: &Path) {
    Journal::open(dir).record(&key("visited"), "h", Happening::Visit);
}

fn happening(kind: usize, number: usize) -> Happening {
    let text = format!("\"{number}\"\n");
    let values = Values::from([("n".into(), number.into()), ("x".into(), 0.1.into())]);
    match kind {
        0 => Happening::Visit,
        1 => Happening::Answer { text, correct: number == 0 },
        2 => Happening::Prediction { text, result: None },
        3 => Happening::Hint { number },
        4 => Happening::SolutionShown,
        5 => Happening::Skip,
        6 => Happening::Metrics { params: values.clone(), metrics: values },
        7 => Happening::Goal { text },
        8 => Happening::Verdict { verdict: text },
        9 => Happening::Error { message: text },
        10 => Happening::Done,
        _ => Happening::Reset,
    }
}

#[test]
fn reading_creates_nothing() {
    let dir = tempdir().unwrap();
    assert!(Journal::open(dir.path()).take_warnings().is_empty());
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[test]
fn two_terminals_see_each_other_and_closing_one_spares_the_other() {
    let dir = tempdir().unwrap();
    let (mut left, mut right) = (Journal::open(dir.path()), Journal::open(dir.path()));
    left.record(&key("a"), "h1", Happening::Done);
    right.record(&key("b"), "h2", Happening::Visit);
    assert!(right.refresh() && !right.refresh());
    assert_eq!(right.step(&key("a")).done_hash.as_deref(), Some("h1"));
    left.close();
    assert_eq!(stored(dir.path()).len(), 2);
    right.record(&key("a"), "h1", Happening::Reset);
    assert!(left.refresh());
    assert_eq!(left.step(&key("a")), &StepRecord::default());
    assert_eq!(left.last_visit(), Some(&key("b")));
}

#[test]
fn racing_compactions_lose_nothing() {
    let dir = tempdir().unwrap();
    let dir = dir.path();
    std::thread::scope(|scope| {
        for terminal in 0..4 {
            scope.spawn(move || {
                for run in 0..15 {
                    let mut journal = Journal::open(dir);
                    assert!((0..run).all(|old| journal.step(&key(terminal * 15 + old)).done));
                    journal.record(&key(terminal * 15 + run), "h", Happening::Done);
                    assert_eq!(journal.take_warnings(), [""; 0]);
                }
            });
        }
    });
    let journal = Journal::open(dir);
    assert!((0..60).all(|step| journal.step(&key(step)).done));
}

#[test]
fn files_of_killed_runs_are_compacted_and_torn_lines_ignored() {
    let dir = tempdir().unwrap();
    for run in 0..200 {
        let torn = [line(run, Happening::Done), b"{\"v\":1,\"id".to_vec()].concat();
        plant(dir.path(), &format!("{run}.open.jsonl"), &torn);
    }
    assert!(Journal::open(dir.path()).take_warnings().is_empty());
    visit_and_close(dir.path());
    assert_eq!(fs::read_dir(dir.path().join("progress")).unwrap().count(), 1);
    let journal = Journal::open(dir.path());
    assert!((0..200).all(|step| journal.step(&key(step)).done));
}

#[test]
fn a_half_written_line_is_read_once_it_is_whole() {
    let dir = tempdir().unwrap();
    let whole = line("a", Happening::Done);
    plant(dir.path(), "x.open.jsonl", &whole[..30]);
    let mut journal = Journal::open(dir.path());
    plant(dir.path(), "x.open.jsonl", &whole);
    assert!(journal.refresh() && journal.step(&key("a")).done);
}

#[test]
fn a_damaged_file_is_used_reported_and_kept() {
    let dir = tempdir().unwrap();
    let bytes = [b"\xff\0junk\n".to_vec(), line("a", Happening::Done)].concat();
    plant(dir.path(), "x.jsonl", &bytes);
    let warnings = Journal::open(dir.path()).take_warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("x.jsonl is damaged"), "{warnings:?}");
    visit_and_close(dir.path());
    assert_eq!(fs::read(dir.path().join("progress/x.jsonl.damaged")).unwrap(), bytes);
    let mut journal = Journal::open(dir.path());
    assert!(journal.step(&key("a")).done && journal.take_warnings().is_empty());
}

#[test]
fn records_from_a_later_release_survive_compaction() {
    let dir = tempdir().unwrap();
    let done = String::from_utf8(line("a", Happening::Done)).unwrap();
    let later = [
        "{\"v\":2,\"kind\":7}\n".to_owned(),
        done.replace("\"done\"", "\"hand_raised\""),
        done.replace('}', ",\"seat\":4}"),
    ];
    plant(dir.path(), "x.jsonl", later.concat().as_bytes());
    visit_and_close(dir.path());
    assert!(!dir.path().join("progress/x.jsonl").exists());
    assert!(later.iter().all(|line| stored(dir.path())[0].contains(line)));
}

#[test]
fn a_broken_record_of_any_known_kind_is_damage() {
    for kind in 0..12 {
        let text = String::from_utf8(line("a", happening(kind, 1))).unwrap();
        assert!(matches!(Record::parse(text.replace("time", "tim").as_bytes()), Record::Damaged));
    }
}

#[test]
fn an_unwritable_folder_warns_once_and_catches_up_later() {
    let dir = tempdir().unwrap();
    let data = dir.path().join("data");
    fs::write(&data, "in the way").unwrap();
    let mut journal = Journal::open(&data);
    journal.record(&key("a"), "h", Happening::Done);
    journal.record(&key("b"), "h", Happening::Done);
    assert_eq!(journal.take_warnings().len(), 1);
    assert!(journal.step(&key("a")).done);
    fs::remove_file(&data).unwrap();
    journal.record(&key("c"), "h", Happening::Done);
    assert!(Journal::open(&data).step(&key("a")).done);
}

#[test]
fn repeated_work_does_not_grow_the_log() {
    let dir = tempdir().unwrap();
    for run in 0..20 {
        let mut journal = Journal::open(dir.path());
        for number in run * 20..run * 20 + 20 {
            for kind in [0, 1, 6] {
                journal.record(&key("a"), "h", happening(kind, number));
            }
        }
    }
    assert_eq!(stored(dir.path()).concat().lines().count(), 1 + 16 + 2);
    let record = Journal::open(dir.path()).step(&key("a")).clone();
    assert!(record.answers[0].1 && record.answers[15].0.contains("399"));
    let runs: Vec<_> = record.runs.iter().map(|run| run.metrics["n"].as_int()).collect();
    assert_eq!(runs, [Some(398), Some(399)]);
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn compaction_changes_no_record(
        script in prop::collection::vec((0..2usize, 0..2usize, 0..13usize, 0..4usize), 0..60)
    ) {
        let dir = tempdir().unwrap();
        let mut expected = Journal::in_memory();
        let mut terminals = [Journal::open(dir.path()), Journal::open(dir.path())];
        for (terminal, step, kind, number) in script {
            terminals[terminal].refresh();
            if kind == 12 {
                terminals[terminal].close();
            } else {
                terminals[terminal].record(&key(step), "h", happening(kind, number));
                expected.record(&key(step), "h", happening(kind, number));
            }
        }
        drop(terminals);
        let reread = Journal::open(dir.path());
        prop_assert_eq!(reread.last_visit(), expected.last_visit());
        for step in 0..2 {
            prop_assert_eq!(reread.step(&key(step)), expected.step(&key(step)));
        }
    }
}
