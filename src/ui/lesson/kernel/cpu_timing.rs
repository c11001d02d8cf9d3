//! The real times that follow a correct C draft's verdict. They have no say in it.

use crate::grade::{Exercise, Verdict};
use crate::labs::{Place, cpu_trial};
use crate::report::Report;
use crate::text::{Line, Style};
use crate::ui::document::Document;
use crate::ui::keys::Command;
use crate::ui::lesson::waiting::write_waiting;
use crate::ui::link::{Launcher, Link};
use crate::ui::marks::sentence;
use crate::worker::{Reply, Request};

pub enum CpuTiming {
    /// A room's queue could not keep up with every check, so only a pass joins it unasked.
    Offered,
    Running(Link),
    Done(Report),
}

impl CpuTiming {
    pub fn after_verdict(
        exercise: &Exercise,
        source: &str,
        verdict: Verdict,
        launcher: &Launcher,
    ) -> Option<CpuTiming> {
        if !cpu_trial::follows(exercise, verdict) {
            None
        } else if verdict != Verdict::Pass && launcher.workers.queue.is_some() {
            Some(CpuTiming::Offered)
        } else {
            Some(CpuTiming::start(exercise, source, launcher))
        }
    }

    pub fn start(exercise: &Exercise, source: &str, launcher: &Launcher) -> CpuTiming {
        let mut link = Link::new(Place::Worker, launcher);
        link.send(Request::TimeOnCpu { exercise: exercise.clone().into(), source: source.into() });
        CpuTiming::Running(link)
    }

    /// Takes in replies. Returns whether it has just ended.
    pub fn advance(&mut self) -> bool {
        while let CpuTiming::Running(link) = self
            && let Some(reply) = link.receive()
        {
            let report = match reply {
                Reply::Measured(it) => cpu_trial::report(&it).map_err(|why| format!("{why:#}")),
                Reply::Refused(why) | Reply::Lost(why) => Err(why),
                _ => continue,
            };
            *self = CpuTiming::Done(report.unwrap_or_else(|why| {
                let warning =
                    format!("The verdict stands, but there are no times. {}", sentence(&why));
                Report { warnings: vec![warning], ..Report::default() }
            }));
            return true;
        }
        false
    }

    /// `is_current` is whether the editor still holds the draft that was checked.
    pub fn write(&self, document: &mut Document, is_current: bool) {
        if matches!(self, CpuTiming::Offered) && !is_current {
            return;
        }
        document.gap();
        match self {
            CpuTiming::Offered => {
                let keys = match document.is_plain() {
                    true => format!("Type {} to time", Command::TimeOnCpu.key()),
                    false => "Ctrl-F times".to_owned(),
                };
                let offer = format!("{keys} it for real, in turn with the room.");
                document.literal(Line::default(), &offer, Style::DIM);
            }
            CpuTiming::Running(link) if let Some(why) = &link.waiting => {
                write_waiting(document, why)
            }
            CpuTiming::Running(_) => {
                document.literal(Line::default(), "Timing it for real…", Style::DIM)
            }
            CpuTiming::Done(report) => {
                document.extend(cpu_trial::lines(report, document.area.for_report()))
            }
        }
    }
}
