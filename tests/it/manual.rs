//! `hwtutor completions` and `hwtutor man`.

use crate::support::{Learner, text};

fn printed(arguments: &[&str]) -> String {
    let output = Learner::new().run(arguments);
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout)
}

#[test]
fn every_shell_is_offered_the_listed_commands_only() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = printed(&["completions", shell]);
        assert!(["doctor", "preview", "plain"].iter().all(|word| script.contains(word)), "{shell}");
        assert!(!script.contains("keeper"), "{shell}");
    }
    assert!(Learner::new().refusal(&["completions", "csh"]).contains("bash"));
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_and_options() {
    let learner = Learner::new();
    let script = learner.write("hwtutor.bash", printed(&["completions", "bash"]));
    let trial = r#". "$0"; COMP_WORDS=(hwtutor "$1" "$2"); COMP_CWORD=2
                   _hwtutor hwtutor "$2" "$1"; echo "${COMPREPLY[@]}""#;
    for (words, expected) in [(["lesson", "pre"], "preview\n"), (["open", "--pl"], "--plain\n")] {
        let output =
            std::process::Command::new("bash").args(["-c", trial, &script]).args(words).output();
        assert_eq!(text(&output.unwrap().stdout), expected);
    }
}

#[test]
fn the_manual_page_has_every_command_that_help_lists() {
    let (page, help) = (printed(&["man"]), printed(&["--help"]));
    let listing = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let entries = listing.lines().filter(|line| !line.starts_with("   "));
    let names: Vec<&str> = entries.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"man"), "{help}");
    for name in names.into_iter().filter(|name| *name != "help") {
        assert!(page.contains(&format!(".SS \"hwtutor {name}")), "{name}");
    }
    for part in [".TH hwtutor 1", r"\-\-plain", r"\-\-mutants", "hwtutor progress import"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("hwtutor keeper"));
}
