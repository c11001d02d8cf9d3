//! The scalar arguments of a launch in CUDA or C, which may come from its buffers and overrides.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

use super::fields::{Field, one_or_more, read_all};
use super::problem::printable;
use crate::kernel::{BufferSpec, Launch, Scalar};
use crate::text::{counted, did_you_mean};

const FORMS: &str =
    r#"Write a number, "len(v)", "len(v) / 4", "size[0]", or the name of a listed buffer."#;

/// Later tables replace the arguments of earlier ones. What only fed arguments leaves the launch.
pub(super) fn fill(launch: &mut Launch, tables: [Option<Field>; 2]) {
    let mut fields = IndexMap::new();
    for table in tables.into_iter().flatten().filter_map(|it| it.table("a set of arguments")) {
        fields.extend(table.fields().map(|field| (printable(field.name), field)));
    }
    let mut reader = Reader { launch, counted: Vec::new(), quoted: Vec::new() };
    let mut args = IndexMap::new();
    for (name, field) in fields {
        args.extend(reader.argument(field).map(|value| (name, value)));
    }
    let Reader { counted, quoted, .. } = reader;
    for name in quoted {
        if !counted.contains(&name) && !launch.outputs.contains(&name) {
            launch.buffers.shift_remove(&name);
        }
    }
    launch.overrides.clear();
    launch.args = args;
}

struct Reader<'a> {
    launch: &'a Launch,
    /// The buffers whose lengths were taken, and those whose values were.
    counted: Vec<String>,
    quoted: Vec<String>,
}

impl Reader<'_> {
    fn argument(&mut self, field: Field) -> Option<Vec<Scalar>> {
        if !field.raw().is_str() {
            return read_all(one_or_more(field), number);
        }
        match self.product(&field.line()?) {
            Ok(value) => Some(value),
            Err(error) => {
                let text = error.to_string();
                let (message, advice) = text.split_once('\n').unwrap_or((&text, FORMS));
                field.fail(message, advice);
                None
            }
        }
    }

    /// Terms joined by `*` and `/`, worked from the left as C does.
    fn product(&mut self, text: &str) -> Result<Vec<Scalar>> {
        let mut terms = text.split(['*', '/']).map(str::trim);
        let mut value = self.term(terms.next().unwrap_or_default())?;
        for (sign, term) in text.matches(['*', '/']).zip(terms) {
            let (&[left], &[right]) = (&value[..], &self.term(term)?[..]) else {
                bail!("`{sign}` needs one number on each side");
            };
            value = vec![combine(left, sign, right).context("this has no value as a number")?];
        }
        Ok(value)
    }

    fn term(&mut self, term: &str) -> Result<Vec<Scalar>> {
        if let Ok(whole) = term.parse() {
            return Ok(vec![Scalar::Int(whole)]);
        }
        if let Some(number) = term.parse().ok().filter(|it: &f64| it.is_finite()) {
            return Ok(vec![Scalar::Float(number)]);
        }
        if let Some(name) = term.strip_prefix("len(").and_then(|it| it.strip_suffix(')')) {
            let count = self.buffer(name.trim())?.count();
            self.counted.push(name.trim().to_owned());
            return Ok(vec![Scalar::Int(count.try_into()?)]);
        }
        if let Some((name, index)) = term.strip_suffix(']').and_then(|it| it.split_once('[')) {
            let index: usize = index.trim().parse().ok().context("an index is a whole number")?;
            let values = self.listed(name.trim())?;
            let Some(value) = values.get(index) else {
                let (launch, held) = (&self.launch.name, counted(values.len(), "number"));
                bail!("`{name}` has {held} in launch \"{launch}\"\nIndices count from 0.");
            };
            return Ok(vec![*value]);
        }
        match self.launch.overrides.get(term) {
            Some(value) => Ok(vec![whole_if_exact(*value)]),
            None => self.listed(term),
        }
    }

    fn listed(&mut self, name: &str) -> Result<Vec<Scalar>> {
        let BufferSpec::List(values) = self.buffer(name)?.clone() else {
            bail!(
                "launch \"{}\" does not list the numbers of `{name}`\n\
                 For how many it holds, write \"len({name})\".",
                self.launch.name
            );
        };
        self.quoted.push(name.to_owned());
        Ok(values)
    }

    fn buffer(&self, name: &str) -> Result<&BufferSpec> {
        let is_name = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        ensure!(is_name, "`{name}` is not a value for an argument");
        let Launch { name: launch, buffers, overrides, .. } = self.launch;
        buffers.get(name).with_context(|| {
            let advice = did_you_mean(name, buffers.keys().chain(overrides.keys()).map(|it| &**it));
            format!("launch \"{launch}\" has no buffer `{name}`\n{advice}")
        })
    }
}

fn number(field: Field) -> Option<Scalar> {
    match field.raw().as_bool() {
        Some(flag) => Some(Scalar::Int(flag.into())),
        None if field.raw().is_integer() => field.whole().map(Scalar::Int),
        None => field.number().map(Scalar::Float),
    }
}

fn whole_if_exact(number: f64) -> Scalar {
    let whole = number as i64;
    if whole as f64 == number { Scalar::Int(whole) } else { Scalar::Float(number) }
}

fn combine(left: Scalar, sign: &str, right: Scalar) -> Option<Scalar> {
    let number = match (left, sign, right) {
        (Scalar::Int(left), "*", Scalar::Int(right)) => {
            return left.checked_mul(right).map(Scalar::Int);
        }
        (Scalar::Int(left), _, Scalar::Int(right)) => {
            return left.checked_div(right).map(Scalar::Int);
        }
        (_, "*", _) => left.as_f64() * right.as_f64(),
        _ => left.as_f64() / right.as_f64(),
    };
    number.is_finite().then_some(Scalar::Float(number))
}
