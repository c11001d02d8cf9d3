//! The keys for C, and its jumps.

use anyhow::{Context, Result};

use crate::debugger::source::Cost;
use crate::debugger::state::Debugger;
use crate::report::Control;
use crate::sim::cpu::RecordedStep;

fn has_eviction(step: &RecordedStep) -> bool {
    step.touches().any(|touch| touch.evicted.is_some())
}

impl Debugger {
    fn recorded_steps(&self) -> &[RecordedStep] {
        self.group.trace.core.as_ref().map_or(&[], |record| &record.steps)
    }

    /// Only the keys that can do something in this run.
    pub(in crate::debugger) fn cpu_controls(&self) -> Vec<Control> {
        let steps = self.recorded_steps();
        let which_core = format!("Which core, from 0 to {}?", self.groups() - 1);
        let which_output = format!("Find the write to which element? Such as {}", self.example());
        let other_view = if self.shows_arrays() { "cache" } else { "arrays" };
        let has_output =
            self.kernel.bindings().iter().any(|it| it.is_writable && !it.is_variable());
        // The footer has room for few keys, so the one for the cost that is shown goes first.
        let has_wrong_guess = steps.iter().any(RecordedStep::has_wrong_guess);
        let is_about_guesses = self.cost == Cost::MISPREDICTIONS;
        let wrong_guess = || Control::new('w', "next wrong guess");
        [
            (!self.outcome.findings.is_empty(), Control::new('f', "finding")),
            (has_wrong_guess && is_about_guesses, wrong_guess()),
            (steps.iter().any(RecordedStep::has_miss), Control::new('m', "next miss")),
            (steps.iter().any(has_eviction), Control::new('x', "next eviction")),
            (has_wrong_guess && !is_about_guesses, wrong_guess()),
            (!self.group.arrays.is_empty(), Control::new('v', other_view)),
            (!self.group.trace.printed.is_empty(), Control::new('P', "next printf")),
            (true, Control::new('l', "run to a line").asking("Run to which line?")),
            (self.groups() > 1, Control::new('n', "core by number").asking(&which_core)),
            (has_output, Control::new('o', "find an output's write").asking(&which_output)),
            (true, Control::new('c', "change the cost shown")),
        ]
        .into_iter()
        .filter_map(|(is_offered, control)| is_offered.then_some(control))
        .collect()
    }

    /// For `m`, `x` and `w`.
    pub(in crate::debugger) fn run_to_event(&mut self, key: char) -> Result<()> {
        let (what, is_wanted): (_, fn(&RecordedStep) -> bool) = match key {
            'm' => ("a miss", RecordedStep::has_miss),
            'x' => ("an eviction", has_eviction),
            _ => ("a wrong guess", RecordedStep::has_wrong_guess),
        };
        let steps = self.recorded_steps();
        self.seek(self.next_step(what, |at| is_wanted(&steps[at]))?);
        Ok(())
    }

    /// A visit that shows why the line is costly. The first misses and wrong guesses show only that
    /// the core starts cold, so it is one from after those.
    pub(in crate::debugger) fn go_to_telling_visit(&mut self, line: usize) -> Result<()> {
        const WARM_UP: usize = 12;
        let (steps, recorded) = (self.steps(), self.recorded_steps());
        let visits = |is_wanted: fn(&RecordedStep) -> bool| {
            (0..steps.len()).filter(move |at| steps[*at].line == line && is_wanted(&recorded[*at]))
        };
        let telling = match self.cost {
            Cost::L1_MISSES => {
                visits(has_eviction).next().or(visits(RecordedStep::has_miss).next())
            }
            Cost::MISPREDICTIONS => visits(RecordedStep::has_wrong_guess).take(WARM_UP).last(),
            _ => None,
        };
        let at = telling.or(visits(|_| true).next());
        self.seek(at.with_context(|| format!("Line {line} is not among the steps recorded"))?);
        Ok(())
    }
}
