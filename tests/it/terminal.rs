//! However the tutor ends, the terminal works afterwards and nothing shown as done is lost.

use std::time::Duration;

use rustix::process::Signal;

use crate::support::pty::{Session, signal};
use crate::support::{Learner, PROGRAM, text};

/// Answers the quiz `branching/guess` by trying each choice in turn.
fn solve_quiz(session: &mut Session) {
    session.send("1\r");
    for next in ["2\r", "3\r", "4\r", ""] {
        session.wait_until("feedback", |session| {
            ["Right.", "Not yet."].iter().any(|word| session.screen().contains(word))
        });
        while session.pump(Duration::from_millis(200)) {}
        if session.screen().contains("Right.") {
            return;
        }
        session.send(next);
    }
    session.wait_for("Right.");
}

#[test]
fn every_way_of_leaving_restores_the_terminal() {
    let ways: [fn(&mut Session); 4] = [
        |session| session.send("q"),
        |session| session.send("\x03"),
        |session| signal(session.pid(), Signal::TERM),
        |session| signal(session.pid(), Signal::INT),
    ];
    for leave in ways {
        let mut session = Learner::new().open(&[]);
        assert!(!session.is_restored());
        leave(&mut session);
        assert!(session.wait_for_exit().success());
        assert!(session.is_restored());
    }
}

#[test]
fn a_panic_restores_the_terminal_before_its_message() {
    // The tutor has no key that panics, so this test runs itself in a terminal and does it there.
    if std::env::var_os("PANIC_HERE").is_some() {
        let _terminal = hwtutor::ui::Terminal::enter(hwtutor::ui::Theme::detect(false, |_| None));
        panic!("on purpose");
    }
    let (tests, name) =
        (std::env::current_exe().unwrap(), std::thread::current().name().unwrap().to_owned());
    let mut session = Session::start(&[
        "PANIC_HERE=1",
        "RUST_BACKTRACE=0",
        tests.to_str().unwrap(),
        "--nocapture",
        "--exact",
        &name,
    ]);
    assert!(!session.wait_for_exit().success());
    assert!(text(&session.written).contains("\x1b[?1049h"), "it has to enter the alternate screen");
    assert!(session.is_restored() && session.screen().contains("on purpose"));
}

#[test]
fn suspending_gives_the_shell_its_terminal_and_fg_repaints() {
    let learner = Learner::new();
    let mut session = Session::start(&["PS1=ready>", "ENV=", "sh", "-i"]);
    session.wait_for("ready>");
    session.send(&format!("'{PROGRAM}' --data-dir '{}'\r", learner.data_dir()));
    session.wait_for("? help");
    session.send("\x1a");
    session.wait_for("Stopped");
    assert!(session.is_restored());
    session.send("fg\r");
    session.wait_for("? help");
    session.send("q");
    session.wait_until("the shell", |session| session.is_restored());
}

#[test]
fn any_window_size_is_survived() {
    let learner = Learner::new();
    let mut session = learner.open(&["open", "systolic"]);
    session.resize(2, 2);
    session.resize(1, 1);
    session.send("j");
    session.pump(Duration::from_millis(200));
    session.resize(30, 5);
    session.wait_for("80x24");
    session.resize(200, 60);
    session.wait_until("the footer to move", |session| {
        session.screen().lines().nth(59).is_some_and(|row| row.contains("? help"))
    });
}

#[test]
fn a_long_burst_of_keys_is_read_to_its_end() {
    let learner = Learner::new();
    let mut session = learner.open(&[]);
    session.send(&("~".repeat(3000) + "?"));
    session.wait_for("Esc close");
}

#[test]
fn an_idle_screen_writes_nothing() {
    let mut session = Learner::new().open(&[]);
    while session.pump(Duration::from_millis(100)) {}
    session.send("~");
    assert!(!session.pump(Duration::from_millis(500)));
}

#[test]
fn a_plain_locale_and_no_color_give_ascii_without_colour() {
    let learner = Learner::new();
    let mut session =
        Session::start(&["LC_ALL=C", "NO_COLOR=1", PROGRAM, "--data-dir", &learner.data_dir()]);
    session.wait_for("? help");
    assert!(session.written.is_ascii());
    assert!(!text(&session.written).contains("36m"));
    let screen = session.terminal.screen();
    assert!(
        (0..80).any(|column| screen.cell(2, column).unwrap().inverse()),
        "the selection must still show"
    );
}

#[test]
fn kill_9_and_a_second_terminal_lose_nothing() {
    let learner = Learner::new();
    let mut first = learner.open(&["open", "branching/guess"]);
    let mut second = learner.open(&["open", "branching"]);
    second.send("]");
    second.wait_for(" 2/");
    solve_quiz(&mut first);
    signal(first.pid(), Signal::KILL);
    second.send("q");
    second.wait_for_exit();
    let done = learner.done();
    assert!(done.len() == 2 && done.contains(&"branching/guess".to_owned()), "{done:?}");
    learner.open(&[]).wait_for(" 2/");
}

#[test]
fn a_data_folder_that_cannot_be_written_gives_a_warning_and_the_lesson_goes_on() {
    let learner = Learner::new();
    learner.write("data", "a file where the folder should be");
    let mut session = learner.open(&["open", "branching/guess"]);
    session.wait_for("\n ! ");
    solve_quiz(&mut session);
}

#[cfg(target_os = "linux")]
mod worker {
    use super::*;

    /// Starts a measured lab and returns its worker's process id.
    fn start_lab(session: &mut Session) -> u32 {
        session.wait_for("? help");
        session.send("s");
        let children = format!("/proc/{0}/task/{0}/children", session.pid());
        let worker = || std::fs::read_to_string(&children).unwrap().trim().parse::<u32>().ok();
        session.wait_until("the worker", |session| {
            session.screen().contains("Esc cancel") && worker().is_some()
        });
        worker().unwrap()
    }

    fn has_ended(pid: u32) -> bool {
        std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .map_or(true, |stat| stat.contains(") Z "))
    }

    #[test]
    fn a_crashed_worker_is_a_message_and_a_retry() {
        let learner = Learner::new();
        let mut session = learner.open(&["open", "branching/measure"]);
        signal(start_lab(&mut session), Signal::KILL);
        session.wait_for("Enter try again");
        session.send("\r");
        session.wait_for("r run again");
        assert_eq!(learner.done(), ["branching/measure"]);
    }

    #[test]
    fn ctrl_c_stops_the_lab_and_not_the_tutor() {
        let learner = Learner::new();
        let mut session = learner.open(&["open", "branching/measure"]);
        let worker = start_lab(&mut session);
        signal(worker, Signal::STOP);
        session.send("\x03");
        session.wait_for("Cancelled");
        assert!(has_ended(worker) && learner.done().is_empty());
    }

    #[test]
    fn a_vanished_terminal_ends_the_tutor_and_its_worker() {
        let learner = Learner::new();
        let mut session = learner.open(&["open", "branching/measure"]);
        let worker = start_lab(&mut session);
        signal(worker, Signal::STOP);
        session.hang_up();
        session.wait_for_exit();
        assert!(has_ended(worker));
    }
}
