//! Cutting a stream into documents where kubectl does.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::{Error, lines};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Yaml,
    Json,
}

/// A document and what leads up to it. A stream's chunks cover it without gaps.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// Where the `---` line starts, if there is one.
    pub start: usize,
    pub body: Range<usize>,
    pub syntax: Syntax,
}

pub fn split(text: &str) -> Result<Vec<Chunk>, Error> {
    let mut chunks = Vec::new();
    let mut offset = 0;
    while text[offset..].trim_ascii_start().starts_with('{') {
        let mut values = serde_json::Deserializer::from_str(&text[offset..]).into_iter::<IgnoredAny>();
        match values.next() {
            Some(Ok(_)) => {}
            Some(Err(error)) if !chunks.is_empty() => return Err(super::json::error(&text[offset..], &error, offset)),
            _ => break,
        }
        let end = text.len() - text[offset + values.byte_offset()..].trim_ascii_start().len();
        chunks.push(Chunk { start: offset, body: offset..end, syntax: Syntax::Json });
        check_count(chunks.len(), offset)?;
        offset = end;
    }
    if offset < text.len() {
        split_yaml(text, offset, &mut chunks)?;
    }
    Ok(chunks)
}

pub fn check_count(count: usize, offset: usize) -> Result<(), Error> {
    if count > limits::DOCUMENTS {
        return Err(Error::limit(offset, format!("this input holds more than {} documents", limits::DOCUMENTS)));
    }
    Ok(())
}

fn split_yaml(text: &str, from: usize, chunks: &mut Vec<Chunk>) -> Result<(), Error> {
    let mut add = |start: usize, body: Range<usize>| {
        let mark = if text[body.clone()].starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        if start < body.end {
            chunks.push(Chunk { start, body: body.start + mark..body.end, syntax: Syntax::Yaml });
        }
    };
    let later = memchr::memmem::find_iter(&text.as_bytes()[from..], "\n---").map(|at| from + at + 1);
    let mut start = from;
    let mut body = from;
    for (count, separator) in text[from..].starts_with("---").then_some(from).into_iter().chain(later).enumerate() {
        check_count(count, separator)?;
        let end = lines::next(text, separator);
        let rest = &text[separator + 3..end];
        if !(rest.trim().is_empty() || rest.trim().starts_with('#')) || (separator == 0 && rest.starts_with('#')) {
            return Err(Error::syntax(separator, "only a space and a comment may follow `---` on its line"));
        }
        add(start, body..separator);
        (start, body) = (separator, end);
    }
    add(start, body..text.len());
    Ok(())
}
