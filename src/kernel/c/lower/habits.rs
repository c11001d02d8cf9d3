//! What is good Python and also compiles as C, where it means something else.

use super::Lowering;
use super::operators::is_comparison;
use super::types::{Kind, Type};
use crate::kernel::c::ast::{Body, Expression, ExpressionKind, Statement, StatementKind};
use crate::kernel::c::token::{Checked, Origin, Span, fault};
use crate::kernel::program::{BinaryOperator, UnaryOperator};

impl Lowering<'_> {
    fn is_written_in_c(&self) -> bool {
        self.is_c() && !self.scope.is_library
    }

    /// `v[-1]`, where `v` is known to point at the start of its array.
    pub(super) fn refuse_index_from_the_end(
        &self,
        (base, ty): (&Expression, &Type),
        index: &Expression,
    ) -> Checked {
        let ExpressionKind::Unary(UnaryOperator::Negate, count) = &*index.kind else {
            return Ok(());
        };
        let Some(name) = base.as_path().and_then(|path| path.as_plain()) else { return Ok(()) };
        let is_a_count = matches!(*count.kind, ExpressionKind::Number(_));
        let Some(count) = self.unit.quote(count.span).filter(|it| is_a_count && *it != "0") else {
            return Ok(());
        };
        let is_at_the_start =
            || matches!(ty.kind, Kind::Array(..)) || self.is_fixed_parameter(name);
        if !self.is_written_in_c() || !is_at_the_start() {
            return Ok(());
        }
        let message =
            format!("C does not count from the end, so this is before the start of `{name}`");
        Err(fault(index.span, message)
            .advise(format!("With `n` elements, write `{name}[n - {count}]`.")))
    }

    /// Whether it is a parameter of the entry, which uses it only with an index.
    fn is_fixed_parameter(&self, name: &str) -> bool {
        let [entry] = &self.calls[..] else { return false };
        let Some(function) = entry.instance.declared.declaration.function() else { return false };
        let Body::Device(Ok(code)) = &function.body else { return false };
        let mut pairs = self.unit.preprocessed.tokens[code.tokens.clone()].windows(2);
        function.parameters.iter().any(|it| *it.name == *name)
            && pairs.all(|it| *it[0].text != *name || &*it[1].text == "[")
    }

    /// `x ** y`, which C reads as `x * (*y)`. `span` is of that `*y`.
    pub(super) fn refuse_power(&self, ty: &Type, span: Span) -> Checked {
        let marks = Span { start: span.start.saturating_sub(1), end: span.start + 1, ..span };
        if self.is_written_in_c() && ty.scalar().is_some() && self.unit.quote(marks) == Some("**") {
            let advice = "For a power, write `x * x` or `powf(x, y)`.";
            return Err(fault(marks, "C has no `**`").advise(advice));
        }
        Ok(())
    }

    /// `a < b < c`.
    pub(super) fn warn_of_a_chain(&mut self, operator: BinaryOperator, left: &Expression) {
        use BinaryOperator::{Equal, NotEqual};
        let is_equality = |it| matches!(it, Equal | NotEqual);
        if let ExpressionKind::Binary(first, start, _) = &*left.kind
            && self.is_written_in_c()
            && is_comparison(operator)
            && is_comparison(*first)
            && is_equality(operator) == is_equality(*first)
            && left.span.origin == Origin::Main
            && start.span.start == left.span.start
        {
            self.warn(left.span, |line| {
                format!("Line {line} chains comparisons, so C compares the first one's 0 or 1 with the rest. Write `a < b && b < c`.")
            });
        }
    }

    /// `a, b = b, a;`
    pub(super) fn warn_of_a_tuple(&mut self, first: &Expression) {
        if self.is_written_in_c()
            && matches!(*first.kind, ExpressionKind::Name(_) | ExpressionKind::Subscript(..))
        {
            self.warn(first.span, |line| {
                format!("Line {line} drops the value before its comma, since C has no tuples. Assign one variable at a time.")
            });
        }
    }

    /// Indenting that promises a block, where no braces make one.
    pub(super) fn warn_of_indenting(&mut self, statement: &Statement, next: &Statement) {
        let Some(body) = bare_body(statement).filter(|_| self.is_written_in_c()) else { return };
        let [outer, inner, after] = [statement, body, next].map(|it| self.unit.indent_of(it.span));
        if self.unit.quote(body.span) == Some(";") && matches!(next.kind, StatementKind::Block(_)) {
            if !matches!(statement.kind, StatementKind::If { .. }) && after <= outer {
                self.warn(body.span, |line| {
                    format!(
                        "The `;` on line {line} ends the loop, so what follows it runs only once."
                    )
                });
            }
        } else if outer.is_some() && inner > outer && after == inner {
            let header = self.line(statement.span);
            self.warn(next.span, |line| {
                format!("Line {line} is indented, but is no part of line {header}'s statement. C goes by braces: put `{{ }}` round the lines that belong to it.")
            });
        }
    }
}

/// The last part of an `if` or a loop, if it has no braces.
fn bare_body(statement: &Statement) -> Option<&Statement> {
    let body = match &statement.kind {
        StatementKind::If { then, otherwise, .. } => otherwise.as_ref().unwrap_or(then),
        StatementKind::Loop { body, is_tested_last: false, .. } => body,
        // A `for`, whose block starts where its loop does.
        StatementKind::Block(inside) => {
            return inside
                .last()
                .filter(|it| it.span.start == statement.span.start)
                .and_then(bare_body);
        }
        _ => return None,
    };
    let has_braces = matches!(&body.kind, StatementKind::Block(inside)
        if inside.last().is_none_or(|it| it.span.start != body.span.start));
    (!has_braces).then_some(body)
}
