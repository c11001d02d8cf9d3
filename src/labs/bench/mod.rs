//! The one place that knows how to measure. A `Bench` opens the adapter, searches for a size,
//! checks memory, interleaves variants and chooses their clock. The `Conditions` that it records
//! travel with the readings, and judge noise when the report is made.

mod adapter;
mod conditions;
mod gpu;
mod host;
mod native;
mod sizes;
#[cfg(test)]
mod tests;
mod times;
mod variant;

pub use adapter::{CRASHED, cause, open_adapter};
pub use conditions::{ADAPTER, ADAPTER_KIND, AdapterUse, Conditions, LANES, Measurement, UNIFIED};
pub use gpu::{GpuBench, Refusal};
pub use host::Bench;
#[cfg(test)]
pub use host::on_a_bench;
pub use sizes::{Until, halvings};
pub use times::{KernelTime, RoundTrip, crossover};
pub use variant::{
    BufferViews, Variant, elements, expect, folded, launch, reads_unwritten_memory, simulate, views,
};
