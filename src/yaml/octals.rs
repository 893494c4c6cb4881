//! File modes that a policy's author wrote in octal. A value has no spelling, and `0440` would otherwise come out as `288`.

use super::scalar::{self, Scalar};
use crate::value::{Text, Value};

const KEYS: [&str; 2] = ["defaultMode", "mode"];

/// Each number with its spelling.
#[derive(Default)]
pub struct Octals(pub(super) Vec<(i64, Text)>);

impl Octals {
    pub fn in_texts(texts: &[&str]) -> Octals {
        let mut found: Vec<(i64, Text)> = Vec::new();
        for text in texts {
            for (at, key) in KEYS.iter().flat_map(|key| text.match_indices(key)) {
                let Some(rest) = text[at + key.len()..].strip_prefix(':').map(str::trim_start) else { continue };
                let spelling = rest.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
                if let Some(Scalar::Exact(Value::Int(number @ 1..=0o7777))) = scalar::resolve_plain(spelling)
                    && spelling.starts_with('0')
                    && found.iter().all(|(known, _)| *known != number)
                {
                    found.push((number, spelling.into()));
                }
            }
        }
        Octals(found)
    }
}

pub(super) fn spelling<'a>(octals: &'a [(i64, Text)], key: &str, value: &Value) -> Option<&'a str> {
    let number = value.int().filter(|_| KEYS.contains(&key))?;
    octals.iter().find(|(known, _)| *known == number).map(|(_, spelling)| spelling.as_str())
}
