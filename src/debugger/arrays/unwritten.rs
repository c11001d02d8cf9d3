//! Reads of workgroup memory that no thread has written, which is how a missing halo shows.

use std::collections::BTreeMap;

use super::shape::{Array, Home};
use crate::kernel::Language;
use crate::sim::warp::{Access, Step, Trace, lanes_in};

/// One access's reads of such slots.
pub struct UnwrittenRead<'a> {
    pub variable: &'a str,
    pub lanes: u32,
    /// The first such slot that the lowest of those lanes reads.
    pub offset: u32,
}

pub struct Unwritten {
    /// By workgroup variable and byte, how many steps it takes until that byte has been written.
    /// Padding takes none.
    steps_until_written: BTreeMap<String, Vec<u32>>,
    /// From this step on, writes are not on record.
    end: u32,
    language: Language,
    /// A variable in which some step reads such a slot.
    pub variable_read: Option<String>,
}

impl Unwritten {
    pub fn new(trace: &Trace, arrays: &[Array], language: Language) -> Unwritten {
        let mut steps_until_written = BTreeMap::<String, Vec<u32>>::new();
        for array in arrays.iter().filter(|array| array.home == Home::Workgroup) {
            let steps = steps_until_written.entry(array.variable.clone()).or_default();
            for bytes in (0..array.slots()).map(|slot| array.bytes(slot)) {
                steps.resize(steps.len().max(bytes.end as usize), 0);
                steps[bytes.start as usize..bytes.end as usize].fill(u32::MAX);
            }
        }
        for (variable, steps) in &mut steps_until_written {
            for write in trace.memory.by_name.get(variable).iter().flat_map(|it| &it.writes) {
                for steps in steps.iter_mut().skip(write.offset as usize).take(write.bytes.into()) {
                    *steps = write.order.map_or(0, |order| order + 1).min(*steps);
                }
            }
        }
        let end = trace.memory.cut_at.unwrap_or(u32::MAX);
        let mut unwritten = Unwritten { steps_until_written, end, language, variable_read: None };
        let read = trace.warps.iter().flatten().find_map(|step| unwritten.read_by(step));
        unwritten.variable_read = read.map(|read| read.variable.to_owned());
        unwritten
    }

    /// A WGSL atomic that updates such a slot is left out, since counting from zero is its usual job.
    fn is_read(&self, access: &Access) -> bool {
        !access.is_write || (access.is_atomic && self.language.is_c_family())
    }

    pub fn read_by<'a>(&self, step: &'a Step) -> Option<UnwrittenRead<'a>> {
        for access in step.accesses.iter().filter(|it| self.is_read(it) && step.moment < self.end) {
            let Some(steps) = self.steps_until_written.get(&access.variable) else { continue };
            let is_blank =
                |byte: &u32| steps.get(*byte as usize).is_some_and(|it| *it > step.moment);
            let mut found: Option<UnwrittenRead> = None;
            for lane in lanes_in(access.lanes) {
                let first = access.offsets[lane];
                if let Some(offset) = (first..first + access.size).find(is_blank) {
                    let variable = &access.variable;
                    found.get_or_insert(UnwrittenRead { variable, lanes: 0, offset }).lanes |=
                        1 << lane;
                }
            }
            if found.is_some() {
                return found;
            }
        }
        None
    }
}
