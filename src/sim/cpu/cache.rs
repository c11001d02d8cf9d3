//! Two levels of set-associative cache, each of which drops its least recently used line.

pub const LINE_BYTES: u64 = 64;
pub const L1_SETS: usize = 64;
pub const L1_WAYS: usize = 8;
const L2_SETS: usize = 1_024;
const L2_WAYS: usize = 16;

/// Where an access found its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    L1,
    L2,
    Memory,
}

/// Each set lists its lines, the latest to be used first. Nothing lives in line 0, so that stands
/// for an empty way.
struct Cache<const SETS: usize, const WAYS: usize>(Box<[[u32; WAYS]; SETS]>);

impl<const SETS: usize, const WAYS: usize> Cache<SETS, WAYS> {
    fn empty() -> Self {
        Cache(Box::new([[0; WAYS]; SETS]))
    }

    /// Moves `line` to the front of its set, and says whether it was in the set.
    #[inline(always)]
    fn touch(&mut self, line: u32) -> bool {
        let mut moving = line;
        for way in &mut self.0[line as usize % SETS] {
            moving = std::mem::replace(way, moving);
            if moving == line {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn touch_both(&mut self, first: u32, last: u32) -> bool {
        self.touch(first) & (first == last || self.touch(last))
    }
}

pub struct Caches {
    l1: Cache<L1_SETS, L1_WAYS>,
    l2: Cache<L2_SETS, L2_WAYS>,
}

pub fn line_of(address: u64) -> u32 {
    (address / LINE_BYTES) as u32
}

impl Caches {
    pub fn cold() -> Caches {
        Caches { l1: Cache::empty(), l2: Cache::empty() }
    }

    /// A load or a store, of no more than a line's bytes. One that lies across two lines misses
    /// once if either is absent, as in Cachegrind.
    #[inline(always)]
    pub fn access(&mut self, address: u64, bytes: u32) -> Level {
        let (first, last) = (line_of(address), line_of(address + u64::from(bytes) - 1));
        if self.l1.touch_both(first, last) {
            Level::L1
        } else if self.l2.touch_both(first, last) {
            Level::L2
        } else {
            Level::Memory
        }
    }

    /// The set of L1 that `line` belongs in.
    pub fn l1_set(&self, line: u32) -> [u32; L1_WAYS] {
        self.l1.0[line as usize % L1_SETS]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// A line is present if fewer than `ways` others of its set have been used since it was.
    struct Reference {
        sets: u64,
        ways: usize,
        last_used: HashMap<u64, usize>,
        now: usize,
    }

    impl Reference {
        fn new(bytes: u64, ways: usize) -> Reference {
            Reference { sets: bytes / 64 / ways as u64, ways, last_used: HashMap::new(), now: 0 }
        }

        fn has(&mut self, address: u64, bytes: u32) -> bool {
            let mut has_all = true;
            for line in address / 64..=(address + u64::from(bytes) - 1) / 64 {
                self.now += 1;
                has_all &= self.last_used.insert(line, self.now).is_some_and(|then| {
                    let is_rival =
                        |other: u64| other != line && other % self.sets == line % self.sets;
                    let since = self.last_used.iter().filter(|it| is_rival(*it.0) && *it.1 > then);
                    since.count() < self.ways
                });
            }
            has_all
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        /// The addresses crowd a few sets of both levels, and some lie across two lines.
        #[test]
        fn the_caches_agree_with_a_plain_reference(
            accesses in vec((1..24u64, 0..2u64, 40..90u64, 1..=16u32), 300..600),
        ) {
            let mut caches = Caches::cold();
            let (mut l1, mut l2) = (Reference::new(32 << 10, 8), Reference::new(1 << 20, 16));
            for (far, page, near, bytes) in accesses {
                let address = (far << 16) + (page << 12) + near;
                let expected = if l1.has(address, bytes) {
                    Level::L1
                } else if l2.has(address, bytes) {
                    Level::L2
                } else {
                    Level::Memory
                };
                prop_assert_eq!(caches.access(address, bytes), expected);
            }
        }
    }
}
