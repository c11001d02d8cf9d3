//! Narrow, wide and atomic accesses, in every kind of memory.

use hwtutor::gpu::Target;

use super::{Case, device};

pub fn cases() -> [Case; 5] {
    let narrow = "
        struct Mixed { char tag; short count; unsigned char pair[2]; long long total; };
        __constant__ unsigned char table[7];
        __global__ void narrow(unsigned char *bytes, short *shorts, uchar4 *pixels, Mixed *mixed) {
            __shared__ signed char staged[35];
            int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
            char own[6] = {1, -2, 3, -4, 5, -6};
            own[t % 6] = t;
            staged[t] = -t;
            __syncthreads();
            if (i % 3) bytes[i] += table[t % 7] + own[(t + 1) % 6] + own[2];
            shorts[i] = staged[34 - t] * 300;
            uchar4 pixel = pixels[i];
            pixels[i] = make_uchar4(pixel.w, pixel.x, t, pixel.y);
            Mixed m = mixed[i];
            m.tag -= 100, m.count *= -7, m.pair[t & 1] = 255, m.total <<= 33;
            mixed[i] = m;
        }";
    let vectors = "
        __global__ void vectors(const float *in, float4 *out, int2 *pairs) {
            __shared__ float4 tile[32];
            int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
            tile[t] = reinterpret_cast<const float4 *>(in)[i];
            __syncthreads();
            float4 v = tile[31 - t];
            out[i] = make_float4(v.w, v.z + in[t + 1], v.y, v.x);
            int2 pair = pairs[i];
            pairs[i] = make_int2(pair.y, -pair.x);
        }";
    let atomics = "
        __global__ void atomics(int *ints, unsigned *words, float *floats, __half *halves) {
            __shared__ float sum;
            int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
            if (t == 0) sum = 0;
            __syncthreads();
            atomicMin(ints, 5 - i), atomicMax(ints + 1, i - 70), atomicSub(ints + 2, i);
            atomicMax((unsigned *)ints + 3, 5u - i), atomicMin((unsigned *)ints + 4, 5u - i);
            atomicInc(words, 9), atomicDec(words + 1, 9), atomicXor(words + 2, i * i);
            atomicOr(words + 3, 1u << t), atomicAnd(words + 4, ~1u), atomicExch(words + 5, 77);
            if (atomicCAS(words + 6, 6, 100) == 6) atomicAdd(words + 7, 1);
            atomicAdd(&sum, 0.25f * i);
            atomicAdd(halves + t % 3, __float2half(0.5f));
            __syncthreads();
            if (t == 0) atomicAdd(floats, sum), atomicExch(floats + 1, 2.5f);
        }";
    let pointers = "
        __global__ void pointers(int *even, int *odd) {
            __shared__ int kept[64];
            int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, own[3] = {7, 8, 9};
            kept[t] = 0;
            int *places[4] = {even + i, odd + i, kept + t, own + t % 3};
            *places[t % 4] += 1000;
            for (size_t k = t; k < 200; k += blockDim.x) even[i] += own[k % 3] + kept[t];
        }";
    let last_warp = "
        __device__ int warp_sum(int v) {
            for (int step = 16; step > 0; step /= 2) v += __shfl_down_sync(~0u, v, step);
            return v;
        }
        __global__ void block_sum(const int *in, long long *out) {
            __shared__ int sums[32];
            int t = threadIdx.x, v = warp_sum(in[blockIdx.x * blockDim.x + t]);
            if (t % 32 == 0) sums[t / 32] = v;
            __syncthreads();
            if (t >= 32) return;
            v = warp_sum(t < blockDim.x / 32 ? sums[t] : 0);
            __syncwarp();
            long long wide = __shfl_sync(~0u, (long long)v << 31, 0);
            if (t == 5) out[blockIdx.x] = wide;
        }";
    let narrow_buffers = [
        ("table", "iota:7"),
        ("bytes", "iota:70"),
        ("shorts", "zeros:71"),
        ("pixels", &format!("{:?}", Vec::from_iter((0..280).map(|it| it % 251)))),
        ("mixed", &format!("{:?}", Vec::from_iter((0..350).map(|it| it % 101)))),
    ];
    let atomic_buffers =
        [("ints", "iota:5"), ("words", "iota:8"), ("floats", "iota:2"), ("halves", "iota:3")];
    [
        Case::new(narrow, 35, &narrow_buffers),
        Case::new(vectors, 32, &[("in", "iota:256"), ("out", "zeros:256"), ("pairs", "iota:128")]),
        Case::new(atomics, 32, &atomic_buffers),
        Case::new(pointers, 64, &[("even", "iota:128"), ("odd", "iota:128")]),
        Case::new(last_warp, 128, &[("in", "iota:256"), ("out", "zeros:2")]),
    ]
}

#[test]
fn every_kind_of_access_becomes_valid_wgsl() {
    cases().iter().for_each(Case::validate);
}

#[test]
fn vectors_stay_whole_and_only_what_needs_atomics_has_them() {
    let [narrow, vectors, ..] = cases().map(|case| case.translate(Target::default()).unwrap());
    let count = |wgsl: &str, element: &str| wgsl.matches(&format!(": array<{element}")).count();
    assert_eq!([count(&vectors, "vec4u"), count(&vectors, "vec2u")], [3, 1], "{vectors}");
    // `pixels` is stored a word at a time, and `table` is only read.
    assert_eq!([count(&narrow, "atomic"), count(&vectors, "atomic")], [4, 0], "{narrow}");
}

#[test]
#[ignore = "needs an adapter"]
fn every_kind_of_access_agrees() {
    for case in cases() {
        case.assert_agrees_exactly(device());
    }
}
