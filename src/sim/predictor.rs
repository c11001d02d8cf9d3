//! Three textbook branch predictors, each watching a single branch. `true` means taken.

use anyhow::{Result, bail};

/// Outcomes in each round of the pattern `random`.
const RANDOM_ROUND: usize = 8;

/// The outcomes that a branch will have, in rounds of equal length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchTrace {
    pub outcomes: Vec<bool>,
    pub round: usize,
    /// Whether every round is the same.
    pub repeats: bool,
}

impl BranchTrace {
    /// Reads letters such as `TTTN`, or the word `random`, which is the same on every host.
    pub fn parse(pattern: &str, rounds: usize) -> Result<BranchTrace> {
        if pattern.trim().eq_ignore_ascii_case("random") {
            let mut random = fastrand::Rng::with_seed(3);
            let outcomes = (0..rounds * RANDOM_ROUND).map(|_| random.bool()).collect();
            return Ok(BranchTrace { outcomes, round: RANDOM_ROUND, repeats: false });
        }
        let advice = "use T for taken and N for not taken, such as TTTN, or the word random";
        let mut round = Vec::new();
        for letter in pattern.chars() {
            match letter {
                'T' | 't' => round.push(true),
                'N' | 'n' => round.push(false),
                ' ' | ',' => {}
                other => bail!("`pattern` holds {other:?}: {advice}"),
            }
        }
        if round.is_empty() {
            bail!("`pattern` is empty: {advice}");
        }
        Ok(BranchTrace { outcomes: round.repeat(rounds), round: round.len(), repeats: true })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Design {
    /// Guesses whatever happened last.
    OneBit,
    /// One counter from 0 to 3, which guesses taken in its upper half.
    TwoBit,
    /// A 2-bit counter for each value that the last `length` outcomes can have.
    History { length: usize },
}

#[derive(Clone, Debug)]
pub struct Predictor {
    counters: Vec<u8>,
    highest: u8,
    /// Recent outcomes with the newest in the lowest bit, which also index `counters`.
    history: usize,
}

/// What one branch did to a predictor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guess {
    pub guessed: bool,
    pub outcome: bool,
    /// The counter that was asked, and its value before and after.
    pub slot: usize,
    pub before: u8,
    pub after: u8,
}

impl Guess {
    #[inline]
    pub fn is_wrong(&self) -> bool {
        self.guessed != self.outcome
    }
}

impl Predictor {
    /// Every counter starts one step short of guessing taken, and the history as all not taken.
    pub fn new(design: Design) -> Predictor {
        let (slots, highest) = match design {
            Design::OneBit => (1, 1),
            Design::TwoBit => (1, 3),
            Design::History { length } => (1 << length, 3),
        };
        Predictor { counters: vec![highest / 2; slots], highest, history: 0 }
    }

    pub fn counters(&self) -> &[u8] {
        &self.counters
    }

    /// The counter that will make the next guess.
    pub fn slot(&self) -> usize {
        self.history
    }

    #[inline]
    pub fn guesses_taken(&self, counter: u8) -> bool {
        counter > self.highest / 2
    }

    /// Guesses, then learns from the real outcome.
    #[inline]
    pub fn step(&mut self, outcome: bool) -> Guess {
        let (slot, before) = (self.history, self.counters[self.history]);
        let after = if outcome { (before + 1).min(self.highest) } else { before.saturating_sub(1) };
        self.counters[slot] = after;
        self.history = (slot << 1 | usize::from(outcome)) & (self.counters.len() - 1);
        Guess { guessed: self.guesses_taken(before), outcome, slot, before, after }
    }

    pub fn run(&mut self, outcomes: &[bool]) -> Vec<Guess> {
        outcomes.iter().map(|outcome| self.step(*outcome)).collect()
    }
}

pub fn count_wrong(guesses: &[Guess]) -> usize {
    guesses.iter().filter(|guess| guess.is_wrong()).count()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    const DESIGNS: [Design; 3] = [Design::OneBit, Design::TwoBit, Design::History { length: 3 }];

    fn wrong_in_last_round(pattern: &str) -> [usize; 3] {
        let tape = BranchTrace::parse(pattern, 8).unwrap();
        DESIGNS.map(|design| {
            count_wrong(&Predictor::new(design).run(&tape.outcomes)[7 * tape.round..])
        })
    }

    #[test]
    fn the_textbook_patterns_give_the_textbook_misses() {
        assert_eq!(wrong_in_last_round("TTTN"), [2, 1, 0]);
        assert_eq!(wrong_in_last_round("t, n"), [2, 2, 0]);
        assert_eq!(wrong_in_last_round("TTTTN"), [2, 1, 2]);
    }

    #[test]
    fn nothing_beats_a_coin_on_random_outcomes() {
        let tape = BranchTrace::parse("Random", 1000).unwrap();
        for design in DESIGNS {
            let wrong = count_wrong(&Predictor::new(design).run(&tape.outcomes));
            assert!((3800..4200).contains(&wrong), "{design:?}: {wrong}");
        }
    }

    #[test]
    fn a_bad_pattern_is_told_what_is_allowed() {
        assert!(
            BranchTrace::parse("TXN", 1).unwrap_err().to_string().contains("'X': use T for taken")
        );
        assert!(BranchTrace::parse(" ,", 1).unwrap_err().to_string().contains("empty"));
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn one_bit_is_wrong_exactly_at_each_change(outcomes in vec(any::<bool>(), 1..60)) {
            let changes = outcomes.windows(2).filter(|pair| pair[0] != pair[1]).count();
            let wrong = count_wrong(&Predictor::new(Design::OneBit).run(&outcomes));
            prop_assert_eq!(wrong, changes + usize::from(outcomes[0]));
        }

        #[test]
        fn history_learns_any_round_at_most_one_longer_than_itself(round in vec(any::<bool>(), 1..=5)) {
            let design = Design::History { length: (round.len() - 1).max(1) };
            let guesses = Predictor::new(design).run(&round.repeat(8));
            prop_assert_eq!(count_wrong(&guesses[7 * round.len()..]), 0);
        }

        #[test]
        fn any_text_gives_whole_rounds_or_an_error(text in "[TNtn ,x\\PC]{0,6}|[TN ]{0,9}", rounds in 1..9usize) {
            if let Ok(tape) = BranchTrace::parse(&text, rounds) {
                prop_assert!(tape.round > 0);
                prop_assert_eq!(tape.outcomes.len(), tape.round * rounds);
            }
        }
    }
}
