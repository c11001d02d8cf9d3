//! Running a kernel on the adapter or on this CPU, in the worker, and collecting its buffers.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::runner::follow;
use super::{Reply, Request};
use crate::gpu::Adapter;
use crate::kernel::{Buffers, Launch, Source};
use crate::labs::native_run::NativeRun;
use crate::labs::{Place, Setup, Update};

pub struct AdapterRun {
    pub adapter: Adapter,
    /// The writable ones.
    pub buffers: Buffers,
}

pub struct CpuRun {
    pub readings: NativeRun,
    /// The writable ones.
    pub buffers: Buffers,
}

pub fn run_on_adapter(
    program: PathBuf,
    source: &Source,
    launch: &Launch,
    setup: Setup,
) -> Result<AdapterRun> {
    let request = Request::Launch { source: source.clone(), launch: launch.clone(), setup };
    match collect(program, request, drop)? {
        (Reply::Launched(adapter), buffers) => Ok(AdapterRun { adapter, buffers }),
        _ => bail!("the worker did not run the kernel"),
    }
}

pub fn run_on_cpu(
    program: PathBuf,
    source: &Source,
    launch: &Launch,
    on_update: impl FnMut(Update),
) -> Result<CpuRun> {
    let request = Request::LaunchOnCpu { source: source.clone(), launch: launch.clone() };
    match collect(program, request, on_update)? {
        (Reply::LaunchedOnCpu(readings), buffers) => Ok(CpuRun { readings, buffers }),
        _ => bail!("the worker did not run the code"),
    }
}

/// The last reply, and the buffers that came in pieces before it.
fn collect(
    program: PathBuf,
    request: Request,
    mut on_update: impl FnMut(Update),
) -> Result<(Reply, Buffers)> {
    let mut pieces = Vec::new();
    let last = follow(Place::Worker, program.into(), request, |reply| match reply {
        Reply::Piece { buffer, base64 } => pieces.push((buffer, base64)),
        Reply::Update(update) => on_update(update),
        _ => {}
    })?;
    let mut buffers = Buffers::new();
    for (name, piece) in pieces {
        let bytes = buffers.entry(name).or_default();
        BASE64_STANDARD.decode_vec(piece, bytes).context("the worker sent a damaged buffer")?;
    }
    Ok((last, buffers))
}
