//! How many threads a seat takes, and what happens when a host has no more threads or files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::processes::{as_root, children, unused_account};
use crate::support::pty::Session;
use crate::support::{CPU, Learner, PROGRAM, ROWS_ANSWER, SAMPLE, text};

fn tasks(pid: u32) -> Vec<fs::DirEntry> {
    fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten().collect()
}

fn sit(learner: &Learner, mode: &str) -> Session {
    let (data, room) = (learner.data_dir(), learner.home.path().to_str().unwrap());
    // The seat resumes where its learner last was.
    let mut earlier =
        learner.open(&["--course", SAMPLE, "--track", "sample", "open", "sample/double"]);
    earlier.send("q");
    earlier.wait_for_exit();
    let options = [PROGRAM, mode, "--adapter", "none", "--data-dir", &data, "--course", SAMPLE];
    let mut session = Session::start(&[&options[..], &["seat", "--room", room]].concat());
    session.wait_for("The instructor can see");
    session
}

/// A thread that has been joined may be listed for a moment longer.
fn wait_for_threads(session: &mut Session, pid: u32, count: usize) {
    session.wait_until(&format!("{count} threads"), |_| tasks(pid).len() == count);
}

#[test]
fn a_seat_has_two_threads_and_a_check_adds_one_and_a_child_of_two() {
    let learner = Learner::new();
    let mut session = sit(&learner, "--ascii");
    let seat = session.pid();
    session.send("\r");
    session.wait_for("Enter edit");
    session.send("\r");
    session.wait_for("Ctrl-R check");
    wait_for_threads(&mut session, seat, 2);
    session.send("\x12");
    session.wait_for("Wrong");
    // With no queue, the child stays for the next check.
    wait_for_threads(&mut session, seat, 3);
    let [child] = children(seat)[..] else { panic!("the check has one child") };
    wait_for_threads(&mut session, child, 2);
    session.send("\x0e");
    wait_for_threads(&mut session, seat, 2);
}

#[test]
fn a_plain_seat_has_two_threads() {
    let learner = Learner::new();
    let mut session = sit(&learner, "--plain");
    let seat = session.pid();
    wait_for_threads(&mut session, seat, 2);
}

/// Opens a kernel step under `wrapper` and checks it. Returns whether that got as far as a verdict.
fn checks_or_names_the_limit(wrapper: &[&str], program: &str, data: &str, limit: &str) -> bool {
    let tutor =
        [program, "--adapter", "none", "--data-dir", data, "open", "first-kernel/grid-stride"];
    let mut session = Session::start(&[wrapper, &tutor].concat());
    let names_it = |session: &Session| {
        session.screen().replace([' ', '\n'], "").contains(&limit.replace(' ', ""))
    };
    session
        .wait_until("the step or the limit", |it| it.screen().contains("? help") || names_it(it));
    if !session.screen().contains("? help") {
        assert_eq!(session.wait_for_exit().exit_code(), 2, "{wrapper:?}");
        assert!(session.is_restored());
        return false;
    }
    session.send("\t\x12");
    session
        .wait_until("a verdict or the limit", |it| it.screen().contains("Wrong") || names_it(it));
    !names_it(&session)
}

fn assert_works_or_names_the_limit(mut command: Command, limit: &str) {
    let output = command.output().unwrap();
    let said = text(&output.stdout) + &text(&output.stderr);
    assert!(!said.contains("panicked") && !said.contains("os error"), "{command:?}: {said}");
    let said = said.split_whitespace().collect::<Vec<&str>>().join(" ");
    assert!(output.status.success() || said.contains(limit), "{command:?}: {said}");
}

const COMMANDS: [&[&str]; 4] = [
    &["search", "warp"],
    &["lab", "branching", "show=source"],
    &["lab", "gateway"],
    &["lesson", "check", SAMPLE],
];

#[test]
fn running_out_of_files_names_the_limit() {
    let learner = Learner::new();
    let mut has_checked = false;
    for files in [4, 6, 8, 11, 13, 15, 32] {
        let script = format!("ulimit -n {files}; exec \"$@\"");
        let wrapper = ["sh", "-c", &script, "sh"];
        has_checked =
            checks_or_names_the_limit(&wrapper, PROGRAM, &learner.data_dir(), "ulimit -n");
        for arguments in COMMANDS {
            let mut command = Command::new("sh");
            command
                .args(&wrapper[1..])
                .args([PROGRAM, "--data-dir", &learner.data_dir()])
                .args(arguments);
            assert_works_or_names_the_limit(command, "ulimit -n");
        }
    }
    assert!(has_checked);
}

/// Grades a passing answer in C under `wrapper`, and returns whether it was timed. If the verdict
/// or the times are missing, the limit has to be named.
fn is_timed_or_names_the_limit(wrapper: &[&str], program: &str, course: &str, limit: &str) -> bool {
    let learner = Learner::new();
    fs::set_permissions(learner.home.path(), fs::Permissions::from_mode(0o777)).unwrap();
    let (file, data) = (learner.write("a.c", ROWS_ANSWER), learner.data_dir());
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).args([program, "--data-dir", &data, "--course", course]);
    let output = command.args(["grade", "loops/rows", &file]).output().unwrap();
    let said = text(&output.stdout) + &text(&output.stderr);
    let said = said.split_whitespace().collect::<Vec<&str>>().join(" ");
    assert!(!said.contains("panicked") && !said.contains("os error"), "{wrapper:?}: {said}");
    assert_eq!(output.status.success(), said.contains("Pass"), "{wrapper:?}: {said}");
    let is_timed = said.contains("measured");
    assert!(is_timed || said.contains(limit), "{wrapper:?}: {said}");
    is_timed
}

#[test]
fn native_code_runs_within_a_limit_on_memory_or_files_or_names_it() {
    // The last of each is as tight as a seat or a login node is likely to be.
    for (flag, amounts) in [
        ("-v", &[150_000, 2_000_000][..]),
        ("-d", &[30_000, 60_000, 1_000_000]),
        ("-n", &[8, 11, 13, 32]),
    ] {
        let (limit, mut is_timed) = (format!("ulimit {flag}"), false);
        for amount in amounts {
            let script = format!("{limit} {amount}; exec \"$@\"");
            is_timed =
                is_timed_or_names_the_limit(&["sh", "-c", &script, "sh"], PROGRAM, CPU, &limit);
        }
        assert!(is_timed, "{limit}");
    }
}

#[test]
fn code_for_several_cores_runs_on_the_one_that_it_may_use() {
    let learner = Learner::new();
    let file = learner.write("k.c", "void f(int *a) { a[core_id()] = core_count(); }");
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let (_, allowed) = status.split_once("Cpus_allowed_list:").unwrap();
    let core = allowed.trim_start().split(|it: char| !it.is_ascii_digit()).next().unwrap();
    let mut command = Command::new("taskset");
    command.args(["-c", core, PROGRAM, "--data-dir", &learner.data_dir(), "--json", "kernel"]);
    let output =
        command.args([&file, "--on=cpu", "--cores=3", "--buffer=a=zeros:3"]).output().unwrap();
    let printed: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(printed["buffers"]["a"], serde_json::json!([3, 3, 3]));
    assert_eq!(printed["cpu"]["cores"], 1);
}

/// The limit counts all of an account's threads, so only an account that has none gives exact ones.
#[test]
#[ignore = "needs setpriv and prlimit, and root or sudo"]
fn running_out_of_threads_names_the_limit() {
    as_root(run_with_few_threads);
}

fn run_with_few_threads() {
    let learner = Learner::new();
    let home = learner.home.path();
    fs::set_permissions(home, fs::Permissions::from_mode(0o777)).unwrap();
    // The build folder may be closed to other accounts.
    assert!(
        Command::new("cp").args(["-r", PROGRAM, SAMPLE, CPU]).arg(home).status().unwrap().success()
    );
    let (program, sample) = (home.join("hwtutor"), home.join("sample"));
    for threads in 1..=8 {
        let account = unused_account();
        let (user, limit) = (format!("--reuid={account}"), format!("--nproc={threads}"));
        let data = format!("{}-{threads}", learner.data_dir());
        let wrapper = ["setpriv", &user, "prlimit", &limit, "env", "-C", "/"];
        for arguments in COMMANDS {
            let mut command = Command::new(wrapper[0]);
            command.args(&wrapper[1..]).arg(&program).args(["--data-dir", &data]);
            command.args(
                arguments
                    .iter()
                    .map(|it| if *it == SAMPLE { sample.to_str().unwrap() } else { it }),
            );
            assert_works_or_names_the_limit(command, "ulimit -u");
        }
        let has_checked =
            checks_or_names_the_limit(&wrapper, program.to_str().unwrap(), &data, "ulimit -u");
        let (program, course) = (program.to_str().unwrap(), home.join("cpu"));
        let is_timed =
            is_timed_or_names_the_limit(&wrapper, program, course.to_str().unwrap(), "ulimit -u");
        assert!((has_checked && is_timed) || threads < 8);
    }
}
