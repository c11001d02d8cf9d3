//! C++ as it is written, before any name is looked up or any template is filled in.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::literals::Number;
use super::token::{Checked, Fault, Name, Span};
use crate::kernel::program::{BinaryOperator, ScalarType, UnaryOperator};

/// A name with its qualifiers, such as `cg::tiled_partition<16>`. It has at least one part.
#[derive(Clone)]
pub struct Path {
    /// It starts with `::`.
    pub is_global: bool,
    pub parts: Vec<Part>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Part {
    pub name: Name,
    pub arguments: Option<Vec<TemplateArgument>>,
    pub span: Span,
}

impl Path {
    pub fn plain(name: Name, span: Span) -> Path {
        Path { is_global: false, parts: vec![Part { name, arguments: None, span }], span }
    }

    pub fn last(&self) -> &Part {
        &self.parts[self.parts.len() - 1]
    }

    /// Its one name, if it has no qualifier and no arguments.
    pub fn as_plain(&self) -> Option<&Name> {
        match &self.parts[..] {
            [Part { name, arguments: None, .. }] => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub enum TemplateArgument {
    Type(TypeSyntax),
    Value(Expression),
}

pub struct TemplateParameter {
    pub name: Name,
    /// The type of a parameter that takes a value.
    pub ty: Option<TypeSyntax>,
    pub default: Option<TemplateArgument>,
}

#[derive(Clone)]
pub enum TypeSyntax {
    Void,
    Scalar(ScalarType),
    Auto,
    Named(Path),
    TypeOf(Expression),
    Const(Arc<TypeSyntax>),
    /// It stands inside any `Const`.
    Volatile(Arc<TypeSyntax>),
    Pointer(Arc<TypeSyntax>),
    /// With `&&` it also takes a temporary.
    Reference(Arc<TypeSyntax>, bool),
    Array(Arc<TypeSyntax>, Option<Expression>),
    /// Calls are written out in place, so its parameters need not be kept.
    Function,
}

impl TypeSyntax {
    /// Whether it is `name&` or `const name&`.
    pub fn is_reference_to(&self, name: &str) -> bool {
        let TypeSyntax::Reference(target, false) = self else { return false };
        let target = if let TypeSyntax::Const(inner) = &**target { inner } else { target };
        matches!(target.without_volatile(), TypeSyntax::Named(path) if *path.last().name == *name)
    }

    pub fn without_volatile(&self) -> &TypeSyntax {
        if let TypeSyntax::Volatile(inner) = self { inner } else { self }
    }
}

#[derive(Clone)]
pub struct Expression {
    pub kind: Arc<ExpressionKind>,
    pub span: Span,
}

impl Expression {
    /// Whether working it out may change a variable. It errs towards yes.
    pub fn may_have_an_effect(&self) -> bool {
        use ExpressionKind::*;
        match &*self.kind {
            Number(_) | Name(_) | This => false,
            Dereference(inner) | Unary(_, inner) | Member { object: inner, .. } => {
                inner.may_have_an_effect()
            }
            Binary(_, left, right) | Subscript(left, right) => {
                left.may_have_an_effect() || right.may_have_an_effect()
            }
            _ => true,
        }
    }

    pub fn as_path(&self) -> Option<&Path> {
        match &*self.kind {
            ExpressionKind::Name(path) => Some(path),
            _ => None,
        }
    }
}

pub enum ExpressionKind {
    Number(Number),
    Character(i32),
    Text(Vec<u8>),
    Bool(bool),
    Null,
    This,
    Name(Path),
    Unary(UnaryOperator, Expression),
    Plus(Expression),
    Dereference(Expression),
    AddressOf(Expression),
    /// `++` adds, and `--` subtracts.
    Step {
        operator: BinaryOperator,
        is_postfix: bool,
        target: Expression,
    },
    Binary(BinaryOperator, Expression, Expression),
    Assign(Option<BinaryOperator>, Expression, Expression),
    Comma(Expression, Expression),
    Conditional(Expression, Expression, Expression),
    Subscript(Expression, Expression),
    Member {
        object: Expression,
        is_arrow: bool,
        member: Part,
    },
    Call(Expression, Vec<Expression>),
    Cast(TypeSyntax, Expression),
    /// `float(x)`, `dim3(1, 2)` or `float2{1, 2}`.
    Construct(TypeSyntax, Initialiser),
    /// Each item has the way to its place, if it names one.
    List(Vec<(Vec<Designator>, Expression)>),
    /// C's `(Point){1, 2}`, which is a variable with no name.
    CompoundLiteral(TypeSyntax, Initialiser),
    SizeOf(TypeSyntax),
    AlignOf(TypeSyntax),
    Lambda(Box<Lambda>),
    /// What it is, as in "hwtutor does not run ...".
    Unsupported(&'static str),
}

pub enum Designator {
    Member(Name),
    Element(Expression),
}

pub struct Lambda {
    /// The call operator.
    pub function: Declaration,
    /// The names that it may take a copy of.
    pub copies: Vec<Name>,
}

#[derive(Clone)]
pub enum Initialiser {
    /// After `=`, or a list in braces.
    Value(Expression),
    Arguments(Vec<Expression>),
}

impl Initialiser {
    /// Whether it is `{}` or `{0}`.
    pub fn is_all_zeros(&self) -> bool {
        let Initialiser::Value(Expression { kind, .. }) = self else { return false };
        let is_zero = |item: &Expression| match *item.kind {
            ExpressionKind::Number(Number::Integer { value, .. }) => value == 0,
            ExpressionKind::Number(Number::Float(value)) => value == 0.0,
            _ => false,
        };
        matches!(&**kind, ExpressionKind::List(items) if items.iter().all(|it| is_zero(&it.1)))
    }
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Empty,
    Expression(Expression),
    Declarations(Vec<Declaration>),
    Block(Vec<Statement>),
    If {
        test: Expression,
        is_constexpr: bool,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    /// A `for` is a block that holds its first clause and then this.
    Loop {
        test: Option<Expression>,
        is_tested_last: bool,
        step: Option<Expression>,
        body: Box<Statement>,
        unroll: Option<Unroll>,
    },
    ForEach {
        variable: Box<Declaration>,
        array: Expression,
        body: Box<Statement>,
        unroll: Option<Unroll>,
    },
    Switch(Expression, Vec<Case>),
    Break,
    Continue,
    Return(Option<Expression>),
    Unsupported(&'static str),
}

/// The `#pragma unroll` before a loop.
pub enum Unroll {
    Fully,
    By(Expression),
}

pub struct Using {
    pub namespace: String,
    /// `None` for all of the namespace's names.
    pub name: Option<Name>,
    /// The bytes of source in which it holds.
    pub reach: RangeInclusive<u32>,
}

pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<Expression>>,
    pub body: Vec<Statement>,
}

pub struct Declaration {
    pub name: Name,
    /// Of the name.
    pub span: Span,
    /// Such as `a::b`. It is empty outside any namespace.
    pub namespace: Name,
    /// The struct that it is a member of, if it is defined outside it.
    pub owner: Option<Name>,
    pub template: Option<Vec<TemplateParameter>>,
    /// The arguments after its name, if it specialises a template.
    pub specialises: Option<Vec<TemplateArgument>>,
    pub kind: DeclarationKind,
}

pub enum DeclarationKind {
    Variable(Variable),
    Function(Box<Function>),
    Record(Record),
    Enum(Arc<Enum>),
    /// Of an enum that is not scoped.
    Enumerator(Arc<Enum>),
    Alias(TypeSyntax),
    StaticAssert(Expression, String),
    /// What could not be read. It may be host code, so it matters only if one of its words is
    /// looked up and not found.
    Unreadable(Box<Fault>, Vec<Name>),
}

/// The words before a declaration that are no part of its type.
#[derive(Clone, Default)]
pub struct Specifiers {
    pub is_static: bool,
    pub is_extern: bool,
    pub is_constexpr: bool,
    pub is_explicit: bool,
    pub is_typedef: bool,
    pub is_friend: bool,
    pub is_kernel: bool,
    pub is_device: bool,
    pub is_shared: bool,
    pub is_constant: bool,
    pub is_volatile: bool,
    pub alignment: Option<Expression>,
    pub launch_bound: Option<Expression>,
    pub least_blocks: Option<Expression>,
}

pub struct Variable {
    pub specifiers: Specifiers,
    pub ty: TypeSyntax,
    pub initialiser: Option<Initialiser>,
}

pub struct Function {
    pub specifiers: Specifiers,
    pub result: TypeSyntax,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
    pub is_const: bool,
    /// Declared `= default`. Its body is absent, as a prototype's is.
    pub is_defaulted: bool,
    pub body: Body,
}

pub enum Body {
    Absent,
    Host,
    Device(Checked<Code>),
}

pub struct Code {
    /// A constructor's list.
    pub member_initialisers: Vec<(Path, Initialiser)>,
    pub statements: Vec<Statement>,
    /// It has a `return` that is not its last statement.
    pub returns_early: bool,
    pub span: Span,
    pub tokens: Range<usize>,
}

pub struct Parameter {
    /// Empty if it has none.
    pub name: Name,
    pub span: Span,
    pub ty: TypeSyntax,
    pub is_restricted: bool,
    pub default: Option<Expression>,
}

pub struct Record {
    pub is_union: bool,
    pub alignment: Option<Expression>,
    pub bases: Vec<TypeSyntax>,
    /// `None` if it is only announced. A nameless struct or union is a variable with no name.
    pub members: Option<Vec<Declaration>>,
}

pub struct Enum {
    pub name: Name,
    pub is_scoped: bool,
    pub base: Option<TypeSyntax>,
    pub enumerators: Vec<(Name, Option<Expression>)>,
}

/// The names of the functions that have none of their own.
pub const CONSTRUCTOR: &str = "the constructor";
pub const DESTRUCTOR: &str = "the destructor";
pub const CONVERSION: &str = "the conversion";

/// Each mark, with how tightly it binds.
pub const BINARY_OPERATORS: [(&str, BinaryOperator, u8); 18] = [
    ("*", BinaryOperator::Multiply, 10),
    ("/", BinaryOperator::Divide, 10),
    ("%", BinaryOperator::Modulo, 10),
    ("+", BinaryOperator::Add, 9),
    ("-", BinaryOperator::Subtract, 9),
    ("<<", BinaryOperator::ShiftLeft, 8),
    (">>", BinaryOperator::ShiftRight, 8),
    ("<", BinaryOperator::Less, 7),
    ("<=", BinaryOperator::LessEqual, 7),
    (">", BinaryOperator::Greater, 7),
    (">=", BinaryOperator::GreaterEqual, 7),
    ("==", BinaryOperator::Equal, 6),
    ("!=", BinaryOperator::NotEqual, 6),
    ("&", BinaryOperator::And, 5),
    ("^", BinaryOperator::ExclusiveOr, 4),
    ("|", BinaryOperator::InclusiveOr, 3),
    ("&&", BinaryOperator::LogicalAnd, 2),
    ("||", BinaryOperator::LogicalOr, 1),
];

pub fn mark_of(operator: BinaryOperator) -> &'static str {
    BINARY_OPERATORS.iter().find(|it| it.1 == operator).map_or("", |it| it.0)
}

impl Declaration {
    /// Template arguments that it might be given, such as `float` and `16`.
    pub fn example_arguments(&self) -> Vec<&str> {
        let needed = self.template.iter().flatten().filter(|it| it.default.is_none());
        Vec::from_iter(needed.map(|it| if it.ty.is_some() { "16" } else { "float" }))
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            DeclarationKind::Function(function) => Some(function),
            _ => None,
        }
    }
}
