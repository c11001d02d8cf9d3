//! What to say of faults in C, to someone who may know only Python.

use super::parts::{Actor, finding, path_to, spell};
use crate::kernel::LayoutShape;
use crate::kernel::program::Local;
use crate::sim::warp::limits::MOST_LOOP_TURNS;
use crate::sim::warp::{Finding, FindingKind};
use crate::text::format_count;

/// `byte` counts from the start of the variable.
pub fn unset(actor: Actor, line: usize, local: &Local, byte: usize) -> Finding {
    let (place, index) = spell(&local.name, &path_to(&local.layout, byte as u64), |_| 0);
    let (what, advice) = match local.layout.shape {
        LayoutShape::Scalar(_) => ("a variable", "Give it a value where it is declared"),
        LayoutShape::Repeat { .. } => ("an array", "Set each element first, or add `= {0}`"),
        LayoutShape::Members(_) => ("a struct", "Set each member first, or add `= {0}`"),
    };
    let message = format!(
        "{} reads `{place}` on line {line}, but nothing has set it. In C {what} does not start \
         at zero: it holds whatever was there before. {advice} on line {}.",
        actor.subject(),
        local.line,
    );
    let found = finding(FindingKind::Uninitialised, &[local.line, line], &[actor.thread], message);
    Finding { variable: Some(local.name.clone()), index, ..found }
}

pub fn division_by_zero(actor: Actor, line: usize, is_remainder: bool) -> Finding {
    let message = format!(
        "{} divides a whole number by zero on line {line}{}. C has no exception to catch, and a \
         real program may crash there. Test the divisor first, or find why it is zero.",
        actor.subject(),
        if is_remainder { ", with `%`" } else { "" },
    );
    finding(FindingKind::DivisionByZero, &[line], &[actor.thread], message)
}

/// `loops` are the line and turns of each loop that the core is inside.
pub fn step_limit(actor: Actor, loops: &[(usize, u64)]) -> Finding {
    let (line, turns) = loops.iter().copied().max_by_key(|&(_, turns)| turns).unwrap_or((1, 0));
    let (subject, turns_made) = (actor.subject(), format_count(turns));
    if turns >= MOST_LOOP_TURNS {
        let message = format!(
            "{subject} is still in the loop on line {line} after {turns_made} turns, so it was \
             stopped. Check that each turn changes what the loop's condition tests, and in the \
             direction that ends it."
        );
        return finding(FindingKind::StepLimit, &[line], &[actor.thread], message);
    }
    let message = format!(
        "{subject} was stopped in the loop on line {line}, after {turns_made} turns of it and all \
         the work that the simulator allows. Check that each loop steps its own counter towards \
         its end. If they all do, try smaller arrays."
    );
    let lines: Vec<usize> = loops.iter().map(|&(line, _)| line).collect();
    finding(FindingKind::StepLimit, &lines, &[actor.thread], message)
}

pub fn assertion(actor: Actor, line: usize, condition: Option<&str>) -> Finding {
    let what = match condition {
        Some(condition) => format!("finds `{}` false", condition.replace(char::is_control, " ")),
        None => "gives up".to_owned(),
    };
    let message = format!("{} {what} on line {line}, which stops the program.", actor.subject());
    finding(FindingKind::Assertion, &[line], &[actor.thread], message)
}
