//! `hwtutor kernel`, and the corpus of kernels whose results were worked out without it.

use std::process::Output;

use serde_json::{Value, json};

use crate::support::{Learner, text};

pub const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/kernels");

pub fn cases() -> Vec<Value> {
    let corpus = std::fs::read(format!("{CORPUS}/cases.json")).unwrap();
    let corpus: Value = serde_json::from_slice(&corpus).unwrap();
    corpus["cases"].as_array().unwrap().clone()
}

fn case(file: &str) -> Value {
    cases().into_iter().find(|case| case["file"] == file).unwrap()
}

fn run_case(case: &Value, extra: &[&str]) -> Output {
    let file = format!("{CORPUS}/{}", case["file"].as_str().unwrap());
    let groups = case["groups"].to_string();
    let buffers = case["buffers"].as_object().unwrap().iter().map(|(name, spec)| {
        format!("--buffer={name}={}", spec.as_str().map_or(spec.to_string(), str::to_owned))
    });
    let buffers: Vec<String> = buffers.collect();
    let mut arguments = vec!["kernel", &file, "--groups", groups.trim_matches(['[', ']'])];
    arguments.extend(buffers.iter().map(String::as_str).chain(extra.iter().copied()));
    Learner::new().run(&arguments)
}

/// Runs `body` on 32 threads, with `out` holding elements of type `ty`.
fn run_body(ty: &str, body: &str, arguments: &[&str]) -> Output {
    let learner = Learner::new();
    let source = format!(
        "enable subgroups; override SCALE = 1u; var<workgroup> tile: array<u32, 32>;\n\
         @group(0) @binding(0) var<storage, read_write> out: array<{ty}>;\n\
         @compute @workgroup_size(32) fn main(@builtin(global_invocation_id) id: vec3u) {{\n\
         {body}\n}}"
    );
    learner.write("k.wgsl", source);
    learner.run(&[&["kernel", "k.wgsl"], arguments].concat())
}

#[track_caller]
fn printed(output: &Output, status: i32) -> Value {
    let (out, errors) = (text(&output.stdout), text(&output.stderr));
    assert_eq!(
        output.status.code(),
        Some(status),
        "{errors}{:.2000}",
        out.rsplit("\"findings").next().unwrap()
    );
    serde_json::from_str(&out).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn assert_buffers(case: &Value, result: &Value) {
    for (name, expected) in case["expect"]["buffers"].as_object().into_iter().flatten() {
        assert_eq!(numbers(&result["buffers"][name]), numbers(expected), "{} {name}", case["file"]);
    }
}

#[test]
fn the_corpus_gives_its_buffers_findings_and_counters() {
    for case in cases() {
        let (file, expect) = (&case["file"], &case["expect"]);
        println!("{file}");
        let bug = expect["findings"].get(0);
        let result = printed(&run_case(&case, &["--json"]), i32::from(bug.is_some()));
        assert_buffers(&case, &result);
        for (name, count) in expect["counters"].as_object().into_iter().flatten() {
            assert_eq!(&result["counters"][name], count, "{file} {name}");
        }
        let found = result["findings"].as_array().unwrap();
        assert!(found.iter().all(|it| Some(&it["kind"]) == bug.map(|bug| &bug["kind"])), "{file}");
        let named: Vec<f64> = found.iter().flat_map(|it| numbers(&it["lines"])).collect();
        for line in bug.map(|bug| numbers(&bug["lines"])).unwrap_or_default() {
            assert!(named.contains(&line), "{file}: line {line} is not among {named:?}");
        }
    }
}

#[test]
fn the_text_shows_buffers_costs_and_findings() {
    let shown = |file| text(&run_case(&case(file), &["--ascii"]).stdout);
    insta::assert_snapshot!(
        shown("transpose_unpadded.wgsl") + "\n" + &shown("race_in_one_warp.wgsl")
    );
}

#[test]
fn a_kernel_that_does_not_compile_is_wrong_and_says_where() {
    let output = run_body("u32", "out[0] = nope;", &["--json"]);
    assert_eq!(printed(&output, 1)["error"]["line"], 4);
    assert!(text(&output.stderr).starts_with("k.wgsl:4:10: "), "{}", text(&output.stderr));
}

#[test]
fn overrides_apply_and_odd_floats_survive() {
    let arguments = ["--override=SCALE=3", r#"--buffer=out=[0.5,"NaN","-Infinity"]"#, "--json"];
    let output = run_body("f32", "if id.x < 3 { out[id.x] *= f32(SCALE); }", &arguments);
    assert_eq!(printed(&output, 0)["buffers"]["out"], json!([1.5, "NaN", "-Infinity"]));
}

#[test]
fn subgroup_elect_costs_no_line_of_its_own() {
    let body = "if id.x > 2 { if subgroupElect() { out[0] = id.x; } }";
    let result = printed(&run_body("u32", body, &["--buffer=out=[0]", "--json"]), 0);
    assert_eq!(result["buffers"]["out"], json!([3]));
    assert_eq!(Vec::from_iter(result["lines"].as_object().unwrap().keys()), ["4"]);
    assert_eq!(result["counters"]["warp_instructions"], 3);
}

#[test]
fn a_launch_that_cannot_be_carried_out_names_the_cause() {
    let refusals: [(&[&str], &str); 9] = [
        (&[], "k.wgsl:2: the kernel uses `out`"),
        (&["--buffer=out"], "as in --buffer out=zeros:64"),
        (&["--buffer=out=ones:4"], "--buffer out: `ones:4` does not describe a buffer"),
        (&["--buffer=out=iota:32", "--buffer=out=iota:32"], "given twice"),
        (&["--buffer=out=zeros:999999999999"], "past their limit"),
        (&["--groups=1,0"], "whole numbers from 1"),
        (&["--entry=mian"], "Did you mean `main`?"),
        (&["--buffer=out=iota:32", "--on=gpu", "--adapter=none"], "No adapter is in use"),
        (&["--buffer=out=iota:32", "--step"], "needs a terminal"),
    ];
    for (arguments, words) in refusals {
        let output = run_body("u32", "out[id.x] = 1;", arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments:?}");
        assert!(text(&output.stderr).contains(words), "{}", text(&output.stderr));
    }
    assert!(Learner::new().refusal(&["kernel", "absent.wgsl"]).contains("cannot read absent.wgsl"));
}

#[test]
fn a_kernel_with_findings_never_reaches_the_adapter() {
    // Asking for this adapter would end the command with status 2.
    let output = run_case(&case("race_in_one_warp.wgsl"), &["--on=both", "--adapter=none"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stdout).contains("not sent to the adapter"));
}

#[cfg(unix)]
#[test]
fn step_opens_the_debugger() {
    let (learner, file) = (Learner::new(), format!("{CORPUS}/loop_collatz.wgsl"));
    let mut session = learner.open(&["kernel", &file, "--buffer=steps=zeros:48", "--step"]);
    session.wait_for("warp 0");
    session.send("q");
    session.wait_for_exit();
}

#[test]
#[ignore = "needs an adapter"]
fn the_clean_corpus_agrees_on_the_adapter() {
    // Older versions of Mesa end a loop after 65,535 iterations.
    let is_short = |case: &Value| !case["file"].as_str().unwrap().starts_with("long_loop");
    for case in cases().iter().filter(|case| case["expect"]["findings"] == json!([])) {
        if is_short(case) {
            println!("{}", case["file"]);
            let result = printed(&run_case(case, &["--on=both", "--json"]), 0);
            assert!(result["adapter"]["name"].is_string());
        }
    }
}

#[test]
#[ignore = "needs an adapter"]
fn workgroup_memory_starts_at_zero_on_the_adapter() {
    let body = "out[id.x] = tile[id.x % 32]; tile[id.x % 32] = 7;";
    let arguments = ["--groups=64", "--buffer=out=iota:2048", "--on=gpu", "--json"];
    let result = printed(&run_body("u32", body, &arguments), 0);
    assert_eq!(numbers(&result["buffers"]["out"]), [0.0; 2048]);
}

#[test]
#[ignore = "needs an adapter"]
fn a_buffer_larger_than_a_message_comes_back_whole() {
    let arguments = ["--buffer=out=iota:3000000", "--on=gpu"];
    let output = run_body("u32", "out[2999999 - id.x] += 1;", &arguments);
    assert!(text(&output.stdout).contains("3000000]"), "{output:?}");
}

#[test]
fn a_kernel_is_placed_under_a_quoted_roof() {
    let run = |arguments: &[&str]| {
        run_body("f32", "out[id.x] *= 3.0;", &[&["--buffer=out=iota:32"], arguments].concat())
    };
    let roofline = &printed(&run(&["--roofline=h100", "--json"]), 0)["roofline"];
    assert_eq!((&roofline["intensity"], &roofline["bound"]), (&json!(0.125), &json!("memory")));
    assert!(text(&run(&["--roofline=a100"]).stdout).contains("cold caches"));
    for refused in [&["--roofline=h10"][..], &["--roofline=h100", "--on=gpu"]] {
        assert_eq!(run(refused).status.code(), Some(2));
    }
}

#[test]
fn a_nan_is_explained_and_is_no_finding() {
    let (body, out) = ("if id.x < 2 { out[id.x] = pow(out[id.x], 3.0); }", "--buffer=out=[2,-3]");
    let result = printed(&run_body("f32", body, &[out, "--json"]), 0);
    assert_eq!(result["buffers"]["out"], json!([8.0, "NaN"]));
    assert_eq!(result["nan_sources"][0]["line"], 4);
    assert_eq!(result["nan_sources"][0]["reaches"][0]["index"], 1);
    let shown = text(&run_body("f32", body, &[out]).stdout).replace('\n', " ");
    assert!(shown.contains("`pow(-3.0, 3.0)`") && shown.contains("negative base"), "{shown}");
}

#[test]
fn the_simulators_result_outlives_a_failure_of_the_adapter() {
    let arguments = ["--buffer=out=zeros:32", "--on=both", "--adapter=none", "--json"];
    let output = run_body("u32", "out[id.x] = 7;", &arguments[..3]);
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stdout).contains("out = [7, 7"), "{output:?}");
    let result = printed(&run_body("u32", "out[id.x] = 7;", &arguments), 2);
    assert_eq!((&result["buffers"]["out"][0], &result["adapter"]), (&json!(7), &Value::Null));
}

#[test]
fn a_kernel_too_large_for_the_simulator_is_not_sent_to_the_adapter() {
    let mut body = "out[0] = f40(id.x); }\nfn f0(x: u32) -> u32 { return x * x;".to_owned();
    for depth in 0..40 {
        let caller = depth + 1;
        body += &format!("}}\nfn f{caller}(x: u32) -> u32 {{ return f{depth}(f{depth}(x));");
    }
    let output = run_body("u32", &body, &["--buffer=out=[0]", "--on=gpu", "--adapter=none"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stderr).contains("too large to simulate"), "{output:?}");
}

#[test]
#[ignore = "needs an adapter"]
fn the_adapters_limits_are_given_in_words() {
    for (declaration, words) in [
        ("@group(900) @binding(0) var<storage, read_write> out: array<u32>;", "`@group(900)`"),
        ("@group(0) @binding(2000000000) var<storage, read_write> out: array<u32>;", "`@binding("),
    ] {
        let learner = Learner::new();
        let main = "@compute @workgroup_size(1) fn main() { out[0] = 1; }";
        learner.write("k.wgsl", format!("{declaration} {main}"));
        let said = learner.refusal(&["kernel", "k.wgsl", "--buffer=out=[0]", "--on=gpu"]);
        assert!(said.contains(words) && said.contains("allows at most"), "{said}");
    }
}

#[test]
fn a_result_that_depends_on_the_schedule_gets_a_note_and_is_no_fault() {
    let learner = Learner::new();
    let note = |wait: &str| {
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
            var<workgroup> votes: atomic<u32>;
            @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32) {{
                atomicAdd(&votes, 1u); {wait}
                if t == 0u {{ out[0] = atomicLoad(&votes); }}
            }}"
        );
        let file = learner.write("votes.wgsl", source);
        learner.json(&["kernel", &file, "--buffer", "out=zeros:1"])["schedule_note"].take()
    };
    assert_eq!(note("workgroupBarrier();"), Value::Null);
    let careless = note("").to_string();
    assert!(
        careless.contains("is 32 here, but 1 when") && careless.contains("Barrier"),
        "{careless}"
    );
}
