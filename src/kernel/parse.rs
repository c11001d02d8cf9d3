//! Reading a kernel in any language, and what can be asked of one.

use std::sync::Arc;

use super::wgsl::Shader;
use super::{Binding, Invalid, Language, Pass, Scalar, Source, c, foreign, limits, with_big_stack};

#[derive(Clone, Debug)]
pub struct Kernel {
    /// The text of its main file.
    pub source: String,
    pub(super) front_end: FrontEnd,
    pub(super) bindings: Vec<Binding>,
    /// The names that a CUDA launch may give arguments to.
    parameters: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) enum FrontEnd {
    Wgsl(Box<Shader>),
    Cuda(Arc<c::Unit>),
}

impl Kernel {
    /// `passes` are those that will be run. In CUDA the buffers are the parameters of the kernels
    /// that they name, and an error inside a kernel is found when a launch of it is planned.
    pub fn parse<'a>(
        source: &Source,
        passes: impl IntoIterator<Item = &'a Pass>,
    ) -> Result<Kernel, Invalid> {
        foreign::check_text(&source.text, Some(source.language))?;
        if source.language == Language::Wgsl {
            return Kernel::wgsl(&source.text);
        }
        limits::check_size(&source.text)?;
        let passes = Vec::from_iter(passes);
        with_big_stack(|| {
            let unit = Arc::new(c::Unit::read(source)?);
            let (bindings, parameters) = c::interface(&unit, &passes);
            Ok(Kernel {
                source: source.text.clone(),
                front_end: FrontEnd::Cuda(unit),
                bindings,
                parameters,
            })
        })
    }

    pub fn wgsl(source: &str) -> Result<Kernel, Invalid> {
        limits::check_size(source)?;
        let shader = Box::new(Shader::parse(source)?);
        let bindings = shader.bindings()?;
        Ok(Kernel {
            source: source.to_owned(),
            front_end: FrontEnd::Wgsl(shader),
            bindings,
            parameters: Vec::new(),
        })
    }

    pub fn language(&self) -> Language {
        match self.front_end {
            FrontEnd::Wgsl(_) => Language::Wgsl,
            FrontEnd::Cuda(ref unit) => unit.language(),
        }
    }

    /// What naga made of it, if it is WGSL.
    pub fn shader(&self) -> Option<&Shader> {
        match &self.front_end {
            FrontEnd::Wgsl(shader) => Some(shader),
            FrontEnd::Cuda(_) => None,
        }
    }

    /// The names of the `@compute` or `__global__` functions.
    pub fn entries(&self) -> Vec<&str> {
        match &self.front_end {
            FrontEnd::Wgsl(shader) => shader.entries().collect(),
            FrontEnd::Cuda(unit) => unit.kernel_names(),
        }
    }

    /// Those among which a pass that names none has to choose.
    pub fn likely_entries(&self) -> Vec<&str> {
        match &self.front_end {
            FrontEnd::Wgsl(_) => self.entries(),
            FrontEnd::Cuda(unit) => unit.likely_entries(),
        }
    }

    /// Whether any of the CUDA kernels that it was read for takes this.
    pub fn has_parameter(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter == name)
    }

    /// The names by which a launch passes values to an entry point, even one that does not compile:
    /// WGSL's overrides, or all the parameters of a `__global__` function.
    pub fn parameters(&self, entry: &str) -> Vec<&str> {
        match &self.front_end {
            FrontEnd::Wgsl(shader) => shader.overrides().collect(),
            FrontEnd::Cuda(unit) => unit.parameter_names(entry),
        }
    }

    /// In declaration order.
    pub fn bindings(&self) -> Vec<Binding> {
        self.bindings.clone()
    }

    /// A buffer's numbers in declaration order, padding skipped. None for an unknown name.
    pub fn scalars(&self, name: &str, bytes: &[u8]) -> Vec<Scalar> {
        let mut scalars = Vec::new();
        if let Some(binding) = self.binding(name) {
            binding.layout.each(0, bytes.len() as u64, &mut |at, ty| {
                scalars.push(Scalar::read(ty, &bytes[at..]));
            });
        }
        scalars
    }

    /// `scalars` for a buffer too large to hold them all at once.
    pub fn scalars_lazily<'a>(
        &'a self,
        name: &'a str,
        bytes: &'a [u8],
    ) -> impl Iterator<Item = Scalar> {
        const ELEMENTS_AT_ONCE: usize = 4096;
        let tail = self.binding(name).and_then(|binding| binding.layout.tail());
        let (head, array) = bytes.split_at(tail.map_or(bytes.len(), |tail| tail.offset as usize));
        let piece_bytes = tail.map_or(1, |tail| tail.stride as usize) * ELEMENTS_AT_ONCE;
        let first = self.scalars(name, head);
        let in_head = first.len();
        let rest = array.chunks(piece_bytes).flat_map(move |piece| {
            self.scalars(name, &[head, piece].concat()).into_iter().skip(in_head)
        });
        first.into_iter().chain(rest)
    }

    /// How many of `scalars` come before the array that a buffer ends with, and how many are in
    /// each of its elements. A buffer of fixed size is taken one scalar at a time.
    pub fn element_scalars(&self, name: &str) -> (usize, usize) {
        let layout = self.binding(name).map(|binding| &binding.layout);
        match layout.and_then(|layout| Some((layout.scalars, layout.tail()?))) {
            Some((before, tail)) => (before as usize, tail.scalars as usize),
            None => (0, 1),
        }
    }

    /// The byte at which one of `scalars` starts.
    pub fn scalar_offset(&self, name: &str, index: usize) -> Option<usize> {
        self.binding(name)?.layout.offset_of(index as u64)?.try_into().ok()
    }

    pub(super) fn binding(&self, name: &str) -> Option<&Binding> {
        self.bindings.iter().find(|binding| binding.name == name)
    }
}
