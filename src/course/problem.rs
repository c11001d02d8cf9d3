//! A mistake in a course file, and how it is shown.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term::{self, Chars, Config};

/// A longer line is named but not quoted.
const LONGEST_QUOTED_LINE: usize = 600;
const LONGEST_MESSAGE: usize = 600;

#[derive(Debug)]
pub(super) struct File {
    pub name: String,
    /// Borrowed from the binary where it can be, as a whole room may share those pages.
    pub text: Cow<'static, str>,
}

impl File {
    pub fn new(name: &str, text: Cow<'static, str>) -> Arc<File> {
        // Git on Windows may have checked the built-in lessons out with CRLF.
        let text = if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text };
        Arc::new(File { name: name.to_owned(), text })
    }
}

/// A stretch of a file, kept for checks that have to wait for other files.
#[derive(Clone, Debug)]
pub(super) struct Location {
    pub file: Arc<File>,
    pub span: Range<usize>,
}

impl Location {
    pub fn problem(&self, message: &str, advice: &str) -> Problem {
        let text = &self.file.text;
        let start = text.floor_char_boundary(self.span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let end = text.floor_char_boundary(self.span.end).clamp(start, line_end);
        let excerpt = (line_end - line_start <= LONGEST_QUOTED_LINE).then(|| {
            let width_to = |at: usize| printable(&text[line_start..at]).len();
            (printable(&text[line_start..line_end]), width_to(start)..width_to(end))
        });
        Problem {
            line: Some(text[..start].matches('\n').count() + 1),
            excerpt,
            ..Problem::in_file(&self.file.name, message, advice)
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub file: String,
    /// From 1. `None` when the problem is with the file as a whole.
    pub line: Option<usize>,
    pub message: String,
    /// Something to try; may be empty.
    pub advice: String,
    /// Worth knowing, but the lesson works.
    pub is_warning: bool,
    /// The source line, and the part of it to underline.
    excerpt: Option<(String, Range<usize>)>,
}

impl Problem {
    pub(super) fn in_file(file: &str, message: &str, advice: &str) -> Problem {
        let one_line = |text: &str| {
            printable(&text[..text.floor_char_boundary(LONGEST_MESSAGE)]).replace('\n', " ")
        };
        Problem {
            file: one_line(file),
            line: None,
            message: one_line(message),
            advice: one_line(advice),
            is_warning: false,
            excerpt: None,
        }
    }

    pub fn into_warning(self) -> Problem {
        Problem { is_warning: true, ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some(line), Some((source, span))) = (self.line, &self.excerpt) else {
            let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
            let level = if self.is_warning { "warning" } else { "error" };
            let text = format!("{level}: {}{line}: {}. {}", self.file, self.message, self.advice);
            return out.write_str(text.trim_end());
        };
        // Blank lines stand in for the rest of the file, so that the line keeps its number.
        let above = line.saturating_sub(1);
        let file = SimpleFile::new(&self.file, "\n".repeat(above) + source);
        let blank = if self.is_warning { Diagnostic::warning() } else { Diagnostic::error() };
        let diagnostic = blank
            .with_message(&self.message)
            .with_labels(vec![Label::primary((), above + span.start..above + span.end)])
            .with_notes([self.advice.clone()].into_iter().filter(|it| !it.is_empty()).collect());
        let config = Config { chars: Chars::ascii(), ..Config::default() };
        let text = term::emit_into_string(&config, &file, &diagnostic).map_err(|_| fmt::Error)?;
        out.write_str(text.trim_end())
    }
}

/// `text` without the characters that would steer a terminal or reverse what it shows.
pub(super) fn printable(text: &str) -> String {
    // Every character that is changed below starts with one of these bytes.
    let is_suspect =
        |byte: u8| (byte < b' ' && byte != b'\n') || matches!(byte, 0x7f | 0xc2 | 0xe2);
    if !text.bytes().fold(false, |found, byte| found | is_suspect(byte)) {
        return text.to_owned();
    }
    let mut clean = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\t' => clean.push_str("    "),
            '\n' => clean.push('\n'),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if letter.is_control() => {}
            _ => clean.push(letter),
        }
    }
    clean
}
