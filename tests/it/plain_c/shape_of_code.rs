//! What the model of a CPU and native code rely on in the program that C becomes.

use hwtutor::kernel::program::{Action, Control, Program};

use super::{numbers, prepare};

const LAUNCH: &str = "cores 1; buffer a = iota:8; arg x = 2; arg y = 3";

fn function(body: &str) -> String {
    format!("int g; static int h(int x) {{ return x; }} int f(float* a, int x, int y) {{ {body} }}")
}

fn program(body: &str) -> Program {
    let (kernel, prepared) = prepare(&function(body), LAUNCH).unwrap();
    prepared.lower(&kernel, None).unwrap().remove(0)
}

fn count(program: &Program, is_wanted: impl Fn(&Action) -> bool) -> usize {
    program.code.iter().filter(|it| is_wanted(&it.action)).count()
}

#[test]
fn a_condition_is_a_branch_unless_both_of_its_sides_are_plain() {
    for (expression, branches, result) in [
        ("x < y ? x + 1 : y * 2", 0, 3),
        ("x > y ? 1 : x == y ? 2 : -x", 0, -2),
        ("a[x] > 1 ? x : 0.5f", 0, 2),
        ("max(x, y) + abs(-x)", 0, 5),
        ("x < y ? a[y] : 0", 1, 3),
        ("x > y ? 7 : g", 1, 0),
        ("x ? y / x : 0", 1, 1),
        ("x ? h(y) : 0", 1, 3),
        ("x ? sqrtf(x + x) : 0", 1, 2),
        ("(x > y ? y++ : x++) + x * y", 1, 11),
        ("x && y", 1, 1),
        ("x < 0 || y < 0 || a[1]", 2, 1),
    ] {
        let body = format!("int r = {expression}; return r;");
        let program = program(&body);
        let ifs = count(&program, |it| matches!(it, Action::Control(Control::If { .. })));
        let real = count(&program, |it| {
            matches!(it, Action::Control(Control::If { is_branch: true, .. }))
        });
        assert_eq!((ifs, real), (branches, branches), "{expression}");
        assert_eq!(
            numbers(&function(&body), LAUNCH, "return"),
            [f64::from(result)],
            "{expression}"
        );
    }
}

#[test]
fn a_long_chain_of_conditions_is_no_trouble() {
    let chain: String = (0..60).map(|it| format!("y == {it} ? a[{}] : ", it % 8)).collect();
    assert_eq!(numbers(&function(&format!("return {chain} 0;")), LAUNCH, "return"), [3.0]);
}

#[test]
fn a_vector_is_one_access_and_one_operation() {
    let vectors = program(
        "store4(a, load4(a + x) * splat4(a[0]) + 1); return sum4(make_float4(x, y, x, y));",
    );
    let plain = program("a[0] = 1; return 0;");
    let marks = |it: &Action| matches!(it, Action::Control(_) | Action::Statement { .. });
    assert_eq!(count(&vectors, marks), count(&plain, marks));
    let wide = |it: &Action| match it {
        Action::Load { site, .. } | Action::Store { site, .. } => {
            vectors.sites[*site].fields.len() == 4
        }
        Action::Apply { out, flops, .. } => (out.count, *flops) == (4, 4),
        _ => false,
    };
    assert_eq!(count(&vectors, wide), 4);
}
