//! Results and frames as data, and their layout as lines of styled text.

mod bars;
mod canvas;
mod code_block;
mod curves;
mod figure;
mod glyphs;
mod highlight;
mod layout;
mod markdown;
mod number;
mod origin;
mod ruler;
mod styled;
mod suggest;
mod syntax;
mod table;
mod value;
mod wrap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use bars::progress_bar;
pub use canvas::Canvas;
pub use figure::*;
pub use glyphs::Glyphs;
pub use highlight::highlight;
pub use markdown::{literal_markdown, markdown};
pub use number::{
    counted, counted_as, format_bytes, format_count, format_number, format_percent, format_seconds,
    format_short_count,
};
pub use origin::Origin;
pub use styled::{Hue, Line, Span, Style, beside, plain_text, text_width};
pub use suggest::{closest, did_you_mean};
pub use table::grid;
pub use value::{Value, Values};
pub use wrap::{hanging, wrap};

/// Where a number came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Measured,
    Simulated,
    Quoted,
}

impl Source {
    pub fn word(self) -> &'static str {
        match self {
            Source::Measured => "measured",
            Source::Simulated => "simulated",
            Source::Quoted => "quoted",
        }
    }

    pub fn style(self) -> Style {
        Style::hue(match self {
            Source::Measured => Hue::Green,
            Source::Simulated => Hue::Cyan,
            Source::Quoted => Hue::Magenta,
        })
    }
}

/// What a lab found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub metrics: Values,
    pub figures: Vec<Figure>,
    /// Reasons to doubt the result, such as a noisy host or a software adapter.
    pub warnings: Vec<String>,
    /// Only a result that came through a queue has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Box<Origin>>,
}

impl Report {
    pub fn metric(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.metrics.insert(name.to_owned(), value.into());
        self
    }

    pub fn figure(&mut self, figure: impl Into<Figure>) -> &mut Self {
        self.figures.push(figure.into());
        self
    }

    pub fn warn(&mut self, warning: impl Into<String>) -> &mut Self {
        self.warnings.push(warning.into());
        self
    }
}

/// The room that a frame may fill, and the characters that it may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewport {
    pub width: usize,
    pub height: usize,
    pub glyphs: Glyphs,
}

impl Viewport {
    /// What a lab gets in an 80x24 terminal, which is the least that it is ever given.
    pub const SMALLEST: Viewport = Viewport { width: 78, height: 20, glyphs: Glyphs::Unicode };
}

/// One picture of an interactive lab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub lines: Vec<Line>,
    /// The lab's own keys that work now, most useful first.
    pub controls: Vec<Control>,
    /// Present for steppers, which get the shared player keys.
    pub position: Option<Position>,
}

/// How far a stepper has got: `at` steps taken, from 0 to `last` inclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub at: u64,
    pub last: u64,
}

/// A key that an interactive lab offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    pub key: ControlKey,
    /// A word or two for the footer. Neighbours with the same label share one entry there.
    pub label: String,
    /// When set, the key first asks for a line of text with this prompt.
    pub prompt: Option<String>,
}

/// Labs without a position may take Left and Right. `labs::RESERVED_KEYS` lists the characters
/// that the tutor keeps for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ControlKey {
    Char(char),
    Up,
    Down,
    Left,
    Right,
}

impl Control {
    pub fn new(key: impl Into<ControlKey>, label: &str) -> Control {
        Control { key: key.into(), label: label.to_owned(), prompt: None }
    }

    pub fn asking(self, prompt: &str) -> Control {
        Control { prompt: Some(prompt.to_owned()), ..self }
    }
}

impl From<char> for ControlKey {
    fn from(key: char) -> ControlKey {
        ControlKey::Char(key)
    }
}

/// The source of each metric, by name.
pub type Sources = IndexMap<String, Source>;
