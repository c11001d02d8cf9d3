//! Running a kernel on the adapter from another process: both ends of `Request::Launch`.
//!
//! Buffers can be larger than a message, so they travel as partial reports, each holding the next
//! piece of one buffer in hexadecimal.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};

use super::{Request, run_to_end};
use crate::kernel::{Buffers, Kernel, Launch};
use crate::labs::{Context, Place, Setup, Update, adapter};
use crate::report::{Report, Value};

const PIECE: usize = 1 << 20;

pub struct AdapterRun {
    pub adapter: String,
    pub is_software: bool,
    /// The writable ones.
    pub buffers: Buffers,
}

pub fn run_on_adapter(
    program: PathBuf,
    source: &str,
    launch: &Launch,
    setup: Setup,
) -> Result<AdapterRun> {
    let request = Request::Launch { source: source.to_owned(), launch: launch.clone(), setup };
    let mut pieces = Vec::new();
    let report = run_to_end(Place::Worker, program.into(), request, |update| {
        if let Update::Partial(partial) = update {
            pieces.extend(partial.metrics);
        }
    })?;
    let mut buffers = Buffers::new();
    for (name, piece) in pieces {
        let bytes = from_hex(&piece).context("the worker sent a damaged buffer")?;
        buffers.entry(name).or_default().extend(bytes);
    }
    let text = |name| report.metrics.get(name).and_then(Value::as_text).unwrap_or_default();
    let is_software = text(adapter::KIND.name) == "software";
    Ok(AdapterRun { adapter: text(adapter::NAME.name).to_owned(), is_software, buffers })
}

pub(super) fn answer(source: &str, launch: &Launch, context: &mut Context) -> Result<Report> {
    let (kernel, mut report) = (Kernel::parse(source)?, Report::default());
    let Some(device) = adapter::open(context, &mut report)? else {
        bail!("{} The simulator needs none.", report.warnings.join(" "));
    };
    let buffers = device.run_launch(&kernel, launch)?;
    for binding in kernel.bindings().iter().filter(|binding| binding.is_writable) {
        for piece in buffers.get(&binding.name).iter().flat_map(|bytes| bytes.chunks(PIECE)) {
            context.partial(Report::default().metric(&binding.name, to_hex(piece)));
        }
    }
    Ok(report)
}

fn to_hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

fn from_hex(piece: &Value) -> Option<Vec<u8>> {
    let text = piece.as_text()?;
    let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
    (0..text.len()).step_by(2).map(byte).collect()
}
