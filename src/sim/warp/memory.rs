//! The bytes of a shared variable, and what a warp's request to them costs.

use super::masks::{lanes_in, mask_of};
use crate::kernel::program::ops::Lanes;
use crate::kernel::program::{Field, Index, Region, Site, Space};
use crate::sim::banks::BANKS;

pub const SECTOR_BYTES: usize = 32;
const WORD_BYTES: usize = 4;

/// The lanes of one access whose addresses are in bounds and aligned, and where each points.
pub struct Request {
    pub lanes: u32,
    pub offsets: Lanes,
}

impl Request {
    #[inline]
    pub fn new(site: &Site, registers: &[Lanes], active: u32) -> Request {
        let mut request = Request { lanes: active, offsets: [site.offset; 32] };
        for index in &site.indices {
            let values = &registers[index.register];
            request.lanes &= index.lanes_in_bounds(values);
            for (offset, value) in request.offsets.iter_mut().zip(values) {
                *offset = offset.wrapping_add(value.wrapping_mul(index.stride));
            }
        }
        if let Some(alignment) = site.alignment {
            request.lanes &= mask_of(|lane| request.offsets[lane] & (alignment - 1) == 0);
        }
        request
    }

    /// The lanes that want the same address as an earlier lane.
    pub fn repeats(&self) -> u32 {
        let mut unseen = self.lanes;
        let mut distinct = 0;
        while let Some(first) = lanes_in(unseen).next() {
            unseen &= mask_of(|lane| self.offsets[lane] != self.offsets[first]);
            distinct += 1;
        }
        self.lanes.count_ones() - distinct
    }
}

impl Site {
    /// Where the first lane points, if that is in bounds and aligned.
    #[inline(always)]
    pub fn first_offset(&self, registers: &[Lanes]) -> Option<u32> {
        let mut offset = self.offset;
        for index in &self.indices {
            let value = registers[index.register][0];
            if value >= index.length {
                return None;
            }
            offset = offset.wrapping_add(value.wrapping_mul(index.stride));
        }
        self.alignment.is_none_or(|alignment| offset & (alignment - 1) == 0).then_some(offset)
    }
}

impl Index {
    /// A negative index reads as a very large one.
    pub fn lanes_in_bounds(&self, values: &Lanes) -> u32 {
        mask_of(|lane| values[lane] < self.length)
    }
}

pub struct Memory {
    pub bytes: Vec<u8>,
    /// For each sector or word, the last request to touch it: a set that needs no clearing.
    marks: Vec<u32>,
    requests: u32,
}

impl Memory {
    pub fn new(region: &Region, bytes: Vec<u8>) -> Memory {
        let unit = if region.space == Space::Workgroup { WORD_BYTES } else { SECTOR_BYTES };
        Memory { marks: vec![0; bytes.len().div_ceil(unit)], bytes, requests: 0 }
    }

    #[inline]
    pub fn read(&self, offset: u32, field: Field) -> u32 {
        let bytes = &self.bytes[(offset + field.offset) as usize..];
        match field.bytes {
            4 => bytes.first_chunk().map_or(0, |word| u32::from_le_bytes(*word)),
            2 => bytes.first_chunk().map_or(0, |half| u16::from_le_bytes(*half).into()),
            _ => bytes[0].into(),
        }
    }

    #[inline]
    pub fn write(&mut self, offset: u32, field: Field, value: u32) {
        let bytes = &mut self.bytes[(offset + field.offset) as usize..];
        match field.bytes {
            4 => bytes[..4].copy_from_slice(&value.to_le_bytes()),
            2 => bytes[..2].copy_from_slice(&(value as u16).to_le_bytes()),
            _ => bytes[0] = value as u8,
        }
    }

    pub fn sectors(&mut self, request: &Request, fields: &[Field]) -> u32 {
        let mut count = 0;
        self.touch::<SECTOR_BYTES>(request, fields, |_, is_new| count += u32::from(is_new));
        count
    }

    /// Counts without building `BankQueues`, since this runs at every access to workgroup memory.
    pub fn passes(&mut self, request: &Request, fields: &[Field]) -> u32 {
        let mut words = [0; BANKS];
        let count = |word: usize, is_new| words[word % BANKS] += u32::from(is_new);
        self.touch::<WORD_BYTES>(request, fields, count);
        words.into_iter().fold(0, u32::max)
    }

    /// Visits each piece of `UNIT` bytes that the request touches, saying whether it is the first
    /// visit. Scalars are aligned, so none lies across two pieces.
    #[inline]
    fn touch<const UNIT: usize>(
        &mut self,
        request: &Request,
        fields: &[Field],
        mut visit: impl FnMut(usize, bool),
    ) {
        self.requests += 1;
        for field in fields {
            for lane in lanes_in(request.lanes) {
                let piece = (request.offsets[lane] + field.offset) as usize / UNIT;
                visit(piece, self.marks[piece] != self.requests);
                self.marks[piece] = self.requests;
            }
        }
    }
}
