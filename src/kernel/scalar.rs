//! One number of a buffer.

use half::f16;
use naga::ScalarKind::{Float, Sint, Uint};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// In JSON a float is exact, and those that JSON lacks are `"NaN"`, `"Infinity"` and `"-Infinity"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Int(i64),
    Float(f64),
}

impl Scalar {
    pub fn as_f64(self) -> f64 {
        match self {
            Scalar::Int(number) => number as f64,
            Scalar::Float(number) => number,
        }
    }

    /// `bytes` starts with a value of type `ty`.
    pub(super) fn read(ty: naga::Scalar, bytes: &[u8]) -> Scalar {
        let word = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        match (ty.kind, ty.width) {
            (Float, 2) => Scalar::Float(f16::from_le_bytes([bytes[0], bytes[1]]).to_f64()),
            (Float, _) => Scalar::Float(f32::from_le_bytes(word()).into()),
            (Sint, _) => Scalar::Int(i32::from_le_bytes(word()).into()),
            _ => Scalar::Int(u32::from_le_bytes(word()).into()),
        }
    }

    /// Floats round to the nearest. `None` when the type has no such value.
    pub(super) fn write(self, ty: naga::Scalar, bytes: &mut [u8]) -> Option<()> {
        let number = self.as_f64();
        let whole = || (number.fract() == 0.0).then_some(number as i64);
        let word = match (ty.kind, ty.width) {
            (Float, 2) => {
                let half = f16::from_f64(number);
                bytes[..2].copy_from_slice(&half.to_le_bytes());
                return (half.is_finite() == number.is_finite()).then_some(());
            }
            (Float, _) if (number as f32).is_finite() != number.is_finite() => return None,
            (Float, _) => (number as f32).to_le_bytes(),
            (Sint, _) => i32::try_from(whole()?).ok()?.to_le_bytes(),
            _ => u32::try_from(whole()?).ok()?.to_le_bytes(),
        };
        bytes[..4].copy_from_slice(&word);
        Some(())
    }
}

/// A type's name, with what it can hold.
pub(super) fn describe(ty: naga::Scalar) -> &'static str {
    match (ty.kind, ty.width) {
        (Float, 2) => "an f16 (-65504 to 65504)",
        (Float, _) => "an f32 (about -3.4e38 to 3.4e38)",
        (Uint, _) => "a u32 (whole numbers from 0 to 4294967295)",
        _ => "an i32 (whole numbers from -2147483648 to 2147483647)",
    }
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = match *self {
            Scalar::Int(number) => number.to_string(),
            Scalar::Float(f64::INFINITY) => "Infinity".to_owned(),
            Scalar::Float(f64::NEG_INFINITY) => "-Infinity".to_owned(),
            // The fewest digits that name the same f32.
            Scalar::Float(number) if f64::from(number as f32) == number => {
                format!("{:?}", number as f32)
            }
            Scalar::Float(number) => format!("{number:?}"),
        };
        out.pad(text.strip_suffix(".0").unwrap_or(&text))
    }
}

impl Serialize for Scalar {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Scalar::Int(number) => out.serialize_i64(number),
            Scalar::Float(number) if number.is_finite() => out.serialize_f64(number),
            Scalar::Float(_) => out.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Scalar, D::Error> {
        input.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

impl de::Visitor<'_> for ScalarVisitor {
    type Value = Scalar;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(r#"a number, "NaN", "Infinity" or "-Infinity""#)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Scalar, E> {
        Ok(Scalar::Int(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Scalar, E> {
        Ok(i64::try_from(number).map_or(Scalar::Float(number as f64), Scalar::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Scalar, E> {
        Ok(Scalar::Float(number))
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Scalar, E> {
        match word {
            "NaN" => Ok(Scalar::Float(f64::NAN)),
            "Infinity" => Ok(Scalar::Float(f64::INFINITY)),
            "-Infinity" => Ok(Scalar::Float(f64::NEG_INFINITY)),
            _ => Err(E::invalid_value(de::Unexpected::Str(word), &self)),
        }
    }
}
