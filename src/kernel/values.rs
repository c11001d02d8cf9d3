//! Reading the values of a launch, as a command line, a comment or a lab's parameter gives them.

use anyhow::{Context, Result, ensure};

use super::program::ScalarType;
use super::{Block, MOST_CORES, Scalar};

/// Reads `X[,Y[,Z]]`.
pub fn parse_extent(text: &str) -> Result<[u32; 3]> {
    let (mut extent, counts) = ([1; 3], text.split(','));
    ensure!(counts.clone().count() <= 3, "a launch has at most three dimensions");
    for (slot, count) in extent.iter_mut().zip(counts) {
        let count = count.trim().parse().ok().filter(|&count| count > 0);
        *slot = count.context("write whole numbers from 1 to 4294967295, such as 8 or 8,4")?;
    }
    Ok(extent)
}

pub fn parse_cores(text: &str) -> Result<u32> {
    let count = text.trim().parse().ok().filter(|count| (1..=MOST_CORES).contains(count));
    count.with_context(|| format!("write a whole number from 1 to {MOST_CORES}"))
}

pub fn format_extent(extent: [u32; 3]) -> String {
    let used = extent.iter().rposition(|&count| count != 1).unwrap_or(0);
    let counts: Vec<String> = extent[..=used].iter().map(u32::to_string).collect();
    counts.join(",")
}

/// Reads `X[,Y[,Z]]`, or a constant in the kernel's own terms.
pub fn parse_block(text: &str) -> Result<Block> {
    if text.contains(starts_a_name) {
        return Ok(Block::Expression(text.trim().to_owned()));
    }
    parse_extent(text).map(Block::Shape)
}

pub fn format_block(block: &Block) -> String {
    match block {
        Block::Shape(extent) => format_extent(*extent),
        Block::Expression(text) => text.clone(),
    }
}

pub(super) fn starts_a_name(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

/// Reads the value of an `override` constant.
pub fn parse_constant(text: &str) -> Result<f64> {
    match text {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        _ => {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            number.context("the value must be a number, true or false")
        }
    }
}

/// Reads a macro as a compiler's `-D` does: `NAME=VALUE`, `NAME(x)=VALUE`, or a name that is 1.
pub fn parse_define(text: &str) -> Result<(String, String)> {
    let (head, value) = text.split_once('=').unwrap_or((text, "1"));
    let name = head.split('(').next().unwrap_or(head).trim();
    let is_name = name.starts_with(starts_a_name)
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    ensure!(is_name, "a macro starts with its name, as in TILE=16");
    ensure!(!text.contains(['\n', '\r']), "a macro must be on one line");
    Ok((head.trim().to_owned(), value.trim().to_owned()))
}

/// Reads the value of a parameter: a number, or a list of them for a struct or a vector.
pub fn parse_argument(text: &str) -> Result<Vec<Scalar>> {
    const FORMS: &str =
        "write one such as 100, -3, 2.5f, 1e9, 0xff or true, or a list such as [1, 2]";
    let text = text.trim();
    let is_list = text.starts_with('[') && text.ends_with(']');
    let items = if is_list { text.split(',').collect() } else { vec![text] };
    let mut scalars = Vec::new();
    for item in items {
        // A struct inside a struct is a list inside a list, whose numbers follow on.
        let word =
            item.trim_matches(|it: char| is_list && "[]\"".contains(it) || it.is_whitespace());
        let scalar = parse_scalar(word);
        scalars.push(scalar.with_context(|| format!("`{word:.40}` is not a number; {FORMS}"))?);
    }
    Ok(scalars)
}

/// Text that `parse_argument` reads as exactly these numbers.
pub fn format_argument(scalars: &[Scalar]) -> String {
    let words: Vec<String> = scalars.iter().map(|&scalar| format_scalar(scalar)).collect();
    match &words[..] {
        [word] => word.clone(),
        _ => format!("[{}]", words.join(",")),
    }
}

fn format_scalar(scalar: Scalar) -> String {
    let Scalar::Float(number) = scalar else { return scalar.to_string() };
    let (double, single) = (format!("{number:?}"), format!("{:?}f", number as f32));
    let is_single = f64::from(number as f32) == number;
    if is_single && single.len() < double.len() { single } else { double }
}

fn parse_scalar(word: &str) -> Option<Scalar> {
    if let [b'\'', letter, b'\''] = word.as_bytes() {
        return Some(Scalar::Int((*letter).into()));
    }
    let word = word.to_ascii_lowercase().replace('_', "");
    match word.as_str() {
        "true" => Some(Scalar::Int(1)),
        "false" | "null" | "nullptr" => Some(Scalar::Int(0)),
        _ => parse_integer(&word).or_else(|| parse_float(&word).map(Scalar::Float)),
    }
}

fn parse_integer(word: &str) -> Option<Scalar> {
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word).trim_end_matches(['u', 'l']);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ => (digits, 10),
    };
    if digits.starts_with('+') {
        return None;
    }
    let size = u64::from_str_radix(digits, radix).ok()?;
    match word.starts_with('-') {
        true => 0i64.checked_sub_unsigned(size).map(Scalar::Int),
        false => Some(Scalar::from_bits(ScalarType::U64, size)),
    }
}

fn parse_float(word: &str) -> Option<f64> {
    if !word.contains(|letter: char| letter.is_ascii_digit()) {
        // Infinity or NaN, by name.
        return word.parse().ok();
    }
    let number = match word.strip_suffix('f') {
        Some(digits) => digits.parse::<f32>().ok()?.into(),
        None => word.parse::<f64>().ok()?,
    };
    Some(number).filter(|number| number.is_finite())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Scalar::{Float, Huge, Int};
    use super::*;

    #[test]
    fn an_argument_is_read_as_people_type_it() {
        for (text, scalar) in [
            ("-3", Int(-3)),
            ("100u", Int(100)),
            ("1_000ULL", Int(1000)),
            ("0xff", Int(255)),
            ("-0x1F", Int(-31)),
            ("0xffffffffffffffff", Huge(u64::MAX)),
            ("-9223372036854775808", Int(i64::MIN)),
            ("1e9", Float(1e9)),
            ("2.5f", Float(2.5)),
            (".1F", Float(0.1f32.into())),
            ("-inf", Float(f64::NEG_INFINITY)),
            ("INFINITY", Float(f64::INFINITY)),
            ("true", Int(1)),
            ("NULL", Int(0)),
            ("'A'", Int(65)),
        ] {
            assert_eq!(parse_argument(text).unwrap(), [scalar], "{text}");
        }
        let nested = parse_argument(r#"[[1, 2.5], "Infinity", null]"#).unwrap();
        assert_eq!(nested, [Int(1), Float(2.5), Float(f64::INFINITY), Int(0)]);
        for text in ["", "n", "1,024", "[]", "[1,]", "[1", "1e999", "1e39f", "0x", "--1", "-+1"] {
            assert!(parse_argument(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_macro_is_read_as_a_compiler_reads_it() {
        for (text, name, value) in
            [("FAST", "FAST", "1"), ("EMPTY=", "EMPTY", ""), ("IS(x)=(x==2)", "IS(x)", "(x==2)")]
        {
            assert_eq!(parse_define(text).unwrap(), (name.to_owned(), value.to_owned()));
        }
        for text in ["", "=4", "2X=1", "A B=1", "A=1\n#define B"] {
            assert!(parse_define(text).is_err(), "{text}");
        }
    }

    fn scalars() -> impl Strategy<Value = Scalar> {
        prop_oneof![
            any::<i64>().prop_map(Int),
            (1u64 << 63..).prop_map(Huge),
            any::<f64>().prop_map(Float),
            any::<f32>().prop_map(|number| Float(number.into())),
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn an_argument_survives_being_written(given in proptest::collection::vec(scalars(), 1..4)) {
            prop_assert_eq!(parse_argument(&format_argument(&given)).unwrap(), given);
        }

        #[test]
        fn any_text_gives_numbers_or_an_error(text in "(0x|inf|[-+0-9efulé_.,' \\[\\]]){0,8}") {
            prop_assert_ne!(parse_argument(&text).ok(), Some(Vec::new()));
        }
    }
}
