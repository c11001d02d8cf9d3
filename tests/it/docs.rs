//! Reference pages that are made from the code. `UPDATE_DOCS=1 cargo test docs` rewrites them.

use hwtutor::labs::LABS;

const LABS_INTRODUCTION: &str = "# Labs

Run one with `hwtutor lab NAME key=value ...`, or name it in a lesson's `lab` step. Values are written as in TOML; bare
words are strings, and amounts such as `16,384`, `2M` and `40%` are understood. A metric that this host cannot give is
`null` in JSON. A unit of `share` is 0 to 1. This page is made from the labs' declarations by `UPDATE_DOCS=1 cargo test docs`.
";

#[test]
fn the_lab_reference_matches_the_code() {
    let page: String =
        LABS.iter().fold(LABS_INTRODUCTION.to_owned(), |page, lab| page + "\n" + &lab.reference());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/labs.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(stored == page, "docs/labs.md is out of date; run `UPDATE_DOCS=1 cargo test docs`");
}
