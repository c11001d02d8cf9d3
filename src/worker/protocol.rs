//! The messages, one to a line: `{"hwtutor":2,"release":"0.1.0","body":…}`.

use std::io::{BufRead, Read};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Simulation;
use crate::debugger::{RowLength, Start};
use crate::gpu::Adapter;
use crate::grade::{Exercise, Fault, Grade};
use crate::kernel::{Launch, Source};
use crate::labs::bench::Measurement;
use crate::labs::exercise_times::Baselines;
use crate::labs::native_run::NativeRun;
use crate::labs::{Setup, Update};
use crate::model::chips::Chip;
use crate::report::{Action, Frame, Origin, Report, Values, Viewport};
use crate::sim::timing::Profile;

const VERSION: u32 = 2;
/// Labs change between releases even when the protocol does not, so both must match.
const RELEASE: &str = env!("CARGO_PKG_VERSION");
const MARKER: &str = "{\"hwtutor\":";
pub(super) const LONGEST_LINE: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Run {
        lab: String,
        params: Values,
        setup: Setup,
    },
    /// For `Place::Worker`. The reply is `Measured`: readings, of which no report has been made.
    Measure {
        subject: Subject,
        setup: Setup,
    },
    /// Starts an interactive lab, which `Act` and `Draw` then address.
    Open {
        lab: String,
        params: Values,
        setup: Setup,
        viewport: Viewport,
    },
    /// Opens the debugger on a kernel, as `Open` does a lab.
    Debug {
        source: Source,
        launch: Launch,
        start: Start,
        shape: Option<RowLength>,
        viewport: Viewport,
    },
    /// Runs a kernel once on the adapter. The replies are `Piece`s, and then `Launched`.
    Launch {
        source: Source,
        launch: Launch,
        setup: Setup,
    },
    /// Runs and times it as native code. The replies are `Piece`s, and then `LaunchedOnCpu`.
    LaunchOnCpu {
        source: Source,
        launch: Launch,
    },
    /// For `Place::Child`. Runs a kernel on the simulator. The reply is `Simulated`.
    Simulate {
        source: Source,
        launch: Launch,
        width: usize,
    },
    Act {
        action: Action,
        viewport: Viewport,
    },
    Draw {
        viewport: Viewport,
    },
    /// For `Place::Child`. The reply is `Graded`.
    Grade {
        exercise: Box<Exercise>,
        source: String,
    },
    /// For `Place::Child`. The reply is `Profiled`.
    Profile {
        source: Source,
        launch: Launch,
        chip: Chip,
    },
    /// For `Place::Child`. Models an exercise's starter and solution. The reply is `Baselines`.
    Baselines {
        exercise: Box<Exercise>,
        chip: Chip,
    },
    /// For `Place::Child`. The reply is `Audited`.
    Audit {
        exercise: Box<Exercise>,
    },
    /// For `Place::Worker`. The reply is a `Report`, or a refusal if the kernel does not pass.
    TryOnAdapter {
        exercise: Box<Exercise>,
        source: String,
        setup: Setup,
    },
    /// Like `TryOnAdapter`, but a software adapter is timed too.
    TimeOnSoftware {
        exercise: Box<Exercise>,
        source: String,
        setup: Setup,
    },
    /// For `Place::Worker`. The reply is `Measured`, or a refusal if the C draft is not correct.
    TimeOnCpu {
        exercise: Box<Exercise>,
        source: String,
    },
}

impl Request {
    /// Whether it simulates a learner's kernel, and so waits for a core in a room.
    pub fn takes_a_core(&self) -> bool {
        use Request::{Baselines, Grade, Profile, Simulate};
        matches!(self, Grade { .. } | Simulate { .. } | Profile { .. } | Baselines { .. })
    }
}

/// What to take readings of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Lab {
        lab: String,
        params: Values,
    },
    /// Every value of the parameters that the lab sweeps, given the rest.
    Sweep {
        lab: String,
        params: Values,
    },
    /// An exercise's solution against its starter.
    Exercise(Box<Exercise>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Update(Update),
    /// The next part of a buffer, which can be larger than a message.
    Piece {
        buffer: String,
        base64: String,
    },
    Report(Report),
    Measured(Box<Measurement>),
    Simulated(Simulation),
    Launched(Adapter),
    LaunchedOnCpu(NativeRun),
    Graded(Box<Grade>),
    Profiled(Box<Profile>),
    Baselines(Box<Baselines>),
    Audited(Vec<Fault>),
    /// The report comes after `Open`, after a control, and on arriving at the last position.
    Frame {
        frame: Frame,
        report: Option<Report>,
    },
    /// The lab's own error. An open lab stays open.
    Refused(String),
    /// A crash, a hang or a version mismatch. An interactive lab has to be opened again.
    Lost(String),
}

/// What is said about a result on its way from the worker.
pub struct Remarks<'a> {
    pub warnings: &'a mut Vec<String>,
    pub origin: &'a mut Option<Box<Origin>>,
}

impl Reply {
    /// The parts that may quote the system or a driver.
    pub fn complaints(&mut self) -> &mut [String] {
        match self {
            Reply::Refused(why) | Reply::Lost(why) | Reply::Update(Update::Waiting(why)) => {
                std::slice::from_mut(why)
            }
            Reply::Report(report)
            | Reply::Update(Update::Partial(report))
            | Reply::Frame { report: Some(report), .. } => &mut report.warnings,
            _ => &mut [],
        }
    }

    /// Whether it ends its request.
    pub fn is_final(&self) -> bool {
        !matches!(self, Reply::Update(_) | Reply::Piece { .. })
    }

    /// Whether a queue may give it to those who ask the same later.
    pub fn is_reusable(&self) -> bool {
        match self {
            Reply::Report(report) => !report.has_failed_part,
            Reply::Measured(measurement) => !measurement.conditions.has_failed(),
            _ => false,
        }
    }

    /// `None` unless it is a result that a queue can share.
    pub fn remarks(&mut self) -> Option<Remarks<'_>> {
        match self {
            Reply::Report(Report { warnings, origin, .. }) => Some(Remarks { warnings, origin }),
            Reply::Measured(measurement) => {
                let conditions = &mut measurement.conditions;
                Some(Remarks { warnings: &mut conditions.warnings, origin: &mut conditions.origin })
            }
            _ => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    hwtutor: u32,
    release: String,
    body: T,
}

pub fn encode(body: &impl Serialize) -> String {
    let envelope = Envelope { hwtutor: VERSION, release: RELEASE.to_owned(), body };
    serde_json::to_string(&envelope).expect("a message has only text keys") + "\n"
}

/// The next message, or `None` at the end of the input. Whatever a driver or a login script
/// prints between messages is skipped.
pub fn receive<T: DeserializeOwned>(input: &mut impl BufRead) -> Result<Option<T>> {
    receive_noting(input, |_| {})
}

pub(super) fn receive_noting<T: DeserializeOwned>(
    input: &mut impl BufRead,
    mut on_noise: impl FnMut(&str),
) -> Result<Option<T>> {
    loop {
        let mut line = Vec::new();
        input.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            if line.len() == LONGEST_LINE {
                bail!("a message was longer than {} MiB", LONGEST_LINE >> 20);
            }
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line);
        if let Some(start) = line.find(MARKER) {
            return decode(&line[start..]).map(Some);
        }
        on_noise(&line);
    }
}

fn decode<T: DeserializeOwned>(line: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Head {
        hwtutor: u32,
        #[serde(default)]
        release: String,
    }
    const UNREADABLE: &str = "a message could not be read";
    let Head { hwtutor, release } = serde_json::from_str(line).context(UNREADABLE)?;
    if hwtutor != VERSION || release != RELEASE {
        bail!(
            "the two ends are different versions of hwtutor, {RELEASE} (protocol {VERSION}) and \
             {release:.20} (protocol {hwtutor}). Start the same version at both ends"
        );
    }
    Ok(serde_json::from_str::<Envelope<T>>(line).context(UNREADABLE)?.body)
}
