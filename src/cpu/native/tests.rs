use std::time::Duration;

use super::*;
use crate::kernel::{Block, Kernel, Language, Launch, Size, Source, parse_argument};
use crate::sim::warp;

struct Case {
    kernel: Kernel,
    launch: Launch,
}

/// `given` is such as `v=iota:8 n=8`.
fn case(language: Language, text: &str, [groups, threads]: [u32; 2], given: &str) -> Case {
    let mut launch = Launch::new(Size::Groups([groups, 1, 1]));
    launch.passes[0].block = (language == Language::Cuda).then_some(Block::Shape([threads, 1, 1]));
    for (name, value) in given.split(' ').filter_map(|pair| pair.split_once('=')) {
        if value.contains(':') {
            launch.buffers.insert(name.into(), value.parse().unwrap());
        } else {
            launch.args.insert(name.into(), parse_argument(value).unwrap());
        }
    }
    Case { kernel: Kernel::parse(&Source::new(language, text), &launch.passes).unwrap(), launch }
}

fn in_c(text: &str, given: &str) -> Case {
    case(Language::C, text, [1, 1], given)
}

impl Case {
    fn agrees_on(&self, cores: usize) {
        let simulated =
            warp::run(&self.kernel, &self.launch.prepare(&self.kernel).unwrap()).unwrap();
        assert_eq!(simulated.findings, []);
        let mut job = Job::new(&self.kernel, &self.launch, cores).unwrap();
        assert_ne!(job.after(), job.before());
        assert_eq!(job.after(), &simulated.buffers);
        job.run().unwrap();
        assert_eq!(job.buffers().unwrap(), simulated.buffers, "a timed run starts afresh");
    }

    fn refusal(&self, cores: usize) -> String {
        let job = Job::within(&self.kernel, &self.launch, cores, Duration::from_millis(300));
        format!("{:#}", job.err().unwrap())
    }

    fn imports(&self, threads: usize) -> Vec<wasmtime::ExternType> {
        let plan = self.launch.plan(&self.kernel).unwrap();
        let translation = wasm::translate(&plan, &plan.lower(&self.kernel).unwrap(), threads);
        let module = wasmtime::Module::new(&Default::default(), translation.unwrap().module);
        module.unwrap().imports().map(|import| import.ty()).collect()
    }
}

#[test]
fn a_function_with_vectors_selects_and_a_local_array_agrees_with_the_interpreter() {
    let text = "float f(float* v, int n) {
        float4 total = splat4(0.0f);
        int counts[4] = {0};
        for (int i = 0; i < n; i += 4) total += load4(v + i) * 2.0f;
        for (long i = 0; i < n; i++) {
            float x = v[i];
            v[i] = x > 0.5f ? x + 1 : -x;
            counts[(int)(x * 40) & 3]++;
        }
        return sum4(total) + counts[n % 3];
    }";
    in_c(text, "v=random:64 n=64").agrees_on(1);
}

#[test]
fn barriers_shuffles_and_atomics_agree_on_one_core_and_on_several() {
    let text = "__global__ void k(const int* v, int* total) {
        __shared__ int tile[80];
        int x = v[blockIdx.x * 80 + threadIdx.x];
        for (int turn = 0; turn < 3; turn++) {
            tile[threadIdx.x] = x;
            __syncthreads();
            x += tile[(threadIdx.x + 7) % 80];
            __syncthreads();
        }
        if (threadIdx.x >= 64) return;
        for (int by = 16; by > 0; by /= 2) x += __shfl_xor_sync(~0u, x, by);
        atomicAdd(total, x * threadIdx.x);
    }";
    for cores in [1, 3] {
        case(Language::Cuda, text, [5, 80], "v=iota:400 total=zeros:1").agrees_on(cores);
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let refusal = |body: &str| {
        in_c(&format!("void f(int* v, int n) {{\n{body}\n}}"), "v=zeros:8 n=8").refusal(1)
    };
    assert_eq!(refusal("v[n] = 1;"), "line 2 writes outside `v`, at index 8 of 8");
    assert_eq!(refusal("v[0] = v[7 - n];"), "line 2 reads outside `v`, at index -1 of 8");
    assert_eq!(refusal("v[0] = n / v[1];"), "line 2 divides a whole number by zero");
    assert_eq!(refusal("assert(n < 8); v[0] = 1;"), "the assertion `n < 8` on line 2 failed");
    assert!(refusal("int* p = v + (1 << 27) * n; *p = 1;").contains("outside `v`"));
}

#[test]
fn an_endless_loop_is_stopped_on_every_core() {
    let text = "void f(int* v) { while (v[0] == 0) {} }";
    for cores in [1, 2] {
        let refusal = case(Language::C, text, [2, 1], "v=zeros:1").refusal(cores);
        assert!(refusal.contains("endless loop"), "{refusal}");
    }
}

#[test]
fn a_module_imports_nothing_but_a_memory_that_threads_share() {
    let case = in_c("void f(float* v) { printf(\"hi\"); v[0] = expf(v[1]); }", "v=iota:2");
    assert!(case.imports(1).is_empty());
    assert!(matches!(&case.imports(2)[..], [wasmtime::ExternType::Memory(_)]));
}
