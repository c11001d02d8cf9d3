//! Finding what a name means.

use std::rc::Rc;

use super::Lowering;
use super::scope::{Declared, Meaning, Overloads, Scope};
use super::types::{Kind, Type};
use super::values::Place;
use crate::kernel::Language;
use crate::kernel::c::ast::{Body, Declaration, DeclarationKind, Part, Path, Record, TypeSyntax};
use crate::kernel::c::library;
use crate::kernel::c::token::{Checked, Origin, Span, fault};
use crate::kernel::program::ScalarType;

/// What stands before `::`.
enum Qualifier {
    Nothing,
    Namespace(String),
    Type(Type),
}

impl<'a> Lowering<'a> {
    pub(super) fn meaning(&mut self, path: &'a Path) -> Checked<Meaning<'a>> {
        match self.find_path(path)? {
            Some(meaning) => Ok(meaning),
            None => Err(self.unknown_name(path)),
        }
    }

    pub(super) fn find_path(&mut self, path: &'a Path) -> Checked<Option<Meaning<'a>>> {
        let mut qualifier =
            if path.is_global { Qualifier::Namespace(String::new()) } else { Qualifier::Nothing };
        for part in &path.parts[..path.parts.len() - 1] {
            let outer = match &qualifier {
                Qualifier::Namespace(outer) if !outer.is_empty() => format!("{outer}::"),
                _ => String::new(),
            };
            qualifier = match self.find_part(&qualifier, part)? {
                Some(Meaning::Type(ty)) => Qualifier::Type(ty),
                _ => Qualifier::Namespace(self.unaliased(&format!("{outer}{}", part.name))),
            };
        }
        self.find_part(&qualifier, path.last())
    }

    fn find_part(&mut self, qualifier: &Qualifier, part: &'a Part) -> Checked<Option<Meaning<'a>>> {
        let found = match qualifier {
            Qualifier::Nothing => self.find(part)?,
            Qualifier::Namespace(namespace) => {
                let here = self.scope.namespace.clone();
                let distance = |it: &Declaration| {
                    let outer = it.namespace.strip_suffix(namespace.as_str());
                    let outer = outer.filter(|_| is_namespace(&it.namespace, namespace));
                    outer.map(|outer| {
                        distance_out(&here, outer.trim_end_matches(':')).unwrap_or(usize::MAX)
                    })
                };
                match self.find_outer(part, distance)? {
                    // C's library is in `std` too.
                    None if namespace == "std" => {
                        self.find_outer(part, |it| distance_out("", &it.namespace))?
                    }
                    found => found,
                }
            }
            Qualifier::Type(Type { kind: Kind::Record(record), .. }) => {
                let this = self.scope.this.clone();
                self.find_member(*record, &part.name, this.as_ref(), part.span)?
            }
            Qualifier::Type(Type { kind: Kind::Enum(index, _), .. }) => {
                let mut all = self.enums[*index].enumerators.iter();
                all.find(|it| it.0 == part.name).map(|it| Meaning::Value(it.1.clone()))
            }
            Qualifier::Type(_) => None,
        };
        found.map(|meaning| self.with_template_arguments(meaning, part)).transpose()
    }

    fn find(&mut self, part: &Part) -> Checked<Option<Meaning<'a>>> {
        if let Some(meaning) = self.find_inner(part)? {
            return Ok(Some(meaning));
        }
        let (here, mut used) = (self.scope.namespace.clone(), Vec::new());
        for using in self.unit.parsed.usings.iter().filter(|_| !self.scope.is_library) {
            let reaches =
                using.reach.contains(&part.span.start) || part.span.origin == Origin::Library;
            if reaches && using.name.as_ref().is_none_or(|name| *name == part.name) {
                used.push(self.unaliased(&using.namespace));
            }
        }
        self.spend(self.unit.parsed.usings.len() / 16)?;
        self.find_outer(part, |it| {
            let is_used = || used.iter().any(|used| is_namespace(&it.namespace, used));
            distance_out(&here, &it.namespace).or_else(|| is_used().then_some(here.len()))
        })
    }

    /// In the blocks, templates and structs around this point.
    pub(super) fn find_inner(&mut self, part: &Part) -> Checked<Option<Meaning<'a>>> {
        let innermost = self.scope.clone();
        for scope in innermost.outwards() {
            if let Some(meaning) = scope.own(&part.name) {
                return Ok(Some(meaning));
            }
            let Some(record) = scope.record else { continue };
            if part.arguments.is_none() && self.records[record].primary.name == part.name {
                return Ok(Some(Meaning::Type(Kind::Record(record).into())));
            }
            if let Some(meaning) =
                self.find_member(record, &part.name, innermost.this.as_ref(), part.span)?
            {
                return Ok(Some(meaning));
            }
        }
        Ok(None)
    }

    /// Those of this name in any namespace. The source's come before the library's.
    pub(super) fn outer_declarations(
        &mut self,
        name: &str,
        is_wanted: impl Fn(&Declaration) -> bool,
    ) -> Vec<Declared<'a>> {
        let mut found = Vec::new();
        let unit = self.unit;
        for declaration in unit.named(name).chain(library::named(unit.language(), name)) {
            if is_wanted(declaration) {
                found.push(self.declared_outside(declaration));
            }
        }
        self.steps += found.len() / 8;
        found
    }

    pub(super) fn declared_outside(&mut self, declaration: &'a Declaration) -> Declared<'a> {
        let (namespace, is_library) =
            (declaration.namespace.clone(), declaration.span.origin == Origin::Library);
        let scope = self.tables.namespaces.entry((namespace.clone(), is_library));
        let scope =
            scope.or_insert_with(|| Rc::new(Scope::outermost(namespace, is_library))).clone();
        Declared { declaration, scope }
    }

    /// Only the nearest namespace that has the name counts. `distance` is `None` out of sight.
    fn find_outer(
        &mut self,
        part: &Part,
        distance: impl Fn(&Declaration) -> Option<usize>,
    ) -> Checked<Option<Meaning<'a>>> {
        let is_library = self.scope.is_library;
        let mut found = self.outer_declarations(&part.name, |it| {
            distance(it).is_some()
                && it.owner.is_none()
                && (!is_library || it.span.origin == Origin::Library)
        });
        // `struct A` announces the name wherever it stands, so a struct is never too late.
        let is_late = |it: &Declared| {
            !matches!(it.declaration.kind, DeclarationKind::Record(_))
                && self.is_too_late(it.declaration.span, part.span)
        };
        if let Some(first) = found.first().filter(|_| found.iter().all(is_late)) {
            let error = fault(part.span, format!("`{}` is used before it is declared", part.name));
            return Err(error
                .also(first.declaration.span, "declared here")
                .advise("C reads from the top. Move the declaration above its use."));
        }
        found.retain(|it| it.declaration.function().is_some() || !is_late(it));
        let nearest = found.iter().filter_map(|it| distance(it.declaration)).min();
        found.retain(|it| distance(it.declaration) == nearest);
        if self.is_c() && !is_library {
            keep_what_c_calls(&mut found, &part.name);
        }
        self.meaning_of_all(found, None)
    }

    /// A template may use what comes later, through its arguments.
    fn is_too_late(&self, declaration: Span, usage: Span) -> bool {
        let is_in_template = self.calls.last().is_some_and(|it| !it.instance.fillings.is_empty());
        let is_in_main = |span: Span| matches!(span.origin, Origin::Main | Origin::Macro);
        !is_in_template
            && is_in_main(declaration)
            && is_in_main(usage)
            && declaration.start >= usage.end
    }

    /// What some declarations of one name come to.
    pub(super) fn meaning_of_all(
        &mut self,
        mut found: Vec<Declared<'a>>,
        object: Option<&Place>,
    ) -> Checked<Option<Meaning<'a>>> {
        let Some(first) = found.first().cloned() else { return Ok(None) };
        if first.declaration.function().is_some() {
            found.retain(|it| it.declaration.function().is_some());
            return Ok(Some(Meaning::Overloads(Overloads {
                object: object.cloned(),
                ..Overloads::of(found)
            })));
        }
        found.retain(|it| {
            it.declaration.specialises.is_none() && it.scope.is_library == first.scope.is_library
        });
        // A definition says more than `struct A;`, `extern int a;` or `typedef struct A A;`.
        let says_least = |it: &&Declared| match &it.declaration.kind {
            DeclarationKind::Record(Record { members: None, .. }) => 1,
            DeclarationKind::Variable(variable) if variable.specifiers.is_extern => 1,
            DeclarationKind::Alias(_) => 2,
            _ => 0,
        };
        let chosen = found.iter().min_by_key(says_least).unwrap_or(&first);
        self.meaning_of(chosen).map(Some)
    }

    fn unaliased(&self, namespace: &str) -> String {
        let mut aliases = self.unit.parsed.namespace_aliases.iter();
        let (first, rest) = namespace.split_at(namespace.find("::").unwrap_or(namespace.len()));
        let whole = match aliases.find(|(alias, _)| **alias == *first) {
            Some((_, target)) => format!("{target}{rest}"),
            None => namespace.to_owned(),
        };
        whole.replacen("cuda::std", "std", 1)
    }
}

/// C has no overloads. A function of the source hides the library's, a prototype announces the
/// library's, and `sqrt` works in `double` whatever it is given.
fn keep_what_c_calls(found: &mut Vec<Declared>, name: &str) {
    let is_own_body = |it: &Declared| {
        !it.scope.is_library
            && it.declaration.function().is_none_or(|it| !matches!(it.body, Body::Absent))
    };
    if found.iter().any(is_own_body) {
        found.retain(|it| !it.scope.is_library);
    } else if found.iter().any(|it| it.scope.is_library) {
        let has_a_float_twin = library::named(Language::C, &format!("{name}f")).next().is_some();
        let takes_a_float = |it: &Declared| {
            let first = it.declaration.function().and_then(|it| it.parameters.first());
            first.is_some_and(|it| matches!(it.ty, TypeSyntax::Scalar(ScalarType::F32)))
        };
        found.retain(|it| it.scope.is_library && !(has_a_float_twin && takes_a_float(it)));
    }
}

/// How much of `here` lies inside `outer`, if it is that namespace or is in it.
fn distance_out(here: &str, outer: &str) -> Option<usize> {
    let rest = here.strip_prefix(outer)?;
    (outer.is_empty() || rest.is_empty() || rest.starts_with("::")).then_some(rest.len())
}

/// Whether `written` names the namespace `actual`, perhaps from inside an outer one.
pub(super) fn is_namespace(actual: &str, written: &str) -> bool {
    actual
        .strip_suffix(written)
        .is_some_and(|outer| outer.is_empty() || (outer.ends_with("::") && !written.is_empty()))
}
