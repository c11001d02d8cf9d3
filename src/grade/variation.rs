//! Other ways to run a launch, under all of which a right kernel gives the same result.

use serde::{Deserialize, Serialize};

use crate::kernel::Language;
use crate::sim::warp::{Order, Outcome, Schedule, UndefinedKind};

/// Nearest to 32 first, so that a fault is shown at the least surprising width.
const OTHER_WIDTHS: [u32; 5] = [16, 64, 8, 4, Schedule::WIDEST];
const NARROWEST_SUBGROUP: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Variation {
    /// What the solution overwrites starts as junk.
    Junk,
    /// Another order, for a kernel with atomics.
    Order(Schedule),
    /// Subgroups of this many lanes.
    Width(u32),
    /// Atomics in workgroup memory are not seen across a `storageBarrier`.
    BarrierScope,
    /// What CUDA leaves undefined goes wrong.
    Undefined(UndefinedKind),
}

impl Variation {
    /// Those that could change what a kernel does. Only atomics can let the order show, since any
    /// other access that depends on it is a race, and has been reported.
    pub(super) fn worth_trying(
        usual: &Outcome,
        language: Language,
        fixes_subgroup_size: bool,
    ) -> Vec<Variation> {
        if language == Language::C {
            return vec![Variation::Junk];
        }
        // CUDA has one width of warp, and one kind of barrier.
        let is_wgsl = language == Language::Wgsl;
        let order = |order, width| Variation::Order(Schedule { order, width });
        let (has_atomics, demands) = (usual.counters.atomic_requests > 0, usual.demands);
        let mut variations = Vec::new();
        for kind in UndefinedKind::ALL {
            if usual.undefined.iter().any(|it| it.kind == kind) {
                variations.push(Variation::Undefined(kind));
            }
        }
        variations.push(Variation::Junk);
        if has_atomics {
            variations.extend([order(Order::Reversed, 32), order(Order::Interleaved, 32)]);
        }
        if !demands.uses_subgroups && has_atomics {
            // Lockstep would hide a missing barrier among the threads of one warp.
            variations.extend([order(Order::Forward, 1), order(Order::Reversed, 1)]);
        } else if demands.uses_subgroups && is_wgsl && !fixes_subgroup_size {
            variations.extend(OTHER_WIDTHS.map(Variation::Width));
            if has_atomics {
                variations.push(order(Order::Reversed, NARROWEST_SUBGROUP));
            }
        }
        if is_wgsl && has_atomics && demands.has_storage_barrier {
            variations.push(Variation::BarrierScope);
        }
        variations.retain(|variation| {
            demands.can_afford(variation.schedule().unwrap_or(Schedule::USUAL))
        });
        variations
    }

    /// `None` for those that keep the usual one.
    pub(super) fn schedule(self) -> Option<Schedule> {
        match self {
            Variation::Junk | Variation::BarrierScope | Variation::Undefined(_) => None,
            Variation::Order(schedule) => Some(schedule),
            Variation::Width(width) => Some(Schedule { width, ..Schedule::USUAL }),
        }
    }

    /// To follow a verdict, as in "Wrong with subgroups of 8 lanes".
    pub fn condition(self, language: Language) -> String {
        match self {
            Variation::Junk => "when the output starts as junk".to_owned(),
            Variation::BarrierScope => "with this kind of barrier".to_owned(),
            Variation::Undefined(UndefinedKind::AbsentLane) => {
                "when an absent lane gives junk".to_owned()
            }
            Variation::Undefined(_) => "by CUDA's rules".to_owned(),
            Variation::Width(width) => format!("with subgroups of {width} lanes"),
            Variation::Order(Schedule { order, .. }) => match order {
                Order::Interleaved => format!("when {}s run at the same time", language.group()),
                Order::Forward => "when a warp's threads do not run in step".to_owned(),
                Order::Reversed => "when threads run in reverse order".to_owned(),
            },
        }
    }
}
