//! C's lists that say where their values go, in any order: `{.y = 1, .at[2].x = 3}`.

use super::Lowering;
use super::initialisers::{Items, Parts};
use super::types::{Kind, Type};
use crate::kernel::c::ast::Designator;
use crate::kernel::c::token::{Checked, Name, Span, fault};

impl<'a> Lowering<'a> {
    /// The way to an item's place, such as `at.2.x`, if the source gives one.
    pub(super) fn designation(&mut self, designators: &'a [Designator]) -> Checked<Option<Name>> {
        let mut steps = Vec::new();
        for designator in designators {
            steps.push(match designator {
                Designator::Member(name) => name.to_string(),
                Designator::Element(index) => {
                    self.constant_integer(index, "this index")?.to_string()
                }
            });
        }
        Ok((!steps.is_empty()).then(|| steps.join(".").into()))
    }

    /// Takes all of `items`. Gives how many elements or members of `ty` they reach.
    pub(super) fn add_designated(
        &mut self,
        ty: &Type,
        items: &mut Items,
        parts: &mut Parts,
    ) -> Checked<u32> {
        let mut reach = 0;
        while let Some((way, first)) = items.pop_front() {
            let (span, mut run) = (first.span, Items::from([(None, first)]));
            run.extend(std::iter::from_fn(|| items.pop_front_if(|it| it.0.is_none())));
            // The parts that hold the next place, outermost first, each with its place in the last.
            let (mut way_in, mut part) = (Vec::new(), (ty.clone(), 0));
            for step in way.as_deref().unwrap_or("").split('.') {
                let index = self.place_among_parts(&part.0, step, span)?;
                let inner = self.part_at(&part, index, span)?;
                way_in.push((part, index));
                part = inner.ok_or_else(|| fault(span, "this index is outside the array"))?;
            }
            // Each value with no designator goes in the place after the last.
            while let Some((_, next)) = run.front() {
                let span = next.span;
                let Some((whole, index)) = way_in.last().cloned() else {
                    let message =
                        format!("this is one value more than a `{}` holds", self.spell(ty));
                    return Err(fault(span, message));
                };
                match self.part_at(&whole, index, span)? {
                    Some((ty, offset)) => {
                        reach = reach.max(way_in[0].1 + 1);
                        self.add_part(&ty, offset, &mut run, parts, span)?;
                    }
                    None => _ = way_in.pop(),
                }
                if let Some((_, index)) = way_in.last_mut() {
                    *index += 1;
                }
            }
        }
        Ok(reach)
    }

    /// An empty `step` means the first.
    fn place_among_parts(&mut self, ty: &Type, step: &str, span: Span) -> Checked<u32> {
        let found = match ty.kind {
            _ if step.is_empty() => Some(0),
            Kind::Array(..) => step.parse().ok(),
            Kind::Record(record) => self
                .layout(record)?
                .fields
                .iter()
                .position(|it| *it.name == *step)
                .map(|it| it as u32),
            _ => None,
        };
        found.ok_or_else(|| fault(span, format!("`{}` has no part `{step}`", self.spell(ty))))
    }

    /// The type and offset of one element or member, if there are so many.
    fn part_at(
        &mut self,
        (ty, offset): &(Type, u32),
        index: u32,
        span: Span,
    ) -> Checked<Option<(Type, u32)>> {
        Ok(match &ty.kind {
            Kind::Array(element, length) if length.is_none_or(|length| index < length) => {
                let stride = self.size_of(element)?;
                self.check_room(
                    u64::from(*offset) + (u64::from(index) + 1) * u64::from(stride),
                    span,
                )?;
                Some((Type::clone(element), offset + index * stride))
            }
            Kind::Record(record) => {
                let layout = self.layout(*record)?;
                layout.fields.get(index as usize).map(|it| (it.ty.clone(), offset + it.offset))
            }
            _ => None,
        })
    }
}
