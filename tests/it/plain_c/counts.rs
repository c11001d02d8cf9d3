//! The CPU model's counts, on functions for which they can be worked out by hand.

use hwtutor::sim::warp::{self, Counters, Workload};

use super::{prepare, simulate};
use crate::support::{Learner, text};

#[track_caller]
fn counts(text: &str, launch: &str) -> Counters {
    let outcome = simulate(text, launch).1;
    assert_eq!(outcome.findings, [], "{text}");
    outcome.counters
}

/// `body` has `n` floats in `v`, and returns `s`.
#[track_caller]
fn over_floats(n: u32, body: &str) -> Counters {
    let text = format!("float f(float* v, int n) {{ float s = 0; {body} return s; }}");
    counts(&text, &format!("cores 1; buffer v = random:{n}; arg n = {n}"))
}

const SUM: &str = "for (int i = 0; i < n; i++) s += v[i];";

#[test]
fn a_sum_costs_five_instructions_and_four_cycles_a_turn() {
    let sum = over_floats(1024, SUM);
    // A compare, a branch, a load and two adds, and then the test that ends the loop.
    assert_eq!((sum.instructions, sum.branches), (5 * 1024 + 2, 1025));
    assert_eq!((sum.loads, sum.stores, sum.flops), (1024, 0, 1024));
    assert_eq!((sum.l1_misses, sum.l2_misses), (64, 64));
    assert_eq!(sum.chain_cycles, 5 + 4 * 1024);
    // Nine histories are met for the first time, and the end is a surprise.
    assert_eq!(sum.mispredictions, 9 + 1);
}

#[test]
fn how_statements_are_packed_changes_no_count() {
    let of = |body| Counters { warp_instructions: 0, active_lanes: 0, ..over_floats(64, body) };
    let spread = "int i = 0; while (i < n) { float x = v[i]; float t = s + x; s = t; i = i + 1; }";
    assert_eq!(of(spread), of(SUM));
}

#[test]
fn a_second_walk_hits_in_the_level_that_holds_the_array() {
    let twice = "for (int r = 0; r < 2; r++) for (int i = 0; i < n; i += 16) s += v[i];";
    for (lines, l1_walks, l2_walks) in [(512, 1, 1), (576, 2, 1), (16_384, 2, 1), (17_408, 2, 2)] {
        let walk = over_floats(16 * lines, twice);
        let lines = u64::from(lines);
        assert_eq!((walk.l1_misses, walk.l2_misses), (l1_walks * lines, l2_walks * lines));
    }
}

#[test]
fn nine_lines_a_page_apart_do_not_fit_in_one_set() {
    let misses = |lines: u32| {
        let body = "for (int r = 0; r < 10; r++) for (int i = 0; i < n; i += 1024) v[i] = r;";
        over_floats(1024 * lines, body).l1_misses
    };
    assert_eq!((misses(8), misses(9)), (8, 90));
}

#[test]
fn a_local_array_is_in_memory_too() {
    let body = "float copy[1024]; for (int i = 0; i < n; i++) copy[i] = v[i]; s = copy[5] * 2;";
    let copied = over_floats(1024, body);
    assert_eq!((copied.loads, copied.stores, copied.l1_misses), (1025, 1024, 128));
    let zeroed = over_floats(1, "float t[64] = {0}; s = t[n];");
    assert_eq!((zeroed.stores, zeroed.l1_misses), (16, 4));
}

#[test]
fn accumulators_and_vectors_shorten_the_chain_but_memory_does_not() {
    let two = "float t = 0; for (int i = 0; i < n; i += 2) { s += v[i]; t += v[i + 1]; } s += t;";
    assert_eq!(over_floats(1024, two).chain_cycles, 1 + 5 + 4 * 512 + 4);
    let wide = "float4 t = splat4(0.0f); for (int i = 0; i < n; i += 4) t += load4(v + i); \
        s = sum4(t);";
    let wide = over_floats(1024, wide);
    assert_eq!((wide.vector_instructions, wide.loads, wide.flops), (512, 256, 1024 + 3));
    assert_eq!(wide.chain_cycles, 1 + 5 + 4 * 256 + 8);
    let stored = over_floats(1024, "for (int i = 1; i < n; i++) v[0] += v[i];");
    assert_eq!(stored.chain_cycles, (5 + 4) * 1023);
}

#[test]
fn a_coin_toss_is_guessed_wrong_half_the_time_and_a_select_is_not_guessed() {
    let each = |statement: &str| {
        over_floats(4096, &format!("for (int i = 0; i < n; i++) {{ float x = v[i]; {statement} }}"))
    };
    assert!((1900..2200).contains(&each("if (x < 0.5f) s += x;").mispredictions));
    assert!(each("if (i % 3 == 0) s += x;").mispredictions < 20);
    assert!(each("switch (i % 3) { case 0: s += x; break; case 1: s -= x; }").mispredictions < 30);
    let select = each("s += x < 0.5f ? x : 0;");
    assert_eq!((select.branches, select.mispredictions), (4097, 10));
}

#[test]
fn only_writes_that_can_pull_a_line_from_another_core_are_contended() {
    let contended = |body: &str| {
        let text = format!("void f(int* out) {{ int c = core_id(), t = 0; {body} }}");
        counts(&text, "cores 4; buffer out = zeros:4000").contended_writes
    };
    let turns = "for (int i = 0; i < 1000; i++)";
    assert_eq!(contended(&format!("{turns} out[c] += i;")), 4000);
    assert_eq!(contended(&format!("{turns} out[4 * i + c] = i;")), 4000);
    assert_eq!(contended(&format!("{turns} atomicAdd(&out[0], i);")), 4000);
    assert_eq!(contended(&format!("{turns} out[16 * c] += i;")), 0);
    assert_eq!(contended(&format!("{turns} t += i; out[c] = t;")), 4);
    // Two of the three borders are in the middle of a line.
    assert_eq!(contended(&format!("{turns} out[1000 * c + i] = i;")), 32);
    assert_eq!(contended(&format!("if (c == 0) {turns} out[0] += i; else t = out[1];")), 3);
}

#[test]
fn each_core_starts_cold_and_the_busiest_sets_the_pace() {
    let text = "void f(const float* v, float* out) { float s = 0;
        for (int i = 0; i < 16 * (core_id() + 1); i++) s += v[i];
        out[16 * core_id()] = s; }";
    let launch = "cores 2; buffer v = iota:32; buffer out = zeros:32";
    let (kernel, prepared) = prepare(text, launch).unwrap();
    let run = warp::inspect(&kernel, &prepared).unwrap();
    let all = run.outcome.counters;
    assert_eq!((all.l1_misses, all.chain_cycles), (2 + 3, 5 + 4 * 32));
    let busiest = run.workload.get(Workload::CORE_INSTRUCTIONS).unwrap();
    assert_eq!(all.instructions as f64 - busiest, busiest - 16.0 * 7.0);
}

#[test]
fn the_command_line_shows_a_cpus_counters_and_no_others() {
    let learner = Learner::new();
    let source = "float sum(const float* v, int n) {\n    float s = 0;\n    \
        for (int i = 0; i < n; i++)\n        if (v[i] < 0.5f)\n            s += v[i];\n    \
        return s;\n}\n";
    let file = learner.write("sum.c", source);
    let command = ["kernel", &file, "--buffer", "v=random:10000", "--arg", "n=10000"];
    insta::assert_snapshot!(text(&learner.run(&command).stdout));
    let printed = learner.json(&command);
    for counters in [&printed["counters"], &printed["lines"]["4"]] {
        let mut names = Vec::from_iter(counters.as_object().unwrap().keys());
        let mut own = Counters::CPU_NAMES.map(|(name, _)| name);
        names.sort();
        own.sort();
        assert_eq!(names, own);
        assert_eq!(counters["l1_misses"], 625);
    }
}

#[test]
fn a_pointer_that_can_be_in_two_places_branches_as_native_code_does() {
    let body = "float spare; for (int i = 0; i < n; i++) *(v[i] < 0.5f ? v : &spare) = 0.25f;";
    assert!(over_floats(1024, body).mispredictions > 400);
}
