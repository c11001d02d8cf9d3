//! `hwtutor lesson schema`.

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::cli::{Finding, Options};
use crate::course::schema;

#[derive(Args)]
pub struct Arguments {
    /// The kind of file to describe
    #[arg(value_enum, default_value = "lesson")]
    file: File,
}

#[derive(Clone, Copy, ValueEnum)]
enum File {
    Lesson,
    Course,
    Glossary,
}

pub fn run(options: &Options, arguments: &Arguments) -> Result<Finding> {
    let schema = match arguments.file {
        File::Lesson => schema::lesson(),
        File::Course => schema::course(),
        File::Glossary => schema::glossary(),
    };
    options.output().verbatim(&format!("{schema:#}\n"))?;
    Ok(Finding::Fine)
}
