//! Names, with their qualifiers and template arguments.

use super::{Parser, Role};
use crate::kernel::c::ast::{Part, Path, TemplateArgument, TemplateParameter};
use crate::kernel::c::token::{Checked, Kind, Name, Token, fault};

#[rustfmt::skip]
const KEYWORDS: [&str; 48] = [
    "if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "return",
    "goto", "sizeof", "alignof", "true", "false", "nullptr", "this", "new", "delete", "throw", "try",
    "catch", "template", "typename", "using", "namespace", "operator", "struct", "class", "union",
    "enum", "public", "private", "protected", "virtual", "static_assert", "asm", "__asm__", "__asm",
    "static_cast", "reinterpret_cast", "const_cast", "dynamic_cast", "decltype", "noexcept", "auto",
    "void",
];

pub(super) const TYPE_WORDS: [&str; 12] = [
    "bool",
    "char",
    "short",
    "int",
    "long",
    "signed",
    "unsigned",
    "float",
    "double",
    "__half",
    "__nv_bfloat16",
    "_Bool",
];

#[rustfmt::skip]
pub(super) const SPECIFIER_WORDS: [&str; 20] = [
    "const", "volatile", "static", "extern", "constexpr", "inline", "typedef", "explicit", "friend",
    "mutable", "register", "__global__", "__device__", "__host__", "__shared__", "__constant__",
    "__launch_bounds__", "__attribute__", "alignas", "__restrict__",
];

pub(super) fn is_name(token: &Token) -> bool {
    let text = &*token.text;
    let is_keyword = || {
        KEYWORDS.contains(&text) || TYPE_WORDS.contains(&text) || SPECIFIER_WORDS.contains(&text)
    };
    token.kind == Kind::Name || (token.kind == Kind::Word && !is_keyword())
}

impl<'a> Parser<'a> {
    pub(super) fn name(&mut self) -> Checked<&'a Token> {
        if is_name(self.peek()) { Ok(self.next()) } else { Err(self.unexpected("a name")) }
    }

    pub(super) fn starts_path(&self) -> bool {
        is_name(self.peek()) || (self.is("::") && is_name(self.ahead(1)))
    }

    /// Also gives the role of the whole, if that is known.
    pub(super) fn path(&mut self) -> Checked<(Path, Option<Role>)> {
        let start = self.peek().span;
        let is_global = self.take("::");
        let mut parts = Vec::new();
        loop {
            let is_qualified = is_global || !parts.is_empty();
            let (part, role) = self.part(is_qualified)?;
            parts.push(part);
            if !(self.is("::") && (is_name(self.ahead(1)) || &*self.ahead(1).text == "template")) {
                return Ok((Path { is_global, parts, span: self.since(start) }, role));
            }
            self.next();
        }
    }

    pub(super) fn part(&mut self, is_qualified: bool) -> Checked<(Part, Option<Role>)> {
        let is_marked = is_qualified && self.take("template");
        let token = self.name()?;
        let role =
            if is_qualified { self.qualified_role(&token.text) } else { self.role(&token.text) };
        let arguments = match role {
            _ if !self.is("<") => None,
            _ if is_marked => Some(self.template_arguments()?),
            Some(Role::TypeTemplate) if !is_qualified => Some(self.template_arguments()?),
            Some(Role::Value | Role::Type) => None,
            _ => self.attempt(|parser| {
                let arguments = parser.template_arguments()?;
                // Otherwise it is more likely two comparisons, as in `p.size < n && i > 0`.
                let is_plausible = match role {
                    Some(Role::TypeTemplate) => true,
                    Some(_) => parser.peek().kind != Kind::Number && !is_name(parser.peek()),
                    None if parser.is("(") || parser.is("::") => true,
                    None => !arguments.iter().all(|it| matches!(it, TemplateArgument::Value(_))),
                };
                if is_plausible { Ok(arguments) } else { Err(parser.unexpected("a call")) }
            }),
        };
        Ok((Part { name: token.text.clone(), arguments, span: token.span }, role))
    }

    pub(super) fn template_arguments(&mut self) -> Checked<Vec<TemplateArgument>> {
        self.expect("<")?;
        let mut arguments = Vec::new();
        while !self.take_closing_angle() {
            if !arguments.is_empty() && !self.take(",") {
                return Err(self.missing(">"));
            }
            arguments.push(self.template_argument()?);
        }
        Ok(arguments)
    }

    fn template_argument(&mut self) -> Checked<TemplateArgument> {
        let ends = |parser: &Parser| [",", ">", ">>"].contains(&parser.text());
        self.nested(|parser| {
            if parser.starts_type()
                && let Some(ty) = parser.attempt(|parser| {
                    let ty = parser.type_name()?;
                    if ends(parser) { Ok(ty) } else { Err(parser.missing(">")) }
                })
            {
                return Ok(TemplateArgument::Type(ty));
            }
            parser.with_angles(true, Self::conditional).map(TemplateArgument::Value)
        })
    }

    pub(super) fn take_closing_angle(&mut self) -> bool {
        if self.is(">>") {
            self.at.is_inside_shift = true;
            return true;
        }
        self.take(">")
    }

    /// After `template`. Each parameter is declared in the open scope.
    pub(super) fn template_parameters(&mut self) -> Checked<Vec<TemplateParameter>> {
        self.expect("<")?;
        let mut parameters = Vec::new();
        while !self.take_closing_angle() {
            if !parameters.is_empty() && !self.take(",") {
                return Err(self.missing(">"));
            }
            let parameter = self.template_parameter()?;
            let role = if parameter.ty.is_some() { Role::Value } else { Role::Type };
            self.locals.push((parameter.name.clone(), role));
            parameters.push(parameter);
        }
        Ok(parameters)
    }

    fn template_parameter(&mut self) -> Checked<TemplateParameter> {
        if self.is("template") {
            return Err(fault(self.peek().span, "hwtutor does not run templates of templates"));
        }
        let names_a_member = ["::", "<"].contains(&&*self.ahead(2).text);
        let (name, ty) = if (self.is("typename") || self.is("class")) && !names_a_member {
            self.next();
            self.refuse_pack()?;
            (if is_name(self.peek()) { self.next().text.clone() } else { Name::from("") }, None)
        } else {
            let parameter = self.parameter_head()?;
            (parameter.name, Some(parameter.ty))
        };
        let default = if self.take("=") { Some(self.template_argument()?) } else { None };
        Ok(TemplateParameter { name, ty, default })
    }

    pub(super) fn refuse_pack(&self) -> Checked {
        match self.is("...") {
            true => Err(fault(self.peek().span, "hwtutor does not run variadic templates")),
            false => Ok(()),
        }
    }
}
