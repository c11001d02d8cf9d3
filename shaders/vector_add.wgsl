// sum = a + b, with one thread for each element.

override WORKGROUP_SIZE: u32 = 64;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> sum: array<f32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    // A row of a dispatch may hold as few as 65,535 workgroups, so long arrays take several rows.
    let i = id.y * groups.x * WORKGROUP_SIZE + id.x;
    if i < arrayLength(&sum) {
        sum[i] = a[i] + b[i];
    }
}
