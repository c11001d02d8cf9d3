//! Spans put back together as a tree, with its critical path.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::Span;

/// Never empty. Each span comes before its children, and siblings come in order of starting.
#[derive(Clone, Debug)]
pub struct Trace {
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub span: Span,
    pub depth: usize,
    /// Whether the trace would have ended sooner, had this span been quicker.
    pub critical: bool,
    /// The part of its time that it was not waiting for a child.
    pub own_ms: f64,
}

impl Trace {
    /// A span that was sent twice counts once. One whose parent is missing stands at the top level.
    pub fn assemble(mut spans: Vec<Span>) -> Option<Trace> {
        let mut ids = HashSet::new();
        spans.retain(|span| ids.insert(span.span_id.clone()));
        spans.sort_by_key(|span| span.start_ns);
        let mut children = HashMap::<Option<&String>, Vec<&Span>>::new();
        for span in &spans {
            let parent = span.parent_id.as_ref().filter(|id| ids.contains(*id));
            children.entry(parent).or_default().push(span);
        }
        // Spans that are their own ancestors have no top, so they wait at the bottom of the stack.
        let mut stack: Vec<_> = spans.iter().rev().map(|span| (span, 0, false)).collect();
        push_family(&mut stack, &children.remove(&None).unwrap_or_default(), 0, true);
        let (mut rows, mut placed) = (Vec::new(), HashSet::new());
        while let Some((span, depth, critical)) = stack.pop() {
            if placed.insert(&span.span_id) {
                let family = children.remove(&Some(&span.span_id)).unwrap_or_default();
                push_family(&mut stack, &family, depth + 1, critical);
                let own_ms = own_ns(span, &family) as f64 / 1e6;
                rows.push(Row { span: span.clone(), depth, critical, own_ms });
            }
        }
        (!rows.is_empty()).then_some(Trace { rows })
    }

    pub fn root(&self) -> &Span {
        &self.rows[0].span
    }

    pub fn start_ns(&self) -> u64 {
        self.rows.iter().map(|row| row.span.start_ns).min().unwrap_or_default()
    }

    pub fn end_ns(&self) -> u64 {
        self.rows.iter().map(|row| row.span.end_ns).max().unwrap_or_default()
    }

    pub fn ms(&self) -> f64 {
        (self.end_ns() - self.start_ns()) as f64 / 1e6
    }

    /// The span on the critical path that spent most time on work of its own.
    pub fn bottleneck(&self) -> &Row {
        let path = self.rows.iter().filter(|row| row.critical);
        path.max_by(|a, b| a.own_ms.total_cmp(&b.own_ms)).unwrap_or(&self.rows[0])
    }
}

/// A parent waited for the child that ended last, and before that for whichever ended last before
/// that one began, and so on back.
fn push_family<'a>(
    stack: &mut Vec<(&'a Span, usize, bool)>,
    family: &[&'a Span],
    depth: usize,
    is_parent_critical: bool,
) {
    let mut latest_first = family.to_vec();
    latest_first.sort_by_key(|span| Reverse(span.end_ns));
    let (mut awaited, mut until) = (HashSet::new(), u64::MAX);
    for span in latest_first {
        if is_parent_critical && span.end_ns <= until {
            awaited.insert(&span.span_id);
            until = span.start_ns;
        }
    }
    stack.extend(family.iter().rev().map(|span| (*span, depth, awaited.contains(&span.span_id))));
}

/// `family` is in order of starting.
fn own_ns(parent: &Span, family: &[&Span]) -> u64 {
    let (mut own, mut reached) = (0, parent.start_ns);
    for child in family {
        own += child.start_ns.min(parent.end_ns).saturating_sub(reached);
        reached = reached.max(child.end_ns);
    }
    own + parent.end_ns.saturating_sub(reached)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn span(id: &str, parent: &str, start_ms: u64, end_ms: u64) -> Span {
        Span {
            span_id: id.to_owned(),
            parent_id: Some(parent.to_owned()),
            start_ns: start_ms * 1_000_000,
            end_ns: end_ms * 1_000_000,
            ..Span::default()
        }
    }

    #[test]
    fn the_critical_path_follows_what_was_waited_for_and_not_what_was_longest() {
        let trace = Trace::assemble(vec![
            span("long", "root", 10, 70),
            span("under long", "long", 11, 69),
            span("query", "late", 45, 85),
            span("late", "root", 40, 90),
            span("check", "root", 1, 9),
            span("root", "", 0, 100),
        ])
        .unwrap();
        let rows: Vec<_> = (trace.rows.iter())
            .map(|row| (row.span.span_id.as_str(), row.depth, row.critical, row.own_ms))
            .collect();
        let expected = [
            ("root", 0, true, 12.0),
            ("check", 1, true, 8.0),
            ("long", 1, false, 2.0),
            ("under long", 2, false, 58.0),
            ("late", 1, true, 10.0),
            ("query", 2, true, 40.0),
        ];
        assert_eq!(rows, expected);
        assert_eq!(trace.bottleneck().span.span_id, "query");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]
        #[test]
        fn repeats_orphans_and_cycles_lose_no_span(
            spans in prop::collection::vec((0..9u8, 0..11u8, 0..20u64, 0..20u64), 1..14),
        ) {
            let ids: HashSet<u8> = spans.iter().map(|it| it.0).collect();
            let spans = spans.iter().map(|&(id, parent, start, length)| {
                span(&id.to_string(), &parent.to_string(), start, start + length)
            });
            let trace = Trace::assemble(spans.collect()).unwrap();
            prop_assert_eq!(trace.rows.len(), ids.len());
            prop_assert!(trace.rows.iter().all(|row| row.own_ms <= row.span.ms()));
        }
    }
}
