//! Kernels that really run on this machine's CPU, and the data that they run on.

pub mod branching;
pub mod multiply_add;
pub mod chains;
pub mod vector_add;
