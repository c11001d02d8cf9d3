//! What someone who knows only Python gets wrong in C, and what each is told.
//!
//! `mistakes.txt` has one mistake on a line, where `\n` breaks it in two. A heading says whether
//! those below it stand in a function's body.

use hwtutor::kernel::{Invalid, Kernel, Language, Launch, Size, Source, Warning};
use unicode_width::UnicodeWidthStr;

const WORDS_OF_A_GPU: [&str; 12] = [
    "kernel",
    "thread",
    "warp",
    "lane",
    "gpu",
    "cuda",
    "nvcc",
    "wgsl",
    "device",
    "host",
    "template",
    "constexpr",
];

/// With the launch that would be suggested for it.
fn compile(text: &str) -> Result<Vec<Warning>, Invalid> {
    let (source, launch) = (Source::new(Language::C, text), Launch::new(Size::Groups([1; 3])));
    let kernel = Kernel::parse(&source, &launch.passes)?;
    let launch = kernel.needs(&launch).unwrap_or(launch);
    let mut plan = launch.plan(&Kernel::parse(&source, &launch.passes)?)?;
    Ok(plan.dispatches.remove(0).warnings)
}

/// `body` starts on line 3.
fn wrapped(body: &str) -> String {
    let body = body.replace('\n', "\n    ");
    format!("float total(float* v, int n) {{\n    float s = 0;\n    {body}\n    return s;\n}}\n")
}

#[test]
fn each_mistake_is_explained_within_one_pane_in_the_words_of_c() {
    let (mut is_in_the_body, mut shown, mut flaws) = (false, Vec::new(), Vec::new());
    for line in include_str!("mistakes.txt").lines() {
        if let Some(heading) = line.strip_prefix("== ") {
            is_in_the_body = heading == "in the body";
            continue;
        }
        let mistake = line.replace("\\n", "\n");
        let sentences = match compile(&if is_in_the_body { wrapped(&mistake) } else { mistake }) {
            Err(invalid) => {
                shown.push(invalid.to_string());
                Vec::from_iter([invalid.message].into_iter().chain(invalid.advice))
            }
            Ok(warnings) => {
                let sentences = Vec::from_iter(warnings.into_iter().map(|it| it.message));
                shown.push(format!("{line}\n{}", sentences.join("\n")));
                sentences
            }
        };
        let said = sentences.concat().to_lowercase();
        let speaks_of_a_gpu = WORDS_OF_A_GPU.iter().any(|word| said.contains(word))
            && !said.contains("belongs in a .cu file");
        // A pane of 78 columns has two rows for each.
        if said.is_empty() || speaks_of_a_gpu || sentences.iter().any(|it| it.width() > 150) {
            flaws.push(format!("{line}: {sentences:?}"));
        }
    }
    insta::assert_snapshot!("mistakes", shown.join("\n\n"));
    assert!(flaws.is_empty(), "{flaws:#?}");
}

#[test]
fn sound_code_that_looks_like_a_mistake_is_let_be() {
    for body in [
        "v += n; s = v[-1];",
        "float* end = v + n; s = end[-1] + 2 **v;",
        "s = (n < 2) < 1; s = n < 2 == s < 1;",
        "for (int i = 0, j = n; i < j; i++, j--)\n    s += v[i];\ns *= 2;",
        "while (v[--n] > 0);\ns = n;",
        "if (n)\n    s = 1;\nelse if (s)\n    s = 2;\ns++;",
        "int in = 1, is = 2, len = 3, pass = 4, def = 5; def = in + is + len + pass; // 2;",
    ] {
        assert_eq!(compile(&wrapped(body)), Ok(Vec::new()), "{body}");
    }
}
