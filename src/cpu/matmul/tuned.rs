//! The fast multiply. A tile of C stays in registers, and everything else exists to feed it:
//! a strip of A waits in the L1 cache while panels of B stream past it from L2.
//! The plan follows Goto and van de Geijn, "Anatomy of High-Performance Matrix Multiplication".

use std::cell::Cell;
use std::ops::Range;
use std::thread::LocalKey;

use bytemuck::cast_slice;
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Shape;

/// This file, for its listings: `micro` and `pack`.
pub const TUNED_SOURCE: &str = include_str!("tuned.rs");

/// Rows in a tile. At two vectors a row, its sums take 12 of AVX2's 16 registers.
const ROWS: usize = 6;
/// Steps along k in one pass over C.
const DEPTH: usize = 256;
/// Columns in a group of B's panels, which should sit in L2 with room to spare.
const GROUP: usize = 128;
/// Columns of B that are packed at once, for all threads to share in L3.
const SLAB: usize = 2048;
/// The most rows of C in one thread's task.
const BAND: usize = 16 * ROWS;

/// A tile's rows of A, copied together so that the matrix's width cannot make them clash in cache.
type Strip = [[f32; DEPTH]; ROWS];

thread_local! {
    // Kept between calls, because fresh memory costs a page fault every 4 kB.
    static PACKED_A: Cell<Vec<f32>> = const { Cell::new(Vec::new()) };
    static PACKED_B: Cell<Vec<f32>> = const { Cell::new(Vec::new()) };
}

/// Overwrites `c` with A x B, using every thread of the current rayon pool.
pub fn tuned(shape: Shape, a: &[f32], b: &[f32], c: &mut [f32]) {
    Arch::new().dispatch(Product { shape, a, b, c });
}

/// The instructions that `tuned` uses on this machine.
pub fn vector_name() -> &'static str {
    match Arch::new() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Arch::V4(_) => "AVX-512",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Arch::V3(_) => "AVX2",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "NEON",
        _ => "portable code",
    }
}

struct Product<'a> {
    shape: Shape,
    a: &'a [f32],
    b: &'a [f32],
    c: &'a mut [f32],
}

impl WithSimd for Product<'_> {
    type Output = ();

    /// Picks the widest tile that the registers hold.
    fn with_simd<S: Simd>(self, simd: S) {
        if S::IS_SCALAR {
            // The compiler can join these 8 single numbers into two 128-bit vectors.
            self.multiply::<S, 8>(simd);
        } else if S::REGISTER_COUNT >= 32 {
            self.multiply::<S, 4>(simd);
        } else {
            self.multiply::<S, 2>(simd);
        }
    }
}

/// The part of B that is packed for one pass.
struct Slab {
    steps: Range<usize>,
    columns: Range<usize>,
}

impl Product<'_> {
    /// Multiplies with tiles that are `V` vectors wide.
    fn multiply<S: Simd, const V: usize>(self, simd: S) {
        let Product { shape: Shape { m, n, k }, a, b, c } = self;
        assert_eq!([a.len(), b.len(), c.len()], [m * k, k * n, m * n], "sizes must fit the shape");
        if k == 0 || c.is_empty() {
            return c.fill(0.0);
        }
        let band = band_rows(m, rayon::current_num_threads());
        for columns in pieces(0..n, SLAB) {
            for steps in pieces(0..k, DEPTH) {
                let len = steps.len() * columns.len().next_multiple_of(V * S::F32_LANES);
                let slab = Slab { steps, columns: columns.clone() };
                with_buffer(&PACKED_B, len, |packed| {
                    let groups = packed.par_chunks_mut(slab.steps.len() * GROUP);
                    groups.enumerate().for_each(|(index, group)| {
                        let left = columns.start + index * GROUP;
                        let b = &b[slab.steps.start * n..slab.steps.end * n];
                        pack_b::<S, V>(b, n, left..columns.end.min(left + GROUP), group);
                    });
                    let bands = a.par_chunks(band * k).zip(c.par_chunks_mut(band * n));
                    bands.with_max_len(1).for_each(|(a, c)| {
                        with_buffer(&PACKED_A, band * DEPTH, |strips| {
                            let strips = pack_a(a, k, &slab.steps, strips);
                            simd.vectorize(Band::<V> { strips, packed, slab: &slab, c, n });
                        });
                    });
                });
            }
        }
    }
}

/// Rows in a task: whole tiles, and a few tasks for each thread so that they finish together.
fn band_rows(m: usize, threads: usize) -> usize {
    let tasks = m.div_ceil(BAND).next_multiple_of(threads).max(4 * threads);
    m.div_ceil(tasks).next_multiple_of(ROWS)
}

fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Lends `len` numbers of stale scratch space that start on a cache line.
fn with_buffer(home: &'static LocalKey<Cell<Vec<f32>>>, len: usize, work: impl FnOnce(&mut [f32])) {
    const LINE: usize = 64;
    // Taken, not borrowed: a waiting rayon thread may start another multiply.
    let mut buffer = home.take();
    buffer.resize(buffer.len().max(len + LINE / size_of::<f32>()), 0.0);
    let start = buffer.as_ptr().align_offset(LINE);
    work(&mut buffer[start..][..len]);
    home.set(buffer);
}

/// Copies these steps of each row of `a` into strips. Rows past the last are zero.
fn pack_a<'a>(a: &[f32], k: usize, steps: &Range<usize>, buffer: &'a mut [f32]) -> &'a [Strip] {
    let count = a.len() / k;
    let rows = &mut buffer.as_chunks_mut::<DEPTH>().0[..count.next_multiple_of(ROWS)];
    for (row, source) in rows.iter_mut().zip(a.chunks(k)) {
        row[..steps.len()].copy_from_slice(&source[steps.clone()]);
    }
    rows[count..].fill([0.0; DEPTH]);
    rows.as_chunks().0
}

/// Copies these columns of `b` into panels, each as wide as a tile.
#[inline]
fn pack_b<S: Simd, const V: usize>(b: &[f32], n: usize, columns: Range<usize>, out: &mut [f32]) {
    let (width, depth) = (V * S::F32_LANES, b.len() / n);
    // listing: pack
    // Cut B into narrow panels, stored in the order they will be read.
    for (step, row) in b.chunks(n).enumerate() {
        for (panel, piece) in row[columns.clone()].chunks(width).enumerate() {
            let slot = &mut out[(panel * depth + step) * width..][..width];
            if piece.len() == width {
                slot.copy_from_slice(piece);
            } else {
                slot.fill(0.0); // pad the ragged edge
                slot[..piece.len()].copy_from_slice(piece);
            }
        }
    }
    // end listing
}

/// One task: a band of C's rows, from every strip times every panel.
struct Band<'a, const V: usize> {
    strips: &'a [Strip],
    packed: &'a [f32],
    slab: &'a Slab,
    c: &'a mut [f32],
    n: usize,
}

impl<const V: usize> WithSimd for Band<'_, V> {
    type Output = ();

    // Only code that is inlined all the way up is compiled for the chosen instructions.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Band { strips, packed, slab, c, n } = self;
        let (width, depth) = (V * S::F32_LANES, slab.steps.len());
        let first_pass = slab.steps.start == 0;
        for (index, group) in packed.chunks(depth * GROUP).enumerate() {
            let group = cast_slice::<f32, S::f32s>(group).as_chunks::<V>().0;
            for (strip, c) in strips.iter().zip(c.chunks_mut(ROWS * n)) {
                let mut left = slab.columns.start + index * GROUP;
                for panel in group.chunks(depth) {
                    let tile = micro(simd, strip, panel);
                    if left + width <= n && c.len() == ROWS * n {
                        for (row, sums) in tile.iter().enumerate() {
                            store(&mut c[row * n + left..][..width], cast_slice(sums), first_pass);
                        }
                    } else {
                        store_ragged::<S, V>(tile, c, n, left, first_pass);
                    }
                    left += width;
                }
            }
        }
    }
}

/// The micro-kernel: one tile of C, from a strip of A and a panel of B.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "indices read as the lesson's formula does")]
fn micro<S: Simd, const V: usize>(
    simd: S,
    strip: &Strip,
    panel: &[[S::f32s; V]],
) -> [[S::f32s; V]; ROWS] {
    let depth = panel.len().min(DEPTH);
    // listing: micro
    // A tile of C, ROWS by V vectors, stays in registers throughout.
    let mut c = [[simd.splat_f32s(0.0); V]; ROWS];
    for k in 0..depth {
        let b = panel[k]; // V vectors of B, each used ROWS times
        for i in 0..ROWS {
            let a = simd.splat_f32s(strip[i][k]); // one number, every lane
            for j in 0..V {
                c[i][j] = simd.mul_add_e_f32s(a, b[j], c[i][j]); // a*b + c
            }
        }
    }
    // end listing
    c
}

/// Stores the part of a tile that lies inside C.
#[inline(always)]
fn store_ragged<S: Simd, const V: usize>(
    tile: [[S::f32s; V]; ROWS],
    c: &mut [f32],
    n: usize,
    left: usize,
    first_pass: bool,
) {
    for (row, sums) in c.chunks_mut(n).zip(&tile) {
        store(&mut row[left..], cast_slice(sums), first_pass);
    }
}

#[inline(always)]
fn store(cells: &mut [f32], sums: &[f32], first_pass: bool) {
    for (cell, sum) in cells.iter_mut().zip(sums) {
        *cell = if first_pass { *sum } else { *cell + sum };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulp::Scalar;

    use super::*;
    use crate::cpu::pool;

    /// Small whole numbers make every order of addition exact, so every cell must be equal.
    fn assert_exact(shape: Shape, threads: usize) {
        let Shape { m, n, k } = shape;
        let mut random = fastrand::Rng::with_seed(3);
        let mut matrix = |len| (0..len).map(|_| f32::from(random.i8(-9..10))).collect::<Vec<_>>();
        let (a, b) = (&matrix(m * k), &matrix(k * n));
        let cell = |at: usize| (0..k).map(|p| a[at / n * k + p] * b[p * n + at % n]).sum();
        let expected: Vec<f32> = (0..m * n).map(cell).collect();
        let ways: [fn(Product); 3] =
            [|it| tuned(it.shape, it.a, it.b, it.c), |it| it.with_simd(Scalar), wide_tile];
        let pool = pool(threads).unwrap();
        for (index, way) in ways.iter().enumerate() {
            let mut c = vec![f32::NAN; m * n];
            pool.install(|| way(Product { shape, a, b, c: &mut c }));
            assert!(c == expected, "way {index} at {shape:?} on {threads} threads");
        }
    }

    /// AVX-512's tile of four 16-lane vectors, in portable code.
    fn wide_tile(product: Product) {
        product.multiply::<_, 4>(pulp::Scalar512b);
    }

    #[test]
    fn empty_shapes_and_those_just_past_each_block_are_exact() {
        let empty = [[0, 0, 0], [0, 3, 4], [3, 0, 4], [3, 4, 0], [1, 1, 1]];
        let past = [[9 * BAND + 1, 3, 2], [7, SLAB + GROUP + 1, 3], [7, GROUP + 1, DEPTH + 1]];
        for [m, n, k] in empty.into_iter().chain(past).chain([[ROWS, 64, 2 * DEPTH]]) {
            assert_exact(Shape { m, n, k }, 2);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(48))]

        #[test]
        fn any_shape_is_exact(m in 0..60usize, n in 0..150usize, k in 0..24usize, threads in 1..4usize) {
            assert_exact(Shape { m, n, k }, threads);
        }
    }
}
