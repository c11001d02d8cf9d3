//! Threads that wait for each other or swap values, which native code runs one after another.

use hwtutor::kernel::Language;

use super::assert_agrees;

/// Three workgroups of two warps and a partial one. Each thread stores its `x` at the end.
#[track_caller]
fn wgsl(body: &str) {
    let text = format!(
        "//! groups 3
        //! buffer out = zeros:231
        enable f16;
        enable subgroups;
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        var<workgroup> tile: array<u32, 77>;
        var<workgroup> total: atomic<u32>;
        var<private> x: u32;
        fn add(word: u32) {{ x = x * 31 + word; }}
        fn work(i: u32, lane: u32, warp: u32) {{ {body} }}
        @compute @workgroup_size(77)
        fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u,
                @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_id) warp: u32,
                @builtin(num_subgroups) warps: u32, @builtin(subgroup_size) size: u32) {{
            x += (i + 77 * group.x) * 2654435761u + warps * size;
            work(i, lane, warp);
            out[77 * group.x + i] += x;
        }}"
    );
    assert_agrees(Language::Wgsl, &text);
}

/// Three blocks of 96 threads, each of which has its own `out[i]`, `other[i]` and `x`.
#[track_caller]
fn cuda(body: &str) {
    let text = format!(
        "//! groups 3
        //! block 8,4,3
        //! shared 384
        //! buffer out = zeros:288
        //! buffer other = iota:288
        __global__ void work(unsigned *out, unsigned *other) {{
            __shared__ unsigned tile[96];
            extern __shared__ unsigned extra[];
            int t = (threadIdx.z * 4 + threadIdx.y) * 8 + threadIdx.x, i = blockIdx.x * 96 + t;
            unsigned x = i * 2654435761u;
            {body}
            out[i] += x;
        }}"
    );
    assert_agrees(Language::Cuda, &text);
}

#[test]
fn collectives_take_only_the_lanes_that_reach_them() {
    wgsl(
        "if i % 3 != 0 {
            add(subgroupAdd(x)); add(subgroupMul(x | 1)); add(subgroupMin(x)); add(subgroupMax(x));
            add(u32(subgroupMin(i32(x)))); add(u32(subgroupMax(i32(x))));
            add(subgroupAnd(x | 0xff00)); add(subgroupOr(x & i)); add(subgroupXor(x));
            add(u32(subgroupAll(i != 40))); add(u32(subgroupAny(i == 40)));
            add(subgroupExclusiveAdd(x)); add(subgroupInclusiveAdd(x));
            add(subgroupExclusiveMul(x | 1)); add(subgroupInclusiveMul(x | 1));
            add(dot(subgroupBallot(x % 5 < 2), vec4u(1, 3, 5, 7)));
        } else {
            let real = f32(x % 1000) / 7 - 70;
            add(bitcast<u32>(subgroupAdd(vec3f(1, 2, real)).z));
            add(bitcast<u32>(subgroupMin(real))); add(bitcast<u32>(subgroupMax(real)));
            add(bitcast<u32>(subgroupExclusiveMul(real))); add(bitcast<u32>(subgroupExclusiveAdd(real)));
            add(bitcast<u32>(subgroupInclusiveAdd(vec2h(f16(real), 0.1))));
            add(bitcast<u32>(f32(subgroupExclusiveMul(f16(real / 50)))));
        }",
    );
}

#[test]
fn shuffles_read_the_named_lane_before_any_writes() {
    wgsl(
        "if lane % 5 != 0 { add(subgroupBroadcastFirst(x)); add(subgroupBroadcast(vec2(i, x), 2u).y); }
        add(subgroupShuffle(x, x % 13));
        if warp < 2 {
            for (var step = 16u; step > 0; step /= 2) { x += subgroupShuffleXor(x, step); }
            add(i);
            let below = subgroupShuffleUp(x, 5u);
            let above = subgroupShuffleDown(x, 5u);
            if lane >= 5 && lane < 27 { add(below); add(above); }
            add(quadBroadcast(x, 2u)); add(quadSwapX(x)); add(quadSwapY(x)); add(quadSwapDiagonal(x));
        }",
    );
}

#[test]
fn lanes_that_leave_a_loop_stop_counting_and_rejoin_afterwards() {
    wgsl(
        "for (var turn = 0u; turn < i % 6; turn++) {
            if i % 5 == turn { continue; }
            add(subgroupAdd(x));
            var inner = x % 4;
            loop {
                if inner == 3 && turn == 2 { return; }
                if subgroupAdd(inner) % 3 == 0 { break; }
                if x % 2 == 0 { continue; }
                add(subgroupBallot(true).x);
                continuing { add(subgroupInclusiveAdd(1u)); inner++; break if inner > 4; }
            }
            switch x % 5 {
                case 0u, 1u { add(subgroupAdd(1u)); }
                case 2u { if i % 2 == 0 { break; } add(subgroupMax(i)); continue; }
                default { add(subgroupMin(i)); }
            }
            add(subgroupBallot(true).x);
        }
        if i % 7 == 0 || subgroupAny(i == 40) && subgroupAdd(1u) > 3 { return; }
        add(subgroupAdd(x));",
    );
}

#[test]
fn workgroup_memory_starts_as_zero_and_barriers_stand_in_loops() {
    wgsl(
        "var own = array<u32, 5>(1, 2, 3, 4, 5);
        add(tile[i]);
        atomicAdd(&total, x);
        workgroupBarrier();
        add(atomicLoad(&total));
        tile[i] = x;
        let turns = workgroupUniformLoad(&tile[9]) % 3 + 2;
        for (var turn = 0u; turn < turns; turn++) {
            var fresh: array<u32, 3>;
            let kept = tile[(i + turn + 30) % 77];
            fresh[kept % 3] += kept;
            own[kept % 5] += subgroupAdd(x);
            workgroupBarrier();
            tile[i] += own[x % 5] + fresh[i % 3];
            workgroupBarrier();
            add(kept + own[turn]);
        }",
    );
}

#[test]
fn counting_barriers_count_the_threads_that_remain() {
    cuda(
        "x += __syncthreads_count(x & 64);
        x = x * 3 + __syncthreads_or(i == 100) + 2 * __syncthreads_and(i != 200);
        int left = x % 7;
        while (__syncthreads_or(left > 0)) { x += __syncthreads_count(left & 1); left--; }
        if (t % 5 == 0) { out[i] = x; return; }
        x += __syncthreads_count(1);",
    );
}

#[test]
fn a_threads_own_arrays_and_structs_outlive_barriers() {
    cuda(
        "struct { char tag[3]; double weight; long long wide[2]; } record = {{1, 2, 3}, x / 3.0, {x, -1}};
        unsigned own[6] = {}, *cursor = own + t % 3;
        for (int turn = 0; turn < 4; turn++) {
            tile[t] = extra[95 - t] = x;
            __syncthreads();
            *cursor++ += tile[(t + 33) % 96];
            record.tag[x % 3] += extra[t], record.wide[x & 1] *= 77777, record.weight /= 1.5;
            __syncthreads();
            x += own[x % 6] + record.tag[turn % 3] + (record.wide[turn & 1] >> 20) + (int)record.weight;
        }",
    );
}

#[test]
fn a_variable_keeps_its_value_through_turns_that_do_not_touch_it() {
    cuda(
        "unsigned late;
        float4 parts;
        double large[40] = {};
        for (int outer = 0; outer < 3; outer++) {
            for (int inner = 0; inner < 3; inner++) {
                x = x * 3 + __syncthreads_count(x & 16);
                if (outer == 2 && inner > 0 && t % 5 < 3) x += late + (int)parts.y;
                if (outer + inner == t % 5) late = x, parts.y = x % 9, large[x % 40] = x;
                if (inner == outer) continue;
                switch (inner) { case 1: __syncthreads(); default: x += (unsigned)large[t % 40]; }
            }
        }",
    );
}

#[test]
fn a_pointer_may_be_in_any_of_several_arrays() {
    cuda(
        "unsigned own[2] = {5, 6}, single = 7;
        unsigned *places[] = {out + i, other + i, tile + t, extra + t, own + (t & 1), &single};
        tile[t] = 1, extra[t] = 2;
        unsigned *from = tile, *to = extra;
        for (int turn = 0; turn < 5; turn++) {
            unsigned *place = places[x % 6];
            __syncthreads();
            *place += x;
            __syncthreads();
            to[t] = from[(t + 1) % 96] + turn;
            unsigned *spare = from;
            from = to, to = spare;
            x = x * 5 + *places[(x >> 8) % 6] + (place == &single) + ((unsigned char *)place)[1];
        }
        __syncthreads();
        atomicAdd(t & 1 ? other + blockIdx.x * 96 : tile, x);
        __syncthreads();
        x += tile[0];",
    );
}

#[test]
fn a_warps_library_works_on_every_width_of_value() {
    cuda(
        "x += __shfl_xor_sync(~0u, x * 1e10, 5) / 1e11;
        x += __shfl_up_sync(~0u, (long long)x << 20, 3, 8) >> 25;
        x += __shfl_down_sync(~0u, (short)x, 2, 16);
        x += __match_any_sync(~0u, x % 3) + __reduce_max_sync(~0u, x) + __any_sync(~0u, t == 40);
        unsigned mask = __ballot_sync(~0u, x & 8);
        if (x & 8) { x = __shfl_sync(mask, x, 31 - __clz(mask)) + t; __syncwarp(mask); }
        tile[t] = x;
        for (int step = 16; step > 0; step /= 2) {
            __syncwarp();
            x += tile[t ^ step];
            __syncwarp();
            tile[t] = x;
        }",
    );
}

/// Enough blocks that two threads meet on the same words. Every sum is exact in any order.
#[test]
fn atomics_lose_nothing_between_threads() {
    let text = "//! groups 300
        //! block 64
        //! buffer words = iota:8
        //! buffer wide = iota:6
        //! buffer floats = zeros:1
        //! buffer doubles = zeros:1
        //! buffer halves = zeros:3
        //! buffer brains = zeros:2
        //! buffer shorts = zeros:3
        __global__ void meet(unsigned *words, unsigned long long *wide, float *floats,
                double *doubles, __half *halves, __nv_bfloat16 *brains, unsigned short *shorts) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            unsigned long long x = i * 0x9e3779b97f4a7c15ull;
            atomicAdd(words, x), atomicSub(words + 1, x), atomicXor(words + 2, x);
            atomicMax(words + 3, x), atomicMin((int *)words + 4, x);
            atomicInc(words + 5, 1000), atomicDec(words + 6, 1000);
            atomicAdd(wide, x), atomicMax(wide + 1, x), atomicMin((long long *)wide + 2, x);
            atomicXor(wide + 3, x), atomicOr(wide + 4, x & x >> 9 & 0xf0f0f0f0f0f0ull);
            atomicAdd(floats, 0.5f), atomicAdd(doubles, i * 0.25);
            if (threadIdx.x >= 3) return;
            atomicAdd(halves + threadIdx.x, __float2half(1));
            if (i % 384 < 2) atomicAdd(brains + threadIdx.x, __float2bfloat16(1));
            for (unsigned seen = 0, old; (old = atomicCAS(words + 7, seen, seen + i)) != seen;) seen = old;
            for (unsigned short seen = 0, old;
                 (old = atomicCAS(shorts + threadIdx.x, seen, (unsigned short)(seen + 3))) != seen;) seen = old;
        }";
    assert_agrees(Language::Cuda, text);
}

#[test]
fn a_compare_exchange_says_whether_it_took_place() {
    wgsl(
        "loop {
            let seen = atomicLoad(&total);
            if atomicCompareExchangeWeak(&total, seen, seen + x).exchanged { break; }
        }
        workgroupBarrier();
        let refused = atomicCompareExchangeWeak(&total, 1u, 2u);
        add(refused.old_value + u32(refused.exchanged));",
    );
}

#[test]
fn each_pass_sees_all_of_the_one_before() {
    let text = "//! block 32
        //! groups 2,3,2 spread
        //! groups 12 gather
        //! groups 2,3,2 spread
        //! buffer a = iota:384
        //! buffer b = zeros:384
        __global__ void spread(const int *a, int *b) {
            int i = ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * 32 + threadIdx.x;
            b[i] += a[383 - i] * 3;
        }
        __global__ void gather(int *a, const int *b) {
            int i = blockIdx.x * 32 + threadIdx.x;
            a[i] -= b[i * 5 % 384];
        }";
    assert_agrees(Language::Cuda, text);
}
