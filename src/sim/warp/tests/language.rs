use super::*;

#[test]
fn arrays_are_indexed_as_values_variables_and_constants() {
    let body = "var grid: array<array<i32, 3>, 4>;
        grid[li][li % 3u] = 7;
        let copy = grid;
        grid[li][li % 3u] = 0;
        var v = vec4i(1, 2, 3, 4);
        v[li] *= 10;
        out[li] = copy[li][li % 3u] + TABLE[li].y + v[li] + array(1000, 2000)[li % 2u];";
    let table = "const TABLE = array(vec2(0, 100), vec2(0, 200), vec2(300), vec2i());";
    assert_eq!(output(table, 4, body), [1117, 2227, 1337, 2047]);
}

#[test]
fn a_variable_starts_afresh_on_each_call_turn_and_workgroup() {
    let declarations = "var<private> seen: i32; var<workgroup> total: atomic<i32>; \
        fn next() -> i32 { var n = 1; var m: i32; n += 1; m += n; seen += 1; return m; }";
    let body = "for (var k = 0; k < 3; k++) { var x: i32; x += next(); atomicAdd(&total, x); }
        out[group.x] = atomicLoad(&total) * 10 + seen;";
    let outcome = try_run(&program(declarations, 1, body), 2).unwrap();
    assert_eq!(outcome.buffers["out"][..8], [63, 0, 0, 0, 63, 0, 0, 0]);
}

#[test]
fn lanes_leave_a_switch_inside_a_loop_by_every_door() {
    let function = "fn walk(n: i32) -> i32 { var sum = 0; for (var k = 0; k < 4; k++) { \
        switch n + k { case 0, default: { sum += 1; } case 2: { continue; } \
        case 3: { if k == 0 { break; } sum += 10; } case 6: { return -sum; } } sum += 100; } \
        return sum; }";
    assert_eq!(output(function, 5, "out[li] = walk(i32(li));"), [312, 312, 312, -302, -202]);
}

#[test]
fn a_pointer_keeps_the_index_it_was_made_with() {
    let declarations = "struct P { a: i32, b: vec2i } fn bump(p: ptr<function, P>) { p.b.y += 5; }";
    let body = "var ps: array<P, 2>; var i = li; let p = &ps[i]; i = 1u - i; bump(p);
        out[li] = ps[li].b.y * 10 + ps[i].b.y;";
    assert_eq!(output(declarations, 2, body), [50, 50]);
}

#[test]
fn mixed_structs_pass_through_workgroup_memory() {
    let declarations =
        "struct S { flag: bool, h: vec3h, m: mat2x3f } var<workgroup> s: array<S, 2>;";
    let body = "s[li] = S(li == 1u, vec3h(f16(li) + 1.5), mat2x3f(1, 2, 3, 4, 5, f32(li)));
        workgroupBarrier();
        let other = s[1u - li];
        out[li] = i32(other.flag) * 100 + i32(other.h.z * 2.0) * 10 + i32(s[1u - li].m[1][2]);";
    assert_eq!(output(declarations, 2, body), [151, 30]);
}

#[test]
fn one_lane_wins_a_compare_exchange() {
    let body = "let r = atomicCompareExchangeWeak(&lock, 0, i32(li) + 5);
        out[li] = r.old_value + 100 * i32(r.exchanged);";
    assert_eq!(output("var<workgroup> lock: atomic<i32>;", 3, body), [100, 5, 5]);
}

#[test]
fn subgroup_operations_see_only_active_lanes() {
    let of = |call: &str| {
        output("", 4, &format!("let x = i32(li) + 1; if li > 0u {{ out[li] = {call}; }}"))
    };
    assert_eq!(of("subgroupAdd(x)"), [0, 9, 9, 9]);
    assert_eq!(of("subgroupExclusiveMul(vec2(x)).y"), [0, 1, 2, 6]);
    assert_eq!(of("i32(subgroupBallot(x != 3).x)"), [0, 10, 10, 10]);
    assert_eq!(of("subgroupBroadcastFirst(x)"), [0, 2, 2, 2]);
    assert_eq!(of("subgroupShuffleDown(x, 1u)"), [0, 3, 4, 0]);
    assert_eq!(of("subgroupShuffleUp(x, 1u)"), [0, 0, 2, 3]);
    assert_eq!(of("quadSwapDiagonal(x)"), [0, 3, 2, 0]);
    assert_eq!(of("quadBroadcast(x, 2u)"), [0, 3, 3, 3]);
}

#[test]
fn inputs_may_come_in_a_struct() {
    let source = format!(
        "{HEADER}struct In {{ @builtin(subgroup_id) warp: u32, @builtin(num_subgroups) warps: u32,
            @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32 }}
        @compute @workgroup_size(40) fn main(it: In) {{
            if it.lane == 7u {{ out[it.warp] = i32(it.size + it.warps + it.warp); }}
        }}"
    );
    assert_eq!(try_run(&source, 1).unwrap().buffers["out"][..8], [34, 0, 0, 0, 35, 0, 0, 0]);
}

#[test]
fn calls_that_double_at_each_level_are_refused() {
    let level = |n| format!("fn f{}() {{ f{n}(); f{n}(); }} ", n + 1);
    let functions = "fn f0() {} ".to_owned() + &(0..40).map(level).collect::<String>();
    let invalid = try_run(&program(&functions, 1, "f40();"), 1).unwrap_err();
    assert!(invalid.message.contains("too large to simulate"), "{invalid}");
}

#[test]
fn a_very_long_chain_of_calls_is_refused() {
    let level = |n| format!("fn f{}() {{ f{n}(); }} ", n + 1);
    let functions = "fn f0() {} ".to_owned() + &(0..600).map(level).collect::<String>();
    let invalid = try_run(&program(&functions, 1, "f600();"), 1).unwrap_err();
    assert!(invalid.message.contains("500 deep"), "{invalid}");
}

#[test]
fn a_launch_that_is_plainly_too_large_is_refused_before_it_runs() {
    let body = "let x = tan(cos(sin(vec4f(f32(li))))); out[0] = i32(x.x);";
    let invalid = try_run(&program("", 1024, body), 65_535).unwrap_err();
    assert!(invalid.message.contains("too much work"), "{invalid}");
}
