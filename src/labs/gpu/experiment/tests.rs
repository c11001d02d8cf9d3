use super::*;
use crate::report::{Figure, Viewport};
use crate::text::{Glyphs, plain_text};

/// `plain` and `other` are both meant to write `step` times their index.
fn source(other: &str) -> String {
    let entry = "@compute @workgroup_size(32) fn NAME(@builtin(global_invocation_id) id: vec3u)";
    format!(
        "source=override step: u32 = 1; override size: u32;
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        {} {{ out[id.x] = id.x * step + size; }}
        {} {{ {other} }}",
        entry.replace("NAME", "plain"),
        entry.replace("NAME", "other")
    )
}

const OUT: &str = r#"buffers=["out=zeros:size"]"#;
const RIGHT: &str = "out[size - 1 - id.x] = (size - 1 - id.x) * step + size;";

fn outcome(adapter: &str, words: &[&str]) -> Result<Report, String> {
    LAB.run_on(adapter, words).map_err(|error| format!("{error:#}"))
}

fn counted(words: &[&str]) -> Result<Report, String> {
    outcome("none", words)
}

/// 4,096 words are 512 sectors. A lane's run of `n` words has each sector fetched `n` times, until
/// the run is a whole sector long.
#[test]
fn the_example_counts_each_variant_at_each_value() {
    let report = counted(&[]).unwrap();
    let counts = vec![vec![512, 1024, 2048, 4096, 4096], vec![512; 5]];
    assert_eq!(report.metrics["counts"], Value::from(counts));
    for (name, number) in [("first_count", 4096.0), ("last_count", 512.0), ("count_ratio", 8.0)] {
        assert_eq!(report.metrics[name].as_number(), Some(number), "{name}");
    }
    assert!(report.metrics["time_ratio"].is_absent());
    let [Figure::Curves(_), Figure::Text(_), Figure::Curves(curves)] = &report.figures[..] else {
        panic!("{report:?}")
    };
    assert_eq!(curves.series[0].points[2], (4.0, 2048.0));
}

#[test]
fn the_model_comes_first_at_a_size_of_its_own_unless_told_otherwise() {
    let first_caption = |report: &Report| match &report.figures[0] {
        Figure::Bars(bars) => bars.caption.title.clone(),
        other => panic!("{other:?}"),
    };
    let report = counted(&["values=16", "gpu=t4"]).unwrap();
    assert!(first_caption(&report).contains("T4: time at size 16,777,216"));
    assert!(report.metrics["model_time_ratio"].as_number().unwrap() > 1.25);
    let report = counted(&["values=16", "model_size=9000", "first_chart=count"]).unwrap();
    assert!(first_caption(&report).ends_with("at size 4,096"));
    assert_eq!(report.metrics["modelled_size"], Value::Int(8192));
}

#[test]
fn the_example_has_the_same_counts_in_cuda() {
    let counts = |language| counted(&[language]).unwrap().metrics["counts"].clone();
    assert_eq!(counts("language=cuda"), counts("language=wgsl"));
}

/// The counts of `spread`, which has the `extra` parameters and reads values `STEP` apart, and of
/// `dense`, which takes no number.
fn in_cuda(head: &str, extra: &str, words: &[&str]) -> Result<Value, String> {
    let source = format!(
        "source={head}
        __global__ void spread(const float *a, float *out{extra}) {{
            out[threadIdx.x] = a[threadIdx.x * STEP];
        }}
        __global__ void dense(const float *a, float *out) {{ out[threadIdx.x] = a[threadIdx.x]; }}"
    );
    let buffers = "buffers=['a=zeros:8*size', 'out=zeros:size']";
    let launch = [&source, "language=cuda", "size=32", "block=['size']", "values=1,2,8", buffers];
    Ok(counted(&[&launch, words].concat())?.metrics["counts"].clone())
}

#[test]
fn cuda_sweeps_a_parameter_or_a_macro() {
    let swept = Ok(Value::from(vec![vec![4, 8, 32], vec![4; 3]]));
    assert_eq!(in_cuda("", ", int STEP, int size", &[]), swept);
    assert_eq!(in_cuda("", ", int STEP, float by", &["args=['by=0.5f']"]), swept);
    assert_eq!(in_cuda("", ", int STEP", &["sweep=s", "args=['STEP=s']"]), swept);
    assert_eq!(in_cuda("__device__ int unused[STEP];", "", &["sweep=STEP"]), swept);
    assert_eq!(in_cuda("#ifndef STEP\n#define STEP 1\n#endif", "", &["sweep=STEP"]), swept);
}

#[test]
fn a_sweep_that_would_not_reach_a_cuda_kernel_is_refused() {
    for (head, extra, word, cause) in [
        ("#define STEP 1", "", "sweep=STEP", "#ifndef STEP"),
        ("", ", int STEP", "sweep=SETP", "no parameter or macro"),
        ("", ", int STEP, int other", "agree=true", "set `sweep`"),
        ("", ", int STEP, flaot by", "sweep=STEP", "flaot"),
    ] {
        let error = in_cuda(head, extra, &[word]).unwrap_err();
        assert!(error.contains(cause), "{word}: {error}");
    }
}

#[test]
fn a_swept_size_reaches_the_kernel_the_threads_and_the_buffers() {
    let words =
        [&source(RIGHT), OUT, "sweep=size", "values=64,192", "counter=global_store_sectors"];
    let report = counted(&words).unwrap();
    assert_eq!(report.metrics["count_growth"].as_number(), Some(3.0));
    let text = plain_text(&report.lines(Viewport::SMALLEST), Glyphs::Ascii);
    assert!(
        text.lines().any(|it| it.starts_with("other, size 192") && it.ends_with(" 24")),
        "{text}"
    );
}

#[test]
fn variants_must_agree_at_every_value_unless_told_otherwise() {
    let late = source("out[id.x] = id.x * min(step, 4) + size;");
    let error = counted(&[&late, OUT]).unwrap_err();
    assert!(error.contains("`other, step 8`") && error.contains("4100 at out[1]"), "{error}");
    assert!(counted(&[&late, OUT, "agree=false"]).is_ok());
}

#[test]
fn mistakes_are_named() {
    for (other, word, cause) in [
        ("out[id.x + 1] = 0;", "agree=false", "unsafe"),
        ("out[id.x] = ;", "agree=true", "expected"),
        (RIGHT, "sweep=stpe", "`step`"),
        (RIGHT, r#"variants=["plane"]"#, "plain, other"),
        (RIGHT, "variants=[]", "1 to 4 variants"),
        (RIGHT, "values=2,1", "above the one before"),
        (RIGHT, "values=[]", "1 to 8 numbers"),
        (RIGHT, "values=1.5", "1.5"),
        (RIGHT, r#"threads=["sise"]"#, "`size`"),
    ] {
        let error = counted(&[&source(other), OUT, word]).unwrap_err();
        assert!(error.contains(cause), "{word}: {error}");
    }
}

#[test]
fn the_size_grows_only_as_far_as_is_useful_and_allowed() {
    let largest = |words: &[&str]| {
        let params: Params = LAB.parse_params(words).unwrap().read().unwrap();
        let plan = Plan::read(&params).unwrap();
        plan.last_size(*plan.scales(params.largest_size).last().unwrap())
    };
    assert_eq!(largest(&["largest_size=20000"]), 16_384);
    assert_eq!(largest(&["size=64", r#"buffers=["a=zeros:size*size"]"#]), 4096);
    assert_eq!(largest(&["threads=64", r#"buffers=["a=zeros:64"]"#]), 4096);
}

/// 4,096 rows of 16 floats are 4,096 lines, which L1 cannot keep from one column to the next.
#[test]
fn the_example_in_c_is_counted_on_the_cpu_model_and_really_timed() {
    let report = counted(&["language=c", "values=1,16", "largest_size=8192"]).unwrap();
    let number = |name: &str| report.metrics[name].as_number().unwrap();
    assert!((15.0..17.0).contains(&number("count_ratio")), "{report:?}");
    assert!(number("first_us") > 0.0 && number("time_ratio") > 0.0);
    assert!(report.metrics["model_chip"].is_absent() && report.metrics["adapter_kind"].is_absent());
    let text = plain_text(&report.lines(Viewport::SMALLEST), Glyphs::Unicode);
    assert!(text.starts_with("Real time at size") && text.contains("· measured"), "{text}");
    for word in ["thread", "warp", "kernel", "GPU", "adapter"] {
        assert!(!text.contains(word), "{text}");
    }
}

/// The stores that `f` makes at each value, with these parameters and this bound on its loop.
fn in_c(parameters: &str, bound: &str, words: &[&str]) -> Result<Report, String> {
    let source = format!(
        "source=void f(int *out{parameters}) {{
            for (int i = 0; i < {bound}; i++) out[core_id() * 8 + i] = i;
        }}"
    );
    let launch = [&source, "language=c", "values=1,2,4", "buffers=['out=zeros:32']"];
    counted(&[&launch, words].concat())
}

#[test]
fn c_sweeps_a_parameter_a_macro_the_size_or_the_cores() {
    for (parameters, bound, sweep) in [
        (", int n", "n", "agree=true"),
        ("", "N", "sweep=N"),
        (", int size", "size", "sweep=size"),
        ("", "1", "sweep=cores"),
    ] {
        let report = in_c(parameters, bound, &[sweep, "counter=stores"]).unwrap();
        assert_eq!(report.metrics["counts"], Value::from(vec![vec![1, 2, 4]]), "{sweep}");
        assert!(!report.metrics["fastest_value"].is_absent(), "{sweep}: {:?}", report.warnings);
    }
}

#[test]
fn what_is_for_the_other_chip_is_refused() {
    for (word, cause) in [("counter=barriers", "l1_misses"), ("threads=[4]", "not for C")] {
        let error = in_c(", int n", "n", &[word]).unwrap_err();
        assert!(error.contains(cause), "{word}: {error}");
    }
    assert!(counted(&["counter=l1_misses"]).unwrap_err().contains("not counted in WGSL"));
    assert!(counted(&["cores=2"]).unwrap_err().contains("`cores` is for C"));
}

#[test]
fn c_that_fails_only_when_large_keeps_its_counts() {
    let source = "source=void f(int *out, int size, int n) { out[size / 8192] = n; }";
    let words = [source, "language=c", "values=1", "buffers=['out=zeros:1']", "counter=stores"];
    let report = counted(&words).unwrap();
    assert_eq!(report.metrics["first_count"], Value::Int(1));
    assert!(report.has_failed_part && report.warnings[0].starts_with("It was not timed"));
}

#[test]
#[ignore = "needs an adapter"]
fn every_point_is_timed_on_the_adapter() {
    let words = ["values=1,8", "largest_size=16384", "first_chart=count"];
    let mut report = outcome("", &words).unwrap();
    report.reveal_software_times();
    assert!(report.metrics["time_ratio"].as_number().unwrap() > 0.0);
    let Figure::Bars(times) = &report.figures[2] else { panic!("{report:?}") };
    assert!(times.bars.len() == 4 && times.bars.iter().all(|bar| bar.value > 0.0));
}

#[test]
#[ignore = "needs an adapter"]
fn cuda_is_timed_on_the_adapter_too() {
    let report = outcome("", &["language=cuda", "values=1,8", "largest_size=16384"]).unwrap();
    assert!(report.metrics["time_ratio"].as_number().unwrap() > 0.0, "{:?}", report.warnings);
}
