//! A folder uses only folders on lower rows of the table in `docs/architecture.md`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::source::{self, ROOT};
use super::tokens::first_word;

/// Crates that only one folder may name.
const OWNERS: [(&str, &str); 4] =
    [("ratatui", "ui"), ("crossterm", "ui"), ("wgpu", "gpu"), ("wasmtime", "cpu")];

/// Each module's row in the table of folders, from the top.
fn rows() -> BTreeMap<String, usize> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Folder")).skip(2);
    let mut rows = BTreeMap::new();
    for (row, line) in table.take_while(|line| line.starts_with('|')).enumerate() {
        for name in line.split('|').nth(1).unwrap().split(',') {
            rows.insert(first_word(name.trim_start_matches([' ', '`'])).to_owned(), row);
        }
    }
    rows
}

/// What a line of `module` does against the rules.
fn breaches(rows: &BTreeMap<String, usize>, module: &str, line: &str) -> Vec<String> {
    let mut found = Vec::new();
    if line.trim_start().starts_with("//") {
        return found;
    }
    for used in line.split("crate::").skip(1).map(first_word) {
        if used.is_empty() {
            found.push("give each folder its own `use` line, so that it can be checked".to_owned());
        } else if used != module && rows.get(used).is_some_and(|row| *row <= rows[module]) {
            found.push(format!("`{used}` is not on a lower row"));
        }
    }
    for (name, owner) in OWNERS {
        if module != owner && line.contains(&format!("{name}::")) {
            found.push(format!("only `{owner}` names {name}"));
        }
    }
    found
}

#[test]
fn folders_use_only_lower_rows() {
    let rows = rows();
    let (mut unseen, mut found) = (rows.clone(), Vec::new());
    for (name, text) in source::read() {
        let module = first_word(&name);
        if ["lib", "main"].contains(&module) {
            continue;
        }
        assert!(rows.contains_key(module), "docs/architecture.md has no row for `{module}`");
        unseen.remove(module);
        for (line, number) in text.lines().zip(1..) {
            let breaches = breaches(&rows, module, line).into_iter();
            found.extend(breaches.map(|breach| format!("src/{name}:{number}: {breach}")));
        }
    }
    assert!(unseen.is_empty(), "docs/architecture.md lists what src/ lacks: {unseen:?}");
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn a_breach_is_noticed() {
    let rows = rows();
    let count = |line| breaches(&rows, "sim", line).len();
    assert_eq!(count("use crate::sim::warp; use crate::text::Line;"), 0);
    for line in ["crate::labs::find", "use crate::gpu::Job;", "use crate::{ui};", "wgpu::Device"] {
        assert_eq!(count(line), 1, "{line}");
    }
}
