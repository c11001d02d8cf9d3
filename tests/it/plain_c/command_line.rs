//! `hwtutor kernel` on a .c file.

use std::process::Output;

use crate::support::{Learner, text};

const TOTAL: &str = "float total(const float* v, int n) {
    float s = 0;
    for (int i = 0; i < n; i++) s += v[i];
    return s;
}";

fn run(source: &str, words: &str) -> Output {
    let learner = Learner::new();
    learner.write("f.c", source);
    learner.write("k.cu", "__global__ void k() {}");
    learner.command(&[]).args(shlex::split(words).unwrap()).output().unwrap()
}

#[test]
fn what_is_for_a_gpu_is_refused_with_what_to_use() {
    for (words, advice) in [
        ("kernel f.c --block 64", "--cores"),
        ("kernel f.c --shared 64", "--cores"),
        ("kernel f.c --groups 2", "--cores"),
        ("kernel f.c --override N=1", "is C. Use --define"),
        ("kernel f.c --on gpu", "--on cpu"),
        ("kernel f.c --on both", "--on cpu"),
        ("kernel f.c --roofline h100", "--on cpu"),
        ("profile f.c", "`hwtutor kernel`"),
        ("profile k.cu --against f.c", "`hwtutor kernel`"),
        ("kernel k.cu --cores 2", "--groups"),
        ("kernel f.c --cores 0", "from 1 to 64"),
        ("kernel f.c --language c", "wgsl, cuda"),
    ] {
        let output = run(TOTAL, words);
        let said = text(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(advice), "{words}: {said}");
    }
}

#[test]
fn the_command_that_is_suggested_runs() {
    let transpose = "void flip(const float* a, float* out, int n) {
        for (int i = core_id(); i < n; i += core_count())
            for (int j = 0; j < n; j++) out[j * n + i] = a[i * n + j]; }";
    for (source, given, suggested) in [
        (TOTAL, "", "--buffer v=random:64 --arg n=64"),
        (TOTAL, "--buffer v=iota:5", "--buffer v=iota:5 --arg n=5"),
        (
            transpose,
            "--cores 2 --arg n=3",
            "--cores 2 --buffer a=random:9 --buffer out=zeros:9 --arg n=3",
        ),
        ("void a(void) {} void b(void) {}", "", "--entry a"),
    ] {
        let said = text(&run(source, &format!("kernel f.c {given}")).stderr);
        let (words, command) = said.trim_end().rsplit_once("\n  hwtutor ").unwrap();
        assert_eq!(command, format!("kernel f.c {suggested}"));
        assert!(!words.contains("kernel"), "{said}");
        assert!(run(source, command).status.success(), "{command}");
    }
}
