//! One matrix product, timed and checked with the best kernel that each chip has.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Context as _, Result};
use rayon::ThreadPool;

use crate::cpu::matmul::{self, Shape};
use crate::gpu::Device;
use crate::labs::matmul_gpu::{Rung, time_rung};
use crate::measure::{Timing, host, time};

pub const TOP_RUNG: Rung = Rung::Vectorised;
/// Up to this side, the top rung's large tiles leave much of a GPU idle, so small tiles may win.
const LARGEST_FOR_SMALL_TILES: usize = 512;
/// The fewest calls that a timing makes, however small its budget, and one to spare.
pub const CALLS_PER_TIMING: f64 = 7.0;
/// Our A, B and C, the adapter's three, three in transit and two copies of the result.
const MATRICES_HELD: usize = 11;

pub struct Product {
    shape: Shape,
    a: Vec<f32>,
    b: Vec<f32>,
}

#[derive(Clone, Copy)]
pub struct Lap {
    /// From asking to hearing back, with the inputs already on the chip.
    pub compute: Timing,
    /// The seconds spent moving data there and back.
    pub copying: f64,
    /// The largest difference from the same sums in f64, over a sample of C.
    pub error: f64,
}

impl Lap {
    pub fn with_copies(&self) -> Timing {
        Timing { median: self.compute.median + self.copying, ..self.compute }
    }
}

impl Product {
    pub fn new(shape: Shape) -> Result<Product> {
        let side = shape.m.max(shape.n).max(shape.k);
        host::ensure_fits((MATRICES_HELD * side * side * size_of::<f32>()) as u64)?;
        let (a, b) = matmul::inputs(shape, 1);
        Ok(Product { shape, a, b })
    }

    pub fn on_cpu(&self, pool: &ThreadPool, budget: Duration) -> Result<Lap> {
        let mut c = vec![0.0; self.shape.m * self.shape.n];
        let compute = pool.install(|| {
            time(budget, || matmul::tuned(self.shape, &self.a, &self.b, black_box(&mut c)))
        });
        Ok(Lap { compute, copying: 0.0, error: self.check("the CPU", &c)? })
    }

    pub fn on_adapter(&self, device: &Device, budget: Duration) -> Result<Lap> {
        let top = self.on_rung(device, TOP_RUNG, budget)?;
        let is_out_of_time = top.compute.median * CALLS_PER_TIMING > budget.as_secs_f64();
        if self.shape.n > LARGEST_FOR_SMALL_TILES || is_out_of_time {
            return Ok(top);
        }
        let tiled = self.on_rung(device, Rung::Tiled, budget / 2)?;
        Ok(if tiled.compute.median < top.compute.median { tiled } else { top })
    }

    pub fn on_rung(&self, device: &Device, rung: Rung, budget: Duration) -> Result<Lap> {
        let (trip, c) = time_rung(device, rung, self.shape, &self.a, &self.b, budget)?;
        let compute = Timing { median: trip.total() - trip.copying(), ..trip.run };
        Ok(Lap { compute, copying: trip.copying(), error: self.check(&device.adapter.name, &c)? })
    }

    /// The largest error, provided that rounding explains it.
    fn check(&self, who: &str, c: &[f32]) -> Result<f64> {
        matmul::check(self.shape, &self.a, &self.b, c)
            .with_context(|| format!("{who} got the product wrong"))?;
        Ok(matmul::largest_error(self.shape, &self.a, &self.b, c))
    }
}
