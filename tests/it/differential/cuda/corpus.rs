//! The kernels of `tests/data/cuda`, whose results were worked out without hwtutor.

use hwtutor::gpu::Target;
use hwtutor::kernel::{Block, Language, Launch, Scalar, Size, Source};
use serde_json::{Value, from_value};

use super::{Case, device};
use crate::timing::compiler::compiled;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/cuda");

fn typed(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), str::to_owned)
}

fn pairs(table: &Value) -> impl Iterator<Item = (String, &Value)> {
    table.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), value))
}

/// Those that compile, each with its entry in `cases.json`.
pub fn cases() -> Vec<(Case, Value)> {
    let read = |file: &str| std::fs::read_to_string(format!("{CORPUS}/{file}")).unwrap();
    let corpus: Value = serde_json::from_str(&read("cases.json")).unwrap();
    let mut cases = Vec::new();
    for entry in corpus["cases"].as_array().unwrap() {
        if entry["expect"].get("error_line").is_some() {
            continue;
        }
        let mut source = Source::new(Language::Cuda, read(&typed(&entry["file"])));
        source.defines.extend(pairs(&entry["defines"]).map(|(name, it)| (name, typed(it))));
        let mut launch = Launch::new(Size::Groups(from_value(entry["groups"].clone()).unwrap()));
        launch.passes[0].entry = Some(typed(&entry["entry"]));
        launch.passes[0].block = Some(Block::Shape(from_value(entry["block"].clone()).unwrap()));
        launch.passes[0].shared = from_value(entry["shared"].clone()).unwrap();
        for (name, spec) in pairs(&entry["buffers"]) {
            launch.buffers.insert(name, typed(spec).parse().unwrap());
        }
        for (name, number) in pairs(&entry["args"]) {
            launch.args.insert(name, vec![from_value(number.clone()).unwrap()]);
        }
        cases.push((Case::of(&source, launch), entry.clone()));
    }
    assert!(!cases.is_empty());
    cases
}

#[test]
fn every_case_becomes_valid_wgsl() {
    for (case, _) in cases() {
        case.validate();
    }
}

#[test]
fn every_sound_case_survives_the_timing_models_compiler() {
    for (case, entry) in cases() {
        if typed(&entry["file"]).starts_with("bug_") {
            continue;
        }
        let buffers = compiled(&case.kernel, &case.launch);
        for (name, bytes) in case.simulate() {
            let [actual, expected] =
                [&buffers[&name], &bytes].map(|it| case.kernel.scalars(&name, it));
            let agrees = actual.iter().zip(expected).all(|(it, own)| is_close(*it, own.as_f64()));
            assert!(agrees || buffers[&name] == bytes, "`{name}` in {}", entry["file"]);
        }
    }
}

fn is_close(actual: Scalar, expected: f64) -> bool {
    let tolerance = if let Scalar::Float(_) = actual { 1e-4 + 1e-3 * expected.abs() } else { 0.0 };
    (actual.as_f64() - expected).abs() <= tolerance
}

#[test]
#[ignore = "needs an adapter"]
fn every_sound_case_gives_its_buffers_with_and_without_optional_features() {
    let plainest = device().with_target(Target::default());
    for (case, entry) in cases().iter().filter(|(_, it)| it["expect"].get("buffers").is_some()) {
        for device in [device(), &plainest] {
            let (before, after) = (case.launch.prepare(&case.kernel).unwrap(), case.run_on(device));
            for (name, start) in &before.buffers {
                let place = format!("`{name}` of {}", entry["file"]);
                let Some(expected) = entry["expect"]["buffers"].get(name) else {
                    assert_eq!(after[name], *start, "{place}");
                    continue;
                };
                let expected: Vec<f64> = from_value(expected.clone()).unwrap();
                let actual = case.kernel.scalars(name, &after[name]);
                assert_eq!(actual.len(), expected.len(), "{place}");
                for (index, (actual, expected)) in actual.into_iter().zip(expected).enumerate() {
                    assert!(
                        is_close(actual, expected),
                        "{place}: [{index}] is {actual}, not {expected}"
                    );
                }
            }
        }
    }
}
