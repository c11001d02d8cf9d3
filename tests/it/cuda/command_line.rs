//! The options of `hwtutor kernel` for CUDA, and what it says when they are wrong.

use serde_json::{Value, json};

use super::{complaint, json, run};
use crate::support::{LANGUAGES, Learner, text};

const FILL: &str = "__global__ void fill(float *out, int n) {
    if (threadIdx.x < n) out[threadIdx.x] = n;
}";
const LAUNCH: &str = "--block 4 --buffer out=zeros:4 --arg n=3";
const WGSL: &str = "@compute @workgroup_size(1) fn main() { }";

fn with_files(files: &[(&str, &str)]) -> Learner {
    let learner = Learner::new();
    for (name, text) in files {
        learner.write(name, text);
    }
    learner
}

#[test]
fn the_json_has_one_shape_in_both_languages_and_for_an_error() {
    let learner = with_files(&[("k.cu", FILL), ("k.wgsl", WGSL)]);
    let keys = |result: &Value| Vec::from_iter(result.as_object().unwrap().keys().cloned());
    let cuda = json(&learner, &format!("k.cu {LAUNCH}"), 0);
    assert_eq!(cuda["buffers"]["out"], json!([3.0, 3.0, 3.0, 0.0]));
    assert_eq!(keys(&cuda), keys(&json(&learner, "k.wgsl", 0)));
    assert_eq!(keys(&cuda), keys(&json(&learner, "k.cu", 2)));
}

#[test]
fn arguments_and_macros_are_taken_as_people_type_them() {
    let source = "__global__ void k(double *out, int n, float x, unsigned mask, bool flag,
        int2 pair, const float *absent) {
        double all[] = {1. * n, x, 1. * mask, 1. * flag, 1. * pair.y, 1. * !absent, ON, TWICE(4)};
        out[threadIdx.x] = all[threadIdx.x];
    }";
    let words = "k.cu --block 8 --buffer out=zeros:8 --arg n=1e9 --arg x=-2.5f --arg mask=0xff \
        --arg flag=true --arg 'pair=[1, -3]' --arg absent=null -DON --define 'TWICE(x)=2*x'";
    let result = json(&with_files(&[("k.cu", source)]), words, 0);
    assert_eq!(result["buffers"]["out"], json!([1e9, -2.5, 255.0, 1.0, -3.0, 1.0, 1.0, 8.0]));
}

#[test]
fn an_option_for_the_other_language_is_refused_with_what_to_use() {
    let learner = with_files(&[("k.cu", FILL), ("k.wgsl", WGSL), ("k.cpp", FILL)]);
    for (words, advice) in [
        ("k.cu --override N=1", "--define"),
        ("k.wgsl --block 64", "@workgroup_size"),
        ("k.wgsl --shared 64", "var<workgroup>"),
        ("k.wgsl --arg n=1", "--override"),
        ("k.wgsl -D N=1", "--override"),
        ("k.wgsl -I .", "no headers"),
        ("k.cpp --block 64", "does not end in .cu"),
    ] {
        let said = complaint(&learner, words, 2);
        assert!(said.contains(advice), "{words}: {said}");
    }
}

#[test]
fn a_value_that_cannot_be_used_is_named() {
    let learner = with_files(&[("k.cu", FILL)]);
    for (words, cause) in [
        ("--arg n", "as in --arg n=100"),
        ("--arg n=many", "--arg n: `many` is not a number"),
        ("--arg n=1 --arg n=2", "given twice"),
        ("--arg n=2.5", "2.5"),
        ("--arg n=1 --arg m=1", "`m`"),
        ("--arg n=1 --entry fil", "`fill`"),
        ("--arg n=1 -D 2=1", "starts with its name"),
        ("--arg n=1 -I absent", "no such folder"),
    ] {
        let said = complaint(&learner, &format!("k.cu --block 4 --buffer out=zeros:4 {words}"), 2);
        assert!(said.contains(cause), "{words}: {said}");
    }
}

#[test]
fn a_missing_option_brings_the_whole_command_with_those_that_were_given() {
    let learner = with_files(&[("my kernel.cu", FILL)]);
    let given = "'my kernel.cu' -I . -D 'N=(1+1)' --arg n=3";
    let result = json(&learner, given, 2);
    let command = result["command"].as_str().unwrap();
    assert!(complaint(&learner, given, 2).contains(command));
    for part in ["-I . --define 'N=(1+1)'", "--block ", "--buffer out=", "--arg n=3"] {
        assert!(command.contains(part), "{command}");
    }
    let rerun = json(&learner, command.strip_prefix("hwtutor kernel ").unwrap(), 0);
    assert_eq!(rerun["buffers"]["out"][2], 3.0);
}

#[test]
fn a_compile_error_is_wrong_and_comes_before_missing_options() {
    let learner = with_files(&[("k.cu", &FILL.replace("= n;", "= nope;"))]);
    for words in ["k.cu".to_owned(), format!("k.cu {LAUNCH}")] {
        let result = json(&learner, &words, 1);
        assert_eq!((&result["error"]["line"], &result["command"]), (&json!(2), &Value::Null));
        assert!(complaint(&learner, &words, 1).starts_with("k.cu:2:45: "));
    }
}

#[test]
fn python_is_known_by_its_ending_or_its_content() {
    let triton = "import triton\n\n@triton.jit\ndef add(x):\n    pass\n";
    let learner = with_files(&[("a.py", "x = 1"), ("b.cu", triton), ("c.txt", triton)]);
    for (file, name) in [("a.py", "is Python"), ("b.cu", "is Triton"), ("c.txt", "is Triton")] {
        let said = complaint(&learner, &format!("{file} --block 4"), 1);
        assert!(said.contains(name), "{said}");
    }
}

#[test]
fn what_a_kernel_prints_is_shown_and_cannot_drive_the_terminal() {
    let source = r#"__global__ void k() { printf("lane %d\033[2J\n", threadIdx.x); }"#;
    let learner = with_files(&[("k.cu", source)]);
    let shown = text(&run(&learner, "k.cu --block 2").stdout);
    assert!(shown.contains("lane 1") && !shown.contains('\x1b'), "{shown}");
    assert!(json(&learner, "k.cu --block 2", 0)["printed"].to_string().contains("lane 1"));
}

#[test]
fn a_lab_follows_the_chosen_language_unless_it_is_given_one() {
    let language = |words: &[&str]| {
        let words = [&["--language", "cuda", "lab", "waves"], words].concat();
        Learner::new().json(&words)["params"]["language"].take()
    };
    assert_eq!([language(&[]), language(&["language=wgsl"])], ["cuda", "wgsl"]);
}

#[test]
fn what_cuda_leaves_undefined_is_a_note_and_no_finding() {
    let learner = with_files(&[("k.cu", "__global__ void k() {\n__syncwarp(1);\n}")]);
    let shown = text(&run(&learner, "k.cu --block 2").stdout);
    assert!(shown.contains("note: Thread 1") && shown.contains("2 | __syncwarp(1);"), "{shown}");
    let result = json(&learner, "k.cu --block 2", 0);
    assert_eq!(result["findings"], json!([]));
    assert_eq!(result["undefined"][0]["kind"], "bad_mask");
    assert_eq!(result["undefined"][0]["line"], 2);
}

#[cfg(unix)]
#[test]
fn step_opens_the_debugger_with_the_macros_that_were_given() {
    let learner = Learner::new();
    let file = learner.write("k.cu", "__global__ void k(int *out) { out[threadIdx.x] = N; }");
    let words = ["kernel", &file, "--block=4", "--buffer=out=zeros:4", "-DN=7", "--step"];
    let mut session = learner.open(&words);
    session.wait_for("warp 0");
    session.send("q");
    session.wait_for_exit();
}

#[test]
fn the_language_flag_counts_where_the_ending_does_not_decide() {
    let learner = with_files(&[("k.txt", FILL), ("k.wgsl", WGSL)]);
    let result = json(&learner, &format!("k.txt --language cuda {LAUNCH}"), 0);
    assert_eq!(result["buffers"]["out"], json!([3.0, 3.0, 3.0, 0.0]));
    json(&learner, "k.wgsl --language cuda", 0);

    let twice = "__global__ void twice(const float *a, float *out) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        out[i] = 2 * a[i];
    }";
    learner.write("answer", twice);
    let words = ["--course", LANGUAGES, "--language", "cuda", "grade", "both/double", "answer"];
    assert_eq!(learner.json(&words)["verdict"], "pass");
}

#[test]
fn a_bad_launch_of_wgsl_prints_no_json() {
    let output = run(&with_files(&[("k.wgsl", WGSL)]), "k.wgsl --buffer no=zeros:1 --json");
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(2), String::new()));
}

#[test]
fn a_variable_that_a_loops_first_turn_reads_unset_gets_a_warning() {
    let warns = |turn: &str| {
        let learner = Learner::new();
        let kernel = "__global__ void f(float *a) { float least; for (int k = 0; k < 4; k++)";
        learner.write("k.cu", format!("{kernel} {turn}; a[0] = least; }}"));
        let output = run(&learner, "k.cu --block 1 --buffer a=iota:4");
        text(&output.stdout).contains("uses `least` before anything has set it")
    };
    assert!(warns("least = fminf(least, a[k])"));
    assert!(!warns("if (k == 0 || a[k] < least) least = a[k]"));
    assert!(!warns("least = k > 0 ? fminf(least, a[k]) : a[k]"));
}
