//! Choosing which function of a C file to run.

use super::ast::{Body, Declaration, DeclarationKind, Function};
use super::token::{Fault, Origin};
use super::unit::Unit;
use crate::kernel::Invalid;
use crate::text::did_you_mean;

impl Unit {
    /// Those with a body, other than `main`.
    pub(super) fn functions(&self) -> impl Iterator<Item = (&Declaration, &Function)> {
        let all = self.parsed.declarations.iter().filter(|it| &*it.name != "main");
        all.filter_map(|it| Some((it, it.function()?)))
            .filter(|(_, function)| !matches!(function.body, Body::Absent))
    }

    /// Those that no function but `main` calls. A `static` one, or a header's, counts only if there
    /// is no other.
    pub(super) fn outermost_functions(&self) -> Vec<&str> {
        let mut called = std::collections::HashSet::new();
        for (declaration, function) in self.functions() {
            let Body::Device(Ok(code)) = &function.body else { continue };
            let pairs = self.preprocessed.tokens[code.tokens.clone()].windows(2);
            let calls = pairs.filter(|it| &*it[1].text == "(" && it[0].text != declaration.name);
            called.extend(calls.map(|it| &*it[0].text));
        }
        // A name goes in once, so that a function which is defined twice is not two to choose from.
        let mut found = Vec::from_iter(self.functions().filter(|it| called.insert(&*it.0.name)));
        let is_public = |(declaration, function): &(&Declaration, &Function)| {
            !function.specifiers.is_static
                && !matches!(declaration.span.origin, Origin::Header { .. })
        };
        if found.iter().any(is_public) {
            found.retain(is_public);
        }
        found.into_iter().map(|(declaration, _)| &*declaration.name).collect()
    }

    /// What could not be read outside any function. Nothing in `main` matters.
    pub(super) fn first_unreadable(&self) -> Option<Box<Fault>> {
        self.named("").find_map(|declaration| match &declaration.kind {
            DeclarationKind::Unreadable(fault, words)
                if !words.iter().any(|it| &**it == "main") =>
            {
                Some(fault.clone())
            }
            _ => None,
        })
    }

    /// The function that was asked for, or else the only outermost one.
    pub(super) fn chosen_function(&self, asked: Option<&str>) -> Result<String, Invalid> {
        let has_body =
            |it: &Declaration| it.function().is_some_and(|it| !matches!(it.body, Body::Absent));
        let outermost = self.outermost_functions();
        match (asked.map(str::trim), &outermost[..]) {
            (Some(name), _) if self.named(name).any(has_body) => return Ok(name.to_owned()),
            (None, [only]) => return Ok((*only).to_owned()),
            _ => {}
        }
        // What a function calls is not known until it can be read.
        for (_, function) in self.functions() {
            if let Body::Device(Err(fault)) = &function.body {
                return Err(self.explain(*fault.clone()));
            }
        }
        let names = self.kernel_names();
        let (message, advice) = match asked {
            _ if names.is_empty() => (
                "this file has no function to run".to_owned(),
                "hwtutor passes over `main`, and calls a function such as `float total(float* v, \
                 int n) { ... }` itself."
                    .to_owned(),
            ),
            Some(name) => (format!("no function is called `{name}`"), did_you_mean(name, names)),
            None => {
                let choices = if outermost.is_empty() { names } else { outermost };
                (
                    "there are several functions, and none is chosen".to_owned(),
                    format!("Name the one to run: {}.", choices.join(", ")),
                )
            }
        };
        Err(Invalid::new(message, None).with_advice(Some(advice)))
    }
}
