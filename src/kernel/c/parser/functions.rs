//! A function from its parameters on, and lambdas.

use std::sync::Arc;

use super::paths::is_name;
use super::{Context, Dialect, Parser, Role};
use crate::kernel::c::ast::{
    Body, Code, DeclarationKind, ExpressionKind, Function, Lambda, Parameter, Path, Specifiers,
    StatementKind, TemplateParameter, TypeSyntax,
};
use crate::kernel::c::token::{Checked, Name, Token, fault};

impl Parser<'_> {
    pub(super) fn function(
        &mut self,
        specifiers: Specifiers,
        result: TypeSyntax,
        context: Context,
    ) -> Checked<DeclarationKind> {
        self.is_in_template = false;
        self.scoped(|parser| {
            let mut function = parser.signature(specifiers, result)?;
            let Specifiers { is_kernel, is_device, is_constexpr, .. } = function.specifiers;
            if parser.take("=") {
                // `default`, `delete` or 0.
                function.is_defaulted = parser.is("default");
                parser.next();
            }
            if !parser.is("{") && (parser.is_c() || !parser.is(":")) {
                if !parser.take(";") {
                    return Err(parser.missing("{"));
                }
            } else if context == Context::Block {
                let error =
                    fault(parser.peek().span, "a function cannot be defined inside another");
                return Err(error.advise(match parser.is_c() {
                    true => "Move it above this one.",
                    false => "Move it above the kernel, and mark it `__device__`.",
                }));
            } else {
                parser.refuse_bare_parameters(&function)?;
                let (start, end) = (parser.at, parser.end_of_body()?);
                function.body = Body::Host;
                if is_kernel || is_device || is_constexpr || parser.dialect != Dialect::Cuda {
                    parser.at = start;
                    function.body = Body::Device(parser.code());
                }
                parser.go_to(end + 1);
            }
            Ok(DeclarationKind::Function(Box::new(function)))
        })
    }

    fn signature(&mut self, specifiers: Specifiers, result: TypeSyntax) -> Checked<Function> {
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        if self.take("(") {
            if self.is("void") && &*self.ahead(1).text == ")" {
                self.next();
            }
            while !self.take(")") {
                if !parameters.is_empty() && !self.take(",") {
                    let mark = if self.starts_type() { "," } else { ")" };
                    return Err(self.missing(mark));
                }
                is_variadic = self.take("...");
                if !is_variadic {
                    parameters.push(self.parameter()?);
                }
            }
        }
        let mut function = Function {
            specifiers,
            result,
            parameters,
            is_variadic,
            is_const: false,
            is_defaulted: false,
            body: Body::Absent,
        };
        loop {
            // The next declaration's words must not be taken for this one's.
            if self.take("const") {
                function.is_const = true;
            } else if self.take("noexcept") || self.take("throw") || self.take("__attribute__") {
                if self.is("(") {
                    self.skip_brackets()?;
                }
            } else if self.take("->") {
                function.result = self.type_name()?;
            } else if !["volatile", "mutable", "override", "&"].iter().any(|it| self.take(it)) {
                return Ok(function);
            }
        }
    }

    fn parameter(&mut self) -> Checked<Parameter> {
        let first = self.at.token;
        let mut parameter = self.parameter_head()?;
        self.refuse_rows_of_any_length(first)?;
        // The first length of an array means nothing here, and may be another parameter.
        if let (TypeSyntax::Array(element, _), true) = (&parameter.ty, self.is_c()) {
            parameter.ty = TypeSyntax::Pointer(element.clone());
        }
        self.locals.push((parameter.name.clone(), Role::Value));
        if self.take("=") {
            parameter.default = Some(self.assignment()?);
        }
        Ok(parameter)
    }

    /// As in `float a[n][n]` and `float (*a)[n]`. The parameter starts at the token `first`.
    fn refuse_rows_of_any_length(&self, first: usize) -> Checked {
        let tokens = &self.tokens[first..self.at.token];
        let rows = tokens
            .windows(2)
            .position(|it| ["]", ")"].contains(&&*it[0].text) && &*it[1].text == "[");
        let is_a_parameter = |it: &&Token| self.locals.iter().any(|(name, _)| *name == it.text);
        match rows.filter(|_| self.is_c()).and_then(|at| tokens[at..].iter().find(is_a_parameter)) {
            Some(Token { text, span, .. }) => {
                Err(fault(*span, "hwtutor needs the rows of an array to have a constant length").advise(format!(
                    "Take a plain pointer, such as `float* a`, and write `a[i * {text} + j]` for `a[i][j]`."
                )))
            }
            None => Ok(()),
        }
    }

    /// Passes any list of initialisers, and gives the index of the body's closing brace.
    fn end_of_body(&mut self) -> Checked<usize> {
        if self.take(":") {
            loop {
                self.path()?;
                if !self.is("(") && !self.is("{") {
                    return Err(self.missing("("));
                }
                self.skip_brackets()?;
                if !self.take(",") {
                    break;
                }
            }
        }
        self.closers.get(&self.at.token).copied().ok_or_else(|| self.missing("{"))
    }

    fn code(&mut self) -> Checked<Code> {
        let (first, start) = (self.at.token, self.peek().span);
        let mut member_initialisers = Vec::new();
        while self.take(if member_initialisers.is_empty() { ":" } else { "," }) {
            let path = self.path()?.0;
            member_initialisers.extend(self.initialiser()?.map(|initialiser| (path, initialiser)));
        }
        let outer = std::mem::take(&mut self.returns);
        let statements = self.with_angles(false, Self::block);
        let (returns, statements) = (std::mem::replace(&mut self.returns, outer), statements?);
        let ends_so =
            statements.last().is_some_and(|it| matches!(it.kind, StatementKind::Return(_)));
        Ok(Code {
            member_initialisers,
            statements,
            returns_early: returns > usize::from(ends_so),
            span: self.since(start),
            tokens: first..self.at.token,
        })
    }

    pub(super) fn lambda(&mut self) -> Checked<ExpressionKind> {
        let span = self.next().span;
        let (mut copies, mut shared, mut copies_all) = (Vec::new(), Vec::new(), false);
        while !self.take("]") {
            if self.take("=") {
                copies_all = true;
            } else if self.take("&") {
                if is_name(self.peek()) {
                    shared.push(self.next().text.clone());
                }
            } else if !self.take("*") && !self.take("this") {
                copies.push(self.name()?.text.clone());
            }
            if !self.is("]") && !self.is("this") {
                self.expect(",")?;
            }
        }
        let mut specifiers = Specifiers { is_device: true, ..Specifiers::default() };
        self.specifiers(&mut specifiers)?;
        let (mut function, code) = self.scoped(|parser| {
            let function = parser.signature(specifiers, TypeSyntax::Auto)?;
            Ok((function, parser.code()?))
        })?;
        if copies_all {
            let names = self.tokens[code.tokens.clone()].iter().filter(|token| is_name(token));
            copies.extend(names.map(|it| it.text.clone()).filter(|name| !shared.contains(name)));
            copies.sort();
            copies.dedup();
        }
        function.body = Body::Device(Ok(code));
        let mut template = Vec::new();
        for (index, parameter) in function.parameters.iter_mut().enumerate() {
            let name = Name::from(format!("auto {index}"));
            if let Some(ty) = with_auto_named(&parameter.ty, &Path::plain(name.clone(), span)) {
                parameter.ty = ty;
                template.push(TemplateParameter { name, ty: None, default: None });
            }
        }
        let kind = DeclarationKind::Function(Box::new(function));
        let mut function = self.declared("the lambda".into(), span, kind);
        function.template = (!template.is_empty()).then_some(template);
        Ok(ExpressionKind::Lambda(Box::new(Lambda { function, copies })))
    }
}

/// `ty` with a template's parameter in the place of its `auto`, if it has one.
fn with_auto_named(ty: &TypeSyntax, name: &Path) -> Option<TypeSyntax> {
    let inside = |inner: &TypeSyntax| with_auto_named(inner, name).map(Arc::new);
    Some(match ty {
        TypeSyntax::Auto => TypeSyntax::Named(name.clone()),
        TypeSyntax::Const(inner) => TypeSyntax::Const(inside(inner)?),
        TypeSyntax::Volatile(inner) => TypeSyntax::Volatile(inside(inner)?),
        TypeSyntax::Pointer(inner) => TypeSyntax::Pointer(inside(inner)?),
        TypeSyntax::Reference(inner, takes_values) => {
            TypeSyntax::Reference(inside(inner)?, *takes_values)
        }
        _ => return None,
    })
}
