//! Structs, unions and enums.

use std::sync::Arc;

use super::paths::is_name;
use super::{Context, Parser, Role};
use crate::kernel::c::ast::{
    Declaration, DeclarationKind, Enum, Path, Record, Specifiers, TypeSyntax, Variable,
};
use crate::kernel::c::token::{Checked, Name, fault};

const NAMELESS: &str = "nameless type ";

impl Parser<'_> {
    /// After `struct` or `enum`. A type that has no name is given one that no source can spell.
    /// In C the keyword is part of the name, since `struct point point;` is allowed.
    fn tag(&mut self, keyword: &str) -> Path {
        let span = self.peek().span;
        match is_name(self.peek()) {
            true if self.is_c() => {
                Path::plain(format!("{keyword} {}", self.next().text).into(), span)
            }
            true => Path::plain(self.next().text.clone(), span),
            false => Path::plain(format!("{NAMELESS}{}", self.at.token).into(), span),
        }
    }

    pub(super) fn record(
        &mut self,
        context: Context,
        defined: &mut Vec<Declaration>,
    ) -> Checked<TypeSyntax> {
        let is_union = &*self.next().text == "union";
        let mut attributes = Specifiers::default();
        self.specifiers(&mut attributes)?;
        let start = self.at;
        let path = self.tag(if is_union { "union" } else { "struct" });
        let name = path.last().name.clone();
        let specialises = if self.is("<") { Some(self.template_arguments()?) } else { None };
        self.take("final");
        if !["{", ":", ";"].contains(&self.text()) {
            if self.is_c() && self.at.token > start.token {
                return Ok(TypeSyntax::Named(path));
            }
            self.at = start;
            return Ok(TypeSyntax::Named(self.path()?.0));
        }
        let is_template = std::mem::take(&mut self.is_in_template);
        self.declare(&name, if is_template { Role::TypeTemplate } else { Role::Type }, context);
        let mut bases = Vec::new();
        while self.take(if bases.is_empty() { ":" } else { "," }) {
            while ["public", "private", "protected"].iter().any(|word| self.take(word)) {}
            bases.push(self.type_name()?);
        }
        let members = if self.is(";") { None } else { Some(self.scoped(|it| it.members(&name))?) };
        if self.is("__attribute__") {
            self.specifiers(&mut attributes)?;
        }
        if members.is_some()
            && (self.starts_with_type_keyword() || self.is("template"))
            && !self.is("const")
        {
            return Err(self.missing(";"));
        }
        let record = Record { is_union, alignment: attributes.alignment, bases, members };
        let declaration = self.declared(name, path.span, DeclarationKind::Record(record));
        defined.push(Declaration { specialises, ..declaration });
        Ok(TypeSyntax::Named(path))
    }

    fn members(&mut self, record: &Name) -> Checked<Vec<Declaration>> {
        let Some(&end) = self.closers.get(&self.at.token) else { return Err(self.missing("{")) };
        self.next();
        let mut members = Vec::new();
        while self.at.token < end {
            if ["public", "private", "protected"].iter().any(|word| self.take(word)) {
                self.expect(":")?;
            } else {
                self.declaration_or_skip(Context::Record(record), end, &mut members);
            }
        }
        self.go_to(end + 1);
        Ok(members)
    }

    /// Ends a declaration that names nothing. What it defined is in `found` from `first` on.
    pub(super) fn adopt_nameless_record(
        &mut self,
        ty: TypeSyntax,
        first: usize,
        context: Context,
        found: &mut Vec<Declaration>,
    ) -> Checked {
        let Some(last) = found[first..].last() else {
            return Err(fault(self.peek().span, "this declaration has a type but no name"));
        };
        if matches!((context, &last.kind), (Context::Record(_), DeclarationKind::Record(_)))
            && last.name.starts_with(NAMELESS)
        {
            let variable = Variable { specifiers: Specifiers::default(), ty, initialiser: None };
            found.push(self.declared("".into(), last.span, DeclarationKind::Variable(variable)));
        }
        Ok(())
    }

    pub(super) fn enumeration(
        &mut self,
        context: Context,
        defined: &mut Vec<Declaration>,
    ) -> Checked<TypeSyntax> {
        self.next();
        let is_scoped = self.take("class") || self.take("struct");
        let path = self.tag("enum");
        let name = path.last().name.clone();
        let base = if self.take(":") { Some(self.type_name()?) } else { None };
        if !self.take("{") {
            return Ok(TypeSyntax::Named(path));
        }
        let (mut enumerators, mut spans) = (Vec::new(), Vec::new());
        while !self.take("}") {
            let token = self.name()?;
            let value = if self.take("=") {
                Some(self.with_angles(false, Self::conditional)?)
            } else {
                None
            };
            enumerators.push((token.text.clone(), value));
            spans.push(token.span);
            if !self.is("}") {
                self.expect(",")?;
            }
        }
        let whole = Arc::new(Enum { name: name.clone(), is_scoped, base, enumerators });
        self.declare(&name, Role::Type, context);
        defined.push(self.declared(name, path.span, DeclarationKind::Enum(whole.clone())));
        if !is_scoped {
            for ((name, _), span) in whole.enumerators.iter().zip(spans) {
                self.declare(name, Role::Value, context);
                defined.push(self.declared(
                    name.clone(),
                    span,
                    DeclarationKind::Enumerator(whole.clone()),
                ));
            }
        }
        Ok(TypeSyntax::Named(path))
    }
}
