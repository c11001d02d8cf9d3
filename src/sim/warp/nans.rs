//! Where each NaN comes from, and whether it ends up in a buffer.
//!
//! An operation outside its domain is no finding, since a right kernel may discard the result. To
//! tell the NaNs that matter from the rest, each carries its source's number in its spare bits,
//! which are cleared in the final buffers and for a bit cast. Only a cast pointer can see them.

use crate::kernel::program::ScalarType;
use serde::{Deserialize, Serialize};

use super::Thread;
use crate::kernel::program::ops::{Lanes, Operation};
use crate::kernel::{Buffers, Kernel};
use crate::text::format_count;

pub const MOST_SOURCES: u32 = 64;

/// A place in the source that made NaN out of numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NanSource {
    pub line: usize,
    /// The first time that it did, and why, in whole sentences.
    pub message: String,
    pub thread: Thread,
    /// A built-in function, and not an operator.
    pub is_built_in: bool,
    /// The buffers that hold its NaN at the end.
    pub reaches: Vec<Reach>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    pub buffer: String,
    /// The first such scalar.
    pub index: usize,
    pub count: usize,
}

impl NanSource {
    /// The message, and what became of the NaN.
    pub fn story(&self) -> String {
        let fate = match self.reaches.first() {
            None => "This NaN is in no buffer at the end. That is fine if it was discarded, but \
                     `min`, `max`, a comparison or a conversion may have hidden it."
                .to_owned(),
            Some(Reach { buffer, index, count: 1 }) => {
                format!("It ends up at index {index} of `{buffer}`.")
            }
            Some(Reach { buffer, index, count }) => format!(
                "It ends up in {} places in `{buffer}`, the first at index {index}.",
                format_count(*count)
            ),
        };
        format!("{} {fate}", self.message)
    }

    /// Those that reach a buffer. If none does, the built-in functions, whose NaN may have been
    /// turned into a wrong number.
    pub fn worth_telling(sources: &[NanSource]) -> Vec<&NanSource> {
        let reaching: Vec<_> = sources.iter().filter(|it| !it.reaches.is_empty()).collect();
        if reaching.is_empty() {
            return sources.iter().filter(|source| source.is_built_in).collect();
        }
        reaching
    }
}

/// The NaNs of one float type. Those of a `double` are told by its high word.
#[derive(Clone, Copy)]
pub struct NanBits {
    /// What every operation gives.
    pub usual: u32,
    /// The NaN of source 0.
    pub first_numbered: u32,
    infinity: u32,
    magnitude: u32,
}

impl NanBits {
    const F32: NanBits = NanBits {
        usual: 0x7fc0_0000,
        first_numbered: 0x7fd3_5a00,
        infinity: 0x7f80_0000,
        magnitude: 0x7fff_ffff,
    };
    const F16: NanBits =
        NanBits { usual: 0x7e00, first_numbered: 0x7f40, infinity: 0x7c00, magnitude: 0x7fff };

    const BF16: NanBits =
        NanBits { usual: 0x7fc0, first_numbered: 0xff81, infinity: 0x7f80, magnitude: 0x7fff };
    const F64: NanBits = NanBits {
        usual: 0x7ff8_0000,
        first_numbered: 0x7ffb_5a00,
        infinity: 0x7ff0_0000,
        magnitude: 0x7fff_ffff,
    };

    pub fn of(scalar: ScalarType) -> NanBits {
        match scalar {
            ScalarType::F16 => NanBits::F16,
            ScalarType::BF16 => NanBits::BF16,
            ScalarType::F64 => NanBits::F64,
            _ => NanBits::F32,
        }
    }

    /// Whether it is what an operation gives for NaN in any type.
    #[inline]
    pub fn could_be_new(bits: u32) -> bool {
        [NanBits::F32.usual, NanBits::F64.usual, NanBits::F16.usual, NanBits::BF16.usual]
            .contains(&bits)
    }

    pub fn is_nan(self, bits: u32) -> bool {
        bits & self.magnitude > self.infinity
    }
}

#[derive(Default)]
pub struct Nans {
    pub sources: Vec<NanSource>,
    /// For each source, its line and operation.
    pub places: Vec<(usize, Operation)>,
}

impl Nans {
    pub fn source_of(&self, format: NanBits, bits: u32) -> Option<u32> {
        bits.checked_sub(format.first_numbered).filter(|it| (*it as usize) < self.sources.len())
    }

    /// An atomic's `result`, with the number of any NaN that it came from.
    pub fn pass_on(&self, scalar: ScalarType, inputs: [u64; 2], result: u64) -> u64 {
        let (format, shift) = (NanBits::of(scalar), 32 * (scalar.registers() - 1));
        if result >> shift != u64::from(format.usual) {
            return result;
        }
        let is_numbered = |bits: &u64| self.source_of(format, (bits >> shift) as u32).is_some();
        inputs.into_iter().find(is_numbered).unwrap_or(result)
    }

    /// Notes where each source's NaN ended up, and gives them all the usual bits.
    pub fn settle(&mut self, kernel: &Kernel, buffers: &mut Buffers) {
        if self.sources.is_empty() {
            return;
        }
        let bindings = kernel.bindings();
        for (name, bytes) in buffers {
            let Some(binding) = bindings.iter().find(|it| it.name == *name) else { continue };
            let mut index = 0;
            binding.layout.each(0, bytes.len() as u64, &mut |offset, scalar| {
                if let Some(source) = self.take_number(scalar, &mut bytes[offset..]) {
                    let reaches = &mut self.sources[source as usize].reaches;
                    match reaches.last_mut().filter(|reach| reach.buffer == *name) {
                        Some(reach) => reach.count += 1,
                        None => reaches.push(Reach { buffer: name.clone(), index, count: 1 }),
                    }
                }
                index += 1;
            });
        }
    }

    /// `bytes` starts with a value of type `scalar`.
    fn take_number(&self, scalar: ScalarType, bytes: &mut [u8]) -> Option<u32> {
        if !scalar.is_float() {
            return None;
        }
        let (format, end) = (NanBits::of(scalar), usize::from(scalar.bytes()));
        let width = end.min(4);
        let place = &mut bytes[end - width..end];
        let mut word = [0; 4];
        word[..width].copy_from_slice(place);
        let source = self.source_of(format, u32::from_le_bytes(word))?;
        place.copy_from_slice(&format.usual.to_le_bytes()[..width]);
        Some(source)
    }
}

/// Without an early exit, so that it compiles to a few vector instructions.
#[inline]
pub fn holds_a_new_nan(scalar: ScalarType, value: &[Lanes]) -> bool {
    let usual = NanBits::of(scalar).usual;
    value.iter().any(|lanes| lanes.iter().fold(false, |found, bits| found | (*bits == usual)))
}
