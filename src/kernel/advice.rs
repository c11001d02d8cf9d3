//! naga's complaints, put into words that a Python programmer can act on.

use std::ops::Range;

pub(super) struct Complaint {
    pub message: String,
    /// The first is where the fault is.
    pub labels: Vec<(Range<usize>, String)>,
    pub advice: Option<String>,
}

pub(super) fn reword(source: &str, mut complaint: Complaint) -> Complaint {
    complaint.labels.retain(|(span, _)| span.start <= source.len());
    complaint
}
