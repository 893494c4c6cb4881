//! Finds the items of a document's top-level `items`, without reading them, so that each can be read by itself.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{Document, Syntax, json_items, lines};
use crate::value::Value;

pub struct Items {
    /// The document with `items` empty.
    pub frame: Value,
    /// In JSON each is a value, with the margin before it. In YAML each is a block list of one item.
    pub spans: Vec<Range<usize>>,
}

/// `None` unless the document is JSON, or YAML in block style, and has at least one item.
pub fn items(text: &str, syntax: Syntax) -> Option<Items> {
    let (spans, frame) = match syntax {
        Syntax::Json => {
            let mut spans = json_items::find(text)?;
            for span in &mut spans {
                span.start -= lines::margin(text, span.start).map_or(0, str::len);
            }
            let frame = [&text[..spans.first()?.start], &text[spans.last()?.end..]].concat();
            (spans, frame)
        }
        Syntax::Yaml => {
            let key = if text.starts_with(KEY) { 0 } else { KEY_LINE.find(text.as_bytes())? + 1 };
            let spans = block_items(text, key)?;
            let frame = [&text[..key], KEY, " []\n", &text[spans.last()?.end..]].concat();
            (spans, frame)
        }
    };
    let frame = Document::parse(frame, syntax).ok()?;
    let is_whole = frame.ignored_text().is_none()
        && frame.root().repeated_key("items").is_none()
        && frame.root().repeated_key("kind").is_none();
    (is_whole && frame.value()["items"].is_list()).then(|| Items { frame: frame.value().clone(), spans })
}

const KEY: &str = "items:";
static KEY_LINE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\nitems:"));

/// The comments that introduce an item are not part of the one before it.
fn block_items(text: &str, key: usize) -> Option<Vec<Range<usize>>> {
    let mut offset = lines::next(text, key);
    let after_key = text[key + KEY.len()..offset].trim_end();
    let is_comment = after_key.starts_with(' ') && after_key.trim_start().starts_with('#');
    if !after_key.is_empty() && !is_comment {
        return None;
    }
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut dash_column = None;
    let mut is_between_items = false;
    while offset < text.len() {
        let end = lines::next(text, offset);
        let column = lines::indentation(&text[offset..end]);
        let content = text[offset + column..end].trim_ascii_end();
        let is_inside = dash_column.is_some_and(|dash| column > dash);
        if content.is_empty() || content.starts_with('#') {
            is_between_items |= !content.is_empty() && !is_inside;
        } else if is_inside {
            is_between_items = false;
        } else if (content == "-" || content.starts_with("- ")) && *dash_column.get_or_insert(column) == column {
            spans.push(offset..end);
            is_between_items = false;
        } else {
            break;
        }
        if let Some(last) = spans.last_mut().filter(|_| !is_between_items) {
            last.end = end;
        }
        offset = end;
    }
    Some(spans)
}
