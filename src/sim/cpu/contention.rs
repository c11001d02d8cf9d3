//! Writes that would pull a cache line away from another core.
//!
//! The cores run one after another, so this takes the worst way in which they could overlap. A core
//! has to fetch a line back only if another has used it since, so its writes to a line count up to
//! the number of accesses that all the other cores make to that line.

#[derive(Clone, Copy, Default)]
struct LineUse {
    by_all: u32,
    by_latest: u32,
    latest_core: u32,
    /// That core's newest entry in `writes`, counted from 1.
    newest_entry: u32,
}

/// One instruction's writes to one line, on one core.
struct Writes {
    line: u32,
    core: u32,
    instruction: u32,
    count: u32,
    /// All that core's accesses to the line.
    accesses: u32,
    /// As `newest_entry`.
    older_entry: u32,
}

pub struct Contention {
    lines: Vec<LineUse>,
    writes: Vec<Writes>,
    /// Counted from 1.
    core: u32,
}

impl Contention {
    pub fn new(lines: u32) -> Contention {
        Contention { lines: vec![LineUse::default(); lines as usize], writes: Vec::new(), core: 1 }
    }

    pub fn note(&mut self, line: u32, instruction: usize, is_write: bool) {
        let (used, core, instruction) =
            (&mut self.lines[line as usize], self.core, instruction as u32);
        if used.latest_core != core {
            *used = LineUse { by_all: used.by_all, latest_core: core, ..LineUse::default() };
        }
        used.by_all += 1;
        used.by_latest += 1;
        if !is_write {
            return;
        }
        let mut entry = used.newest_entry;
        while entry != 0 {
            let writes = &mut self.writes[entry as usize - 1];
            if writes.instruction == instruction {
                writes.count += 1;
                return;
            }
            entry = writes.older_entry;
        }
        let older_entry = used.newest_entry;
        self.writes.push(Writes { line, core, instruction, count: 1, accesses: 0, older_entry });
        used.newest_entry = self.writes.len() as u32;
    }

    pub fn end_core(&mut self) {
        for writes in self.writes.iter_mut().rev().take_while(|it| it.core == self.core) {
            writes.accesses = self.lines[writes.line as usize].by_latest;
        }
        self.core += 1;
    }

    /// Calls `charge` with an instruction and some of its contended writes.
    pub fn settle(mut self, mut charge: impl FnMut(usize, u64)) {
        self.writes.sort_by_key(|it| (it.core, it.line));
        for alike in self.writes.chunk_by(|a, b| (a.core, a.line) == (b.core, b.line)) {
            let mut rivals = self.lines[alike[0].line as usize].by_all - alike[0].accesses;
            for writes in alike {
                let contended = writes.count.min(rivals);
                rivals -= contended;
                charge(writes.instruction as usize, contended.into());
            }
        }
    }
}
