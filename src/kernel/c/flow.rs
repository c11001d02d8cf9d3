//! Whether a function can reach its closing brace.

use super::ast::{Code, Expression, ExpressionKind, Statement, StatementKind};
use super::literals::Number;

impl Code {
    /// Any condition may go either way, except a loop's that is written as always true.
    pub fn can_run_off_its_end(&self) -> bool {
        self.statements.iter().all(can_finish)
    }
}

fn can_finish(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Return(_) | StatementKind::Break | StatementKind::Continue => false,
        StatementKind::Block(inside) => inside.iter().all(can_finish),
        StatementKind::If { then, otherwise: Some(otherwise), .. } => {
            can_finish(then) || can_finish(otherwise)
        }
        StatementKind::Loop { test, body, .. } if test.as_ref().is_none_or(is_always_true) => {
            has_a_break(body)
        }
        StatementKind::Switch(_, cases) => {
            let has_default = cases.iter().any(|case| case.labels.iter().any(Option::is_none));
            !has_default
                || cases.iter().flat_map(|case| &case.body).any(has_a_break)
                || cases.last().is_none_or(|last| last.body.iter().all(can_finish))
        }
        _ => true,
    }
}

/// Other than in a loop or a `switch` of its own.
fn has_a_break(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Break => true,
        StatementKind::Block(inside) => inside.iter().any(has_a_break),
        StatementKind::If { then, otherwise, .. } => {
            has_a_break(then) || otherwise.as_deref().is_some_and(has_a_break)
        }
        _ => false,
    }
}

fn is_always_true(test: &Expression) -> bool {
    matches!(
        *test.kind,
        ExpressionKind::Bool(true) | ExpressionKind::Number(Number::Integer { value: 1.., .. })
    )
}
