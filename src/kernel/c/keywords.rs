//! The words of C++ and CUDA, which in C are either names like any other or a mistake.

use super::strangers;
use super::token::{Checked, Kind, Origin, Token, fault};

const OF_CPP: &str = "catch class const_cast delete dynamic_cast explicit friend mutable namespace \
    new noexcept operator private protected public reinterpret_cast static_cast template this throw \
    try typename using virtual __half __nv_bfloat16";
const OF_CUDA: [&str; 6] =
    ["__global__", "__device__", "__host__", "__shared__", "__constant__", "__launch_bounds__"];

/// `text` is the main file's. The preprocessor has turned `and` and the like into their marks.
pub fn read_as_c(tokens: &mut [Token], text: &str) -> Checked {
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
        } else if OF_CUDA.contains(&&*token.text) {
            let (message, advice) = strangers::belongs_in_cuda(&token.text);
            return Err(fault(token.span, message).advise(advice));
        }
    }
    Ok(())
}
