//! Keeps the model's record in step with the trace. Once the trace is full, both go on with only the
//! statements that miss the cache or are guessed wrong, so that a long run still shows its evictions.

use super::plan::Core;
use crate::kernel::program::Action;
use crate::sim::warp::limits::{MOST_NOTABLE_STEPS, MOST_TRACED_STEPS};
use crate::sim::warp::machine::Machine;
use crate::sim::warp::state::Warp;

impl Machine<'_> {
    /// Comes before each instruction, and says whether there is any use in going on.
    pub(super) fn record_before(&mut self, warp: &mut Warp, core: &mut Core, at: usize) -> bool {
        if let Action::Statement { line, clause, depth, is_resumed } = self.program.code[at].action
        {
            let has_seen_enough = core.notable_steps >= MOST_NOTABLE_STEPS
                || self.run.recorder.as_ref().is_some_and(|it| it.moment() >= MOST_TRACED_STEPS);
            if has_seen_enough {
                return false;
            }
            self.end_recorded_step(core);
            warp.line = line;
            if let Some(recorder) = &mut self.run.recorder {
                recorder.begin(warp, clause, depth, is_resumed);
            }
        }
        core.model.count_in_record(at);
        true
    }

    pub(super) fn end_recorded_step(&mut self, core: &mut Core) {
        let Some(recorder) = self.run.recorder.as_mut().filter(|it| it.has_begun()) else { return };
        let step = core.model.step_under_way();
        if !recorder.has_latest(0) && step.is_some_and(|it| it.has_miss() || it.has_wrong_guess()) {
            recorder.keep_latest(0);
            core.notable_steps += 1;
        }
        core.model.end_step(recorder.has_latest(0));
    }
}
