//! What to say when the next token is not the one that the grammar needs.

use super::Parser;
use super::paths::{SPECIFIER_WORDS, TYPE_WORDS, is_name};
use crate::kernel::c::strangers;
use crate::kernel::c::token::{Checked, Fault, Kind, Origin, Span, fault};
use crate::kernel::invalid::is_invisible;
use crate::text::closest;

impl Parser<'_> {
    pub(super) fn is_on_a_new_line(&self) -> bool {
        let between = self.previous().span.end as usize..self.peek().span.start as usize;
        self.source.get(between).is_some_and(|text| text.contains('\n'))
    }

    fn found(&self) -> String {
        match self.peek().kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::Name => format!("`{}`", self.peek().text),
            _ => format!("`{:.40}`", self.text()),
        }
    }

    /// Like nvcc, it points first at the token that came instead.
    pub(super) fn missing(&self, mark: &str) -> Box<Fault> {
        if let Some(error) = self.stray().or_else(|| self.python_habit(mark)) {
            return error;
        }
        let (span, previous) = (self.peek().span, self.previous());
        let error = fault(span, format!("`{mark}` is missing before {}", self.found()));
        match (mark, &*previous.text, self.text()) {
            (";", ..) if self.is_on_a_new_line() => {
                let line = self.source[..previous.span.end as usize].matches('\n').count() + 1;
                let error = fault(span, format!("`;` is missing at the end of line {line}"));
                let rest = self.source[previous.span.end as usize..]
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim();
                let advice = match rest.starts_with("//") && rest.ends_with(';') {
                    true => {
                        "In C, `//` starts a comment, which hides the `;`. Whole numbers divide with `/`."
                    }
                    false => "Every statement and declaration ends with `;`.",
                };
                let end = Span { start: previous.span.end.saturating_sub(1), ..previous.span };
                error.also(end, "add `;` after this").advise(advice)
            }
            (";", _, ")" | "]") => fault(span, format!("this {} closes nothing", self.found())),
            (";", _, ":") => {
                error.advise("In C the type comes before the name, as in `float x = 0.0f;`.")
            }
            ("(", "if" | "while" | "switch", _) => error.advise(format!(
                "C puts the condition in brackets: `{} (i < n) {{ ... }}`.",
                previous.text
            )),
            ("(", "for", _) => error.advise(FOR_LOOP),
            (")", _, ":") => {
                error.advise("In C a parameter's type comes first, as in `int n` or `float* a`.")
            }
            (_, _, "as") => error.advise("C converts with a cast, as in `(float)i`."),
            _ => error,
        }
    }

    pub(super) fn unexpected(&self, wanted: &str) -> Box<Fault> {
        if let Some(error) = self.stray().or_else(|| self.python_habit(wanted)) {
            return error;
        }
        let span = self.peek().span;
        let error = fault(span, format!("{wanted} should come here, not {}", self.found()));
        match (wanted, &*self.previous().text, self.text()) {
            (_, _, "else") => fault(span, "this `else` has no `if`").advise(
                "Put braces round what the `if` does when it is several statements, and no `;` after its condition.",
            ),
            ("a name", "]", _) => error.advise("The brackets follow the name, as in `float tile[64];`."),
            ("a name", _, "(") if &*self.tokens[self.at.token.saturating_sub(2)].text == "__global__" => {
                error.advise("A kernel needs `void` before its name.")
            }
            ("a name", _, word) if self.peek().kind == Kind::Word => {
                fault(span, format!("`{word}` is a keyword, so it cannot be a name")).advise("Choose another.")
            }
            ("a value", "=", "<" | ">") => error.advise("The comparisons are written `<=` and `>=`."),
            ("a value", "==" | "!=", "=") => error.advise("C compares with `==` and `!=`."),
            _ => error,
        }
    }

    fn stray(&self) -> Option<Box<Fault>> {
        let token = self.peek();
        if token.span.origin == Origin::Macro && [";", "="].contains(&self.text()) {
            let error = fault(token.span, format!("a macro has put `{}` here", self.text()));
            return Some(error.advise(
                "A `#define` is plain text, with no `=` and no `;`, as in `#define N 64`.",
            ));
        }
        let letter = token.text.chars().next().filter(|_| token.kind == Kind::Stray)?;
        let (message, advice) = match letter {
            '"' | '\'' => ("this quote is never closed".to_owned(), "Close it on the same line."),
            '@' if !self.is_c() => (
                "C has no `@` attributes".to_owned(),
                "This looks like WGSL. A CUDA kernel starts `__global__ void name(float* a, int n) {`.",
            ),
            '\u{2018}'..='\u{201f}' => {
                (format!("`{letter}` is a curly quote"), "Type a straight one in its place.")
            }
            '\u{2010}'..='\u{2015}' | '\u{2212}' => {
                (format!("`{letter}` is a dash, not a minus"), "Type `-` in its place.")
            }
            _ if is_invisible(letter) => (
                format!("there is an invisible character here (U+{:04X})", u32::from(letter)),
                "It may have come with pasted text. Delete it, and type a space.",
            ),
            _ => (format!("C has no use for `{letter}`"), "Delete it, or put it in a comment."),
        };
        Some(fault(token.span, message).advise(advice))
    }

    pub(super) fn in_for_header(&self, error: Box<Fault>) -> Box<Fault> {
        let example = if self.is_c() { strangers::FOR_LOOP } else { FOR_LOOP };
        let is_over_an_array = self.is_c() && self.is(":");
        if error.complaint.advice.is_some() && !is_over_an_array {
            error
        } else {
            error.advise(example)
        }
    }

    /// Statements that start as another language's do.
    pub(super) fn refuse_foreign_statement(&self) -> Checked {
        self.refuse_python_opening(false)?;
        let (word, next) = (self.text(), self.ahead(1));
        let advice = match (word, &*next.text) {
            _ if self.role(word).is_some() => return Ok(()),
            ("let" | "var", _) if !self.is_c() && (is_name(next) || &*next.text == "<") => {
                "Declare it with its type, as in `int i = threadIdx.x;` or `__shared__ float tile[64];`."
            }
            ("elif" | "elsif", _) => "Write `else if`.",
            ("loop", "{") => "Write `while (true) { ... }`.",
            _ => return self.refuse_unknown_specifier(),
        };
        Err(fault(self.peek().span, format!("C has no `{word}`")).advise(advice))
    }

    /// As in `shared float tile[64]`.
    pub(super) fn refuse_unknown_specifier(&self) -> Checked {
        let (token, next) = (self.peek(), &*self.ahead(1).text);
        if !is_name(token)
            || self.role(&token.text).is_some()
            || !(TYPE_WORDS.contains(&next) || next == "void")
        {
            return Ok(());
        }
        let error = fault(token.span, format!("C has no `{}`", token.text));
        let bare = token.text.trim_matches('_').to_lowercase();
        let meant = closest(&bare, SPECIFIER_WORDS.map(|word| word.trim_matches('_')));
        Err(match SPECIFIER_WORDS.iter().find(|word| Some(word.trim_matches('_')) == meant) {
            Some(word) if !self.is_c() || !word.starts_with("__") => {
                error.advise(format!("Did you mean `{word}`?"))
            }
            _ => error,
        })
    }

    /// Host code that cannot be read is passed over, but this means that a function ended early.
    pub(super) fn refuse_statement_outside(&self) -> Checked {
        let is_assignment =
            is_name(self.peek()) && ["[", "=", "+=", "++"].contains(&&*self.ahead(1).text);
        if self.previous().text.as_ref() != "}"
            || !(is_assignment || ["if", "for", "while", "return"].contains(&self.text()))
        {
            return Ok(());
        }
        let error = fault(self.peek().span, "this statement is outside any function");
        Err(error
            .also(self.previous().span, "the function ended here")
            .advise("Move that `}` below it."))
    }
}

const FOR_LOOP: &str = "A loop is written `for (int k = 0; k < n; k++) { ... }`.";
