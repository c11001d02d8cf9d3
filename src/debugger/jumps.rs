//! Moving straight to a step that matters.

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use super::lanes::has;
use super::source::Cost;
use super::state::Debugger;
use super::step_view;
use crate::sim::LANES;
use crate::sim::warp::{self, Access, Finding, Step, Thread, lanes_in};
use crate::text::{Line, Style, counted, did_you_mean};

/// Where the debugger opens. If the run has no such place, it opens at the beginning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    Beginning,
    FirstFinding,
    /// The beginning, with a warning that the fault needs a schedule which the debugger lacks.
    OtherSchedule,
    /// This line, where the kernel does what CUDA leaves undefined.
    UndefinedUse(usize),
    /// The costliest visit to this line.
    CostliestLine(usize),
    /// The last write to this scalar of a buffer.
    Output {
        buffer: String,
        index: usize,
    },
}

impl Debugger {
    pub(super) fn start_at(&mut self, start: &Start) {
        let arrived = match start {
            Start::Beginning => Ok(()),
            Start::FirstFinding if self.outcome.findings.is_empty() => {
                match self.outcome.undefined.first() {
                    Some(first) => self.go_to_undefined_use(first.line),
                    None => Ok(()),
                }
            }
            Start::UndefinedUse(line) => self.go_to_undefined_use(*line),
            Start::FirstFinding => self.go_to_finding(0),
            Start::OtherSchedule if self.is_c() => {
                Err(anyhow!("The cores run in the usual order here, which does not show the fault"))
            }
            Start::OtherSchedule => Err(anyhow!(
                "This run has 32 lanes and the usual order, so it does not show the fault"
            )),
            Start::CostliestLine(line) => self.go_to_costliest_visit(*line),
            Start::Output { buffer, index } => self.go_to_write(buffer, *index),
        };
        if let Err(why) = arrived {
            self.note = Some(Line::styled("! ", Style::WARN).with(format!("{why}."), Style::PLAIN));
        }
    }

    /// The next step that `is_wanted`, going round to the start if there is none ahead.
    pub(super) fn run_to(&mut self, what: &str, is_wanted: impl Fn(&Step) -> bool) -> Result<()> {
        self.seek(self.next_step(what, |at| is_wanted(&self.steps()[at]))?);
        Ok(())
    }

    pub(super) fn next_step(&self, what: &str, is_wanted: impl Fn(usize) -> bool) -> Result<usize> {
        let count = self.steps().len();
        let found = (1..=count).map(|ahead| (self.at + ahead) % count).find(|at| is_wanted(*at));
        let limit = if self.group.trace.is_cut_short { " in the steps recorded" } else { "" };
        let who = if self.is_c() { "this run".to_owned() } else { format!("warp {}", self.warp) };
        found.with_context(|| format!("{who} never reaches {what}{limit}"))
    }

    /// Moves to another warp, at the same visit to the same line if it gets that far.
    pub(super) fn compare(&mut self, group: u32, warp: usize) -> Result<()> {
        let (before, line) = (self.at, self.step().map_or(0, |step| step.line));
        let visit = self.steps().iter().take(before).filter(|step| step.line == line).count();
        self.choose(self.group.dispatch, group, warp)?;
        let visits = self.steps().iter().enumerate().filter(|(_, step)| step.line == line);
        self.seek(visits.take(visit + 1).last().map_or(before, |(at, _)| at));
        Ok(())
    }

    fn choose_thread(&mut self, thread: Thread) -> Result<()> {
        self.choose(thread.dispatch, thread.group, thread.local as usize / LANES)?;
        self.lane = thread.local as usize % LANES;
        Ok(())
    }

    fn go_to_undefined_use(&mut self, line: usize) -> Result<()> {
        let found = self.outcome.undefined.iter().find(|it| it.line == line);
        let found = found.context("this run does nothing undefined there")?.clone();
        self.choose_thread(found.thread)?;
        self.seek(self.steps().iter().position(|step| step.line == line).unwrap_or(0));
        self.note = Some(step_view::undefined_use(&found));
        Ok(())
    }

    /// The note on the line of `step`, if that line does what CUDA leaves undefined.
    pub(super) fn undefined_use_at(&self, step: &Step) -> Option<Line> {
        let found = self.outcome.undefined.iter().find(|it| it.line == step.line);
        found.map(step_view::undefined_use)
    }

    /// The finding that came to light at `step`.
    pub(super) fn finding_at(&self, step: &Step) -> Option<&Finding> {
        self.group.trace.findings.get(step.finding?)
    }

    /// The first finding, or the one after the finding on show.
    pub(super) fn go_to_next_finding(&mut self) -> Result<()> {
        let findings = &self.outcome.findings;
        let here = self.step().and_then(|step| self.finding_at(step));
        let shown = findings.iter().position(|finding| match &self.note {
            Some(note) => *note == step_view::finding(finding),
            None => here.is_some_and(|here| is_same_fault(here, finding)),
        });
        self.go_to_finding(shown.map_or(0, |shown| (shown + 1) % findings.len()))
    }

    fn go_to_finding(&mut self, index: usize) -> Result<()> {
        let finding = self.outcome.findings.get(index).context("this run has no findings")?.clone();
        self.choose_thread(finding.threads.last().copied().unwrap_or_default())?;
        let steps = self.steps();
        let is_marked =
            |step: &Step| self.finding_at(step).is_some_and(|here| is_same_fault(here, &finding));
        // The fault may lie beyond the recording; its line is then the nearest thing to show.
        let nearest = || steps.iter().rposition(|step| finding.lines.contains(&step.line));
        self.seek(steps.iter().position(is_marked).or_else(nearest).unwrap_or(usize::MAX));
        self.note = Some(step_view::finding(&finding));
        Ok(())
    }

    pub(super) fn go_to_write(&mut self, buffer: &str, index: usize) -> Result<()> {
        let Some(bytes) = self.outcome.buffers.get(buffer) else {
            let advice = did_you_mean(buffer, self.outcome.buffers.keys().map(String::as_str));
            let noun = if self.is_c() { "array" } else { "buffer" };
            bail!("no {noun} is called `{buffer}`. {advice}");
        };
        let values = self.kernel.scalars(buffer, bytes);
        let found = values.get(index).zip(self.kernel.scalar_offset(buffer, index));
        let Some((value, byte)) = found else {
            bail!("`{buffer}` has only {}, counted from 0", counted(values.len(), "value"));
        };
        let Some(thread) = warp::last_writer(&self.kernel, &self.prepared, buffer, byte)? else {
            let nobody = if self.is_c() { "Nothing" } else { "No thread" };
            bail!("{nobody} wrote {buffer}[{index}], so it still holds {value}");
        };
        self.choose_thread(thread)?;
        let wrote_it = |access: &Access| {
            let first = access.offsets[self.lane] as usize;
            access.is_write
                && access.variable == buffer
                && has(access.lanes, self.lane)
                && (first..first + access.size as usize).contains(&byte)
        };
        let at = self.steps().iter().rposition(|step| step.accesses.iter().any(wrote_it));
        self.seek(at.unwrap_or(usize::MAX));
        let place = match at {
            Some(_) if !self.group.trace.is_cut_short => "here",
            Some(_) => "here or after the recording ends",
            None => "after the recording ends",
        };
        let story = match self.is_c() {
            true => format!(" was last written {place}."),
            false => format!(" was last written by lane {}, {place}.", self.lane),
        };
        let element = Line::styled(format!("{buffer}[{index}] = {value}"), Style::HEADING);
        self.note = Some(element.with(story, Style::PLAIN));
        Ok(())
    }

    /// Looks in the first workgroup of each dispatch, until one runs the line.
    fn go_to_costliest_visit(&mut self, line: usize) -> Result<()> {
        let counters = self.outcome.lines.get(&line);
        let counters = counters.with_context(|| format!("Line {line} never runs"))?;
        self.cost = Cost::worst(counters, self.language());
        if self.is_c() {
            return self.go_to_telling_visit(line);
        }
        for dispatch in 0..self.prepared.dispatches.len() {
            self.choose(dispatch, 0, 0)?;
            let visits = self.group.trace.warps.iter().enumerate().flat_map(|(warp, steps)| {
                let on_line = steps.iter().enumerate().filter(|(_, step)| step.line == line);
                on_line.map(move |(at, step)| (warp, at, step))
            });
            let worst = visits.rev().max_by_key(|(_, _, step)| self.cost.of_step(step));
            if let Some((warp, at, step)) = worst {
                self.lane = lanes_in(step.active).next().unwrap_or(0);
                self.choose_warp(warp);
                self.seek(at);
                return Ok(());
            }
        }
        self.choose(0, 0, 0)?;
        let first = self.language().reword("Workgroup 0");
        bail!("{first} was not seen to run line {line}. Press n to try another")
    }
}

fn is_same_fault(one: &Finding, other: &Finding) -> bool {
    (one.kind, &one.lines, &one.variable) == (other.kind, &other.lines, &other.variable)
}
