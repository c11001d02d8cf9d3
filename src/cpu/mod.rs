//! Kernels that really run on this machine's CPU, and the data that they run on.

pub mod branching;
pub mod calls;
pub mod chains;
pub mod chase;
pub mod counters;
pub mod feed;
pub mod fibonacci;
pub mod fusion;
pub mod matmul;
pub mod multiply_add;
pub mod native;
pub mod network;
pub mod peak;
mod pool;
pub mod scaling;
pub mod stream;
pub mod vector_add;
mod widest;

pub use pool::pool;
