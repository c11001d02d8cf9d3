//! The languages that a kernel can be written in.

use serde::{Deserialize, Serialize};

use super::program::ScalarType;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    Wgsl,
    Cuda,
    /// A function for a CPU's core.
    C,
}

impl Language {
    pub const ALL: [Language; 3] = [Language::Wgsl, Language::Cuda, Language::C];
    /// Those that a learner chooses between.
    pub const FOR_GPU: [Language; 2] = [Language::Wgsl, Language::Cuda];

    /// Whether the front end in `c/` reads it.
    pub fn is_c_family(self) -> bool {
        self != Language::Wgsl
    }

    /// As files, flags and JSON have it.
    pub fn id(self) -> &'static str {
        match self {
            Language::Wgsl => "wgsl",
            Language::Cuda => "cuda",
            Language::C => "c",
        }
    }

    pub fn of_id(id: &str) -> Option<Language> {
        Language::ALL.into_iter().find(|language| language.id() == id)
    }

    pub fn name(self) -> &'static str {
        match self {
            Language::Wgsl => "WGSL",
            Language::Cuda => "CUDA",
            Language::C => "C",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Language::Wgsl => "wgsl",
            Language::Cuda => "cu",
            Language::C => "c",
        }
    }

    /// The language that a file's ending names, if it names one.
    pub fn of_file(path: &std::path::Path) -> Option<Language> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "wgsl" => Some(Language::Wgsl),
            "cu" | "cuh" => Some(Language::Cuda),
            "c" => Some(Language::C),
            _ => None,
        }
    }

    /// Its word for the threads that share memory and barriers.
    pub fn group(self) -> &'static str {
        match self {
            Language::Wgsl => "workgroup",
            Language::Cuda => "block",
            Language::C => "core",
        }
    }

    /// Its word for what a launch runs.
    pub fn routine(self) -> &'static str {
        if self == Language::C { "function" } else { "kernel" }
    }

    pub fn type_name(self, ty: ScalarType) -> String {
        match self {
            Language::Wgsl => ty.to_string(),
            Language::Cuda | Language::C => ty.c_name().to_owned(),
        }
    }
}
