use super::*;
use crate::kernel::Kernel;
use crate::labs::Setup;

/// Every side is ragged somewhere, and both axes need a second workgroup of the top rung.
const RAGGED: [Shape; 5] = [
    Shape { m: 1, n: 1, k: 1 },
    Shape { m: 131, n: 7, k: 18 },
    Shape { m: 5, n: 134, k: 35 },
    Shape { m: 67, n: 81, k: 3 },
    Shape { m: 16, n: 32, k: 16 },
];

fn device() -> &'static Device {
    crate::gpu::open(None).unwrap().device.expect("an adapter")
}

fn report(words: &[&str], adapter: Option<&str>) -> Result<Report> {
    LAB.run(&LAB.parse_params(words)?, &mut Context::unwatched(Setup::with_adapter(adapter)))
}

#[test]
fn every_rung_is_safe_and_right_at_ragged_sizes() {
    for rung in Rung::ALL {
        for shape in RAGGED {
            variants::simulate(&rung, shape).unwrap_or_else(|error| panic!("{shape:?}: {error:#}"));
        }
    }
}

#[test]
fn an_untouched_product_fails_the_check() {
    for rung in Rung::ALL {
        let kernel = Kernel::parse(rung.source()).unwrap();
        let buffers = rung.launch(RAGGED[1]).unwrap().prepare(&kernel).unwrap().buffers;
        assert!(variants::Variant::check(&rung, RAGGED[1], &buffers, &buffers).is_err());
    }
}

#[test]
fn each_rung_does_the_same_arithmetic_on_fewer_sectors() {
    let counts = Rung::ALL.map(|rung| variants::simulate(&rung, SIMULATED).unwrap());
    assert!(counts.iter().all(|counters| counters.flops as f64 == SIMULATED.flops()));
    // 16,384 warp-steps at 17 and 4 sectors; then 1,024 sectors of input, fetched 8, 2 and 1 times.
    let sectors = counts.each_ref().map(|counters| counters.global_load_sectors);
    assert_eq!(sectors, [278_528, 65_536, 8192, 2048, 1024]);
    assert!(counts[2..].is_sorted_by(|lower, upper| lower.shared_passes > upper.shared_passes));
}

#[test]
fn counts_and_source_need_no_adapter() {
    let counted = report(&["rung=tiled"], Some("none")).unwrap();
    assert_eq!(counted.metrics["flops_per_byte"].as_number(), Some(4.0));
    assert_eq!(counted.metrics["gflops"].as_number(), None);
    let shown = report(&["rung=tiled", "show=source"], Some("none")).unwrap();
    assert!(
        matches!(&shown.figures[..], [Figure::Text(text)] if text.contains(Rung::Tiled.source()))
    );
}

#[test]
#[ignore = "needs an adapter"]
fn every_rung_is_right_on_the_adapter() {
    let longest = Shape { m: 2, n: 3, k: 32_000 };
    for rung in Rung::ALL {
        for shape in RAGGED.into_iter().chain([longest]) {
            let (a, b) = matmul::inputs(shape, 7);
            let (_, c) = time_rung(device(), rung, shape, &a, &b, Duration::ZERO).unwrap();
            let checked = matmul::check(shape, &a, &b, &c);
            checked.unwrap_or_else(|error| panic!("{rung:?} at {shape:?}: {error:#}"));
        }
    }
    let timed = report(&["n=33"], None).unwrap();
    assert_eq!(timed.metrics["timed_n"].as_number(), Some(33.0));
    assert!(timed.metrics["gflops"].as_number().unwrap() > 0.0);
}

#[test]
#[ignore = "needs an adapter"]
fn shapes_that_the_adapter_cannot_take_are_refused() {
    let refusal = |shape| {
        let refused = time_rung(device(), Rung::Vectorised, shape, &[], &[], Duration::ZERO);
        refused.err().expect("a refusal").to_string()
    };
    assert!(refusal(Shape::square(usize::MAX)).contains("allows at most"));
    assert!(refusal(Shape::square(0)).contains("a row and a column"));
    assert!(refusal(Shape::square(2)).contains("do not have the shape"));
    if device().adapter.is_software() {
        assert!(refusal(Shape { m: 1, n: 1, k: 70_000 }).contains("cuts long loops"));
    }
}

#[test]
fn the_side_is_left_to_the_lab_when_it_is_absent_or_zero() {
    let unset = LAB.parse_params(&["rung=all"]).unwrap();
    assert!(unset.get("n").is_absent());
    assert_eq!(unset.size("n"), LAB.parse_params(&["n=0"]).unwrap().size("n"));
}
