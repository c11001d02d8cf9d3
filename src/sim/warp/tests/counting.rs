use super::*;

fn instructions(outcome: &Outcome) -> Vec<(usize, u64)> {
    outcome.lines.iter().map(|(&line, counters)| (line, counters.warp_instructions)).collect()
}

#[test]
fn each_statement_counts_once_on_its_own_line() {
    let body = "var sum = 0; /* ; { /* } */ ; */
        let three = 3; const unused = 1;
        let same = li;
        for (var k = 0; k < three; k++) {
            let before = sum;
            sum = before
                + twice(k);
        }
        loop {
            continuing { break if sum > 0; }
        }
        let p = &out[same];
        let old = *p;
        *p = old + sum;";
    let outcome = outcome("fn twice(x: i32) -> i32 { return 2 * x; }", 32, body);
    let expected = [
        (2, 3),
        (4, 1),
        (5, 1),
        (6, 1),
        (7, 8),
        (8, 3),
        (9, 3),
        (13, 1),
        (15, 1),
        (16, 1),
        (17, 1),
    ];
    assert_eq!(instructions(&outcome), expected);
    assert_eq!(outcome.lines[&16].global_load_requests, 1);
    assert_eq!(outcome.counters.active_lane_share(), 1.0);
}

#[test]
fn short_circuits_are_not_branches() {
    let body = "let a = li < 9u && (li > 3u || li == 0u);
        if a || li < 99u && li != 77u { out[li] = 1; }";
    let outcome = outcome("", 32, body);
    assert_eq!(instructions(&outcome), [(4, 1), (5, 2)]);
    assert_eq!(outcome.counters.divergent_branches, 0);
    assert_eq!(outcome.counters.active_lane_share(), 1.0);
}

#[test]
fn a_split_warp_runs_each_arm_in_turn() {
    let body = "if li < 8u { out[li] = 1; }
        else if li < 32u { out[li] = 2; }
        else { out[li] = 3; }
        switch li % 4u { case 0u: { return; } default: {} }";
    let outcome = outcome("", 64, body);
    assert_eq!(instructions(&outcome), [(4, 3), (5, 3), (6, 1), (7, 4)]);
    assert_eq!(outcome.counters.divergent_branches, 3);
    assert_eq!(outcome.counters.active_lanes, 72 + 80 + 32 + 80);
}

#[test]
fn wide_values_touch_more_sectors_and_banks() {
    let declarations = "@group(0) @binding(1) var<storage> wide: array<vec4f>; \
        var<workgroup> tile: array<vec4f, 32>;";
    let counters = outcome(declarations, 32, "tile[li] = wide[li] * 2.0 + wide[li].x;").counters;
    assert_eq!((counters.global_load_requests, counters.global_load_sectors), (2, 32));
    assert_eq!((counters.shared_requests, counters.shared_passes), (1, 4));
    assert_eq!(counters.flops, 32 * 8);
}

#[test]
fn atomics_are_counted_apart() {
    let body = "atomicAdd(&bins[li % 4u], 1u); workgroupBarrier(); _ = atomicLoad(&bins[0]);";
    let counters = outcome("var<workgroup> bins: array<atomic<u32>, 4>;", 64, body).counters;
    assert_eq!((counters.atomic_requests, counters.atomic_conflicts), (4, 56));
    assert_eq!((counters.shared_requests, counters.barriers), (0, 2));
}
