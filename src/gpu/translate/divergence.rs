//! Where the threads of a block may part ways, and where they must meet.

use super::target::Target;
use crate::kernel::program::dataflow::{copied, indices, written};
use crate::kernel::program::tree::{Kind, Label, Node, Tree};
use crate::kernel::program::{Action, BuiltIn, Program};

/// What is known of one node.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Flow {
    /// It is or holds something that every thread of the block must reach.
    pub gathers: bool,
    /// It may be that only some of the threads run it.
    pub is_partial: bool,
    /// Some of the threads that run it may jump out of it, while others go on.
    pub splits: bool,
    /// It is a branch on which threads may differ, or a loop that they may leave at different times.
    pub diverges: bool,
    /// The outermost of the nodes around it that it may leave.
    pub leaves: Option<Label>,
}

/// By label. `is_written` is by region.
pub fn flows(program: &Program, tree: &Tree, target: Target, is_written: &[bool]) -> Vec<Flow> {
    let mut analysis = Analysis {
        program,
        target,
        is_written,
        flows: vec![Flow::default(); tree.labels],
        varies: vec![false; tree.registers],
        is_settled: false,
    };
    for node in &tree.nodes {
        analysis.outline(node);
    }
    // A kernel with nothing to meet at is translated as it stands.
    analysis.is_settled = !analysis.flows.iter().any(|flow| flow.gathers);
    while !analysis.is_settled {
        analysis.is_settled = true;
        analysis.sequence(&tree.nodes, false);
    }
    analysis.flows
}

struct Analysis<'a> {
    program: &'a Program,
    target: Target,
    is_written: &'a [bool],
    flows: Vec<Flow>,
    /// For each register, whether two threads may hold different values in it.
    varies: Vec<bool>,
    is_settled: bool,
}

fn outermost(first: Option<Label>, second: Option<Label>) -> Option<Label> {
    first.into_iter().chain(second).min()
}

impl Analysis<'_> {
    fn outline(&mut self, node: &Node) -> Flow {
        let mut flow = Flow::default();
        match node.kind {
            Kind::Do { action, .. } => flow.gathers = self.gathers(action),
            Kind::Leave(label) => flow.leaves = Some(label),
            _ => {}
        }
        for child in node.children() {
            let inner = self.outline(child);
            flow.gathers |= inner.gathers;
            flow.leaves = outermost(flow.leaves, inner.leaves.filter(|&it| it < node.label));
        }
        self.flows[node.label] = flow;
        flow
    }

    fn gathers(&self, action: &Action) -> bool {
        match action {
            Action::Barrier(_) | Action::CountingBarrier { .. } => true,
            Action::Ballot { .. } | Action::Shuffle { .. } => !self.target.has_warps,
            Action::WarpBarrier { .. } => !self.target.has_warp_barrier,
            _ => false,
        }
    }

    /// Gives the outermost node that only some threads may leave from here.
    fn sequence(&mut self, nodes: &[Node], is_partial: bool) -> Option<Label> {
        let mut left = None;
        for node in nodes {
            left = outermost(left, self.node(node, is_partial || left.is_some()));
        }
        left
    }

    fn node(&mut self, node: &Node, is_partial: bool) -> Option<Label> {
        let mut flow = Flow { is_partial, ..self.flows[node.label] };
        let mut left = None;
        match &node.kind {
            Kind::Do { action, .. } => self.action(action, is_partial),
            Kind::Choose { selector, out, .. } => {
                self.mark(*out, is_partial || self.varies[*selector]);
            }
            Kind::Leave(label) => left = is_partial.then_some(*label),
            Kind::Block(body) => left = self.sequence(body, is_partial),
            Kind::Loop(body) => {
                left = self.sequence(body, is_partial || flow.diverges);
                flow.diverges |= left.is_some();
            }
            Kind::If { test, then, otherwise } => {
                flow.diverges = self.varies[test.register];
                for arm in [then, otherwise] {
                    left = outermost(left, self.sequence(arm, is_partial || flow.diverges));
                }
            }
        }
        flow.splits = left.is_some_and(|label| label < node.label);
        self.is_settled &= flow == self.flows[node.label];
        self.flows[node.label] = flow;
        // All the jumps out of a node that splits are made in the same way.
        flow.leaves.filter(|_| flow.splits)
    }

    fn action(&mut self, action: &Action, is_partial: bool) {
        let (varies, first) = (is_partial || self.result_varies(action), copied(action));
        for (position, register) in written(action).enumerate() {
            self.mark(register, varies || first.is_some_and(|first| self.varies[first + position]));
        }
    }

    /// Copies aside.
    fn result_varies(&self, action: &Action) -> bool {
        let varies = |register: usize| self.varies[register];
        match *action {
            Action::BuiltIn { which, .. } => !matches!(
                which,
                BuiltIn::WorkGroupId
                    | BuiltIn::WorkGroupSize
                    | BuiltIn::NumWorkGroups
                    | BuiltIn::NumSubgroups
                    | BuiltIn::SubgroupSize
            ),
            Action::Apply { ref arguments, .. } => {
                arguments.iter().flat_map(|argument| argument.range()).any(varies)
            }
            Action::Load { site, region, .. } => {
                self.is_written[region] || indices(self.program, site).any(varies)
            }
            Action::LoadIndexed { site, variable: read, .. }
            | Action::StoreIndexed { site, value: read, .. } => {
                read.range().chain(indices(self.program, site)).any(varies)
            }
            Action::Atomic { .. } | Action::Ballot { .. } | Action::Shuffle { .. } => true,
            _ => false,
        }
    }

    fn mark(&mut self, register: usize, varies: bool) {
        if varies && !self.varies[register] {
            self.varies[register] = true;
            self.is_settled = false;
        }
    }
}
