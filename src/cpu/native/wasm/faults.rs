//! What can stop a run, in the learner's words.

use crate::kernel::program::{Index, Site};
use crate::text::format_count;

pub enum Fault {
    OutOfBounds(Site, Index),
    Misaligned(Site),
    DivisionByZero { line: usize },
    Assertion { line: usize, test: Option<String> },
}

impl Fault {
    /// `value` is the index of an access.
    pub fn describe(&self, value: u32) -> String {
        match self {
            Fault::OutOfBounds(site, _) if site.variable.is_empty() => {
                format!("line {} {} through a pointer to nothing", site.line, verb(site))
            }
            Fault::OutOfBounds(site, index) => {
                let is_negative = index.is_signed && (value as i32) < 0;
                let (sign, size) =
                    if is_negative { ("-", value.wrapping_neg()) } else { ("", value) };
                let (line, verb, name) = (site.line, verb(site), &site.variable);
                let place = format!("{sign}{}", format_count(size));
                // A moved pointer counts bytes, and its last place depends on what it points to.
                if index.stride == 1 && site.fields.iter().any(|field| field.bytes > 1) {
                    return format!("line {line} {verb} outside `{name}`, at byte {place}");
                }
                let length = format_count(index.length);
                format!("line {line} {verb} outside `{name}`, at index {place} of {length}")
            }
            Fault::Misaligned(site) => format!(
                "line {} {} `{}` at an address that is not a multiple of {} bytes",
                site.line,
                verb(site),
                site.variable,
                site.alignment.unwrap_or(1)
            ),
            Fault::DivisionByZero { line } => format!("line {line} divides a whole number by zero"),
            Fault::Assertion { line, test: Some(test) } => {
                format!("the assertion `{test}` on line {line} failed")
            }
            Fault::Assertion { line, test: None } => format!("line {line} stopped the run"),
        }
    }
}

fn verb(site: &Site) -> &'static str {
    if site.is_write { "writes" } else { "reads" }
}
