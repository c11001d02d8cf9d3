//! From a file's bytes to text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::MOST_SOURCE_BYTES;
use crate::text::format_bytes;

/// Enough of a file for `decode` to see that it is too large, even in UTF-16.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = |file: File| file.take(3 * MOST_SOURCE_BYTES as u64).read_to_end(&mut bytes);
    File::open(path).and_then(read).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

/// The text of a kernel's file. A byte that is not text becomes U+FFFD, which is harmless in a
/// comment and a compile error anywhere else.
pub fn decode(bytes: impl AsRef<[u8]>) -> Result<String> {
    Ok(decode_noting_damage(bytes.as_ref())?.0)
}

/// As `decode`, and whether any byte became U+FFFD.
pub fn decode_noting_damage(bytes: &[u8]) -> Result<(String, bool)> {
    ensure!(
        bytes.len() <= 2 * MOST_SOURCE_BYTES + 2,
        "the file is larger than the {} that a source may have",
        format_bytes(MOST_SOURCE_BYTES as f64)
    );
    Ok(decode_lossily(bytes))
}

/// The text of a lesson or an export, in which no letter may be lost.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    let (text, is_damaged) = decode_lossily(bytes);
    if is_damaged {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        bail!("line {} is not UTF-8 text; save the file as UTF-8", before.split('\n').count());
    }
    Ok(text)
}

/// UTF-8, or what a byte-order mark names, with plain line endings; and whether a byte was lost.
fn decode_lossily(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (text.replace("\r\n", "\n").replace('\r', "\n"), is_damaged)
}
