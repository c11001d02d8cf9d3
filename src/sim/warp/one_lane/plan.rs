//! What is worked out about each instruction before a core runs.

use crate::kernel::Dispatch;
use crate::kernel::program::ops::{OneLane, Op, Operation, ScalarFn};
use crate::kernel::program::{Action, BinaryOperator, Control, Program, Registers, Site};
use crate::sim::cpu::{Cost, Model};
use crate::sim::warp::nans::NanBits;

pub struct Core<'a> {
    pub model: Model,
    /// One for each instruction.
    pub(super) plan: Vec<Planned<'a>>,
    /// Each region's place among the inspector's footprints, once it has one.
    pub(super) footprints: Vec<Option<usize>>,
    pub(super) is_recording: bool,
    /// Steps that the trace has kept since it became full.
    pub(super) notable_steps: usize,
}

pub(super) struct Planned<'a> {
    pub form: Form<'a>,
    /// Its charge against the limit on work, in rough proportion to the time that it takes here.
    pub steps: u32,
    pub runs: u64,
}

/// The commonest instructions have what they need at hand.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Statement,
    /// An operation on one or two registers, with a result of one.
    Narrow {
        function: ScalarFn,
        left: u32,
        right: u32,
        out: u32,
        cycles: u32,
        nan: u32,
    },
    /// Of one register.
    Copy {
        from: u32,
        to: u32,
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
        let model = Model::new(program, dispatch);
        let mut plan = Vec::new();
        for (instruction, cost) in program.code.iter().zip(&model.costs) {
            let form = form_of(&instruction.action, cost, program);
            let steps = steps_of(form, &instruction.action, cost);
            plan.push(Planned { form, steps, runs: 0 });
        }
        let footprints = vec![None; program.regions.len()];
        Core { model, plan, footprints, is_recording: false, notable_steps: 0 }
    }

    pub fn start_recording(&mut self) {
        self.is_recording = true;
        self.model.start_recording();
        for planned in &mut self.plan {
            planned.form = Form::General;
        }
    }
}

pub(super) fn divides_whole_numbers(op: &Op) -> bool {
    matches!(op.operation, Operation::Operator(BinaryOperator::Divide | BinaryOperator::Modulo))
        && !op.scalar.is_float()
}

fn form_of<'a>(action: &'a Action, cost: &Cost, program: &'a Program) -> Form<'a> {
    let is_single = |registers: &Registers| registers.count == 1;
    match *action {
        _ if cost.is_declaration || !cost.spills.is_empty() => Form::General,
        Action::Statement { .. } => Form::Statement,
        Action::Apply { ref op, ref arguments, out, ref float, .. }
            if let Some(OneLane::Componentwise(function) | OneLane::Whole(function)) =
                op.one_lane()
                && let [left] | [left, _] = arguments[..]
                && arguments.iter().chain([&out]).all(is_single)
                && !divides_whole_numbers(op) =>
        {
            // Where there can be no NaN, these bits only cost a second look.
            let nan = NanBits::of(float.as_ref().map_or(op.scalar, |step| step.result)).usual;
            let right = arguments[arguments.len() - 1];
            let [left, right, out] = [left, right, out].map(|it| it.first as u32);
            Form::Narrow { function, left, right, out, cycles: cost.cycles, nan }
        }
        Action::Copy { from, to } | Action::Assign { from, to } if is_single(&from) => {
            Form::Copy { from: from.first as u32, to: to as u32 }
        }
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

fn steps_of(form: Form, action: &Action, cost: &Cost) -> u32 {
    let accesses = 3 * (cost.loads + cost.stores);
    match (form, action) {
        (_, Action::Control(Control::Switch { arms, .. })) => 4 + 4 * arms.len() as u32,
        (_, Action::Control(Control::Case { arm, .. })) => 2 + 2 * arm.values.len() as u32,
        (Form::Load { .. } | Form::Store { .. }, _) => accesses.max(3),
        (Form::Narrow { cycles, .. }, _) => 1 + cycles / 8,
        (Form::Statement | Form::Copy { .. } | Form::Control(_), _) => 1,
        (_, Action::Apply { out, .. }) => 3 + out.count as u32 + accesses,
        (_, Action::Copy { from: moved, .. } | Action::Assign { from: moved, .. })
        | (_, Action::LoadIndexed { out: moved, .. } | Action::StoreIndexed { value: moved, .. }) => {
            2 + moved.count as u32 / 2 + accesses
        }
        _ => 16,
    }
}
