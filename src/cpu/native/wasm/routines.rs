//! The functions that WebAssembly has no instruction for. A module may import none, so they are
//! written in C, in `routines/`, and compiled into it as a learner's code is.

use anyhow::{Context, Result};
use wasm_encoder::Function;
use wasm_encoder::Instruction::LocalGet;

use super::code::Kind;
use super::writer::{Address, Checks, Common, Routine, Writer};
use crate::kernel::program::Program;
use crate::kernel::program::tree::Tree;
use crate::kernel::{Kernel, Language, Launch, Scalar, Size, Source};

/// Each may call those before it. None has a pointer, or an array that a variable indexes.
const SOURCE: &str = concat!(
    include_str!("routines/exponentials.c"),
    include_str!("routines/trigonometry.c"),
    include_str!("routines/others.c"),
    include_str!("routines/bits.c"),
    include_str!("routines/wgsl.c"),
);

pub fn write(routine: &Routine, common: &mut Common) -> Result<Function> {
    let program =
        compile(routine).with_context(|| format!("this CPU has no `{}`", routine.name))?;
    let tree = Tree::of(&program);
    let mut writer = Writer::new((&program, &tree), &routine.parameters, Checks::Off, common);
    let result = writer.code.local(routine.result);
    writer.regions = vec![Address::Result(result)];
    let mut argument = 0;
    for (local, &kind) in (0..).zip(&routine.parameters) {
        writer.put(&[LocalGet(local)]);
        writer.set(program.arguments[argument], kind);
        argument += kind.words();
    }
    writer.nodes(&tree.nodes);
    writer.put(&[LocalGet(result)]);
    writer.code.finish()
}

fn compile(routine: &Routine) -> Result<Program> {
    let mut launch = Launch::new(Size::Groups([1; 3]));
    launch.passes[0].entry = Some(routine.name.clone());
    let kernel = Kernel::parse(&Source::new(Language::C, SOURCE), &launch.passes)?;
    // A launch must give values, though a program never takes them for constants.
    for (name, kind) in kernel.parameters(&routine.name).into_iter().zip(&routine.parameters) {
        let scalars = if *kind == Kind::V128 { kind.words() } else { 1 };
        launch.args.insert(name.to_owned(), vec![Scalar::Int(0); scalars]);
    }
    Ok(launch.plan(&kernel)?.lower(&kernel)?.swap_remove(0))
}
