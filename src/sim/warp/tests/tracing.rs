use super::*;
use crate::sim::warp::{Step, StepKind, Thread, Trace, last_writer, trace};

fn traced(source: &str, group: u32) -> Trace {
    let (kernel, prepared) = prepare(source, 2).unwrap();
    trace(&kernel, &prepared, 0, group).unwrap()
}

#[test]
fn steps_follow_the_source_and_name_what_they_assign() {
    let function =
        "struct P { a: i32 } fn add(to: ptr<function, i32>, x: i32) -> i32 { *to += x; return x; }";
    let body = "var sum = 5;
        let half = 2u;
        let p = P(i32(group.x));
        if li < half {
            let got = add(&sum, p.a);
            out[group.x * 2u + li] = sum;
        }
        workgroupBarrier();";
    let trace = traced(&program(function, 4, body), 1);
    let describe = |step: &Step| {
        let names = step.assigned.iter().map(|it| format!(" {}={}", it.name, it.components[0][1]));
        format!("{}@{} {:04b}{}", step.line, step.depth, step.active, names.collect::<String>())
    };
    let steps = &trace.warps[0];
    assert_eq!(
        steps.iter().map(describe).collect::<Vec<_>>(),
        [
            "4@0 1111 li=1 group=1 sum=5",
            "5@0 1111 half=2",
            "6@0 1111 p.a=1",
            "7@0 1111",
            "8@0 0011",
            "2@1 0011 x=1 sum=6",
            "2@1 0011",
            "8@0 0011 got=1",
            "9@0 0011",
            "11@0 1111"
        ]
    );
    assert_eq!(steps[3].kind, StepKind::Condition { taken: 0b11 });
    assert_eq!(steps[8].accesses[0].offsets[..2], [8, 12]);
    assert_eq!(steps[9].kind, StepKind::Barrier);
    let json = serde_json::to_string(&trace).unwrap();
    assert_eq!(serde_json::from_str::<Trace>(&json).unwrap(), trace);
}

#[test]
fn a_workgroup_shows_a_fault_that_an_earlier_one_also_had() {
    let trace = traced(&program("", 1, "let i = 999u;\nout[i] = 1;"), 1);
    assert_eq!(trace.findings[0].threads[0].group, 1);
    assert_eq!(trace.warps[0].iter().map(|step| step.finding).collect::<Vec<_>>(), [None, Some(0)]);
}

#[test]
fn a_long_trace_is_cut_short_but_keeps_its_finding() {
    let body = "var m = mat4x4f(); for (var k = 0; k < 900; k++) { m = m; }\nout[999] = 1;";
    let trace = traced(&program("", 1024, body), 0);
    assert!(trace.is_cut_short && trace.warps[0].len() < 2700);
    assert_eq!(trace.warps[0].last().map(|step| (step.line, step.finding)), Some((5, Some(0))));
}

#[test]
fn the_last_writer_of_a_byte_is_found() {
    let (kernel, prepared) = prepare(&program("", 40, "out[group.x * 40u + li] = 1;"), 2).unwrap();
    let writer = |element: usize| last_writer(&kernel, &prepared, "out", element * 4).unwrap();
    assert_eq!(writer(75), Some(Thread { dispatch: 0, group: 1, local: 35 }));
    assert_eq!(writer(80), None);
    assert!(trace(&kernel, &prepared, 0, 2).is_err());
}
