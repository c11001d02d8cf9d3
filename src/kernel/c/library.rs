//! The built-in headers. Reading them all would take longer than a small launch, so each is read
//! when one of its names is first looked up.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::ast::Declaration;
use super::parser::{Dialect, Known, Parsed, Roles, parse};
use super::preprocessor::{Macros, preprocess_library};

/// Each may use the types and templates of those before it.
const HEADERS: [&str; 8] = [
    include_str!("include/indices.cuh"),
    include_str!("include/core.cuh"),
    include_str!("include/vectors.cuh"),
    include_str!("include/math.cuh"),
    include_str!("include/halves.cuh"),
    include_str!("include/threads.cuh"),
    include_str!("include/std.cuh"),
    include_str!("include/groups.cuh"),
];

/// A line of names for each header. A test writes it.
const INDEX: &str = include_str!("include/index.txt");
const TESTED: &str = "a test reads the built-in headers";

pub static MACROS: LazyLock<Macros> = LazyLock::new(|| {
    preprocess_library(include_str!("include/macros.cuh"), &Macros::default()).expect(TESTED).macros
});

/// For each name, a bit for each header that has it.
static HOMES: LazyLock<HashMap<&str, u32>> = LazyLock::new(|| {
    let mut homes = HashMap::with_capacity(1024);
    for (header, line) in INDEX.lines().enumerate() {
        for name in line.split(' ') {
            *homes.entry(name).or_default() |= 1 << header;
        }
    }
    homes
});

fn header<'a>(index: usize) -> &'a Parsed {
    static PARSED: [OnceLock<Parsed>; HEADERS.len()] = [const { OnceLock::new() }; _];
    PARSED[index]
        .get_or_init(|| read(index, &|name| Vec::from_iter(homes(name, index).map(|it| &it.roles))))
}

fn read(index: usize, known: Known) -> Parsed {
    let preprocessed = preprocess_library(HEADERS[index], &MACROS).expect(TESTED);
    parse("", &preprocessed, &|name| known(name), Dialect::Library).expect(TESTED)
}

/// Those of the first `count` headers that have this name.
fn homes<'a>(name: &str, count: usize) -> impl Iterator<Item = &'a Parsed> + use<'a> {
    let bits = HOMES.get(name).copied().unwrap_or(0);
    (0..count).filter(move |index| bits >> index & 1 == 1).map(header)
}

/// In any namespace.
pub fn named<'a>(name: &str) -> impl Iterator<Item = &'a Declaration> {
    homes(name, HEADERS.len()).flat_map(move |header| header.named(name))
}

/// Those of the headers that have this name.
pub fn roles<'a>(name: &str) -> Vec<&'a Roles> {
    homes(name, HEADERS.len()).map(|header| &header.roles).collect()
}

pub fn declarations<'a>() -> impl Iterator<Item = &'a Declaration> {
    (0..HEADERS.len()).flat_map(|index| header(index).declarations.iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `UPDATE_DOCS=1 cargo test --lib the_index_lists` writes it anew.
    #[test]
    fn the_index_lists_the_names_of_each_header() {
        let mut headers: Vec<Parsed> = Vec::new();
        for index in 0..HEADERS.len() {
            let header = read(index, &|_| headers.iter().map(|it| &it.roles).collect());
            headers.push(header);
        }
        let index: String =
            headers.iter().map(|header| header.roles.names().join(" ") + "\n").collect();
        if std::env::var_os("UPDATE_DOCS").is_some() {
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/kernel/c/include/index.txt");
            std::fs::write(path, &index).unwrap();
        }
        assert_eq!(index, INDEX);
    }
}
