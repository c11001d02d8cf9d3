// A little of everything: a strided load, a bank conflict, a barrier and a branch.
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
var<workgroup> tile: array<f32, 128>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x * 2u;
    let slot = i % 128u;
    tile[slot] = a[i];
    workgroupBarrier();
    if id.x % 64u < 56u {
        out[id.x] = tile[126u - slot];
    }
}
