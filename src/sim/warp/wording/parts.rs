//! What the wording of every kind of finding is built from.

use crate::kernel::program::{Region, Selector, Site};
use crate::kernel::{Language, Layout, LayoutShape};
use crate::sim::warp::limits::MOST_FINDINGS_OF_A_KIND;
use crate::sim::warp::{Finding, FindingKind, Thread};

/// Whether a fault on these lines is worth adding to `known`.
pub fn is_new(
    known: &[Finding],
    kind: FindingKind,
    lines: &[usize],
    variable: Option<&str>,
) -> bool {
    let alike = || known.iter().filter(|finding| finding.kind == kind);
    // Races come in pairs of lines, so a few lines would use up the limit and hide the rest.
    let is_on_a_new_line = || lines.iter().any(|line| alike().all(|it| !it.lines.contains(line)));
    let has_room = match alike().count() / MOST_FINDINGS_OF_A_KIND {
        0 => true,
        1 => kind == FindingKind::Race && is_on_a_new_line(),
        _ => false,
    };
    has_room
        && !alike().any(|finding| {
            finding.variable.as_deref().unwrap_or_default() == variable.unwrap_or_default()
                && lines.iter().all(|line| finding.lines.contains(line))
                && finding.lines.iter().all(|line| lines.contains(line))
        })
}

pub fn finding(kind: FindingKind, lines: &[usize], threads: &[Thread], message: String) -> Finding {
    let mut lines = lines.to_vec();
    lines.sort_unstable();
    lines.dedup();
    Finding { kind, lines, message, variable: None, index: None, threads: threads.to_vec() }
}

/// Such as "5 of block 2", to follow the word "thread".
pub fn number(language: Language, thread: Thread) -> String {
    format!("{} of {} {}", thread.local, language.group(), thread.group)
}

pub fn verb(language: Language, site: &Site) -> &'static str {
    match (site.is_write, language) {
        (true, Language::Cuda | Language::C) if site.is_atomic => "updates",
        (true, _) => "writes",
        (false, _) => "reads",
    }
}

/// Who a finding is about.
#[derive(Clone, Copy)]
pub struct Actor {
    pub language: Language,
    pub thread: Thread,
    /// The launch has one workgroup, or one core.
    pub is_alone: bool,
}

impl Actor {
    /// To start a sentence.
    pub fn subject(self) -> String {
        match self.language {
            Language::C if self.is_alone => "The function".to_owned(),
            Language::C => format!("Core {}", self.thread.group),
            language => format!("Thread {}", number(language, self.thread)),
        }
    }
}

/// One thread's access.
pub struct Accessed<'a> {
    pub language: Language,
    pub thread: Thread,
    pub is_alone: bool,
    pub site: &'a Site,
    /// A thread's own variable has neither of these.
    pub region: Option<&'a Region>,
    pub layout: Option<&'a Layout>,
}

impl Accessed<'_> {
    /// Such as "Thread 5 of block 2 reads".
    pub fn opening(&self) -> String {
        let Accessed { language, thread, is_alone, site, .. } = *self;
        format!("{} {}", Actor { language, thread, is_alone }.subject(), verb(language, site))
    }

    /// The variable, for a sentence.
    pub fn name(&self) -> String {
        match self.site.variable.as_str() {
            "" => "an array".to_owned(),
            name => format!("`{name}`"),
        }
    }

    pub fn finding(&self, kind: FindingKind, index: Option<i64>, message: String) -> Finding {
        let variable = Some(self.site.variable.clone()).filter(|name| !name.is_empty());
        let lines = [self.site.line, self.site.statement_line];
        Finding { variable, index, ..finding(kind, &lines, &[self.thread], message) }
    }

    /// The place as the source would spell it, such as `points[3].speed`, and its first index.
    /// `byte` is one that was touched, and `value_of` reads a register of the thread.
    pub fn spell(&self, byte: u32, value_of: impl Fn(usize) -> u32) -> (String, Option<i64>) {
        let path = match self.layout {
            // A pointer may have been cast, so only the declaration says what is there.
            Some(layout) if self.language.is_c_family() => &path_to(layout, byte.into()),
            _ => &self.site.path,
        };
        spell(&self.site.variable, path, value_of)
    }
}

/// A place as the source would spell it, and its first index.
pub fn spell(
    variable: &str,
    path: &[Selector],
    value_of: impl Fn(usize) -> u32,
) -> (String, Option<i64>) {
    let (mut place, mut first) = (variable.to_owned(), None);
    for selector in path {
        let index = match *selector {
            Selector::Member(ref name) => {
                place += &format!(".{name}");
                continue;
            }
            Selector::Element(index) => index,
            Selector::Computed(register) => value_of(register),
            Selector::Pointer(register, bytes) => value_of(register) / bytes.max(1),
        };
        place += &format!("[{index}]");
        first.get_or_insert(index.into());
    }
    (place, first)
}

/// The way to the scalar that holds `byte`.
pub fn path_to(mut layout: &Layout, mut byte: u64) -> Vec<Selector> {
    let mut path = Vec::new();
    loop {
        match &layout.shape {
            LayoutShape::Scalar(_) => return path,
            LayoutShape::Repeat { item, stride, .. } => {
                let stride = (*stride).max(1);
                path.push(Selector::Element((byte / stride) as u32));
                (layout, byte) = (item, byte % stride);
            }
            LayoutShape::Members(members) => {
                let Some(member) = members.iter().rfind(|it| it.offset <= byte) else {
                    return path;
                };
                path.push(Selector::Member(member.name.clone()));
                (layout, byte) = (&member.layout, byte - member.offset);
            }
        }
    }
}
