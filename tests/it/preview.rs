//! `hwtutor lesson preview`, with the files changing underneath it.

use crate::support::Learner;

fn lesson(steps: &[(&str, &str)]) -> String {
    let step = |(id, text): &(&str, &str)| {
        format!("[[step]]\nid = \"{id}\"\nkind = \"read\"\ntext = \"{text}\"\n")
    };
    let steps: String = steps.iter().map(step).collect();
    format!("format = 1\nid = \"mine\"\ntitle = \"Mine\"\nminutes = 5\n{steps}")
}

#[test]
fn each_save_shows_on_the_same_step_and_an_error_clears_when_fixed() {
    let author = Learner::new();
    let save = |text: &str| author.write("my course/draft.toml", text);
    let path = save(&lesson(&[("one", "First words"), ("two", "Second words")]));
    author.write("my course/other.toml", "broken, and not the one being previewed");
    let mut session = author.open(&["lesson", "preview", &path]);
    session.wait_for("First words");
    session.send("\r");
    session.wait_for("Second words");

    let longer = lesson(&[("new", "Opening"), ("one", "First words"), ("two", "Better words")]);
    save(&longer);
    session.wait_for("Better words");
    session.wait_for("3/3");

    save(&longer.replace("minutes", "minuets"));
    session.wait_for("Did you mean `minutes`?");
    assert!(session.screen().contains("draft.toml:4"), "{}", session.screen());
    save(&longer.replace("Better", "Mended"));
    session.wait_for("Mended words");

    save(&lesson(&[("new", "Opening"), ("one", "Now the last")]).replace("\"mine\"", "\"ours\""));
    session.wait_for("Now the last");
    session.send("q");
    assert!(session.wait_for_exit().success() && session.is_restored());
    assert!(!std::path::Path::new(&author.data_dir()).exists());
}

#[test]
fn a_folder_that_starts_broken_opens_at_the_named_step_once_mended() {
    let author = Learner::new();
    let sound = lesson(&[("one", "First words"), ("two", "Second words")]);
    let path = author.write("course/mine.toml", sound.replace("\"read\"", "\"raed\""));
    let mut session =
        author.open(&["lesson", "preview", path.trim_end_matches("mine.toml"), "two"]);
    session.wait_for("2 problems");
    author.write("course/mine.toml", &sound);
    session.wait_for("Second words");

    std::fs::remove_file(&path).unwrap();
    session.wait_for("no .toml files");
    session.send("\x1b");
    session.wait_for("Second words");
}

#[test]
fn a_missing_file_or_terminal_is_refused() {
    let author = Learner::new();
    assert!(author.refusal(&["lesson", "preview", "nowhere.toml"]).contains("nowhere.toml"));
    assert!(author.refusal(&["lesson", "preview", "."]).contains("needs a terminal"));
}
