//! The grammar of conditions.

use anyhow::{Result, anyhow, bail, ensure};

use crate::report::Value;

const LONGEST: usize = 500;
const DEEPEST: usize = 16;

#[derive(Clone, Debug)]
pub(super) enum Expression {
    Constant(Value),
    Name(String),
    Absent(String),
    List(Vec<Expression>),
    Not(Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Whole,
    Or,
    And,
    Comparison,
    Sum,
    Product,
}

impl Operator {
    fn from_token(token: &str) -> Option<Operator> {
        Some(match token {
            "or" => Operator::Or,
            "and" => Operator::And,
            "==" => Operator::Equal,
            "!=" => Operator::Unequal,
            "<" => Operator::Below,
            "<=" => Operator::AtMost,
            ">" => Operator::Above,
            ">=" => Operator::AtLeast,
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "/" => Operator::Divide,
            _ => return None,
        })
    }

    fn level(self) -> Level {
        match self {
            Operator::Or => Level::Or,
            Operator::And => Level::And,
            Operator::Add | Operator::Subtract => Level::Sum,
            Operator::Multiply | Operator::Divide => Level::Product,
            _ => Level::Comparison,
        }
    }

    pub fn join(self, left: Expression, right: Expression) -> Expression {
        Expression::Binary(self, Box::new(left), Box::new(right))
    }
}

pub(super) fn parse(text: &str) -> Result<Expression> {
    ensure!(text.chars().count() <= LONGEST, "the condition is longer than {LONGEST} characters");
    let mut parser = Parser { rest: text.trim(), depth: 0 };
    let expression = parser.tighter_than(Level::Whole)?;
    if !parser.rest.is_empty() {
        return Err(unexpected(parser.peek()));
    }
    test(expression)
}

/// `expression`, if it could be true or false.
fn test(expression: Expression) -> Result<Expression> {
    let is_test = match &expression {
        Expression::Constant(value) => matches!(value, Value::Bool(_)),
        Expression::List(_) => false,
        Expression::Binary(operator, ..) => operator.level() <= Level::Comparison,
        _ => true,
    };
    ensure!(is_test, "a value stands where a comparison is needed");
    Ok(expression)
}

fn unexpected(token: &str) -> anyhow::Error {
    let meant = match token {
        "" => return anyhow!("the condition ends too soon"),
        "=" => "==",
        "&&" => "and",
        "||" => "or",
        "!" => "not",
        _ => return anyhow!("`{token}` makes no sense here"),
    };
    anyhow!("write `{meant}`, not `{token}`")
}

fn is_name(token: &str) -> bool {
    token.starts_with(char::is_alphabetic) && Operator::from_token(token).is_none()
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// The next token; empty at the end.
    fn peek(&self) -> &'a str {
        let rest = self.rest;
        let Some(first) = rest.chars().next() else { return rest };
        let ends_word = |&(at, letter): &(usize, char)| {
            let is_exponent_sign =
                first.is_ascii_digit() && "+-".contains(letter) && rest[..at].ends_with(['e', 'E']);
            !(letter.is_alphanumeric() || "_.".contains(letter) || is_exponent_sign)
        };
        let length = if first == '"' || first == '\'' {
            rest[1..].find(first).map(|at| at + 2)
        } else if first.is_alphanumeric() {
            rest.char_indices().find(ends_word).map(|(at, _)| at)
        } else if ["==", "!=", "<=", ">=", "&&", "||"].iter().any(|pair| rest.starts_with(pair)) {
            Some(2)
        } else {
            Some(first.len_utf8())
        };
        &rest[..length.unwrap_or(rest.len())]
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        match self.take() {
            token if token == wanted => Ok(()),
            "" => bail!("`{wanted}` is missing"),
            token => Err(unexpected(token)),
        }
    }

    /// An expression whose operators all bind tighter than `floor`.
    fn tighter_than(&mut self, floor: Level) -> Result<Expression> {
        let mut left = self.operand()?;
        let mut previous = floor;
        while let Some(operator) = Operator::from_token(self.peek()).filter(|it| it.level() > floor)
        {
            let level = operator.level();
            let is_chain = level == Level::Comparison && previous == level;
            ensure!(!is_chain, "join two comparisons with `and`");
            previous = level;
            self.take();
            let right = self.tighter_than(level)?;
            left = match level {
                Level::Or | Level::And => operator.join(test(left)?, test(right)?),
                _ => operator.join(left, right),
            };
        }
        Ok(left)
    }

    fn nested(&mut self, floor: Level) -> Result<Expression> {
        ensure!(self.depth < DEEPEST, "the condition is nested more than {DEEPEST} deep");
        self.depth += 1;
        let inner = self.tighter_than(floor);
        self.depth -= 1;
        inner
    }

    fn operand(&mut self) -> Result<Expression> {
        Ok(match self.take() {
            "not" => Expression::Not(Box::new(test(self.nested(Level::And)?)?)),
            "-" => {
                let zero = Expression::Constant(Value::Int(0));
                Operator::Subtract.join(zero, self.nested(Level::Product)?)
            }
            "(" => {
                let inner = self.nested(Level::Whole)?;
                self.expect(")")?;
                inner
            }
            "[" => self.list()?,
            "absent" => {
                self.expect("(")?;
                let name = self.take();
                ensure!(is_name(name), "`absent` takes a name, as in absent(gpu_ms)");
                self.expect(")")?;
                Expression::Absent(name.to_owned())
            }
            flag @ ("true" | "false") => Expression::Constant((flag == "true").into()),
            token if token.starts_with(['"', '\'']) => {
                let text = token[1..].strip_suffix(&token[..1]);
                Expression::Constant(
                    text.ok_or_else(|| anyhow!("a closing quote is missing"))?.into(),
                )
            }
            token if token.starts_with(|letter: char| letter.is_ascii_digit()) => {
                let number = token.replace('_', "").parse().ok().filter(|it: &f64| it.is_finite());
                Expression::Constant(
                    number.ok_or_else(|| anyhow!("`{token}` is not a number"))?.into(),
                )
            }
            token if is_name(token) => Expression::Name(token.to_owned()),
            token => return Err(unexpected(token)),
        })
    }

    fn list(&mut self) -> Result<Expression> {
        let mut items = Vec::new();
        while self.peek() != "]" {
            items.push(self.nested(Level::Comparison)?);
            if self.peek() != "," {
                break;
            }
            self.take();
        }
        self.expect("]")?;
        Ok(Expression::List(items))
    }
}
