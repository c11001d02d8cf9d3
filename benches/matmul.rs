//! The tuned CPU multiply beside the `gemm` crate, taking turns so that both meet the same noise.

use std::time::{Duration, Instant};

use anyhow::Result;
use gemm::Parallelism;
use hwtutor::cpu::matmul::{self, Shape};
use hwtutor::cpu::pool;
use hwtutor::measure::host::usable_cores;

const SIZES: [usize; 4] = [512, 1000, 1024, 2048];
const TARGET: f64 = 0.9;
const BUDGET: Duration = Duration::from_millis(700);
const FEWEST_TURNS: usize = 5;

type Multiply = fn(Shape, &[f32], &[f32], &mut [f32]);

fn main() -> Result<()> {
    println!("f32 matmul with {}, median GFLOP/s", matmul::vector_name());
    println!("threads     n    tuned     gemm   ratio");
    let mut counts = vec![1, usable_cores()];
    counts.dedup();
    for threads in counts {
        let pool = pool(threads)?;
        for n in SIZES {
            let [ours, theirs] = pool.install(|| race(Shape::square(n), [matmul::tuned, gemm]))?;
            let ratio = ours / theirs;
            let missed = if ratio < TARGET { "  MISSED" } else { "" };
            println!(
                "{threads:7} {n:5} {ours:8.1} {theirs:8.1} {ratio:7.2}     target {TARGET}{missed}"
            );
        }
    }
    Ok(())
}

/// The median GFLOP/s of each, after a checked run that also warms it up.
fn race(shape: Shape, entrants: [Multiply; 2]) -> Result<[f64; 2]> {
    let (a, b) = matmul::inputs(shape, 1);
    let mut c = vec![0.0; shape.m * shape.n];
    for multiply in entrants {
        c.fill(f32::NAN);
        multiply(shape, &a, &b, &mut c);
        matmul::check(shape, &a, &b, &c)?;
    }
    let mut rates = [Vec::new(), Vec::new()];
    let began = Instant::now();
    while rates[0].len() < FEWEST_TURNS || began.elapsed() < BUDGET {
        for (multiply, rates) in entrants.iter().zip(&mut rates) {
            let start = Instant::now();
            multiply(shape, &a, &b, &mut c);
            rates.push(shape.flops() / start.elapsed().as_secs_f64() / 1e9);
        }
    }
    Ok(rates.map(|mut rates| {
        rates.sort_by(f64::total_cmp);
        rates[rates.len() / 2]
    }))
}

#[allow(unsafe_code)]
fn gemm(Shape { m, n, k }: Shape, a: &[f32], b: &[f32], c: &mut [f32]) {
    assert_eq!([a.len(), b.len(), c.len()], [m * k, k * n, m * n]);
    let parallelism = match rayon::current_num_threads() {
        1 => Parallelism::None,
        threads => Parallelism::Rayon(threads),
    };
    let (n_stride, k_stride) = (n as isize, k as isize);
    // SAFETY: the strides describe row-major matrices of the lengths asserted above.
    #[rustfmt::skip]
    unsafe {
        gemm::gemm(
            m, n, k,
            c.as_mut_ptr(), 1, n_stride, false,
            a.as_ptr(), 1, k_stride,
            b.as_ptr(), 1, n_stride,
            0.0, 1.0, false, false, false, parallelism,
        );
    };
}
