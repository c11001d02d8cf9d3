// Keeps the adapter busy for a time that grows with ROUNDS, and hardly touches memory.

override ROUNDS: u32;

@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Starting values repeat, so that checking every result is cheap.
    var x = id.x % 64u + 1u;
    for (var round = 0u; round < ROUNDS; round++) {
        x = (x ^ (x >> 15u)) * 0x9e3779b1u + round;
    }
    out[id.x] = x;
}
