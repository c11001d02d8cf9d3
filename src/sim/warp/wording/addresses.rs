//! What to say of an access that is out of bounds, misaligned, or to unwritten memory.

use super::parts::Accessed;
use crate::kernel::program::{Index, Selector, Space};
use crate::kernel::{Language, LayoutShape};
use crate::sim::warp::{Finding, FindingKind};
use crate::text::{counted, format_count};

/// `value_of` reads a register of the thread. `None` if all its indices are in bounds.
pub fn out_of_bounds(accessed: &Accessed, value_of: impl Fn(usize) -> u32) -> Option<Finding> {
    let site = accessed.site;
    let at = site.indices.iter().position(|index| value_of(index.register) >= index.length)?;
    let (index, bits) = (site.indices[at], value_of(site.indices[at].register));
    let value = if index.is_signed { i64::from(bits as i32) } else { i64::from(bits) };
    if accessed.region.is_some_and(|region| region.name.is_empty()) {
        return Some(through_null(accessed));
    }
    let (index, message) = match site.path.first() {
        _ if let Some(past) = past_the_end_of_four(accessed, index, value) => past,
        Some(&Selector::Pointer(_, bytes)) if at == 0 => {
            past_a_pointers_array(accessed, index, value, bytes.max(1))
        }
        Some(Selector::Computed(_)) if at == 0 && accessed.language.is_c_family() => {
            (Some(value), past_a_variable(accessed, value, index.length, index.stride))
        }
        _ => (Some(value), past_an_array(accessed, value, index.length, "")),
    };
    Some(accessed.finding(FindingKind::OutOfBounds, index, message))
}

/// What a real run does at a null or a misaligned address.
fn crash(accessed: &Accessed, error: &str) -> String {
    match accessed.language {
        Language::C => "A real program may crash there.".to_owned(),
        _ => format!("A GPU stops the kernel with {error} address error."),
    }
}

fn through_null(accessed: &Accessed) -> Finding {
    let crash = crash(accessed, "an illegal");
    let message = format!(
        "{} through a pointer that is null or was never set, on line {}. {crash} Give the \
         pointer an array on every path, or test it first.",
        accessed.opening(),
        accessed.site.line,
    );
    accessed.finding(FindingKind::OutOfBounds, None, message)
}

/// For `load4` and `store4`, whose `bounds` leave room for the three elements after the first.
fn past_the_end_of_four(
    accessed: &Accessed,
    bounds: Index,
    at: i64,
) -> Option<(Option<i64>, String)> {
    let (first, starts) = match accessed.site.path[..] {
        _ if accessed.site.fields.len() != 4 || at.abs() >= i32::MAX.into() => return None,
        [Selector::Pointer(_, 4)] => (at.div_euclid(4), bounds.length.div_ceil(4)),
        [Selector::Computed(_)] if bounds.stride == 4 => (at, bounds.length),
        _ => return None,
    };
    let limit = match starts {
        0 => "it has fewer than four".to_owned(),
        _ if first < 0 => "the first index is 0".to_owned(),
        _ => format!("the last index is {}", starts + 2),
    };
    let message = format!(
        "{} {} at indices {first} to {} on line {}, but {limit}. A vector takes four elements at \
         once: loop only while four are left, and then take the rest one at a time.",
        accessed.opening(),
        accessed.name(),
        first + 3,
        accessed.site.line,
    );
    Some((Some(first), message))
}

/// The pointer is `offset` bytes into its variable, and each of its elements takes `element`.
fn past_a_pointers_array(
    accessed: &Accessed,
    bounds: Index,
    offset: i64,
    element: u32,
) -> (Option<i64>, String) {
    let (opening, name, line) = (accessed.opening(), accessed.name(), accessed.site.line);
    // Pointer arithmetic stops at these, so the index itself is lost.
    if offset == i64::from(i32::MAX) || offset == i64::from(i32::MIN) {
        let (side, lesson) = match offset > 0 {
            true => (
                "past the end",
                "If the index is unsigned, it may have gone below zero and \
                                      wrapped round: test before you subtract.",
            ),
            false => ("before the start", "Check that the index was set, and did not overflow."),
        };
        return (None, format!("{opening} gigabytes {side} of {name} on line {line}. {lesson}"));
    }
    let index = offset.div_euclid(element.into());
    let length = bounds.length.div_ceil(element);
    (Some(index), past_a_variable(accessed, index, length, element))
}

/// A CUDA variable has room for `length` elements of `element` bytes, and `index` is not one.
fn past_a_variable(accessed: &Accessed, index: i64, length: u32, element: u32) -> String {
    let (Some(region), Some(LayoutShape::Repeat { stride, count, .. })) =
        (accessed.region, accessed.layout.map(|layout| &layout.shape))
    else {
        return past_an_array(accessed, index, length, "");
    };
    let is_dynamic = region.space == Space::Workgroup && count.is_none();
    if is_dynamic && (0..=i32::MAX.into()).contains(&index) {
        return format!(
            "{} {} at index {index} on line {}, but the launch gives {} of dynamic shared memory, \
             which is room for {} of {}. That size is in bytes, not elements: multiply the count \
             by `sizeof`, or else check the index.",
            accessed.opening(),
            accessed.name(),
            accessed.site.line,
            counted(region.bytes, "byte"),
            counted(length, "element"),
            counted(element, "byte"),
        );
    }
    if *stride == u64::from(element) {
        return past_an_array(accessed, index, length, "");
    }
    past_an_array(accessed, index, length, &format!(", counting {element}-byte elements"))
}

/// `unit` says what the index counts, if the declaration does not.
fn past_an_array(accessed: &Accessed, index: i64, length: u32, unit: &str) -> String {
    let lesson = match (accessed.language, index > i64::from(i32::MAX), accessed.site.is_write) {
        (Language::Wgsl, true, _) => {
            "A u32 that goes below zero wraps round to a huge number: test before you subtract."
        }
        (Language::Wgsl, _, true) => {
            "A GPU gives no error, and may drop the write or put it elsewhere: check the index first."
        }
        (Language::Wgsl, _, false) => {
            "A GPU gives no error, and may return zero or another element: check the index first."
        }
        (Language::Cuda | Language::C, true, _) => {
            "An unsigned number that goes below zero wraps round to a huge one: test before you \
             subtract."
        }
        (Language::C, _, _) if index < 0 => {
            "In C a negative index does not count from the end, and nothing checks it: a real \
             program uses whatever lies before the array."
        }
        (Language::C, _, true) => {
            "C checks no index, so a real program overwrites whatever lies there, or crashes. An \
             array of n elements ends at index n - 1."
        }
        (Language::C, _, false) => {
            "C checks no index, so a real program gets whatever lies there, or crashes. An array \
             of n elements ends at index n - 1."
        }
        (Language::Cuda, _, true) => {
            "A GPU overwrites whatever lies there, or stops the kernel with an illegal address \
             error: check the index first."
        }
        (Language::Cuda, _, false) => {
            "A GPU returns whatever lies there, or stops the kernel with an illegal address \
             error: check the index first."
        }
    };
    let bounds = match length.checked_sub(1) {
        None => "it has no room for even one element".to_owned(),
        Some(last) if index < 0 => format!("the last index is {last} and the first is 0"),
        Some(last) => format!("the last index is {last}"),
    };
    format!(
        "{} {} at index {index} on line {}, but {bounds}{unit}. {lesson}",
        accessed.opening(),
        accessed.name(),
        accessed.site.line,
    )
}

/// Replaces the lesson of an `out_of_bounds` finding, which follows its first sentence.
pub fn blame_select(finding: &mut Finding) {
    const LESSON: &str = "`select` evaluates both sides before it chooses, so its test guards \
                          nothing: put the read inside an `if`.";
    if let Some(end) = finding.message.find(". ") {
        finding.message.replace_range(end + 2.., LESSON);
    }
}

/// The access starts `offset` bytes into its variable.
pub fn misaligned(accessed: &Accessed, offset: u32) -> Finding {
    let crash = crash(accessed, "a misaligned");
    let alignment = accessed.site.alignment.unwrap_or(1);
    let message = format!(
        "{} {} at byte {} on line {}, through a pointer whose type needs a multiple of \
         {alignment}. {crash} Cast only at such an offset, and take any elements that are left \
         over one at a time.",
        accessed.opening(),
        accessed.name(),
        format_count(offset),
        accessed.site.line,
    );
    accessed.finding(FindingKind::Misaligned, None, message)
}

/// `value_of` reads a register of the thread.
pub fn uninitialised(accessed: &Accessed, byte: u32, value_of: impl Fn(usize) -> u32) -> Finding {
    let (place, index) = accessed.spell(byte, value_of);
    let message = format!(
        "{} `{place}` on line {}, but no thread of the block has written it. Shared memory does \
         not start as zeros: on a GPU it holds whatever was there before. Write every element \
         that will be read, with a __syncthreads() before other threads use it.",
        accessed.opening(),
        accessed.site.line,
    );
    accessed.finding(FindingKind::Uninitialised, index, message)
}
