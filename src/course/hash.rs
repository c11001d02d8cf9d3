//! Telling whether a step has changed. Hashes are stored with progress, so the form must not change.

use toml::de::DeValue;
use xxhash_rust::xxh3::xxh3_64;

use super::StepKind;
use super::cuda_launch::LAUNCH_KEYS;
use super::fields::{Table, plain_value};
use crate::kernel::Language;

/// `text` counts the same wherever it is kept. `original` is the hash of a step that is reused.
pub(super) fn hash(step: &Table, text: &str, kind: &StepKind, original: &str) -> String {
    let unsaid = [
        "id",
        "needs",
        "text",
        "text_file",
        "section",
        "profile",
        "baseline",
        "extra",
        "afterword",
        "chip",
    ];
    // Adding CUDA to a step changes nothing for those who have done it.
    let has_no_wgsl = matches!(kind, StepKind::Kernel(it) if it.language != Language::Wgsl);
    let is_said = |name: &str| !unsaid.contains(&name) && (name != "cuda" || has_no_wgsl);
    let said = step.fields().filter(|field| is_said(field.name));
    let text = DeValue::String(text.into());
    let mut out = String::with_capacity(4096);
    let entries = said.map(|it| (it.name, it.raw())).chain([("text", &text)]).collect();
    write_table(&mut out, entries, !has_no_wgsl);
    out.push_str(original);
    // These two may come from other files.
    if let StepKind::Kernel(exercise) = kind {
        out.extend(exercise.starter.split_whitespace().chain(exercise.solution.split_whitespace()));
    }
    format!("{:016x}", xxh3_64(out.as_bytes()))
}

fn write_table(out: &mut String, mut entries: Vec<(&str, &DeValue)>, skips_cuda: bool) {
    entries.sort_unstable_by(|a, b| a.0.bytes().chain(*b"=").cmp(b.0.bytes().chain(*b"=")));
    out.push('{');
    write_joined(out, entries, ',', |out, (key, value)| {
        out.extend([key, "="]);
        match key {
            "launches" | "timing" | "passes" if skips_cuda => write_without_cuda(out, value),
            _ => write_value(out, value),
        }
    });
    out.push('}');
}

/// A launch or a pass, or a list of them.
fn write_without_cuda(out: &mut String, value: &DeValue) {
    match value {
        DeValue::Array(items) => {
            out.push('[');
            write_joined(out, items.iter(), ',', |out, it| write_without_cuda(out, it.get_ref()));
            out.push(']');
        }
        DeValue::Table(table) => {
            let entries = table.iter().map(|(key, it)| (key.get_ref().as_ref(), it.get_ref()));
            write_table(out, entries.filter(|(key, _)| !LAUNCH_KEYS.contains(key)).collect(), true);
        }
        other => write_value(out, other),
    }
}

/// The value with key order, quoting and line wrapping taken out.
fn write_value(out: &mut String, value: &DeValue) {
    match value {
        DeValue::String(text) => {
            let start = out.len();
            let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            write_joined(out, lines, ' ', write_words);
            out.insert_str(start, &format!("{}:", out.len() - start));
        }
        DeValue::Array(items) => {
            out.push('[');
            write_joined(out, items.iter(), ',', |out, item| write_value(out, item.get_ref()));
            out.push(']');
        }
        DeValue::Table(table) => {
            let entries = table.iter().map(|(key, it)| (key.get_ref().as_ref(), it.get_ref()));
            write_table(out, entries.collect(), false);
        }
        other => out.push_str(&plain_value(other).unwrap_or_default().typed()),
    }
}

/// Most lines have single spaces already, and copying one whole is much faster than by words.
fn write_words(out: &mut String, line: &str) {
    let is_plain = line.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'));
    if is_plain && !line.contains("  ") {
        out.push_str(line);
    } else {
        write_joined(out, line.split_whitespace(), ' ', String::push_str);
    }
}

fn write_joined<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    separator: char,
    write: impl Fn(&mut String, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(separator);
        }
        write(out, item);
    }
}
