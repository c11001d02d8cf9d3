// A workgroup makes 64 by 64 cells, and a thread 4 by 4 of them, so
// 8 loads from the tiles feed 16 multiply-adds. A thread's cells are
// 16 apart, which keeps neighbouring lanes on neighbouring words.
struct Size { m: u32, n: u32, k: u32 }
@group(0) @binding(0) var<uniform> size: Size;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;

var<workgroup> a_tile: array<array<f32, 16>, 64>;
var<workgroup> b_tile: array<array<f32, 64>, 16>;

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) group: vec3u,
        @builtin(local_invocation_id) t: vec3u) {
    let row = group.y * 64u + t.y;
    let col = group.x * 64u + t.x;
    var sums: array<vec4f, 4>;
    for (var start = 0u; start < size.k; start += 16u) {
        for (var j = 0u; j < 64u; j += 16u) {
            a_tile[t.y + j][t.x] = from_a(row + j, start + t.x);
            b_tile[t.y][t.x + j] = from_b(start + t.y, col + j);
        }
        workgroupBarrier();
        for (var i = 0u; i < 16u; i++) {
            let across = vec4f(
                b_tile[i][t.x], b_tile[i][t.x + 16u],
                b_tile[i][t.x + 32u], b_tile[i][t.x + 48u]);
            // Only fixed indices let an array stay in registers.
            sums[0] += a_tile[t.y][i] * across;
            sums[1] += a_tile[t.y + 16u][i] * across;
            sums[2] += a_tile[t.y + 32u][i] * across;
            sums[3] += a_tile[t.y + 48u][i] * across;
        }
        workgroupBarrier();
    }
    to_c(row, col, sums[0]);
    to_c(row + 16u, col, sums[1]);
    to_c(row + 32u, col, sums[2]);
    to_c(row + 48u, col, sums[3]);
}

// Zeros past the edges add nothing to a sum.
fn from_a(row: u32, col: u32) -> f32 {
    if row >= size.m || col >= size.k { return 0.0; }
    return a[row * size.k + col];
}

fn from_b(row: u32, col: u32) -> f32 {
    if row >= size.k || col >= size.n { return 0.0; }
    return b[row * size.n + col];
}

fn to_c(row: u32, col: u32, sums: vec4f) {
    for (var j = 0u; j < 4u; j++) {
        if row < size.m && col + j * 16u < size.n {
            c[row * size.n + col + j * 16u] = sums[j];
        }
    }
}
