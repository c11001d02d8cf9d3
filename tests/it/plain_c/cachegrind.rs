//! The model's misses against Cachegrind's, for the same functions built with gcc.

use std::process::Command;

use super::simulate;
use crate::support::{Learner, text};

/// Each has a name, `n`, the floats in each of `a`, `b` and `c`, and a body.
const PROGRAMS: [(&str, u32, u32, &str); 11] = [
    ("stream", 400_000, 400_000, "EACH(i) c[i] = a[i] + b[i];"),
    ("reuse", 100_000, 100_000, "for (int r = 0; r < 3; r++) EACH(i) c[i] += a[i];"),
    ("stride", 20_000, 480_000, "for (int r = 0; r < 3; r++) EACH(i) c[r] += a[24 * i];"),
    ("rows", 512, 512 * 512, "EACH(i) EACH(j) c[j] += a[i * n + j];"),
    ("columns", 640, 640 * 640, "EACH(j) EACH(i) c[j] += a[i * n + j];"),
    ("transpose", 512, 512 * 512, "EACH(i) EACH(j) c[j * n + i] = a[i * n + j];"),
    (
        "blocked transpose",
        512,
        512 * 512,
        "for (int y = 0; y < n; y += 8) for (int x = 0; x < n; x += 8)
            for (int i = y; i < y + 8; i++) for (int j = x; j < x + 8; j++)
                c[j * n + i] = a[i * n + j];",
    ),
    ("matmul ijk", 128, 128 * 128, "EACH(i) EACH(j) EACH(k) MULTIPLY;"),
    ("matmul ikj", 100, 100 * 100, "EACH(i) EACH(k) EACH(j) MULTIPLY;"),
    ("matmul jki", 96, 96 * 96, "EACH(j) EACH(k) EACH(i) MULTIPLY;"),
    (
        "structs",
        40_000,
        400_000,
        "Body* p = (Body*)a; for (int r = 0; r < 2; r++) EACH(i) p[i].x += p[i].speed;",
    ),
];

const PRELUDE: &str = "#define EACH(i) for (int i = 0; i < n; i++)
#define MULTIPLY c[i * n + j] += a[i * n + k] * b[k * n + j]
typedef struct { float x, others[6], speed, more[2]; } Body;
";

/// It lays the arrays out as the model does, and empties both caches just before the call.
const CALLER: &str = "#include <stdlib.h>
void measured(float* a, float* b, float* c, int n);
int main(int count, char** words) {
    size_t floats = (atol(words[2]) + 1023) / 1024 * 1024, other = 4 << 20;
    float* all = aligned_alloc(4096, 12 * floats);
    volatile char* elsewhere = malloc(other);
    int n = atoi(words[1]);
    for (size_t i = 0; i < 3 * floats; i++) all[i] = 0;
    for (size_t i = 0; i < other; i += 64) elsewhere[i] = 1;
    measured(all, all + floats, all + 2 * floats, n);
}
";

fn succeed(command: &mut Command) {
    let output = command.output().expect("gcc and valgrind are installed");
    assert!(output.status.success(), "{command:?}: {}", text(&output.stderr));
}

/// The misses of the function alone, in L1 and in L2.
fn cachegrind(function: &str, n: u32, floats: u32) -> [u64; 2] {
    let learner = Learner::new();
    let sources = [learner.write("measured.c", function), learner.write("main.c", CALLER)];
    let [built, counts] = ["built", "counts"].map(|name| learner.write(name, ""));
    // Enough optimisation to keep variables in registers, and too little to reorder loops.
    succeed(Command::new("gcc").arg("-O1").args(sources).args(["-o", &built]));
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=cachegrind", "--cache-sim=yes", "--I1=32768,8,64"]);
    valgrind.args(["--D1=32768,8,64", "--LL=1048576,16,64"]);
    valgrind.arg(format!("--cachegrind-out-file={counts}"));
    succeed(valgrind.args([built, n.to_string(), floats.to_string()]));

    let counts = std::fs::read_to_string(counts).unwrap();
    let events = counts.lines().find_map(|line| line.strip_prefix("events:")).unwrap();
    let (mut misses, mut is_inside) = ([0; 2], false);
    for line in counts.lines() {
        if let Some(name) = line.strip_prefix("fn=") {
            is_inside = name == "measured";
        } else if is_inside && line.starts_with(|first: char| first.is_ascii_digit()) {
            for (event, count) in events.split_whitespace().zip(line.split_whitespace().skip(1)) {
                match event {
                    "D1mr" | "D1mw" => misses[0] += count.parse::<u64>().unwrap(),
                    "DLmr" | "DLmw" => misses[1] += count.parse::<u64>().unwrap(),
                    _ => {}
                }
            }
        }
    }
    misses
}

#[test]
#[ignore = "needs gcc and valgrind"]
fn misses_are_within_a_tenth_of_cachegrinds() {
    for (name, n, floats, body) in PROGRAMS {
        let function =
            format!("{PRELUDE}void measured(float* a, float* b, float* c, int n) {{ {body} }}\n");
        let buffers = ["a", "b", "c"].map(|it| format!("buffer {it} = zeros:{floats}")).join(";");
        let outcome = simulate(&function, &format!("cores 1; {buffers}; arg n = {n}")).1;
        assert_eq!(outcome.findings, []);
        let ours = [outcome.counters.l1_misses, outcome.counters.l2_misses];
        let theirs = cachegrind(&function, n, floats);
        println!("{name}: model {ours:?}, Cachegrind {theirs:?}");
        for (ours, theirs) in ours.into_iter().zip(theirs) {
            assert!(theirs > 1_000, "{name} is too small to tell");
            assert!(ours.abs_diff(theirs) * 10 <= theirs, "{name}: {ours} against {theirs}");
        }
    }
}
