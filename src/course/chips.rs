//! An instructor's `chips.toml`.

use std::sync::Arc;

use super::problem::{File, Location, Problem};
use crate::model::chips::{Chips, Mistake};

/// The built-in chips with the sound ones of `file` added.
pub(super) fn read(file: &Arc<File>) -> (Chips, Vec<Problem>) {
    let (chips, mistakes) = Chips::built_in().clone().with_file(&file.text);
    let locate = |Mistake { span, message, advice }| {
        Location { file: file.clone(), span }.problem(&message, &advice)
    };
    (chips, mistakes.into_iter().map(locate).collect())
}
