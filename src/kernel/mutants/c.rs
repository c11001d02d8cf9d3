//! The slips that belong to a function for a CPU, whose work is all in its own loops.

use super::slips::{Edit, semicolon};
use crate::kernel::token_tree::TokenTree;

/// A loop that never runs, as when the elements after the last whole vector or tile are forgotten.
pub fn drop_loop(code: &TokenTree, at: usize) -> Edit {
    code.reads(at, &["for", "("]).then_some(())?;
    let start = semicolon(code, at)? + 1;
    let condition = start..semicolon(code, start)?;
    (!condition.is_empty()).then(|| (code.span_of(&condition), "0".to_owned()))
}

/// A loop that counts from 1.
pub fn skip_first(code: &TokenTree, at: usize) -> Edit {
    code.reads(at, &["for", "("]).then_some(())?;
    let end = semicolon(code, at)?;
    code.reads(end - 2, &["=", "0"]).then(|| (code.span(end - 1), "1".to_owned()))
}
