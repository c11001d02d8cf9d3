// Two ways to share out an array, when each thread doubles `per_thread` values.
override per_thread: u32;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

// Each thread takes a run of its own, as each core of a CPU would.
@compute @workgroup_size(64)
fn chunks(@builtin(global_invocation_id) id: vec3u) {
    for (var turn = 0u; turn < per_thread; turn++) {
        let i = id.x * per_thread + turn;
        if i < arrayLength(&a) {
            out[i] = 2.0 * a[i];
        }
    }
}

// On each turn, neighbouring threads take neighbouring values.
@compute @workgroup_size(64)
fn interleaved(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var turn = 0u; turn < per_thread; turn++) {
        let i = (group.x * per_thread + turn) * 64 + thread;
        if i < arrayLength(&a) {
            out[i] = 2.0 * a[i];
        }
    }
}
