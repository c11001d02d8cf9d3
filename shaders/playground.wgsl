//! threads 64
//! buffer a = iota:64
//! buffer out = zeros:64

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    // TODO: anything you like.
    out[i] = a[i];
}
