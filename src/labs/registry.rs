//! Every lab, in the order that the course meets them.

use anyhow::{Result, anyhow};

use super::Lab;
use crate::report::did_you_mean;

pub static LABS: &[&Lab] = &[
    // Start
    &super::three_chips::LAB,
    &super::machine::LAB,
    &super::warm_up::LAB,
    &super::deleted_work::LAB,
    &super::waiting::LAB,
    // CPU
    &super::branching::LAB,
    &super::predictor::LAB,
    &super::chains::LAB,
    &super::calls::LAB,
    &super::pointer_chase::LAB,
    &super::cache_line::LAB,
    &super::scaling::LAB,
    &super::false_sharing::LAB,
    &super::turns::LAB,
    // GPU
    &super::vector_add::LAB,
    &super::debugger::LAB,
    &super::occupancy::LAB,
    &super::anatomy::LAB,
    &super::waves::LAB,
    &super::divergence::LAB,
    &super::latency_hiding::LAB,
    &super::stride::LAB,
    &super::bank_view::LAB,
    &super::banks::LAB,
    &super::offload::MODEL,
    &super::offload::LAB,
    // Matmul
    &super::matmul::LAB,
    &super::matmul_cpu::LAB,
    &super::matmul_gpu::LAB,
    &super::roofline::LAB,
    &super::chip_roofline::LAB,
    &super::matmul_race::LAB,
    // Tensors
    &super::shapes::LAB,
    &super::float::LAB,
    &super::matmul_error::LAB,
    &super::networks::LAB,
    &super::batch_sweep::LAB,
    // TPU
    &super::systolic::LAB,
    &super::tpu_roofline::LAB,
    &super::tpu_v1::LAB,
    &super::compilers::FUSION,
    &super::compilers::LAB,
    &super::compilers::CACHE,
    &super::pods::LAB,
    &super::pods::SCALING,
    // Choosing
    &super::sizing::LAB,
    &super::chip_table::LAB,
    &super::bottlenecks::LAB,
    // Sidebars
    &super::tracing::TRACE,
    &super::tracing::HUNT,
    &super::tracing::PIPELINE,
    &super::gateway::spike::LAB,
    &super::gateway::request::LAB,
    &super::gateway::fan_out::LAB,
    &super::oauth::LOGIN,
    &super::oauth::SERVICE,
    // For instructors
    &super::experiment::LAB,
];

pub fn find(name: &str) -> Result<&'static Lab> {
    LABS.iter().copied().find(|lab| lab.name == name).ok_or_else(|| {
        anyhow!(
            "no lab is called `{name}`. {}",
            did_you_mean(name, LABS.iter().map(|lab| lab.name))
        )
    })
}
