//! A disk that refuses to be written. A file stands where a folder is needed, which stops root too.

use std::fs;
use std::time::{Duration, Instant};

use super::tests::{DRAFT, open, press};
use crate::progress::{Journal, Rescue, Settings, UnsavedDrafts};
use crate::ui::input::{Input, Key};
use crate::ui::unsaved::MARK;

fn blocked(name: &str) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join(name), "in the way").unwrap();
    dir
}

fn is_marked(screen: &str) -> bool {
    screen.lines().next().unwrap().contains(MARK)
}

#[test]
fn an_unsaved_draft_is_marked_everywhere_comes_back_and_is_saved_on_leaving() {
    let dir = blocked("drafts");
    let mut app = open(dir.path());
    assert!(!is_marked(&press(&mut app, "\n")));
    for keys in [" mine", "~", "~", "?"] {
        assert!(is_marked(&press(&mut app, keys)), "after {keys}");
    }
    assert!(press(&mut app, "").contains("Your code for sample/double is not saved"));
    assert!(press(&mut app, "~pdouble a sample\n\n").contains("it. mine"), "the playground's copy");
    app.open(app.tutor.course.find("sample/double").unwrap());
    assert!(press(&mut app, "\n").contains("it. mine"));

    fs::remove_file(dir.path().join("drafts")).unwrap();
    let map = press(&mut app, "~~");
    assert!(!is_marked(&map) && map.contains("is now saved"), "{map}");
    assert!(fs::read_to_string(dir.path().join(DRAFT)).unwrap().contains("it. mine"));
}

#[test]
fn a_later_edit_saves_and_so_does_waiting() {
    for edit in ["!", ""] {
        let dir = blocked("drafts");
        let mut app = open(dir.path());
        press(&mut app, "\n mine");
        fs::remove_file(dir.path().join("drafts")).unwrap();
        if edit.is_empty() {
            app.advance(Instant::now() + Duration::from_secs(60));
        }
        assert!(!is_marked(&press(&mut app, edit)));
        let saved = fs::read_to_string(dir.path().join(DRAFT)).unwrap();
        assert!(saved.contains(&format!("it. mine{edit}")));
    }
}

#[test]
fn the_playground_keeps_its_kernel_and_the_outside_editor_is_refused() {
    let dir = blocked("drafts");
    let mut app = open(dir.path());
    assert!(press(&mut app, "~p\n\nmine E").contains("Another editor needs the file"));
    assert!(is_marked(&press(&mut app, "~~")));
    assert!(press(&mut app, "\n\n").contains("mine"));
}

#[test]
fn a_backup_that_cannot_be_written_waits_too() {
    let dir = blocked("drafts");
    let mut app = open(dir.path());
    assert!(press(&mut app, "\n mine~xy").contains("kept in memory"));
    fs::remove_file(dir.path().join("drafts")).unwrap();
    assert!(!is_marked(&press(&mut app, "~~")));
    let backup = dir.path().join(DRAFT.replace(".wgsl", ".backup-1.wgsl"));
    assert!(fs::read_to_string(backup).unwrap().contains("mine"));
}

#[test]
fn a_rescued_draft_is_kept_until_it_is_saved() {
    let (dir, temporary) = (blocked("drafts"), tempfile::tempdir().unwrap());
    let mut app = open(dir.path());
    press(&mut app, "\n mine");
    let rescue = Rescue::new(dir.path(), temporary.path());
    rescue.put_away(&app.tutor.unsaved_drafts, &app.tutor.journal).unwrap();
    let unsaved = UnsavedDrafts::default();
    rescue.bring_back(&unsaved, &app.tutor.journal);
    assert!(unsaved.all()[0].text.contains("mine"));
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 1);

    fs::remove_file(dir.path().join("drafts")).unwrap();
    unsaved.retry();
    assert!(fs::read_to_string(dir.path().join(DRAFT)).unwrap().contains("mine"));
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
}

#[test]
fn a_file_in_another_encoding_is_backed_up_once_before_it_is_saved() {
    let dir = tempfile::tempdir().unwrap();
    let (draft, original) = (dir.path().join(DRAFT), b"// caf\xe9\r\n");
    fs::create_dir_all(draft.parent().unwrap()).unwrap();
    fs::write(&draft, original).unwrap();
    let mut app = open(dir.path());
    app.advance(Instant::now());
    assert!(press(&mut app, "").contains("keeps the original as a backup"));
    assert!(press(&mut app, "\na").contains("Its original is in"));
    press(&mut app, "b");
    press(&mut open(dir.path()), "\nc");
    assert_eq!(fs::read_to_string(&draft).unwrap(), "cab// caf\u{fffd}\n");
    assert_eq!(fs::read(draft.with_extension("backup-1.wgsl")).unwrap(), original);
    assert!(!draft.with_extension("backup-2.wgsl").exists());
}

#[test]
fn ctrl_s_with_no_selection_keeps_the_cut_lines_and_says_that_drafts_save_themselves() {
    let dir = tempfile::tempdir().unwrap();
    let draft = dir.path().join(DRAFT);
    fs::create_dir_all(draft.parent().unwrap()).unwrap();
    fs::write(&draft, "one\ntwo\nthree\n").unwrap();
    let mut app = open(dir.path());
    press(&mut app, "\n");
    for letter in "xsx s".chars() {
        app.handle(Input::Key(Key::Ctrl(letter)));
    }
    assert!(press(&mut app, "").contains("Drafts save themselves"));
    app.handle(Input::Key(Key::Ctrl('v')));
    assert_eq!(fs::read_to_string(draft).unwrap(), "one\ntwo\nthree\n");
}

#[test]
fn progress_and_settings_are_marked_and_tried_again() {
    let dir = blocked("progress");
    fs::create_dir(dir.path().join("settings.json")).unwrap();
    let mut app = open(dir.path());
    app.tutor.remember(|settings| settings.welcomed = true);
    app.tutor.remember(|settings| settings.ascii = Some(true));
    let help = press(&mut app, "?");
    assert!(help.contains("progress is not saved") && help.contains("settings are not"), "{help}");
    assert!(!help.contains("already saved"), "{help}");

    fs::remove_file(dir.path().join("progress")).unwrap();
    assert!(is_marked(&press(&mut app, "~~")));
    assert!(Journal::open(dir.path()).last_visit().is_some());
    fs::remove_dir(dir.path().join("settings.json")).unwrap();
    app.tutor.retry_saving();
    assert!(!is_marked(&press(&mut app, "")));
    let settings = Settings::read(dir.path());
    assert_eq!((settings.welcomed, settings.ascii), (true, Some(true)));
}
