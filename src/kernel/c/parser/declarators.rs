//! Types: the words before a name, and the stars and brackets around it.

use std::sync::Arc;

use super::paths::{SPECIFIER_WORDS, TYPE_WORDS, is_name};
use super::{Context, Parser, Role};
use crate::kernel::c::ast::{
    Declaration, Expression, ExpressionKind, Parameter, Specifiers, TypeSyntax,
};
use crate::kernel::c::token::{Checked, Name, Span, fault};
use crate::kernel::program::ScalarType;

const TYPE_STARTS: [&str; 8] =
    ["void", "auto", "struct", "class", "union", "enum", "typename", "decltype"];

impl Parser<'_> {
    pub(super) fn starts_with_type_keyword(&self) -> bool {
        let text = self.text();
        TYPE_WORDS.contains(&text) || SPECIFIER_WORDS.contains(&text) || TYPE_STARTS.contains(&text)
    }

    /// Looks ahead, and takes nothing.
    pub(super) fn starts_type(&mut self) -> bool {
        if !self.starts_path() {
            return self.starts_with_type_keyword();
        }
        let is_type = |role| matches!(role, Some(Role::Type | Role::TypeTemplate));
        if !self.is("::") && !["::", "<"].contains(&&*self.ahead(1).text) {
            return is_type(self.role(&self.peek().text));
        }
        let start = self.at;
        let role = self.attempt(Self::path).and_then(|(_, role)| role);
        self.at = start;
        is_type(role)
    }

    /// A type with no name, as in a cast.
    pub(super) fn type_name(&mut self) -> Checked<TypeSyntax> {
        let base = self.base_type(&mut Specifiers::default(), Context::Block, &mut Vec::new())?;
        Ok(self.declarator(base, false)?.0)
    }

    /// Takes any words that are not types, and says whether `const` was one.
    pub(super) fn specifiers(&mut self, found: &mut Specifiers) -> Checked<bool> {
        let mut is_const = false;
        loop {
            match self.text() {
                "const" => is_const = true,
                "volatile" => found.is_volatile = true,
                "static" => found.is_static = true,
                "extern" => found.is_extern = true,
                "constexpr" => found.is_constexpr = true,
                "explicit" => found.is_explicit = true,
                "typedef" => found.is_typedef = true,
                "friend" => found.is_friend = true,
                "__global__" => found.is_kernel = true,
                "__device__" => found.is_device = true,
                "__shared__" => found.is_shared = true,
                "__constant__" => found.is_constant = true,
                "virtual" => {
                    return Err(fault(self.peek().span, "hwtutor does not run virtual functions"));
                }
                "[" if &*self.ahead(1).text == "[" => {
                    self.skip_brackets()?;
                    continue;
                }
                "__launch_bounds__" | "alignas" | "__attribute__" => {
                    self.attribute(found)?;
                    continue;
                }
                word if SPECIFIER_WORDS.contains(&word) => {}
                _ => return Ok(is_const),
            }
            self.next();
        }
    }

    fn attribute(&mut self, found: &mut Specifiers) -> Checked {
        let word = &*self.next().text;
        let start = self.at;
        self.expect("(")?;
        if word == "__launch_bounds__" {
            found.launch_bound = Some(self.with_angles(false, Self::assignment)?);
            if self.take(",") {
                found.least_blocks = self.attempt(|it| it.with_angles(false, Self::assignment));
            }
        } else if word == "alignas" && self.starts_type() {
            let span = self.peek().span;
            let kind = Arc::new(ExpressionKind::AlignOf(self.type_name()?));
            found.alignment = Some(Expression { kind, span });
        } else if word == "alignas"
            || (self.take("(")
                && (self.take("aligned") || self.take("__aligned__"))
                && self.take("("))
        {
            found.alignment = Some(self.with_angles(false, Self::assignment)?);
        }
        self.at = start;
        self.skip_brackets()?;
        let inside = &self.tokens[start.token..self.at.token];
        match inside.iter().find(|it| self.is_c() && it.text.contains("vector_size")) {
            Some(word) => Err(fault(word.span, "hwtutor does not run gcc's vector types")
                .advise("Use `float4` or `int4`, which need no declaration.")),
            None => Ok(()),
        }
    }

    /// The words before the first name. A struct or an enum that they define goes in `defined`.
    pub(super) fn base_type(
        &mut self,
        found: &mut Specifiers,
        context: Context,
        defined: &mut Vec<Declaration>,
    ) -> Checked<TypeSyntax> {
        let mut is_const = self.specifiers(found)?;
        let start = self.peek().span;
        let ty = match self.text() {
            "struct" | "class" | "union" => self.record(context, defined)?,
            "enum" => self.enumeration(context, defined)?,
            "void" | "auto" => match &*self.next().text {
                "void" => TypeSyntax::Void,
                _ => TypeSyntax::Auto,
            },
            "decltype" => {
                self.next();
                self.expect("(")?;
                let expression = self.with_angles(false, Self::expression)?;
                self.expect(")")?;
                TypeSyntax::TypeOf(expression)
            }
            word if TYPE_WORDS.contains(&word) => {
                let mut words = Vec::new();
                while TYPE_WORDS.contains(&self.text()) {
                    words.push(&*self.next().text);
                    is_const |= self.specifiers(found)?;
                }
                TypeSyntax::Scalar(scalar_type(&words, self.since(start))?)
            }
            _ if self.take("typename") || self.starts_path() => TypeSyntax::Named(self.path()?.0),
            _ => return Err(self.unexpected("a type")),
        };
        is_const |= self.specifiers(found)?;
        let ty = if found.is_volatile { TypeSyntax::Volatile(Arc::new(ty)) } else { ty };
        Ok(if is_const { TypeSyntax::Const(Arc::new(ty)) } else { ty })
    }

    pub(super) fn stars(
        &mut self,
        mut ty: TypeSyntax,
        found: &mut Specifiers,
    ) -> Checked<TypeSyntax> {
        loop {
            ty = match self.text() {
                "*" => TypeSyntax::Pointer(Arc::new(ty)),
                mark @ ("&" | "&&") => TypeSyntax::Reference(Arc::new(ty), mark == "&&"),
                _ => return Ok(ty),
            };
            self.next();
            self.deepen()?;
            if self.specifiers(found)? {
                ty = TypeSyntax::Const(Arc::new(ty));
            }
        }
    }

    /// The whole type of one name, and the name if `is_named` and there is one.
    pub(super) fn declarator(
        &mut self,
        base: TypeSyntax,
        is_named: bool,
    ) -> Checked<(TypeSyntax, Option<(Name, Span)>)> {
        self.nested(|parser| {
            let ty = parser.stars(base, &mut Specifiers::default())?;
            if !parser.starts_inner_declarator() {
                parser.refuse_pack()?;
                let name = (is_named && is_name(parser.peek())).then(|| parser.next());
                return Ok((parser.dimensions(ty)?, name.map(|it| (it.text.clone(), it.span))));
            }
            // In `float (*rows)[16]`, what follows the brackets applies first.
            let inner = parser.at.token + 1;
            parser.skip_brackets()?;
            let outer = match parser.is("(") {
                true => parser.skip_brackets().map(|()| TypeSyntax::Function)?,
                false => parser.dimensions(ty)?,
            };
            let end = parser.at;
            parser.go_to(inner);
            let declared = parser.declarator(outer, is_named)?;
            parser.expect(")")?;
            parser.at = end;
            Ok(declared)
        })
    }

    /// As in `(*rows)[16]` or `(*op)(int)`, but not in the cast `float(*p)`.
    pub(super) fn starts_inner_declarator(&mut self) -> bool {
        if !(self.is("(") && ["*", "&"].contains(&&*self.ahead(1).text)) {
            return false;
        }
        let start = self.at;
        let is_followed = self.skip_brackets().is_ok() && (self.is("[") || self.is("("));
        self.at = start;
        is_followed
    }

    pub(super) fn dimensions(&mut self, element: TypeSyntax) -> Checked<TypeSyntax> {
        if !self.take("[") {
            return Ok(element);
        }
        if self.is_c() {
            // As in the parameter `float a[restrict static 4]`.
            self.specifiers(&mut Specifiers::default())?;
        }
        let length =
            if self.is("]") { None } else { Some(self.with_angles(false, Self::assignment)?) };
        if self.is(",") {
            let error = fault(self.peek().span, "each dimension of an array has its own brackets");
            return Err(error.advise("Write `tile[16][16]`, not `tile[16, 16]`."));
        }
        self.expect("]")?;
        Ok(TypeSyntax::Array(Arc::new(self.nested(|parser| parser.dimensions(element))?), length))
    }

    /// A parameter up to any `=`.
    pub(super) fn parameter_head(&mut self) -> Checked<Parameter> {
        let (start, first) = (self.peek().span, self.at.token);
        let base = self.base_type(&mut Specifiers::default(), Context::Block, &mut Vec::new())?;
        let (mut ty, name) = self.declarator(base, true)?;
        if self.is("(") {
            self.skip_brackets()?;
            ty = TypeSyntax::Function;
        }
        self.specifiers(&mut Specifiers::default())?;
        let (name, span) = name.unwrap_or_else(|| ("".into(), self.since(start)));
        let is_restricted =
            self.tokens[first..self.at.token].iter().any(|token| &*token.text == "__restrict__");
        Ok(Parameter { name, span, ty, is_restricted, default: None })
    }
}

/// `char` is signed and `long` has 64 bits, as on x86-64 Linux.
fn scalar_type(words: &[&str], span: Span) -> Checked<ScalarType> {
    let is_unsigned = words.contains(&"unsigned");
    let mut rest: Vec<&str> = words.iter().copied().filter(|it| !it.ends_with("signed")).collect();
    let has_sign = rest.len() < words.len();
    rest.sort_unstable();
    let [signed, unsigned] = match (&rest[..], has_sign) {
        (["bool" | "_Bool"], false) => return Ok(ScalarType::Bool),
        (["float"], false) => return Ok(ScalarType::F32),
        (["double"] | ["double", "long"], false) => return Ok(ScalarType::F64),
        (["__half"], false) => return Ok(ScalarType::F16),
        (["__nv_bfloat16"], false) => return Ok(ScalarType::BF16),
        (["char"], _) => [ScalarType::I8, ScalarType::U8],
        (["short"] | ["int", "short"], _) => [ScalarType::I16, ScalarType::U16],
        ([] | ["int"], _) => [ScalarType::I32, ScalarType::U32],
        (["long"] | ["long", "long"] | ["int", "long"] | ["int", "long", "long"], _) => {
            [ScalarType::I64, ScalarType::U64]
        }
        _ => return Err(fault(span, format!("`{}` is not a type", words.join(" ")))),
    };
    Ok(if is_unsigned { unsigned } else { signed })
}
