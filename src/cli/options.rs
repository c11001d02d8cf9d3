//! The options that every command takes, and what is made from them.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};

use super::output::Output;
use super::terminal::is_dumb;
use crate::course::{Course, Loaded};
use crate::kernel::Language;
use crate::labs::Setup;
use crate::model::chips::Chips;
use crate::progress::{Settings, default_data_dir};
use crate::ui::Theme;
use crate::worker::{Workers, own_program};

#[derive(Args, Clone)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Add this folder's lessons and chips to the built-in course
    #[arg(long, global = true, value_name = "DIR")]
    pub course: Option<PathBuf>,
    /// Keep progress here instead of in the XDG data directory
    #[arg(long, global = true, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Follow this track through the course
    #[arg(long, global = true, value_name = "ID")]
    pub track: Option<String>,
    /// Show and write kernels in this language; the tutor remembers it
    #[arg(long, global = true, value_name = "LANGUAGE", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Language::FOR_GPU.map(Language::id)).map(language))]
    pub language: Option<Language>,
    /// Use the adapter with this in its name, or `none`
    #[arg(long, global = true, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Take turns at measured labs, in the queue that listens on this socket
    #[arg(long, global = true, value_name = "SOCKET", env = "HWTUTOR_QUEUE")]
    #[arg(value_parser = OsStringValueParser::new().map(PathBuf::from))]
    pub queue: Option<PathBuf>,
    /// Join the class that uses this folder; its instructor will see your work
    #[arg(long, global = true, value_name = "DIR", env = "HWTUTOR_CLASS")]
    pub class: Option<PathBuf>,
    /// Draw with ASCII characters only
    #[arg(long, global = true)]
    pub ascii: bool,
    /// Run the tutor line by line, for screen readers, dumb terminals and pipes
    #[arg(long, global = true)]
    pub plain: bool,
    /// Report as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

fn language(id: String) -> Language {
    Language::of_id(&id.to_lowercase()).unwrap_or_default()
}

impl Options {
    pub fn theme(&self) -> Theme {
        Theme::detect(self.ascii, |name| std::env::var(name).ok())
    }

    pub fn is_plain(&self) -> bool {
        self.plain || is_dumb()
    }

    pub fn output(&self) -> Output {
        Output::new(self.theme().glyphs)
    }

    pub fn setup(&self, course: Option<&Course>) -> Setup {
        Setup { adapter: self.adapter.clone(), chips: course.and_then(|it| it.chips.clone()) }
    }

    /// For a command that needs no lessons, so that a course is read only if it may add chips.
    pub fn load_setup(&self) -> Result<Setup> {
        if self.course.is_none() {
            return Ok(self.setup(None));
        }
        Ok(self.setup(Some(&self.load_course()?.0)))
    }

    pub fn workers(&self) -> Result<Workers> {
        Ok(Workers { queue: self.queue.clone(), ..own_program()?.into() })
    }

    pub fn data_dir(&self) -> Result<PathBuf> {
        self.data_dir.clone().map_or_else(default_data_dir, Ok)
    }

    /// The one that was asked for, or else the learner's stored choice.
    pub fn chosen_language(&self) -> Language {
        let stored = || Settings::read(&self.data_dir().ok()?).chosen_language();
        self.language.or_else(stored).unwrap_or_default()
    }

    /// The id of the GPU that the learner chose in the tutor, if `chips` can model it, or else of
    /// the usual one.
    pub fn chosen_chip(&self, chips: &Chips) -> String {
        let settings = self.data_dir().map(|dir| Settings::read(&dir));
        settings.unwrap_or_default().chosen_chip(chips)
    }

    /// The course, after printing whatever is wrong with it, and how many problems there were.
    pub fn load_course(&self) -> Result<(Course, usize)> {
        let Loaded { course, problems } = Course::load(self.course.as_deref())?;
        for problem in &problems {
            self.output().complain(&format!("{problem}\n"));
        }
        Ok((course, problems.len()))
    }
}
