//! The five kernels of the GPU ladder, and how to run one on the simulator or an adapter.

use std::borrow::Cow;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::cpu::matmul::{self, Shape};
use crate::gpu::{Buffer, Device, Dispatch};
use crate::kernel::{Buffers, Launch, Size};
use crate::labs::adapter::RoundTrip;
use crate::labs::variants::{self, Variant};
use crate::measure::host::ensure_fits;
use crate::report::{format_bytes, format_count};

/// Mesa's software adapters silently end a thread's loops after 65,535 turns in all. No rung takes
/// as many as two turns for each step along `k`.
const MOST_SOFTWARE_K: usize = 32_000;
/// A matrix may be held padded, staged, on the adapter, downloaded and as the result.
const COPIES: u64 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rung {
    Naive,
    Coalesced,
    Tiled,
    RegisterTiled,
    Vectorised,
}

impl Rung {
    pub const ALL: [Rung; 5] =
        [Rung::Naive, Rung::Coalesced, Rung::Tiled, Rung::RegisterTiled, Rung::Vectorised];

    pub const fn name(self) -> &'static str {
        match self {
            Rung::Naive => "naive",
            Rung::Coalesced => "coalesced",
            Rung::Tiled => "tiled",
            Rung::RegisterTiled => "register-tiled",
            Rung::Vectorised => "vectorised",
        }
    }

    pub fn source(self) -> &'static str {
        match self {
            Rung::Naive => include_str!("../../../shaders/matmul/naive.wgsl"),
            Rung::Coalesced => include_str!("../../../shaders/matmul/coalesced.wgsl"),
            Rung::Tiled => include_str!("../../../shaders/matmul/tiled.wgsl"),
            Rung::RegisterTiled => include_str!("../../../shaders/matmul/register_tiled.wgsl"),
            Rung::Vectorised => include_str!("../../../shaders/matmul/vectorised.wgsl"),
        }
    }

    /// With random inputs, in the buffers `size`, `a`, `b` and `c`.
    pub fn launch(self, shape: Shape) -> Result<Launch> {
        let [a, b, c] = self.words(shape);
        let buffers = [
            ("size", format!("{:?}", [shape.m, shape.n, shape.k])),
            ("a", format!("random:{a}:-1:1")),
            ("b", format!("random:{b}:-1:1")),
            ("c", format!("zeros:{c}")),
        ];
        variants::launch(Size::Groups(self.groups(shape)?), &buffers)
    }

    fn groups(self, Shape { m, n, .. }: Shape) -> Result<[u32; 3]> {
        let (x, y, side) = match self {
            Rung::Naive => (m, n, 16),
            Rung::Coalesced | Rung::Tiled => (n, m, 16),
            Rung::RegisterTiled => (n, m, 64),
            Rung::Vectorised => (n, m, 128),
        };
        Ok([x.div_ceil(side).try_into()?, y.div_ceil(side).try_into()?, 1])
    }

    /// The words that a row of `cols` values takes in this rung's buffers.
    fn pitch(self, cols: usize) -> usize {
        if self == Rung::Vectorised { cols.div_ceil(4).saturating_mul(4) } else { cols }
    }

    /// The lengths of `a`, `b` and `c`.
    fn words(self, Shape { m, n, k }: Shape) -> [usize; 3] {
        [(m, k), (k, n), (m, n)].map(|(rows, cols)| rows.saturating_mul(self.pitch(cols)))
    }

    /// Fails, saying why, unless `time_rung` can take this shape. Allocates nothing.
    pub fn ensure_runs(self, device: &Device, shape: Shape) -> Result<()> {
        let name = &device.adapter.name;
        ensure!(shape.m.min(shape.n).min(shape.k) > 0, "a matrix needs a row and a column");
        let bytes = self.words(shape).map(|words| (words as u64).saturating_mul(4));
        let largest = bytes.into_iter().fold(0, u64::max);
        // The kernels index with `u32`.
        let most = device.limits.storage_bytes.min(u32::MAX.into());
        ensure!(
            largest <= most,
            "a matrix needs {}, and {name} allows at most {}",
            format_bytes(largest as f64),
            format_bytes(most as f64)
        );
        ensure!(
            !device.adapter.is_software() || shape.k <= MOST_SOFTWARE_K,
            "a software adapter cuts long loops short, so k can be at most {}",
            format_count(MOST_SOFTWARE_K)
        );
        ensure_fits(COPIES * bytes.iter().sum::<u64>())
    }
}

/// Times `a × b` for about `budget`, and returns the product, which the caller should check.
pub fn time_rung(
    device: &Device,
    rung: Rung,
    shape: Shape,
    a: &[f32],
    b: &[f32],
    budget: Duration,
) -> Result<(RoundTrip, Vec<f32>)> {
    rung.ensure_runs(device, shape)?;
    let Shape { m, n, k } = shape;
    ensure!(a.len() == m * k && b.len() == k * n, "the matrices do not have the shape given");
    let kernel = device.compile(rung.source(), "main", &[])?;
    let size = [m as u32, n as u32, k as u32];
    let (a, b) = (repitched(a, k, rung.pitch(k)), repitched(b, n, rung.pitch(n)));
    let buffers = [
        Buffer::holding(0, &size),
        Buffer::holding(1, &a),
        Buffer::holding(2, &b),
        Buffer::zeros::<f32>(3, m * rung.pitch(n)).read_back(),
    ];
    let dispatch = Dispatch { kernel: &kernel, groups: rung.groups(shape)? };
    let mut job = device.job(&buffers, &[dispatch])?;
    let trip = RoundTrip::time(&mut job, budget)?;
    let c = job.output(3).context("cannot read the product")?;
    Ok((trip, repitched(&c, rung.pitch(n), n).into_owned()))
}

/// Each row of `from` words, cut or padded with zeros to `to` words.
fn repitched(matrix: &[f32], from: usize, to: usize) -> Cow<'_, [f32]> {
    if from == to {
        return matrix.into();
    }
    let rows = matrix.chunks(from);
    rows.flat_map(|row| row.iter().copied().chain(std::iter::repeat(0.0)).take(to)).collect()
}

impl Variant for Rung {
    type Size = Shape;

    fn label(&self) -> String {
        self.name().to_owned()
    }

    fn source(&self) -> &str {
        Rung::source(*self)
    }

    fn launch(&self, shape: Shape) -> Result<Launch> {
        Rung::launch(*self, shape)
    }

    fn check(&self, shape: Shape, _: &Buffers, after: &Buffers) -> Result<()> {
        let matrix = |name: &str, cols: usize| {
            let padded = variants::elements(after, name)?;
            anyhow::Ok(repitched(&padded, self.pitch(cols), cols).into_owned())
        };
        matmul::check(shape, &matrix("a", shape.k)?, &matrix("b", shape.n)?, &matrix("c", shape.n)?)
    }
}
