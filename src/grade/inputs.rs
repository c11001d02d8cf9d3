//! A small launch's inputs in words, so that a learner can work out the answer by hand.

use crate::kernel::{Kernel, Launch, format_argument};

const MOST_VALUES: usize = 12;
const LONGEST_TEXT: usize = 100;

/// Such as "`a = [3, 1, 4]` and `n = 3`". An array that is too long to read is left out.
pub(super) fn describe(launch: &Launch, kernel: &Kernel) -> Option<String> {
    let mut parts = Vec::new();
    if launch.buffers.values().all(|spec| spec.count() <= MOST_VALUES as u64) {
        let buffers = launch.prepare(kernel).ok()?.buffers;
        for name in launch.buffers.keys() {
            let values = kernel.scalars(name, buffers.get(name)?);
            let values = Vec::from_iter(values.iter().map(ToString::to_string)).join(", ");
            parts.push(format!("`{name} = [{values}]`"));
        }
        parts.retain(|part| part.len() <= LONGEST_TEXT);
    }
    for (name, value) in &launch.args {
        parts.push(format!("`{name} = {}`", format_argument(value)));
    }
    let (last, rest) = parts.split_last()?;
    Some(if rest.is_empty() { last.clone() } else { format!("{} and {last}", rest.join(", ")) })
}
