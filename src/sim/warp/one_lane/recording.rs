//! Keeps the model's record in step with the trace. Once the trace is full, both go on with only the
//! statements that miss the cache or are guessed wrong, so that a long run still shows its evictions.

use super::plan::Core;
use crate::kernel::program::Action;
use crate::sim::warp::Access;
use crate::sim::warp::limits::{MOST_NOTABLE_STEPS, MOST_TRACED_STEPS};
use crate::sim::warp::machine::Machine;
use crate::sim::warp::state::Warp;

impl Machine<'_> {
    /// Comes before each instruction, and says whether there is any use in going on.
    pub(super) fn record_before(&mut self, warp: &mut Warp, core: &mut Core, at: usize) -> bool {
        let moment = self.run.recorder.as_ref().map_or(0, |recorder| recorder.moment());
        let Some(recording) = &mut core.recording else { return true };
        match self.program.code[at].action {
            Action::Statement { line, clause, depth, is_resumed } => {
                if recording.misses >= MOST_NOTABLE_STEPS || moment >= MOST_TRACED_STEPS {
                    return false;
                }
                self.end_recorded_step(warp, core);
                warp.line = line;
                if let Some(recorder) = &mut self.run.recorder {
                    recorder.begin(warp, clause, depth, is_resumed);
                }
            }
            Action::Show { .. } => _ = recording.shown.insert(at, moment),
            _ => {}
        }
        core.model.count_in_record(at);
        true
    }

    pub(super) fn end_recorded_step(&mut self, warp: &Warp, core: &mut Core) {
        let Some(recorder) = self.run.recorder.as_mut().filter(|it| it.has_begun()) else { return };
        let (Some(recording), Some((record, recorded))) =
            (&mut core.recording, core.model.recording())
        else {
            return;
        };
        if !recorder.has_latest(0) {
            if recorded.has_miss() {
                recording.misses += 1;
                recorder.keep_latest(0);
            } else if recorded.has_wrong_guess() && recording.wrong_guesses < MOST_NOTABLE_STEPS {
                recording.wrong_guesses += 1;
                recorder.keep_latest(0);
            }
        }
        if let Some(step) = recorder.latest_beyond_the_cut(0) {
            step.accesses.clear();
            for touch in recorded.touches() {
                let Some(array) = record.array_of(touch.line()) else { continue };
                step.accesses.push(Access {
                    variable: array.name.clone(),
                    is_shared: false,
                    is_write: touch.is_write,
                    is_atomic: false,
                    may_be_misaligned: false,
                    lanes: 1,
                    offsets: [(touch.address - array.start) as u32; 32],
                    size: touch.bytes,
                    cost: 0,
                });
            }
            step.assigned = recording.in_scope(&self.program.code, warp, step);
        }
        core.model.end_step(recorder.has_latest(0));
    }
}
