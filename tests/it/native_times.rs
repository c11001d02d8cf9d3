//! Real times on this CPU: `kernel --on cpu`, and those that follow a verdict in C.

use serde_json::json;

use crate::support::{CPU, Learner, ROWS_ANSWER, text};

const SQUARES: [(&str, &str, &[&str]); 3] = [
    ("k.c", "void square(int *a) { for (int i = 0; i < 8; i++) a[i] *= a[i]; }", &[]),
    (
        "k.cu",
        "__global__ void square(int *a) { int i = blockIdx.x * 4 + threadIdx.x; a[i] *= a[i]; }",
        &["--groups", "2", "--block", "4"],
    ),
    (
        "k.wgsl",
        "@group(0) @binding(0) var<storage, read_write> a: array<i32>;
        @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
            a[id.x] *= a[id.x];
        }",
        &["--groups", "2"],
    ),
];

fn words(bytes: &[u8]) -> String {
    Vec::from_iter(text(bytes).split_whitespace()).join(" ")
}

#[test]
fn every_language_runs_on_the_cpu_and_gives_the_buffers_of_one_run() {
    let learner = Learner::new();
    for (file, source, launch) in SQUARES {
        learner.write(file, source);
        let command = [&["kernel", file, "--on", "cpu", "--buffer", "a=iota:8"], launch].concat();
        let printed = learner.json(&command);
        assert_eq!(printed["buffers"]["a"], json!([0, 1, 4, 9, 16, 25, 36, 49]), "{file}");
        assert!(printed["time_us"].as_f64().unwrap() > 0.0, "{file}");
        let said = words(&learner.run(&command).stdout);
        let name = words(printed["cpu"]["name"].as_str().unwrap().as_bytes());
        assert!(said.contains("measured on this host") && said.contains(&name), "{said}");
    }
}

#[test]
fn a_fault_fails_with_its_cause_and_a_lost_printf_is_told_of() {
    let learner = Learner::new();
    learner.write("k.c", "void f(int *a, int n) {\n printf(\"hello\");\n a[n] = 1;\n}");
    let run = |n| learner.run(&["kernel", "k.c", "--on=cpu", "--buffer=a=zeros:4", "--arg", n]);
    let said = words(&run("n=3").stdout);
    assert!(said.contains("left out `printf`") && !said.contains("hello"), "{said}");
    let faulty = run("n=4");
    let said = words(&faulty.stderr);
    assert!(!faulty.status.success() && said.contains("line 3"), "{said}");
}

#[test]
fn the_doctor_tries_native_code() {
    let printed = Learner::new().json(&["--adapter", "none", "doctor"]);
    assert_eq!(printed["native"]["works"], true);
}

#[test]
fn grade_gives_real_times_for_a_correct_answer_unless_told_not_to() {
    let learner = Learner::new();
    learner.write("a.c", ROWS_ANSWER);
    let command = ["--course", CPU, "grade", "loops/rows", "a.c"];
    let times = &learner.json(&command)["times"];
    assert_eq!(times["source"], "measured");
    for answer in ["starter", "yours", "solution"] {
        assert!(times[answer]["time_us"].as_f64().unwrap() > 0.0, "{times}");
    }
    assert!(learner.json(&[&command[..], &["--no-times"]].concat())["times"].is_null());
    learner.write("a.c", ROWS_ANSWER.replace("2.0f", "3.0f"));
    let wrong = learner.run(&command);
    assert!(!words(&wrong.stdout).contains("measured") && wrong.stderr.is_empty());
}

#[test]
#[cfg(unix)]
fn the_chart_is_in_view_with_each_correct_verdict() {
    let learner = Learner::new();
    let mut session = learner.open(&["--course", CPU, "open", "loops/rows"]);
    session.send("\r");
    session.wait_for("Ctrl-R check");
    let mut check = |source: &str, ending: &str| {
        session.send(&format!("\x01\x1b[200~{source}\x1b[201~\x12"));
        session.wait_for(ending);
        session.screen()
    };
    let long = "// A note.\n".repeat(40) + ROWS_ANSWER;
    let wasteful =
        long.replace("out[i] = 2.0f * a[i]", "{ int j = i % n * n + i / n; out[j] = 2 * a[j]; }");
    for (source, verdict) in [(&wasteful, "Correct, but"), (&long, "Pass")] {
        check(&long.replace("2.0f", "3.0f"), "Wrong");
        let screen = check(source, "the starter");
        for part in [verdict, "1.05M numbers", "measured", "Starter  ", "Yours  ", "Solution  "] {
            assert!(screen.contains(part), "no `{part}` in:\n{screen}");
        }
    }
    assert!(!check(&long.replace("2.0f", "3.0f"), "Wrong").contains("measured"));
}

#[test]
fn a_timed_run_that_never_ends_is_stopped_though_the_checked_one_ended() {
    let learner = Learner::new();
    // The array is never set, so a later run finds what an earlier one left in it.
    let source = "void f(int *a) {
        int left[2];
        while (left[a[0]] == 7) {}
        left[a[0]] = 7;
    }";
    learner.write("k.c", source);
    let stopped = learner.run(&["kernel", "k.c", "--on=cpu", "--buffer=a=zeros:1"]);
    let said = words(&stopped.stderr);
    assert!(!stopped.status.success() && said.contains("far longer than the first"), "{said}");
}
