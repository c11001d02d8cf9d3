//! What a kernel may ask of an adapter. wgpu would refuse the same things, in words meant for a
//! graphics programmer.

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::Device;
use super::shaders::Shader;
use crate::kernel::program::Program;
use crate::kernel::{Dispatch, Kernel, Language, Launch};
use crate::measure::TooLarge;
use crate::text::format_count;

/// A part of WGSL that an adapter need not offer.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    Subgroups,
    F16,
}

impl Feature {
    pub fn name(self) -> &'static str {
        match self {
            Feature::Subgroups => "subgroup operations",
            Feature::F16 => "`f16`",
        }
    }
}

impl Device {
    pub(super) fn ensure_within_limits(
        &self,
        language: Language,
        dispatch: &Dispatch,
        shader: &Shader,
    ) -> Result<()> {
        let (name, group) = (self.adapter.short_name(), language.group());
        let (threads, most) =
            (dispatch.workgroup_size.iter().product::<u32>(), self.limits.threads_per_workgroup);
        ensure!(
            threads <= most,
            "a {group} has {} threads, and {name} allows at most {}",
            format_count(threads),
            format_count(most)
        );
        let all = self.handle.limits();
        let sides = [
            all.max_compute_workgroup_size_x,
            all.max_compute_workgroup_size_y,
            all.max_compute_workgroup_size_z,
        ];
        for ((threads, most), axis) in
            dispatch.workgroup_size.into_iter().zip(sides).zip("xyz".chars())
        {
            ensure!(
                threads <= most,
                "a {group} has {} threads along {axis}, and {name} allows at most {}",
                format_count(threads),
                format_count(most)
            );
        }
        let (bytes, most) = (shader.workgroup_bytes, self.limits.workgroup_bytes);
        let variables = match language {
            Language::Wgsl => "a workgroup's variables",
            Language::Cuda if bytes <= dispatch.workgroup_bytes => "a block's shared variables",
            Language::Cuda | Language::C => {
                "a block's shared variables, with room for shuffles and votes,"
            }
        };
        ensure!(
            bytes <= most.into(),
            "{variables} take {} bytes, and {name} allows at most {}",
            format_count(bytes),
            format_count(most)
        );
        let (groups, most) = (dispatch.groups, self.limits.groups_per_dimension);
        ensure!(
            groups.iter().all(|&count| count <= most),
            TooLarge(format!(
                "cannot dispatch {groups:?} {group}s: {name} allows at most {} in each dimension",
                format_count(most)
            ))
        );
        self.ensure_bindings_fit(language, shader)
    }

    fn ensure_bindings_fit(&self, language: Language, shader: &Shader) -> Result<()> {
        let (name, all) = (self.adapter.short_name(), self.handle.limits());
        let (mut storage, mut uniform) = (0, 0);
        for place in &shader.bindings {
            let variable = &place.name;
            for (attribute, number, count) in [
                ("group", place.group, all.max_bind_groups),
                ("binding", place.binding, all.max_bindings_per_bind_group),
            ] {
                ensure!(
                    number < count,
                    "`{variable}` has `@{attribute}({number})`, and {name} allows at most {}",
                    format_count(count.saturating_sub(1))
                );
            }
            match place.is_uniform {
                true => uniform += 1,
                false => storage += 1,
            }
        }
        let kinds = match language {
            Language::Wgsl => ["storage buffers", "uniform buffers"],
            Language::Cuda | Language::C => ["global arrays", "`__constant__` variables"],
        };
        for (kind, count, most) in [
            (kinds[0], storage, all.max_storage_buffers_per_shader_stage),
            (kinds[1], uniform, all.max_uniform_buffers_per_shader_stage),
        ] {
            ensure!(
                count <= most,
                "the kernel uses {count} {kind}, and {name} allows at most {most}"
            );
        }
        Ok(())
    }

    /// A plainer reason than the driver's for refusing a kernel, if there is one.
    pub(super) fn explain(
        &self,
        error: anyhow::Error,
        kernel: &Kernel,
        launch: &Launch,
    ) -> anyhow::Error {
        let Some(feature) = self.lacking(kernel, launch).filter(|_| !self.is_lost()) else {
            return error;
        };
        let (feature, adapter) = (feature.name(), self.adapter.short_name());
        anyhow!("the kernel uses {feature}, which {adapter} does not offer")
    }

    /// The optional feature that a launch needs and the adapter lacks, if there is one. CUDA is
    /// translated to suit the adapter, so it needs none.
    pub fn lacking(&self, kernel: &Kernel, launch: &Launch) -> Option<Feature> {
        let shader = kernel.shader()?;
        let programs = launch.plan(kernel).and_then(|plan| plan.lower(kernel)).unwrap_or_default();
        if self.features.subgroups.is_none() && programs.iter().any(Program::uses_subgroups) {
            Some(Feature::Subgroups)
        } else if !self.features.f16 && shader.uses_f16() {
            Some(Feature::F16)
        } else {
            None
        }
    }
}
