//! Putting prose that was written in WGSL's words into another language's.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::Language;

/// The first that fits is used, so a phrase comes before the words in it. Both sides of a pair have
/// the same number of words, or the new side has one. A final `s` is allowed for.
const CUDA_WORDS: &[(&str, &str)] = &[
    ("workgroup memory", "shared memory"),
    ("workgroup variable", "shared variable"),
    ("workgroup array", "shared array"),
    ("workgroup atomic", "shared-memory atomic"),
    ("workgroup", "block"),
    ("subgroup", "warp"),
    ("storage buffer", "global array"),
    ("storage memory", "global memory"),
    ("compute shader", "kernel"),
    ("an entry point", "a kernel"),
    ("entry point", "kernel"),
    ("an invocation", "a thread"),
    ("invocation", "thread"),
    ("dynamic dispatch", "dynamic dispatch"),
    ("dispatching", "launching"),
    ("dispatched", "launched"),
    ("dispatches", "launches"),
    ("dispatch", "launch"),
];

const C_WORDS: &[(&str, &str)] = &[
    ("workgroup", "core"),
    ("storage buffer", "array"),
    ("storage memory", "memory"),
    ("an entry point", "a function"),
    ("entry point", "function"),
    ("an invocation", "a call"),
    ("invocation", "call"),
    ("dynamic dispatch", "dynamic dispatch"),
    ("dispatching", "calling"),
    ("dispatched", "called"),
    ("dispatches", "calls"),
    ("dispatch", "call"),
];

/// Every phrase above has one of these in it. Most text has none, and the whole course is reworded
/// before the first frame.
const STEMS: [&str; 6] = ["group", "storage", "shader", "entry", "invocation", "dispatch"];

impl Language {
    /// Markdown or plain text in this language's words. Code, addresses and a template's `{names}`
    /// are left as they are.
    pub fn reword(self, text: &str) -> Cow<'_, str> {
        if self == Language::Wgsl || !has_a_stem(text) {
            return Cow::Borrowed(text);
        }
        let (mut reworded, mut copied) = (String::new(), 0);
        let mut code = None;
        let words = if self == Language::C { C_WORDS } else { CUDA_WORDS };
        for start in word_starts(text) {
            if start < copied {
                continue;
            }
            let Some((length, new)) = replacement(&text[start..], words) else { continue };
            let code: &Vec<Range<usize>> = code.get_or_insert_with(|| code_ranges(text));
            let next = code.partition_point(|range| range.end <= start);
            let is_code = code.get(next).is_some_and(|range| range.contains(&start));
            if !is_code && !is_a_name(&text[..start], &text[start + length..]) {
                reworded.extend([&text[copied..start], &new]);
                copied = start + length;
            }
        }
        match copied {
            0 => Cow::Borrowed(text),
            _ => Cow::Owned(reworded + &text[copied..]),
        }
    }
}

fn has_a_stem(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    STEMS.iter().any(|stem| lower.contains(stem))
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut was_in_word = false;
    text.char_indices().filter_map(move |(at, letter)| {
        let starts = letter.is_ascii_alphabetic() && !was_in_word;
        was_in_word = is_word_letter(letter);
        starts.then_some(at)
    })
}

/// How much of the start of `text` to replace, and with what.
fn replacement(text: &str, words: &[(&str, &str)]) -> Option<(usize, String)> {
    let opening = text.as_bytes().first_chunk::<2>()?.map(|byte| byte.to_ascii_lowercase());
    for (old, new) in words {
        if !old.as_bytes().starts_with(&opening) {
            continue;
        }
        let Some(length) = phrase_length(text, old) else { continue };
        let after = &text[length..];
        if !after.strip_prefix(['s', 'S']).unwrap_or(after).starts_with(is_word_letter) {
            return Some((length, in_the_manner_of(&text[..length], new)));
        }
    }
    None
}

/// A hyphen or a line's end may stand between the words.
fn is_gap(letter: char) -> bool {
    matches!(letter, ' ' | '\n' | '-')
}

fn phrase_length(text: &str, phrase: &str) -> Option<usize> {
    let mut rest = text;
    for (index, word) in phrase.split(' ').enumerate() {
        if index > 0 {
            rest = rest.strip_prefix(is_gap)?.trim_start_matches(' ');
        }
        let (found, after) = rest.split_at_checked(word.len())?;
        if !found.eq_ignore_ascii_case(word) {
            return None;
        }
        rest = after;
    }
    Some(text.len() - rest.len())
}

/// `new`, with the capitals and the gaps of `old`.
fn in_the_manner_of(old: &str, new: &str) -> String {
    let mut written = String::new();
    let mut rest = old;
    for word in new.split(' ') {
        let (gap, after) = rest.split_at(rest.find(|it| !is_gap(it)).unwrap_or(rest.len()));
        let (model, after) = after.split_at(after.find(is_gap).unwrap_or(after.len()));
        rest = after;
        written.push_str(gap);
        let start = written.len();
        written.push_str(word);
        if !model.contains(char::is_lowercase) {
            written[start..].make_ascii_uppercase();
        } else if model.starts_with(char::is_uppercase) {
            written[start..=start].make_ascii_uppercase();
        }
    }
    written
}

fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
            ranges.push(range);
        }
    }
    ranges
}

/// Whether the words between `before` and `after` are part of an address, a flag, a placeholder or
/// code that has no backticks.
fn is_a_name(before: &str, after: &str) -> bool {
    const LONGEST_ADDRESS: usize = 200;
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(LONGEST_ADDRESS))..];
    let joined = near.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_placeholder =
        before.ends_with('{') && after.trim_start_matches(is_word_letter).starts_with(['}', ':']);
    is_placeholder || joined.contains("://") || joined.ends_with(['<', '@']) || joined == "--"
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_phrase_has_a_stem() {
        assert!(CUDA_WORDS.iter().chain(C_WORDS).all(|(old, _)| has_a_stem(old)));
    }

    #[test]
    fn words_keep_their_case_their_number_and_their_gaps() {
        for (wgsl, cuda) in [
            ("Workgroups share workgroup memory.", "Blocks share shared memory."),
            ("a workgroup's **storage buffers**", "a block's **global arrays**"),
            ("WORKGROUP MEMORY, Workgroup Memory", "SHARED MEMORY, Shared Memory"),
            (
                "in workgroup\n  memory, a workgroup-memory tile",
                "in shared\n  memory, a shared-memory tile",
            ),
            ("An invocation of two entry points", "A thread of two kernels"),
            ("one dispatch, two dispatches", "one launch, two launches"),
            ("{groups} {workgroup/workgroups}", "{groups} {block/blocks}"),
        ] {
            assert_eq!(Language::Cuda.reword(wgsl), cuda);
            assert_eq!(Language::Wgsl.reword(wgsl), wgsl);
        }
    }

    #[test]
    fn c_has_cores_and_calls() {
        assert_eq!(Language::C.reword("Workgroup 0, next dispatch"), "Core 0, next call");
    }

    #[test]
    fn code_names_and_parts_of_words_are_left_alone() {
        for text in [
            "`workgroup` and ``a ` workgroup``",
            "```wgsl\n// one workgroup\n```",
            "workgroupBarrier, @workgroup_size, num_workgroups, var<workgroup>, éworkgroup",
            "{workgroups} and {workgroups:n}",
            "[the rule](https://example.org/#workgroup) and --workgroups",
            "dynamic dispatch",
        ] {
            assert_eq!(Language::Cuda.reword(text), text);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn only_text_with_a_known_word_changes(text in "(workgroup|Memory|an|s|é|[ \n`{}-]){0,24}") {
            let is_same = Language::Cuda.reword(&text) == text;
            prop_assert!(is_same || text.contains("workgroup"));
        }
    }
}
