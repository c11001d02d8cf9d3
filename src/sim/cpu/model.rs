//! The state of a core, and the counts that it keeps for each instruction of the program.

use std::collections::HashMap;

use super::addresses::Addresses;
use super::cache::{Caches, LINE_BYTES, Level, line_of};
use super::contention::Contention;
use super::costs::Cost;
use super::mark::Mark;
use super::record::{Event, Record, RecordedStep, Touch};
use crate::kernel::Dispatch;
use crate::kernel::program::{Field, Program, WIDEST_ACCESS};
use crate::sim::predictor::{Design, Predictor};
use crate::sim::warp::Counters;

/// The outcomes that each branch remembers.
pub const HISTORY: usize = 8;

#[derive(Clone, Default)]
struct Tally {
    l1_misses: u64,
    l2_misses: u64,
    mispredictions: u64,
    chain_cycles: u64,
    /// A `switch` has one for each case. They are made when first needed.
    predictors: Vec<Predictor>,
}

/// The marks of a region that is written to, one for each piece of `1 << shift` bytes.
struct RegionMarks {
    marks: Vec<u64>,
    shift: u32,
}

/// Wherever a method takes `at`, it is the place in the code of the instruction that is running.
pub struct Model {
    pub costs: Vec<Cost>,
    /// One for each register.
    pub marks: Vec<Mark>,
    regions: Vec<RegionMarks>,
    addresses: Addresses,
    caches: Caches,
    tallies: Vec<Tally>,
    /// The latest cycle at which any value is ready, on any core so far.
    frontier: u64,
    /// For each instruction that has used an unset value, the byte of the registers that it was in.
    unset_uses: HashMap<usize, usize>,
    /// Only with several cores.
    contention: Option<Contention>,
    /// With the step under way.
    recording: Option<(Record, RecordedStep)>,
}

impl Model {
    pub fn new(program: &Program, dispatch: &Dispatch) -> Model {
        let addresses = Addresses::of(program, dispatch);
        let mut regions = Vec::new();
        for region in &program.regions {
            let is_updated =
                program.sites.iter().any(|it| it.is_atomic && it.variable == region.name);
            let bytes = if region.is_stored || is_updated { region.bytes } else { 0 };
            let marks = vec![0; bytes.div_ceil(region.grain as usize)];
            regions.push(RegionMarks { marks, shift: region.grain.trailing_zeros() });
        }
        Model {
            costs: Cost::all(program, &addresses),
            marks: vec![Mark::default(); program.initial.len()],
            regions,
            caches: Caches::cold(),
            tallies: vec![Tally::default(); program.code.len()],
            frontier: 0,
            unset_uses: HashMap::new(),
            contention: (dispatch.groups != [1; 3]).then(|| Contention::new(addresses.end())),
            recording: None,
            addresses,
        }
    }

    /// The mark of a result that is ready `cycles` after `inputs`.
    #[inline(always)]
    pub fn result(&mut self, at: usize, inputs: Mark, cycles: u32) -> Mark {
        let ready = inputs.0 + u64::from(cycles);
        if ready > self.frontier {
            if !inputs.is_set() {
                return self.use_unset(at, inputs);
            }
            self.tallies[at].chain_cycles += ready - self.frontier;
            self.frontier = ready;
        }
        Mark(ready)
    }

    /// As `result`, but for a value that is only moved, and so may be unset.
    #[inline(always)]
    pub fn moved(&mut self, at: usize, value: Mark, cycles: u32) -> Mark {
        if value.is_set() { self.result(at, value, cycles) } else { value }
    }

    #[cold]
    pub fn use_unset(&mut self, at: usize, value: Mark) -> Mark {
        if value.is_used() {
            return value;
        }
        self.unset_uses.insert(at, value.origin());
        Mark::used_at(at)
    }

    /// The line that first used a value which is not set, and the byte of the registers that it read.
    pub fn blame(&mut self, at: usize, value: Mark) -> (usize, usize) {
        let user = self.use_unset(at, value).origin();
        (self.costs[user].line, self.unset_uses[&user])
    }

    #[inline(always)]
    pub fn stored_mark(&self, region: usize, offset: u32, field: Field) -> Mark {
        let RegionMarks { marks, shift } = &self.regions[region];
        Mark(marks.get(((offset + field.offset) >> shift) as usize).copied().unwrap_or(0))
    }

    #[inline(always)]
    pub fn store_mark(&mut self, region: usize, offset: u32, field: Field, mark: Mark) {
        let RegionMarks { marks, shift } = &mut self.regions[region];
        let first = ((offset + field.offset) >> *shift) as usize;
        marks[first] = mark.0;
        for piece in 1..usize::from(field.bytes >> *shift) {
            marks[first + piece] = mark.0;
        }
    }

    /// A load or a store of any size. Only what is in a region `is_shared` between cores.
    #[inline(always)]
    pub fn access(&mut self, at: usize, address: u64, bytes: u32, is_write: bool, is_shared: bool) {
        if bytes > WIDEST_ACCESS || self.recording.is_some() {
            self.access_in_pieces(at, address, bytes, is_write);
        } else {
            self.ask_caches(at, address, bytes);
        }
        if let Some(contention) = self.contention.as_mut().filter(|_| is_shared) {
            for line in line_of(address)..line_of(address + u64::from(bytes) - 1) + 1 {
                contention.note(line, at, is_write);
            }
        }
    }

    #[inline(always)]
    fn ask_caches(&mut self, at: usize, address: u64, bytes: u32) -> Level {
        let level = self.caches.access(address, bytes);
        if level != Level::L1 {
            let tally = &mut self.tallies[at];
            tally.l1_misses += 1;
            tally.l2_misses += u64::from(level == Level::Memory);
        }
        level
    }

    #[inline(never)]
    fn access_in_pieces(&mut self, at: usize, start: u64, bytes: u32, is_write: bool) {
        let end = start + u64::from(bytes);
        for first in (start..end).step_by(WIDEST_ACCESS as usize) {
            let end = end.min(first + u64::from(WIDEST_ACCESS));
            let border = end.min((first + 1).next_multiple_of(LINE_BYTES));
            let parts = [first..border, border..end];
            let sets = [first, border].map(|address| self.caches.l1_set(line_of(address)));
            let level = self.ask_caches(at, first, (end - first) as u32);
            let Some((_, step)) = &mut self.recording else { continue };
            step.totals.accesses += 1;
            step.totals.l1_misses += u64::from(level != Level::L1);
            step.totals.l2_misses += u64::from(level == Level::Memory);
            for (part, before) in parts.into_iter().zip(sets).filter(|it| !it.0.is_empty()) {
                let line = line_of(part.start);
                let is_hit = before.contains(&line);
                step.events.push(Event::Touch(Touch {
                    address: part.start,
                    bytes: (part.end - part.start) as u32,
                    is_write,
                    level: if is_hit { Level::L1 } else { level },
                    evicted: before.last().copied().filter(|oldest| !is_hit && *oldest != 0),
                    set: self.caches.l1_set(line),
                }));
            }
        }
    }

    /// The accesses that an instruction makes by naming part of a local that is in memory.
    pub fn spill(&mut self, at: usize) {
        for index in 0..self.costs[at].spills.len() {
            let spill = self.costs[at].spills[index];
            self.access(at, spill.address, spill.bytes, spill.is_write, false);
        }
    }

    #[inline(always)]
    pub fn branch(&mut self, at: usize, holds: bool) {
        if self.is_guessed_wrong(at, None, holds) {
            self.count_wrong_guess(at);
        }
    }

    /// Each case up to the chosen one is guessed in turn, but for the last, which needs no test.
    pub fn switch(&mut self, at: usize, chosen: usize, cases: usize) {
        let mut is_wrong = false;
        for case in 0..(chosen + 1).min(cases.saturating_sub(1)) {
            is_wrong |= self.is_guessed_wrong(at, Some(case), case == chosen);
        }
        if is_wrong {
            self.count_wrong_guess(at);
        }
    }

    #[inline(always)]
    fn is_guessed_wrong(&mut self, at: usize, case: Option<usize>, holds: bool) -> bool {
        let (predictors, index) = (&mut self.tallies[at].predictors, case.unwrap_or(0));
        if predictors.len() == index {
            predictors.push(Predictor::new(Design::History { length: HISTORY }));
        }
        let guess = predictors[index].step(holds);
        if let Some((_, step)) = &mut self.recording {
            step.events.push(Event::Guess { guess, is_case: case.is_some() });
        }
        guess.is_wrong()
    }

    fn count_wrong_guess(&mut self, at: usize) {
        self.tallies[at].mispredictions += 1;
        if let Some((_, step)) = &mut self.recording {
            step.totals.mispredictions += 1;
        }
    }

    /// Adds a core's counts to `lines`, given how often it ran each instruction, and makes ready for
    /// the next core. Returns how many instructions that was.
    pub fn end_core(&mut self, runs: impl Iterator<Item = u64>, lines: &mut [Counters]) -> u64 {
        let mut instructions = 0;
        for ((runs, cost), tally) in runs.zip(&self.costs).zip(&mut self.tallies) {
            let (line, tally) = (&mut lines[cost.line], std::mem::take(tally));
            let times = |each: u32| runs * u64::from(each);
            instructions += times(cost.instructions);
            *line += Counters {
                warp_instructions: times(cost.statements),
                active_lanes: times(cost.statements),
                instructions: times(cost.instructions),
                loads: times(cost.loads),
                stores: times(cost.stores),
                branches: times(cost.branches),
                vector_instructions: times(cost.vectors),
                flops: times(cost.flops),
                l1_misses: tally.l1_misses,
                l2_misses: tally.l2_misses,
                mispredictions: tally.mispredictions,
                chain_cycles: tally.chain_cycles,
                ..Counters::default()
            };
        }
        self.caches = Caches::cold();
        self.marks.fill(Mark::default());
        if let Some(contention) = &mut self.contention {
            contention.end_core();
        }
        instructions
    }

    /// Adds what is known only once every core has run.
    pub fn finish(self, lines: &mut [Counters]) {
        if let Some(contention) = self.contention {
            contention.settle(|at, writes| lines[self.costs[at].line].contended_writes += writes);
        }
    }

    pub fn start_recording(&mut self) {
        let record = Record { arrays: self.addresses.arrays.clone(), steps: Vec::new() };
        self.recording = Some((record, RecordedStep::default()));
    }

    /// While recording, this comes before each instruction.
    pub fn count_in_record(&mut self, at: usize) {
        if let Some((_, step)) = &mut self.recording {
            step.totals.instructions += u64::from(self.costs[at].instructions);
            step.totals.branches += u64::from(self.costs[at].branches);
        }
    }

    /// With the step under way.
    pub fn recording(&self) -> Option<&(Record, RecordedStep)> {
        self.recording.as_ref()
    }

    pub fn end_step(&mut self, is_kept: bool) {
        if let Some((record, step)) = &mut self.recording {
            if is_kept {
                record.steps.push(step.clone());
            }
            step.events.clear();
        }
    }

    pub fn into_record(self) -> Option<Record> {
        self.recording.map(|(record, _)| record)
    }
}
