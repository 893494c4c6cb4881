//! Values as JSON text.

use std::fmt::Write;

use super::Value;

#[derive(Clone, Copy)]
pub enum Layout<'a> {
    Compact,
    /// Compact, and byte for byte what Go's encoder writes.
    Go,
    /// One line, with a space after each comma and colon.
    Spaced,
    /// A line per member, each starting with `margin` and one `unit` per level.
    Indented {
        margin: &'a str,
        unit: &'a str,
    },
}

pub const PRETTY: Layout<'static> = Layout::Indented { margin: "", unit: "  " };

pub fn to_string(value: &Value, layout: Layout) -> String {
    let mut out = String::with_capacity(if value.has_children() { 512 } else { 0 });
    write(&mut out, value, layout, 0);
    out
}

/// Adds the value to `out` in the compact layout.
pub fn append(out: &mut String, value: &Value) {
    write(out, value, Layout::Compact, 0);
}

fn write(out: &mut String, value: &Value, layout: Layout, depth: usize) {
    let start_member = |out: &mut String, position: usize| {
        if position > 0 {
            out.push_str(if matches!(layout, Layout::Spaced) { ", " } else { "," });
        }
        break_line(out, layout, depth + 1);
    };
    match value {
        Value::Str(text) => quote(out, text, layout),
        Value::List(items) if !items.is_empty() => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                start_member(out, position);
                write(out, item, layout, depth + 1);
            }
            break_line(out, layout, depth);
            out.push(']');
        }
        Value::Map(entries) if !entries.is_empty() => {
            out.push('{');
            for (position, (key, value)) in entries.iter().enumerate() {
                start_member(out, position);
                quote(out, key, layout);
                out.push_str(layout.colon());
                write(out, value, layout, depth + 1);
            }
            break_line(out, layout, depth);
            out.push('}');
        }
        Value::List(_) => out.push_str("[]"),
        Value::Map(_) => out.push_str("{}"),
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Int(number) => out.push_str(&number.to_string()),
        Value::Float(number) => out.push_str(&float(*number)),
    }
}

impl Layout<'_> {
    pub fn colon(self) -> &'static str {
        if matches!(self, Layout::Compact | Layout::Go) { ":" } else { ": " }
    }
}

#[inline]
fn break_line(out: &mut String, layout: Layout, depth: usize) {
    if let Layout::Indented { margin, unit } = layout {
        out.push('\n');
        out.push_str(margin);
        out.extend(std::iter::repeat_n(unit, depth));
    }
}

/// YAML 1.1 readers take an exponent only after a point and with a sign.
fn float(number: f64) -> String {
    if (1e-6..1e21).contains(&number.abs()) {
        return number.to_string();
    }
    let text = format!("{number:e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let point = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with('-') { "" } else { "+" };
    format!("{mantissa}{point}e{sign}{exponent}")
}

/// Whether a character cannot stand as itself in a one-line YAML scalar.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub fn has_unprintable(text: &str) -> bool {
    // Without an early exit, the compiler tests many bytes at once.
    let is_plain_ascii = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    !is_plain_ascii && text.contains(is_unprintable)
}

/// Whether Go escapes a character that JSON would allow.
pub fn is_escaped_for_html(character: char) -> bool {
    matches!(character, '<' | '>' | '&' | '\u{2028}' | '\u{2029}')
}

const MAY_NEED_ESCAPE: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = b' ';
    while byte <= b'~' {
        table[byte as usize] = matches!(byte, b'"' | b'\\' | b'<' | b'>' | b'&');
        byte += 1;
    }
    table
};

/// Writes a double-quoted string. Except in Go's layout, YAML reads it as JSON does.
pub fn quote(out: &mut String, text: &str, layout: Layout) {
    let is_go = matches!(layout, Layout::Go);
    out.push('"');
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| MAY_NEED_ESCAPE[usize::from(byte)]) {
        out.push_str(&rest[..at]);
        let mut characters = rest[at..].chars();
        let Some(character) = characters.next() else { break };
        rest = characters.as_str();
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if character < ' ' || if is_go { is_escaped_for_html(character) } else { is_unprintable(character) } => {
                let _ = write!(out, "\\u{:04x}", character as u32);
            }
            _ => out.push(character),
        }
    }
    out.push_str(rest);
    out.push('"');
}
