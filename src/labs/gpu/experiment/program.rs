//! An experiment's kernels, and the route by which the swept value reaches them: an `override` in
//! WGSL, and a parameter or a macro in CUDA and C.

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;

use super::params::{CORES, Params, SIZE};
use crate::kernel::{Kernel, Language, Launch, Pass, Scalar, Size, Source};
use crate::labs::kernel_params;
use crate::report::Value;

const MOST_VARIANTS: usize = 4;

pub struct Program {
    /// One for each swept value, since a macro changes the source.
    pub kernels: Vec<Kernel>,
    pub variants: Vec<String>,
    pub sweep: String,
    /// For each variant, the names that a launch can give a value to.
    constants: IndexMap<String, Vec<String>>,
}

impl Program {
    pub fn read(params: &Params, values: &[f64]) -> Result<Program> {
        let example = match params.language() {
            Language::Wgsl => include_str!("../../../../shaders/experiment.wgsl"),
            Language::Cuda => include_str!("../../../../shaders/experiment.cu"),
            Language::C => include_str!("../../../../shaders/experiment.c"),
        };
        let text = params.source.as_deref().unwrap_or(example);
        let source = kernel_params::source(params.language(), text, params.defines.as_deref())?;
        let swept_macro = swept_macro(params, &source)?;
        let source_at = |value: f64| {
            let mut source = source.clone();
            source.defines.extend(swept_macro.map(|name| (name.to_owned(), value.to_string())));
            source
        };
        let first = Kernel::parse(&source_at(values[0]), [])?;
        let variants = variants(&first, params)?;
        let constants = constants(&first, &variants);
        let passes = Vec::from_iter(variants.iter().map(|variant| pass_of(variant)));
        let mut kernels = Vec::new();
        for &value in values {
            kernels.push(Kernel::parse(&source_at(value), &passes)?);
        }
        Ok(Program { sweep: swept(&kernels[0], &constants, params)?, kernels, variants, constants })
    }

    /// Gives the size and the swept value to whatever takes them by name.
    pub fn give(&self, names: &[(&str, f64)], launch: &mut Launch) {
        let is_wgsl = self.kernels[0].language() == Language::Wgsl;
        for &(name, value) in names {
            // A swept name that WGSL lacks is left in, to be refused with a suggestion.
            if is_wgsl && (name != SIZE || is_taken(&self.constants, name)) {
                launch.overrides.insert(name.to_owned(), value);
            } else if is_taken(&self.constants, name) {
                launch.args.entry(name.to_owned()).or_insert(vec![Scalar::Float(value)]);
            }
        }
    }

    /// Makes it a launch of one variant, without the arguments that are for the others.
    pub fn narrow(&self, launch: &mut Launch, variant: &str) {
        launch.passes[0].entry = Some(variant.to_owned());
        let own = &self.constants[variant];
        launch.args.retain(|name, _| {
            let parameter = name.split('.').next().unwrap_or(name);
            own.iter().any(|it| it == parameter) || !is_taken(&self.constants, parameter)
        });
    }
}

fn is_taken(constants: &IndexMap<String, Vec<String>>, name: &str) -> bool {
    constants.values().flatten().any(|known| known == name)
}

fn pass_of(variant: &str) -> Pass {
    Pass::new(Some(variant.to_owned()), Size::Groups([1; 3]))
}

fn variants(kernel: &Kernel, params: &Params) -> Result<Vec<String>> {
    let variants: Vec<String> = match &params.variants {
        Some(names) => names.iter().map(Value::typed).collect(),
        None => kernel.likely_entries().into_iter().map(str::to_owned).collect(),
    };
    let kind = match kernel.language() {
        Language::Wgsl => "`@compute` function",
        Language::Cuda => "`__global__` function",
        Language::C => "function",
    };
    ensure!(
        (1..=MOST_VARIANTS).contains(&variants.len()),
        "an experiment has 1 to {MOST_VARIANTS} variants, each a {kind}; this has {}",
        variants.len()
    );
    Ok(variants)
}

fn constants(kernel: &Kernel, variants: &[String]) -> IndexMap<String, Vec<String>> {
    let mut constants = IndexMap::new();
    for variant in variants {
        let names = kernel.parameters(variant).into_iter().map(str::to_owned).collect();
        constants.insert(variant.clone(), names);
    }
    constants
}

/// In CUDA and C, a swept name that is no parameter is a macro.
fn swept_macro<'a>(params: &'a Params, source: &Source) -> Result<Option<&'a str>> {
    let Some(name) = params.sweep.as_deref() else { return Ok(None) };
    let is_cores = source.language == Language::C && name == CORES;
    if source.language == Language::Wgsl || name == SIZE || is_cores {
        return Ok(None);
    }
    // A source that needs the macro may not be readable without it.
    if let Ok(kernel) = Kernel::parse(source, [])
        && is_taken(&constants(&kernel, &variants(&kernel, params)?), name)
    {
        return Ok(None);
    }
    // Either mistake would give a flat chart and no error.
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut words = Vec::from_iter(source.text.split(|letter| !is_letter(letter)));
    words.retain(|word| !word.is_empty());
    let follows = |directive: &str| words.windows(2).any(|pair| pair == [directive, name]);
    ensure!(
        !follows("define") || follows("ifndef") || follows("defined"),
        "the source's own `#define {name}` would hide the swept values; put it in `#ifndef {name}`"
    );
    let elsewhere = [&params.variants, &params.threads, &params.block, &params.args];
    let is_used_elsewhere = elsewhere
        .into_iter()
        .flatten()
        .flatten()
        .any(|item| item.typed().split(|letter| !is_letter(letter)).any(|word| word == name));
    ensure!(
        words.contains(&name) || is_used_elsewhere,
        "`sweep` is `{name}`, but the source has no parameter or macro of that name"
    );
    Ok(Some(name))
}

fn swept(
    kernel: &Kernel,
    constants: &IndexMap<String, Vec<String>>,
    params: &Params,
) -> Result<String> {
    let given = Vec::from_iter(params.args.iter().flatten().map(Value::typed));
    let (mut others, buffers) = (Vec::new(), kernel.bindings());
    for name in constants.values().flatten().map(String::as_str) {
        let is_given = given.iter().any(|it| it.split('=').next().map(str::trim) == Some(name));
        let is_buffer = buffers.iter().any(|buffer| buffer.name == name);
        if name != SIZE && !is_given && !is_buffer && !others.contains(&name) {
            others.push(name);
        }
    }
    match (params.sweep.as_deref(), &others[..], params.language()) {
        (Some(name), ..) | (None, &[name], _) => Ok(name.to_owned()),
        (None, [], Language::Wgsl) => {
            bail!("there is nothing to sweep: declare an `override`, or set `sweep` to size")
        }
        (None, _, Language::Wgsl) => {
            bail!("set `sweep` to the override to vary: {}", others.join(", "))
        }
        (None, _, Language::Cuda) => bail!("set `sweep` to a parameter, a macro or size"),
        (None, _, Language::C) => bail!("set `sweep` to a parameter, a macro, size or cores"),
    }
}
