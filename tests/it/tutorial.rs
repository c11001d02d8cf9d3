//! Follows docs/authoring.md from top to bottom, as an instructor would.
//!
//! A fenced block that names a file is added to that file in `my-course`, and the lines of an `sh`
//! block are run.

use std::collections::HashMap;

use crate::support::{Learner, text};

const PAGE: &str = include_str!("../../docs/authoring.md");

#[test]
fn every_example_and_command_works_in_its_turn() {
    let author = Learner::new();
    let mut files: HashMap<&str, String> = HashMap::new();
    let mut commands = 0;
    for block in PAGE.split("\n```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if info.trim() == "sh" {
            commands += body.lines().map(|line| run(&author, line)).count();
            continue;
        }
        let (_, name) = info.trim().split_once(' ').expect("an example must name its file");
        let file = files.entry(name).or_default();
        *file += &format!("{body}\n");
        author.write(&format!("my-course/{name}"), file);
        // The preview is open, so no example may leave the lesson broken.
        let listed = author.run(&["--course", "my-course", "list"]);
        assert_eq!(text(&listed.stderr), "", "after adding:\n{body}");
    }
    assert_eq!(commands, PAGE.lines().filter(|line| line.starts_with("hwtutor ")).count());
    let read = |name: &str| std::fs::read_to_string(author.home.path().join(name)).unwrap();
    assert!(
        read("handout.md").contains("splits a warp") && !read("handout.md").contains("max(a[i]")
    );
    assert!(read("answers.md").contains("max(a[i], 0.0)"));
}

fn run(author: &Learner, line: &str) {
    let (command, file) = line.split_once(" > ").map_or((line, None), |(a, b)| (a, Some(b)));
    let words: Vec<&str> = command.split_whitespace().skip(1).collect();
    if ["preview", "open", "--track"].iter().any(|word| words.contains(word)) {
        let home = author.home.path().to_str().unwrap();
        let whole = |word: &&str| word.replace("my-course", &format!("{home}/my-course"));
        let words: Vec<String> = words.iter().map(whole).collect();
        let mut session = author.open(&words.iter().map(String::as_str).collect::<Vec<_>>());
        session.wait_for("What a wrong guess costs");
        session.send("q");
        return assert!(session.wait_for_exit().success(), "{line}");
    }
    let output = author.run(&[&["--adapter", "none"], &words[..]].concat());
    let said = text(&output.stdout) + &text(&output.stderr);
    assert!(output.status.success(), "{line}: {said}");
    assert!(
        !words.contains(&"check") || said.contains("no problems, no warnings"),
        "{line}: {said}"
    );
    if let Some(file) = file {
        author.write(file.trim(), output.stdout);
    }
}

#[test]
fn check_runs_an_experiment_even_when_it_has_no_goal() {
    let author = Learner::new();
    let path = author.write(
        "mine.toml",
        "format = 1\nid = 'mine'\ntitle = 'Mine'\nminutes = 5\n[[step]]\nid = 'try'\nkind = 'lab'\n\
         lab = 'experiment'\ntext = 'Run it.'\nparams = { source = 'fn main( {}' }\n",
    );
    let output = author.run(&["lesson", "check", &path]);
    let said = text(&output.stdout);
    assert!(output.status.code() == Some(1) && said.contains("cannot run"), "{said}");
}
