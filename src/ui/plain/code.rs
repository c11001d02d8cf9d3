//! Editing a kernel by whole lines.

use std::ops::Range;

use anyhow::{Context, Result};

use crate::kernel::Language;
use crate::text::Line;

/// The `language` is given if it needs naming.
pub fn listing(source: &str, language: Option<Language>) -> Vec<Line> {
    let row =
        |(text, number): (&str, usize)| format!("{number:>3}  {}", text.replace('\t', "    "));
    let rows = source.lines().zip(1..).map(row);
    let title = match language {
        Some(Language::C) => "Your code, in C:".to_owned(),
        Some(language) => format!("Your kernel, in {}:", language.name()),
        None => "Your kernel:".to_owned(),
    };
    std::iter::once(title).chain(rows).map(Line::from).collect()
}

/// The rows that `5` or `5-7` names.
pub fn rows(typed: &str, source: &str) -> Result<Range<usize>> {
    let count = source.lines().count();
    let (first, last) = typed.split_once('-').unwrap_or((typed, typed));
    let number = |word: &str| word.trim().parse().ok().filter(|it| (1..=count).contains(it));
    let range = number(first).zip(number(last)).filter(|(first, last)| first <= last);
    let (first, last) = range.with_context(|| {
        format!(
            "give just a line from 1 to {count}, or a range such as 1-{count}. The code comes next"
        )
    })?;
    Ok(first - 1..last)
}

pub fn splice(source: &str, rows: Range<usize>, new: &str) -> String {
    let mut lines: Vec<&str> = source.lines().collect();
    lines.splice(rows, new.lines());
    lines.into_iter().flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn named_lines_are_replaced_and_others_refused() {
        let source = "a\nb\nc\n";
        assert_eq!(splice(source, rows("2-3", source).unwrap(), "x\n"), "a\nx\n");
        assert_eq!(splice(source, rows("1", source).unwrap(), ""), "b\nc\n");
        for typed in ["", "0", "4", "3-2", "1-", "x"] {
            assert!(rows(typed, source).is_err(), "{typed}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn any_range_that_is_read_can_be_cut(typed in "[0-4 -]{0,4}", source in "[a\n]{0,8}") {
            if let Ok(range) = rows(&typed, &source) {
                let left = source.lines().count() - range.len();
                prop_assert_eq!(splice(&source, range, "").lines().count(), left);
            }
        }
    }
}
