//! Values as new text. Lines end in LF here; the splicer converts them.

use super::style::Style;
use super::tree::{Form, Quoting};
use super::{Spellings, octals, scalar};
use crate::value::Value;
use crate::value::json::{self, Layout};

/// A mapping or list as a block-style document.
pub fn print(value: &Value) -> String {
    print_in(value, &Style::default())
}

/// As [`print`], with quotes around each variable that has them in `text`.
pub fn print_as_in(value: &Value, text: &str) -> String {
    print_in(value, &Style { spellings: &[&Spellings::of_variables(&[text])], ..Style::default() })
}

fn print_in(value: &Value, style: &Style) -> String {
    let mut emitter = Emitter::new(style, &[]);
    if value.has_children() {
        emitter.block(value, 0);
    } else {
        emitter.inline(value, Form::Block, Quoting::Plain);
        emitter.out.push('\n');
    }
    emitter.out
}

/// The text of a list item that moves, with its dash in column 0.
pub struct Moved<'a> {
    pub item: &'a Value,
    pub text: String,
}

pub struct Emitter<'a> {
    pub out: String,
    style: &'a Style<'a>,
    moved: &'a [Moved<'a>],
}

impl<'a> Emitter<'a> {
    pub fn new(style: &'a Style, moved: &'a [Moved]) -> Emitter<'a> {
        Emitter { out: String::with_capacity(512), style, moved }
    }

    fn pad(&mut self, width: usize) {
        const SPACES: &str = "                                ";
        for _ in 0..width / SPACES.len() {
            self.out.push_str(SPACES);
        }
        self.out.push_str(&SPACES[..width % SPACES.len()]);
    }

    fn block(&mut self, collection: &Value, column: usize) {
        for (key, value) in collection.entries() {
            self.entry(key, value, column);
        }
        for item in collection.items() {
            self.item(item, column);
        }
    }

    pub fn entry(&mut self, key: &str, value: &Value, column: usize) {
        self.pad(column);
        self.unpadded_entry(key, value, column);
    }

    fn unpadded_entry(&mut self, key: &str, value: &Value, column: usize) {
        self.string(key, Form::Block, Quoting::Plain);
        self.out.push(':');
        match octals::spelling(self.style.octals, key, value) {
            Some(octal) => self.out.extend([" ", octal, "\n"]),
            None => self.after_key(value, column),
        }
    }

    pub fn item(&mut self, item: &Value, column: usize) {
        if let Some(moved) = self.moved.iter().find(|moved| std::ptr::eq(moved.item, item)) {
            return self.indented(&moved.text, column);
        }
        self.pad(column);
        self.out.push('-');
        self.after_dash(item, column);
    }

    fn indented(&mut self, text: &str, column: usize) {
        for line in text.lines() {
            self.pad(if line.is_empty() { 0 } else { column });
            self.out.push_str(line);
            self.out.push('\n');
        }
    }

    /// What follows the colon of a key in `column`, to the end of its last line.
    pub fn after_key(&mut self, value: &Value, column: usize) {
        if value.has_children() {
            self.out.push('\n');
            return self.block(value, column + if value.is_map() { self.style.indent } else { self.style.list_indent });
        }
        self.leaf(value, column + self.style.indent);
    }

    /// What follows a dash in `column`, to the end of its last line.
    pub fn after_dash(&mut self, item: &Value, column: usize) {
        let inner = column + self.style.item_indent;
        if let Some(((key, value), rest)) = item.entries().split_first() {
            self.pad(self.style.item_indent - 1);
            self.unpadded_entry(key, value, inner);
            for (key, value) in rest {
                self.entry(key, value, inner);
            }
        } else if item.has_children() {
            self.out.push('\n');
            self.block(item, inner);
        } else {
            self.leaf(item, inner);
        }
    }

    fn leaf(&mut self, value: &Value, content_column: usize) {
        self.out.push(' ');
        if self.is_literal(value) {
            self.out.push_str(if value.str().ends_with('\n') { "|\n" } else { "|-\n" });
            return self.indented(value.str(), content_column);
        }
        self.inline(value, Form::Block, Quoting::Plain);
        self.out.push('\n');
    }

    /// Whether a string is written as a `|` block, which needs no indicator but the chomping one.
    pub fn is_literal(&self, value: &Value) -> bool {
        let text = value.str();
        self.style.literals
            && memchr::memchr(b'\n', text.as_bytes()).is_some()
            && !text.starts_with([' ', '\n'])
            && !text.ends_with("\n\n")
            && text.split('\n').all(|line| !line.ends_with(' ') && !json::has_unprintable(line))
    }

    /// A value on one line, inside a collection of the given form.
    pub fn inline(&mut self, value: &Value, within: Form, preferred: Quoting) {
        match value {
            Value::Str(text) => self.string(text, within, preferred),
            Value::List(items) => {
                self.out.push('[');
                for (position, item) in items.iter().enumerate() {
                    self.out.push_str(if position > 0 { ", " } else { "" });
                    self.inline(item, Form::Flow, Quoting::Plain);
                }
                self.out.push(']');
            }
            Value::Map(entries) => {
                self.out.push('{');
                for (position, (key, value)) in entries.iter().enumerate() {
                    self.out.push_str(if position > 0 { ", " } else { "" });
                    self.flow_member(Some(key), value, None);
                }
                self.out.push('}');
            }
            other => self.out.push_str(&other.to_string()),
        }
    }

    /// A member of a flow collection. `margin` starts its line, if it has a line to itself.
    pub fn flow_member(&mut self, key: Option<&str>, value: &Value, margin: Option<&str>) {
        let Some(style) = self.style.json else {
            if let Some(key) = key {
                self.string(key, Form::Flow, Quoting::Plain);
                self.out.push_str(": ");
                if let Some(octal) = octals::spelling(self.style.octals, key, value) {
                    return self.out.push_str(octal);
                }
            }
            return self.inline(value, Form::Flow, Quoting::Plain);
        };
        let one_line = if style.is_spaced { Layout::Spaced } else { Layout::Compact };
        if let Some(key) = key {
            json::quote(&mut self.out, key, one_line);
            self.out.push_str(one_line.colon());
        }
        let layout = margin.map_or(one_line, |margin| Layout::Indented { margin, unit: style.unit });
        self.out.push_str(&json::to_string(value, layout));
    }

    fn string(&mut self, text: &str, within: Form, preferred: Quoting) {
        let as_written = self.style.spellings.iter().find_map(|spellings| spellings.quoting_of(text));
        let preferred = as_written.filter(|_| preferred == Quoting::Plain).unwrap_or(preferred);
        let wants_quotes = matches!(preferred, Quoting::Single | Quoting::Double) || self.style.is_cautious;
        if json::has_unprintable(text) {
            json::quote(&mut self.out, text, Layout::Compact);
        } else if !wants_quotes && is_safe_unquoted(text, within) {
            self.out.push_str(text);
        } else if preferred == Quoting::Single || (preferred != Quoting::Double && text.contains('"')) {
            self.out.push('\'');
            let mut copied = 0;
            for quote in memchr::memchr_iter(b'\'', text.as_bytes()) {
                self.out.push_str(&text[copied..=quote]);
                // The next piece starts with the same quote, which so is doubled.
                copied = quote;
            }
            self.out.push_str(&text[copied..]);
            self.out.push('\'');
        } else {
            json::quote(&mut self.out, text, Layout::Compact);
        }
    }
}

/// Whether kubectl, kustomize and other YAML 1.1 readers all take printable text for this very string.
fn is_safe_unquoted(text: &str, within: Form) -> bool {
    if text.bytes().next().is_some_and(|first| first == b' ' || scalar::is_indicator(first)) {
        return false;
    }
    // Wider than kubectl's numbers: sexagesimals, and integers too large for it.
    let digits = text.trim_start_matches(['+', '-']);
    let is_numeric = |radix: u32, digits: &str| digits.chars().all(|c| c.is_digit(radix) || "_:.".contains(c));
    let looks_numeric = (digits.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && digits.matches('.').count() < 2)
        && (is_numeric(10, digits) || digits.strip_prefix("0x").is_some_and(|hex| is_numeric(16, hex)));
    !(scalar::resolve_plain(text).is_some()
        || looks_numeric
        || scalar::starts_like_date(text)
        || matches!(text, "<<" | "=" | "-")
        || ["- ", "---", "..."].iter().any(|start| text.starts_with(start))
        || text.ends_with([':', ' '])
        || (text.contains(' ') && (text.contains(": ") || text.contains(" #")))
        || (within == Form::Flow && text.contains([',', '[', ']', '{', '}', '?', ':'])))
}
