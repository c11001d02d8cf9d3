// WORK multiply-adds on each element. The factors come in a buffer, so that no compiler can
// shorten the loop.

override WORK: u32 = 1;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> factors: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let i = id.y * groups.x * 256u + id.x;
    if i < arrayLength(&out) {
        let scale = factors[0];
        let shift = factors[1];
        var x = a[i];
        for (var round = 0u; round < WORK; round++) {
            x = x * scale + shift;
        }
        out[i] = x;
    }
}
