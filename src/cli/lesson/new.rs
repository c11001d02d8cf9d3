//! `hwtutor lesson new`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::files::{course_id, shell_word, write_new};
use crate::cli::{Finding, Options};
use crate::course::{Course, id_from, title_from};
use crate::text::Line;

const LESSON: &str = include_str!("new_lesson.toml");
const CPU_STEP: &str = include_str!("new_cpu_step.toml");
const GPU_STEP: &str = include_str!("new_gpu_step.toml");
const COURSE: &str = include_str!("new_course.toml");
/// The files of a course folder that are not lessons.
const RESERVED: &[&str] = &["course", "chips", "glossary"];

#[derive(Args)]
pub struct Arguments {
    /// The course folder, which is made if need be, and the lesson's name
    #[arg(value_name = "DIR/NAME")]
    path: PathBuf,
    /// Also write a course.toml, for parts and tracks
    #[arg(long)]
    with_course: bool,
    /// What its exercise is for: a function in C, or a kernel in WGSL
    #[arg(long, value_parser = ["cpu", "gpu"], default_value = "gpu")]
    chip: String,
}

pub fn run(
    options: &Options,
    Arguments { path, with_course, chip }: &Arguments,
) -> Result<Finding> {
    let (folder, id) = folder_and_id(path)?;
    let fill = |template: &str| {
        template.replace("LESSON_ID", &id).replace("LESSON_TITLE", &title_from(&id))
    };
    let exercise = if chip == "cpu" { CPU_STEP } else { GPU_STEP };
    let mut files = vec![(format!("{id}.toml"), format!("{}\n{exercise}", fill(LESSON)))];
    if *with_course {
        let course = course_id(folder)?;
        let text = fill(COURSE)
            .replace("COURSE_ID", &course)
            .replace("COURSE_TITLE", &title_from(&course));
        files.push(("course.toml".to_owned(), text));
    }
    let names = write_new(folder, &files)?;
    if options.json {
        options.output().json(&json!({ "id": id, "files": names }))?;
    } else {
        let folder = shell_word(&folder.to_string_lossy());
        let lines = [
            format!("Wrote {}.", names.join(" and ")),
            format!("  Take it:   hwtutor --course {folder} open {id}"),
            format!("  Edit it:   hwtutor lesson preview {}", shell_word(&names[0])),
            format!("  Check it:  hwtutor lesson check {folder}"),
        ];
        options.output().lines(&lines.map(Line::from))?;
    }
    Ok(Finding::Fine)
}

fn folder_and_id(path: &Path) -> Result<(&Path, String)> {
    let shown = path.to_string_lossy();
    let has_extension = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    let name = if has_extension { path.file_stem() } else { path.file_name() };
    let name = name.unwrap_or_default().to_string_lossy();
    ensure!(
        name.contains(char::is_alphanumeric) && !shown.ends_with(std::path::is_separator),
        "`{shown}` does not end in a lesson's name; write something like my-course/my-topic"
    );
    let id = id_from(&name);
    ensure!(!RESERVED.contains(&id.as_str()), "{id}.toml is never a lesson; choose another name");
    ensure!(
        Course::builtin().course.find(&id).is_err(),
        "the built-in course already has a lesson called `{id}`; choose another name"
    );
    Ok((path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new(".")), id))
}
