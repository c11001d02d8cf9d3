//! The debugger as a lab, for lessons and `hwtutor lab debugger`.

use anyhow::{Result, ensure};

use crate::debugger::{Cost, Debugger, Start};
use crate::kernel::{BufferSpec, Language};
use crate::labs::counter::{self, Counter};
use crate::labs::kernel_params::CudaParts;
use crate::labs::language::{AnyLanguage, LANGUAGE};
use crate::labs::{
    Body, FromValue, Holds, Lab, Metric, Place, choice, kernel_params, params, report_with,
};
use crate::report::{Action, Frame, Interactive, Report, Value, Viewport};

const TOUR: &str = include_str!("../../../shaders/debugger_tour.wgsl");
const CUDA_TOUR: &str = include_str!("../../../shaders/debugger_tour.cu");
const C_TOUR: &str = include_str!("../../../shaders/debugger_tour.c");
const C_TOUR_TURNS: u64 = 32;
const TOUR_BLOCK: u32 = 64;

pub static LAB: Lab = Lab {
    name: "debugger",
    summary: "Step a warp through a kernel, watching its lanes, sectors and banks.",
    params: Params::DECLARED,
    metrics: &METRICS,
    place: Place::Child,
    body: Body::Interactive(|values, _| Ok(Box::new(open(&values.read()?)?))),
};

params! {
    struct Params {
        source: Option<String> = text(16_000, "", "the code; a short example if left out"),
        groups: Vec<Value> = list("[4, 2]", "[2]", "workgroups along x, y and z"),
        cores: Option<u32> = like(kernel_params::CORES),
        block: Option<Vec<Value>> = like(kernel_params::BLOCK),
        buffers: Option<Vec<Value>> = list(
            r#"["a=iota:64", "out=zeros:64"]"#,
            "",
            "what each buffer starts with",
        ),
        args: Option<Vec<Value>> = like(kernel_params::ANY_ARGS),
        shared: Option<u32> = like(kernel_params::SHARED),
        defines: Option<Vec<Value>> = like(kernel_params::ANY_DEFINES),
        cost: Option<Cost> = choice("", "what the gutter counts; the worst if left out"),
        start: Opening = choice("beginning", "where to open"),
        language: AnyLanguage = like(LANGUAGE),
    }
}

choice! { enum Opening { Beginning = "beginning", Finding = "finding" } }

impl FromValue for Cost {
    const HOLDS: Holds = Holds::Words(&Cost::WORDS);

    fn from_value(value: &Value) -> Option<Cost> {
        Cost::ALL.into_iter().find(|cost| Some(cost.word()) == value.as_text())
    }
}

/// Every counter, and then two on the findings.
const METRICS: [Metric; counter::COUNT + 2] = {
    let mut metrics = [Metric::simulated("findings", "", "faults found"); _];
    let mut index = 0;
    while index < counter::COUNT {
        metrics[index] = Counter::nth(index).metric();
        index += 1;
    }
    metrics[index + 1] =
        Metric::simulated("finding", "", "the first fault found; its kind, or none");
    metrics
};

pub struct Session(pub Debugger);

fn open(params: &Params) -> Result<Session> {
    let mut launch = kernel_params::launch(&params.groups, params.buffers.as_deref())?;
    let (language, is_tour) = (params.language.0, params.source.is_none());
    if let Some(size) = kernel_params::cores(language, params.cores)? {
        launch.passes[0].size = size;
    }
    let tour_block = [Value::Int(TOUR_BLOCK.into())];
    let usual_block = Some(&tour_block[..]).filter(|_| is_tour && language == Language::Cuda);
    let block = params.block.as_deref().or(usual_block);
    CudaParts { block, args: params.args.as_deref(), shared: params.shared }
        .add_to(&mut launch, language)?;
    if is_tour && language == Language::C {
        let random = BufferSpec::Random { count: 4 * C_TOUR_TURNS, range: None };
        launch.buffers.entry("a".to_owned()).or_insert(random);
        launch.buffers.entry("out".to_owned()).or_insert(BufferSpec::Zeros(C_TOUR_TURNS));
    } else if is_tour {
        let threads = u64::from(kernel_params::extent(&params.groups)?[0]) * u64::from(TOUR_BLOCK);
        launch.buffers.entry("a".to_owned()).or_insert(BufferSpec::Iota(2 * threads));
        launch.buffers.entry("out".to_owned()).or_insert(BufferSpec::Zeros(threads));
    }
    let start = match params.start {
        Opening::Beginning => Start::Beginning,
        Opening::Finding => Start::FirstFinding,
    };
    let tour = match language {
        Language::Wgsl => TOUR,
        Language::Cuda => CUDA_TOUR,
        Language::C => C_TOUR,
    };
    let text = params.source.as_deref().unwrap_or(tour);
    let source = kernel_params::source(language, text, params.defines.as_deref())?;
    ensure!(
        language != Language::C || params.cost.is_none(),
        "`cost` names a GPU's costs, and is not for C"
    );
    let mut debugger = Debugger::open(&source, &launch, start)?;
    debugger.cost = params.cost.unwrap_or(debugger.cost);
    Ok(Session(debugger))
}

impl Interactive for Session {
    fn frame(&self, viewport: Viewport) -> Frame {
        self.0.frame(viewport)
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        self.0.act(action)
    }

    fn report(&self) -> Report {
        let outcome = self.0.outcome();
        let first = outcome.findings.first().map_or("none", |finding| finding.kind.word());
        let mut values = Vec::new();
        for counter in (0..counter::COUNT).map(Counter::nth) {
            let is_counted = counter.is_counted_in(self.0.language());
            values.push(if is_counted { counter.value(&outcome.counters) } else { Value::Absent });
        }
        values.extend([outcome.findings.len().into(), first.into()]);
        let mut report = report_with(&METRICS, values);
        for finding in outcome.findings.iter().take(3) {
            report.warn(&finding.message);
        }
        report.figure(self.0.cost_table());
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lab_reports_the_whole_launch() {
        let run = |words: &[&str]| LAB.run_on("none", words);
        let metrics = run(&["groups=[3]"]).unwrap().metrics;
        assert_eq!(metrics["global_load_sectors"], Value::Int(3 * 2 * 8));
        assert_eq!(metrics["finding"], "none".into());
        assert_eq!(
            run(&["buffers=['out=zeros:8']"]).unwrap().metrics["finding"],
            "out_of_bounds".into()
        );
        for bad in ["groups=[]", "groups=[0]", "groups=[-1]", "buffers=[1]", "source=fn"] {
            assert!(run(&[bad]).is_err(), "{bad}");
        }
    }

    #[test]
    fn the_tour_costs_the_same_in_both_languages() {
        let [wgsl, cuda] =
            ["language=wgsl", "language=cuda"].map(|it| LAB.run_on("none", &[it]).unwrap().metrics);
        for name in ["global_load_sectors", "shared_passes", "divergent_branches", "finding"] {
            assert_eq!(wgsl[name], cuda[name], "{name}");
        }
    }

    #[test]
    fn a_c_function_has_a_cpus_counters_and_may_run_on_several_cores() {
        let run = |words: &[&str]| LAB.run_on("none", &[&["language=c"], words].concat());
        let Report { metrics: tour, figures, .. } = run(&[]).unwrap();
        let table = format!("{figures:?}");
        assert!(table.contains("L1 miss") && !table.contains("warps"), "{table}");
        assert_eq!((&tour["loads"], &tour["finding"]), (&Value::Int(32), &"none".into()));
        assert!(tour["global_load_sectors"].is_absent());
        let source = "source=void f(int *out, int n) { out[core_id()] = n; }";
        let words = [source, "cores=3", "buffers=['out=zeros:3']", "args=['n=1']"];
        assert_eq!(run(&words).unwrap().metrics["stores"], Value::Int(3));
        assert!(run(&["block=[4]"]).unwrap_err().to_string().contains("not for C"));
        assert!(LAB.run_on("none", &["cores=2"]).unwrap_err().to_string().contains("is for C"));
    }

    #[test]
    fn a_cuda_kernel_is_given_its_block_arguments_macros_and_shared_bytes() {
        let source = "source=__global__ void k(int *out, int n) { extern __shared__ int s[];
            int t = threadIdx.y * SIDE + threadIdx.x; s[t] = t; if (t < n) out[t] = s[t]; }";
        let run = |words: &[&str]| {
            let launch = [source, "groups=1", "buffers=['out=zeros:24']", "args=['n=24']"];
            LAB.run_on("none", &[&launch, words].concat()).map_err(|error| error.to_string())
        };
        let cuda = ["language=cuda", "defines=['SIDE=8']", "shared=128", "block=['SIDE', 4]"];
        let metrics = run(&cuda).unwrap().metrics;
        assert_eq!(metrics["global_store_sectors"], Value::Int(3));
        assert_eq!(metrics["finding"], "none".into());
        assert!(run(&cuda[..3]).unwrap_err().contains("needs `block`"));
        assert!(run(&cuda[1..]).unwrap_err().contains("set `language` to cuda"));
    }
}
