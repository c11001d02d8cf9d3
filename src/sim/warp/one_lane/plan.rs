//! What is worked out about each instruction before a core runs.

use std::ops::Range;

use super::late_steps::Recording;
use crate::kernel::Dispatch;
use crate::kernel::program::ops::{OneLane, Op, Operation, ScalarFn};
use crate::kernel::program::{Action, BinaryOperator, Control, Program, Registers, Site};
use crate::sim::cpu::{Cost, Model};
use crate::sim::warp::nans::NanBits;

pub struct Core<'a> {
    pub model: Model,
    /// The instructions that have something to do, in order.
    pub(super) plan: Vec<Planned<'a>>,
    /// For each instruction, the stretch that starts there.
    pub(super) stretches: Vec<Stretch>,
    /// Each region's place among the inspector's footprints, once it has one.
    pub(super) footprints: Vec<Option<usize>>,
    pub(super) recording: Option<Recording>,
}

/// Instructions up to the first that may jump or stop, which are counted together.
#[derive(Clone, Default)]
pub(super) struct Stretch {
    /// In the plan.
    pub planned: Range<usize>,
    /// The instruction that follows it.
    pub end: usize,
    /// Its charge against the limit on work, in rough proportion to the time that it takes here.
    pub steps: u64,
    pub runs: u64,
}

pub(super) struct Planned<'a> {
    /// Its place in the code.
    pub at: usize,
    pub form: Form<'a>,
}

/// The commonest instructions have what they need at hand.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Form<'a> {
    /// An operation on one or two registers, with a result of one.
    Narrow(Operands),
    /// The same for each of four. A side steps by 0 if it is one number for them all.
    Vector {
        first: Operands,
        steps: [u8; 2],
    },
    /// An operation on values of one or two registers each, such as pointers.
    Wide {
        function: ScalarFn,
        arguments: &'a [Registers],
        out: Registers,
        cycles: u32,
    },
    Apply {
        op: &'a Op,
        arguments: &'a [Registers],
        out: Registers,
    },
    /// Of one register.
    Copy {
        from: u32,
        to: u32,
    },
    Copies {
        from: Registers,
        to: usize,
    },
    Load {
        access: Access<'a>,
        out: u32,
    },
    Store {
        access: Access<'a>,
        value: u32,
    },
    Control(&'a Control),
    General,
}

#[derive(Clone, Copy)]
pub(super) struct Operands {
    pub function: ScalarFn,
    pub left: u32,
    pub right: u32,
    pub out: u32,
    pub cycles: u32,
    /// The bits of a new NaN. Where there can be none, they only cost a second look.
    pub nan: u32,
}

/// A load or a store in a region.
#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub site: &'a Site,
    pub site_index: u32,
    pub region: u32,
    pub bytes: u32,
    pub cycles: u32,
    pub start: Option<u64>,
}

impl<'a> Access<'a> {
    pub fn new(program: &'a Program, site: usize, region: usize, cost: &Cost) -> Access<'a> {
        let (site_index, site) = (site as u32, &program.sites[site]);
        let Cost { cycles, start, .. } = *cost;
        Access { site, site_index, region: region as u32, bytes: site.span(), cycles, start }
    }
}

impl<'a> Core<'a> {
    pub fn new(program: &'a Program, dispatch: &Dispatch) -> Core<'a> {
        let mut core = Core {
            model: Model::new(program, dispatch),
            plan: Vec::new(),
            stretches: Vec::new(),
            footprints: vec![None; program.regions.len()],
            recording: None,
        };
        core.make_plan(program);
        core
    }

    pub fn start_recording(&mut self, program: &'a Program) {
        self.recording = Some(Recording::default());
        self.model.start_recording();
        self.make_plan(program);
    }

    /// A recording takes every instruction the general way.
    fn make_plan(&mut self, program: &'a Program) {
        let (mut plan, mut stretches) = (Vec::new(), Vec::new());
        for (at, (instruction, cost)) in program.code.iter().zip(&self.model.costs).enumerate() {
            let (action, first) = (&instruction.action, plan.len());
            let form = form_of(action, cost, program);
            if self.recording.is_some() {
                plan.push(Planned { at, form: Form::General });
            } else if !matches!(action, Action::Statement { .. }) {
                plan.push(Planned { at, form });
            }
            let steps = steps_of(form, action, cost).into();
            stretches.push(Stretch { planned: first..plan.len(), end: at + 1, steps, runs: 0 });
        }
        for at in (1..stretches.len()).rev() {
            let action = &program.code[at - 1].action;
            if !matches!(action, Action::Control(_) | Action::Trap { .. } | Action::Halt) {
                let (rest, stretch) = (stretches[at].clone(), &mut stretches[at - 1]);
                (stretch.planned.end, stretch.end) = (rest.planned.end, rest.end);
                stretch.steps += rest.steps;
            }
        }
        (self.plan, self.stretches) = (plan, stretches);
    }

    /// How often each instruction has run since the last call.
    pub(super) fn take_runs(&mut self) -> Vec<u64> {
        let (mut all, mut runs) = (Vec::new(), 0);
        for (at, stretch) in self.stretches.iter_mut().enumerate() {
            runs += std::mem::take(&mut stretch.runs);
            all.push(runs);
            if stretch.end == at + 1 {
                runs = 0;
            }
        }
        all
    }
}

pub(super) fn divides_whole_numbers(op: &Op) -> bool {
    matches!(op.operation, Operation::Operator(BinaryOperator::Divide | BinaryOperator::Modulo))
        && !op.scalar.is_float()
}

fn form_of<'a>(action: &'a Action, cost: &Cost, program: &'a Program) -> Form<'a> {
    match *action {
        _ if cost.is_declaration || !cost.spills.is_empty() => Form::General,
        Action::Apply { ref op, ref arguments, out, ref float, .. } => {
            let nan = NanBits::of(float.as_ref().map_or(op.scalar, |step| step.result)).usual;
            operation_form(op, arguments, out, cost.cycles, nan)
        }
        Action::Copy { from, to } | Action::Assign { from, to } => match from.count {
            1 => Form::Copy { from: from.first as u32, to: to as u32 },
            _ => Form::Copies { from, to },
        },
        Action::Load { site, region, out } => {
            Form::Load { access: Access::new(program, site, region, cost), out: out.first as u32 }
        }
        Action::Store { site, region, value } => Form::Store {
            access: Access::new(program, site, region, cost),
            value: value.first as u32,
        },
        Action::Control(ref control) => Form::Control(control),
        _ => Form::General,
    }
}

fn operation_form<'a>(
    op: &'a Op,
    arguments: &'a [Registers],
    out: Registers,
    cycles: u32,
    nan: u32,
) -> Form<'a> {
    let (function, is_whole) = match op.one_lane().filter(|_| !divides_whole_numbers(op)) {
        Some(OneLane::Componentwise(function)) => (function, false),
        Some(OneLane::Whole(function)) => (function, true),
        None => return Form::Apply { op, arguments, out },
    };
    let (left, right) = (arguments[0], arguments[arguments.len() - 1]);
    let [left_first, right_first, out_first] = [left, right, out].map(|it| it.first as u32);
    let first =
        Operands { function, left: left_first, right: right_first, out: out_first, cycles, nan };
    match (arguments.len(), left.count, right.count, out.count) {
        (..=2, 1, 1, 1) => Form::Narrow(first),
        _ if is_whole => Form::Wide { function, arguments, out, cycles },
        (..=2, 1 | 4, 1 | 4, 4) => {
            Form::Vector { first, steps: [left, right].map(|side| u8::from(side.count == 4)) }
        }
        _ => Form::Apply { op, arguments, out },
    }
}

fn steps_of(form: Form, action: &Action, cost: &Cost) -> u32 {
    let accesses = 3 * (cost.loads + cost.stores);
    match (form, action) {
        (_, Action::Statement { .. }) => 1,
        (_, Action::Control(Control::Switch { arms, .. })) => 4 + 4 * arms.len() as u32,
        (_, Action::Control(Control::Case { arm, .. })) => 2 + 2 * arm.values.len() as u32,
        (Form::Load { .. } | Form::Store { .. }, _) => accesses.max(3),
        (Form::Narrow(_), _) => 1 + cost.cycles / 8,
        (Form::Vector { .. } | Form::Wide { .. }, _) => 3 + cost.cycles / 8,
        (Form::Copy { .. } | Form::Control(_), _) => 1,
        (_, Action::Apply { out, .. }) => 3 + out.count as u32 + accesses,
        (_, Action::Copy { from: moved, .. } | Action::Assign { from: moved, .. })
        | (_, Action::LoadIndexed { out: moved, .. } | Action::StoreIndexed { value: moved, .. }) => {
            2 + moved.count as u32 / 2 + accesses
        }
        _ => 16,
    }
}
