//! Facts and formulas about chips and numbers, with no I/O.

pub mod quantity;
