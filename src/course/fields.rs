//! Reading typed values out of TOML. A value that cannot be read records a problem and gives
//! `None`, so that the caller can go on and one pass finds every mistake in the file.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::folder::Folder;
use super::problem::{File, Location, Problem, printable};
use super::slips::{BACKSLASH_ADVICE, accidental_escape, syntax_advice};
use crate::model::id::{LONGEST_ID, is_id};
use crate::report::Value;
use crate::text::{closest, did_you_mean};

pub(super) const FORMAT: i64 = 1;
const MOST_PROBLEMS: usize = 50;
const MOST_CHOICES: usize = 50;
/// Added at the end of a file, one of these falls into whichever table comes last.
const TOP_KEYS: [&str; 4] = ["minutes", "objective", "hide", "standalone"];

/// Parses `file` and hands its top level to `read`. Gives the problems in line order.
pub(super) fn read_file<T>(
    file: &Arc<File>,
    what: &'static str,
    read: impl FnOnce(Table) -> Option<T>,
) -> (Option<T>, Vec<Problem>) {
    let log = Log { file: file.clone(), problems: RefCell::default() };
    let result = match DeTable::parse(&file.text) {
        Ok(top) => {
            let first_line = 0..file.text.find('\n').unwrap_or(file.text.len());
            let top = Spanned::new(first_line, DeValue::Table(top.into_inner()));
            let field = Field { log: &log, name: what, value: &top };
            field.table(what).filter(has_known_format).and_then(read)
        }
        Err(error) => {
            let span = error.span().unwrap_or_default();
            let advice = syntax_advice(&file.text, span.start, error.message());
            log.add(span, &format!("this is not valid TOML: {}", error.message()), advice);
            None
        }
    };
    let mut problems = log.problems.into_inner();
    problems.sort_by_key(|problem| problem.line);
    if problems.len() == MOST_PROBLEMS {
        let message = format!("only the first {MOST_PROBLEMS} problems are shown");
        problems.push(Problem::in_file(&file.name, &message, ""));
    }
    (result, problems)
}

/// False for a newer format, whose keys we cannot judge.
fn has_known_format(top: &Table) -> bool {
    let Some(field) = top.get("format") else {
        top.field.fail("`format` is missing", "Put `format = 1` on the first line.");
        return true;
    };
    match field.whole() {
        Some(newer) if newer > FORMAT => {
            let message = format!("this file is in format {newer}, and hwtutor reads {FORMAT}");
            field.fail(&message, "Upgrade hwtutor to open it.");
            return false;
        }
        Some(older) if older < FORMAT => {
            field.fail("there is no such format", "Write `format = 1`.")
        }
        _ => {}
    }
    true
}

/// Reads every item, even after one fails, so that each reports its own problems.
pub(super) fn read_all<I, T>(items: Vec<I>, read: impl FnMut(I) -> Option<T>) -> Option<Vec<T>> {
    let results: Vec<Option<T>> = items.into_iter().map(read).collect();
    results.into_iter().collect()
}

/// A lone value stands for a list of one.
pub(super) fn one_or_more(field: Field) -> Vec<Field> {
    field.raw().as_array().and_then(|_| field.list()).unwrap_or_else(|| vec![field])
}

struct Log {
    file: Arc<File>,
    problems: RefCell<Vec<Problem>>,
}

impl Log {
    fn add(&self, span: Range<usize>, message: &str, advice: &str) {
        let mut problems = self.problems.borrow_mut();
        if problems.len() < MOST_PROBLEMS {
            problems.push(Location { file: self.file.clone(), span }.problem(message, advice));
        }
    }
}

/// A value, with its key and its place in the file.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    log: &'a Log,
    pub name: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    pub fn raw(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn location(self) -> Location {
        Location { file: self.log.file.clone(), span: self.value.span() }
    }

    /// How many problems the file has shown so far.
    pub fn problem_count(self) -> usize {
        self.log.problems.borrow().len()
    }

    pub fn fail(self, message: &str, advice: &str) {
        self.log.add(self.value.span(), message, advice);
    }

    /// Whether further problems in this file would go unreported.
    pub fn has_enough_problems(self) -> bool {
        self.log.problems.borrow().len() >= MOST_PROBLEMS
    }

    /// Underlines only `part` of a string, if the source spells it that way.
    pub fn fail_at(self, part: &str, message: &str, advice: &str) {
        if self.has_enough_problems() {
            return;
        }
        let (span, source) = (self.value.span(), self.source());
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let found = source.match_indices(part).map(|(at, _)| span.start + at).find(|at| {
            let text = &self.log.file.text;
            !text[..*at].ends_with(is_word) && !text[at + part.len()..].starts_with(is_word)
        });
        self.log.add(found.map_or(span, |at| at..at + part.len()), message, advice);
    }

    /// The value as the file spells it.
    fn source(self) -> &'a str {
        self.log.file.text.get(self.value.span()).unwrap_or_default()
    }

    /// `found`, or else a problem that says what was `wanted`.
    fn must_be<T>(self, found: Option<T>, wanted: &str, advice: &str) -> Option<T> {
        if found.is_none() {
            self.fail(&format!("`{}` must be {wanted}", self.name), advice);
        }
        found
    }

    fn unquote_advice(self) -> &'static str {
        if self.raw().is_str() { "Write it without quotes." } else { "" }
    }

    /// Text that is not blank.
    pub fn text(self) -> Option<String> {
        let text = printable(self.must_be(self.raw().as_str(), "text", "Put it in quotes.")?);
        if let Some(word) = accidental_escape(self.source()) {
            let message =
                format!("in double quotes, the `{}` of `{word}` is an escape", &word[..2]);
            self.fail_at(word, &message, BACKSLASH_ADVICE);
            return None;
        }
        let text = text.trim_end().trim_start_matches('\n');
        self.must_be((!text.is_empty()).then(|| text.to_owned()), "more than blank", "")
    }

    /// Text for a place that has room for one line.
    pub fn line(self) -> Option<String> {
        Some(self.text()?.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The text of the file that this names.
    pub fn file(self, folder: &Folder, extensions: &[&str]) -> Option<String> {
        let name = self.text()?;
        let complain = |error: &anyhow::Error| {
            let advice = match name.contains('\n')
                || self.raw().as_str().is_some_and(|it| it.contains('\t'))
            {
                true => "In double quotes, a backslash starts an escape. Put / between folders.",
                false => "Name the file by its path inside the course folder.",
            };
            self.fail(&format!("cannot read `{name}`: {error}"), advice);
        };
        folder.named_file(&name, extensions).inspect_err(complain).ok()
    }

    pub fn id(self) -> Option<String> {
        let id = self.text()?;
        let is_safe = is_id(&id);
        let wanted = format!("1 to {LONGEST_ID} lower-case letters, digits, `-` or `_`");
        self.must_be(is_safe.then_some(id), &wanted, "Start with a letter or digit: `my-topic`.")
    }

    pub fn flag(self) -> Option<bool> {
        self.must_be(self.raw().as_bool(), "true or false", self.unquote_advice())
    }

    pub fn whole(self) -> Option<i64> {
        let whole = plain_value(self.raw()).and_then(|value| value.as_int());
        self.must_be(whole, "a whole number", self.unquote_advice())
    }

    pub fn number(self) -> Option<f64> {
        let number = plain_value(self.raw()).and_then(|value| value.as_number());
        self.must_be(number, "a number", self.unquote_advice())
    }

    pub fn value(self) -> Option<Value> {
        self.must_be(plain_value(self.raw()), "a number, text, true, false or a list", "")
    }

    pub fn list(self) -> Option<Vec<Field<'a>>> {
        let advice = match self.raw() {
            DeValue::Table(_) if self.source().starts_with('[') => {
                format!("Give its heading double brackets: [{}].", self.source().lines().next()?)
            }
            _ => "Put it between [ and ].".to_owned(),
        };
        let items = self.must_be(self.raw().as_array(), "a list", &advice)?;
        Some(items.iter().map(|value| Field { value, ..self }).collect())
    }

    /// A list with something to choose between.
    pub fn two_or_more(self) -> Option<Vec<Field<'a>>> {
        let items = Some(self.list()?).filter(|items| items.len() >= 2);
        let items = self.must_be(items, "a list of two or more", "")?;
        let is_short = items.len() <= MOST_CHOICES;
        self.must_be(is_short.then_some(items), &format!("a list of at most {MOST_CHOICES}"), "")
    }

    /// `what` names the table in messages, such as "a choice".
    pub fn table(self, what: &'static str) -> Option<Table<'a>> {
        if self.raw().as_table().is_none() {
            self.fail(&format!("{what} must be a table"), "Write it as { key = value, ... }.");
        }
        let entries = self.raw().as_table()?;
        Some(Table { field: self, entries, what, misspelt: Vec::new(), inherited: None })
    }
}

pub(super) fn plain_value(raw: &DeValue) -> Option<Value> {
    Some(match raw {
        DeValue::String(text) => Value::Text(printable(text)),
        DeValue::Integer(it) => Value::Int(i64::from_str_radix(it.as_str(), it.radix()).ok()?),
        DeValue::Float(it) => {
            Value::Float(it.as_str().parse().ok().filter(|n: &f64| n.is_finite())?)
        }
        DeValue::Boolean(flag) => Value::Bool(*flag),
        DeValue::Array(items) => {
            Value::List(items.iter().map(|it| plain_value(it.get_ref())).collect::<Option<_>>()?)
        }
        DeValue::Datetime(_) | DeValue::Table(_) => return None,
    })
}

#[derive(Clone)]
pub(super) struct Table<'a> {
    pub field: Field<'a>,
    entries: &'a DeTable<'a>,
    what: &'static str,
    /// Keys already suggested for an unknown one, which need not be reported as missing too.
    misspelt: Vec<&'static str>,
    inherited: Option<Inherited<'a>>,
}

type Entry<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

/// For tables as small as a lesson's, this is quicker than hashing.
fn entry_of<'a>(entries: &'a DeTable<'a>, name: &str) -> Option<Entry<'a>> {
    entries.iter().find(|(key, _)| key.get_ref() == name)
}

/// A table that supplies the keys which another lacks.
#[derive(Clone)]
struct Inherited<'a> {
    entries: &'a DeTable<'a>,
    withheld: Vec<&'static str>,
}

impl<'a> Table<'a> {
    /// Reports every key that is not in `known`.
    pub fn allowing(self, known: &[&'static str]) -> Table<'a> {
        self.allowing_with_advice(known, |_| None)
    }

    /// `advise` knows where some of the keys that are not allowed here belong.
    pub fn allowing_with_advice(
        mut self,
        known: &[&'static str],
        advise: impl Fn(&str) -> Option<&'static str>,
    ) -> Table<'a> {
        #[cfg(test)]
        super::schema::tests::note_keys(self.what, known);
        for name in self.fields().map(|field| field.name).filter(|name| !known.contains(name)) {
            if self.field.has_enough_problems() {
                break;
            }
            let message = format!("{} has no key `{name}`", self.what);
            if let Some(advice) = advise(name) {
                self.fail_key(name, &message, advice);
                continue;
            }
            let advice = match TOP_KEYS.contains(&name) && !known.contains(&"format") {
                true => "Move it above the first heading in double brackets.".to_owned(),
                false => did_you_mean(name, known.iter().copied()),
            };
            self.fail_key(name, &message, &advice);
            self.misspelt.extend(closest(name, known.iter().copied()));
        }
        self
    }

    pub fn called(self, what: &'static str) -> Table<'a> {
        Table { what, ..self }
    }

    /// This table, with each key of `base` that it lacks and that is not `withheld`.
    pub fn over(self, base: &Table<'a>, withheld: Vec<&'static str>) -> Table<'a> {
        Table { inherited: Some(Inherited { entries: base.entries, withheld }), ..self }
    }

    /// Its own, without those that it inherits.
    pub fn fields(&self) -> impl Iterator<Item = Field<'a>> + use<'a> {
        let log = self.field.log;
        self.entries.iter().map(move |(key, value)| Field { log, name: key.get_ref(), value })
    }

    pub fn fail_key(&self, name: &str, message: &str, advice: &str) {
        let key = self.entry(name);
        self.field.log.add(key.map_or(self.field.value.span(), |it| it.0.span()), message, advice);
    }

    pub fn get(&self, name: &str) -> Option<Field<'a>> {
        let (key, value) = self.entry(name)?;
        Some(Field { log: self.field.log, name: key.get_ref(), value })
    }

    /// The inherited value, even where this table has its own.
    pub fn get_inherited(&self, name: &str) -> Option<Field<'a>> {
        let (key, value) = self.inherited_entry(name)?;
        Some(Field { log: self.field.log, name: key.get_ref(), value })
    }

    pub fn has_own(&self, name: &str) -> bool {
        entry_of(self.entries, name).is_some()
    }

    fn entry(&self, name: &str) -> Option<Entry<'a>> {
        entry_of(self.entries, name).or_else(|| self.inherited_entry(name))
    }

    fn inherited_entry(&self, name: &str) -> Option<Entry<'a>> {
        let inherited = self.inherited.as_ref().filter(|it| !it.withheld.contains(&name))?;
        entry_of(inherited.entries, name)
    }

    /// True also when the key is there but misspelt.
    pub fn mentions(&self, name: &str) -> bool {
        self.get(name).is_some() || self.misspelt.contains(&name)
    }

    pub fn require(&self, name: &str) -> Option<Field<'a>> {
        if !self.mentions(name) {
            self.field.fail(&format!("{} needs `{name}`", self.what), "");
        }
        self.get(name)
    }

    /// The items of an optional list.
    pub fn list(&self, name: &str) -> Vec<Field<'a>> {
        self.get(name).and_then(Field::list).unwrap_or_default()
    }
}
