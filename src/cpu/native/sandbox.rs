//! A module as machine code, with its memory and the threads that run it.
//!
//! The module can call nothing outside itself. Its memory has a fixed size, and it imports that
//! only if several threads are to share it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use rayon::ThreadPool;
use wasmtime::{
    Extern, Instance, Memory, MemoryType, Module, SharedMemory, Store, Trap, TypedFunc,
};

use super::bounds::Bounds;
use super::deadline::Clock;
use super::porter::Porter;
use super::wasm::{Checks, MEMORY, Translation};
use crate::cpu::pool;
use crate::kernel::Buffers;
use crate::measure::limits;
use crate::sync::lock;
use crate::text::format_seconds;

/// Few enough to cost nothing, and enough to even out workgroups of unequal length.
const SHARES_FOR_EACH_THREAD: u32 = 8;

/// The number of a fault, and the value that caused it.
type Stop = (u32, u32);

/// What one thread runs on.
struct Core {
    store: Store<()>,
    /// Each takes a scratch area and a range of workgroups.
    passes: Vec<TypedFunc<(u32, u32, u32), Stop>>,
    scratch: u32,
}

impl Core {
    fn run(&mut self, pass: usize, first: u32, end: u32) -> wasmtime::Result<Option<Stop>> {
        let stop = self.passes[pass].call(&mut self.store, (self.scratch, first, end))?;
        Ok(Some(stop).filter(|(fault, _)| *fault != 0))
    }
}

enum Threads {
    One(Core, Memory),
    Several(Vec<Mutex<Core>>, Porter, ThreadPool),
}

impl Threads {
    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        match self {
            Threads::One(core, memory) => {
                Ok(memory.write(&mut core.store, address as usize, bytes)?)
            }
            Threads::Several(_, porter, _) => porter.write(address, bytes).map_err(plain),
        }
    }

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<()> {
        match self {
            Threads::One(core, memory) => Ok(memory.read(&core.store, address as usize, bytes)?),
            Threads::Several(_, porter, _) => porter.read(address, bytes).map_err(plain),
        }
    }

    fn interrupt_after(&mut self, time: Duration) {
        let limit = |core: &mut Core| core.store.set_epoch_deadline(Clock::ticks_in(time));
        match self {
            Threads::One(core, _) => limit(core),
            Threads::Several(cores, ..) => cores.iter().for_each(|core| limit(&mut lock(core))),
        }
    }

    /// Runs every workgroup of a pass, unless one stops at a fault.
    fn run(&mut self, pass: usize, groups: u32) -> wasmtime::Result<Option<Stop>> {
        let (cores, pool) = match self {
            Threads::One(core, _) => return core.run(pass, 0, groups),
            Threads::Several(cores, _, pool) => (cores, pool),
        };
        let share = groups.div_ceil(cores.len() as u32 * SHARES_FOR_EACH_THREAD);
        let next = AtomicU32::new(0);
        let outcomes = pool.broadcast(|thread| {
            let mut core = lock(&cores[thread.index()]);
            loop {
                let first = next.fetch_add(share, Ordering::Relaxed);
                if first >= groups {
                    return Ok(None);
                }
                if let Some(stop) = core.run(pass, first, groups.min(first + share))? {
                    return Ok(Some(stop));
                }
            }
        });
        outcomes.into_iter().find(|it| !matches!(it, Ok(None))).unwrap_or(Ok(None))
    }
}

pub struct Sandbox {
    translation: Translation,
    threads: Threads,
    clock: Clock,
}

impl Sandbox {
    pub fn new(translation: Translation, bounds: Bounds) -> Result<Sandbox> {
        let engine = bounds.engine(translation.checks).map_err(plain);
        let engine = engine.context("this host cannot run native code")?;
        let module = Module::new(&engine, &translation.module).map_err(plain);
        let module = module.context("this could not be compiled for this CPU")?;
        let threads = match translation.memory.threads {
            1 => alone(&module, &translation),
            count => together(&module, &translation, pool(count)?),
        };
        let mut threads = threads.map_err(plain).context(bounds.refusal())?;
        threads.write(translation.memory.constants_at, &translation.memory.constants)?;
        Ok(Sandbox { translation, threads, clock: Clock::start(&engine)? })
    }

    pub fn fill(&mut self, buffers: &Buffers) -> Result<()> {
        for (name, bytes) in buffers {
            self.threads.write(self.translation.memory.buffers[name], bytes)?;
        }
        Ok(())
    }

    /// Fills only those that a run may have changed.
    pub fn restore(&mut self, buffers: &Buffers) -> Result<()> {
        for name in &self.translation.written {
            self.threads.write(self.translation.memory.buffers[name], &buffers[name])?;
        }
        Ok(())
    }

    /// What is now in the place of those that it was filled with.
    pub fn buffers(&mut self, filled: &Buffers) -> Result<Buffers> {
        let mut buffers = filled.clone();
        for name in &self.translation.written {
            self.threads.read(self.translation.memory.buffers[name], &mut buffers[name])?;
        }
        Ok(buffers)
    }

    /// Times one run of all the passes.
    pub fn run(&mut self, time_limit: Duration) -> Result<Duration> {
        match self.translation.checks {
            Checks::On => self.threads.interrupt_after(time_limit),
            Checks::Off => self.clock.end_process_after(Some(time_limit)),
        }
        let start = Instant::now();
        let outcome = self.run_passes(time_limit).map(|()| start.elapsed());
        self.clock.end_process_after(None);
        outcome
    }

    fn run_passes(&mut self, time_limit: Duration) -> Result<()> {
        for (pass, &groups) in self.translation.groups.iter().enumerate() {
            let error = match self.threads.run(pass, groups) {
                Ok(None) => continue,
                Ok(Some((fault, value))) => bail!(self.translation.describe(fault, value)),
                Err(error) => error,
            };
            match error.downcast_ref::<Trap>() {
                Some(Trap::Interrupt) => bail!(
                    "it was stopped after {} on this CPU: it has an endless loop, or too much to do",
                    format_seconds(time_limit.as_secs_f64())
                ),
                Some(Trap::MemoryOutOfBounds) => {
                    bail!("it went outside its arrays, and was stopped")
                }
                _ => return Err(plain(error)),
            }
        }
        Ok(())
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
    let mut passes = Vec::new();
    for pass in 0..translation.groups.len() {
        passes.push(instance.get_typed_func(&mut store, &pass.to_string())?);
    }
    Ok((Core { store, passes, scratch: translation.memory.scratch_of(thread) }, instance))
}

fn plain(error: wasmtime::Error) -> anyhow::Error {
    anyhow!("{}", limits::name_in(&format!("{error:#}")))
}
