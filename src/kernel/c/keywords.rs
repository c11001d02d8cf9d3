//! The words that C++ keeps for itself, which in C are names like any other.

use super::token::{Kind, Origin, Token};

const OF_CPP: &str = "catch class const_cast delete dynamic_cast explicit friend mutable namespace \
    new noexcept operator private protected public reinterpret_cast static_cast template this throw \
    try typename using virtual";

/// `text` is the main file's. The preprocessor has turned `and` and the like into their marks.
pub fn free_for_c(tokens: &mut [Token], text: &str) {
    let has_words_for_marks = text.contains("<iso646.h>");
    for token in tokens {
        let written = text.get(token.span.range()).unwrap_or_default();
        let is_a_word_for_a_mark = token.kind == Kind::Punctuation
            && token.span.origin == Origin::Main
            && written.starts_with(char::is_alphabetic);
        if is_a_word_for_a_mark && !has_words_for_marks {
            (token.kind, token.text) = (Kind::Name, written.into());
        } else if token.kind == Kind::Word && OF_CPP.split(' ').any(|word| word == &*token.text) {
            token.kind = Kind::Name;
        }
    }
}
