//! Filling in what a launch lacks, so that an error can show a command that would run.

use super::ast::Body;
use super::entry::{chosen, compile, shape, unset_numbers};
use super::launch_site::{self, LaunchSite};
use super::signature::{Compiled, Input, InputKind, Setting};
use super::token::Token;
use super::unit::Unit;
use crate::kernel::program::ScalarType;
use crate::kernel::{
    Arguments, Block, BufferSpec, Launch, Limits, MOST_WORKGROUP_THREADS, Pass, RETURN_BUFFER,
    Scalar, Size,
};

/// What it takes to run a pass, given what the launch already has.
pub struct Completion {
    pub pass: Pass,
    pub arguments: Arguments,
    pub buffers: Vec<(String, BufferSpec)>,
}

/// `None` if the kernel has an error that no launch would mend.
pub fn complete(unit: &Unit, pass: &Pass, given: &Arguments, limits: Limits) -> Option<Completion> {
    let first = || unit.likely_entries().first().map(|name| (*name).to_owned());
    let asked = match &pass.entry {
        None if unit.likely_entries().len() > 1 && unit.unreadable("__global__").is_none() => {
            first()?
        }
        entry => chosen(unit, entry.as_deref()).ok()?,
    };
    let bare_name = asked.split('<').next()?.trim();
    let site = launch_site::find(unit, bare_name).unwrap_or_default();
    let setting = Setting { arguments: given.clone(), ..Setting::default() };
    let mut names = vec![asked.clone()];
    if !asked.contains('<') {
        let written = &site.template_arguments;
        names.push(format!("{asked}<{}>", written.join(", ")));
        for template in unit.named(&asked).filter(|it| it.template.is_some()) {
            // The launch's types are often its own template's parameters.
            let mut examples = template.example_arguments();
            names.push(format!("{asked}<{}>", examples.join(", ")));
            for (example, written) in examples.iter_mut().zip(written).filter(|it| *it.0 != "float")
            {
                *example = written;
            }
            names.insert(names.len() - 1, format!("{asked}<{}>", examples.join(", ")));
        }
    }
    let (name, compiled) = names
        .into_iter()
        .find_map(|name| Some((name.clone(), compile(unit, &name, [1; 3], &setting, 0).ok()?)))?;
    let block = match &pass.block {
        Some(block) => shape(unit, block).ok()?,
        None => likely_block(unit, bare_name, &site, &compiled, limits),
    };
    let (Size::Groups(groups) | Size::Threads(groups)) = pass.size;
    let sides = [0, 1, 2].map(|axis| u64::from(block[axis]) * u64::from(groups[axis]));
    let mut pass = pass.clone();
    pass.block.get_or_insert(Block::Shape(block));
    if name != asked || unit.likely_entries().len() > 1 {
        pass.entry = Some(name);
    }
    if compiled.dynamic_shared.is_some() {
        let written = site.shared.and_then(|text| shape(unit, &Block::Expression(text)).ok());
        let for_each_thread = block.iter().fold(4, |bytes: u32, size| bytes.saturating_mul(*size));
        pass.shared.get_or_insert(written.map_or(for_each_thread, |sizes| sizes[0]));
    }
    let (arguments, elements) = likely_arguments(&compiled, given, sides, limits);
    let buffers = likely_buffers(&compiled, elements);
    Some(Completion { pass, arguments, buffers })
}

/// As `complete`, for C. A whole number is taken for the length of the arrays that are given, or
/// for their side if they seem to be matrices.
pub fn complete_call(unit: &Unit, pass: &Pass, launch: &Launch) -> Option<Completion> {
    const USUAL_LENGTH: u64 = 64;
    let mut pass = pass.clone();
    if let (None, [first, _, ..]) = (&pass.entry, &unit.likely_entries()[..]) {
        pass.entry = Some((*first).to_owned());
    }
    let name = chosen(unit, pass.entry.as_deref()).ok()?;
    let setting = Setting { arguments: launch.args.clone(), ..Setting::default() };
    let compiled = compile(unit, &name, [1; 3], &setting, 0).ok()?;
    let is_length = |input: &&Input| matches!(&input.kind, InputKind::Number(layout) if layout.scalar_types().iter().all(is_length));
    let lengths = Vec::from_iter(compiled.inputs.iter().filter(is_length).map(|it| &*it.name));
    let is_a_side = |pair: &[Token]| {
        pair.iter().any(|it| &*it.text == "*") && pair.iter().any(|it| lengths.contains(&&*it.text))
    };
    let is_square = unit.preprocessed.tokens.windows(2).any(is_a_side);
    let given_elements = compiled.inputs.iter().filter_map(|input| {
        let InputKind::Buffer(binding) = &input.kind else { return None };
        let count = launch.buffers.get(&input.name)?.count();
        Some(count / binding.layout.tail()?.scalars.max(1))
    });
    let length =
        given_elements.max().map_or(USUAL_LENGTH, |it| if is_square { it.isqrt() } else { it });
    let mut arguments = launch.args.clone();
    for input in unset_numbers(&compiled.inputs, &launch.args) {
        let InputKind::Number(layout) = &input.kind else { continue };
        let value =
            if lengths.contains(&&*input.name) { length.min(i32::MAX as u64) as i64 } else { 1 };
        arguments.insert(input.name.clone(), vec![Scalar::Int(value); layout.scalars as usize]);
    }
    let values =
        lengths.iter().filter_map(|name| Some(arguments.get(*name)?.first()?.as_f64() as u64));
    let longest = values.max().unwrap_or(length).max(1);
    let elements = if is_square { longest.saturating_mul(longest) } else { longest };
    Some(Completion { pass, arguments, buffers: likely_buffers(&compiled, elements) })
}

fn is_length(ty: &ScalarType) -> bool {
    !ty.is_float() && ty.bytes() >= 4
}

/// The block of a completed pass, and the grid of the file's own launch if that can be worked out.
pub fn launch_shape(unit: &Unit, pass: &Pass) -> Option<([u32; 3], Option<[u32; 3]>)> {
    let entry = chosen(unit, pass.entry.as_deref()).ok()?;
    let site = launch_site::find(unit, entry.split('<').next()?.trim()).unwrap_or_default();
    let grid = site.grid.and_then(|text| shape(unit, &Block::Expression(text)).ok());
    Some((shape(unit, pass.block.as_ref()?).ok()?, grid))
}

/// Whether the kernel uses the `y` of its threads. One that names no `threadIdx` leaves that to
/// its helpers, so then the whole file counts.
fn has_rows(unit: &Unit, kernel: &str) -> bool {
    let mut tokens = &unit.preprocessed.tokens[..];
    for function in unit.named(kernel).filter_map(|it| it.function()) {
        if let Body::Device(Ok(code)) = &function.body
            && let Some(own) = unit.preprocessed.tokens.get(code.tokens.clone())
            && own.iter().any(|token| &*token.text == "threadIdx")
        {
            tokens = own;
        }
    }
    tokens.windows(3).any(|it| &*it[0].text == "threadIdx" && &*it[2].text == "y")
}

fn likely_block(
    unit: &Unit,
    kernel: &str,
    site: &LaunchSite,
    compiled: &Compiled,
    limits: Limits,
) -> [u32; 3] {
    // A large grid of small blocks would be timed for little but starting them.
    let in_a_row = if limits == Limits::Gpu { 256 } else { 64 };
    let most = compiled.launch_bound.unwrap_or(MOST_WORKGROUP_THREADS.into());
    let fits =
        |sizes: &[u32; 3]| sizes.iter().map(|size| i128::from(*size)).product::<i128>() <= most;
    let written = site.block.clone().and_then(|text| shape(unit, &Block::Expression(text)).ok());
    written
        .into_iter()
        .chain([if has_rows(unit, kernel) { [16, 16, 1] } else { [in_a_row, 1, 1] }])
        .find(fits)
        .unwrap_or([most.max(1) as u32, 1, 1])
}

/// A whole number is taken for a length, or for one side of a matrix. Also gives how many elements
/// such lengths come to.
fn likely_arguments(
    compiled: &Compiled,
    given: &Arguments,
    sides: [u64; 3],
    limits: Limits,
) -> (Arguments, u64) {
    let mut arguments = given.clone();
    let lengths = || {
        compiled.inputs.iter().filter(|it| matches!(&it.kind, InputKind::Number(layout) if layout.scalar_types().iter().all(is_length)))
    };
    let is_flat = sides[1] == 1 && lengths().count() <= 1;
    // The simulator must be able to run the guess, and a model should have work for every thread.
    let (length, most_in_matrix) = match limits {
        Limits::Simulator => (if is_flat { sides[0] } else { sides[0].min(64) }, 1 << 20),
        Limits::Gpu if is_flat || sides[1] > 1 => (sides[0].min(i32::MAX as u64), 1 << 32),
        Limits::Gpu => (sides[0].isqrt(), 1 << 32),
    };
    for input in unset_numbers(&compiled.inputs, given) {
        let InputKind::Number(layout) = &input.kind else { continue };
        let value = if lengths().any(|it| it.name == input.name) { length as i64 } else { 1 };
        arguments.insert(input.name.clone(), vec![Scalar::Int(value); layout.scalars as usize]);
    }
    let values =
        lengths().filter_map(|it| arguments.get(&it.name)?.first().map(|it| it.as_f64() as u64));
    let longest = values.max().unwrap_or(0);
    let threads = sides.into_iter().fold(1, u64::saturating_mul);
    (
        arguments,
        threads.max(if is_flat {
            longest
        } else {
            longest.saturating_mul(longest).min(most_in_matrix)
        }),
    )
}

fn likely_buffers(compiled: &Compiled, elements: u64) -> Vec<(String, BufferSpec)> {
    let mut buffers = Vec::new();
    for input in compiled.inputs.iter().filter(|it| it.name != RETURN_BUFFER) {
        let InputKind::Buffer(binding) = &input.kind else { continue };
        let Some(region) = compiled.program.regions.iter().find(|it| it.name == input.name) else {
            continue;
        };
        let count = elements.saturating_mul(binding.layout.tail().map_or(1, |tail| tail.scalars));
        buffers.push((
            input.name.clone(),
            if region.is_read {
                BufferSpec::Random { count, range: None }
            } else {
                BufferSpec::Zeros(count)
            },
        ));
    }
    buffers
}
