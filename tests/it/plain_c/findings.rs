//! The faults that a run of C finds, and the lookalikes that are none.

use hwtutor::sim::warp::{Finding, FindingKind};

use super::simulate;

/// `body` starts on line 3, with eight `int`s in `v`, and `n` at 8.
fn findings_on(cores: u32, body: &str) -> Vec<Finding> {
    let text = format!(
        "typedef struct {{ int x, y, z; char a, b; }} P;\nvoid f(int* v, int n) {{\n{body}\n}}"
    );
    let findings =
        simulate(&text, &format!("cores {cores}; buffer v = iota:8; arg n = 8")).1.findings;
    for finding in &findings {
        let message = finding.message.to_lowercase();
        for word in ["thread", "warp", "block", "lane", "kernel", "gpu", "cuda", "launch"] {
            assert!(!message.contains(word), "{message}");
        }
    }
    findings
}

#[track_caller]
fn only(body: &str, kind: FindingKind) -> Finding {
    let mut findings = findings_on(1, body);
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.kind)), [kind], "{body}\n{findings:?}");
    findings.remove(0)
}

#[test]
fn a_read_of_what_was_never_set_has_its_name_and_its_line() {
    for (body, place) in [
        ("int s;\nfor (int i = 0; i < n; i++) s += v[i];\nv[0] = s;", "s"),
        ("double s; if (n < 0) s = 1;\nint t = s * 2;\nv[0] = t;", "s"),
        ("int s;\nint t = s;\nv[0] = t;", "s"),
        ("bool s;\nif (s) v[0] = 1;", "s"),
        ("int s;\natomicAdd(v, s);", "s"),
        ("int4 s; s.x = s.y = s.z = 1;\nstore4(v, s + 1);", "s.w"),
        ("int i;\nv[i] = 1;", "i"),
        ("int* p;\nv[0] = p[n];", "p"),
        ("int s;\nprintf(\"%d\", s);", "s"),
        ("int t[8]; for (int i = 0; i < 7; i++) t[i] = i;\nv[0] = t[n - 1];", "t[7]"),
        ("char t[8]; t[n - 4] = 1;\nv[0] = t[n - 4] + t[n - 3];", "t[5]"),
        ("P p; p.x = 1; P q = p;\nv[0] = q.x + q.y;", "p.y"),
        ("P p[2]; p[n - 7].a = 1;\nv[0] = p[n - 7].b;", "p[1].b"),
        ("P p; p.x = 1; static P kept; kept = p;\nv[0] = kept.z;", "p.z"),
        ("int s;\nv[0] = n > 0 ? s : 0;", "s"),
        ("for (int i = 0; i < 2; i++) { int s; if (i == 0) s = 1;\nv[i] = s; }", "s"),
    ] {
        let finding = only(body, FindingKind::Uninitialised);
        let opening = format!("The function reads `{place}` on line 4, but nothing has set it.");
        assert!(finding.message.starts_with(&opening), "{body}\n{}", finding.message);
        assert_eq!(finding.lines, [3, 4]);
    }
}

#[test]
fn what_is_only_carried_along_need_not_be_set() {
    for body in [
        "P p; p.x = 1; p.b = 2; P q = p; q = p; v[0] = q.x + q.b;",
        "P p[2], q; q.a = 1; p[n - 8] = q; p[1] = p[n - 8]; v[0] = p[1].a;",
        "P p; p.x = 1; static P kept; kept = p; v[0] = kept.x;",
        "int s; v[0] = n < 0 ? s + 1 : 0;",
        "int s; for (int i = 0; i < n; i++) s = i == 0 ? 0 : s + v[i]; v[0] = s;",
        "int s; int* p = &s; *p = 1; v[0] = s;",
        "int s = 0x6b6b6b6b; bool t = true; v[0] = s + t;",
        "static int s; int t[4] = {0}; v[0] = s + t[n - 5];",
    ] {
        assert_eq!(findings_on(1, body), [], "{body}");
    }
}

#[test]
fn only_whole_numbers_cannot_be_divided_by_zero() {
    for body in ["v[1] = n / v[0];", "v[1] = n % v[0];", "long long z = v[0]; v[1] = n / z;"] {
        assert_eq!(only(body, FindingKind::DivisionByZero).lines, [3]);
    }
    for body in
        ["v[1] = v[0] ? n / v[0] : 0;", "v[1] = 1.0f / v[0] > 0;", "v[1] = n / (1LL << 32);"]
    {
        assert_eq!(findings_on(1, body), [], "{body}");
    }
}

#[test]
fn the_other_faults_are_told_in_a_cpus_words() {
    let mut messages = Vec::new();
    for (body, kind) in [
        ("for (int i = 0; i <= n; i++) v[i] = 0;", FindingKind::OutOfBounds),
        ("v[0] = v[n - 9];", FindingKind::OutOfBounds),
        ("int* p = 0; v[0] = *p;", FindingKind::OutOfBounds),
        ("v[0] = *(int*)((char*)v + n - 7);", FindingKind::Misaligned),
        ("assert(n < 8);", FindingKind::Assertion),
        ("while (n) {}", FindingKind::StepLimit),
    ] {
        messages.push(only(body, kind).message);
    }
    messages.extend(findings_on(2, "v[0] = core_id();").into_iter().map(|it| it.message));
    let root = "float f(float x) { return sqrtf(x); }";
    messages.push(simulate(root, "cores 1; arg x = -1").1.nan_sources[0].story());
    for (made, shown) in [("sqrt((double)x)", "sqrt(-1.0)"), ("(splat4(x + 1) / 0).y", "0.0 / 0.0")]
    {
        let text = format!("double f(float x) {{ return {made}; }}");
        assert!(simulate(&text, "cores 1; arg x = -1").1.nan_sources[0].story().contains(shown));
    }
    insta::assert_snapshot!(messages.join("\n"));
}
