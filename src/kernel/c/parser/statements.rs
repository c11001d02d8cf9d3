//! Blocks and statements.

use std::sync::Arc;

use super::paths::{TYPE_WORDS, is_name};
use super::{Context, Parser, Role};
use crate::kernel::c::ast::{
    Case, Declaration, DeclarationKind, Expression, ExpressionKind, Path, Specifiers, Statement,
    StatementKind, Variable,
};
use crate::kernel::c::token::{Checked, Kind, fault};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Checked<Vec<Statement>> {
        self.expect("{")?;
        self.scoped(|parser| {
            let mut statements = Vec::new();
            while !parser.take("}") {
                statements.push(parser.statement()?);
            }
            Ok(statements)
        })
    }

    fn statement(&mut self) -> Checked<Statement> {
        let start = self.peek().span;
        let kind = self.nested(Self::statement_kind)?;
        Ok(Statement { kind, span: self.since(start) })
    }

    /// The body of an `if` or a loop, which is a scope even without braces.
    fn body(&mut self) -> Checked<Box<Statement>> {
        let statement = self.scoped(Self::statement)?;
        Ok(Box::new(match statement.kind {
            StatementKind::Declarations(_) => {
                Statement { span: statement.span, kind: StatementKind::Block(vec![statement]) }
            }
            _ => statement,
        }))
    }

    fn statement_kind(&mut self) -> Checked<StatementKind> {
        if self.is("[") && &*self.ahead(1).text == "[" {
            self.skip_brackets()?;
        }
        let kind = match self.text() {
            "{" => return self.block().map(StatementKind::Block),
            "if" => return self.scoped(Self::branch),
            "while" | "for" => return self.scoped(Self::head_tested_loop),
            "switch" => return self.switch(),
            "do" => self.do_while()?,
            "break" | "continue" => match &*self.next().text {
                "break" => StatementKind::Break,
                _ => StatementKind::Continue,
            },
            "return" => {
                self.next();
                self.returns += 1;
                StatementKind::Return(if self.is(";") { None } else { Some(self.expression()?) })
            }
            "asm" | "__asm__" | "__asm" if self.is_c() => self.unsupported_statement("`asm`")?,
            "asm" | "__asm__" | "__asm" => self.unsupported_statement("inline PTX (`asm`)")?,
            "goto" => self.unsupported_statement("`goto`")?,
            "try" | "throw" => {
                return Err(fault(self.peek().span, "device code has no exceptions"));
            }
            "case" | "default" => {
                let message = format!("this `{}` is not directly inside a `switch`", self.text());
                return Err(fault(self.peek().span, message));
            }
            _ if is_name(self.peek())
                && &*self.ahead(1).text == ":"
                && self.role(&self.peek().text).is_none()
                && !TYPE_WORDS.contains(&&*self.ahead(2).text) =>
            {
                // A label, which only a `goto` could use.
                self.go_to(self.at.token + 2);
                return Ok(StatementKind::Empty);
            }
            _ => return self.simple_statement(),
        };
        self.expect(";")?;
        Ok(kind)
    }

    fn unsupported_statement(&mut self, what: &'static str) -> Checked<StatementKind> {
        while self.peek().kind == Kind::Word {
            self.next();
        }
        if self.is("(") {
            self.skip_brackets()?;
        }
        Ok(StatementKind::Unsupported(what))
    }

    /// A declaration or an expression, with its `;`.
    fn simple_statement(&mut self) -> Checked<StatementKind> {
        if self.take(";") {
            return Ok(StatementKind::Empty);
        }
        self.refuse_foreign_statement()?;
        if self.starts_declaration() {
            let mut found = Vec::new();
            self.declaration(Context::Block, &mut found)?;
            return Ok(StatementKind::Declarations(found));
        }
        let expression = self.expression()?;
        self.expect(";")?;
        Ok(StatementKind::Expression(expression))
    }

    fn starts_declaration(&mut self) -> bool {
        if ["using", "static_assert", "namespace"].contains(&self.text()) {
            return true;
        }
        if !self.starts_path() && !self.starts_with_type_keyword() {
            return false;
        }
        let (start, is_type) = (self.at, self.starts_type());
        let is_variable =
            self.role(&self.peek().text) == Some(Role::Value) && &*self.ahead(1).text != "::";
        let base = self.attempt(|it| {
            it.base_type(&mut Specifiers::default(), Context::Block, &mut Vec::new())
        });
        let is_declaration = match base {
            None => is_type,
            // `float(x)` and `float2{x, y}` are values.
            Some(_) if is_type => {
                (!self.is("(") && !self.is("{")) || self.starts_inner_declarator()
            }
            // An unknown type is best reported as one.
            Some(_) => !is_variable && is_name(self.peek()) && !self.is_on_a_new_line(),
        };
        self.at = start;
        is_declaration
    }

    fn statement_of(
        &mut self,
        read: fn(&mut Self) -> Checked<StatementKind>,
    ) -> Checked<Statement> {
        let start = self.peek().span;
        Ok(Statement { kind: read(self)?, span: self.since(start) })
    }

    fn condition(&mut self) -> Checked<Expression> {
        self.expect("(")?;
        let test = self.expression()?;
        self.expect(")")?;
        Ok(test)
    }

    fn branch(&mut self) -> Checked<StatementKind> {
        let start = self.next().span;
        let is_constexpr = self.take("constexpr");
        self.expect("(")?;
        let (mut before, mut declared) = (None, None);
        if self.starts_declaration() && !self.is_only_a_type() {
            let span = self.peek().span;
            let mut variable = self.loop_variable()?;
            if let DeclarationKind::Variable(it) = &mut variable.kind {
                it.initialiser = self.initialiser()?;
            }
            let kind = Arc::new(ExpressionKind::Name(Path::plain(variable.name.clone(), span)));
            declared = (!self.take(";")).then_some(Expression { kind, span });
            before = Some(Statement { kind: StatementKind::Declarations(vec![variable]), span });
        }
        let test = declared.map_or_else(|| self.expression(), Ok)?;
        self.expect(")")?;
        let then = self.body()?;
        let otherwise = if self.take("else") { Some(self.body()?) } else { None };
        let kind = StatementKind::If { test, is_constexpr, then, otherwise };
        Ok(match before {
            Some(before) => {
                StatementKind::Block(vec![before, Statement { kind, span: self.since(start) }])
            }
            None => kind,
        })
    }

    /// No name follows, as in `if (Traits<T>::size > 4)` when `size` is a type in another struct.
    fn is_only_a_type(&mut self) -> bool {
        let start = self.at;
        let is_variable = self.attempt(Self::loop_variable).is_some();
        self.at = start;
        !is_variable
    }

    /// A declaration of one variable, up to its initialiser.
    fn loop_variable(&mut self) -> Checked<Declaration> {
        let mut specifiers = Specifiers::default();
        let base = self.base_type(&mut specifiers, Context::Block, &mut Vec::new())?;
        let (ty, Some((name, span))) = self.declarator(base, true)? else {
            return Err(self.unexpected("a name"));
        };
        self.declare(&name, Role::Value, Context::Block);
        let kind = DeclarationKind::Variable(Variable { specifiers, ty, initialiser: None });
        Ok(self.declared(name, span, kind))
    }

    fn head_tested_loop(&mut self) -> Checked<StatementKind> {
        let (unroll, keyword) = (self.unroll(), self.next());
        if &*keyword.text == "while" {
            let (test, body) = (Some(self.condition()?), self.body()?);
            return Ok(StatementKind::Loop {
                test,
                is_tested_last: false,
                step: None,
                body,
                unroll,
            });
        }
        self.expect("(")?;
        let each = |parser: &mut Self| {
            parser.loop_variable().and_then(|it| parser.expect(":").map(|()| it))
        };
        if !self.is_c()
            && self.starts_type()
            && let Some(variable) = self.attempt(each)
        {
            let array = self.expression()?;
            self.expect(")")?;
            return Ok(StatementKind::ForEach {
                variable: Box::new(variable),
                array,
                body: self.body()?,
                unroll,
            });
        }
        let (first, test, step) = self.for_clauses().map_err(|error| self.in_for_header(error))?;
        let kind =
            StatementKind::Loop { test, is_tested_last: false, step, body: self.body()?, unroll };
        Ok(StatementKind::Block(vec![first, Statement { kind, span: self.since(keyword.span) }]))
    }

    fn for_clauses(&mut self) -> Checked<(Statement, Option<Expression>, Option<Expression>)> {
        let first = self.statement_of(Self::simple_statement)?;
        let test = if self.is(";") { None } else { Some(self.expression()?) };
        self.expect(";")?;
        let step = if self.is(")") { None } else { Some(self.expression()?) };
        self.expect(")")?;
        Ok((first, test, step))
    }

    fn do_while(&mut self) -> Checked<StatementKind> {
        let unroll = self.unroll();
        self.next();
        let body = self.body()?;
        self.expect("while")?;
        Ok(StatementKind::Loop {
            test: Some(self.condition()?),
            is_tested_last: true,
            step: None,
            body,
            unroll,
        })
    }

    fn switch(&mut self) -> Checked<StatementKind> {
        self.next();
        let selector = self.condition()?;
        self.expect("{")?;
        let cases = self.scoped(|parser| {
            let mut cases = Vec::new();
            while !parser.take("}") {
                cases.push(parser.case()?);
            }
            Ok(cases)
        })?;
        Ok(StatementKind::Switch(selector, cases))
    }

    fn case(&mut self) -> Checked<Case> {
        let mut case = Case { labels: Vec::new(), body: Vec::new() };
        while self.is("case") || self.is("default") {
            let is_default = &*self.next().text == "default";
            case.labels.push(if is_default { None } else { Some(self.conditional()?) });
            self.expect(":")?;
        }
        if case.labels.is_empty() {
            return Err(self.unexpected("`case`"));
        }
        while !["case", "default", "}"].contains(&self.text()) {
            case.body.push(self.statement()?);
        }
        Ok(case)
    }
}
