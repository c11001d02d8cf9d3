//! A variable's numbers and pointers, as the kernel's language would write them.

use std::collections::HashMap;

use crate::kernel::Language;
use crate::kernel::program::JUNK;
use crate::kernel::program::Pointee;
use crate::kernel::program::ops::{self, Lanes};
use crate::sim::warp::Variable;
use crate::text::format_number;

#[derive(Clone, Copy)]
pub struct Notation<'a> {
    pub language: Language,
    pub pointees: &'a HashMap<u32, Pointee>,
}

/// The registers of each of a variable's scalars or pointers.
pub fn elements(variable: &Variable) -> impl ExactSizeIterator<Item = &[Lanes]> {
    let is_pointer = variable.pointee_bytes.is_some();
    variable.components.chunks(if is_pointer { 2 } else { variable.scalar.registers() })
}

impl Notation<'_> {
    pub fn whole(self, variable: &Variable, lane: usize) -> String {
        let parts: Vec<String> =
            elements(variable).map(|element| self.exact(variable, element, lane)).collect();
        match (&parts[..], self.language) {
            ([one], _) => one.clone(),
            (_, Language::Wgsl) => format!("({})", parts.join(", ")),
            (_, Language::Cuda | Language::C) => format!("{{{}}}", parts.join(", ")),
        }
    }

    /// Long fractions are rounded, so that more lanes fit.
    pub fn brief(self, variable: &Variable, element: &[Lanes], lane: usize) -> String {
        let full = self.exact(variable, element, lane);
        match full.parse() {
            Ok(number) if variable.scalar.is_float() && full.len() > 5 => format_number(number),
            _ => full,
        }
    }

    /// Such as `.y` or `[5]`, for one of `count` elements.
    pub fn selector(self, index: usize, count: usize) -> String {
        match (count, self.language) {
            (1, _) => String::new(),
            (2..=4, Language::Wgsl) => format!(".{}", &"xyzw"[index..=index]),
            _ => format!("[{index}]"),
        }
    }

    fn exact(self, variable: &Variable, element: &[Lanes], lane: usize) -> String {
        if self.language.is_c_family() && element.iter().all(|word| word[lane] == JUNK) {
            return "unset".to_owned();
        }
        let bits = ops::read_scalar(element, lane);
        match variable.pointee_bytes {
            Some(size) => self.pointer(bits as i32, (bits >> 32) as u32, size.max(1) as i32),
            None => ops::show(variable.scalar, bits),
        }
    }

    /// It is `offset` bytes into variable number `pointee`, and points to `size` bytes.
    fn pointer(self, offset: i32, pointee: u32, size: i32) -> String {
        let Some(Pointee { name, is_array }) = self.pointees.get(&pointee) else {
            return if pointee == 0 { "null" } else { "unset" }.to_owned();
        };
        match offset {
            i32::MIN | i32::MAX => format!("far outside {name}"),
            _ if *is_array && offset % size == 0 => format!("&{name}[{}]", offset / size),
            0 => format!("&{name}"),
            _ => format!("&{name} {offset:+} bytes"),
        }
    }
}
