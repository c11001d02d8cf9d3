//! Reading the source and the launch of a kernel that is given as a lab's parameters.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Param;
use crate::kernel::{
    Arguments, Block, Language, Launch, MOST_CORES, Size, Source, parse_argument, parse_block,
    parse_constant, parse_define,
};
use crate::report::Value;

pub const BLOCK: Param =
    Param::list("block", "[16, 16]", "", "in CUDA, a block's threads along x, y and z");
pub const ARGS: Param =
    Param::list("args", r#"["n=64"]"#, "", "in CUDA, the parameters that are not buffers");
pub const SHARED: Param =
    Param::int("shared", 0, 1 << 16, "", "in CUDA, the bytes of the extern __shared__ array");
pub const DEFINES: Param = Param::list("defines", r#"["TILE=16"]"#, "", "in CUDA, macros");
/// For a lab that takes C too, whose form may be shown to someone who has not met CUDA.
pub const ANY_ARGS: Param =
    Param { help: "the parameters that are not buffers; not for WGSL", ..ARGS };
pub const ANY_DEFINES: Param = Param { help: "macros; not for WGSL", ..DEFINES };
pub const CORES: Param = Param::int(
    "cores",
    1,
    MOST_CORES as _,
    "",
    "in C, the cores that run the function; 1 if left out",
);

pub const NOT_FOR_WGSL: &str =
    "`block`, `args`, `shared` and `defines` are for CUDA; set `language` to cuda";

pub fn source(language: Language, text: &str, defines: Option<&[Value]>) -> Result<Source> {
    ensure!(language.is_c_family() || defines.is_none(), NOT_FOR_WGSL);
    let mut source = Source::new(language, text);
    for define in defines.unwrap_or_default() {
        source.defines.push(parse_define(&define.typed()).context("in `defines`")?);
    }
    Ok(source)
}

/// The launch that the parameters `groups` and `buffers` describe.
pub fn launch(groups: &[Value], buffers: Option<&[Value]>) -> Result<Launch> {
    let mut launch = Launch::new(Size::Groups(extent(groups)?));
    for buffer in buffers.unwrap_or_default().iter().map(Value::typed) {
        let Some((name, spec)) = buffer.split_once('=') else {
            bail!("write each of `buffers` as name=contents, such as \"out=zeros:64\"");
        };
        let spec = spec.trim().parse().map_err(|why| anyhow!("buffer `{name}`: {why}"))?;
        launch.buffers.insert(name.trim().to_owned(), spec);
    }
    Ok(launch)
}

pub fn add_overrides(launch: &mut Launch, given: Option<&[Value]>) -> Result<()> {
    for constant in given.unwrap_or_default().iter().map(Value::typed) {
        let Some((name, text)) = constant.split_once('=') else {
            bail!("write each of `overrides` as name=value, such as \"TILE=16\"");
        };
        let value = parse_constant(text).map_err(|why| anyhow!("override `{name}`: {why}"))?;
        launch.overrides.insert(name.trim().to_owned(), value);
    }
    Ok(())
}

pub fn extent(groups: &[Value]) -> Result<[u32; 3]> {
    const FORM: &str = "`groups` must be one to three whole numbers, such as [4, 2]";
    ensure!((1..=3).contains(&groups.len()), FORM);
    let mut extent = [1; 3];
    for (count, value) in extent.iter_mut().zip(groups) {
        *count = value.as_int().and_then(|whole| whole.try_into().ok()).context(FORM)?;
    }
    Ok(extent)
}

/// The size of a C function's launch, or `None` in another language.
pub fn cores(language: Language, cores: Option<u32>) -> Result<Option<Size>> {
    let is_c = language == Language::C;
    ensure!(is_c || cores.is_none(), "`cores` is for C; set `language` to c");
    Ok(is_c.then_some(Size::Groups([cores.unwrap_or(1), 1, 1])))
}

/// The parts of a launch that WGSL lacks. Of these, C has only `args`.
pub struct CudaParts<'a> {
    pub block: Option<&'a [Value]>,
    pub args: Option<&'a [Value]>,
    pub shared: Option<u32>,
}

impl CudaParts<'_> {
    pub fn add_to(&self, launch: &mut Launch, language: Language) -> Result<()> {
        if language == Language::Wgsl {
            ensure!(self.block.or(self.args).is_none() && self.shared.is_none(), NOT_FOR_WGSL);
            return Ok(());
        }
        launch.args = arguments(self.args.unwrap_or_default())?;
        if language == Language::C {
            ensure!(
                self.block.is_none() && self.shared.is_none(),
                "`block` and `shared` are not for C, whose function runs once on each of `cores`"
            );
            return Ok(());
        }
        let sides = self.block.context("a CUDA kernel needs `block`, such as [64] or [16, 16]")?;
        launch.passes[0].block = Some(block(sides).context("in `block`")?);
        launch.passes[0].shared = self.shared;
        Ok(())
    }
}

/// Each side is a number, or a constant in the kernel's own terms.
fn block(sides: &[Value]) -> Result<Block> {
    let text = sides.iter().map(Value::typed).collect::<Vec<_>>().join(", ");
    Ok(match parse_block(&text)? {
        Block::Expression(_) if sides.len() > 1 => Block::Expression(format!("dim3({text})")),
        block => block,
    })
}

fn arguments(given: &[Value]) -> Result<Arguments> {
    let mut arguments = Arguments::new();
    for argument in given.iter().map(Value::typed) {
        let Some((name, text)) = argument.split_once('=') else {
            bail!("write each of `args` as name=value, such as \"n=64\"");
        };
        let value = parse_argument(text).map_err(|why| anyhow!("argument `{name}`: {why}"))?;
        arguments.insert(name.trim().to_owned(), value);
    }
    Ok(arguments)
}
