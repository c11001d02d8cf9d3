// out = 1 + x + x² + ... with one load, REPEATS multiply-adds and one store for each element.

override REPEATS: u32 = 4;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&out) {
        let x = a[id.x];
        var sum = 1.0;
        for (var i = 0u; i < REPEATS; i++) {
            sum = fma(sum, x, 1.0);
        }
        out[id.x] = sum;
    }
}
