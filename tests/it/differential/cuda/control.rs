//! Seeded programs of branches, loops and jumps, with votes and shuffles anywhere in them, and
//! barriers wherever CUDA allows one.

use fastrand::Rng;
use hwtutor::gpu::Target;

use super::{Case, device};
use crate::differential::seeds;

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: u32,
    /// Every thread that has not left the kernel is here.
    is_converged: bool,
    /// Inside a loop, whether all the threads must leave it together.
    loop_is_converged: Option<bool>,
    is_in_kernel: bool,
}

struct Author {
    rng: Rng,
    uses_warps: bool,
}

impl Author {
    /// The same in every thread if `is_uniform`, though not always provably so.
    fn number(&mut self, is_uniform: bool) -> String {
        let salt = self.rng.u32(1..50);
        match (is_uniform, self.rng.u32(0..3)) {
            (true, 0) => format!("(same + {salt})"),
            (true, _) => format!("(blockIdx.x + u * {salt})"),
            (false, 0) => format!("(threadIdx.x / 32 + {salt})"),
            (false, _) => format!("(x / {salt})"),
        }
    }

    fn statements(&mut self, place: Place) -> String {
        (0..self.rng.u32(1..4)).map(|_| self.statement(place) + "\n").collect()
    }

    fn statement(&mut self, place: Place) -> String {
        let is_uniform = self.rng.bool();
        let number = self.number(is_uniform);
        let is_converged = place.is_converged && is_uniform;
        let inner = Place { depth: place.depth + 1, is_converged, ..place };
        let in_loop = Place { loop_is_converged: Some(is_converged), ..inner };
        let turn = format!("i{}", place.depth);
        match self.rng.u32(if place.depth < 3 { 0 } else { 5 }..14) {
            0 => format!("if ({number} % 3) {{ {} }}", self.statements(inner)),
            1 => {
                let (then, otherwise) = (self.statements(inner), self.statements(inner));
                format!("if ({number} & 1) {{ {then} }} else {{ {otherwise} }}")
            }
            2 => format!(
                "for (int {turn} = {number} % 4; {turn} > 0; {turn}--) {{ {} }}",
                self.statements(in_loop)
            ),
            3 => format!(
                "{{ int {turn} = {number} % 3; do {{ {} }} while ({turn}-- > 0); }}",
                self.statements(in_loop)
            ),
            4 => self.switch(&number, inner),
            5 | 6 if place.loop_is_converged.is_some_and(|must| is_converged || !must) => {
                let jump = if self.rng.bool() { "break" } else { "continue" };
                format!("if ({number} % 3 == 0) {jump};")
            }
            7 if place.is_in_kernel => format!("if ({number} % 7 == 0) {{ *mine = x; return; }}"),
            7 => format!("if ({number} % 3 == 0) return x + 1;"),
            8 if place.is_in_kernel => "x = helper(x, u, same);".to_owned(),
            9 if place.is_converged => "ring[threadIdx.x] = x; __syncthreads();
                x += ring[(threadIdx.x + 37) % blockDim.x]; __syncthreads();"
                .to_owned(),
            10 if place.is_converged => "x += __syncthreads_count(x & 4);".to_owned(),
            11 if self.uses_warps => "x ^= __ballot_sync(__activemask(), x & 2);".to_owned(),
            12 if self.uses_warps => {
                "{ unsigned m = __activemask(); x += __shfl_sync(m, x, __ffs(m) - 1); }".to_owned()
            }
            _ => format!("x = x * 31 + {number};"),
        }
    }

    fn switch(&mut self, number: &str, place: Place) -> String {
        // A `break` would leave the switch, so jumps are made only if no barrier can follow.
        let loop_is_converged = place.loop_is_converged.filter(|must| !must);
        let mut labels = ["case 0:", "case 1: case 4:", "case 2:", "default:"];
        self.rng.shuffle(&mut labels);
        let mut arms = String::new();
        for label in &labels[self.rng.usize(0..2)..] {
            let body = self.statements(Place { loop_is_converged, ..place });
            arms +=
                &format!("{label} {{ {body} }} {}\n", if self.rng.bool() { "break;" } else { "" });
        }
        format!("switch ({number} % 6) {{ {arms} }}")
    }
}

pub fn case(seed: u64, threads: u32) -> Case {
    let mut author = Author { rng: Rng::with_seed(seed), uses_warps: !seed.is_multiple_of(3) };
    let helper = author.statements(Place { depth: 1, ..Place::default() });
    let place = Place { is_converged: true, is_in_kernel: true, ..Place::default() };
    let body = author.statements(place) + &author.statements(place);
    let text = format!(
        "__device__ unsigned helper(unsigned x, unsigned u, unsigned same) {{ {helper} return x; }}
        __global__ void walk(unsigned *out) {{
            __shared__ unsigned ring[{threads}];
            unsigned *mine = out + blockIdx.x * blockDim.x + threadIdx.x;
            unsigned x = threadIdx.x * 2654435761u + {seed}, u = {seed};
            ring[threadIdx.x] = x;
            __syncthreads();
            unsigned same = ring[1];
            __syncthreads();
            {body}
            *mine = x;
        }}"
    );
    Case::new(&text, threads, &[("out", format!("zeros:{}", 2 * threads))])
}

#[test]
fn random_control_flow_becomes_valid_wgsl() {
    for seed in seeds(0..12) {
        case(seed, 72).validate();
    }
}

#[test]
#[ignore = "needs an adapter"]
fn random_control_flow_agrees_when_warps_are_imitated() {
    let device = device().with_target(Target::default());
    for seed in seeds(0..30) {
        case(seed, 72).assert_agrees_exactly(&device);
    }
}

/// A block that fits in one narrow subgroup is the first few lanes of a warp.
#[test]
#[ignore = "needs an adapter with subgroups"]
fn shuffles_and_votes_agree_on_real_subgroups() {
    let (narrowest, _) = device().features.subgroups.expect("this test needs subgroups");
    let device = device().with_target(Target { has_warps: true, ..Target::default() });
    for seed in seeds(0..10) {
        case(seed, narrowest).assert_agrees_exactly(&device);
    }
}

fn votes_on_its_loop(start: &str) -> bool {
    let text = format!(
        "__global__ void sum(float *data) {{
            __shared__ float part[64];
            {start}
            part[threadIdx.x] = data[threadIdx.x];
            for (int step = blockDim.x / 2; step > 0; step /= 2) {{
                __syncthreads();
                if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
            }}
            if (threadIdx.x > 0) return;
            data[blockIdx.x] = part[0];
        }}"
    );
    let wgsl = Case::new(&text, 64, &[("data", "zeros:64")]).translate(Target::default());
    wgsl.unwrap().contains("count_in_block")
}

#[test]
fn a_loop_pays_for_extra_barriers_only_if_threads_may_have_parted() {
    assert!(!votes_on_its_loop(""));
    assert!(!votes_on_its_loop("if (blockIdx.x >= 1) return;"));
    assert!(votes_on_its_loop("if (threadIdx.x >= 60) return;"));
}
