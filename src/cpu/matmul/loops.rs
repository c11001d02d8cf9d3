//! The product as plain loops: in each of the six orders, and in blocks. Each adds A × B to C.

// The indices are the subject: a learner compares these loops with the formula.
#![allow(clippy::needless_range_loop)]

pub type Rows<'a> = &'a [&'a [f32]];
pub type RowsMut<'a, 'b> = &'a mut [&'b mut [f32]];

/// Rows of C, columns of C, and terms in each sum.
fn sizes(a: Rows, b: Rows) -> (usize, usize, usize) {
    (a.len(), b.first().map_or(0, |row| row.len()), b.len())
}

pub fn ijk(a: Rows, b: Rows, c: RowsMut) {
    let (m, n, depth) = sizes(a, b);
    // listing: ijk
    for i in 0..m {
        for j in 0..n {
            for k in 0..depth {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
    // end listing
}

pub fn jik(a: Rows, b: Rows, c: RowsMut) {
    let (m, n, depth) = sizes(a, b);
    // listing: jik
    for j in 0..n {
        for i in 0..m {
            for k in 0..depth {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
    // end listing
}

pub fn jki(a: Rows, b: Rows, c: RowsMut) {
    let (m, n, depth) = sizes(a, b);
    // listing: jki
    for j in 0..n {
        for k in 0..depth {
            for i in 0..m {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
    // end listing
}

pub fn kji(a: Rows, b: Rows, c: RowsMut) {
    let (m, n, depth) = sizes(a, b);
    // listing: kji
    for k in 0..depth {
        for j in 0..n {
            for i in 0..m {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
    // end listing
}

pub fn ikj(a: Rows, b: Rows, c: RowsMut) {
    let (m, _, depth) = sizes(a, b);
    // listing: ikj
    for i in 0..m {
        for k in 0..depth {
            // For every j: c[i][j] += a[i][k] * b[k][j]
            add_scaled(c[i], a[i][k], b[k]);
        }
    }
    // end listing
}

pub fn kij(a: Rows, b: Rows, c: RowsMut) {
    let (m, _, depth) = sizes(a, b);
    // listing: kij
    for k in 0..depth {
        for i in 0..m {
            // For every j: c[i][j] += a[i][k] * b[k][j]
            add_scaled(c[i], a[i][k], b[k]);
        }
    }
    // end listing
}

pub fn blocked(a: Rows, b: Rows, c: RowsMut, block: usize) {
    let (m, n, depth) = sizes(a, b);
    let blocks = |all: usize| (0..all).step_by(block).map(move |at| at..all.min(at + block));
    let tiles = blocks(m).flat_map(|rows| blocks(depth).map(move |terms| (rows.clone(), terms)));
    // listing: blocked
    for (rows, terms) in tiles {
        for cols in blocks(n) {
            for i in rows.clone() {
                let c_part = &mut c[i][cols.clone()];
                for k in terms.clone() {
                    add_scaled(c_part, a[i][k], &b[k][cols.clone()]);
                }
            }
        }
    }
    // end listing
}

/// The loop over j. Written without indices, it has no bounds checks and the compiler vectorises it.
#[inline]
fn add_scaled(c_row: &mut [f32], scale: f32, b_row: &[f32]) {
    for (c, b) in c_row.iter_mut().zip(b_row) {
        *c += scale * b;
    }
}
