//! Cutting a thread's code at the places where it waits for other threads.
//!
//! WebAssembly cannot jump into a loop or a branch, so those that hold a pause are laid out flat.
//! Code with no pause in it keeps its shape.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::homes::{Home, Homes};
use crate::kernel::program::dataflow::{read, written};
use crate::kernel::program::tree::{Kind, Label, Node, Test, Tree};
use crate::kernel::program::{Action, Barrier, Program};

/// Whom a thread waits for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    Nobody,
    Warp,
    Workgroup,
}

impl Wait {
    fn of(action: &Action) -> Wait {
        match action {
            Action::Barrier(Barrier::Subgroup)
            | Action::WarpBarrier { .. }
            | Action::Ballot { .. }
            | Action::Shuffle { .. }
            | Action::Collective { .. } => Wait::Warp,
            Action::Barrier(_) | Action::CountingBarrier { .. } => Wait::Workgroup,
            _ => Wait::Nobody,
        }
    }
}

/// A place that code can jump to. Those below `Tree::labels` are the ends of those nodes.
pub type Landing = usize;
/// How many actions come before a place.
pub type Position = usize;

pub enum Piece<'a> {
    Run(&'a [Node<'a>]),
    Land(Landing),
    Jump(Landing),
    JumpUnless(Test, Landing),
    /// Between the locals that are in use at a position, and the thread's frame.
    Save(Position),
    Restore(Position),
    /// The two halves of an action that needs other threads.
    Offer(&'a Action),
    Collect(&'a Action),
    /// The thread goes on from this state.
    Pause(Wait, u32),
}

pub struct Pauses<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// By state, where a thread goes on. States are in the order of the source, and 0 is the start.
    pub resumes: Vec<Landing>,
    pub has_warp_waits: bool,
    /// By local, from its first write to its last use.
    lifetimes: HashMap<u32, Range<Position>>,
}

impl<'a> Pauses<'a> {
    /// `None` if no thread ever waits.
    pub fn of(program: &Program, tree: &'a Tree, homes: &Homes) -> Option<Pauses<'a>> {
        let mut cutter = Cutter {
            program,
            homes,
            pauses: Pauses {
                pieces: vec![Piece::Land(tree.labels)],
                resumes: vec![tree.labels],
                has_warp_waits: false,
                lifetimes: HashMap::new(),
            },
            waiting: HashSet::new(),
            landings: tree.labels + 1,
            position: 0,
            warp_waits: 0,
        };
        tree.nodes.iter().for_each(|node| _ = cutter.note_waits(node));
        if cutter.waiting.is_empty() {
            return None;
        }
        cutter.cut(&tree.nodes);
        Some(Pauses { has_warp_waits: cutter.warp_waits > 0, ..cutter.pauses })
    }

    /// The locals whose values must outlast a pause there, in ascending order.
    pub fn live_at(&self, position: Position) -> Vec<u32> {
        let is_live =
            |(_, life): &(&u32, &Range<usize>)| life.start < position && position < life.end;
        let mut live: Vec<u32> = self.lifetimes.iter().filter(is_live).map(|it| *it.0).collect();
        live.sort_unstable();
        live
    }
}

struct Cutter<'a, 'b> {
    program: &'b Program,
    homes: &'b Homes,
    pauses: Pauses<'a>,
    /// The nodes that hold a pause.
    waiting: HashSet<Label>,
    landings: usize,
    position: Position,
    warp_waits: usize,
}

impl<'a> Cutter<'a, '_> {
    fn note_waits(&mut self, node: &Node) -> bool {
        let mut waits =
            matches!(node.kind, Kind::Do { action, .. } if Wait::of(action) != Wait::Nobody);
        for child in node.children() {
            waits |= self.note_waits(child);
        }
        if waits {
            self.waiting.insert(node.label);
        }
        waits
    }

    fn cut(&mut self, mut nodes: &'a [Node<'a>]) {
        loop {
            let plain = nodes.iter().take_while(|it| !self.waiting.contains(&it.label)).count();
            nodes[..plain].iter().for_each(|node| self.note_uses(node));
            self.add([Piece::Run(&nodes[..plain])]);
            let Some(node) = nodes.get(plain) else { return };
            self.cut_node(node);
            nodes = &nodes[plain + 1..];
        }
    }

    fn cut_node(&mut self, node: &'a Node<'a>) {
        match &node.kind {
            Kind::Do { action, .. } => {
                let (position, after, wait) = (self.position, self.landing(), Wait::of(action));
                self.note_uses(node);
                self.warp_waits += usize::from(wait == Wait::Warp);
                let pause = self.pause(wait, after);
                self.add([Piece::Offer(action), Piece::Save(position), pause]);
                self.add([Piece::Land(after), Piece::Restore(position), Piece::Collect(action)]);
                return;
            }
            Kind::If { test, then, otherwise } => {
                let other_way = self.landing();
                self.note(vec![test.register], 0..0);
                self.add([Piece::JumpUnless(*test, other_way)]);
                self.cut(then);
                self.add([Piece::Jump(node.label), Piece::Land(other_way)]);
                self.cut(otherwise);
            }
            Kind::Loop(body) => {
                let (start, head, warp_waits) = (self.position, self.landing(), self.warp_waits);
                self.add([Piece::Save(start), Piece::Land(head), Piece::Restore(start)]);
                self.cut(body);
                for life in self.pauses.lifetimes.values_mut() {
                    if life.start < start && start < life.end {
                        life.end = self.position + 1;
                    }
                }
                // Lanes that work together must not start a turn while others are still in the last.
                let wait = if self.warp_waits > warp_waits { Wait::Warp } else { Wait::Nobody };
                let pause = self.pause(wait, head);
                self.add([Piece::Save(start), pause]);
            }
            Kind::Block(body) => self.cut(body),
            Kind::Choose { .. } | Kind::Leave(_) => {}
        }
        self.add([Piece::Land(node.label)]);
    }

    fn add<const N: usize>(&mut self, pieces: [Piece<'a>; N]) {
        self.pauses.pieces.extend(pieces);
    }

    fn landing(&mut self) -> Landing {
        self.landings += 1;
        self.landings - 1
    }

    fn pause(&mut self, wait: Wait, resume: Landing) -> Piece<'a> {
        self.pauses.resumes.push(resume);
        Piece::Pause(wait, self.pauses.resumes.len() as u32 - 1)
    }

    fn note_uses(&mut self, node: &Node) {
        match node.kind {
            Kind::Do { action, .. } => self.note(read(self.program, action), written(action)),
            Kind::Choose { selector, out, .. } => self.note(vec![selector], out..out + 1),
            Kind::If { test, .. } => self.note(vec![test.register], 0..0),
            _ => {}
        }
        node.children().for_each(|child| self.note_uses(child));
    }

    /// A program writes each register before it reads it, and never writes an argument.
    fn note(&mut self, read: Vec<usize>, written: Range<usize>) {
        let (now, lifetimes) = (self.position, &mut self.pauses.lifetimes);
        for register in written.clone().chain(read) {
            let Home::Local { local, .. } = self.homes.of[register] else { continue };
            match lifetimes.get_mut(&local) {
                Some(life) => life.end = now + 1,
                None if written.contains(&register) => _ = lifetimes.insert(local, now..now + 1),
                None => {}
            }
        }
        self.position += 1;
    }
}
