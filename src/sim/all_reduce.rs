//! A ring all-reduce of real values, on a torus of chips. A ring is a torus with one row.
//! Each chip holds as many values as there are chips, so that every piece is a whole number of them.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Torus {
    pub rows: usize,
    pub columns: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phase {
    pub along_rows: bool,
    /// The receiver adds what arrives. Otherwise it copies it.
    pub adds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub value: u32,
    /// How many chips' values have gone into it.
    pub parts: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    pub piece: Range<usize>,
}

/// The chips after a step, with the step that led there.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub chips: Vec<Vec<Cell>>,
    pub phase: Option<Phase>,
    /// One from each chip, in order.
    pub messages: Vec<Message>,
    /// Values that each chip has sent so far.
    pub sent: usize,
}

impl Torus {
    /// The grid of `chips` that is nearest to a square.
    pub fn squarest(chips: usize) -> Torus {
        let rows = (1..=chips.isqrt()).rev().find(|rows| chips.is_multiple_of(*rows)).unwrap_or(1);
        Torus { rows, columns: chips / rows }
    }

    pub fn chips(self) -> usize {
        self.rows * self.columns
    }

    /// Every state, from the start to the finish.
    pub fn all_reduce(self, values: &[Vec<u32>]) -> Vec<State> {
        let cells = |chip: &Vec<u32>| chip.iter().map(|&value| Cell { value, parts: 1 }).collect();
        let chips = values.iter().map(cells).collect();
        let mut states = vec![State { chips, phase: None, messages: Vec::new(), sent: 0 }];
        for (along_rows, adds) in [(true, true), (false, true), (false, false), (true, false)] {
            let phase = Phase { along_rows, adds };
            for turn in 0..if along_rows { self.columns } else { self.rows } - 1 {
                let messages = (0..self.chips()).map(|from| self.message(from, phase, turn));
                states.push(states[states.len() - 1].after(phase, messages.collect()));
            }
        }
        states
    }

    /// A chip passes on the piece that it has just received. Adding leaves it with the finished
    /// piece one place past its own, which is where copying starts.
    fn message(self, from: usize, phase: Phase, turn: usize) -> Message {
        let Torus { rows, columns } = self;
        let (row, column) = (from / columns, from % columns);
        let piece = |place: usize, ring| (place + ring + usize::from(!phase.adds) - turn) % ring;
        let next_column = (column + 1) % columns;
        if phase.along_rows {
            let start = piece(column, columns) * rows;
            Message { from, to: row * columns + next_column, piece: start..start + rows }
        } else {
            let start = next_column * rows + piece(row, rows);
            Message { from, to: (row + 1) % rows * columns + column, piece: start..start + 1 }
        }
    }
}

impl State {
    fn after(&self, phase: Phase, messages: Vec<Message>) -> State {
        let mut chips = self.chips.clone();
        for Message { from, to, piece } in &messages {
            for index in piece.clone() {
                let (arrived, held) = (self.chips[*from][index], self.chips[*to][index]);
                let sum =
                    Cell { value: held.value + arrived.value, parts: held.parts + arrived.parts };
                chips[*to][index] = if phase.adds { sum } else { arrived };
            }
        }
        State { chips, phase: Some(phase), sent: self.sent + messages[0].piece.len(), messages }
    }

    /// Whether every chip holds the sums of `values`, as added up directly.
    pub fn holds_sums_of(&self, values: &[Vec<u32>]) -> bool {
        let sum = |index: usize| values.iter().map(|chip| chip[index]).sum::<u32>();
        let is_right = |(index, cell): (usize, &Cell)| cell.value == sum(index);
        self.chips.iter().all(|chip| chip.iter().enumerate().all(is_right))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn every_chip_ends_with_the_sums_and_not_a_step_early(
            rows in 1..5usize,
            columns in 2..7usize,
            seed in any::<u64>(),
        ) {
            let (chips, mut random) = (rows * columns, fastrand::Rng::with_seed(seed));
            let values: Vec<Vec<u32>> =
                (0..chips).map(|_| (0..chips).map(|_| random.u32(1..1000)).collect()).collect();
            let states = Torus { rows, columns }.all_reduce(&values);
            let steps = states.len() - 1;
            prop_assert_eq!(steps, 2 * (rows - 1) + 2 * (columns - 1));
            prop_assert_eq!(states[steps].sent, 2 * (chips - 1));
            prop_assert!(states[steps].holds_sums_of(&values));
            prop_assert!(!states[steps - 1].holds_sums_of(&values));
        }
    }
}
