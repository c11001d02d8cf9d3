//! Running a learner's kernel as its launch describes.

use anyhow::{Context, Result, ensure};

use super::{Buffer, Device, Dispatch, Job, Slot};
use crate::kernel::{self, Binding, Buffers, Launch, Prepared, with_big_stack};

/// A launch with its entry points compiled and its inputs made.
pub struct Compiled<'a> {
    device: &'a Device,
    buffers: Vec<Input>,
    passes: Vec<(super::Kernel, [u32; 3])>,
}

struct Input {
    binding: Binding,
    /// Padded to whole words, as copies must be.
    bytes: Vec<u8>,
    /// Without that padding.
    size: usize,
    is_used: bool,
}

impl Input {
    fn slot(&self) -> Slot {
        Slot { group: self.binding.group, binding: self.binding.binding }
    }
}

impl Device {
    /// Runs the launch once, and returns every buffer that it gives.
    pub fn run_launch(&self, kernel: &kernel::Kernel, launch: &Launch) -> Result<Buffers> {
        let compiled = self.compile_launch(kernel, launch)?;
        let mut job = compiled.job()?;
        job.round_trip()?;
        compiled.buffers(&job)
    }

    pub fn compile_launch(&self, kernel: &kernel::Kernel, launch: &Launch) -> Result<Compiled<'_>> {
        let Prepared { mut buffers, dispatches } = launch.prepare(kernel)?;
        let compile = |dispatch: &kernel::Dispatch| {
            let constants = dispatch.constants.iter().map(|(key, value)| (key.as_str(), *value));
            let constants: Vec<_> = constants.collect();
            let compiled = self.compile(kernel.naga_source(), &dispatch.entry_name, &constants)?;
            Ok((compiled, dispatch.groups))
        };
        let passes = with_big_stack(|| dispatches.iter().map(compile).collect::<Result<_>>())?;
        let inputs = kernel.bindings().into_iter().filter_map(|binding| {
            let mut bytes = buffers.swap_remove(&binding.name)?;
            let size = bytes.len();
            bytes.resize(size.next_multiple_of(4), 0);
            let is_used = dispatches.iter().any(|dispatch| dispatch.uses(&binding.name));
            Some(Input { binding, bytes, size, is_used })
        });
        let buffers: Vec<Input> = inputs.collect();
        for Input { binding, bytes, size, is_used } in &buffers {
            let holds = |bytes: &[u8]| kernel.scalars(&binding.name, bytes).len();
            ensure!(
                !is_used || *size == bytes.len() || holds(&bytes[..*size]) == holds(bytes),
                "an adapter binds whole 4-byte words, so `{}` needs one more f16",
                binding.name
            );
        }
        Ok(Compiled { device: self, buffers, passes })
    }
}

impl Compiled<'_> {
    /// A job that can be run and timed as often as wanted. It downloads the writable buffers.
    pub fn job(&self) -> Result<Job<'_>> {
        let buffers = self.buffers.iter().filter(|input| input.is_used).map(|input| {
            let buffer = Buffer::holding(input.slot(), &input.bytes);
            if input.binding.is_writable { buffer.read_back() } else { buffer }
        });
        let passes =
            self.passes.iter().map(|(kernel, groups)| Dispatch { kernel, groups: *groups });
        self.device.job(&buffers.collect::<Vec<_>>(), &passes.collect::<Vec<_>>())
    }

    /// Every buffer of the launch, as `job` last downloaded it.
    pub fn buffers(&self, job: &Job) -> Result<Buffers> {
        let fetch = |input: &Input| {
            let name = &input.binding.name;
            let mut bytes = match input.is_used && input.binding.is_writable {
                true => {
                    job.output(input.slot()).with_context(|| format!("cannot read `{name}`"))?
                }
                false => input.bytes.clone(),
            };
            bytes.truncate(input.size);
            Ok((name.clone(), bytes))
        };
        self.buffers.iter().map(fetch).collect()
    }
}
