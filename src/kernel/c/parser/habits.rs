//! What to say when a C file slips into Python's grammar.

use super::paths::is_name;
use super::{Dialect, Parser};
use crate::kernel::c::ast::{Function, TypeSyntax};
use crate::kernel::c::strangers::{self, FOR_LOOP};
use crate::kernel::c::token::{Checked, Fault, Origin, Span, fault};

const FUNCTION: &str =
    "A function starts with types, as in `float total(float* v, int n) { ... }`.";

impl Parser<'_> {
    pub(super) fn is_c(&self) -> bool {
        self.dialect == Dialect::C
    }

    /// The habit that explains why `wanted` is not the next token, if one does.
    pub(super) fn python_habit(&self, wanted: &str) -> Option<Box<Fault>> {
        if !self.is_c() {
            return None;
        }
        let (previous, next) = (self.previous(), self.peek());
        if let Some(error) = self.floor_division() {
            return Some(error);
        }
        for token in [previous, next] {
            if ["and", "or", "not", "pass", "import"].contains(&&*token.text)
                && self.role(&token.text).is_none()
                && let Some((message, advice)) = strangers::explain_in_c(&token.text)
            {
                return Some(fault(token.span, message).advise(advice));
            }
        }
        let (message, advice) = match (wanted, &*previous.text, &*next.text) {
            ("(", "for", _) => ("a `for` in C has three parts in brackets", FOR_LOOP),
            (_, _, "in") | (_, "in", "range") => ("C has no `in`", FOR_LOOP),
            (_, _, "is") => ("C has no `is`", "Compare with `==` or `!=`."),
            ("a value" | "{", ")" | "else", ":") => {
                ("a block in C does not start with `:`", "Put it in braces: `{ ... }`.")
            }
            ("]" | "a value", _, ":") if self.is_in_a_subscript() => {
                ("C has no slices", "Loop over the indices that you want, one element at a time.")
            }
            (_, _, "if") if wanted != "(" && !self.is_on_a_new_line() && self.is_an_inline_if() => {
                ("`if` cannot stand inside a value", "Write `test ? if_true : if_false`.")
            }
            ("a value", _, "[") => (
                "C has no lists in square brackets",
                "An array is declared with its values in braces: `int a[3] = {1, 2, 3};`.",
            ),
            ("a value", _, "int" | "float" | "double" | "bool") if &*self.ahead(1).text == "(" => {
                ("a type is not a function in C", "Put the type in brackets, as in `(float)i`.")
            }
            _ => return None,
        };
        Some(fault(next.span, message).advise(advice))
    }

    /// As in `n // 2;`, where the rest of the line has become a comment.
    fn floor_division(&self) -> Option<Box<Fault>> {
        let previous = self.previous();
        let after = self.source.get(previous.span.end as usize..)?.lines().next()?;
        let hidden = after.trim().strip_prefix("//")?.trim();
        let is_code = hidden.ends_with([';', '{']) || hidden.parse::<u32>().is_ok();
        if !is_code
            || previous.span.origin != Origin::Main
            || [";", "{", "}"].contains(&&*previous.text)
        {
            return None;
        }
        let start = previous.span.end + after.find("//")? as u32;
        let span = Span { start, end: start + 2, ..previous.span };
        let error = fault(span, "in C, `//` starts a comment, which hides the rest of this line");
        Some(error.advise("Write `/`. Between two whole numbers it drops the remainder."))
    }

    fn is_in_a_subscript(&self) -> bool {
        let earlier = self.tokens[..self.at.token].iter().rev().take(16);
        earlier.map(|it| &*it.text).find(|it| ["[", "]", ";"].contains(it)) == Some("[")
    }

    /// Whether an `else` comes before the statement ends.
    fn is_an_inline_if(&self) -> bool {
        let later = self.tokens[self.at.token..].iter().take(32);
        later.map(|it| &*it.text).find(|it| ["else", ";", "{"].contains(it)) == Some("else")
    }

    /// Before a declaration outside any function, or a statement.
    pub(super) fn refuse_python_opening(&self, is_outside: bool) -> Checked {
        let (token, next) = (self.peek(), self.ahead(1));
        if !self.is_c() || self.role(&token.text).is_some() {
            return Ok(());
        }
        let (message, advice) = match (&*token.text, &*next.text) {
            ("def", _) if is_name(next) => ("C has no `def`".to_owned(), FUNCTION),
            ("import" | "from", _) if is_name(next) => (
                "C has no `import`".to_owned(),
                "The usual functions, such as `sqrtf` and `printf`, are here without it.",
            ),
            ("let" | "var", _) if is_name(next) => (
                format!("C has no `{}`", token.text),
                "Declare it with its type, as in `float total = 0.0f;`.",
            ),
            ("\"\"", text) if text.starts_with('"') => (
                "C has no docstrings".to_owned(),
                "A comment starts with `//`, or stands between `/*` and `*/`.",
            ),
            _ if !is_outside => return Ok(()),
            ("for" | "while" | "if" | "return", _) => {
                ("this statement is outside any function".to_owned(), FUNCTION)
            }
            (name, "(") if is_name(token) => (format!("`{name}` has no type before it"), FUNCTION),
            (name, "=") if is_name(token) => (
                format!("`{name}` has no type before it"),
                "Declare it with one, as in `int n = 64;`.",
            ),
            _ => return Ok(()),
        };
        Err(fault(token.span, message).advise(advice))
    }

    /// As in `float total(v, n)`.
    pub(super) fn refuse_bare_parameters(&self, function: &Function) -> Checked {
        for parameter in function.parameters.iter().filter(|it| it.name.is_empty() && self.is_c()) {
            if let TypeSyntax::Named(path) = &parameter.ty
                && let Some(name) = path.as_plain().filter(|name| self.role(name).is_none())
            {
                let error = fault(path.span, format!("the parameter `{name}` has no type"));
                return Err(error.advise(FUNCTION));
            }
        }
        Ok(())
    }
}
