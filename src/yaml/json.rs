//! Feeds the tree from JSON text. serde_json checks the grammar and decodes scalars; this only finds their places.

use serde::de::IgnoredAny;

use super::Error;
use super::builder::{Builder, Collection};
use super::scalar::Scalar;
use super::tree::{Form, Quoting, Shape, Tree};
use crate::value::Value;

pub fn parse(text: &str) -> Result<Tree, Error> {
    serde_json::from_str::<IgnoredAny>(text).map_err(|fault| error(text, &fault, 0))?;
    let bytes = text.as_bytes();
    let mut builder = Builder::default();
    let mut start = 0;
    while let Some(byte) = bytes.get(start) {
        let mut end = start + 1;
        match byte {
            b'{' => builder.open(Collection::Map, Form::Flow, start, None)?,
            b'[' => builder.open(Collection::List, Form::Flow, start, None)?,
            b'}' | b']' => builder.close(Some(end))?,
            b',' | b':' | b' ' | b'\t' | b'\n' | b'\r' => {}
            _ => {
                end = scalar_end(bytes, start);
                let token = &text[start..end];
                let value = Value::from_json(token).map_err(|fault| error(token, &fault, start))?;
                builder.leaf(start..end, Scalar::Exact(value), Shape::Scalar(Quoting::Double), None)?;
            }
        }
        start = end;
    }
    Ok(builder.into_tree())
}

fn scalar_end(bytes: &[u8], start: usize) -> usize {
    if bytes[start] != b'"' {
        let length = bytes[start..].iter().position(|byte| b",]} \t\n\r".contains(byte));
        return length.map_or(bytes.len(), |length| start + length);
    }
    let mut at = start + 1;
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if bytes[at + found] == b'"' {
            return at + found + 1;
        }
        at += found + 2;
    }
    bytes.len()
}

/// A fault in `text`, which starts at `base`.
pub fn error(text: &str, fault: &serde_json::Error, base: usize) -> Error {
    let line: usize = text.split_inclusive('\n').take(fault.line().saturating_sub(1)).map(str::len).sum();
    let message = fault.to_string();
    let problem = message.split(" at line ").next().unwrap_or_default();
    Error::syntax(base + line + fault.column().saturating_sub(1), format!("invalid JSON: {problem}"))
}
