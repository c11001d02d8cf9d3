//! Guessing what a launch lacks, so that an error can show a command that would run.

use super::parse::FrontEnd;
use super::{
    Binding, BufferSpec, Invalid, Kernel, Language, Launch, Limits, Scalar, Size, Source, c,
    with_big_stack,
};

/// A square of floats with this side is larger than most GPUs' L2.
const FILLING_SIDE: u64 = 4096;
/// Fewer leave most of a large GPU idle.
const LEAST_THREADS: u64 = 1 << 16;
/// A smaller number is more likely a stride or a count of steps than the size of the job.
const LEAST_LENGTH: f64 = 256.0;
/// A uniform buffer with no more scalars than this is taken to hold a kernel's parameters.
const MOST_PARAMETERS: u64 = 16;

impl Kernel {
    /// What `needs` gives, if that lack is why `launch` was refused, and any fault that remains.
    pub fn mend(
        &self,
        source: &Source,
        launch: &Launch,
        refusal: &Invalid,
    ) -> Option<(Launch, Option<Invalid>)> {
        self.mend_within(source, launch, refusal, Limits::Simulator)
    }

    pub fn mend_within(
        &self,
        source: &Source,
        launch: &Launch,
        refusal: &Invalid,
        limits: Limits,
    ) -> Option<(Launch, Option<Invalid>)> {
        let needed = self.needs_within(launch, limits)?;
        let remaining = Kernel::parse(source, &needed.passes)
            .and_then(|it| needed.plan_within(&it, limits))
            .err();
        (remaining.as_ref() != Some(refusal)).then_some((needed, remaining))
    }

    /// `launch` completed with plausible values, if it lacks something that the kernel needs.
    pub fn needs(&self, launch: &Launch) -> Option<Launch> {
        self.needs_within(launch, Limits::Simulator)
    }

    pub fn needs_within(&self, launch: &Launch, limits: Limits) -> Option<Launch> {
        let [pass] = &launch.passes[..] else { return None };
        let mut needed = launch.clone();
        let buffers = match &self.front_end {
            FrontEnd::Cuda(unit) => {
                let completion = with_big_stack(|| match unit.language() {
                    Language::C => c::complete_call(unit, pass, launch),
                    _ => c::complete(unit, pass, &launch.args, limits),
                })?;
                (needed.passes, needed.args) = (vec![completion.pass], completion.arguments);
                completion.buffers
            }
            // Guessed numbers can stand in for a job that is timed, but not for one that is checked.
            FrontEnd::Wgsl(_) if limits == Limits::Simulator => return None,
            FrontEnd::Wgsl(_) => self.likely_buffers(launch)?,
        };
        for (name, spec) in buffers {
            needed.buffers.entry(name).or_insert(spec);
        }
        (needed != *launch).then_some(needed)
    }

    /// What `needs` gives, but on a grid that is worth timing: one that covers the sizes given, or
    /// the file's own, or else one that fills any GPU.
    pub fn needs_at_scale(&self, launch: &Launch) -> Option<Launch> {
        let small = self.needs_within(launch, Limits::Gpu)?;
        let (block, written) = match &self.front_end {
            FrontEnd::Cuda(unit) => with_big_stack(|| c::launch_shape(unit, &small.passes[0]))?,
            FrontEnd::Wgsl(_) => {
                (small.dispatches_within(self, Limits::Gpu).ok()?[0].workgroup_size, None)
            }
        };
        let [x, y, _] = block.map(u64::from);
        // A file often launches a toy. One whose kernel takes no numbers may allow no other size.
        let is_worth_timing = |grid: &[u32; 3]| {
            let sizes = grid.iter().chain(&block).map(|size| u64::from(*size));
            small.args.is_empty() || sizes.fold(1, u64::saturating_mul) >= LEAST_THREADS
        };
        let written = written.filter(is_worth_timing);
        let groups = match (given_length(launch, y > 1), written) {
            (None, Some(written)) => written,
            (length, _) if y > 1 => {
                let side = length.unwrap_or(FILLING_SIDE);
                [side.div_ceil(x).try_into().ok()?, side.div_ceil(y).try_into().ok()?, 1]
            }
            (length, _) => {
                let threads = length.unwrap_or(FILLING_SIDE * FILLING_SIDE);
                [threads.div_ceil(x).try_into().ok()?, 1, 1]
            }
        };
        let mut large = launch.clone();
        large.passes[0].size = Size::Groups(groups);
        self.needs_within(&large, Limits::Gpu)
    }

    fn likely_buffers(&self, launch: &Launch) -> Option<Vec<(String, BufferSpec)>> {
        let dispatch = launch.dispatches_within(self, Limits::Gpu).ok()?.pop()?;
        let sides = [0, 1, 2].map(|axis| {
            u64::from(dispatch.workgroup_size[axis]) * u64::from(dispatch.groups[axis])
        });
        let used = self.bindings.iter().filter(|binding| dispatch.uses(&binding.name));
        Some(used.map(|binding| (binding.name.clone(), likely_spec(binding, sides))).collect())
    }
}

/// How many threads the launch's numbers or buffers call for along one side.
fn given_length(launch: &Launch, is_square: bool) -> Option<u64> {
    let numbers = launch.args.values().flatten().map(|it| it.as_f64());
    let lengths =
        numbers.chain(launch.overrides.values().copied()).filter(|it| *it >= LEAST_LENGTH);
    let elements = launch.buffers.values().map(BufferSpec::count).max().filter(|count| *count > 0);
    let side = elements.map(|count| if is_square { count.isqrt() } else { count });
    lengths.map(|length| length as u64).max().or(side)
}

/// An element for each thread. A whole-number parameter is taken for the length of the first side.
fn likely_spec(binding: &Binding, sides: [u64; 3]) -> BufferSpec {
    let layout = &binding.layout;
    if binding.is_uniform && layout.scalars <= MOST_PARAMETERS {
        let (length, mut scalars) = (sides[0].min(i32::MAX as u64) as i64, Vec::new());
        layout.each(0, binding.least_size, &mut |_, ty| {
            scalars.push(Scalar::Int(if ty.is_float() { 1 } else { length }));
        });
        return BufferSpec::List(scalars);
    }
    let threads = sides.into_iter().fold(1, u64::saturating_mul);
    let in_tail = layout.tail().map_or(0, |tail| tail.scalars.saturating_mul(threads));
    let count = layout.scalars.saturating_add(in_tail);
    if binding.is_writable {
        return BufferSpec::Zeros(count);
    }
    BufferSpec::Random { count, range: None }
}
