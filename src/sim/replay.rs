//! Seeking in a simulation that only steps forward, by replaying from a few saved states.

const MOST_CHECKPOINTS: usize = 64;
const MOST_CHECKPOINT_BYTES: usize = 2 << 20;
const FIRST_SPACING: u64 = 16;
/// However far apart the checkpoints are, stepping back within such a stretch replays only it.
const STRETCH: u64 = 128;

/// A deterministic simulation.
pub trait Step: Clone {
    /// Advances by one step. At the end it changes nothing and returns false.
    fn step(&mut self) -> bool;

    /// Roughly the memory that a clone takes, leaving out whatever clones share.
    fn bytes(&self) -> usize;
}

/// A state that can be moved to any step. Besides the first and the present state it keeps evenly
/// spaced checkpoints, and drops every other one when they grow too many or too large.
pub struct Replay<S> {
    start: S,
    state: S,
    at: u64,
    /// In order, each at a multiple of `spacing`.
    checkpoints: Vec<(u64, S)>,
    spacing: u64,
    /// Where the present stretch began, once the checkpoints are further apart than that.
    stretch: Option<(u64, S)>,
}

impl<S: Step> Replay<S> {
    pub fn new(start: S) -> Replay<S> {
        let state = start.clone();
        Replay {
            start,
            state,
            at: 0,
            checkpoints: Vec::new(),
            spacing: FIRST_SPACING,
            stretch: None,
        }
    }

    pub fn state(&self) -> &S {
        &self.state
    }

    /// The number of steps that lead to `state`.
    pub fn at(&self) -> u64 {
        self.at
    }

    /// Moves to the state after `target` steps, or to the end if that comes first.
    pub fn seek(&mut self, target: u64) {
        let saved = self.checkpoints.iter().chain(&self.stretch);
        let saved = saved.filter(|(at, _)| *at <= target).max_by_key(|(at, _)| *at);
        let (saved_at, saved) = saved.map_or((0, &self.start), |(at, state)| (*at, state));
        if !(saved_at..=target).contains(&self.at) {
            self.state.clone_from(saved);
            self.at = saved_at;
        }
        while self.at < target && self.state.step() {
            self.at += 1;
            self.save_if_due();
            if self.spacing > STRETCH && self.at == target - target % STRETCH {
                // Dropped first, so that two large states are never held for it.
                self.stretch = None;
                self.stretch = Some((self.at, self.state.clone()));
            }
        }
    }

    fn save_if_due(&mut self) {
        let is_new = self.checkpoints.last().is_none_or(|(at, _)| *at < self.at);
        while is_new && self.at.is_multiple_of(self.spacing) {
            let fits = self.checkpoint_bytes() + self.state.bytes() <= MOST_CHECKPOINT_BYTES;
            if fits && self.checkpoints.len() < MOST_CHECKPOINTS {
                return self.checkpoints.push((self.at, self.state.clone()));
            }
            self.spacing *= 2;
            self.checkpoints.retain(|(at, _)| at.is_multiple_of(self.spacing));
        }
    }

    fn checkpoint_bytes(&self) -> usize {
        self.checkpoints.iter().map(|(_, state)| state.bytes()).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use proptest::prelude::*;

    use super::*;

    const END: u64 = 10_000;

    #[derive(Clone, Default)]
    struct Counter {
        count: u64,
        bytes: usize,
        steps_by_all_clones: Rc<Cell<u64>>,
    }

    impl Step for Counter {
        fn step(&mut self) -> bool {
            let going = self.count < END;
            self.count += u64::from(going);
            self.steps_by_all_clones.update(|steps| steps + 1);
            going
        }

        fn bytes(&self) -> usize {
            self.bytes
        }
    }

    #[test]
    fn stepping_back_replays_only_a_short_stretch() {
        let mut replay = Replay::new(Counter::default());
        replay.seek(END);
        replay.state().steps_by_all_clones.set(0);
        replay.seek(END - 1);
        assert!(replay.state().steps_by_all_clones.get() < END / 30);
    }

    #[test]
    fn so_does_stepping_back_with_no_room_for_checkpoints() {
        let mut replay = Replay::new(Counter { bytes: usize::MAX / 2, ..Counter::default() });
        replay.seek(END);
        let replayed = (END - 4 * STRETCH..END).rev().map(|target| {
            replay.state().steps_by_all_clones.set(0);
            replay.seek(target);
            replay.state().steps_by_all_clones.get()
        });
        assert_eq!(replayed.filter(|steps| *steps >= STRETCH).count(), 4);
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn any_seeks_arrive_within_the_bounds(
            size in 0..24_u32,
            targets in prop::collection::vec(0..END + 500, 1..12),
        ) {
            let mut replay = Replay::new(Counter { bytes: 1 << size, ..Counter::default() });
            for target in targets {
                replay.seek(target);
                prop_assert_eq!(replay.at(), target.min(END));
                prop_assert_eq!(replay.state().count, replay.at());
                prop_assert!(replay.checkpoints.len() <= MOST_CHECKPOINTS);
                prop_assert!(replay.checkpoint_bytes() <= MOST_CHECKPOINT_BYTES);
            }
        }
    }
}
