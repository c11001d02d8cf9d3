// Neighbouring lanes read words that are `stride` apart.
//
// A real GPU's caches must not hide the waste. So every stride makes one read for each word of `a`,
// in laps: a read that runs off the end starts again, one word further in. A sector is wanted again
// only after a lap of the whole buffer has pushed it out.

struct Settings {
    stride: u32,
    offset: u32,
    // `a` has 2 to this power words. A shift and a mask cost far less than dividing.
    power: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> a: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

const GROUP = 256u;
// Enough that loads outweigh the store; few enough that the threads in flight stay within one lap.
const READS = 4u;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) t: u32) {
    let mask = (1u << settings.power) - 1u;
    var sum = 0u;
    for (var turn = 0u; turn < READS; turn++) {
        let far = ((group.x * READS + turn) * GROUP + t) * settings.stride + settings.offset;
        let lap = far >> settings.power;
        sum += a[(far + lap) & mask];
    }
    out[group.x * GROUP + t] = sum;
}
