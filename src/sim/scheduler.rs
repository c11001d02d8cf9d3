//! One SM, cycle by cycle: warp schedulers that issue from ready warps, and the memory behind them.
//!
//! Every warp repeats one round for ever: issue some independent loads, stall until all are back,
//! then issue the arithmetic that uses them. Arithmetic never stalls.

mod memory;
#[cfg(test)]
mod tests;

pub use memory::{LOAD_BYTES, Level, Memory, Tier};

/// Rounds of warp 0 that `steady` lets pass, and then measures over.
const SETTLING_ROUNDS: u64 = 4;
const MEASURED_ROUNDS: u64 = 12;

/// Warps, schedulers, loads and each tier's bandwidth are at least 1.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// Dealt to the schedulers in turn.
    pub warps: usize,
    pub schedulers: usize,
    /// Independent loads in a round.
    pub loads: u64,
    /// Arithmetic instructions for each load.
    pub arithmetic: u64,
    /// L1, L2 and DRAM.
    pub tiers: [Tier; 3],
}

impl Config {
    /// The instructions that a warp issues between two stalls.
    pub fn round(&self) -> u64 {
        self.loads * (1 + self.arithmetic)
    }

    /// The level whose bandwidth runs out first, and the utilisation that it allows. That is over
    /// 1 when the schedulers cannot ask for so much.
    pub fn ceiling(&self) -> (Level, f64) {
        let mut reaching = 1.0;
        let mut lowest = (Level::L1, f64::INFINITY);
        for (level, tier) in Level::ALL.into_iter().zip(self.tiers) {
            let loads = tier.bandwidth as f64 / (LOAD_BYTES as f64 * reaching);
            let utilisation = loads * (1 + self.arithmetic) as f64 / self.schedulers as f64;
            if utilisation < lowest.1 {
                lowest = (level, utilisation);
            }
            reaching *= 1.0 - tier.hit_percent as f64 / 100.0;
        }
        lowest
    }
}

/// What a warp does in one cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Load,
    Arithmetic,
    /// It could issue, but its scheduler chose another.
    Ready,
    /// Stalled, with a load that is still waiting for bandwidth.
    Queued,
    /// Stalled, with its loads on their way.
    Stalled,
}

impl Activity {
    pub fn issues(self) -> bool {
        matches!(self, Activity::Load | Activity::Arithmetic)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Warp {
    /// The next instruction's place in the round.
    next: u64,
    rounds: u64,
    /// The cycle at which its latest stall ends.
    wakes: u64,
    /// The cycles by which all its loads so far have left the queues, and have come back.
    unqueued: u64,
    loaded: u64,
}

#[derive(Clone, Debug)]
pub struct Sm {
    config: Config,
    warps: Vec<Warp>,
    pub memory: Memory,
    cycle: u64,
    issued: u64,
}

impl Sm {
    pub fn new(config: Config) -> Sm {
        let warps = vec![Warp::default(); config.warps];
        Sm { config, warps, memory: Memory::new(config.tiers), cycle: 0, issued: 0 }
    }

    /// The warp that has been ready longest, or else will be ready first. A scheduler therefore
    /// stays with a warp until it stalls.
    fn favourite(&self, scheduler: usize) -> Option<usize> {
        let own = (scheduler..self.warps.len()).step_by(self.config.schedulers);
        own.min_by_key(|index| self.warps[*index].wakes)
    }

    /// Runs one cycle, and says what each warp did in it.
    pub fn step(&mut self) -> Vec<Activity> {
        let waiting = |warp: &Warp| match self.cycle {
            now if warp.wakes <= now => Activity::Ready,
            now if now < warp.unqueued => Activity::Queued,
            _ => Activity::Stalled,
        };
        let mut activities: Vec<Activity> = self.warps.iter().map(waiting).collect();
        self.advance(1, |warp, activity| activities[warp] = activity);
        activities
    }

    /// Runs up to `most` cycles at once, for as long as no scheduler would do anything new.
    fn advance(&mut self, most: u64, mut on_issue: impl FnMut(usize, Activity)) {
        let (now, loads, round) = (self.cycle, self.config.loads, self.config.round());
        let favourites: Vec<usize> =
            (0..self.config.schedulers).filter_map(|index| self.favourite(index)).collect();
        let unchanged_for = |index: &usize| match &self.warps[*index] {
            warp if warp.wakes > now => warp.wakes - now,
            warp if warp.next < loads => 1,
            warp => round - warp.next,
        };
        let span = favourites.iter().map(unchanged_for).fold(most, u64::min);
        self.memory.pass(now, span);
        for index in favourites {
            let warp = &mut self.warps[index];
            if warp.wakes > now {
                continue;
            }
            let is_load = warp.next < loads;
            if is_load {
                let load = self.memory.request(now);
                warp.unqueued = warp.unqueued.max(load.unqueued);
                warp.loaded = warp.loaded.max(load.back);
            }
            on_issue(index, if is_load { Activity::Load } else { Activity::Arithmetic });
            self.issued += span;
            warp.next += span;
            if warp.next == loads {
                warp.wakes = warp.loaded;
            }
            if warp.next == round {
                (warp.next, warp.rounds) = (0, warp.rounds + 1);
            }
        }
        self.cycle += span;
    }

    fn run_to_round(&mut self, round: u64) {
        while self.warps[0].rounds < round {
            self.advance(u64::MAX, |_, _| {});
        }
    }
}

/// Averages once the start is over.
#[derive(Clone, Copy, Debug)]
pub struct Steady {
    /// The share of the schedulers' cycles in which they issue.
    pub utilisation: f64,
    pub loads_per_cycle: f64,
    /// Cycles for a load, queueing included.
    pub latency: f64,
    pub in_flight: f64,
}

/// Measures over whole rounds, so that a repeating schedule gives exact figures.
pub fn steady(config: Config) -> Steady {
    let mut sm = Sm::new(config);
    sm.run_to_round(SETTLING_ROUNDS);
    let (cycle, issued, before) = (sm.cycle, sm.issued, sm.memory.totals);
    sm.run_to_round(SETTLING_ROUNDS + MEASURED_ROUNDS);
    let (cycles, after) = ((sm.cycle - cycle) as f64, sm.memory.totals);
    let loads = (after.loads - before.loads) as f64;
    Steady {
        utilisation: (sm.issued - issued) as f64 / (cycles * config.schedulers as f64),
        loads_per_cycle: loads / cycles,
        latency: (after.latency - before.latency) as f64 / loads,
        in_flight: (after.in_flight - before.in_flight) as f64 / cycles,
    }
}
