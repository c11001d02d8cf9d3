//! What a verdict calls things. Whoever writes C has not met a GPU, so has heard of no launch.

use crate::kernel::Language;

/// One set of inputs that a draft is run on.
pub(super) fn launch(language: Language) -> &'static str {
    if language == Language::C { "test" } else { "launch" }
}

pub(super) fn launches(language: Language) -> &'static str {
    if language == Language::C { "tests" } else { "launches" }
}

/// To follow a sentence about the launch called `name`.
pub(super) fn launch_note(language: Language, name: &str) -> String {
    format!("({} \"{name}\".)", if language == Language::C { "Test" } else { "Launch" })
}
