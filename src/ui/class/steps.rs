//! One lesson's steps, with how many learners have got how far with each.

use super::labels;
use crate::course::StepRef;
use crate::report::Viewport;
use crate::text::{Line, Style};
use crate::ui::area::PROSE_WIDTH;
use crate::ui::document::Document;
use crate::ui::keys::Command;
use crate::ui::list_cursor::ListCursor;
use crate::ui::marks::pointer;
use crate::ui::page::{Page, Pane, spread};
use crate::workshop::class::{Class, Outcome, State};

const OUTCOMES: [(&str, Outcome); 4] = [
    ("Solved", Outcome::Solved),
    ("Shown", Outcome::SolutionShown),
    ("Skipped", Outcome::Skipped),
    ("Failing", Outcome::Failing),
];

/// A lesson is one page, so the page keys reach its ends.
fn cursor_on(steps: &[StepRef], chosen: StepRef) -> ListCursor {
    let mut cursor = ListCursor::paged(steps.len(), steps.len());
    cursor.select(steps.iter().position(|at| *at == chosen).unwrap_or(0));
    cursor
}

/// The step of the same lesson that a command moves to.
pub fn moved(class: &Class, chosen: StepRef, command: &Command) -> StepRef {
    let steps = class.route.steps_around(chosen);
    let mut cursor = cursor_on(&steps, chosen);
    cursor.handle(command);
    steps.get(cursor.selected()).copied().unwrap_or(chosen)
}

pub fn document(class: &Class, chosen: StepRef, room: Viewport) -> Document {
    let steps = class.route.steps_around(chosen);
    let cursor = cursor_on(&steps, chosen);
    let (roll, width) = (class.roll(), room.width.min(PROSE_WIDTH));
    let mut list = Document::new(Viewport { height: room.height - 1, ..room });
    for (index, at) in steps.into_iter().enumerate() {
        let (start, number) = (list.row(), index + 1);
        let step = class.course().step(at);
        let style = if at == chosen { Style::SELECTED } else { Style::PLAIN };
        let title = pointer(at == chosen).with(format!("{number:>2} "), Style::DIM);
        let is_here = |who: &&usize| {
            class.learners[**who].at == Some(at)
                && (class.state(**who) != State::Away || !class.source.is_live())
        };
        let mut counts = Line::styled(format!("{:6}", step.kind.shown_word()), Style::DIM)
            .then(cell("Here", roll.iter().filter(is_here).count(), Style::HEADING));
        for (header, outcome) in OUTCOMES {
            let count = roll.iter().filter(|who| class.outcome(**who, at) == outcome).count();
            let style = if outcome == Outcome::Failing { Style::BAD.bold() } else { Style::PLAIN };
            counts = counts.then(cell(header, count, style));
        }
        list.extend([spread(title.with(&step.title, style), counts, width)]);
        cursor.keep_in_view(index, &mut list, start);
    }
    list
}

pub fn draw(class: &Class, chosen: StepRef, room: Viewport, mut body: Pane) -> Page {
    let width = room.width.min(PROSE_WIDTH);
    let headers = OUTCOMES.iter().fold(" Here".to_owned(), |line, column| line + " " + column.0);
    body.lines.insert(0, spread("     Step".into(), headers.into(), width).overlaid(Style::DIM));
    Page {
        title: labels::tabs("Steps"),
        place: labels::head_count(class),
        banner: Some(labels::lesson_banner(class, chosen.lesson, room.width, body.above)),
        body,
        ..Page::default()
    }
}

fn cell(header: &str, count: usize, style: Style) -> Line {
    let width = header.len();
    match count {
        0 => Line::styled(format!(" {:>width$}", "·"), Style::DIM),
        _ => Line::styled(format!(" {count:>width$}"), style),
    }
}
