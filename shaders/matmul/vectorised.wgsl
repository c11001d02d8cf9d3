// A workgroup makes 128 by 128 cells, and a thread 8 by 8 of them.
// Every load and store moves four words, so the host pads each row to
// a multiple of four, and columns are counted in fours. A mat4x4f
// holds a 4 by 4 block: its element 0 is the block's first row.
struct Size { m: u32, n: u32, k: u32 }
@group(0) @binding(0) var<uniform> size: Size;
@group(0) @binding(1) var<storage, read> a: array<vec4f>;
@group(0) @binding(2) var<storage, read> b: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> c: array<vec4f>;

var<workgroup> a_tile: array<array<vec4f, 4>, 128>;
var<workgroup> b_tile: array<array<vec4f, 32>, 16>;

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) group: vec3u,
        @builtin(local_invocation_id) t: vec3u,
        @builtin(local_invocation_index) index: u32) {
    let top = group.y * 128u;
    let left = group.x * 32u;
    var sums: array<mat4x4f, 4>;
    for (var start = 0u; start < size.k; start += 16u) {
        fetch(index, top, left, start);
        fetch(index + 256u, top, left, start);
        workgroupBarrier();
        for (var i = 0u; i < 4u; i++) {
            let upper = a_block(t.y, i);
            let lower = a_block(t.y + 64u, i);
            let near = b_block(i * 4u, t.x);
            let far = b_block(i * 4u, t.x + 16u);
            sums[0] = add_block(sums[0], upper, near);
            sums[1] = add_block(sums[1], upper, far);
            sums[2] = add_block(sums[2], lower, near);
            sums[3] = add_block(sums[3], lower, far);
        }
        workgroupBarrier();
    }
    to_c(top + t.y, left + t.x, sums[0]);
    to_c(top + t.y, left + t.x + 16u, sums[1]);
    to_c(top + t.y + 64u, left + t.x, sums[2]);
    to_c(top + t.y + 64u, left + t.x + 16u, sums[3]);
}

// Fills one of the 512 places in each tile.
fn fetch(at: u32, top: u32, left: u32, start: u32) {
    let in_a = vec2u(at % 4u, at / 4u);
    let in_b = vec2u(at % 32u, at / 32u);
    a_tile[in_a.y][in_a.x] = from_a(top + in_a.y, start / 4u + in_a.x);
    b_tile[in_b.y][in_b.x] = from_b(start + in_b.y, left + in_b.x);
}

// Rows 16 apart, so that a warp's two rows fall in different banks.
fn a_block(row: u32, col: u32) -> mat4x4f {
    return mat4x4f(a_tile[row][col], a_tile[row + 16u][col],
                   a_tile[row + 32u][col], a_tile[row + 48u][col]);
}

fn b_block(row: u32, col: u32) -> mat4x4f {
    return mat4x4f(b_tile[row][col], b_tile[row + 1u][col],
                   b_tile[row + 2u][col], b_tile[row + 3u][col]);
}

fn add_block(sum: mat4x4f, x: mat4x4f, y: mat4x4f) -> mat4x4f {
    return mat4x4f(add_row(sum[0], x[0], y), add_row(sum[1], x[1], y),
                   add_row(sum[2], x[2], y), add_row(sum[3], x[3], y));
}

fn add_row(sum: vec4f, x: vec4f, y: mat4x4f) -> vec4f {
    let half = fma(x.yyyy, y[1], fma(x.xxxx, y[0], sum));
    return fma(x.wwww, y[3], fma(x.zzzz, y[2], half));
}

fn fours(words: u32) -> u32 {
    return (words + 3u) / 4u;
}

fn from_a(row: u32, col: u32) -> vec4f {
    if row >= size.m || col >= fours(size.k) { return vec4f(); }
    return a[row * fours(size.k) + col];
}

fn from_b(row: u32, col: u32) -> vec4f {
    if row >= size.k || col >= fours(size.n) { return vec4f(); }
    return b[row * fours(size.n) + col];
}

fn to_c(row: u32, col: u32, block: mat4x4f) {
    for (var j = 0u; j < 4u; j++) {
        if row + j * 16u < size.m && col < fours(size.n) {
            c[(row + j * 16u) * fours(size.n) + col] = block[j];
        }
    }
}
