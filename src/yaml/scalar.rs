//! What a scalar means in kubectl's dialect of YAML 1.1.

use base64::Engine;

use crate::value::{Text, Value};

/// A scalar before it is known to be a key or a value, which treat floats differently.
pub enum Scalar {
    Exact(Value),
    Float(f64),
}

const CORE_TAG: &str = "tag:yaml.org,2002:";
pub const MERGE_TAG: &str = "tag:yaml.org,2002:merge";

/// Whether a plain scalar cannot safely start with this.
pub fn is_indicator(byte: u8) -> bool {
    matches!(
        byte,
        b'?' | b':'
            | b','
            | b'['
            | b']'
            | b'{'
            | b'}'
            | b'#'
            | b'&'
            | b'*'
            | b'!'
            | b'|'
            | b'>'
            | b'\''
            | b'"'
            | b'%'
            | b'@'
            | b'`'
    )
}

/// Whether plain text is a string by its looks alone, as most is. The longest word with a meaning is `false`.
#[inline(always)]
pub fn is_ordinary_word(text: &str) -> bool {
    match text.as_bytes() {
        [b'y' | b'Y' | b'n' | b'N' | b'o' | b'O' | b't' | b'T' | b'f' | b'F', ..] if text.len() <= 5 => {
            matches!(text, "name" | "type")
        }
        [first, ..] => first.is_ascii_alphabetic() || *first == b'/',
        [] => false,
    }
}

/// What unquoted, untagged text means, if it is not a string.
pub fn resolve_plain(text: &str) -> Option<Scalar> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Exact(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Scalar::Exact(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Scalar::Exact(false.into())
        }
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Scalar::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Scalar::Float(f64::NEG_INFINITY),
        ".nan" | ".NaN" | ".NAN" => Scalar::Float(f64::NAN),
        _ => match text.as_bytes()[0] {
            b'0'..=b'9' | b'+' | b'-' if !text.contains('_') => integer(text).or_else(|| float(text))?,
            b'0'..=b'9' | b'+' | b'-' => {
                let digits: Text = text.split('_').collect();
                integer(&digits).or_else(|| float(&digits))?
            }
            b'.' if underscores_join_digits(text) => float(&text.replace('_', ""))?,
            _ => return None,
        },
    })
}

fn underscores_join_digits(text: &str) -> bool {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    text.match_indices('_').all(|(at, _)| is_digit(at - 1) && is_digit(at + 1))
}

fn integer(text: &str) -> Option<Scalar> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    // kubectl takes a sign after `0b`, and nowhere else inside a number.
    if digits.starts_with(['+', '-']) && !text.starts_with("0b") {
        return None;
    }
    let magnitude = i128::from_str_radix(digits, radix).ok()?;
    match i64::try_from(if text.starts_with('-') { -magnitude } else { magnitude }) {
        Ok(number) => Some(Scalar::Exact(number.into())),
        Err(_) if unsigned == text => u64::try_from(magnitude).ok().map(|n| Scalar::Exact(Value::Float(n as f64))),
        Err(_) => None,
    }
}

fn float(text: &str) -> Option<Scalar> {
    text.parse::<f64>().ok().filter(|number| number.is_finite()).map(Scalar::Float)
}

pub fn resolve_tagged(text: &str, tag: &str) -> Result<Scalar, String> {
    let name = tag.strip_prefix(CORE_TAG).unwrap_or("");
    let resolved = match (name, resolve_plain(text)) {
        ("null", Some(null @ Scalar::Exact(Value::Null))) => Some(null),
        ("bool", Some(flag @ Scalar::Exact(Value::Bool(_)))) => Some(flag),
        ("int", Some(number @ Scalar::Exact(Value::Int(_) | Value::Float(_)))) => Some(number),
        ("float", Some(Scalar::Exact(Value::Int(number)))) => Some(Scalar::Float(number as f64)),
        ("float", Some(number @ Scalar::Float(_))) => Some(number),
        ("timestamp", _) if starts_like_date(text) => Some(Scalar::Exact(text.into())),
        ("null" | "bool" | "int" | "float" | "timestamp", _) => None,
        ("binary", _) => binary(text).map(Scalar::Exact),
        _ => Some(Scalar::Exact(text.into())),
    };
    resolved.ok_or_else(|| format!("this value does not fit its tag `!!{name}`"))
}

/// Each byte that is not UTF-8 becomes one replacement character, as in Go.
fn binary(text: &str) -> Option<Value> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(text.replace(['\n', '\r'], "")).ok()?;
    let pieces = bytes.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &"\u{fffd}".repeat(chunk.invalid().len()));
    Some(pieces.collect::<String>().into())
}

pub fn starts_like_date(text: &str) -> bool {
    matches!(text.as_bytes(), [a, b, c, d, b'-', e, ..] if [a, b, c, d, e].iter().all(|byte| byte.is_ascii_digit()))
}

impl Scalar {
    pub fn into_value(self) -> Result<Value, String> {
        match self {
            Scalar::Exact(value) => Ok(value),
            Scalar::Float(number) if number.is_finite() => Ok(Value::number(number)),
            Scalar::Float(_) => Err("JSON has no infinity or NaN; quote this if it is meant as text".into()),
        }
    }

    pub fn into_key(self) -> Result<Value, String> {
        match self {
            Scalar::Exact(text @ Value::Str(_)) => Ok(text),
            Scalar::Exact(value @ (Value::Bool(_) | Value::Int(_))) => Ok(value.to_string().into()),
            Scalar::Exact(other) => Err(format!("a key must be a string, not {}", other.type_name())),
            Scalar::Float(number) => Ok(float_key(number as f32).into()),
        }
    }
}

/// Go's shortest `%g` of a 32-bit float.
fn float_key(number: f32) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => number.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None if number.is_nan() => ".nan".into(),
        None => (if number > 0.0 { ".inf" } else { "-.inf" }).into(),
    }
}
