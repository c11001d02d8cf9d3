//! Small deliberate mistakes in a kernel. They are made in the text, so any source is safe to give,
//! and some of the results are not valid WGSL.

use std::ops::Range;

use super::tokens::{Token, tokens};

const TEMPLATES: &[&str] = &["var", "array", "atomic", "ptr", "bitcast", "vec2", "vec3", "vec4"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutation {
    DropBarrier,
    SwapIndices,
    ShiftBound,
    WriteZeros,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mutant {
    pub mutation: Mutation,
    span: Range<usize>,
    replacement: String,
}

impl Mutant {
    /// `source` has to be the text that the mutant was found in.
    pub fn applied_to(&self, source: &str) -> String {
        [&source[..self.span.start], &self.replacement, &source[self.span.end..]].concat()
    }

    /// The number of the changed line, and its text before and after.
    pub fn line_in(&self, source: &str) -> (usize, String, String) {
        let above = source[..self.span.start].matches('\n').count();
        let line = |text: &str| text.split('\n').nth(above).unwrap_or_default().trim().to_owned();
        (above + 1, line(source), line(&self.applied_to(source)))
    }
}

/// In the order of the source.
pub fn mutants(source: &str) -> Vec<Mutant> {
    let tokens = tokens(source);
    let outputs = tokens.windows(3).filter(|it| it[0].text == "read_write").map(|it| it[2].text);
    let text = Text { source, outputs: outputs.collect(), tokens: &tokens };
    let mut found = Vec::new();
    for at in 0..tokens.len() {
        let edits = [
            (Mutation::DropBarrier, text.drop_barrier(at)),
            (Mutation::SwapIndices, text.swap_axis(at)),
            (Mutation::SwapIndices, text.swap_subscripts(at)),
            (Mutation::SwapIndices, text.swap_row_and_column(at)),
            (Mutation::ShiftBound, text.shift_bound(at)),
            (Mutation::WriteZeros, text.write_zeros(at)),
        ];
        for (mutation, edit) in edits {
            let edit = edit.filter(|(span, new)| source[span.clone()] != *new);
            found.extend(edit.map(|(span, replacement)| Mutant { mutation, span, replacement }));
        }
    }
    found
}

type Edit = Option<(Range<usize>, String)>;

struct Text<'a> {
    source: &'a str,
    tokens: &'a [Token<'a>],
    /// The `read_write` buffers.
    outputs: Vec<&'a str>,
}

impl Text<'_> {
    /// Empty past either end.
    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn before(&self, at: usize) -> &str {
        self.word(at.wrapping_sub(1))
    }

    /// `range` counts tokens, and is not empty.
    fn span(&self, range: Range<usize>) -> Range<usize> {
        self.tokens[range.start].start..self.tokens[range.end - 1].span().end
    }

    fn quote(&self, range: Range<usize>) -> Option<&str> {
        (!range.is_empty()).then(|| &self.source[self.span(range)])
    }

    /// The first of `marks` from `start` on that is not inside further brackets.
    fn find(&self, start: usize, marks: &[&str]) -> Option<usize> {
        let mut depth = 0_usize;
        for (at, token) in self.tokens.iter().enumerate().skip(start) {
            match token.text {
                mark if depth == 0 && marks.contains(&mark) => return Some(at),
                "(" | "[" => depth += 1,
                ")" | "]" => depth = depth.checked_sub(1)?,
                ";" | "{" | "}" => return None,
                _ => {}
            }
        }
        None
    }

    /// The end of a name such as `row` or `id.y` that starts at `at`.
    fn name_end(&self, at: usize) -> Option<usize> {
        let is_name = self.word(at).starts_with(char::is_alphabetic);
        let has_member = self.word(at + 1) == "." && !self.word(at + 2).is_empty();
        is_name.then_some(if has_member { at + 3 } else { at + 1 })
    }

    fn drop_barrier(&self, at: usize) -> Edit {
        matches!(self.word(at), "workgroupBarrier" | "storageBarrier").then_some(())?;
        Some((self.span(at..self.find(at, &[";"])? + 1), String::new()))
    }

    /// `id.x` for `id.y`, and the other way round.
    fn swap_axis(&self, at: usize) -> Edit {
        let other = match (self.before(at), self.word(at)) {
            (".", "x") => "y",
            (".", "y") => "x",
            _ => return None,
        };
        Some((self.span(at..at + 1), other.to_owned()))
    }

    /// `tile[column][row]` for `tile[row][column]`.
    fn swap_subscripts(&self, at: usize) -> Edit {
        (self.word(at) == "[").then_some(())?;
        let middle = self.find(at + 1, &["]"]).filter(|it| self.word(it + 1) == "[")?;
        let end = self.find(middle + 2, &["]"])?;
        let (first, second) = (self.quote(at + 1..middle)?, self.quote(middle + 2..end)?);
        Some((self.span(at..end + 1), format!("[{second}][{first}]")))
    }

    /// `column * width + row` for `row * width + column`.
    fn swap_row_and_column(&self, at: usize) -> Edit {
        matches!(self.before(at), "[" | "=" | "(").then_some(())?;
        let times = self.name_end(at).filter(|it| self.word(*it) == "*")?;
        let plus = self.name_end(times + 1).unwrap_or(times + 2);
        (self.word(plus) == "+").then_some(())?;
        let end = self.name_end(plus + 1).filter(|it| matches!(self.word(*it), "]" | ";" | ")"))?;
        let (row, column) = (self.quote(at..times)?, self.quote(plus + 1..end)?);
        let between = &self.source[self.span(at..times).end..self.tokens[plus + 1].start];
        Some((self.span(at..end), format!("{column}{between}{row}")))
    }

    /// `<=` for `<`, and so on.
    fn shift_bound(&self, at: usize) -> Edit {
        let mark = Some(self.word(at)).filter(|it| matches!(*it, "<" | ">"))?;
        let is_inclusive = self.word(at + 1) == "=";
        let end = at + 1 + usize::from(is_inclusive);
        let opens_template =
            |at: usize| self.word(at) == "<" && TEMPLATES.contains(&self.before(at));
        let mut earlier = (0..at).rev().take_while(|it| !matches!(self.word(*it), ";" | "{" | ")"));
        let is_template = opens_template(at) || (mark == ">" && earlier.any(opens_template));
        let is_other_mark = [mark, "-"].contains(&self.before(at)) || self.word(end) == mark;
        // Random data never lands exactly on a float, so that edge cannot be tested.
        let is_float =
            self.word(end).starts_with(|it: char| it.is_ascii_digit()) && self.word(end + 1) == ".";
        (!is_template && !is_other_mark && !is_float).then_some(())?;
        Some((self.span(at..end), if is_inclusive { mark.to_owned() } else { format!("{mark}=") }))
    }

    /// Multiplying by zero keeps the value's type, and the loads that a budget may count.
    fn write_zeros(&self, at: usize) -> Edit {
        let value = if matches!(self.word(at), "atomicAdd" | "atomicStore") {
            let comma = self.find(at + 2, &[","])?;
            comma + 1..self.find(comma, &[")"])?
        } else {
            let starts_statement = matches!(self.before(at), ";" | "{" | "}");
            (starts_statement && self.outputs.contains(&self.word(at))).then_some(())?;
            let equals = self.find(at, &["="])?;
            equals + 1..self.find(equals, &[";"])?
        };
        let text = self.quote(value.clone())?;
        let is_zero = text.trim_end_matches(['u', 'i', 'f', 'h']).parse() == Ok(0.0_f64);
        (!is_zero).then(|| (self.span(value), format!("0 * ({text})")))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn changed_lines(source: &str) -> Vec<String> {
        mutants(source).iter().map(|mutant| mutant.line_in(source).2).collect()
    }

    #[test]
    fn each_mistake_is_made_where_it_applies() {
        let cases: &[(&str, &[&str])] = &[
            ("f(); workgroupBarrier(); // storageBarrier();", &["f();  // storageBarrier();"]),
            ("let i = id.x;", &["let i = id.y;"]),
            ("t[a[0]][b + 1]", &["t[b + 1][a[0]]"]),
            ("t[i][i]", &[]),
            ("a[row * p.n + col]", &["a[col * p.n + row]"]),
            ("if i<n && j >= 2u {", &["if i<=n && j >= 2u {", "if i<n && j > 2u {"]),
            ("fn f(a: array<vec2<u32>, 4>) -> u32 { return (b << 1) >> 2; }", &[]),
            ("if v > 0.5 {", &[]),
            (
                "var<storage, read_write> o: T; o[i] += a; o[j] = 0.0;",
                &["var<storage, read_write> o: T; o[i] += 0 * (a); o[j] = 0.0;"],
            ),
            ("atomicAdd(&h[min(a, b)], 1u);", &["atomicAdd(&h[min(a, b)], 0 * (1u));"]),
        ];
        for (source, expected) in cases {
            assert_eq!(changed_lines(source), *expected, "{source}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn any_text_gives_mutants_that_differ_from_it(
            source in r"(read_write>|atomicAdd|storageBarrier|[ xé0.,;=<>*+()\[\]{}\n]){0,40}"
        ) {
            for mutant in mutants(&source) {
                prop_assert_ne!(mutant.applied_to(&source), source.clone());
                prop_assert!(mutant.line_in(&source).0 <= source.lines().count());
            }
        }
    }
}
