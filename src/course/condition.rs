//! Conditions on a lab's metrics and parameters.

use std::cmp::Ordering;

use anyhow::Result;

use super::expression::{self, Expression, Operator};
use crate::report::{Value, Values};

#[derive(Clone, Debug)]
pub struct Condition(Expression);

impl Condition {
    pub fn parse(text: &str) -> Result<Condition> {
        expression::parse(text).map(Condition)
    }

    /// `min <= name and name <= max`.
    pub(super) fn between(name: &str, min: f64, max: f64) -> Condition {
        let bound = |operator: Operator, limit: f64| {
            operator.join(Expression::Name(name.to_owned()), Expression::Constant(limit.into()))
        };
        Condition(Operator::And.join(bound(Operator::AtLeast, min), bound(Operator::AtMost, max)))
    }

    pub fn holds(&self, metrics: &Values, params: &Values) -> bool {
        is_true(&evaluate(&self.0, metrics, params))
    }

    /// The metrics and parameters that it mentions, each once, in order.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        let mut waiting = vec![&self.0];
        while let Some(expression) = waiting.pop() {
            match expression {
                Expression::Name(name) | Expression::Absent(name) => {
                    if !names.contains(&name.as_str()) {
                        names.push(name.as_str());
                    }
                }
                Expression::Constant(_) => {}
                Expression::List(items) => waiting.extend(items.iter().rev()),
                Expression::Not(inner) => waiting.push(inner),
                Expression::Binary(_, left, right) => waiting.extend([&**right, &**left]),
            }
        }
        names
    }
}

pub(super) fn look_up<'a>(name: &str, metrics: &'a Values, params: &'a Values) -> &'a Value {
    metrics.get(name).or_else(|| params.get(name)).unwrap_or(&Value::Absent)
}

fn is_true(value: &Value) -> bool {
    *value == Value::Bool(true)
}

fn evaluate(expression: &Expression, metrics: &Values, params: &Values) -> Value {
    let value_of = |inner: &Expression| evaluate(inner, metrics, params);
    match expression {
        Expression::Constant(value) => value.clone(),
        Expression::Name(name) => look_up(name, metrics, params).clone(),
        Expression::Absent(name) => look_up(name, metrics, params).is_absent().into(),
        Expression::List(items) => Value::List(items.iter().map(value_of).collect()),
        Expression::Not(inner) => (!is_true(&value_of(inner))).into(),
        Expression::Binary(operator, left, right) => {
            apply(*operator, &value_of(left), &value_of(right))
        }
    }
}

fn apply(operator: Operator, left: &Value, right: &Value) -> Value {
    let numbers = left.as_number().zip(right.as_number());
    let sum = |work: fn(f64, f64) -> f64| numbers.map(|(a, b)| work(a, b)).into();
    let order = |test: fn(Ordering) -> bool| {
        numbers.and_then(|(a, b)| a.partial_cmp(&b)).is_some_and(test).into()
    };
    match operator {
        Operator::Or => (is_true(left) || is_true(right)).into(),
        Operator::And => (is_true(left) && is_true(right)).into(),
        Operator::Equal => equal(left, right).into(),
        Operator::Unequal => {
            (!left.is_absent() && !right.is_absent() && !equal(left, right)).into()
        }
        Operator::Below => order(Ordering::is_lt),
        Operator::AtMost => order(Ordering::is_le),
        Operator::Above => order(Ordering::is_gt),
        Operator::AtLeast => order(Ordering::is_ge),
        Operator::Add => sum(|a, b| a + b),
        Operator::Subtract => sum(|a, b| a - b),
        Operator::Multiply => sum(|a, b| a * b),
        Operator::Divide => sum(|a, b| a / b),
    }
}

fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Absent, _) | (_, Value::Absent) => false,
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b))
        }
        // A choice among numbers, such as 16 or 32, is held as text.
        (Value::Text(text), other) | (other, Value::Text(text)) => *text == other.typed(),
        _ => left == right || left.as_number().is_some_and(|a| Some(a) == right.as_number()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn holds(text: &str) -> bool {
        let metrics = r#"{"a": 6, "b": 2.5, "noisy": false, "gpu_ms": null, "shape": [2, 3]}"#;
        let params = r#"{"kind": "software", "a": 0, "gpu_ms": 1, "width": "32"}"#;
        let values = |json| serde_json::from_str::<Values>(json).unwrap();
        Condition::parse(text).unwrap().holds(&values(metrics), &values(params))
    }

    #[test]
    fn conditions_read_metrics_and_then_parameters() {
        for text in [
            "a >= 2 and noisy == false",
            "a > 1.5 * b and not noisy",
            "kind == \"software\" and kind != 'hardware' and width == 32",
            "shape == [2, 3] and shape != [2]",
            "absent(gpu_ms) and not absent(a)",
            "a - 2 - 1 == 3 and -a + 2 * 4 == 2 and (a + 2) * 1e-1 < 1_000",
            "a == 6 or a == 1 and noisy",
            "not a < 2",
        ] {
            assert!(holds(text), "{text}");
        }
    }

    #[test]
    fn every_comparison_with_an_absent_value_is_false() {
        for operator in ["<", "<=", ">", ">=", "==", "!="] {
            for left in ["gpu_ms", "gpu_ms + 1", "a / 0"] {
                assert!(!holds(&format!("{left} {operator} 1")), "{left} {operator}");
            }
        }
    }

    #[test]
    fn names_come_once_and_in_order() {
        let condition = Condition::parse("b > a * b or absent(c)").unwrap();
        assert_eq!(condition.names(), ["b", "a", "c"]);
    }

    #[test]
    fn mistakes_are_named() {
        let cases = [
            ("a = 2", "write `==`, not `=`"),
            ("a > 1 && b > 1", "write `and`, not `&&`"),
            ("1 < a < 3", "join two comparisons with `and`"),
            ("a + 1", "a value stands where a comparison is needed"),
            ("a >", "the condition ends too soon"),
            ("(a > 1", "`)` is missing"),
            ("a > 2M", "`2M` is not a number"),
            ("a == 'b", "a closing quote is missing"),
            (&"(".repeat(17), "the condition is nested more than 16 deep"),
            (&"a".repeat(501), "the condition is longer than 500 characters"),
        ];
        for (text, message) in cases {
            assert_eq!(Condition::parse(text).unwrap_err().to_string(), message);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(1024))]

        #[test]
        fn any_text_is_refused_or_is_the_opposite_of_its_negation(
            text in r#"((a|b|noisy|1|2\.5|'é'|absent\(a\)|[()\[\],"é]) ?(and|or|not|<|==|-|\*|/)? ){1,4}"#
        ) {
            if Condition::parse(&text).is_ok() {
                prop_assert_ne!(holds(&text), holds(&format!("not ({text})")));
            }
        }

        #[test]
        fn arithmetic_agrees_with_rust(x in -9..9, y in -9..9, z in -9..9, limit in -30..30) {
            let text = format!("{x} - {y} * {z} - a <= {limit}");
            prop_assert_eq!(holds(&text), x - y * z - 6 <= limit);
        }
    }
}
