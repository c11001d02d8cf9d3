//! An instructor's chips, from the course folder to a lab.

use crate::support::{Learner, text};

const CHIPS: &str = r#"format = 1
sources.notes = { title = "Class notes" }
[[chip]]
id = "small"
name = "Small GPU"
like = "h100"
figures = [{ sources = ["notes"], max_warps_per_sm = 16 }]
"#;

#[test]
fn an_added_chip_reaches_a_lab_and_a_mistake_names_its_line() {
    let learner = Learner::new();
    learner.write("class/chips.toml", CHIPS);
    let lab = ["--course", "class", "lab", "occupancy", "chip=small"];
    assert_eq!(learner.json(&lab)["metrics"]["active_warps"], 16);
    assert!(learner.run(&["--course", "class", "list"]).status.success());
    assert!(learner.refusal(&lab[2..]).contains("no chip is called `small`"));
    assert!(learner.refusal(&["lab", "sizing", "chip=h200"]).contains("h100, a100, rtx4090"));
    assert!(learner.refusal(&["lab", "occupancy", "chip=tpu-v4"]).contains("no SMs"));

    learner.write("class/chips.toml", CHIPS.replace("h100", "h10"));
    let complaint = text(&learner.run(&["--course", "class", "list"]).stderr);
    assert!(complaint.contains("chips.toml:6") && complaint.contains("`h100`?"), "{complaint}");
}
