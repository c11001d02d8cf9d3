//! A mutation fuzzer for the whole front end. `HWTUTOR_FUZZ=100000` tries more than the usual few.

use super::*;
use crate::kernel::Pass;

#[rustfmt::skip]
const ODD_TOKENS: [&str; 40] = [
    "0", "-1", "4294967295", "1e38", "1ll << 40", "nullptr", "this", "{}", "{1, 2}", "()", "[]", "[0]",
    "*", "&", "...", "::", "<", ">>", "<<<", "auto", "void", "const", "constexpr", "static", "struct",
    "template", "operator", "typedef", "return", "break", "sizeof", "__shared__", "half", "float4",
    "dim3", "\"text\"", "#", "\n#define", "é", "\u{1b}",
];

fn corpus(language: Language) -> Vec<String> {
    let mut paths = Vec::new();
    for folder in ["cuda", "cuda-language", "c-language"] {
        let folder =
            std::fs::read_dir(format!("{}/tests/data/{folder}", env!("CARGO_MANIFEST_DIR")));
        paths.extend(folder.unwrap().map(|entry| entry.unwrap().path()));
    }
    paths.retain(|path| Language::of_file(path) == Some(language));
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Changes one token: for an odd one, for another of the file's, or by dropping or repeating some.
fn mutated(text: &str, random: &mut fastrand::Rng) -> String {
    let spans = spans_of(text);
    if spans.is_empty() {
        return text.to_owned();
    }
    let at = random.usize(..spans.len());
    let (target, run_end) =
        (spans[at].clone(), spans[(at + random.usize(..6)).min(spans.len() - 1)].end);
    let is_word =
        |span: &std::ops::Range<usize>| text[span.clone()].starts_with(char::is_alphabetic);
    let alike: Vec<_> = spans.iter().filter(|it| is_word(it) == is_word(&target)).collect();
    let (odd, other) = (
        ODD_TOKENS[random.usize(..ODD_TOKENS.len())],
        &text[alike[random.usize(..alike.len())].clone()],
    );
    let (range, new) = match random.u8(..8) {
        0 => (target, odd),
        1 => (target.end..target.end, odd),
        2 => (target.start..run_end, ""),
        3 => (run_end..run_end, &text[target.start..run_end]),
        _ => (target, other),
    };
    format!("{} {new} {}", &text[..range.start], &text[range.end..])
}

fn spans_of(text: &str) -> Vec<std::ops::Range<usize>> {
    crate::kernel::tokens::tokens(text).iter().map(|token| token.span()).collect()
}

/// Whether any kernel compiled. An error must be fit to show.
fn check(language: Language, text: &str) -> bool {
    let source = Source::new(language, text);
    let names = match Kernel::parse(&source, []) {
        Ok(kernel) => kernel.entries().into_iter().map(str::to_owned).collect(),
        Err(invalid) => {
            assert_fit(&source, &invalid);
            Vec::new()
        }
    };
    let mut has_compiled = false;
    for name in names {
        let launch = Launch {
            passes: vec![Pass::new(Some(name), Size::Groups([1; 3]))],
            ..Launch::default()
        };
        let kernel = Kernel::parse(&source, &launch.passes).unwrap();
        let launch = kernel.needs(&launch).unwrap_or(launch);
        let kernel = Kernel::parse(&source, &launch.passes).unwrap();
        match launch.prepare(&kernel).and_then(|prepared| prepared.lower(&kernel, Some(0))) {
            Ok(_) => has_compiled = true,
            Err(invalid) => assert_fit(&source, &invalid),
        }
    }
    has_compiled
}

fn assert_fit(Source { language, text, .. }: &Source, invalid: &Invalid) {
    let said = format!("{} {:?}", invalid.message, invalid.advice);
    if *language == Language::C && !said.contains(".cu file") {
        let words = ["kernel", "thread", "CUDA", "GPU", "nvcc", "device", "host"];
        assert!(!words.iter().any(|word| said.contains(word)), "{invalid}");
    }
    assert!(
        invalid.line.is_none_or(|line| (1..=text.split('\n').count()).contains(&line)),
        "{invalid}"
    );
    assert!(!invalid.rendered.contains(|it: char| it.is_control() && it != '\n'), "{invalid}");
}

#[test]
fn mutated_programs_compile_or_get_an_error_and_never_panic() {
    fuzz(Language::Cuda);
}

#[test]
fn so_do_mutated_programs_in_c_whose_errors_never_speak_of_a_gpu() {
    fuzz(Language::C);
}

fn fuzz(language: Language) {
    let count = std::env::var("HWTUTOR_FUZZ").map_or(600, |count| count.parse().unwrap());
    let (corpus, mut compiled, mut panics) = (corpus(language), 0, Vec::new());
    for seed in 0..count {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = corpus[random.usize(..corpus.len())].clone();
        for _ in 0..random.u8(1..4) {
            text = mutated(&text, &mut random);
        }
        match std::panic::catch_unwind(|| check(language, &text)) {
            Ok(has_compiled) => compiled += u64::from(has_compiled),
            Err(_) => panics.push((seed, text)),
        }
    }
    assert!(
        panics.is_empty(),
        "{} panics; seed {} gives:\n{}",
        panics.len(),
        panics[0].0,
        panics[0].1
    );
    // Otherwise the mutations reach only the parser.
    assert!(compiled > count / 10, "{compiled}");
}
