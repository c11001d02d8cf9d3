// One thread for each cell of C. Neighbouring lanes go along a row.
struct Size { m: u32, n: u32, k: u32 }
@group(0) @binding(0) var<uniform> size: Size;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let row = id.y;
    let col = id.x;
    if row >= size.m || col >= size.n { return; }
    var sum = 0.0;
    for (var i = 0u; i < size.k; i++) {
        sum += a[row * size.k + i] * b[i * size.n + col];
    }
    c[row * size.n + col] = sum;
}
