//! Expressions, by precedence.

use std::sync::Arc;

use super::paths::{TYPE_WORDS, is_name};
use super::{Context, Parser, Role};
use crate::kernel::c::ast::{
    BINARY_OPERATORS, Designator, Expression, ExpressionKind, Initialiser, Part, Path, Specifiers,
    TypeSyntax,
};
use crate::kernel::c::literals;
use crate::kernel::c::token::{Checked, Kind, Span, fault};
use crate::kernel::program::{BinaryOperator, UnaryOperator};

impl Parser<'_> {
    fn made(&self, start: Span, kind: ExpressionKind) -> Expression {
        Expression { kind: Arc::new(kind), span: self.since(start) }
    }

    pub(super) fn expression(&mut self) -> Checked<Expression> {
        self.nested(|parser| {
            let mut left = parser.assignment()?;
            while parser.take(",") {
                parser.deepen()?;
                let (start, right) = (left.span, parser.assignment()?);
                left = parser.made(start, ExpressionKind::Comma(left, right));
            }
            Ok(left)
        })
    }

    pub(super) fn assignment(&mut self) -> Checked<Expression> {
        let target = self.conditional()?;
        let operator = match self.text().strip_suffix('=') {
            Some("") => None,
            Some(mark) if let Some(found) = BINARY_OPERATORS.iter().find(|it| it.0 == mark) => {
                Some(found.1)
            }
            _ => return Ok(target),
        };
        self.next();
        let value = self.nested(Self::assignment)?;
        Ok(self.made(target.span, ExpressionKind::Assign(operator, target, value)))
    }

    pub(super) fn conditional(&mut self) -> Checked<Expression> {
        let test = self.binary(0)?;
        if !self.take("?") {
            return Ok(test);
        }
        let then = self.expression()?;
        self.expect(":")?;
        let otherwise = self.nested(Self::assignment)?;
        Ok(self.made(test.span, ExpressionKind::Conditional(test, then, otherwise)))
    }

    /// Takes the operators that bind more tightly than `looser`.
    fn binary(&mut self, looser: u8) -> Checked<Expression> {
        self.nested(|parser| {
            let mut left = parser.unary()?;
            while let Some(&(mark, operator, binding)) =
                BINARY_OPERATORS.iter().find(|it| parser.is(it.0))
            {
                if binding <= looser || (parser.is_in_angles && [">", ">>"].contains(&mark)) {
                    break;
                }
                if mark == "*"
                    && &*parser.ahead(1).text == "*"
                    && parser.ahead(2).kind == Kind::Number
                {
                    let error = fault(parser.peek().span.to(parser.ahead(1).span), "C has no `**`");
                    return Err(error.advise("For a power, write `x * x` or `powf(x, y)`."));
                }
                if mark == "<<" && &*parser.ahead(1).text == "<" {
                    return parser.launch(left.span);
                }
                parser.next();
                parser.deepen()?;
                let (start, right) = (left.span, parser.binary(binding)?);
                left = parser.made(start, ExpressionKind::Binary(operator, left, right));
            }
            Ok(left)
        })
    }

    fn launch(&mut self, start: Span) -> Checked<Expression> {
        while !["", ";", "}"].contains(&self.text()) {
            self.next();
        }
        let what = if self.is_c() { "`<<<`" } else { "a launch from inside a kernel" };
        Ok(self.made(start, ExpressionKind::Unsupported(what)))
    }

    fn unary(&mut self) -> Checked<Expression> {
        use ExpressionKind::{Step, Unary};
        let start = self.peek().span;
        let make: fn(Expression) -> ExpressionKind = match self.text() {
            "-" => |it| Unary(UnaryOperator::Negate, it),
            "!" => |it| Unary(UnaryOperator::LogicalNot, it),
            "~" => |it| Unary(UnaryOperator::BitwiseNot, it),
            "+" => ExpressionKind::Plus,
            "*" => ExpressionKind::Dereference,
            "&" => ExpressionKind::AddressOf,
            "++" => |target| Step { operator: BinaryOperator::Add, is_postfix: false, target },
            "--" => |target| Step { operator: BinaryOperator::Subtract, is_postfix: false, target },
            "sizeof" | "alignof" => return self.measure(),
            "new" | "delete" => {
                while !["", ";", "}"].contains(&self.text()) {
                    self.next();
                }
                return Ok(self.made(start, ExpressionKind::Unsupported("`new` and `delete`")));
            }
            "(" if let Some(ty) = self.attempt(Self::type_in_brackets) => {
                if self.is_c() && self.is("{") {
                    return self.nested(|parser| {
                        let list = Initialiser::Value(parser.primary()?);
                        let literal = parser.made(start, ExpressionKind::CompoundLiteral(ty, list));
                        parser.suffixes(literal)
                    });
                }
                let operand = self.nested(Self::unary)?;
                return Ok(self.made(start, ExpressionKind::Cast(ty, operand)));
            }
            _ => return self.nested(Self::postfix),
        };
        self.next();
        let operand = self.nested(Self::unary)?;
        Ok(self.made(start, make(operand)))
    }

    fn type_in_brackets(&mut self) -> Checked<TypeSyntax> {
        self.expect("(")?;
        let is_unknown = is_name(self.peek()) && self.role(&self.peek().text).is_none();
        let is_type = self.starts_type();
        if !is_type && !is_unknown {
            return Err(self.missing("a type"));
        }
        let ty = self.type_name()?;
        self.expect(")")?;
        // An unknown name is taken for a type only where nothing else would make sense.
        let is_operand = is_name(self.peek()) || self.peek().kind == Kind::Number;
        match is_type || is_operand || matches!(ty, TypeSyntax::Pointer(_)) {
            true => Ok(ty),
            false => Err(self.missing("a type")),
        }
    }

    fn measure(&mut self) -> Checked<Expression> {
        let keyword = self.next();
        let ty = match self.attempt(Self::type_in_brackets) {
            Some(ty) => ty,
            None => TypeSyntax::TypeOf(self.nested(Self::unary)?),
        };
        let make = if &*keyword.text == "sizeof" {
            ExpressionKind::SizeOf
        } else {
            ExpressionKind::AlignOf
        };
        Ok(self.made(keyword.span, make(ty)))
    }

    fn postfix(&mut self) -> Checked<Expression> {
        let target = self.primary()?;
        self.suffixes(target)
    }

    fn suffixes(&mut self, mut target: Expression) -> Checked<Expression> {
        let start = target.span;
        loop {
            let kind = match self.text() {
                "(" => ExpressionKind::Call(target, self.arguments()?),
                "[" => ExpressionKind::Subscript(target, self.enclosed("]")?),
                "." | "->" => {
                    let is_arrow = &*self.next().text == "->";
                    ExpressionKind::Member { object: target, is_arrow, member: self.member_name()? }
                }
                "++" | "--" => {
                    let is_up = &*self.next().text == "++";
                    let operator =
                        if is_up { BinaryOperator::Add } else { BinaryOperator::Subtract };
                    ExpressionKind::Step { operator, is_postfix: true, target }
                }
                _ => return Ok(target),
            };
            self.deepen()?;
            target = self.made(start, kind);
        }
    }

    fn member_name(&mut self) -> Checked<Part> {
        let span = self.peek().span;
        let name = match self.text() {
            "operator" => self.operator_name()?,
            // Only a template may be followed by `<`, since `p.x < a && b > (c)` is common.
            name if name == "template" || self.qualified_role(name) == Some(Role::Template) => {
                return Ok(self.part(true)?.0);
            }
            _ => self.name()?.text.clone(),
        };
        Ok(Path::plain(name, span).last().clone())
    }

    /// An expression between the bracket here and `closer`.
    fn enclosed(&mut self, closer: &str) -> Checked<Expression> {
        let opener = self.next();
        let inside = self.with_angles(false, Self::expression)?;
        self.expect(closer).map_err(|error| error.also(opener.span, "it would close this"))?;
        Ok(inside)
    }

    pub(super) fn arguments(&mut self) -> Checked<Vec<Expression>> {
        let (opener, mut arguments) = (self.next(), Vec::new());
        while !self.take(")") {
            if !arguments.is_empty() && !self.take(",") {
                return Err(match self.peek().kind {
                    Kind::Word | Kind::Number if !self.is_on_a_new_line() => self.missing(","),
                    _ => self.missing(")").also(opener.span, "it would close this"),
                });
            }
            arguments.push(self.with_angles(false, Self::assignment)?);
        }
        Ok(arguments)
    }

    fn primary(&mut self) -> Checked<Expression> {
        let token = self.peek();
        let kind = match (token.kind, self.text()) {
            (Kind::Number, text) if self.is_c() && text.ends_with(['h', 'H']) => {
                let error = fault(token.span, "this number cannot end in `h`");
                return Err(error.advise("To multiply, write `*`."));
            }
            (Kind::Number, _) => ExpressionKind::Number(literals::number(self.next())?),
            (Kind::Character, _) => ExpressionKind::Character(literals::character(self.next())?),
            (Kind::Text, _) => {
                let mut bytes = Vec::new();
                while self.peek().kind == Kind::Text {
                    bytes.extend(literals::text(self.next())?);
                }
                ExpressionKind::Text(bytes)
            }
            (_, "(") => {
                let inside = self.enclosed(")")?;
                return Ok(Expression { span: self.since(token.span), ..inside });
            }
            (_, "{") => self.with_angles(false, Self::list)?,
            (_, "[") if !self.is_c() => self.lambda()?,
            (_, "true" | "false") => ExpressionKind::Bool(&*self.next().text == "true"),
            (_, "nullptr") => self.expect("nullptr").map(|()| ExpressionKind::Null)?,
            (_, "this") => self.expect("this").map(|()| ExpressionKind::This)?,
            (_, "static_cast" | "reinterpret_cast" | "const_cast") => self.named_cast()?,
            (_, word) if TYPE_WORDS.contains(&word) || word == "typename" || word == "decltype" => {
                let start = self.at;
                let ty =
                    self.base_type(&mut Specifiers::default(), Context::Block, &mut Vec::new())?;
                if self.is_c() || (!self.is("(") && !self.is("{")) {
                    self.at = start;
                    return Err(self.unexpected("a value"));
                }
                self.construction(ty)?
            }
            _ if self.starts_path() => match self.path()? {
                (path, Some(Role::Type | Role::TypeTemplate)) if self.is("{") => {
                    self.construction(TypeSyntax::Named(path))?
                }
                (path, _) => ExpressionKind::Name(path),
            },
            _ => return Err(self.unexpected("a value")),
        };
        Ok(self.made(token.span, kind))
    }

    fn construction(&mut self, ty: TypeSyntax) -> Checked<ExpressionKind> {
        let initialiser = match self.is("(") {
            true => Initialiser::Arguments(self.arguments()?),
            false => Initialiser::Value(self.primary()?),
        };
        Ok(ExpressionKind::Construct(ty, initialiser))
    }

    fn named_cast(&mut self) -> Checked<ExpressionKind> {
        self.next();
        self.expect("<")?;
        let ty = self.type_name()?;
        if !self.take_closing_angle() {
            return Err(self.missing(">"));
        }
        if !self.is("(") {
            return Err(self.missing("("));
        }
        Ok(ExpressionKind::Cast(ty, self.enclosed(")")?))
    }

    fn list(&mut self) -> Checked<ExpressionKind> {
        self.next();
        let mut items = Vec::new();
        while !self.take("}") {
            let mut designators = Vec::new();
            while designators.is_empty() || self.is_c() {
                if self.take(".") {
                    designators.push(Designator::Member(self.name()?.text.clone()));
                } else if self.is_c() && self.is("[") {
                    designators.push(Designator::Element(self.enclosed("]")?));
                } else {
                    break;
                }
            }
            if !designators.is_empty() {
                self.take("=");
            }
            items.push((designators, self.assignment()?));
            if !self.is("}") {
                self.expect(",")?;
            }
        }
        Ok(ExpressionKind::List(items))
    }
}
