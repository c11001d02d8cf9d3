//! Buffers and dispatches, set up once and then uploaded, run and downloaded as often as wanted.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use wgpu::BufferUsages;

use super::{Device, Kernel, Slot};
use crate::report::{format_bytes, format_count};

/// A buffer to create. The kernel's own declaration says whether it is storage or uniform.
#[derive(Clone, Copy, Debug)]
pub struct Buffer<'a> {
    slot: Slot,
    size: u64,
    /// Zeros when absent.
    contents: Option<&'a [u8]>,
    is_read_back: bool,
}

impl<'a> Buffer<'a> {
    pub fn holding<T: Pod>(slot: impl Into<Slot>, items: &'a [T]) -> Buffer<'a> {
        let contents = Some(bytemuck::cast_slice(items));
        Buffer { contents, ..Buffer::zeros::<T>(slot, items.len()) }
    }

    pub fn zeros<T: Pod>(slot: impl Into<Slot>, count: usize) -> Buffer<'a> {
        let size = (count as u64).saturating_mul(size_of::<T>() as u64);
        Buffer { slot: slot.into(), size, contents: None, is_read_back: false }
    }

    /// Marks the buffer as one that `Job::download` fetches.
    pub fn read_back(self) -> Buffer<'a> {
        Buffer { is_read_back: true, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Dispatch<'a> {
    pub kernel: &'a Kernel,
    pub groups: [u32; 3],
}

/// How long a job's dispatches took, in seconds.
#[derive(Clone, Copy, Debug)]
pub struct RunTime {
    /// Until the work was queued: all that a clock sees if it does not wait for the adapter.
    pub handed_over: f64,
    /// By the host's clock, from submitting to hearing back, so including the launch.
    pub waited: f64,
    /// By the adapter's own timestamps, where it offers believable ones.
    pub on_adapter: Option<f64>,
}

pub struct Job<'a> {
    device: &'a Device,
    buffers: Vec<Allocated<'a>>,
    /// Each dispatch with its bind groups, by group number.
    dispatches: Vec<(Dispatch<'a>, Vec<(u32, wgpu::BindGroup)>)>,
    stopwatch: Option<Stopwatch>,
}

struct Allocated<'a> {
    asked: Buffer<'a>,
    handle: wgpu::Buffer,
    /// A kernel's buffers cannot be mapped, so results pass through this one.
    staging: Option<wgpu::Buffer>,
    downloaded: Vec<u8>,
}

impl Device {
    /// The dispatches run in order and share the buffers. A buffer that none of them uses is fine.
    pub fn job<'a>(
        &'a self,
        buffers: &[Buffer<'a>],
        dispatches: &[Dispatch<'a>],
    ) -> Result<Job<'a>> {
        for (index, buffer) in buffers.iter().enumerate() {
            let is_repeat = buffers[..index].iter().any(|earlier| earlier.slot == buffer.slot);
            ensure!(!is_repeat, "two buffers are given for {}", buffer.slot);
        }
        self.checked(|| {
            let buffers = buffers.iter().map(|buffer| self.create(*buffer, dispatches));
            let buffers = buffers.collect::<Result<Vec<Allocated>>>()?;
            let dispatches = dispatches
                .iter()
                .map(|dispatch| Ok((*dispatch, self.bind(dispatch, &buffers)?)))
                .collect::<Result<_>>()?;
            let stopwatch = self.features.timestamps.then(|| Stopwatch::new(self));
            Ok(Job { device: self, buffers, dispatches, stopwatch })
        })
    }

    fn create<'a>(&self, asked: Buffer<'a>, dispatches: &[Dispatch]) -> Result<Allocated<'a>> {
        let Buffer { slot, size, .. } = asked;
        let is_uniform = dispatches
            .iter()
            .flat_map(|dispatch| &dispatch.kernel.bindings)
            .any(|binding| binding.slot == slot && binding.is_uniform);
        let (usage, most) = match is_uniform {
            true => (BufferUsages::UNIFORM, self.limits.uniform_bytes),
            false => (BufferUsages::empty(), self.limits.storage_bytes),
        };
        ensure!(
            size <= most,
            "the buffer at {slot} needs {}, and {} allows at most {}",
            format_bytes(size as f64),
            self.adapter.name,
            format_bytes(most as f64)
        );
        ensure!(
            size > 0 && size.is_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT),
            "the buffer at {slot} has {size} bytes; it needs a positive multiple of 4"
        );
        // One dispatch may write what the next reads as a uniform.
        let usage = usage | BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let staging = asked.is_read_back.then(|| self.allocate_readable(size));
        Ok(Allocated { asked, handle: self.allocate(size, usage), staging, downloaded: Vec::new() })
    }

    fn bind(
        &self,
        Dispatch { kernel, groups }: &Dispatch,
        buffers: &[Allocated],
    ) -> Result<Vec<(u32, wgpu::BindGroup)>> {
        let most = self.limits.groups_per_dimension;
        ensure!(
            groups.iter().all(|&count| count <= most),
            "cannot dispatch {groups:?} workgroups: {} allows at most {} in each dimension",
            self.adapter.name,
            format_count(most)
        );
        let mut entries = std::collections::BTreeMap::<u32, Vec<wgpu::BindGroupEntry>>::new();
        for binding in &kernel.bindings {
            let Slot { group, binding: number } = binding.slot;
            let buffer = buffers.iter().find(|buffer| buffer.asked.slot == binding.slot);
            let buffer = buffer.with_context(|| {
                format!("no buffer is given for `{}` at {}", binding.name, binding.slot)
            })?;
            let resource = buffer.handle.as_entire_binding();
            entries
                .entry(group)
                .or_default()
                .push(wgpu::BindGroupEntry { binding: number, resource });
        }
        let bound = entries.iter().map(|(&group, entries)| {
            let layout = &kernel.pipeline.get_bind_group_layout(group);
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries };
            (group, self.handle.create_bind_group(&descriptor))
        });
        Ok(bound.collect())
    }
}

impl Job<'_> {
    /// Puts every buffer back to its starting contents. Returns the seconds spent copying; zeroing
    /// moves no data to the adapter, so it is not counted.
    pub fn upload(&mut self) -> Result<f64> {
        self.device.checked(|| {
            self.device.submit(|encoder| {
                for buffer in self.buffers.iter().filter(|buffer| buffer.asked.contents.is_none()) {
                    encoder.clear_buffer(&buffer.handle, 0, None);
                }
            })?;
            let start = Instant::now();
            for buffer in &self.buffers {
                if let Some(contents) = buffer.asked.contents {
                    self.device.queue.write_buffer(&buffer.handle, 0, contents);
                }
            }
            self.device.submit(|_| {})?;
            Ok(start.elapsed().as_secs_f64())
        })
    }

    /// Runs every dispatch once, on the buffers as they now are.
    pub fn run(&mut self) -> Result<RunTime> {
        self.device.checked(|| {
            let start = Instant::now();
            self.device.hand_over(|encoder| {
                let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                    label: None,
                    timestamp_writes: self.stopwatch.as_ref().map(Stopwatch::around_a_pass),
                });
                for (Dispatch { kernel, groups: [x, y, z] }, bind_groups) in &self.dispatches {
                    pass.set_pipeline(&kernel.pipeline);
                    for (number, group) in bind_groups {
                        pass.set_bind_group(*number, group, &[]);
                    }
                    pass.dispatch_workgroups(*x, *y, *z);
                }
            });
            let handed_over = start.elapsed().as_secs_f64();
            self.device.wait()?;
            let waited = start.elapsed().as_secs_f64();
            let stamped =
                self.stopwatch.as_ref().map(|watch| watch.read(self.device)).transpose()?;
            // Some drivers offer timestamps and then write zeros, or run their clock backwards.
            let on_adapter = stamped.filter(|&seconds| seconds > 0.0 && seconds <= waited);
            Ok(RunTime { handed_over, waited, on_adapter })
        })
    }

    /// Copies the `read_back` buffers into the host's memory, and returns the seconds taken.
    pub fn download(&mut self) -> Result<f64> {
        self.device.checked(|| {
            let start = Instant::now();
            self.device.submit(|encoder| {
                for buffer in &self.buffers {
                    if let Some(staging) = &buffer.staging {
                        encoder.copy_buffer_to_buffer(&buffer.handle, 0, staging, 0, None);
                    }
                }
            })?;
            for buffer in &mut self.buffers {
                if let Some(staging) = &buffer.staging {
                    self.device.read(staging, &mut buffer.downloaded)?;
                }
            }
            Ok(start.elapsed().as_secs_f64())
        })
    }

    /// Uploads, runs and downloads, for when only the result matters.
    pub fn round_trip(&mut self) -> Result<()> {
        self.upload()?;
        self.run()?;
        self.download().map(drop)
    }

    /// What the last `download` fetched from `slot`.
    pub fn output<T: Pod>(&self, slot: impl Into<Slot>) -> Result<Vec<T>> {
        let slot = slot.into();
        let buffer = self.buffers.iter().find(|buffer| buffer.asked.slot == slot);
        let bytes = buffer.map(|buffer| &buffer.downloaded).filter(|bytes| !bytes.is_empty());
        let bytes = bytes.with_context(|| format!("nothing was downloaded from {slot}"))?;
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

/// Two of the adapter's timestamps, and the buffers that bring them back.
struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    staging: wgpu::Buffer,
}

impl Stopwatch {
    const BYTES: u64 = size_of::<[u64; 2]>() as u64;

    fn new(device: &Device) -> Stopwatch {
        let pair =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        Stopwatch {
            queries: device.handle.create_query_set(&pair),
            resolved: device.allocate(Stopwatch::BYTES, usage),
            staging: device.allocate_readable(Stopwatch::BYTES),
        }
    }

    fn around_a_pass(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        }
    }

    /// The seconds between the timestamps.
    fn read(&self, device: &Device) -> Result<f64> {
        device.submit(|encoder| {
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.staging, 0, None);
        })?;
        let mut bytes = Vec::new();
        device.read(&self.staging, &mut bytes)?;
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
        Ok(end.saturating_sub(start) as f64 * f64::from(device.queue.get_timestamp_period()) * 1e-9)
    }
}
