//! What mutating CUDA needs beyond WGSL: its text made fit for a token tree, its kernels'
//! parameters, and its own way of leaving all the work to one thread or one block.

use std::ops::Range;

use super::serial::Doer;
use super::slips::Edit;
use crate::kernel::Language;
use crate::kernel::token_tree::TokenTree;

/// `source` with spaces for its comments, directives and quoted text. Every byte keeps its place.
pub fn code_alone(source: &str) -> String {
    let mut code = String::with_capacity(source.len());
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |at| at + 4),
            '/' if rest.starts_with("//") => length_up_to(rest, '\n'),
            '#' => length_up_to(rest, '\n'),
            '"' | '\'' => length_up_to(rest, first),
            _ => 0,
        };
        if length == 0 {
            code.push(first);
        }
        code.extend(rest[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        rest = &rest[length.max(first.len_utf8())..];
    }
    code
}

/// From the first letter, through the next `end` or line's end that no backslash escapes.
fn length_up_to(text: &str, end: char) -> usize {
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if letter == end || letter == '\n' {
            return at + 1;
        }
    }
    text.len()
}

/// A function, by the places of its tokens.
struct Definition {
    start: usize,
    /// The `(` before its parameters, which follows its name.
    open: usize,
    /// With its braces.
    body: Range<usize>,
}

/// Those outside any braces.
fn functions(code: &TokenTree) -> Vec<Definition> {
    let names = code.all().filter(|&at| code.word(at + 1) == "(" && code.parent(at).is_none());
    names.filter_map(|at| definition(code, at)).collect()
}

fn kernels(code: &TokenTree) -> Vec<Definition> {
    let marks = code.all().filter(|&at| code.word(at) == "__global__");
    marks.filter_map(|at| definition(code, at)).collect()
}

fn definition(code: &TokenTree, mark: usize) -> Option<Definition> {
    let Range { start, end } = code.statement(mark);
    code.reads(end.wrapping_sub(1), &[")", "{"]).then_some(())?;
    let open = code.partner(end - 1).filter(|open| *open > mark)?;
    Some(Definition { start, open, body: end..code.partner(end)? + 1 })
}

fn parameter_name<'a>(code: &TokenTree<'a>, parameter: Range<usize>) -> &'a str {
    let end = parameter.clone().find(|&at| matches!(code.word(at), "[" | "="));
    code.before(end.unwrap_or(parameter.end), 1)
}

pub fn writable_parameters<'a>(code: &TokenTree<'a>, language: Language) -> Vec<&'a str> {
    let mut names = Vec::new();
    let entries = if language == Language::C { functions(code) } else { kernels(code) };
    for parameter in entries.iter().flat_map(|kernel| code.arguments(kernel.open)) {
        let pointer = parameter.clone().find(|&at| matches!(code.word(at), "*" | "["));
        if pointer.is_some_and(|at| code.find(parameter.start..at, "const").is_none()) {
            names.push(parameter_name(code, parameter));
        }
    }
    names
}

/// Each kernel becomes a device function, which a new kernel calls for every thread in turn.
pub fn leave_to(doer: Doer, code: &TokenTree, source: &str) -> Edit {
    let is_teamwork = |word: &str| word == "__shared__" || word.contains("sync");
    let needs_a_team = code.all().any(|at| is_teamwork(code.word(at)));
    if doer == Doer::Thread && needs_a_team {
        return None;
    }
    let kernels = kernels(code);
    let start = code.span(kernels.first()?.start).start;
    let (mut end, mut rewritten) = (start, String::new());
    for kernel in &kernels {
        (code.word(kernel.start) != "template").then_some(())?;
        let span = code.span_of(&(kernel.start..kernel.body.end));
        rewritten += source.get(end..span.start)?;
        rewritten += &serial_kernel(kernel, doer, code, source);
        end = span.end;
    }
    Some((start..end, rewritten))
}

fn serial_kernel(kernel: &Definition, doer: Doer, code: &TokenTree, source: &str) -> String {
    let name = code.before(kernel.open, 1);
    let header = code.code(&(kernel.start..kernel.body.start));
    let (mut parameters, mut values) = (String::new(), String::new());
    for parameter in code.arguments(kernel.open) {
        parameters += &format!(", {}", code.code(&parameter));
        values += &format!(", {}", parameter_name(code, parameter));
    }
    let body = source[code.span_of(&kernel.body)]
        .replace("threadIdx", "local_")
        .replace("blockIdx", "at_");
    let (is_idle, end) = match doer {
        Doer::Thread => ("thread_ > 0", "blockDim.x * blockDim.y * blockDim.z"),
        Doer::Workgroup => ("false", "thread_ + 1"),
    };
    let wait = if code.source.contains("__shared__") { "__syncthreads();" } else { "" };
    format!(
        "__device__ void {name}_once(uint3 at_, uint3 local_{parameters}) {body}
{header} {{
    unsigned thread_ = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    if (blockIdx.x + blockIdx.y + blockIdx.z > 0 || {is_idle}) return;
    for (unsigned g_ = 0; g_ < gridDim.x * gridDim.y * gridDim.z; g_++) {{
        uint3 at_ = make_uint3(g_ % gridDim.x, g_ / gridDim.x % gridDim.y, g_ / gridDim.x / gridDim.y);
        for (unsigned t_ = thread_; t_ < {end}; t_++) {{
            unsigned row_ = t_ / blockDim.x;
            {name}_once(at_, make_uint3(t_ % blockDim.x, row_ % blockDim.y, row_ / blockDim.y){values});
        }}
        {wait}
    }}
}}"
    )
}
