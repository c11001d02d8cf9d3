//! Why an adapter may give other results than the simulator, for one kernel.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use crate::gpu::Adapter;
use crate::kernel::program::ops::{self, Operation};
use crate::kernel::program::{Action, Program};
use crate::kernel::{Kernel, Language};
use crate::sim::warp::{Counters, NanSource};
use crate::text::format_count;

/// Some releases of Mesa's software drivers end a thread's loops after this many turns in all.
const LOOP_CAP: u64 = 65_535;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Suspect {
    /// On this line.
    OutsideDomain(usize),
    SubgroupWidth(u32),
    LoopCap,
    OrderOfAtomics,
    /// With the calls, such as `pow(0, 0)`, that the kernel's functions leave undefined.
    EdgeAtZero(Vec<String>),
    NotFinite,
    /// With the functions of the kernel that an adapter only approximates.
    Rounding(Vec<String>),
    /// On this line. It is in no buffer, so the kernel may have been right to discard it.
    HiddenNan(usize),
    Unknown,
}

impl Suspect {
    /// Those that fit what the kernel did on the simulator, likeliest first. `values` are the
    /// simulator's and the adapter's, where they first differ.
    pub fn all(
        adapter: &Adapter,
        kernel: &Kernel,
        programs: &[Program],
        lines: &BTreeMap<usize, Counters>,
        nans: &[NanSource],
        values: [f64; 2],
    ) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        let nan = NanSource::worth_telling(nans).first().copied();
        // An infinity on the simulator did not come from a NaN, whatever other places hold.
        let nan = nan.filter(|_| !values[0].is_infinite());
        let stored_nan = nan.filter(|nan| !nan.reaches.is_empty());
        if let Some(nan) = stored_nan {
            suspects.push(Suspect::OutsideDomain(nan.line));
        }
        // CUDA's translation keeps warps of 32, and C's answers at the edges of a domain.
        let is_wgsl = kernel.language() == Language::Wgsl;
        if let Some(lanes) = adapter.lanes.filter(|&lanes| lanes != 32)
            && is_wgsl
            && programs.iter().any(Program::uses_subgroups)
        {
            suspects.push(Suspect::SubgroupWidth(lanes));
        }
        let runs_often = |line: &Counters| line.warp_instructions >= LOOP_CAP;
        if adapter.is_software() && lines.values().any(runs_often) {
            suspects.push(Suspect::LoopCap);
        }
        if lines.values().any(|line| line.atomic_requests > 0) {
            suspects.push(Suspect::OrderOfAtomics);
        }
        if kernel.shader().is_some_and(|shader| shader.uses_f16())
            || lines.values().any(|line| line.flops > 0)
        {
            suspects.extend(in_arithmetic(approximated(programs), values));
            suspects.retain(|suspect| is_wgsl || !matches!(suspect, Suspect::EdgeAtZero(_)));
        }
        if stored_nan.is_some() {
            suspects.retain(|suspect| *suspect != Suspect::NotFinite);
        } else {
            suspects.extend(nan.map(|nan| Suspect::HiddenNan(nan.line)));
        }
        suspects
    }

    /// To follow "The likely cause is".
    pub fn describe(&self, language: Language) -> String {
        const FUSING: &str = "rounding: an adapter may fuse or reorder arithmetic";
        let any_value = match language {
            Language::Wgsl => "in whose place WGSL lets an adapter give any value",
            Language::Cuda | Language::C => {
                "which CUDA keeps, but in whose place an adapter may give any value"
            }
        };
        match self {
            Suspect::OutsideDomain(line) => format!("the NaN on line {line}, {any_value}"),
            Suspect::SubgroupWidth(lanes) => {
                format!("subgroup width: {lanes} lanes here, and 32 on the simulator")
            }
            Suspect::LoopCap => format!(
                "a loop cap: this driver can end a thread's loops after {} turns",
                format_count(LOOP_CAP)
            ),
            Suspect::OrderOfAtomics => "the order of atomics: the simulator runs warps in one \
                order, and an adapter in any. Look for a missing barrier"
                .to_owned(),
            Suspect::EdgeAtZero(calls) => {
                format!("a call such as {}, which WGSL leaves undefined", listed(calls, "or"))
            }
            Suspect::NotFinite => format!(
                "an infinity or a NaN, as from an overflow or a division by zero, {any_value}"
            ),
            Suspect::Rounding(functions) if functions.is_empty() => FUSING.to_owned(),
            Suspect::Rounding(functions) => format!(
                "{FUSING}, and only approximates {}. Later arithmetic can magnify an error in the \
                 last digit",
                listed(functions, "and")
            ),
            Suspect::HiddenNan(line) => {
                format!("the NaN on line {line}, unless the kernel discards it")
            }
            Suspect::Unknown if language == Language::Cuda => "a result that CUDA leaves open, \
                such as a shuffle from an idle lane, or else a fault in the driver"
                .to_owned(),
            Suspect::Unknown => "a result that WGSL leaves open, such as a float too large for \
                the integer that it becomes, or else a fault in the driver"
                .to_owned(),
        }
    }
}

/// Rounding and the functions' edges at zero, likeliest first.
fn in_arithmetic(functions: Vec<String>, values: [f64; 2]) -> Vec<Suspect> {
    let is_finite = values.iter().all(|value| value.is_finite());
    let mut suspects =
        vec![if is_finite { Suspect::Rounding(functions.clone()) } else { Suspect::NotFinite }];
    let (mut calls, mut has_an_edges_value) = (Vec::new(), false);
    // Each with the size of what the simulator gives for it.
    for (function, call, results) in [
        ("pow", "pow(0, 0)", &[1.0][..]),
        ("pow", "pow(0, -1)", &[f32::INFINITY]),
        ("atan2", "atan2(0, 0)", &[0.0, PI]),
    ] {
        if functions.iter().any(|name| name == function) {
            calls.push(call.to_owned());
            has_an_edges_value |= results.contains(&(values[0].abs() as f32));
        }
    }
    if !calls.is_empty() {
        suspects.insert(if has_an_edges_value { 0 } else { 1 }, Suspect::EdgeAtZero(calls));
    }
    suspects
}

/// The functions that an adapter only approximates, each named once.
fn approximated(programs: &[Program]) -> Vec<String> {
    #[rustfmt::skip]
    const ROOTS: &[&str] = &[
        "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "atan2", "asinh",
        "acosh", "atanh", "exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "pow",
        "sqrt", "rsqrt", "inverseSqrt", "cbrt", "hypot", "erf", "erfc", "lgamma", "tgamma",
    ];
    let mut found = Vec::new();
    for instruction in programs.iter().flat_map(|program| &program.code) {
        let Action::Apply { op, .. } = instruction.action else { continue };
        let name = match op.operation {
            Operation::BuiltIn(function) => ops::wgsl_name(function),
            Operation::Library(name) => name.to_owned(),
            _ => continue,
        };
        let is_approximated =
            ROOTS.iter().any(|root| matches!(name.strip_prefix(root), Some("" | "f")));
        if is_approximated && !found.contains(&name) {
            found.push(name);
        }
    }
    found
}

/// Such as "`sqrt`, `sin` and `cos`".
fn listed(code: &[String], conjunction: &str) -> String {
    match code {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [others @ .., last] => format!("`{}` {conjunction} `{last}`", others.join("`, `")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::AdapterKind;
    use crate::kernel::{Block, Launch, Size, Source};
    use crate::sim::warp;

    /// `values` are the simulator's and the adapter's.
    fn suspects_in(source: &Source, values: [f64; 2]) -> Vec<Suspect> {
        let adapter = Adapter {
            name: "A GPU".to_owned(),
            backend: "Vulkan".to_owned(),
            kind: AdapterKind::Discrete,
            driver: String::new(),
            lanes: Some(64),
        };
        let mut launch = Launch::new(Size::Groups([1; 3]));
        launch.passes[0].block =
            (source.language == Language::Cuda).then_some(Block::Shape([4, 1, 1]));
        launch.buffers.insert("out".to_owned(), "zeros:4".parse().unwrap());
        let kernel = Kernel::parse(source, &launch.passes).unwrap();
        let prepared = launch.prepare(&kernel).unwrap();
        let outcome = warp::run(&kernel, &prepared).unwrap();
        let programs = prepared.lower(&kernel, None).unwrap();
        Suspect::all(&adapter, &kernel, &programs, &outcome.lines, &outcome.nan_sources, values)
    }

    fn suspects(value: &str, values: [f64; 2]) -> Vec<Suspect> {
        let ty = if value.contains('x') { "f32" } else { "u32" };
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> out: array<{ty}>;
            var<workgroup> count: atomic<u32>;
            @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {{
            {} out[t] = {value}; }}",
            if ty == "f32" { "let x = f32(t) - 1.0;" } else { "" }
        );
        suspects_in(&Source::new(Language::Wgsl, source), values)
    }

    fn rounding(functions: &[&str]) -> Suspect {
        Suspect::Rounding(functions.iter().map(|name| (*name).to_owned()).collect())
    }

    #[test]
    fn only_the_causes_that_fit_the_kernel_are_suspected() {
        for (value, expected) in [
            ("t + 1u", vec![]),
            ("u32(f32(t) * 0.1)", vec![rounding(&[])]),
            ("u32(sin(f32(t)) * 5e4)", vec![rounding(&["sin"])]),
            ("subgroupAdd(t)", vec![Suspect::SubgroupWidth(64)]),
            ("quadSwapX(t)", vec![Suspect::SubgroupWidth(64)]),
            ("atomicAdd(&count, 1u)", vec![Suspect::OrderOfAtomics]),
        ] {
            assert_eq!(suspects(value, [7.0, 8.0]), expected, "{value}");
        }
    }

    #[test]
    fn cuda_keeps_its_warps_and_its_edges_and_is_not_told_of_wgsl() {
        let text = "__global__ void k(float *out) {
            out[threadIdx.x] = __shfl_xor_sync(15, powf(threadIdx.x, 0), 1); }";
        let found = suspects_in(&Source::new(Language::Cuda, text), [1.0, 0.0]);
        assert_eq!(found, [rounding(&["powf"])]);
        for suspect in [Suspect::OutsideDomain(1), Suspect::NotFinite, Suspect::Unknown] {
            assert!(!suspect.describe(Language::Cuda).contains("WGSL"));
        }
    }

    #[test]
    fn a_nan_comes_first_only_when_it_reaches_a_buffer() {
        assert_eq!(suspects("sqrt(x)", [f64::NAN, 0.0]), [Suspect::OutsideDomain(4)]);
        let discarded = "select(0.0, sqrt(x), x >= 0.0) + fract(sin(x) * 5e4) + sqrt(2.0 + x)";
        let found = suspects(discarded, [0.25, 0.26]);
        assert_eq!(found, [rounding(&["sqrt", "sin"]), Suspect::HiddenNan(4)]);
        assert!(found[0].describe(Language::Wgsl).contains("approximates `sqrt` and `sin`."));
    }

    #[test]
    fn an_edge_at_zero_or_an_infinity_is_not_put_down_to_rounding() {
        let first = |value, values| suspects(value, values)[0].describe(Language::Wgsl);
        assert!(first("pow(abs(x), x)", [1.0, 0.0]).contains("`pow(0, 0)`"));
        assert!(first("atan2(x, x)", [0.0, 2.356]).contains("`atan2(0, 0)`"));
        assert!(first("pow(abs(x), 9.0)", [511.0, 512.0]).starts_with("rounding"));
        let infinite = suspects("pow(x, -1.0)", [f64::INFINITY, 0.0]);
        assert!(matches!(infinite[..], [Suspect::EdgeAtZero(_), Suspect::NotFinite]));
        assert_eq!(suspects("1.0 / x", [f64::INFINITY, 0.0]), [Suspect::NotFinite]);
    }
}
