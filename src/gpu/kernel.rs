//! Compiling one entry point of a WGSL source.

use anyhow::{Result, anyhow};
use wgpu::naga;

use super::Device;
use crate::report::did_you_mean;

/// Where a buffer is plugged in: `@group(..) @binding(..)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub group: u32,
    pub binding: u32,
}

/// A bare number is a binding in group 0.
impl From<u32> for Slot {
    fn from(binding: u32) -> Slot {
        Slot { group: 0, binding }
    }
}

impl std::fmt::Display for Slot {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "@group({}) @binding({})", self.group, self.binding)
    }
}

#[derive(Debug)]
pub struct Kernel {
    pub(super) pipeline: wgpu::ComputePipeline,
    /// Only those that the entry point uses: the automatic layout has no place for the rest.
    pub(super) bindings: Vec<Binding>,
}

#[derive(Debug)]
pub(super) struct Binding {
    pub name: String,
    pub slot: Slot,
    pub is_uniform: bool,
}

impl Device {
    /// `overrides` gives values to the source's `override` constants, by name.
    pub fn compile(&self, wgsl: &str, entry: &str, overrides: &[(&str, f64)]) -> Result<Kernel> {
        self.checked(|| {
            let bindings = bindings_used(wgsl, entry)?;
            let module = self.handle.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(wgsl.into()),
            });
            let pipeline = self.handle.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: overrides,
                    ..Default::default()
                },
                cache: None,
            });
            Ok(Kernel { pipeline, bindings })
        })
    }
}

fn bindings_used(wgsl: &str, entry: &str) -> Result<Vec<Binding>> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module =
        naga::front::wgsl::parse_str(wgsl).map_err(|error| anyhow!(error.emit_to_string(wgsl)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|error| anyhow!(error.emit_to_string(wgsl)))?;
    let names = module.entry_points.iter().map(|point| point.name.as_str());
    let index = names.clone().position(|name| name == entry).ok_or_else(|| {
        anyhow!("the kernel has no entry point `{entry}`. {}", did_you_mean(entry, names))
    })?;
    let uses = info.get_entry_point(index);
    let used = module.global_variables.iter().filter(|(handle, _)| !uses[*handle].is_empty());
    let bindings = used.filter_map(|(_, variable)| {
        let place = variable.binding.as_ref()?;
        Some(Binding {
            name: variable.name.clone().unwrap_or_default(),
            slot: Slot { group: place.group, binding: place.binding },
            is_uniform: variable.space == naga::AddressSpace::Uniform,
        })
    });
    Ok(bindings.collect())
}
