//! Declaring, reading and checking a lab's parameters.

use anyhow::{Result, anyhow, bail};

use crate::kernel::Language;
use crate::model::gpu::Gpu;
use crate::model::quantity::parse_quantity;
use crate::report::{Value, Values};
use crate::text::{format_count, format_number};

pub const LANGUAGE: Param = Param::choice("language", "wgsl", "the language of its code and words");
pub const GPU: Param = Param {
    is_modelled_gpu: true,
    ..Param::text("gpu", 64, Gpu::USUAL_ID, "the GPU whose times are modelled")
};

/// The longest value that anyone may type, in bytes.
const LONGEST_VALUE: usize = 16 * 1024;

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: &'static str,
    pub kind: Kind,
    /// As one would type it. Empty for an optional parameter, which is then absent.
    pub default: &'static str,
    /// A short phrase for the form and the reference page.
    pub help: &'static str,
    /// Whether it is `GPU`. Another parameter of that name may ask for a chip of some other kind.
    pub is_modelled_gpu: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Int {
        min: i64,
        max: i64,
    },
    Float {
        min: f64,
        max: f64,
    },
    Bool,
    Choice(&'static [&'static str]),
    Text {
        longest: usize,
    },
    /// A list, possibly of lists, whose contents the lab checks. `example` shows the form.
    List {
        example: &'static str,
    },
}

impl Param {
    pub const fn new(
        name: &'static str,
        kind: Kind,
        default: &'static str,
        help: &'static str,
    ) -> Param {
        Param { name, kind, default, help, is_modelled_gpu: false }
    }

    pub const fn int(
        name: &'static str,
        min: i64,
        max: i64,
        default: &'static str,
        help: &'static str,
    ) -> Param {
        Param::new(name, Kind::Int { min, max }, default, help)
    }

    pub const fn float(
        name: &'static str,
        min: f64,
        max: f64,
        default: &'static str,
        help: &'static str,
    ) -> Param {
        Param::new(name, Kind::Float { min, max }, default, help)
    }

    pub const fn flag(name: &'static str, default: bool, help: &'static str) -> Param {
        Param::new(name, Kind::Bool, if default { "true" } else { "false" }, help)
    }

    /// In `params!`, the words come from the field's type.
    pub const fn choice(name: &'static str, default: &'static str, help: &'static str) -> Param {
        Param::new(name, Kind::Choice(&[]), default, help)
    }

    /// A choice among whole numbers.
    pub const fn one_of(
        name: &'static str,
        numbers: &'static [&'static str],
        default: &'static str,
        help: &'static str,
    ) -> Param {
        Param::new(name, Kind::Choice(numbers), default, help)
    }

    pub const fn text(
        name: &'static str,
        longest: usize,
        default: &'static str,
        help: &'static str,
    ) -> Param {
        Param::new(name, Kind::Text { longest }, default, help)
    }

    pub const fn list(
        name: &'static str,
        example: &'static str,
        default: &'static str,
        help: &'static str,
    ) -> Param {
        Param::new(name, Kind::List { example }, default, help)
    }

    /// A parameter that several labs share.
    pub const fn like(name: &'static str, shared: Param) -> Param {
        Param { name, ..shared }
    }

    /// The values allowed, in words.
    pub fn allowed(&self) -> String {
        match self.kind {
            Kind::Int { min, max } => {
                format!("a whole number from {} to {}", format_count(min), format_count(max))
            }
            Kind::Float { min, max } => {
                format!("a number from {} to {}", format_number(min), format_number(max))
            }
            Kind::Bool => "true or false".to_owned(),
            Kind::Choice(words) => format!("one of {}", words.join(", ")),
            Kind::Text { longest } => {
                format!("text of at most {} characters", format_count(longest))
            }
            Kind::List { example } => format!("a list such as {example}"),
        }
    }

    /// Reads a value as typed in the form or on the command line: TOML, a quantity or bare words.
    pub fn parse(&self, typed: &str) -> Result<Value> {
        if typed.len() > LONGEST_VALUE {
            bail!("`{}` is longer than {} bytes", self.name, format_count(LONGEST_VALUE));
        }
        let typed = typed.trim();
        let is_literal = typed.starts_with(['"', '\''])
            || !matches!(self.kind, Kind::Text { .. } | Kind::Choice(_));
        let is_bare_list = matches!(self.kind, Kind::List { .. })
            && typed.starts_with(|first: char| first.is_ascii_digit() || first == '-');
        let bracketed = is_bare_list.then(|| format!("[{typed}]"));
        let typed = bracketed.as_deref().unwrap_or(typed);
        let from_toml = || Value::deserialize_toml(typed).filter(|_| is_literal);
        match typed {
            "" if self.default.is_empty() => Ok(Value::Absent),
            _ => self.check(&from_toml().unwrap_or_else(|| typed.into())),
        }
    }

    /// `value` in this parameter's own type, or an error that names the allowed range.
    pub fn check(&self, value: &Value) -> Result<Value> {
        let number = || value.as_number().or_else(|| parse_quantity(value.as_text()?).ok());
        let checked = match (self.kind, value) {
            (_, Value::Absent) if self.default.is_empty() => Some(Value::Absent),
            (Kind::Int { min, max }, Value::Int(whole)) => {
                (min..=max).contains(whole).then(|| value.clone())
            }
            (Kind::Int { min, max }, _) => number()
                .filter(|number| {
                    number.fract() == 0.0 && (min as f64..=max as f64).contains(number)
                })
                .map(|number| Value::Int(number as i64)),
            (Kind::Float { min, max }, _) => {
                number().filter(|number| (min..=max).contains(number)).map(Value::Float)
            }
            (Kind::Bool, Value::Bool(_)) | (Kind::List { .. }, Value::List(_)) => {
                Some(value.clone())
            }
            (Kind::Choice(words), Value::Text(_) | Value::Int(_)) => words
                .iter()
                .find(|word| word.eq_ignore_ascii_case(&value.typed()))
                .map(|word| (*word).into()),
            (Kind::Text { longest }, Value::Text(_) | Value::Int(_) | Value::Float(_)) => {
                Some(value.typed()).filter(|text| text.chars().count() <= longest).map(Value::Text)
            }
            _ => None,
        };
        checked.ok_or_else(|| {
            let shown: String = value.typed().chars().take(40).collect();
            let shown = if shown.is_empty() { "empty".to_owned() } else { format!("`{shown}`") };
            anyhow!("`{}` must be {}, not {shown}", self.name, self.allowed())
        })
    }
}

/// A parameter's name in a language's words. Lessons and stored runs always use its own.
pub(super) fn name_in(language: Language, name: &str) -> &str {
    if name == Language::Wgsl.group() { language.group() } else { name }
}

impl Value {
    fn deserialize_toml(typed: &str) -> Option<Value> {
        serde::Deserialize::deserialize(toml::de::ValueDeserializer::parse(typed).ok()?).ok()
    }
}

/// A value for every parameter of a lab, each of the declared type and within range.
#[derive(Clone, Debug, PartialEq)]
pub struct ParamValues(pub(super) Values);

impl ParamValues {
    pub fn values(&self) -> &Values {
        &self.0
    }

    /// Whether a stored run had these settings. It may be in another language, or older than some
    /// optional parameter or the choice of a GPU.
    pub fn matches(&self, stored: &Values) -> bool {
        let mut settings = self.0.iter().filter(|(name, _)| *name != LANGUAGE.name);
        settings.all(|(name, value)| match stored.get(name) {
            Some(earlier) => earlier == value,
            None => value.is_absent() || name == GPU.name,
        })
    }

    /// That of a lab that takes one.
    pub fn language(&self) -> Option<Language> {
        Language::of_id(self.get(LANGUAGE.name).as_text()?)
    }

    /// Whether the lab is given C, so that no GPU has a part in it.
    pub fn is_for_cpu(&self) -> bool {
        self.language() == Some(Language::C)
    }

    /// For a lab that models a GPU.
    pub fn set_gpu(&mut self, id: &str) {
        self.0.insert(GPU.name.to_owned(), id.into());
    }

    /// What the learner sees a parameter called.
    pub fn shown_name<'a>(&self, name: &'a str) -> &'a str {
        name_in(self.language().unwrap_or_default(), name)
    }

    /// For a name that comes from a lesson or a declaration. A lab uses `read`.
    pub fn get(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Absent)
    }
}
