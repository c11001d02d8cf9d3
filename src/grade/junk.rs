//! Starting a launch with junk wherever the solution's result does not depend on the start.

use crate::kernel::{BufferSpec, Buffers, Kernel, Language, Launch, Scalar};
use crate::sim::warp::Footprint;

/// Repeated, each is large and finite in every type. Words take them in turn, so that neither
/// `max` nor `min` hides the junk.
const JUNK_BYTES: [u8; 2] = [0x6b, 0xeb];

/// `launch` with junk in each scalar that the solution overwrites unread, if there are any. What
/// it leaves alone keeps its value, so the expected outputs stay the same.
pub(super) fn with_junk(
    launch: &Launch,
    solution: &Kernel,
    start: &Buffers,
    footprints: &[Footprint],
) -> Option<Launch> {
    let mut junked = launch.clone();
    for Footprint { variable, is_shared, grain, writes, early_read, .. } in footprints {
        let Some(bytes) = start.get(variable).filter(|_| !is_shared && early_read.is_none()) else {
            continue;
        };
        // C's own variables start as the source says, and a returned value has no start.
        if solution.language() == Language::C && !launch.buffers.contains_key(variable) {
            continue;
        }
        let mut bytes = bytes.clone();
        for (at, byte) in bytes.iter_mut().enumerate() {
            if writes.get(at / grain).is_some_and(|count| *count > 0) {
                *byte = JUNK_BYTES[at / 4 % 2];
            }
        }
        // As scalars, because a draft may lay them out another way.
        let spec = BufferSpec::List(solution.scalars(variable, &bytes));
        junked.buffers.insert(variable.clone(), spec);
    }
    (junked != *launch).then_some(junked)
}

/// A draft may have `unsigned` where the solution has `int`. The junk then keeps its bits.
pub(super) fn in_types_of(draft: &Kernel, mut junked: Launch) -> Launch {
    for binding in draft.bindings() {
        let types = Vec::from_iter(binding.layout.scalar_types());
        if let ([ty], Some(BufferSpec::List(values))) =
            (&types[..], junked.buffers.get_mut(&binding.name))
            && !ty.is_float()
        {
            for value in values {
                *value = match *value {
                    Scalar::Int(whole) => Scalar::from_bits(*ty, whole.cast_unsigned()),
                    Scalar::Huge(bits) => Scalar::from_bits(*ty, bits),
                    float => float,
                };
            }
        }
    }
    junked
}
