//! What the model knows of a value besides its bits: when it is ready, and whether it was ever set.

/// Of two marks the greater is the later, and any that is not set is greater than all that are. So
/// one `max` passes both facts from an operation's arguments to its result.
///
/// From the top: whether it came of using an unset value (1 bit), which of its bytes are unset (4),
/// where that began (22), and the cycle at which it is ready (37).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(pub(super) u64);

const ORIGIN: u32 = 37;
const BYTES: u32 = 59;
const USED: u64 = 1 << 63;
const ALL_BYTES: u64 = 0b1111;

impl Mark {
    /// For the word that starts `byte` bytes into the registers.
    pub fn unset(byte: usize) -> Mark {
        Mark::lacking(ALL_BYTES, byte)
    }

    /// For whatever comes of the instruction at `address` having used an unset value.
    pub(super) fn used_at(address: usize) -> Mark {
        Mark(USED | Mark::unset(address).0)
    }

    fn lacking(bytes: u64, origin: usize) -> Mark {
        Mark(bytes << BYTES | (origin as u64 % (1 << (BYTES - ORIGIN))) << ORIGIN)
    }

    #[inline(always)]
    pub fn is_set(self) -> bool {
        self.0 < 1 << BYTES
    }

    pub fn is_wholly_unset(self) -> bool {
        self.unset_bytes() == ALL_BYTES
    }

    pub fn is_used(self) -> bool {
        self.0 & USED != 0
    }

    /// The address that `used_at` was given, or else the first byte that is unset.
    pub(super) fn origin(self) -> usize {
        self.word_origin() + self.unset_bytes().trailing_zeros() as usize
    }

    fn word_origin(self) -> usize {
        ((self.0 % (1 << BYTES)) >> ORIGIN) as usize
    }

    fn unset_bytes(self) -> u64 {
        self.0 >> BYTES & ALL_BYTES
    }

    fn time(self) -> Mark {
        Mark(self.0 % (1 << ORIGIN))
    }

    /// For the `bytes` bytes that start at `first` within this word.
    #[inline]
    pub fn part(self, first: u32, bytes: u8) -> Mark {
        if bytes == 4 || self.is_set() || self.is_used() {
            return self;
        }
        match self.unset_bytes() >> first & ((1 << bytes) - 1) {
            0 => self.time(),
            _ => Mark::unset(self.word_origin() + first as usize),
        }
    }

    /// For this word, once `part` has been written over those bytes.
    #[inline]
    pub fn with_part(self, first: u32, bytes: u8, part: Mark) -> Mark {
        if bytes == 4 || part.is_used() || self.is_used() {
            return part;
        }
        let written = ((1 << bytes) - 1) << first;
        if !part.is_set() {
            let origin = part.word_origin().saturating_sub(first as usize);
            return Mark::lacking(self.unset_bytes() | written, origin);
        }
        match self.unset_bytes() & !written {
            0 => self.time().max(part),
            unset => Mark(Mark::lacking(unset, self.word_origin()).0 | part.0),
        }
    }
}
