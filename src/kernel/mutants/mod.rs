//! Small deliberate mistakes in a kernel. They are made in the text, so any source is safe to give,
//! and some of the results do not compile.

mod c;
mod cuda;
mod serial;
mod slips;

use std::ops::Range;

use super::Language;
use super::token_tree::TokenTree;
use serial::Doer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutation {
    DropBarrier,
    SwapIndices,
    ShiftBound,
    SwapLogic,
    WriteZeros,
    Accumulate,
    SplitAtomic,
    CutLoop,
    DropLoop,
    SkipFirst,
    OneThread,
    OneWorkgroup,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mutant {
    pub mutation: Mutation,
    span: Range<usize>,
    replacement: String,
}

impl Mutant {
    /// `source` has to be the text that the mutant was found in.
    pub fn applied_to(&self, source: &str) -> String {
        [&source[..self.span.start], &self.replacement, &source[self.span.end..]].concat()
    }

    /// The number of the changed line, and its text before and after.
    pub fn line_in(&self, source: &str) -> (usize, String, String) {
        let above = source[..self.span.start].matches('\n').count();
        let line = |text: &str| text.split('\n').nth(above).unwrap_or_default().trim().to_owned();
        (above + 1, line(source), line(&self.applied_to(source)))
    }
}

/// In the order of the source, and then those that change the whole kernel.
pub fn mutants(source: &str, language: Language) -> Vec<Mutant> {
    let plain = match language {
        Language::Wgsl => source.to_owned(),
        Language::Cuda | Language::C => cuda::code_alone(source),
    };
    let code = &TokenTree::of(&plain);
    let outputs = match language {
        Language::Wgsl => {
            let writable = code.all().filter(|&at| code.word(at) == "read_write");
            writable.map(|at| code.word(at + 2)).collect()
        }
        Language::Cuda | Language::C => cuda::writable_parameters(code, language),
    };
    let mut edits = Vec::new();
    for at in code.all() {
        let here = [
            (Mutation::DropBarrier, slips::drop_barrier(code, at)),
            (Mutation::SwapIndices, slips::swap_axis(code, at)),
            (Mutation::SwapIndices, slips::swap_subscripts(code, at)),
            (Mutation::SwapIndices, slips::swap_row_and_column(code, at)),
            (Mutation::ShiftBound, slips::shift_bound(code, at)),
            (Mutation::SwapLogic, slips::swap_logic(code, at)),
            (Mutation::WriteZeros, slips::write_zeros(code, at, &outputs)),
            (Mutation::Accumulate, slips::accumulate(code, at, &outputs)),
            (Mutation::SplitAtomic, slips::split_atomic(code, at, language)),
            (Mutation::CutLoop, slips::cut_loop(code, at, language)),
        ];
        edits.extend(here.into_iter().filter(|(_, edit)| edit.is_some()));
        if language == Language::C {
            edits.push((Mutation::DropLoop, c::drop_loop(code, at)));
            edits.push((Mutation::SkipFirst, c::skip_first(code, at)));
        }
    }
    let leave_to = |doer| match language {
        Language::Wgsl => serial::leave_to(doer, code),
        Language::Cuda => cuda::leave_to(doer, code, source),
        Language::C => None,
    };
    edits.push((Mutation::OneThread, leave_to(Doer::Thread)));
    edits.push((Mutation::OneWorkgroup, leave_to(Doer::Workgroup)));
    let mut found = Vec::new();
    for (mutation, edit) in edits {
        if let Some((span, replacement)) = edit.filter(|(span, new)| source[span.clone()] != *new) {
            found.push(Mutant { mutation, span, replacement });
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn changed_lines(source: &str, language: Language) -> Vec<String> {
        mutants(source, language).iter().map(|mutant| mutant.line_in(source).2).collect()
    }

    #[test]
    fn each_mistake_is_made_where_it_applies() {
        let cases: &[(&str, &[&str])] = &[
            ("f(); workgroupBarrier(); // storageBarrier();", &["f();  // storageBarrier();"]),
            ("let i = id.x;", &["let i = id.y;"]),
            ("t[a[0]][b + 1]", &["t[b + 1][a[0]]"]),
            ("t[i][i]", &[]),
            ("a[row * p.n + col]", &["a[col * p.n + row]"]),
            (
                "if i<n && j >= 2u {",
                &["if i<=n && j >= 2u {", "if i<n || j >= 2u {", "if i<n && j > 2u {"],
            ),
            ("fn f(a: array<vec2<u32>, 4>) -> u32 { return (b << 1) >> 2; }", &[]),
            ("if v > 0.5 {", &[]),
            (
                "var<storage, read_write> o: T; o[i] += a; o[j] = 0.0;",
                &[
                    "var<storage, read_write> o: T; o[i] += 0 * (a); o[j] = 0.0;",
                    "var<storage, read_write> o: T; o[i] += a; o[j] += 0.0;",
                ],
            ),
            ("atomicAdd(&h[min(a, b)], 1u);", &["atomicAdd(&h[min(a, b)], 0 * (1u));"]),
            ("{ atomicAdd(&n, 0u); }", &["{ atomicStore(&n, atomicLoad(&n) + (0u)); }"]),
            (
                "for (; i != n;) {}",
                &["var turns_ = 0; for (; i != n;) { turns_++; if turns_ > 2 { break; }}"],
            ),
            ("for (; i != 9u;) {}", &[]),
        ];
        for (source, expected) in cases {
            assert_eq!(changed_lines(source, Language::Wgsl), *expected, "{source}");
        }
    }

    #[test]
    fn the_same_mistakes_are_made_in_cuda() {
        let cases: &[(&str, &[&str])] = &[
            (
                "f(); __syncthreads(); /* /* */ block.sync();",
                &["f();  /* /* */ block.sync();", "f(); __syncthreads(); /* /* */"],
            ),
            ("i = threadIdx.x + blockDim.x;", &["i = threadIdx.y + blockDim.x;"]),
            ("__shared__ float a[4][5], b[5][4];", &[]),
            (
                "#include <math.h>\n#define LESS(a) \\\n a < 1\nprintf(\"a < b \\\" && c\", '<');",
                &[],
            ),
            ("v = reinterpret_cast<const float4*>(a)[i];", &[]),
            ("{ atomicAdd(n + 1, 0); }", &["{ *(n + 1) += (0); }"]),
            (
                "for (int k = 0; k != n; k++) f();",
                &[
                    "for (int turns_ = 0; turns_ == 0; turns_ = 3) for (int k = 0; turns_++ < 2 && (k != n); k++) f();",
                ],
            ),
        ];
        for (source, expected) in cases {
            assert_eq!(changed_lines(source, Language::Cuda), *expected, "{source}");
        }
        let kernel =
            "__global__ void f(const int* a, int* const o) {\nif (i) o[i] = a[i];\na[i] = 1;\n}";
        let stores = ["if (i) o[i] = 0 * (a[i]);", "if (i) o[i] += a[i];"];
        let changed = changed_lines(kernel, Language::Cuda);
        assert!(changed.len() == 4 && changed[..2] == stores, "{changed:?}");
    }

    #[test]
    fn c_has_slips_in_its_loops_and_none_of_a_gpus() {
        let function = "void f(const float* a, float* restrict o, P* p) {
            for (int i = 0; i != 8; i++)
            store4(o, p->v);
            o[1] = a[1];\n}";
        let expected = [
            "for (int i = 0; 0; i++)",
            "for (int i = 1; i != 8; i++)",
            "store4(o, 0 * (p->v));",
            "o[1] = 0 * (a[1]);",
            "o[1] += a[1];",
        ];
        assert_eq!(changed_lines(function, Language::C), expected);
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn any_text_gives_mutants_that_differ_from_it(
            source in r"(read_write>|atomicAdd|storageBarrier|for\(|@compute |@workgroup_size\(|fn f\(|@builtin\(|__global__ void f\(|[#'\\ &:xé0.,;=<>*+()\[\]{}\n]){0,40}"
        ) {
            for mutant in Language::ALL.into_iter().flat_map(|it| mutants(&source, it)) {
                prop_assert_ne!(mutant.applied_to(&source), source.clone());
                prop_assert!(mutant.line_in(&source).0 <= source.lines().count());
            }
        }
    }
}
