//! A rough model of a CPU: enough to give each lab's times the right size and shape.

use crate::cpu::matmul::Shape;
use crate::cpu::matmul::rungs::{Method, Order};
use crate::measure::host::{Cache, CoreKinds, Host};
use crate::sim::warp::Counters;

/// The seconds that it takes to wake a pool's threads.
const WAKING: f64 = 4e-6;
/// In FLOPs and bytes. Less than this stays on one thread.
const SMALLEST_SHARED_JOB: f64 = 1000.0;
const LOOP_START_CYCLES: f64 = 8.0;
const SPILL_CYCLES: f64 = 8.0;

#[derive(Clone, Copy)]
pub struct Cpu {
    pub ghz: f64,
    /// Hardware threads, of every kind.
    pub cores: usize,
    pub slow_cores: SlowCores,
    /// Threads of other programs that always want a core.
    pub other_threads: f64,
    pub lanes: usize,
    /// Fewer than `lanes` on a core that splits a vector.
    pub lanes_at_once: usize,
    pub fma_latency: f64,
    pub fmas_per_cycle: f64,
    /// What an emulator adds to the work on each number.
    pub emulation_ns: f64,
    pub deletes_unused_work: bool,
    pub wrong_guess_cycles: f64,
    /// The longest run of outcomes that the predictor learns by heart.
    pub learnt_outcomes: usize,
    pub system_call_ns: f64,
    /// The first write to fresh memory, over a later one.
    pub cold_ratio: f64,
    /// Nearest first.
    pub caches: &'static [Level],
    pub line_bytes: usize,
    pub memory_ns: f64,
    pub memory_gb_s: f64,
}

#[derive(Clone, Copy)]
pub enum SlowCores {
    None,
    Efficiency(usize),
    /// Each real core appears as two.
    SecondThreads,
}

#[derive(Clone, Copy)]
pub struct Level {
    pub advertised_kib: u64,
    /// What one program gets of it.
    pub usable_kib: u64,
    pub ns: f64,
}

impl Cpu {
    pub fn host(&self) -> Host {
        let mut caches = Vec::new();
        for (level, cache) in (1..).zip(self.caches) {
            caches.push(Cache { level, bytes: cache.advertised_kib << 10 });
        }
        let core_kinds = match self.slow_cores {
            SlowCores::Efficiency(efficiency) => {
                Some(CoreKinds { performance: self.cores - efficiency, efficiency })
            }
            _ => None,
        };
        Host {
            cpu: format!("Made-up {}-Thread Processor @ {:.2}GHz", self.cores, self.ghz),
            cores: self.cores,
            core_kinds,
            simd: self.vector_sets().iter().map(|name| (*name).to_owned()).collect(),
            caches,
            available_memory: Some(12 << 30),
        }
    }

    pub fn vector_sets(&self) -> &'static [&'static str] {
        match self.lanes {
            16 => &["SSE2", "SSE4.2", "AVX", "FMA", "AVX2", "AVX-512"],
            8 => &["SSE2", "SSE4.2", "AVX", "FMA", "AVX2"],
            _ => &["NEON"],
        }
    }

    /// The seconds for one step of a loop that takes `cycles`, and handles this many numbers.
    pub fn step(&self, cycles: f64, numbers: usize) -> f64 {
        (cycles / self.ghz + self.emulation_ns * numbers as f64) / 1e9
    }

    /// How many full-speed cores these threads are worth.
    pub fn speed_of(&self, threads: usize) -> f64 {
        let (slow, slow_speed) = match self.slow_cores {
            SlowCores::None => (0, 1.0),
            SlowCores::Efficiency(count) => (count, 0.35),
            SlowCores::SecondThreads => (self.cores / 2, 0.25),
        };
        let wanted = threads as f64 + self.other_threads;
        let running = wanted.min(self.cores as f64);
        let fast = running.min((self.cores - slow) as f64);
        (fast + (running - fast) * slow_speed) * threads as f64 / wanted
    }

    /// The seconds for one FMA in each of `count` chains.
    pub fn chain_step(&self, count: usize, lanes: usize) -> f64 {
        let issued = (count * lanes.div_ceil(self.lanes_at_once)) as f64 / self.fmas_per_cycle;
        self.step(issued.max(self.fma_latency), count * lanes)
    }

    /// The same, where a chain that finds no register waits for a store and a load as well.
    pub fn spilling_chain_step(&self, count: usize, lanes: usize) -> f64 {
        let through_memory = self.step(self.fma_latency + SPILL_CYCLES, 0);
        let in_registers = self.chain_step(count, lanes);
        if count < self.registers() { in_registers } else { in_registers.max(through_memory) }
    }

    /// AVX2 has half as many as AVX-512 and NEON.
    pub fn registers(&self) -> usize {
        if self.lanes == 8 { 16 } else { 32 }
    }

    pub fn peak_flops(&self, threads: usize) -> f64 {
        (2 * 16 * self.lanes) as f64 / self.chain_step(16, self.lanes) * self.speed_of(threads)
    }

    /// The seconds for a read at a random place in an array of this size.
    pub fn read(&self, bytes: usize) -> f64 {
        let holder = self.caches.iter().find(|cache| bytes as u64 <= cache.usable_kib << 10);
        self.step(0.0, 1) + holder.map_or(self.memory_ns, |cache| cache.ns) / 1e9
    }

    /// The seconds for a run that the CPU model counted. Several misses are under way at once.
    pub fn counted_run(&self, counters: &Counters) -> f64 {
        let working = (counters.instructions / 3).max(counters.chain_cycles) as f64;
        let guessing = counters.mispredictions as f64 * self.wrong_guess_cycles;
        let missing = counters.l1_misses as f64 * self.read(1 << 18)
            + (counters.l2_misses + counters.contended_writes) as f64 * self.memory_ns / 1e9;
        self.step(1.0 + working + guessing, counters.instructions as usize) + missing / 4.0
    }

    fn is_cached(&self, bytes: f64) -> bool {
        self.caches.iter().any(|cache| bytes <= (cache.usable_kib << 10) as f64)
    }

    /// The seconds for every core to do `flops` while streaming through `bytes`.
    pub fn stream(&self, flops: f64, bytes: f64) -> f64 {
        let rate = self.memory_gb_s * if self.is_cached(bytes) { 4e9 } else { 1e9 };
        let working = (flops / self.peak_flops(self.cores)).max(bytes / rate);
        if flops + bytes < SMALLEST_SHARED_JOB {
            return working;
        }
        // A thread that is woken on a busy host waits for its turn.
        working + WAKING * (1.0 + 10.0 * self.other_threads / self.cores as f64)
    }

    /// The seconds for the tuned kernel on every core. It works on six rows at least.
    pub fn tuned_product(&self, Shape { m, n, k }: Shape) -> f64 {
        let packed = 4.0 * (m * k + k * n + m * n) as f64;
        self.stream(Shape { m: m.max(6), n, k }.flops() / 0.7, 0.0) + self.stream(0.0, packed)
    }

    /// The seconds for one multiply-add of an n×n product, on one core.
    pub fn product_term(&self, method: Method, n: usize) -> f64 {
        let bytes = 4 * n * n;
        let overlap = if n.is_power_of_two() { 2.0 } else { 24.0 };
        let down_a_column = (self.read(bytes) - self.read(0)) / overlap;
        let along_a_row = |side: usize| {
            let fetch = if self.is_cached((4 * side * side) as f64) { 0.0 } else { 4.0 };
            self.step(0.5 + LOOP_START_CYCLES / side as f64, 1) + fetch / self.memory_gb_s / 0.4e9
        };
        match method {
            Method::Loops(Order::Ijk | Order::Jik) => {
                self.step(self.fma_latency, 1) + down_a_column
            }
            Method::Loops(Order::Jki | Order::Kji) => self.step(3.0, 1) + 2.0 * down_a_column,
            Method::Loops(Order::Ikj | Order::Kij) => along_a_row(n),
            Method::Transposed => self.step(self.fma_latency, 1),
            Method::Scalar => self.step(1.3, 1).max(along_a_row(n)),
            Method::Blocked(block) => along_a_row(block.min(n)),
            Method::Tuned => {
                let packing = self.step(4.0, 0) / n as f64;
                self.chain_step(16, self.lanes) / (16 * self.lanes) as f64 / 0.85 + packing
            }
        }
    }
}
