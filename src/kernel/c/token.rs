//! The words and marks of C source, and where each came from.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::kernel::complaint::Complaint;

pub type Name = Arc<str>;

/// By the index of the token that follows a `#pragma unroll`, the tokens of its count, which end
/// with one `Kind::End`.
pub type Unrolls = HashMap<usize, Vec<Token>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub kind: Kind,
    /// As it is spelt, with any quotes, prefix and suffix.
    pub text: Name,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    /// In C, a word that is a keyword only in C++.
    Name,
    Number,
    Character,
    Text,
    /// The longest mark that C++ has, so a launch's `<<<` is `<<` and then `<`.
    Punctuation,
    /// A character that C has no use for, or a quote that is never closed. Host code may hold one.
    Stray,
    /// Follows the last token.
    End,
}

/// Bytes of the main file. What a macro's body gives has the span of the whole use of the macro,
/// and what a header gives has that of the `#include`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Origin {
    #[default]
    Main,
    /// The body of a macro that the main file uses.
    Macro,
    /// `index` is its place among the source's headers.
    Header { index: u16, line: u32 },
    /// The built-in headers, or an option. It has no place in the main file.
    Library,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: self.end.max(last.end), ..self }
    }
}

/// A complaint, with the origin of the code that it is about.
#[derive(Clone, Debug)]
pub struct Fault {
    pub complaint: Complaint,
    pub origin: Origin,
}

/// Boxed, to keep the frames of the recursive parser and lowering small.
pub type Checked<T = ()> = Result<T, Box<Fault>>;

pub fn fault(span: Span, message: impl Into<String>) -> Box<Fault> {
    Box::new(Fault { complaint: Complaint::new(span.range(), message), origin: span.origin })
}

impl Fault {
    pub fn advise(mut self: Box<Fault>, advice: impl Into<String>) -> Box<Fault> {
        self.complaint.advice = Some(advice.into());
        self
    }

    /// Points at a second place, if it is in the main file.
    pub fn also(mut self: Box<Fault>, span: Span, label: impl Into<String>) -> Box<Fault> {
        if matches!(span.origin, Origin::Main | Origin::Macro) {
            self.complaint.labels.push((span.range(), label.into()));
        }
        self
    }
}
