//! `printf`, with its format checked against its arguments.

use super::Lowering;
use super::types::{Kind, promoted};
use super::values::{FIRST_OBJECT, Home, Value, to_bytes};
use crate::kernel::c::token::{Checked, Span, fault};
use crate::kernel::program::limits::SLOW_ARITHMETIC_STEPS;
use crate::kernel::program::{Action, Emit, Printed, ScalarType};
use crate::text::counted;

impl Lowering<'_> {
    /// The text that a constant pointer points to.
    pub(super) fn text_at(&self, pointer: &Value) -> Option<String> {
        let &[offset, number] = pointer.words().filter(|_| pointer.ty.pointee().is_some())? else {
            return None;
        };
        let Home::Known(words) = &self.objects[self.object_numbered(number)?].home else {
            return None;
        };
        let bytes = to_bytes(words);
        let text = bytes.get(offset as usize..)?.split(|byte| *byte == 0).next()?;
        Some(String::from_utf8_lossy(text).into_owned())
    }

    /// Gives the program every constant array of characters, any of which `%s` may be given.
    pub(super) fn keep_texts(&mut self) {
        for (object, number) in self.objects.iter().zip(FIRST_OBJECT..) {
            if let (Home::Known(words), Kind::Array(element, _)) = (&object.home, &object.ty.kind)
                && element.scalar() == Some(ScalarType::I8)
            {
                self.builder.program.texts.insert(number, to_bytes(words));
            }
        }
    }

    pub(super) fn print(&mut self, format: &Value, values: &[Value], span: Span) -> Checked<Value> {
        let Some(format) = self.text_at(format) else {
            return Err(fault(span, "hwtutor needs the format of `printf` to be text in quotes"));
        };
        let letters = conversions(&format);
        if letters.len() > values.len() {
            let message = format!(
                "this format needs {}, and is given {}",
                counted(letters.len(), "value"),
                values.len()
            );
            return Err(fault(span, message));
        }
        let mut arguments = Vec::new();
        for (letter, value) in letters.into_iter().zip(values) {
            arguments.push(self.printed(letter, value, span)?);
        }
        let steps = SLOW_ARITHMETIC_STEPS * (1 + arguments.len());
        self.emit(Action::Print { format, arguments }, steps)?;
        Ok(Value::number(ScalarType::I32, values.len() as u64))
    }

    fn printed(&mut self, letter: char, value: &Value, span: Span) -> Checked<Printed> {
        let (wants_a_float, ty) = ("fFeEgG".contains(letter), self.spell(&value.ty));
        let scalar = match value.ty.scalar() {
            _ if letter == 's' && value.ty.pointee().is_some() => {
                return Ok(Printed::Text(self.registers(value)?));
            }
            _ if letter == 's' => {
                return Err(fault(span, format!("`%s` prints text, and this is `{ty}`")));
            }
            _ if !wants_a_float && !"diuxXocp*".contains(letter) => {
                return Err(fault(span, format!("hwtutor's `printf` has no `%{letter}`")));
            }
            Some(scalar) if scalar.is_float() => ScalarType::F64,
            Some(scalar) => promoted(scalar),
            None if value.ty.pointee().is_some() => {
                return Ok(Printed::Number(ScalarType::U64, self.registers(value)?));
            }
            None => {
                return Err(fault(span, format!("`printf` cannot print a `{ty}`"))
                    .advise("Print its members one by one."));
            }
        };
        if wants_a_float != scalar.is_float() {
            let right = if wants_a_float { "%d" } else { "%f" };
            let shower = self.in_words("C", "a GPU");
            self.warn(span, |line| format!("Line {line} prints a `{ty}` with `%{letter}`, which {shower} shows as nonsense. Use `{right}`."));
        }
        let wanted = if wants_a_float {
            ScalarType::F64
        } else if scalar.is_float() {
            ScalarType::I64
        } else {
            scalar
        };
        let value = self.scalar_as(value.clone(), wanted)?;
        Ok(Printed::Number(wanted, self.registers(&value)?))
    }
}

/// The last letter of each conversion that takes a value, and each `*` that stands for a width.
fn conversions(format: &str) -> Vec<char> {
    let (mut letters, mut is_open) = (Vec::new(), false);
    for letter in format.chars() {
        match (is_open, letter) {
            (_, '%') => is_open = !is_open,
            (false, _) => {}
            (true, _) if letter.is_ascii_digit() || "-+ #.hlzjtL".contains(letter) => {}
            (true, _) => {
                letters.push(letter);
                is_open = letter == '*';
            }
        }
    }
    letters
}
