// Every thread stirs one number, along one of eight paths.
//
// The paths must stay apart in a real GPU's compiler. Each is a loop whose length is known only at
// run time, so it cannot be turned into a select. Each has operations of its own, so two cannot be
// merged into one with different constants. None is linear, so there is no closed form.

struct Settings {
    paths: u32,
    // How many neighbouring threads take the same path.
    streak: u32,
    rounds: u32,
    // Starting values repeat after this many threads, so that checking every result is cheap.
    seeds: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

const ODD = 0x9e3779b1u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let n = settings.rounds;
    var x = id.x % settings.seeds + 1u;
    switch id.x / settings.streak % settings.paths {
        case 0u: { for (var k = 0u; k < n; k++) { x = (x ^ (x >> 15u)) * ODD + k; } }
        case 1u: { for (var k = 0u; k < n; k++) { x = ((x + (x >> 13u)) * ODD) ^ k; } }
        case 2u: { for (var k = 0u; k < n; k++) { x = (x - (x >> 11u)) * ODD + k; } }
        case 3u: { for (var k = 0u; k < n; k++) { x = (x * ODD) ^ ((x >> 9u) + k); } }
        case 4u: { for (var k = 0u; k < n; k++) { x = x * ODD + ((x >> 7u) ^ k); } }
        case 5u: { for (var k = 0u; k < n; k++) { x = (x ^ k) * ODD - (x >> 17u); } }
        case 6u: { for (var k = 0u; k < n; k++) { x = ((x + k) * ODD) ^ (x >> 19u); } }
        default: { for (var k = 0u; k < n; k++) { x = ((x >> 5u) ^ (x - k)) * ODD; } }
    }
    out[id.x] = x;
}
