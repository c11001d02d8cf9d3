//! Mistakes made at one place in a kernel. Each is tried at every token.

use std::ops::Range;

use crate::kernel::Language;
use crate::kernel::token_tree::TokenTree;

/// The bytes to replace, and with what.
pub type Edit = Option<(Range<usize>, String)>;

const TEMPLATES: &[&str] = &[
    "var",
    "array",
    "atomic",
    "ptr",
    "bitcast",
    "vec2",
    "vec3",
    "vec4",
    "template",
    "reinterpret_cast",
    "static_cast",
];
const BARRIERS: &[&str] = &["workgroupBarrier", "storageBarrier", "__syncthreads", "__syncwarp"];

pub fn drop_barrier(code: &TokenTree, at: usize) -> Edit {
    (BARRIERS.contains(&code.word(at)) || code.reads(at + 1, &[".", "sync", "("])).then_some(())?;
    Some((code.span_of(&(at..semicolon(code, at)? + 1)), String::new()))
}

/// `id.x` for `id.y`, and the other way round.
pub fn swap_axis(code: &TokenTree, at: usize) -> Edit {
    let other = match (code.before(at, 1), code.word(at)) {
        // No launch can tell the sides of a square block apart.
        _ if code.before(at, 2) == "blockDim" => return None,
        (".", "x") => "y",
        (".", "y") => "x",
        _ => return None,
    };
    Some((code.span(at), other.to_owned()))
}

/// `tile[column][row]` for `tile[row][column]`.
pub fn swap_subscripts(code: &TokenTree, at: usize) -> Edit {
    (code.word(at) == "[").then_some(())?;
    let middle = code.partner(at).filter(|it| code.word(it + 1) == "[")?;
    let end = code.partner(middle + 1)?;
    let follows_a_type = code.is_name(at.wrapping_sub(1)) && code.is_name(at.wrapping_sub(2));
    if follows_a_type || code.find(code.statement(at), "__shared__").is_some() {
        return None;
    }
    let (first, second) = (code.code(&(at + 1..middle)), code.code(&(middle + 2..end)));
    Some((code.span_of(&(at..end + 1)), format!("[{second}][{first}]")))
}

/// `column * width + row` for `row * width + column`.
pub fn swap_row_and_column(code: &TokenTree, at: usize) -> Edit {
    code.before(at, 1).ends_with(['[', '=', '(']).then_some(())?;
    let times = name_end(code, at).filter(|it| code.word(*it) == "*")?;
    let plus = name_end(code, times + 1).unwrap_or(times + 2);
    (code.word(plus) == "+" && !is_float(code, times + 1)).then_some(())?;
    let end = name_end(code, plus + 1).filter(|it| matches!(code.word(*it), "]" | ";" | ")"))?;
    let (row, column) = (code.code(&(at..times)), code.code(&(plus + 1..end)));
    let between = &code.source[code.span(times - 1).end..code.span(plus + 1).start];
    Some((code.span_of(&(at..end)), format!("{column}{between}{row}")))
}

/// `<=` for `<`, and so on.
pub fn shift_bound(code: &TokenTree, at: usize) -> Edit {
    let other = match code.word(at) {
        "<" => "<=",
        "<=" => "<",
        ">" => ">=",
        ">=" => ">",
        _ => return None,
    };
    let is_greater = |at: usize| code.word(at).starts_with('>');
    let opens_template =
        |at: usize| code.word(at) == "<" && TEMPLATES.contains(&code.before(at, 1));
    let mut earlier = (0..at).rev().take_while(|it| !matches!(code.word(*it), ";" | "{" | ")"));
    let is_template = opens_template(at) || (is_greater(at) && earlier.any(opens_template));
    let is_shift = is_greater(at) && (code.before(at, 1) == ">" || is_greater(at + 1));
    // Random data never lands exactly on a float, so that edge cannot be tested.
    (!is_template && !is_shift && !is_float(code, at + 1)).then_some(())?;
    Some((code.span(at), other.to_owned()))
}

/// Multiplying by zero keeps the value's type, and the loads that a budget may count.
pub fn write_zeros(code: &TokenTree, at: usize, outputs: &[&str]) -> Edit {
    let value = if matches!(code.word(at), "atomicAdd" | "atomicStore" | "atomicExch" | "store4") {
        code.arguments(at + 1).get(1)?.clone()
    } else {
        let equals = store_at(code, at, outputs)?;
        equals + 1..semicolon(code, equals)?
    };
    let text = code.code(&value);
    let is_zero = text.trim_end_matches(['u', 'i', 'f', 'h']).parse() == Ok(0.0_f64);
    (!is_zero).then(|| (code.span_of(&value), format!("0 * ({text})")))
}

/// `&&` for `||`, and the other way round.
pub fn swap_logic(code: &TokenTree, at: usize) -> Edit {
    let other = match code.word(at) {
        "&&" => "||",
        "||" => "&&",
        _ => return None,
    };
    Some((code.span(at), other.to_owned()))
}

/// `+=` for `=`, in a store to a buffer.
pub fn accumulate(code: &TokenTree, at: usize, outputs: &[&str]) -> Edit {
    let equals = store_at(code, at, outputs).filter(|it| code.reads(it - 1, &["]", "="]))?;
    Some((code.span(equals), "+=".to_owned()))
}

/// A load and a store for an `atomicAdd` that stands alone.
pub fn split_atomic(code: &TokenTree, at: usize, language: Language) -> Edit {
    (code.word(at) == "atomicAdd" && starts_statement(code, at)).then_some(())?;
    let [place, value] = &code.arguments(at + 1)[..] else { return None };
    let (place, value) = (code.code(place), code.code(value));
    let split = match language {
        Language::Wgsl => format!("atomicStore({place}, atomicLoad({place}) + ({value}))"),
        Language::Cuda | Language::C => format!("*({place}) += ({value})"),
    };
    Some((code.span_of(&(at..code.partner(at + 1)? + 1)), split))
}

/// Leaves a `for` after two turns. One whose bound is a number runs alike in every launch.
pub fn cut_loop(code: &TokenTree, at: usize, language: Language) -> Edit {
    code.reads(at, &["for", "("]).then_some(())?;
    let condition_start = semicolon(code, at)? + 1;
    let condition_end = semicolon(code, condition_start)?;
    if code.is_number(condition_end - 1) {
        return None;
    }
    if language.is_c_family() {
        // The outer loop only declares the count, and leaves the whole a single statement.
        let start = code.code(&(at..condition_start));
        let condition = code.code(&(condition_start..condition_end));
        let cut = format!(
            "for (int turns_ = 0; turns_ == 0; turns_ = 3) {start} turns_++ < 2 && ({condition})"
        );
        return Some((code.span_of(&(at..condition_end)), cut));
    }
    let body = code.partner(at + 1).filter(|it| code.word(it + 1) == "{")? + 1;
    let header = at..body + 1;
    let cut =
        format!("var turns_ = 0; {} turns_++; if turns_ > 2 {{ break; }}", code.code(&header));
    Some((code.span_of(&header), cut))
}

/// In C a statement may follow a condition with no brace between.
fn starts_statement(code: &TokenTree, at: usize) -> bool {
    matches!(code.before(at, 1), ";" | "{" | "}" | ")" | "else")
}

/// The `;` that ends the statement around a token.
pub fn semicolon(code: &TokenTree, at: usize) -> Option<usize> {
    Some(code.statement(at).end).filter(|&end| code.word(end) == ";")
}

/// The assignment in the statement at `at`, if it stores to one of `outputs`.
fn store_at(code: &TokenTree, at: usize, outputs: &[&str]) -> Option<usize> {
    let start = at - usize::from(code.before(at, 1) == "*");
    (starts_statement(code, start) && outputs.contains(&code.word(at))).then_some(())?;
    // `>>=` is two tokens.
    let end = code.operand_from(at).end;
    if code.reads(end, &[">", ">="]) {
        Some(end + 1)
    } else {
        code.is_assignment(end).then_some(end)
    }
}

/// The end of a name such as `row` or `id.y` that starts at `at`.
fn name_end(code: &TokenTree, at: usize) -> Option<usize> {
    let has_member = code.word(at + 1) == "." && code.is_name(at + 2);
    code.is_name(at).then_some(if has_member { at + 3 } else { at + 1 })
}

fn is_float(code: &TokenTree, at: usize) -> bool {
    code.is_number(at) && code.word(at).contains('.')
}
