//! The time of an all-reduce, as one ring after another.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    pub chips: u32,
    /// What one chip can send, one way.
    pub bytes_per_second: f64,
}

/// The rings of a torus of `chips`, a power of two, with its sides as even as they can be.
pub fn torus(chips: u32, dimensions: u32, bytes_per_second: f64) -> Vec<Ring> {
    let side = |dimension: u32| 1u32 << ((chips.ilog2() + dimension) / dimensions);
    (0..dimensions).map(|dimension| Ring { chips: side(dimension), bytes_per_second }).collect()
}

/// What each link carries when a ring of `chips` all-reduces `bytes`.
pub fn link_bytes(chips: f64, bytes: f64) -> f64 {
    2.0 * (chips - 1.0) / chips * bytes
}

/// Each ring leaves a chip with only its own piece of the `bytes`, for the next ring to work on.
pub fn all_reduce_seconds(rings: &[Ring], mut bytes: f64, hop_seconds: f64) -> f64 {
    let mut seconds = 0.0;
    for ring in rings {
        let chips = f64::from(ring.chips);
        let hops = 2.0 * (chips - 1.0);
        seconds += link_bytes(chips, bytes) / ring.bytes_per_second + hops * hop_seconds;
        bytes /= chips;
    }
    seconds
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ring is the worked example in S. Bekman's Machine Learning Engineering.
    #[test]
    fn a_torus_sends_what_a_ring_does_in_fewer_hops() {
        for (dimensions, hops) in [(1, 62.0), (2, 20.0), (3, 14.0)] {
            let rings = torus(32, dimensions, 1.0);
            assert_eq!(all_reduce_seconds(&rings, 4.0, 0.0), 7.75);
            assert_eq!(all_reduce_seconds(&rings, 0.0, 1.0), hops);
        }
    }
}
