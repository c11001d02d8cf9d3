//! A program's flat control flow as a tree, in which the only jump is out of a block or a loop.

use std::collections::HashSet;

use super::{Action, Arm, Control, Program};

/// Names a node. It is never zero, and a node's is less than those of the nodes inside it.
pub type Label = usize;

pub struct Node<'a> {
    pub label: Label,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    Do {
        action: &'a Action,
        line: usize,
    },
    /// Puts the position of the arm that a `switch` takes in the register `out`.
    Choose {
        selector: usize,
        arms: Vec<&'a Arm>,
        out: usize,
    },
    If {
        test: Test,
        then: Vec<Node<'a>>,
        otherwise: Vec<Node<'a>>,
    },
    Block(Vec<Node<'a>>),
    Loop(Vec<Node<'a>>),
    Leave(Label),
}

/// Whether a register is from `least` to `most`.
#[derive(Clone, Copy)]
pub struct Test {
    pub register: usize,
    pub least: u32,
    pub most: u32,
}

impl Test {
    fn is(register: usize, wanted: bool) -> Test {
        Test { register, least: wanted.into(), most: if wanted { u32::MAX } else { 0 } }
    }
}

impl<'a> Node<'a> {
    pub fn children(&self) -> impl Iterator<Item = &Node<'a>> {
        let (first, second): (&[Node], &[Node]) = match &self.kind {
            Kind::If { then, otherwise, .. } => (then, otherwise),
            Kind::Block(body) | Kind::Loop(body) => (body, &[]),
            _ => (&[], &[]),
        };
        first.iter().chain(second)
    }
}

pub struct Tree<'a> {
    pub nodes: Vec<Node<'a>>,
    /// More than any node's label.
    pub labels: usize,
    /// The program's own, and one for each `switch`.
    pub registers: usize,
}

impl Tree<'_> {
    /// Call this on the big stack.
    pub fn of(program: &Program) -> Tree<'_> {
        let (labels, registers) = (1, program.initial.len());
        let frames = Vec::new();
        let mut reader = Reader { program, next: 0, line: 0, labels, registers, frames };
        let (nodes, _) = reader.part();
        let mut left = HashSet::new();
        nodes.iter().for_each(|node| note_leaves(node, &mut left));
        let nodes = flatten(nodes, &left);
        Tree { nodes, labels: reader.labels, registers: reader.registers }
    }
}

struct Reader<'a> {
    program: &'a Program,
    next: usize,
    line: usize,
    labels: usize,
    registers: usize,
    /// For each frame of the mask stack, what `Leave` leaves. `Continue` leaves the next label.
    frames: Vec<Label>,
}

impl<'a> Reader<'a> {
    fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels - 1
    }

    fn node(&mut self, kind: Kind<'a>) -> Node<'a> {
        Node { label: self.label(), kind }
    }

    /// Reads up to the instruction that ends this part of a frame, and gives that too.
    fn part(&mut self) -> (Vec<Node<'a>>, Option<&'a Control>) {
        let (mut nodes, mut end) = (Vec::new(), None);
        while let Some(instruction) = self.program.code.get(self.next) {
            self.next += 1;
            match &instruction.action {
                Action::Statement { line, .. } => self.line = *line,
                Action::Halt => break,
                Action::Control(control) => match self.construct(control) {
                    Some(node) => nodes.push(node),
                    None => {
                        end = Some(control);
                        break;
                    }
                },
                action => nodes.push(self.node(Kind::Do { action, line: self.line })),
            }
        }
        if let Some(last) = nodes.iter().position(|node| matches!(node.kind, Kind::Leave(_))) {
            nodes.truncate(last + 1);
        }
        (nodes, end)
    }

    /// Reads all that `control` begins. `None` if it only ends a part.
    fn construct(&mut self, control: &'a Control) -> Option<Node<'a>> {
        let label = self.label();
        let kind = match *control {
            Control::Leave { frame } => Kind::Leave(self.frames[frame]),
            Control::Continue { frame } => Kind::Leave(self.frames[frame] + 1),
            Control::LeaveIf { condition, when, frame } => {
                let then = vec![self.node(Kind::Leave(self.frames[frame]))];
                Kind::If { test: Test::is(condition, when), then, otherwise: Vec::new() }
            }
            Control::Enter { .. } | Control::If { .. } | Control::Switch { .. } => {
                self.frames.push(label);
                let kind = match *control {
                    Control::If { condition, .. } => self.branch(condition),
                    Control::Switch { selector, .. } => self.switch(selector, label),
                    _ => self.function_or_loop(label),
                };
                self.frames.pop();
                kind
            }
            _ => return None,
        };
        Some(Node { label, kind })
    }

    fn branch(&mut self, condition: usize) -> Kind<'a> {
        let (then, end) = self.part();
        let has_else = matches!(end, Some(Control::Else { .. }));
        let otherwise = if has_else { self.part().0 } else { Vec::new() };
        Kind::If { test: Test::is(condition, true), then, otherwise }
    }

    fn function_or_loop(&mut self, label: Label) -> Kind<'a> {
        let turn = self.label();
        let (mut body, mut end) = self.part();
        if matches!(end, Some(Control::Exit)) {
            drop_last_leave(&mut body, label);
            return Kind::Block(body);
        }
        drop_last_leave(&mut body, turn);
        let mut nodes = vec![Node { label: turn, kind: Kind::Block(body) }];
        while !matches!(end, Some(Control::Exit) | None) {
            let (more, next) = self.part();
            nodes.extend(more);
            end = next;
        }
        Kind::Loop(nodes)
    }

    /// An arm runs if it was chosen, or if one was from which a thread can fall into it.
    fn switch(&mut self, selector: usize, label: Label) -> Kind<'a> {
        let out = self.registers;
        self.registers += 1;
        let (mut arms, mut nodes, mut least) = (Vec::new(), Vec::new(), 0);
        let (_, mut end) = self.part();
        while let Some(Control::Case { arm, is_fallen_into, .. }) = end {
            let (most, arm_label) = (arms.len() as u32, self.label());
            if !is_fallen_into {
                least = most;
            }
            let (mut then, next) = self.part();
            let test = Test { register: out, least, most };
            if drop_last_break(&mut then, label) {
                least = most + 1;
            }
            let kind = Kind::If { test, then, otherwise: Vec::new() };
            nodes.push(Node { label: arm_label, kind });
            arms.push(arm);
            end = next;
        }
        nodes.insert(0, self.node(Kind::Choose { selector, arms, out }));
        Kind::Block(nodes)
    }
}

/// Says whether there was one.
fn drop_last_break(nodes: &mut Vec<Node>, block: Label) -> bool {
    nodes.pop_if(|last| matches!(last.kind, Kind::Leave(label) if label == block)).is_some()
}

/// To leave a block at its end is to do nothing.
fn drop_last_leave(nodes: &mut Vec<Node>, block: Label) {
    drop_last_break(nodes, block);
    if let Some(Node { kind: Kind::If { then, otherwise, .. }, .. }) = nodes.last_mut() {
        drop_last_leave(then, block);
        drop_last_leave(otherwise, block);
    }
}

fn note_leaves(node: &Node, left: &mut HashSet<Label>) {
    if let Kind::Leave(label) = node.kind {
        left.insert(label);
    }
    node.children().for_each(|child| note_leaves(child, left));
}

/// Replaces each block that is never `left` with its contents.
fn flatten<'a>(nodes: Vec<Node<'a>>, left: &HashSet<Label>) -> Vec<Node<'a>> {
    let mut flat = Vec::new();
    for Node { label, kind } in nodes {
        let kind = match kind {
            Kind::Block(body) if !left.contains(&label) => {
                flat.extend(flatten(body, left));
                continue;
            }
            Kind::Block(body) => Kind::Block(flatten(body, left)),
            Kind::Loop(body) => Kind::Loop(flatten(body, left)),
            Kind::If { test, then, otherwise } => {
                Kind::If { test, then: flatten(then, left), otherwise: flatten(otherwise, left) }
            }
            other => other,
        };
        flat.push(Node { label, kind });
    }
    flat
}
