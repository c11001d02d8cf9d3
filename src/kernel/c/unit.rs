//! One source, preprocessed and parsed.

use indexmap::IndexSet;

use super::ast::{Declaration, DeclarationKind, Expression};
use super::parser::{Dialect, Parsed, parse, parse_expression};
use super::preprocessor::{Preprocessed, expand, preprocess};
use super::token::{Checked, Fault, Origin, Span, Token};
use super::{keywords, library};
use crate::kernel::{Invalid, Language, Source};

pub struct Unit {
    source: Source,
    line_starts: Vec<usize>,
    pub(super) preprocessed: Preprocessed,
    pub(super) parsed: Parsed,
}

impl Unit {
    pub fn read(source: &Source) -> Result<Unit, Invalid> {
        let Source { language, text, defines, headers } = source;
        let refuse = |fault: Box<Fault>| explain(source, *fault);
        let mut preprocessed =
            preprocess(text, defines, headers, library::macros(*language)).map_err(refuse)?;
        let dialect = if *language == Language::C { Dialect::C } else { Dialect::Cuda };
        if dialect == Dialect::C {
            keywords::read_as_c(&mut preprocessed.tokens, text).map_err(refuse)?;
        }
        let known = |name: &str| library::roles(*language, name);
        let parsed = parse(text, &preprocessed, &known, dialect).map_err(refuse)?;
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let unit = Unit { source: source.clone(), line_starts, preprocessed, parsed };
        // C has no host code to pass over.
        match unit.first_unreadable().filter(|_| dialect == Dialect::C) {
            Some(fault) => Err(refuse(fault)),
            None => Ok(unit),
        }
    }

    pub fn language(&self) -> Language {
        self.source.language
    }

    /// In any namespace.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Declaration> + use<'_> {
        self.parsed.named(name)
    }

    /// Why a declaration that has this word in it could not be read, if one could not.
    pub(super) fn unreadable(&self, word: &str) -> Option<Box<Fault>> {
        unreadable_among(self.named(""), word)
    }

    /// The functions that a launch may name, each once.
    pub fn kernel_names(&self) -> Vec<&str> {
        let is_kernel = |it: &&Declaration| it.function().is_some_and(|it| it.specifiers.is_kernel);
        let names: IndexSet<&str> = match self.language() {
            Language::C => self.functions().map(|(it, _)| &*it.name).collect(),
            _ => self.parsed.declarations.iter().filter(is_kernel).map(|it| &*it.name).collect(),
        };
        names.into_iter().collect()
    }

    /// Those among which a launch that names none has to choose.
    pub fn likely_entries(&self) -> Vec<&str> {
        if self.language() == Language::C {
            self.outermost_functions()
        } else {
            self.kernel_names()
        }
    }

    /// `kernel` may have template arguments.
    pub fn parameter_names(&self, kernel: &str) -> Vec<&str> {
        let name = kernel.split('<').next().unwrap_or(kernel);
        let name = name.rsplit("::").next().unwrap_or(name).trim();
        let functions = self.named(name).filter_map(Declaration::function);
        let parameters = functions.flat_map(|function| &function.parameters);
        parameters.map(|it| &*it.name).filter(|name| !name.is_empty()).collect()
    }

    pub(super) fn line_of(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&at| at <= span.start as usize)
    }

    /// The blank space before it, if it starts a line of the main file.
    pub(super) fn indent_of(&self, span: Span) -> Option<usize> {
        let line_start = self.line_starts[self.line_of(span) - 1];
        let before = self.source.text.get(line_start..span.start as usize)?;
        let is_blank =
            span.origin == Origin::Main && before.bytes().all(|it| it.is_ascii_whitespace());
        is_blank.then(|| before.bytes().map(|it| if it == b'\t' { 4 } else { 1 }).sum())
    }

    /// The next in the main file that is not blank.
    pub(super) fn letter_after(&self, span: Span) -> Option<char> {
        self.source.text.get(span.end as usize..)?.trim_start().chars().next()
    }

    pub(super) fn last_line(&self) -> usize {
        self.line_starts.len()
    }

    /// As the main file has it, if it is short and all there.
    pub(super) fn quote(&self, span: Span) -> Option<&str> {
        let text = self.source.text.get(span.range()).filter(|_| span.origin == Origin::Main)?;
        (text.len() <= 40 && !text.contains('\n')).then_some(text)
    }

    /// Reads the text of an option, which may use the source's macros.
    pub(super) fn expression(&self, text: &str) -> Checked<Expression> {
        self.expression_of(&expand(text, &self.preprocessed.macros)?)
    }

    pub(super) fn expression_of(&self, tokens: &[Token]) -> Checked<Expression> {
        parse_expression(tokens, &|name| {
            [vec![&self.parsed.roles], library::roles(self.language(), name)].concat()
        })
    }

    pub(super) fn explain(&self, fault: Fault) -> Invalid {
        explain(&self.source, fault)
    }
}

pub(super) fn unreadable_among<'a>(
    declarations: impl IntoIterator<Item = &'a Declaration>,
    word: &str,
) -> Option<Box<Fault>> {
    declarations.into_iter().find_map(|declaration| match &declaration.kind {
        DeclarationKind::Unreadable(fault, words) if words.iter().any(|it| **it == *word) => {
            Some(fault.clone())
        }
        _ => None,
    })
}

fn explain(source: &Source, Fault { mut complaint, origin }: Fault) -> Invalid {
    match origin {
        Origin::Main => {}
        Origin::Macro => complaint = complaint.labelled("in what this macro gives"),
        Origin::Header { index, line } => {
            let header = source.headers.get(usize::from(index)).map_or("", |(name, _)| name);
            complaint.message = format!("in `{header}`, line {line}: {}", complaint.message);
        }
        Origin::Library => {
            return Invalid::new(complaint.message, None).with_advice(complaint.advice);
        }
    }
    Invalid::quoting(&source.text, complaint)
}

impl std::fmt::Debug for Unit {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Unit").field(&self.source).finish()
    }
}
