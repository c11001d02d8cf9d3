//! Recognising a program in Python, for which no single compile error would be of any use.

use std::path::Path;

use super::{Invalid, Language};

/// Refuses a file whose ending is Python's, and whatever `check_text` does.
pub fn check_not_python(path: &Path, text: &str) -> Result<(), Invalid> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ending == "py" || ending == "ipynb" {
        return Err(refusal(text, first_python_line(text), None));
    }
    check_text(text, Language::of_file(path))
}

/// `language` is what the text was meant to be in, if that is known.
pub(super) fn check_text(text: &str, language: Option<Language>) -> Result<(), Invalid> {
    match first_python_line(text) {
        Some(line) => Err(refusal(text, Some(line), language)),
        None => Ok(()),
    }
}

/// The search ends at the first sign of C or WGSL, since their comments and strings may quote
/// Python, and a slip into Python's grammar in the midst of a kernel has its own advice.
fn first_python_line(text: &str) -> Option<usize> {
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if line.starts_with("//") || line.starts_with("# ") {
            continue;
        }
        let code = line.split("//").next().unwrap_or(line);
        if code.contains(';') || code.contains("/*") || code.trim_end().ends_with('{') {
            return None;
        }
        if is_python(line) {
            return Some(number);
        }
    }
    None
}

fn is_python(line: &str) -> bool {
    const STARTS: [&str; 6] = ["import ", "def ", "@triton.", "@cuda.jit", "@numba.", "\"\"\""];
    STARTS.iter().any(|start| line.starts_with(start))
        || line.starts_with("from ") && line.contains(" import ")
        || line.starts_with("#!") && line.contains("python")
}

fn refusal(text: &str, line: Option<usize>, language: Option<Language>) -> Invalid {
    let (what, advice) = if language == Some(Language::C) {
        ("Python", "A function in C has types and braces: `float total(float* v, int n) { ... }`.")
    } else if text.contains("__global__") {
        ("Python with CUDA C in a string", "Copy what is inside the string to a .cu file.")
    } else if text.contains("triton") {
        ("Triton (Python)", "A Triton program handles a whole block; write what one thread does.")
    } else if text.contains("cuda.jit") {
        ("Numba (Python)", "A @cuda.jit function becomes a __global__ function in a .cu file.")
    } else {
        ("Python", "A kernel goes in a .wgsl file, or in a .cu file if it is CUDA C.")
    };
    let wanted = language.map_or("WGSL or CUDA", Language::name);
    let message = format!("this is {what}, which hwtutor does not run; it needs {wanted}");
    Invalid::new(message, line).with_advice(Some(advice.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Kernel, Source};

    #[test]
    fn python_is_named_whatever_it_was_meant_to_be() {
        for (text, line, name) in [
            ("# Adds; no more.\nimport triton\n@triton.jit\ndef add(x):", 2, "Triton"),
            ("//! threads 4\nN = 4\nfrom numba import cuda\n@cuda.jit", 3, "Numba"),
            ("import torch\ncode = '''\n__global__ void k() { }'''", 1, "CUDA C in a string"),
            ("def twice(x):\n    return x // 2", 1, "is Python,"),
        ] {
            for language in Language::FOR_GPU {
                let invalid = Kernel::parse(&Source::new(language, text), []).unwrap_err();
                assert!(invalid.line == Some(line) && invalid.message.contains(name), "{invalid}");
            }
        }
    }

    #[test]
    fn a_kernel_may_quote_python() {
        for text in [
            "/* Call it so:\nimport torch\n*/",
            "// import triton\n__global__ void k() {}",
            "import std; // C++ has modules.",
            "const N = 4;\ndef twice(x):",
        ] {
            assert_eq!(check_text(text, None), Ok(()), "{text}");
        }
    }
}
