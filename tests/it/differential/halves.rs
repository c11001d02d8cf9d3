//! f16, which not every adapter has, against values worked out from the specification.

use super::output;

/// Runs `body` on one thread. `one` is a variable so that naga cannot fold the arithmetic.
fn halves(body: &str, count: usize) -> Vec<f64> {
    let source = format!(
        "enable f16;
        @group(0) @binding(0) var<storage, read_write> out: array<f16>;
        @compute @workgroup_size(1) fn main() {{ var one = 1h; {body} }}"
    );
    output(&source, count)
}

#[test]
fn every_step_rounds_to_eleven_bits() {
    let body = "for (var i = 0; i < 3000; i++) { out[0] += one; }
        out[1] = one * 2048h + 3h;
        out[2] = one / 3h;
        out[3] = one * 65504h + 15h;
        out[4] = one * 65504h + 16h;
        out[5] = ldexp(one, -24);";
    let expected = [2048.0, 2052.0, 1365.0 / 4096.0, 65504.0, f64::INFINITY, 0.5_f64.powi(24)];
    assert_eq!(halves(body, 6), expected);
}

/// `frexp` is left out: naga gives an f16's exponent the type i16, and then refuses it.
#[test]
fn vectors_matrices_and_built_ins() {
    let body = "let v = mat2x3h(1, 2, 3, 4, 5, 6) * vec2(one, -2h);
        out[0] = v.z;
        out[1] = dot(v, v);
        out[2] = sqrt(one * 2h);
        out[3] = modf(one * -2.75h).fract;
        out[4] = tanh(one * 20h);
        out[5] = f16(f32(one) * 2049.0);";
    assert_eq!(halves(body, 6), [-9.0, 194.0, 1448.0 / 1024.0, -0.75, 1.0, 2048.0]);
}

#[test]
fn a_bitcast_joins_and_splits_pairs() {
    let body = "let word = bitcast<u32>(vec2(one, -2h));
        out[0] = f16(word == 0xc0003c00u);
        let four = bitcast<vec4h>(vec2(word, word + 0x04000400u));
        for (var i = 0; i < 4; i++) { out[i + 1] = four[i]; }
        out[5] = bitcast<vec2h>(bitcast<vec2f>(four).y).x;";
    assert_eq!(halves(body, 6), [1.0, 1.0, -2.0, 2.0, -4.0, 2.0]);
}

#[test]
fn threads_that_share_a_word_do_not_race() {
    let source = "enable f16;
        @group(0) @binding(0) var<storage, read_write> out: array<f16>;
        var<workgroup> tile: array<f16, 41>;
        @compute @workgroup_size(41) fn main(@builtin(local_invocation_index) i: u32) {
            tile[i] = f16(i);
            workgroupBarrier();
            out[i] = tile[40u - i];
        }";
    assert_eq!(output(source, 41), Vec::from_iter((0..41).rev().map(f64::from)));
}

#[test]
fn structs_pack_halves_between_wider_members() {
    let source = "enable f16;
        struct Mixed { a: f16, b: vec3h, c: f16, d: u32, e: mat2x3h }
        @group(0) @binding(0) var<storage, read_write> out: array<Mixed>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
            var mine = Mixed(f16(i), vec3h(2, 3, 4), 5h, 6u, mat2x3h(7, 8, 9, 10, 11, 12));
            mine.e[i][2] = -1h;
            out[i] = mine;
            out[i].b[i] = -2h;
        }";
    let first = [0, -2, 3, 4, 5, 6, 7, 8, -1, 10, 11, 12];
    let second = [1, 2, -2, 4, 5, 6, 7, 8, 9, 10, 11, -1];
    assert_eq!(output(source, 24), Vec::from_iter(first.into_iter().chain(second).map(f64::from)));
}
