//! Subgroup operations at width 32. Lavapipe's subgroups are narrower, so the expected values
//! come from the specification.

use super::output;

/// A whole warp and a partial one.
const THREADS: u32 = 45;
const UNTOUCHED: u32 = 9999;

/// What each thread leaves in `result`.
fn results(body: &str) -> Vec<u32> {
    let source = format!(
        "enable subgroups;
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        var<private> result = {UNTOUCHED}u;
        fn work(i: u32, lane: u32, size: u32) {{ {body} }}
        @compute @workgroup_size({THREADS})
        fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_size) size: u32,
                @builtin(subgroup_invocation_id) lane: u32) {{
            work(i, lane, size);
            out[i] = result;
        }}"
    );
    output(&source, THREADS as usize).into_iter().map(|value| value as u32).collect()
}

fn each_thread(expected: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..THREADS).map(expected).collect()
}

fn warp_of(thread: u32) -> impl Iterator<Item = u32> {
    (0..THREADS).filter(move |other| other / 32 == thread / 32)
}

/// Two thirds of the threads evaluate `expression`; `expected` gets a thread and its companions.
#[track_caller]
fn check_divergent(expression: &str, expected: impl Fn(u32, Vec<u32>) -> u32) {
    let takes_part = |i: &u32| !i.is_multiple_of(3);
    let expected = each_thread(|i| match takes_part(&i) {
        true => expected(i, warp_of(i).filter(takes_part).collect()),
        false => UNTOUCHED,
    });
    assert_eq!(results(&format!("if i % 3u != 0u {{ result = {expression}; }}")), expected);
}

#[test]
fn a_subgroup_is_a_warp() {
    assert_eq!(results("result = size * 100u + lane;"), each_thread(|i| 3200 + i % 32));
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(65)
        fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_id) id: u32,
                @builtin(num_subgroups) count: u32) { out[i] = count * 10u + id; }";
    assert_eq!(output(source, 65), Vec::from_iter((0..65).map(|i| f64::from(30 + i / 32))));
}

#[test]
fn reductions_take_only_the_active_lanes() {
    check_divergent("subgroupAdd(i)", |_, all| all.iter().sum());
    check_divergent("subgroupMul(i | 1u)", |_, all| {
        all.iter().fold(1, |product, i| product.wrapping_mul(i | 1))
    });
    check_divergent("subgroupMin(i)", |_, all| all[0]);
    check_divergent("u32(-subgroupMax(-i32(i)))", |_, all| all[0]);
    check_divergent("u32(subgroupMin(f32(i) - 10.0) + 10.0)", |_, all| all[0]);
    check_divergent("subgroupAnd(~i)", |_, all| all.iter().fold(!0, |bits, i| bits & !i));
    check_divergent("subgroupOr(i)", |_, all| all.iter().fold(0, |bits, i| bits | i));
    check_divergent("subgroupXor(i)", |_, all| all.iter().fold(0, |bits, i| bits ^ i));
    check_divergent("u32(subgroupAdd(vec3f(0, 0.5, f32(i))).z)", |_, all| all.iter().sum());
    check_divergent("u32(subgroupAll(i % 3u != 0u && i != 40u))", |i, _| u32::from(i < 32));
    check_divergent("u32(subgroupAny(i == 3u || i == 40u))", |i, _| u32::from(i >= 32));
}

#[test]
fn scans_skip_the_idle_lanes() {
    let below = |i: u32, all: Vec<u32>| all.into_iter().filter(move |&other| other < i);
    check_divergent("subgroupExclusiveAdd(i)", |i, all| below(i, all).sum());
    check_divergent("subgroupInclusiveAdd(i)", |i, all| below(i + 1, all).sum());
    check_divergent("u32(subgroupExclusiveMul(2.0f))", |i, all| 1 << below(i, all).count());
    check_divergent("subgroupInclusiveMul(2u)", |i, all| 2 << below(i, all).count());
}

#[test]
fn a_ballot_fills_only_its_first_word() {
    check_divergent("subgroupBallot(i % 2u == 0u).x", |_, all| {
        all.iter().filter(|i| i.is_multiple_of(2)).map(|i| 1 << (i % 32)).sum()
    });
    check_divergent("dot(subgroupBallot(true).yzw, vec3u(1))", |_, _| 0);
}

#[test]
fn broadcasts_and_shuffles_read_the_named_lane() {
    check_divergent("subgroupBroadcastFirst(i)", |_, all| all[0]);
    check_divergent("subgroupBroadcast(vec2(0u, i), 2u).y", |i, _| i / 32 * 32 + 2);
    check_divergent("subgroupShuffle(i, 2u + lane % 2u * 3u)", |i, _| i / 32 * 32 + 2 + i % 2 * 3);

    let whole_warp = |expression: &str| results(&format!("result = {expression};"))[..32].to_vec();
    let each_lane = |expected: fn(u32) -> u32| each_thread(expected)[..32].to_vec();
    assert_eq!(whole_warp("subgroupShuffleXor(i, 21u)"), each_lane(|i| i ^ 21));
    assert_eq!(whole_warp("subgroupShuffleDown(i, 5u)")[..27], each_lane(|i| i + 5)[..27]);
    assert_eq!(whole_warp("subgroupShuffleUp(i, 5u)")[5..], each_lane(|i| i)[..27]);
    assert_eq!(whole_warp("quadBroadcast(i, 2u)"), each_lane(|i| i / 4 * 4 + 2));
    assert_eq!(whole_warp("quadSwapX(i)"), each_lane(|i| i ^ 1));
    assert_eq!(whole_warp("quadSwapY(i)"), each_lane(|i| i ^ 2));
    assert_eq!(whole_warp("quadSwapDiagonal(i)"), each_lane(|i| i ^ 3));
}

#[test]
fn a_shuffle_reads_before_any_lane_writes() {
    let body = "var sum = i;
        for (var step = 16u; step > 0u; step /= 2u) { sum += subgroupShuffleXor(sum, step); }
        result = sum;";
    assert_eq!(results(body)[..32], [496; 32]);
}

#[test]
fn lanes_that_leave_stop_counting_and_rejoin_afterwards() {
    let count = |i, stays: &dyn Fn(u32) -> bool| warp_of(i).filter(|&j| stays(j)).count() as u32;
    let body = "result = 0u;
        for (var turn = 0u; turn < i % 4u; turn++) {
            if i % 5u == turn { continue; }
            result += subgroupAdd(1u);
        }
        if i % 7u == 0u { return; }
        result += 1000u * subgroupAdd(1u);";
    let expected = each_thread(|i| {
        let turns = (0..i % 4).filter(|&turn| i % 5 != turn);
        let looped: u32 = turns.map(|turn| count(i, &|j| turn < j % 4 && j % 5 != turn)).sum();
        looped + if i.is_multiple_of(7) { 0 } else { 1000 * count(i, &|j| !j.is_multiple_of(7)) }
    });
    assert_eq!(results(body), expected);

    let body = "switch i % 4u {
        case 0u, 1u { result = subgroupAdd(1u); }
        default { result = subgroupAdd(100u); }
    }";
    let expected = each_thread(|i| match i % 4 {
        0 | 1 => count(i, &|j| j % 4 < 2),
        _ => 100 * count(i, &|j| j % 4 >= 2),
    });
    assert_eq!(results(body), expected);
}
