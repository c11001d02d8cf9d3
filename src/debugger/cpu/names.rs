//! Bytes of memory, as the source would name them.

use std::ops::Range;

use crate::kernel::LayoutShape;
use crate::sim::cpu::{LINE_BYTES, Record};

/// Such as `v[16..31]`, for everything in one cache line.
pub fn of_line(record: &Record, line: u32) -> String {
    let start = u64::from(line) * LINE_BYTES;
    of_bytes(record, start..start + LINE_BYTES)
}

/// Such as `v[3]`, `m[2][4..7]` or `bodies[5].x`. The addresses lie within one array's lines.
pub fn of_bytes(record: &Record, addresses: Range<u64>) -> String {
    let Some(array) = record.array_of((addresses.start / LINE_BYTES) as u32) else {
        return "?".to_owned();
    };
    let (mut name, mut layout) = (array.name.clone(), array.layout.as_ref());
    let mut first = addresses.start - array.start;
    let mut last = (addresses.end - array.start).min(array.bytes) - 1;
    while let Some(whole) = layout.take() {
        let mut inner_start = 0;
        match &whole.shape {
            LayoutShape::Scalar(_) => {}
            LayoutShape::Repeat { item, stride, .. } => {
                let (from, to) = (first / stride.max(&1), last / stride.max(&1));
                if from < to {
                    return format!("{name}[{from}..{to}]");
                }
                name += &format!("[{from}]");
                (layout, inner_start) = (Some(item), from * stride);
            }
            LayoutShape::Members(members) => {
                let holder = |byte: u64| members.iter().rposition(|it| it.offset <= byte);
                if let Some(index) = holder(first).filter(|index| holder(last) == Some(*index)) {
                    name += &format!(".{}", members[index].name);
                    (layout, inner_start) = (Some(&members[index].layout), members[index].offset);
                }
            }
        }
        (first, last) = (first - inner_start, last - inner_start);
    }
    name
}
