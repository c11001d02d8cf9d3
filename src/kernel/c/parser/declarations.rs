//! Namespaces, and declarations wherever they stand.

use super::paths::is_name;
use super::{Context, Parser, Role};
use crate::kernel::c::ast::{
    CONSTRUCTOR, CONVERSION, DESTRUCTOR, Declaration, DeclarationKind, Initialiser, Path,
    Specifiers, TypeSyntax, Using, Variable,
};
use crate::kernel::c::literals;
use crate::kernel::c::token::{Checked, Kind, Name, Span, fault};

impl Parser<'_> {
    /// Reads up to the token at `end`.
    pub(super) fn namespace_body(&mut self, end: usize) -> Checked {
        while self.at.token < end {
            if self.is("inline") && &*self.ahead(1).text == "namespace" {
                self.next();
                self.add_using(self.ahead(1).text.to_string(), None, Context::Namespace);
            }
            if self.is("extern") && self.ahead(1).kind == Kind::Text {
                self.go_to(self.at.token + 2);
            }
            if let Some(&closer) =
                self.closers.get(&self.at.token).filter(|_| self.previous().kind == Kind::Text)
            {
                self.next();
                self.nested(|parser| parser.namespace_body(closer))?;
                self.next();
            } else if self.is("namespace") && &*self.ahead(2).text != "=" {
                self.nested(Self::namespace)?;
            } else {
                self.refuse_statement_outside()?;
                if &*self.peek().text != "main" {
                    self.refuse_python_opening(true)?;
                }
                let mut found = Vec::new();
                self.declaration_or_skip(Context::Namespace, end, &mut found);
                self.parsed.declarations.append(&mut found);
            }
        }
        Ok(())
    }

    fn namespace(&mut self) -> Checked {
        self.next();
        let outer = self.namespace.clone();
        if !self.is("{") {
            let name = spelt(&self.path()?.0);
            self.namespace =
                if outer.is_empty() { name } else { format!("{outer}::{name}") }.into();
        }
        let Some(&closer) = self.closers.get(&self.at.token) else { return Err(self.missing("{")) };
        self.next();
        self.namespace_body(closer)?;
        self.next();
        self.namespace = outer;
        Ok(())
    }

    /// Goes no further than the token at `end`.
    pub(super) fn declaration_or_skip(
        &mut self,
        context: Context,
        end: usize,
        found: &mut Vec<Declaration>,
    ) {
        let (start, before) = (self.at.token, found.len());
        let Err(error) = self.nested(|parser| parser.declaration(context, found)) else { return };
        found.truncate(before);
        let mut at = start;
        while at < end {
            let closer = self.closers.get(&at).copied();
            at = closer.unwrap_or(at) + 1;
            if closer.is_some() || &*self.tokens[at - 1].text == ";" {
                break;
            }
        }
        self.go_to(at.min(end));
        let words =
            self.tokens[start..self.at.token].iter().filter(|token| token.kind == Kind::Word);
        let kind = DeclarationKind::Unreadable(error, words.map(|it| it.text.clone()).collect());
        found.push(self.declared("".into(), self.tokens[start].span, kind));
    }

    pub(super) fn declared(&self, name: Name, span: Span, kind: DeclarationKind) -> Declaration {
        let namespace = self.namespace.clone();
        Declaration { name, span, namespace, owner: None, template: None, specialises: None, kind }
    }

    pub(super) fn declaration(
        &mut self,
        context: Context,
        found: &mut Vec<Declaration>,
    ) -> Checked {
        match self.text() {
            ";" => self.expect(";"),
            "template" => self.template(context, found),
            "using" => self.using(context, found),
            "namespace" => {
                self.next();
                let name = self.name()?.text.clone();
                self.expect("=")?;
                let target = spelt(&self.path()?.0);
                self.parsed.namespace_aliases.push((name, target));
                self.expect(";")
            }
            "static_assert" => self.static_assert(found),
            _ => self.typed_declaration(context, found),
        }
    }

    fn template(&mut self, context: Context, found: &mut Vec<Declaration>) -> Checked {
        self.next();
        if !self.is("<") {
            // An explicit instantiation, which says nothing new.
            return self.declaration(Context::Block, &mut Vec::new());
        }
        let before = found.len();
        let parameters = self.scoped(|parser| {
            let parameters = parser.template_parameters()?;
            parser.is_in_template = true;
            let outcome = parser.declaration(context, found);
            parser.is_in_template = false;
            outcome.map(|()| parameters)
        })?;
        if let Some(declaration) = found[before..].last_mut() {
            declaration.template = Some(parameters);
            let role = match declaration.kind {
                DeclarationKind::Record(_) | DeclarationKind::Alias(_) => Role::TypeTemplate,
                _ => Role::Template,
            };
            self.declare(&declaration.name.clone(), role, context);
        }
        Ok(())
    }

    fn using(&mut self, context: Context, found: &mut Vec<Declaration>) -> Checked {
        self.next();
        if self.take("namespace") {
            let namespace = spelt(&self.path()?.0);
            self.add_using(namespace, None, context);
        } else if &*self.ahead(1).text == "=" {
            let name = self.name()?;
            self.next();
            let kind = DeclarationKind::Alias(self.type_name()?);
            self.declare(&name.text, Role::Type, context);
            found.push(self.declared(name.text.clone(), name.span, kind));
        } else {
            let mut path = self.path()?.0;
            let name = path.parts.pop().map(|part| part.name);
            self.add_using(spelt(&path), name, context);
        }
        self.expect(";")
    }

    /// One in a block ends with it. Any other lasts, since a namespace can be opened again.
    fn add_using(&mut self, namespace: String, name: Option<Name>, context: Context) {
        let here = self.at.token;
        let around =
            self.closers.iter().filter(|&(opener, closer)| (*opener..*closer).contains(&here));
        let closer = around.map(|(_, closer)| *closer).min().filter(|_| context == Context::Block);
        let reach = self.peek().span.start..=closer.map_or(u32::MAX, |it| self.tokens[it].span.end);
        self.parsed.usings.push(Using { namespace, name, reach });
    }

    fn static_assert(&mut self, found: &mut Vec<Declaration>) -> Checked {
        let span = self.next().span;
        self.expect("(")?;
        let test = self.assignment()?;
        let mut message = Vec::new();
        if self.take(",") {
            while self.peek().kind == Kind::Text {
                message.extend(literals::text(self.next())?);
            }
        }
        self.expect(")")?;
        let kind = DeclarationKind::StaticAssert(test, String::from_utf8_lossy(&message).into());
        found.push(self.declared("".into(), span, kind));
        self.expect(";")
    }

    fn typed_declaration(&mut self, context: Context, found: &mut Vec<Declaration>) -> Checked {
        let (start, mut specifiers) = (self.at, Specifiers::default());
        self.specifiers(&mut specifiers)?;
        self.refuse_unknown_specifier()?;
        if let Some(special) = self.function_without_result(specifiers, context)? {
            found.push(special);
            return Ok(());
        }
        self.at = start;
        let (before, mut specifiers) = (found.len(), Specifiers::default());
        let base = self.base_type(&mut specifiers, context, found)?;
        if self.is(";") {
            self.adopt_nameless_record(base.without_volatile().clone(), before, context, found)?;
            return self.expect(";");
        }
        loop {
            let declaration = self.named_declaration(&base, specifiers.clone(), context)?;
            let is_function = declaration.function().is_some();
            found.push(declaration);
            if is_function {
                return Ok(());
            }
            if !self.take(",") {
                return self.expect(";");
            }
        }
    }

    /// A constructor, a destructor or a conversion, if one is here.
    fn function_without_result(
        &mut self,
        specifiers: Specifiers,
        context: Context,
    ) -> Checked<Option<Declaration>> {
        let (span, mut owner, mut result) = (self.peek().span, None, TypeSyntax::Void);
        let name = match context {
            Context::Record(record) if self.is(record) && &*self.ahead(1).text == "(" => {
                self.next();
                CONSTRUCTOR
            }
            Context::Record(_) if self.take("~") => self.name().map(|_| DESTRUCTOR)?,
            Context::Record(_) if self.take("operator") => {
                let base = self.base_type(&mut Specifiers::default(), context, &mut Vec::new())?;
                result = self.stars(base, &mut Specifiers::default())?;
                CONVERSION
            }
            Context::Namespace if self.starts_path() => match &self.path()?.0.parts[..] {
                [.., record, last] if record.name == last.name && self.is("(") => {
                    owner = Some(record.name.clone());
                    CONSTRUCTOR
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let kind = self.function(specifiers, result, context)?;
        Ok(Some(Declaration { owner, ..self.declared(name.into(), span, kind) }))
    }

    fn named_declaration(
        &mut self,
        base: &TypeSyntax,
        mut specifiers: Specifiers,
        context: Context,
    ) -> Checked<Declaration> {
        let start = self.at;
        let result = self.nested(|parser| parser.stars(base.clone(), &mut specifiers))?;
        if !specifiers.is_typedef
            && let Some((path, owner)) = self.function_name(&specifiers, context)?
        {
            let name = path.last().name.clone();
            let role = if self.is_in_template { Role::Template } else { Role::Value };
            self.declare(&name, role, context);
            let kind = self.function(specifiers, result, context)?;
            let specialises = path.last().arguments.clone();
            return Ok(Declaration { owner, specialises, ..self.declared(name, path.span, kind) });
        }
        self.at = start;
        if let Some(member) = self.attempt(|parser| parser.static_member(base, &specifiers)) {
            return Ok(member);
        }
        let (mut ty, name) = self.declarator(base.clone(), true)?;
        let Some((name, span)) = name else { return Err(self.unexpected("a name")) };
        self.specifiers(&mut specifiers)?;
        if specifiers.is_typedef {
            if self.is("(") {
                self.skip_brackets()?;
                ty = TypeSyntax::Function;
            }
            self.declare(&name, Role::Type, context);
            return Ok(self.declared(name, span, DeclarationKind::Alias(ty)));
        }
        match context {
            // It hides any template of the library that has its name.
            Context::Namespace => _ = self.parsed.roles.outer.insert(name.clone(), Role::Value),
            _ => self.declare(&name, Role::Value, context),
        }
        if self.is(":") && matches!(context, Context::Record(_)) {
            return Err(fault(self.peek().span, "hwtutor does not run bit-fields"));
        }
        let initialiser = self.initialiser()?;
        Ok(self.declared(
            name,
            span,
            DeclarationKind::Variable(Variable { specifiers, ty, initialiser }),
        ))
    }

    /// As in `int Timer::count = 0`.
    fn static_member(
        &mut self,
        base: &TypeSyntax,
        specifiers: &Specifiers,
    ) -> Checked<Declaration> {
        let ty = self.nested(|parser| parser.stars(base.clone(), &mut Specifiers::default()))?;
        let [.., owner, last] = &self.path()?.0.parts[..] else { return Err(self.missing("::")) };
        let (ty, initialiser) = (self.dimensions(ty)?, self.initialiser()?);
        let kind =
            DeclarationKind::Variable(Variable { specifiers: specifiers.clone(), ty, initialiser });
        Ok(Declaration {
            owner: Some(owner.name.clone()),
            ..self.declared(last.name.clone(), last.span, kind)
        })
    }

    /// Takes a function's name, and gives it with the struct that qualifies it.
    fn function_name(
        &mut self,
        specifiers: &Specifiers,
        context: Context,
    ) -> Checked<Option<(Path, Option<Name>)>> {
        let mut path = match self.starts_path() {
            true => self.path()?.0,
            false => Path { is_global: false, parts: Vec::new(), span: self.peek().span },
        };
        if self.is("operator") || (self.is("::") && &*self.ahead(1).text == "operator") {
            self.take("::");
            let span = self.peek().span;
            path.parts.append(&mut Path::plain(self.operator_name()?, span).parts);
        } else if path.parts.is_empty()
            || !self.is("(")
            || (!specifiers.is_kernel
                && !self.is_c()
                && !matches!(context, Context::Record(_))
                && !self.starts_parameters(context))
        {
            return Ok(None);
        }
        let owner = path.parts.iter().rev().nth(1).map(|part| part.name.clone());
        let is_record =
            |name: &Name| matches!(self.role(name), Some(Role::Type | Role::TypeTemplate));
        Ok(Some((path, owner.filter(is_record))))
    }

    /// Whether the bracket here opens parameters, and not a constructor's arguments.
    fn starts_parameters(&mut self, context: Context) -> bool {
        let start = self.at;
        let has_body = self.skip_brackets().is_ok() && self.is("{");
        self.go_to(start.token + 1);
        let is_typed = self.is(")")
            || (is_name(self.peek()) && is_name(self.ahead(1)))
            || (self.starts_type()
                && self.attempt(Self::type_name).is_some()
                && !self.is("(")
                && !self.is("{"));
        self.at = start;
        is_typed || (has_body && context == Context::Namespace)
    }

    /// Such as `operator+=`.
    pub(super) fn operator_name(&mut self) -> Checked<Name> {
        self.next();
        let mut name = format!("operator{}", self.text());
        match &*self.next().text {
            "(" => self.expect(")").map(|()| name.push(')'))?,
            "[" => self.expect("]").map(|()| name.push(']'))?,
            _ => {}
        }
        Ok(name.into())
    }

    pub(super) fn initialiser(&mut self) -> Checked<Option<Initialiser>> {
        Ok(if self.is("(") {
            Some(Initialiser::Arguments(self.arguments()?))
        } else if self.take("=") || self.is("{") {
            Some(Initialiser::Value(self.assignment()?))
        } else {
            None
        })
    }
}

fn spelt(path: &Path) -> String {
    Vec::from_iter(path.parts.iter().map(|part| &*part.name)).join("::")
}
