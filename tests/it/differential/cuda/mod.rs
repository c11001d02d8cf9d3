//! CUDA's translation to WGSL. naga must take it, and an adapter must agree with the simulator.

pub mod control;
pub mod corpus;
mod course;
pub mod memory;
mod operations;
mod shortfalls;

use hwtutor::gpu::{self, Device, Target};
use hwtutor::kernel::{Block, Buffers, Kernel, Language, Launch, Source, with_big_stack};
use hwtutor::sim::warp;
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// An adapter with every feature that a translation can use.
const RICHEST: Target = Target { has_warps: true, has_warp_barrier: true, has_doubles: true };

fn device() -> &'static Device {
    gpu::open(None).unwrap().device.expect("this test needs an adapter")
}

pub struct Case {
    pub kernel: Kernel,
    pub launch: Launch,
}

impl Case {
    /// Two blocks of `threads`.
    fn new(text: &str, threads: u32, buffers: &[(&str, impl AsRef<str>)]) -> Case {
        let mut launch = super::launch([2, 1, 1], buffers);
        launch.passes[0].block = Some(Block::Shape([threads, 1, 1]));
        Case::of(&Source::new(Language::Cuda, text), launch)
    }

    fn of(source: &Source, launch: Launch) -> Case {
        let kernel = Kernel::parse(source, &launch.passes);
        Case { kernel: kernel.unwrap_or_else(|why| panic!("{}", why.rendered)), launch }
    }

    fn translate(&self, target: Target) -> anyhow::Result<String> {
        let plan = self.launch.plan(&self.kernel).unwrap_or_else(|why| panic!("{}", why.rendered));
        let (programs, block) = (plan.lower(&self.kernel)?, plan.dispatches[0].workgroup_size);
        Ok(with_big_stack(|| gpu::translate(&programs[0], block, target))?.wgsl)
    }

    /// For an adapter with no optional features, and for one with them all.
    fn validate(&self) {
        let optional = Capabilities::SUBGROUP
            | Capabilities::SUBGROUP_BARRIER
            | Capabilities::FLOAT64
            | Capabilities::SHADER_INT64;
        for (target, offered) in [(Target::default(), Capabilities::empty()), (RICHEST, optional)] {
            let wgsl = self.translate(target).unwrap();
            with_big_stack(|| {
                let module = naga::front::wgsl::parse_str(&wgsl);
                let module = module.unwrap_or_else(|why| panic!("{}", why.emit_to_string(&wgsl)));
                let mut validator = Validator::new(ValidationFlags::all(), offered);
                if let Err(why) = validator.validate(&module) {
                    panic!("{}", why.emit_to_string(&wgsl));
                }
            });
        }
    }

    fn simulate(&self) -> Buffers {
        let prepared = self.launch.prepare(&self.kernel);
        let prepared = prepared.unwrap_or_else(|why| panic!("{}", why.rendered));
        let outcome = warp::run(&self.kernel, &prepared).unwrap();
        assert_eq!(outcome.findings, [], "{}", self.kernel.source);
        outcome.buffers
    }

    fn run_on(&self, device: &Device) -> Buffers {
        let buffers = device.run_launch(&self.kernel, &self.launch);
        buffers.unwrap_or_else(|why| panic!("{why:#}\n{}", self.kernel.source))
    }

    fn assert_agrees_exactly(&self, device: &Device) {
        let real = self.run_on(device);
        for (name, bytes) in self.simulate() {
            let [ours, theirs] = [&bytes, &real[&name]].map(|it| self.kernel.scalars(&name, it));
            assert_eq!(ours, theirs, "`{name}` in\n{}", self.kernel.source);
        }
    }
}
