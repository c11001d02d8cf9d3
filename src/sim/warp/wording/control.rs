//! What to say of a workgroup that cannot go on: at a barrier, in a loop, or after an assertion.

use super::parts::{finding, number};
use crate::kernel::Language;
use crate::sim::warp::limits::MOST_GROUP_STEPS;
use crate::sim::warp::{Finding, FindingKind, Thread};
use crate::text::format_count;

/// What a thread is doing when it should be at a barrier.
#[derive(Clone, Copy)]
pub enum Absence {
    Skipped,
    AtBarrier(usize),
    OnAnotherTurn,
}

pub fn divergent_barrier(
    language: Language,
    line: usize,
    waiting: Thread,
    absent: Thread,
    why: Absence,
) -> Finding {
    let (other_line, doing) = match why {
        Absence::Skipped => (line, "does not reach it".to_owned()),
        Absence::AtBarrier(other) if other == line => {
            (line, "reaches it through a different call".to_owned())
        }
        Absence::AtBarrier(other) => (other, format!("waits at the one on line {other}")),
        Absence::OnAnotherTurn => (line, "reaches it on a different turn of the loop".to_owned()),
    };
    let lesson = match language {
        Language::Wgsl => {
            "Every thread must reach the same barrier: keep it outside any `if`, loop or early \
             `return` that differs between threads."
        }
        Language::Cuda | Language::C => {
            "Every thread that has not returned must reach the same __syncthreads(): keep it \
             outside any `if` or loop that differs between threads."
        }
    };
    let message = format!(
        "Thread {} waits at the barrier on line {line}, but thread {} {doing}, so a GPU may hang. \
         {lesson}",
        number(language, waiting),
        absent.local,
    );
    finding(FindingKind::DivergentBarrier, &[line, other_line], &[absent, waiting], message)
}

/// The first thread waits at a `__syncwarp` whose `mask` names the second, which waits elsewhere.
pub fn divergent_warp_barrier(
    [line, other_line]: [usize; 2],
    [waiting, absent]: [Thread; 2],
    mask: u32,
    is_other_at_syncwarp: bool,
) -> Finding {
    let doing = match is_other_at_syncwarp {
        true => format!("gives another mask on line {other_line}"),
        false => format!("waits at the __syncthreads() on line {other_line}"),
    };
    let message = format!(
        "Thread {} waits at the __syncwarp() on line {line} for the lanes in {mask:#010x}, but \
         thread {} {doing}, so a GPU may hang. Every lane in the mask must call __syncwarp() with \
         that mask: move it out of the `if`, or name only the lanes that reach it.",
        number(Language::Cuda, waiting),
        absent.local,
    );
    finding(FindingKind::DivergentBarrier, &[line, other_line], &[absent, waiting], message)
}

/// `loops` are the line and turns of each loop that the thread is inside.
pub fn step_limit(language: Language, thread: Thread, loops: &[(usize, u64)]) -> Finding {
    let (line, turns) = loops.iter().copied().max_by_key(|&(_, turns)| turns).unwrap_or((1, 0));
    let group = language.group();
    let message = format!(
        "The loop on line {line} has gone round {} times and thread {} is still in it, at the \
         limit of {} steps for a {group}. Check that every thread reaches the loop's end; if it \
         does, share the work among more {group}s.",
        format_count(turns),
        number(language, thread),
        format_count(MOST_GROUP_STEPS),
    );
    let lines: Vec<usize> = loops.iter().map(|&(line, _)| line).collect();
    finding(FindingKind::StepLimit, &lines, &[thread], message)
}

pub fn assertion(thread: Thread, line: usize, condition: Option<&str>) -> Finding {
    let what = match condition {
        Some(condition) => format!("finds `{}` false", condition.replace(char::is_control, " ")),
        None => "calls __trap()".to_owned(),
    };
    let message = format!(
        "Thread {} {what} on line {line}, which stops the launch. On a GPU, the host's next call \
         that waits for the kernel returns an error.",
        number(Language::Cuda, thread),
    );
    finding(FindingKind::Assertion, &[line], &[thread], message)
}
