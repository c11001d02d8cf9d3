//! What C computes.

use hwtutor::sim::warp::FindingKind;

use super::{numbers, prepare, simulate};

#[test]
fn the_entry_is_the_one_function_that_nothing_but_main_calls() {
    let text = "static int unused(int x) { return x; }
        int twice(int x) { return 2 * x; }
        int answer(void) { return twice(21); }
        int main(void) { FILE *f = fopen(\"x\", \"r\"); this is no C; return answer(); }";
    assert_eq!(numbers(text, "cores 1", "return"), [42.0]);
    assert_eq!(numbers(text, "cores 1 unused; arg x = 3", "return"), [3.0]);
    let several = prepare("void a(void) {} void b(void) {}", "cores 1").unwrap_err();
    assert_eq!(several.advice.as_deref(), Some("Name the one to run: a, b."));
    assert_eq!(numbers("static int only(void) { return 1; }", "cores 1", "return"), [1.0]);
}

#[test]
fn each_return_of_the_entry_fills_its_buffer() {
    let find = "int find(const int* v, int n, int x) {
        for (int i = 0; i < n; i++) if (v[i] == x) return i;
        return -1; }";
    for (x, place) in [(5, 5.0), (9, -1.0)] {
        let launch = format!("cores 1; buffer v = iota:8; arg n = 8; arg x = {x}");
        assert_eq!(numbers(find, &launch, "return"), [place]);
    }
    let pair = "typedef struct { double a; char b; } P; P f(void) { return (P){1.5, 7}; }";
    assert_eq!(numbers(pair, "cores 1", "return"), [1.5, 7.0]);
    assert!(prepare(pair, "cores 2").unwrap_err().message.contains("several cores"));
}

#[test]
fn an_entry_must_return_on_every_path() {
    let run = |body: &str| prepare(&format!("int f(int n) {{ {body} }}"), "cores 1; arg n = 1");
    for body in [
        "n++;",
        "if (n) return 1;",
        "for (int i = 0; i < n; i++) return i;",
        "while (1) { if (n) break; return 1; }",
        "switch (n) { case 1: return 1; }",
        "switch (n) { case 1: break; default: return 1; }",
    ] {
        assert!(run(body).unwrap_err().message.contains("without a `return`"), "{body}");
    }
    for body in [
        "if (n) return 1; else { return 2; }",
        "for (;;) { while (n) break; return 1; }",
        "switch (n) { case 1: n++; default: return 1; }",
    ] {
        assert!(run(body).is_ok(), "{body}");
    }
}

#[test]
fn variables_that_outlive_a_call_start_as_zero_or_as_written() {
    let text = "int total, step = 3; static float seen[100]; const int table[] = {5, 6, 7};
        static int next(void) { static int count = 10; return count++; }
        float f(int n) { total += step; seen[n] += table[n]; next(); return total + seen[n] + next(); }";
    assert_eq!(numbers(text, "cores 1; arg n = 2", "return"), [21.0]);
}

#[test]
fn vectors_work_part_by_part_from_any_element() {
    let text = "float f(const float* a, float* out, int* whole, int i) {
        float4 v = 2 * load4(a + i) - splat4(1.0f);
        v += make_float4(0, 0, 0, a[1]);
        store4(&out[1], -v / 2);
        store4(whole, (load4(whole + 1) << 2 | 1) % splat4(i + 7));
        float own[6] = {0};
        store4(own + i, v);
        return sum4(load4(own)) + v.w; }";
    let launch =
        "cores 1; buffer a = iota:5; buffer out = zeros:5; buffer whole = iota:5; arg i = 1";
    assert_eq!(numbers(text, launch, "out"), [0.0, -0.5, -1.5, -2.5, -4.0]);
    assert_eq!(numbers(text, launch, "whole"), [5.0, 1.0, 5.0, 1.0, 4.0]);
    assert_eq!(numbers(text, launch, "return"), [17.0]);
}

#[test]
fn all_four_elements_of_a_vector_must_be_in_bounds() {
    for (body, count, words) in [
        ("load4(a + i);", 6, "at indices 3 to 6 on line 1, but the last index is 5."),
        (
            "store4(a + i - 4, splat4(0.0f));",
            6,
            "indices -1 to 2 on line 1, but the first index is 0.",
        ),
        ("load4(a);", 3, "at indices 0 to 3 on line 1, but it has fewer than four."),
        (
            "float own[5] = {0}; load4(own + 2);",
            1,
            "indices 2 to 5 on line 1, but the last index is 4.",
        ),
    ] {
        let text = format!("void f(float* a, int i) {{ {body} }}");
        let (_, outcome) =
            simulate(&text, &format!("cores 1; buffer a = zeros:{count}; arg i = 3"));
        assert!(outcome.findings[0].message.contains(words), "{:?}", outcome.findings);
    }
}

#[test]
fn each_core_knows_its_number_and_races_between_them_are_found() {
    let launch = "cores 3; buffer out = zeros:3";
    let apart = "void f(int* out) { out[core_id()] = 10 * core_count() + core_id(); }";
    assert_eq!(numbers(apart, launch, "out"), [30.0, 31.0, 32.0]);
    assert_eq!(numbers("void f(int* out) { atomicAdd(out, 2); }", launch, "out")[0], 6.0);
    let (_, outcome) = simulate("void f(int* out) { out[0] += core_id(); }", launch);
    assert_eq!(outcome.findings[0].kind, FindingKind::Race);
}

#[test]
fn the_keywords_of_cpp_are_names() {
    let text = "struct class { int public, operator; };
        static int delete(int template) { return template + 1; }
        int f(int new) { struct class this = {1, 2}; int half = 3, xor = 4, try = delete(new);
            return this.public + this.operator + half + xor + try; }";
    assert_eq!(numbers(text, "cores 1; arg new = 9", "return"), [20.0]);
}
