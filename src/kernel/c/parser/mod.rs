//! From tokens to declarations. Host code is skipped, and an error in a function is kept with it
//! until a kernel calls that function.

mod braces;
mod declarations;
mod declarators;
mod expressions;
mod functions;
mod habits;
mod mistakes;
mod paths;
mod pragmas;
mod records;
mod statements;

use std::collections::HashMap;

use super::ast::{Declaration, Expression, Using};
use super::limits::{MOST_SYNTAX_DEPTH, READINGS_OF_A_TOKEN};
use super::preprocessor::Preprocessed;
use super::token::{Checked, Kind, Name, Span, Token, Unrolls, fault};
use crate::text::format_count;

/// What a name is, as far as it decides how the marks around it are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Value,
    /// A function or variable template.
    Template,
    Type,
    TypeTemplate,
}

/// Which functions can be run.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Those marked for the device.
    Cuda,
    /// All of them.
    C,
    /// All of them, and they are written in C++.
    Library,
}

#[derive(Clone, Default)]
pub struct Roles {
    /// Declared in any namespace.
    outer: HashMap<Name, Role>,
    /// Types and templates declared in any struct.
    members: HashMap<Name, Role>,
}

/// Where a name may be declared besides these tokens, nearest first.
pub type Known<'a> = &'a dyn Fn(&str) -> Vec<&'a Roles>;

#[derive(Default)]
pub struct Parsed {
    pub declarations: Vec<Declaration>,
    pub usings: Vec<Using>,
    pub namespace_aliases: Vec<(Name, String)>,
    pub roles: Roles,
    /// Indices into the declarations.
    by_name: HashMap<Name, Vec<usize>>,
}

impl Parsed {
    /// In any namespace.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Declaration> + use<'_> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.declarations[index])
    }
}

impl Roles {
    #[cfg(test)]
    pub fn names(&self) -> Vec<&str> {
        let names = self.outer.keys().chain(self.members.keys()).map(|name| &**name);
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

#[derive(Clone, Copy)]
struct Position {
    token: usize,
    /// The first `>` of a `>>` has been taken.
    is_inside_shift: bool,
}

struct Parser<'a> {
    source: &'a str,
    tokens: &'a [Token],
    unrolls: Option<&'a Unrolls>,
    /// For each opening brace, its closing one.
    closers: HashMap<usize, usize>,
    at: Position,
    known: Known<'a>,
    dialect: Dialect,
    parsed: Parsed,
    namespace: Name,
    /// Names in the blocks, structs and templates that are open.
    locals: Vec<(Name, Role)>,
    /// `>` ends the expression, as it does among template arguments.
    is_in_angles: bool,
    /// The declaration about to be read follows `template <...>`.
    is_in_template: bool,
    depth: usize,
    /// Trying one reading and then another could take exponential time.
    readings_left: usize,
    returns: usize,
}

pub fn parse<'a>(
    source: &'a str,
    Preprocessed { tokens, unrolls, .. }: &'a Preprocessed,
    known: Known<'a>,
    dialect: Dialect,
) -> Checked<Parsed> {
    let mut parser =
        Parser { dialect, unrolls: Some(unrolls), ..Parser::new(source, tokens, known)? };
    parser.namespace_body(tokens.len() - 1)?;
    let mut parsed = parser.parsed;
    for (index, declaration) in parsed.declarations.iter().enumerate() {
        parsed.by_name.entry(declaration.name.clone()).or_default().push(index);
    }
    Ok(parsed)
}

/// Reads the text of an option.
pub fn parse_expression<'a>(tokens: &'a [Token], known: Known<'a>) -> Checked<Expression> {
    let mut parser = Parser::new("", tokens, known)?;
    let expression = parser.expression()?;
    match parser.peek().kind {
        Kind::End => Ok(expression),
        _ => Err(parser.unexpected("nothing more")),
    }
}

impl<'a> Parser<'a> {
    fn new(source: &'a str, tokens: &'a [Token], known: Known<'a>) -> Checked<Parser<'a>> {
        Ok(Parser {
            source,
            tokens,
            unrolls: None,
            closers: braces::pair(source, tokens)?,
            at: Position { token: 0, is_inside_shift: false },
            known,
            dialect: Dialect::Cuda,
            parsed: Parsed::default(),
            namespace: "".into(),
            locals: Vec::new(),
            is_in_angles: false,
            is_in_template: false,
            depth: 0,
            readings_left: READINGS_OF_A_TOKEN * (tokens.len() + 1_000),
            returns: 0,
        })
    }

    fn peek(&self) -> &'a Token {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> &'a Token {
        &self.tokens[(self.at.token + count).min(self.tokens.len() - 1)]
    }

    fn previous(&self) -> &'a Token {
        &self.tokens[self.at.token.saturating_sub(1)]
    }

    /// As the grammar sees it.
    fn text(&self) -> &'a str {
        match self.peek().kind {
            _ if self.at.is_inside_shift => ">",
            Kind::Name => "a name",
            _ => &self.peek().text,
        }
    }

    fn next(&mut self) -> &'a Token {
        let token = self.peek();
        self.go_to(self.at.token + 1);
        self.readings_left = self.readings_left.saturating_sub(1);
        token
    }

    fn go_to(&mut self, token: usize) {
        self.at = Position { token: token.min(self.tokens.len() - 1), is_inside_shift: false };
    }

    fn is(&self, text: &str) -> bool {
        self.text() == text
    }

    fn take(&mut self, text: &str) -> bool {
        let is_here = self.is(text);
        if is_here {
            self.next();
        }
        is_here
    }

    fn expect(&mut self, mark: &str) -> Checked {
        if self.take(mark) { Ok(()) } else { Err(self.missing(mark)) }
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    /// Passes the bracket here and all up to its partner.
    fn skip_brackets(&mut self) -> Checked {
        let (opener, mut depth) = (self.peek(), 0);
        loop {
            match &*self.next().text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth <= 1 => return Ok(()),
                ")" | "]" | "}" => depth -= 1,
                "" => {
                    return Err(fault(
                        opener.span,
                        format!("this `{}` is never closed", opener.text),
                    ));
                }
                _ => {}
            }
        }
    }

    /// Reads something that may not be there, and goes back if it is not.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let start = self.at;
        let outcome = read(self).ok();
        if outcome.is_none() {
            self.at = start;
        }
        outcome
    }

    /// Reads one level further in. Whatever `read` adds to the depth is taken off afterwards.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let depth = self.depth;
        let outcome = self.deepen().and_then(|()| read(self));
        self.depth = depth;
        outcome
    }

    fn deepen(&mut self) -> Checked {
        self.depth += 1;
        let message = if self.depth > MOST_SYNTAX_DEPTH {
            let most = format_count(MOST_SYNTAX_DEPTH);
            format!("brackets, blocks and operators go more than {most} deep")
        } else if self.readings_left == 0 {
            "this can be read in too many ways".to_owned()
        } else {
            return Ok(());
        };
        Err(fault(self.peek().span, message).advise("Split it up into smaller pieces."))
    }

    /// Reads something whose declarations end with it.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = self.locals.len();
        let outcome = self.nested(read);
        self.locals.truncate(outer);
        outcome
    }

    fn with_angles<T>(
        &mut self,
        is_in: bool,
        read: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let outer = std::mem::replace(&mut self.is_in_angles, is_in);
        let outcome = read(self);
        self.is_in_angles = outer;
        outcome
    }

    fn role(&self, name: &str) -> Option<Role> {
        match self.locals.iter().rfind(|(local, _)| **local == *name) {
            Some((_, role)) => Some(*role),
            None => self.all_roles(name).find_map(|roles| roles.outer.get(name).copied()),
        }
    }

    /// After `::`, `.` or `->`. Without types, any struct's member of that name has to stand in.
    fn qualified_role(&self, name: &str) -> Option<Role> {
        let found = self.all_roles(name).flat_map(|it| [it.members.get(name), it.outer.get(name)]);
        found.flatten().copied().find(|role| *role != Role::Value)
    }

    fn all_roles(&self, name: &str) -> impl Iterator<Item = &Roles> {
        std::iter::once(&self.parsed.roles).chain((self.known)(name))
    }
}

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq)]
enum Context<'a> {
    Namespace,
    /// In the struct of this name.
    Record(&'a str),
    Block,
}

impl Parser<'_> {
    fn declare(&mut self, name: &Name, role: Role, context: Context) {
        // A plain overload leaves the name a template's.
        let role = match (self.role(name), role) {
            (Some(Role::TypeTemplate), Role::Type) if context == Context::Namespace => {
                Role::TypeTemplate
            }
            (Some(Role::Template), Role::Value) if context == Context::Namespace => Role::Template,
            _ => role,
        };
        match context {
            Context::Namespace => _ = self.parsed.roles.outer.insert(name.clone(), role),
            Context::Record(_) if role != Role::Value => {
                self.parsed.roles.members.insert(name.clone(), role);
                self.locals.push((name.clone(), role));
            }
            _ => self.locals.push((name.clone(), role)),
        }
    }
}
