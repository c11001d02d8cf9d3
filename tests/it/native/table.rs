//! Many expressions in one kernel, on every pair of awkward numbers and on seeded ones.

use anyhow::{Result, ensure};
use fastrand::Rng;
use half::{bf16, f16};
use hwtutor::kernel::program::ScalarType;
use hwtutor::kernel::{BufferSpec, Language, Scalar};

use super::{Tolerance, assert_all_pass, read, run_natively, simulate};
use crate::differential::seeds;

/// Enough for every pair of awkward numbers, and as many seeded rows again.
const ROWS: usize = 4096;

/// Expressions in `a`, `b` and `c`, which are scalars in CUDA and vectors of four in WGSL.
pub struct Table {
    pub language: Language,
    pub argument: ScalarType,
    /// What each expression is converted to.
    pub result: ScalarType,
    /// With semicolons between them.
    pub expressions: String,
    pub tolerance: Tolerance,
}

pub fn check(tables: impl IntoIterator<Item = Table>) {
    let mut results = Vec::new();
    for table in tables {
        for seed in seeds(0..1) {
            results.push((format!("{} with seed {seed}", table.argument), table.compare(seed)));
        }
    }
    assert_all_pass(results);
}

fn float_bits(ty: ScalarType, number: f64) -> u64 {
    match ty {
        ScalarType::F16 => f16::from_f64(number).to_bits().into(),
        ScalarType::BF16 => bf16::from_f64(number).to_bits().into(),
        ScalarType::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}

/// As bits.
fn awkward(ty: ScalarType) -> Vec<u64> {
    if !ty.is_float() {
        let top = 1_u64 << (8 * ty.bytes() - 1);
        let sizes = [0, 1, 2, 3, 7, 8, 31, 32, 33, 63, 64, 127, 128, 255, 256, 65520, 0x100_0001];
        let sizes = sizes.into_iter().chain([top - 1, top, 1 << 31, 1 << 32, (1 << 53) + 1]);
        return sizes.flat_map(|size| [size, size.wrapping_neg()]).collect();
    }
    let infinity = float_bits(ty, f64::INFINITY);
    let least_normal = 1 << infinity.trailing_zeros();
    let ordinary = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 10.0, 100.0, 2049.0, 65520.0, 3e-8];
    let limits = [31, 32, 63, 64].map(|bits| 2_f64.powi(bits));
    let numbers = ordinary.into_iter().chain(limits).chain([f64::NAN]).map(|it| float_bits(ty, it));
    let edges = [0, 1, least_normal, float_bits(ty, 0.5) - 1, infinity - 1, infinity];
    numbers.chain(edges).flat_map(|bits| [bits, bits | float_bits(ty, -0.0)]).collect()
}

fn seeded(ty: ScalarType, rng: &mut Rng) -> u64 {
    if !ty.is_float() {
        let size = rng.u64(..) >> rng.u32(..64);
        return if rng.bool() { size.wrapping_neg() } else { size };
    }
    let size = match rng.u32(..5) {
        0 => return rng.u64(..),
        1 => f64::from(rng.u32(..80)) / 4.0,
        2 => rng.f64(),
        3 => rng.f64() * 20.0,
        _ => rng.f64() * 2_f64.powi(rng.i32(-30..70)),
    };
    float_bits(ty, if rng.bool() { -size } else { size })
}

impl Table {
    fn expressions(&self) -> Vec<&str> {
        self.expressions.split(';').map(str::trim).collect()
    }

    /// The rows that one thread takes.
    fn width(&self) -> usize {
        if self.language == Language::Wgsl { 4 } else { 1 }
    }

    /// The bits of `a`, `b` and `c` in each row.
    fn arguments(&self, seed: u64) -> [Vec<u64>; 3] {
        let (mut rng, awkward) = (Rng::with_seed(seed), awkward(self.argument));
        let mut rows = Vec::new();
        for &a in &awkward {
            rows.extend(awkward.iter().map(|&b| [a, b, awkward[rng.usize(..awkward.len())]]));
        }
        rows.resize_with(ROWS, || [(); 3].map(|()| seeded(self.argument, &mut rng)));
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column]).collect())
    }

    fn source(&self) -> String {
        let (expressions, threads) = (self.expressions(), ROWS / self.width());
        let (argument, result, count) = (self.argument, self.result, expressions.len());
        let mut text = format!("//! threads {threads}\n//! buffer out = zeros:{}\n", ROWS * count);
        if self.language == Language::Wgsl {
            text += &format!(
                "enable f16;
                alias T = {argument};
                @group(0) @binding(0) var<storage> given: array<vec4<T>>;
                @group(0) @binding(1) var<storage, read_write> out: array<vec4<{result}>>;
                @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
                let i = id.x;
                let a = given[i]; let b = given[{threads} + i]; let c = given[2 * {threads} + i];\n"
            );
        } else {
            let (argument, result) = (argument.c_name(), result.c_name());
            text += &format!(
                "//! block 64
                typedef {argument} T;
                __global__ void each(const T *given, {result} *out) {{
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                T a = given[i], b = given[{threads} + i], c = given[2 * {threads} + i];\n"
            );
        }
        let conversion = if self.width() == 4 { format!("vec4<{result}>") } else { String::new() };
        for (position, expression) in expressions.iter().enumerate() {
            text += &format!("out[{} + i] = {conversion}({expression});\n", position * threads);
        }
        text + "}"
    }

    fn compare(&self, seed: u64) -> Result<()> {
        let numbers = |bits: Vec<u64>| {
            Vec::from_iter(bits.into_iter().map(|it| Scalar::from_bits(self.argument, it)))
        };
        let arguments = self.arguments(seed).map(numbers);
        let (kernel, mut launch) = read(self.language, &self.source());
        launch.buffers.insert("given".into(), BufferSpec::List(arguments.concat()));
        let simulated = simulate(&kernel, &launch)?.buffers;
        run_natively(&kernel, &launch, 1, |native| {
            if native["out"] == simulated["out"] {
                return Ok(());
            }
            let [expected, actual] =
                [&simulated, native].map(|it| kernel.scalars("out", &it["out"]));
            self.compare_results(&arguments, &expected, &actual)
        })
    }

    /// Names the first row on which each expression differs.
    fn compare_results(
        &self,
        arguments: &[Vec<Scalar>; 3],
        expected: &[Scalar],
        actual: &[Scalar],
    ) -> Result<()> {
        let mut differences = String::new();
        for (position, expression) in self.expressions().iter().enumerate() {
            let [expected, actual] = [expected, actual].map(|it| &it[position * ROWS..][..ROWS]);
            let differs = |&row: &usize| !self.tolerance.accepts(expected[row], actual[row]);
            if let Some(row) = (0..ROWS).find(differs) {
                let first = row - row % self.width();
                let given = arguments.each_ref().map(|it| &it[first..first + self.width()]);
                let (expected, actual) = (expected[row], actual[row]);
                differences += &format!(
                    "\n  {expression} is {actual}, not {expected}, in part {} of {given:?}",
                    row - first
                );
            }
        }
        ensure!(differences.is_empty(), differences);
        Ok(())
    }
}
