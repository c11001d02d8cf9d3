// Every lane follows a chain of indices through workgroup memory, `stride` words from its neighbour.
//
// Each load gives the address of the next, and the links are made from a value known only at run
// time. So a compiler cannot hoist a load out of the loop, merge two, or drop one. Every link jumps
// equally far, and WORDS is a multiple of 32, so the lanes' conflicts are the same in every round.

struct Settings {
    stride: u32,
    rounds: u32,
    jump: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

const WORDS = 2048u;
var<workgroup> next: array<u32, WORDS>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
    for (var word = t; word < WORDS; word += 256u) {
        next[word] = (word + settings.jump) % WORDS;
    }
    workgroupBarrier();
    let rounds = settings.rounds;
    var at = t % 32u * settings.stride;
    var trail = 0u;
    for (var k = 0u; k < rounds; k++) {
        at = next[at];
        trail = trail * 3u + at;
    }
    out[id.x] = trail;
}
