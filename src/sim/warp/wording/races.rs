//! What to say of a race, and how each language mends it.

use super::parts::{Accessed, finding, number, verb};
use crate::kernel::Language;
use crate::kernel::program::{Site, Space};
use crate::sim::warp::{Finding, FindingKind, Thread};

/// Two accesses to one byte that nothing orders.
pub struct Clash<'a> {
    pub first: &'a Site,
    pub first_thread: Thread,
    /// Whether that thread returned before a barrier which the second has passed.
    pub has_first_returned: bool,
    pub second: Accessed<'a>,
    pub byte: u32,
}

impl Clash<'_> {
    fn is_in_one_group(&self) -> bool {
        self.first_thread.group == self.second.thread.group
    }

    fn is_in_one_warp(&self) -> bool {
        self.first_thread.local / 32 == self.second.thread.local / 32
    }
}

pub fn race_lines(first: &Site, second: &Site) -> [usize; 4] {
    [first.line, first.statement_line, second.line, second.statement_line]
}

/// `value_of` reads a register of the second thread.
pub fn race(clash: &Clash, value_of: impl Fn(usize) -> u32) -> Finding {
    let Accessed { language, site: second, thread: other, .. } = clash.second;
    let (first, one) = (clash.first, clash.first_thread);
    let (place, index) = clash.second.spell(clash.byte, value_of);
    let finding = |message| Finding {
        variable: Some(second.variable.clone()),
        index,
        ..finding(FindingKind::Race, &race_lines(first, second), &[one, other], message)
    };
    let who =
        if clash.is_in_one_group() { other.local.to_string() } else { number(language, other) };
    let lesson = match language {
        Language::Wgsl => wgsl_lesson(clash),
        Language::Cuda => cuda_lesson(clash),
        Language::C => return finding(between_cores(clash, &place)),
    };
    let message = format!(
        "Thread {} {} `{place}` on line {}, and thread {who} {} it on line {}. {lesson}",
        number(language, one),
        verb(language, first),
        first.line,
        verb(language, second),
        second.line,
    );
    finding(message)
}

fn between_cores(clash: &Clash, place: &str) -> String {
    let (first, second) = (clash.first, clash.second.site);
    format!(
        "Core {} {} `{place}` on line {}, and core {} {} it on line {}. The cores run at the same \
         time, so either could come first, and an update can be lost. Use `core_id()` to give \
         each core elements of its own.",
        clash.first_thread.group,
        verb(Language::C, first),
        first.line,
        clash.second.thread.group,
        verb(Language::C, second),
        second.line,
    )
}

fn wgsl_lesson(clash: &Clash) -> String {
    let (first, second, is_one_group) = (clash.first, clash.second.site, clash.is_in_one_group());
    let space = clash.second.region.map_or(Space::Storage, |region| region.space);
    let barrier = match space {
        Space::Workgroup => "workgroupBarrier()",
        _ => "storageBarrier()",
    };
    if first.is_atomic && second.is_atomic {
        let is_one_statement = first.statement_line == second.statement_line;
        if is_one_statement && first.is_write != second.is_write {
            "Others can come between a load and a store: use one atomic, such as atomicAdd.".into()
        } else if is_one_group && space == Space::Storage {
            "Either could come first, and no barrier would hold back the other workgroups."
                .to_owned()
        } else if is_one_group && !is_one_statement {
            format!("Atomics do not wait: if one must come first, put a {barrier} between them.")
        } else {
            "Either could come first.".to_owned()
        }
    } else if first.is_atomic || second.is_atomic {
        "An atomic is safe only among other atomics: use atomicStore, and a barrier if it must \
         come first."
            .to_owned()
    } else if !is_one_group {
        "Check the index: does each thread have an element of its own? If workgroups must share \
         one, use an atomic or a second dispatch; no barrier reaches across them."
            .to_owned()
    } else if first.is_write && second.is_write && first.line == second.line {
        "Only one of the writes survives. Give each thread its own element, or use an atomic; if \
         they write on different turns of a loop, put a barrier between the turns."
            .to_owned()
    } else if first.statement_line == second.statement_line {
        format!(
            "One may read before or after the other has written. If they mean to use different \
             elements, check the index, or put a {barrier} between the steps; to update one \
             together, use an atomic."
        )
    } else {
        let mut lesson = format!("Either could come first: put a {barrier} between them.");
        if space == Space::Storage {
            lesson += " A workgroupBarrier() orders only workgroup memory.";
        } else if clash.is_in_one_warp() {
            lesson += " Sharing a warp is no promise of running in step.";
        }
        lesson
    }
}

fn cuda_lesson(clash: &Clash) -> String {
    let (first, second) = (clash.first, clash.second.site);
    let has_atomic = first.is_atomic || second.is_atomic;
    let lesson = if !clash.is_in_one_group() && has_atomic {
        "An atomic is safe only among other atomics, and __syncthreads() does not reach across \
         blocks. Do the plain access in a launch of its own, before or after this one."
    } else if !clash.is_in_one_group() {
        "Check the index: does each thread have an element of its own? If blocks must share one, \
         use an atomic such as atomicAdd, or a second launch; __syncthreads() does not reach \
         across them."
    } else if clash.has_first_returned {
        "The first returns without reaching the __syncthreads() between them, which orders only \
         the threads that reach it. Let every thread reach it, and put only the work in an `if`."
    } else if has_atomic {
        "An atomic is safe only among other atomics: put a __syncthreads() between it and the \
         plain access."
    } else if first.is_write && second.is_write && first.line == second.line {
        "Only one of the writes survives. Give each thread its own element, or use an atomic \
         such as atomicAdd; if they write on different turns of a loop, put a __syncthreads() \
         between the turns."
    } else if first.statement_line == second.statement_line {
        "One may read before or after the other has written, even within a warp. If they mean to \
         use different elements, check the index, or put a __syncthreads() between the steps; to \
         update one together, use an atomic such as atomicAdd."
    } else if clash.is_in_one_warp() {
        "Either could come first, since even the lanes of one warp need not run in step: put a \
         __syncthreads() that both reach between them, or a __syncwarp() if only one warp takes \
         part."
    } else {
        "Either could come first: put a __syncthreads() that both reach between them."
    };
    lesson.to_owned()
}
