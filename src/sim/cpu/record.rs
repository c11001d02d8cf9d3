//! What one core's caches and predictor did at each statement, for the debugger.

use super::addresses::Array;
use super::cache::{L1_WAYS, Level};
use crate::sim::predictor::Guess;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// In ascending order of address.
    pub arrays: Vec<Array>,
    /// One for each step of the trace.
    pub steps: Vec<RecordedStep>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordedStep {
    pub events: Vec<Event>,
    /// Up to the end of this step.
    pub totals: Totals,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub instructions: u64,
    pub accesses: u64,
    pub l1_misses: u64,
    pub l2_misses: u64,
    pub branches: u64,
    pub mispredictions: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Touch(Touch),
    /// A guess at whether a condition holds. For a `switch`, at whether one case is chosen.
    Guess {
        guess: Guess,
        is_case: bool,
    },
}

/// The part of a load or a store that lies in one cache line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    pub address: u64,
    pub bytes: u32,
    pub is_write: bool,
    pub level: Level,
    /// The line that left L1 to make room.
    pub evicted: Option<u32>,
    /// The lines of its set in L1 afterwards, the latest first. An empty way holds 0.
    pub set: [u32; L1_WAYS],
}

impl Touch {
    pub fn line(&self) -> u32 {
        self.set[0]
    }
}

impl RecordedStep {
    pub fn touches(&self) -> impl DoubleEndedIterator<Item = &Touch> {
        self.events.iter().filter_map(|event| match event {
            Event::Touch(touch) => Some(touch),
            Event::Guess { .. } => None,
        })
    }

    pub fn has_miss(&self) -> bool {
        self.touches().any(|touch| touch.level != Level::L1)
    }

    pub fn has_wrong_guess(&self) -> bool {
        self.events.iter().any(|it| matches!(it, Event::Guess { guess, .. } if guess.is_wrong()))
    }
}

impl Record {
    /// The array that a cache line is part of.
    pub fn array_of(&self, line: u32) -> Option<&Array> {
        let index = self.arrays.partition_point(|array| array.lines().end <= line);
        self.arrays.get(index).filter(|array| array.lines().contains(&line))
    }
}
