//! Why a kernel or its launch was refused, with the source quoted and underlined.

use std::error::Error;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthStr;

use super::advice::{self, Complaint};

const LONGEST_MESSAGE: usize = 400;
/// Characters quoted before the underline; a longer line is cut.
const CONTEXT: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invalid {
    /// One line, without the place.
    pub message: String,
    pub line: Option<usize>,
    /// In characters, from 1.
    pub column: Option<usize>,
    pub advice: Option<String>,
    /// Plain lines: the place and message, the underlined source, then the advice.
    pub rendered: String,
}

impl Invalid {
    pub fn new(message: impl Into<String>, line: Option<usize>) -> Invalid {
        let message = printable(&message.into(), LONGEST_MESSAGE);
        let rendered = match line {
            Some(line) => format!("line {line}: {message}"),
            None => message.clone(),
        };
        Invalid { message, line, column: None, advice: None, rendered }
    }

    /// `rendered`, starting `file:line:column:` as editors expect.
    pub fn in_file(&self, file: &str) -> String {
        let place: String =
            self.line.iter().chain(&self.column).map(|number| format!(":{number}")).collect();
        let rest = self.rendered.find('\n').map_or("", |end| &self.rendered[end..]);
        format!("{file}{place}: {}{rest}", self.message)
    }

    pub fn with_advice(mut self, advice: Option<String>) -> Invalid {
        self.advice = advice.map(|advice| printable(&advice, LONGEST_MESSAGE));
        self.rendered.extend(self.advice.iter().map(|advice| format!("\n{advice}")));
        self
    }

    pub(super) fn at(
        source: &str,
        span: Range<usize>,
        message: String,
        advice: Option<String>,
    ) -> Invalid {
        Invalid::quoting(source, Complaint { message, labels: vec![(span, String::new())], advice })
    }

    pub(super) fn from_parser(source: &str, error: &naga::front::wgsl::ParseError) -> Invalid {
        let labels = error.labels().filter_map(|(at, text)| Some((at.to_range()?, text.into())));
        let notes = error.notes().collect::<Vec<_>>().join(" ");
        let advice = Some(notes).filter(|notes| !notes.is_empty());
        let complaint =
            Complaint { message: error.message().to_owned(), labels: labels.collect(), advice };
        Invalid::quoting(source, advice::reword(source, complaint))
    }

    /// naga names the function, then the expression, then the fault. The last is what matters.
    pub(super) fn from_validator(
        source: &str,
        error: &naga::WithSpan<naga::valid::ValidationError>,
    ) -> Invalid {
        let first: &dyn Error = error.as_inner();
        let cause = std::iter::successors(Some(first), |&error| error.source()).last();
        let message = cause.unwrap_or(first).to_string();
        let spans = error.spans().filter_map(|(span, _)| span.to_range());
        let labels = spans.last().map(|span| (span, String::new())).into_iter().collect();
        let complaint = Complaint { message, labels, advice: None };
        Invalid::quoting(source, advice::reword(source, complaint))
    }

    fn quoting(source: &str, Complaint { message, mut labels, advice }: Complaint) -> Invalid {
        labels.retain(|(span, _)| *span != (0..0) && source.is_char_boundary(span.start));
        let first = labels.first().map(|(span, _)| place(source, span.start));
        let mut invalid = Invalid::new(message, first.map(|(line, _)| line));
        invalid.column = first.map(|(_, column)| column);
        let mut quoted = String::new();
        for (span, label) in labels.iter().take(3) {
            let [quote, marks] = underline(source, span, label);
            if quote != quoted {
                invalid.rendered += &quote;
            }
            invalid.rendered += &marks;
            quoted = quote;
        }
        invalid.with_advice(advice)
    }
}

impl std::fmt::Display for Invalid {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.rendered)
    }
}

impl Error for Invalid {}

/// The line and column of a byte.
fn place(source: &str, byte: usize) -> (usize, usize) {
    let before = &source[..byte];
    let column = before.chars().rev().take_while(|&letter| letter != '\n').count();
    (before.matches('\n').count() + 1, column + 1)
}

/// The quoted line and the marks under it, each starting with a line break.
fn underline(source: &str, span: &Range<usize>, label: &str) -> [String; 2] {
    let (line, _) = place(source, span.start);
    let before = source[..span.start].rsplit('\n').next().unwrap_or("").trim_start();
    let before = match before.char_indices().rev().nth(CONTEXT) {
        Some((cut, _)) => format!("...{}", printable(&before[cut..], CONTEXT + 1)),
        None => printable(before, CONTEXT),
    };
    let rest = source[span.start..].lines().next().unwrap_or("");
    let marked = printable(rest.get(..span.len()).unwrap_or(rest), CONTEXT);
    let (indent, marks) = (" ".repeat(before.width()), "^".repeat(marked.width().max(1)));
    let (rest, label) = (printable(rest, CONTEXT), printable(label, LONGEST_MESSAGE));
    [format!("\n{line:>4} | {before}{rest}"), format!("\n     | {indent}{marks} {label}")]
        .map(|text| text.trim_end().to_owned())
}

/// One line that cannot drive a terminal.
fn printable(text: &str, most: usize) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let kept: String = letters.by_ref().take(most).collect();
    if letters.next().is_some() { kept + "..." } else { kept }
}
