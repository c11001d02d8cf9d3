//! One array as a table: a title, the columns' names and as many rows as there is room for.

use std::ops::Range;

use super::cells::{Widths, cell};
use super::choice::{Labels, Window};
use super::contents::Contents;
use super::shape::Home;
use crate::debugger::state::Debugger;
use crate::kernel::Language;
use crate::sim::LANES;
use crate::sim::warp::LastWrite;
use crate::text::{Line, Style, format_count, text_width};

/// The title and the columns' names.
pub const HEAD_ROWS: usize = 2;
/// Workgroup memory never has more slots than this, and a buffer with more goes uncounted.
const MOST_COUNTED: usize = 1 << 16;
const WIDEST_NAME: usize = 10;

pub struct Grid<'a> {
    debugger: &'a Debugger,
    pub contents: Contents<'a>,
    widths: Widths,
    /// Slots in a row.
    across: usize,
    /// The rows of a flat array that has been given no shape are only where its lines break.
    is_wrapped: bool,
    width: usize,
}

impl<'a> Grid<'a> {
    /// Writers go beside the values if that hides no more of the array in `rows` rows.
    pub fn new(debugger: &'a Debugger, contents: Contents<'a>, width: usize, rows: usize) -> Self {
        let both = Widths::wanted(debugger, &contents);
        let values = Widths { writer: 0, ..both };
        let mut grid =
            Grid { debugger, contents, widths: both, across: 1, is_wrapped: false, width };
        let compact = match debugger.choice.labels != Labels::Values && both.writer > 0 {
            true => Widths { value: 0, ..both },
            false => {
                grid.arrange(both);
                if grid.columns() == grid.across && !(grid.is_wrapped && grid.height() > rows) {
                    return grid;
                }
                values
            }
        };
        // Slots close up only if that brings every column into view.
        for gap in [1, 0, 1] {
            grid.arrange(Widths { gap, ..compact });
            if grid.columns() == grid.across {
                break;
            }
        }
        grid
    }

    fn arrange(&mut self, widths: Widths) {
        let array = self.contents.array;
        let (lengths, parts) = (array.lengths(), array.parts.len());
        let given = self.debugger.choice.row_lengths.get(&array.name());
        self.widths = widths;
        self.is_wrapped = lengths.len() == 1 && given.is_none() && parts == 1;
        self.across = match (&lengths[..], given) {
            ([_, .., last], _) => last * parts,
            ([length], Some(elements)) => elements.min(length) * parts,
            _ => parts,
        };
        if self.is_wrapped {
            let room = self.width.saturating_sub(array.slots().to_string().len() + 1);
            let fitting = (room / widths.total().max(4)).clamp(1, LANES);
            self.across = (1 << fitting.ilog2()).min(array.slots());
        }
    }

    fn total_rows(&self) -> usize {
        self.contents.array.slots().div_ceil(self.across)
    }

    /// With every row in view.
    pub fn height(&self) -> usize {
        HEAD_ROWS + self.total_rows()
    }

    fn row_name(&self, row: usize) -> String {
        let indices = self.contents.array.indices(row * self.across);
        match &indices[..] {
            [] => String::new(),
            [first] if self.is_wrapped => first.to_string(),
            [_] => row.to_string(),
            [outer @ .., _] => outer.iter().map(usize::to_string).collect::<Vec<_>>().join(","),
        }
    }

    fn column_name(&self, column: usize) -> String {
        let array = self.contents.array;
        let (element, suffix) = (column / array.parts.len(), &array.part(column).suffix);
        match self.is_wrapped {
            true => format!("+{element}"),
            false if self.across == array.parts.len() => suffix.clone(),
            false => format!("{element}{suffix}"),
        }
    }

    fn margin(&self) -> usize {
        self.row_name(self.total_rows() - 1).len() + 1
    }

    fn column_width(&self) -> usize {
        let last_element = self.across - self.contents.array.parts.len()..self.across;
        let name = last_element.map(|column| text_width(&self.column_name(column))).max();
        self.widths.total().max(name.unwrap_or(0).min(WIDEST_NAME) + 1)
    }

    /// How many fit.
    fn columns(&self) -> usize {
        (self.width.saturating_sub(self.margin()) / self.column_width()).clamp(1, self.across)
    }

    /// A page of at most `rows` rows in all, with `focus` on it.
    pub fn window(&self, focus: usize, rows: usize) -> Window {
        let is_following = self.debugger.pinned_slot(self.contents.array).is_none();
        let touches = self.contents.touches.iter().filter(|_| is_following);
        let touched: Vec<usize> =
            touches.flat_map(|touch| [touch.slots.start, touch.slots.end - 1]).collect();
        let (across, rows) = (self.across, rows.saturating_sub(HEAD_ROWS).max(1));
        Window {
            rows: page(
                self.total_rows(),
                rows,
                focus / across,
                touched.iter().map(|it| it / across),
            ),
            columns: page(
                across,
                self.columns(),
                focus % across,
                touched.iter().map(|it| it % across),
            ),
            across,
            focus,
        }
    }

    /// What the slots say, and whether writers stand beside that.
    pub fn labels(&self) -> (Labels, bool) {
        match self.widths.value {
            0 => (self.debugger.choice.labels, false),
            _ => (Labels::Values, self.widths.writer > 0),
        }
    }

    /// `has_keys` says that the keys and the sentence are about this array.
    pub fn draw(&self, window: &Window, has_keys: bool) -> Vec<Line> {
        let (margin, width) = (self.margin(), self.column_width());
        let spare = width - self.widths.total();
        // A name ends where its column's values do.
        let (_, has_both) = self.labels();
        let name_end = width - if has_both { self.widths.writer + 2 } else { 0 };
        let mut header = Line::default().padded(margin);
        for column in window.columns.clone() {
            let name = Line::styled(self.column_name(column), Style::DIM).clipped(width - 1);
            let indent = name_end.saturating_sub(name.width());
            header = header.then(name.indented(indent).padded(width));
        }
        let mut lines = vec![self.title(window, has_keys), header];
        for row in window.rows.clone() {
            let mut line =
                Line::styled(format!("{:>1$} ", self.row_name(row), margin - 1), Style::DIM);
            let slots = window.columns.clone().map(|column| row * self.across + column);
            for slot in slots.filter(|slot| *slot < self.contents.array.slots()) {
                let text = cell(self.debugger, &self.contents, slot, self.widths);
                line = line.then(text.indented(spare));
            }
            lines.push(line);
        }
        lines
    }

    fn title(&self, window: &Window, has_keys: bool) -> Line {
        let array = self.contents.array;
        let language = self.debugger.language();
        let home = match array.home {
            Home::Writable if language == Language::C => "writable",
            Home::Uniform if language == Language::C => "read-only",
            Home::Workgroup if language == Language::Cuda => "shared",
            Home::Writable if language == Language::Cuda => "global",
            Home::Uniform if language == Language::Cuda => "constant, whose reads are not marked",
            Home::Workgroup => "workgroup",
            Home::Writable => "buffer",
            Home::ReadOnly => "read-only",
            Home::Uniform => "uniform, whose reads are not marked",
        };
        let mut title = Line::styled(if has_keys { "▶ " } else { "" }, Style::HEADING)
            .with(array.name(), Style::HEADING)
            .with(format!("  {}, {home}", array.size_and_type(language)), Style::DIM);
        if array.home <= Home::Writable && array.slots() <= MOST_COUNTED {
            let is_unwritten = |slot: &usize| self.contents.last_write(*slot) == LastWrite::Never;
            title = match (0..array.slots()).filter(is_unwritten).count() {
                0 => title.with(", all written", Style::DIM),
                count => title
                    .with(", ", Style::DIM)
                    .with(format!("{} unwritten", format_count(count)), Style::STRONG),
            };
        }
        let mut more = Line::default();
        let (rows, columns) = (&window.rows, &window.columns);
        for (count, arrow, key) in [
            (rows.start, '↑', 'k'),
            (self.total_rows() - rows.end, '↓', 'j'),
            (columns.start, '←', '<'),
            (self.across - columns.end, '→', '>'),
        ] {
            if count > 0 {
                more.push(format!("  {arrow}{}", format_count(count)), Style::WARN);
            }
            if count > 0 && has_keys {
                more.push(format!(" ({key})"), Style::DIM);
            }
        }
        title.clipped(self.width.saturating_sub(more.width())).then(more)
    }
}

/// `room` of `length` places. They are whole pages, so that the view moves seldom, but one slides
/// to hold everything `touched` if it can.
fn page(
    length: usize,
    room: usize,
    focus: usize,
    touched: impl Iterator<Item = usize>,
) -> Range<usize> {
    let room = room.min(length);
    let (least, most) = touched.fold((focus, focus), |(low, high), at| (low.min(at), high.max(at)));
    let mut start = focus / room * room;
    if most - least < room {
        start = start.clamp((most + 1).saturating_sub(room), least);
    }
    start = start.min(length - room);
    start..start + room
}
