//! A module as machine code, with its memory and the threads that run it.
//!
//! The module can call nothing outside itself. Its memory has a fixed size, and it imports that
//! only if several threads are to share it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::ThreadPool;
use wasmtime::{
    Config, Engine, Extern, Instance, Memory, MemoryType, Module, SharedMemory, Store, Trap,
    TypedFunc,
};

use super::deadline::Clock;
use super::porter::Porter;
use super::wasm::{MEMORY, MOST_MEMORY_BYTES, Translation};
use crate::cpu::pool;
use crate::measure::limits;
use crate::sync::lock;
use crate::text::{format_bytes, format_seconds};

/// Few enough to cost nothing, and enough to even out workgroups of unequal length.
const SHARES_FOR_EACH_THREAD: u32 = 8;

/// How an access is kept inside the module's memory.
#[derive(Clone, Copy)]
pub enum Bounds {
    /// Every address that the code can form is reserved, so that it needs no test.
    GuardPages,
    /// Each access is tested, since `ulimit -v` allows only this many bytes of addresses.
    Tested(u64),
}

impl Bounds {
    /// The jobs of one comparison must all be alike, so any limit at all rules out guard pages.
    pub fn for_this_host() -> Bounds {
        limits::address_space().map_or(Bounds::GuardPages, Bounds::Tested)
    }

    /// An allocation past `ulimit -v` would end the process with no reason given.
    pub fn ensure_room(bytes: u64) -> Result<()> {
        let Some(limit) = limits::address_space() else { return Ok(()) };
        ensure!(
            Vec::<u8>::new().try_reserve_exact(bytes as usize).is_ok(),
            "this needs {} of memory, and `ulimit -v`, at {}, leaves less",
            format_bytes(bytes as f64),
            format_bytes(limit as f64)
        );
        Ok(())
    }

    pub fn note(self) -> Option<String> {
        let Bounds::Tested(limit) = self else { return None };
        Some(format!(
            "`ulimit -v` is {}, so the sandbox tests every address, which slows short loops.",
            format_bytes(limit as f64)
        ))
    }

    fn engine(self) -> wasmtime::Result<Engine> {
        let mut config = Config::new();
        config.epoch_interruption(true).wasm_threads(true).shared_memory(true);
        // A multiply-add is then fused on every host.
        config.relaxed_simd_deterministic(true);
        config.wasm_backtrace_max_frames(None).generate_address_map(false).memory_init_cow(false);
        match self {
            // An array's address is a constant in each instruction, which the guard must cover.
            Bounds::GuardPages => config.memory_guard_size(MOST_MEMORY_BYTES),
            Bounds::Tested(_) => {
                config.memory_reservation(0).memory_reservation_for_growth(0).memory_guard_size(0)
            }
        };
        Engine::new(config.guard_before_linear_memory(false))
    }
}

/// The number of a fault, and the value that caused it.
pub type Stop = (u32, u32);

/// What one thread runs on.
struct Core {
    store: Store<()>,
    /// Each takes a scratch area and a range of workgroups.
    functions: Vec<TypedFunc<(u32, u32, u32), Stop>>,
    scratch: u32,
}

impl Core {
    fn run(&mut self, function: usize, first: u32, end: u32) -> wasmtime::Result<Option<Stop>> {
        let stop = self.functions[function].call(&mut self.store, (self.scratch, first, end))?;
        Ok(Some(stop).filter(|(fault, _)| *fault != 0))
    }
}

enum Threads {
    One(Core, Memory),
    Several(Vec<Mutex<Core>>, Porter, ThreadPool),
}

pub struct Sandbox {
    threads: Threads,
    time_limit: Duration,
    _clock: Clock,
}

impl Sandbox {
    pub fn new(translation: &Translation, bounds: Bounds) -> Result<Sandbox> {
        let engine = bounds.engine().map_err(plain).context("this host cannot run native code")?;
        let module = Module::new(&engine, &translation.module).map_err(plain);
        let module = module.context("this could not be compiled for this CPU")?;
        let threads = match translation.memory.threads {
            1 => alone(&module, translation),
            count => together(&module, translation, pool(count)?),
        };
        let threads = threads.map_err(plain).with_context(|| match bounds {
            Bounds::GuardPages => "this host refused the sandbox its memory".to_owned(),
            Bounds::Tested(limit) => {
                format!(
                    "`ulimit -v`, at {}, leaves the sandbox no room",
                    format_bytes(limit as f64)
                )
            }
        })?;
        Ok(Sandbox { threads, time_limit: Duration::ZERO, _clock: Clock::start(&engine)? })
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        match &mut self.threads {
            Threads::One(core, memory) => {
                Ok(memory.write(&mut core.store, address as usize, bytes)?)
            }
            Threads::Several(_, porter, _) => porter.write(address, bytes).map_err(plain),
        }
    }

    pub fn read(&mut self, address: u32, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        match &mut self.threads {
            Threads::One(core, memory) => memory.read(&core.store, address as usize, &mut bytes)?,
            Threads::Several(_, porter, _) => porter.read(address, &mut bytes).map_err(plain)?,
        }
        Ok(bytes)
    }

    /// Starts the time for the runs that follow, all together.
    pub fn allow(&mut self, time: Duration) {
        self.time_limit = time;
        let allow = |core: &mut Core| core.store.set_epoch_deadline(Clock::ticks_in(time));
        match &mut self.threads {
            Threads::One(core, _) => allow(core),
            Threads::Several(cores, ..) => cores.iter().for_each(|core| allow(&mut lock(core))),
        }
    }

    /// Runs a function on every workgroup, unless it stops at a fault.
    pub fn run(&mut self, function: usize, groups: u32) -> Result<Option<Stop>> {
        let outcome = match &mut self.threads {
            Threads::One(core, _) => core.run(function, 0, groups),
            Threads::Several(cores, _, pool) => {
                let share = groups.div_ceil(cores.len() as u32 * SHARES_FOR_EACH_THREAD);
                let next = AtomicU32::new(0);
                let outcomes = pool.broadcast(|thread| {
                    let mut core = lock(&cores[thread.index()]);
                    loop {
                        let first = next.fetch_add(share, Ordering::Relaxed);
                        if first >= groups {
                            return Ok(None);
                        }
                        if let Some(stop) = core.run(function, first, groups.min(first + share))? {
                            return Ok(Some(stop));
                        }
                    }
                });
                outcomes.into_iter().find(|it| !matches!(it, Ok(None))).unwrap_or(Ok(None))
            }
        };
        outcome.map_err(|error| match error.downcast_ref::<Trap>() {
            Some(Trap::Interrupt) => anyhow!(
                "it was stopped after {} on this CPU: it has an endless loop, or too much to do",
                format_seconds(self.time_limit.as_secs_f64())
            ),
            Some(Trap::MemoryOutOfBounds) => anyhow!("it went outside its arrays, and was stopped"),
            _ => plain(error),
        })
    }
}

fn alone(module: &Module, translation: &Translation) -> wasmtime::Result<Threads> {
    let (mut core, instance) = instantiate(module, translation, &[], 0)?;
    let memory = instance.get_memory(&mut core.store, MEMORY).expect("the module exports it");
    Ok(Threads::One(core, memory))
}

fn together(
    module: &Module,
    translation: &Translation,
    pool: ThreadPool,
) -> wasmtime::Result<Threads> {
    let pages = translation.memory.pages() as u32;
    let memory = SharedMemory::new(module.engine(), MemoryType::shared(pages, pages))?;
    let mut cores = Vec::new();
    for thread in 0..translation.memory.threads {
        let (core, _) = instantiate(module, translation, &[memory.clone().into()], thread)?;
        cores.push(Mutex::new(core));
    }
    Ok(Threads::Several(cores, Porter::new(module.engine(), &memory)?, pool))
}

fn instantiate(
    module: &Module,
    translation: &Translation,
    imports: &[Extern],
    thread: usize,
) -> wasmtime::Result<(Core, Instance)> {
    let mut store = Store::new(module.engine(), ());
    let instance = Instance::new(&mut store, module, imports)?;
    let mut functions = Vec::new();
    for number in 0..translation.entries() {
        functions.push(instance.get_typed_func(&mut store, &number.to_string())?);
    }
    Ok((Core { store, functions, scratch: translation.memory.scratch_of(thread) }, instance))
}

fn plain(error: wasmtime::Error) -> anyhow::Error {
    anyhow!("{}", limits::name_in(&format!("{error:#}")))
}
