//! A fast path for the YAML that most manifests are written in: block collections, simple block scalars, and other
//! scalars and flow collections that fit on one line. It gives up on anything else, faults included, and libyaml then
//! decides. Tests and a fuzz target hold it to the very tree that libyaml gives.

use std::borrow::Cow;

use super::builder::{Builder, Collection};
use super::lines::{self, indentation, without_break};
use super::scalar;
use super::tree::{Form, Quoting, Tree};
use crate::value::json;

/// Well below the length at which YAML stops taking a key for one.
const LONGEST_KEY: usize = 500;

const MAY_END_PLAIN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = matches!(byte, b'\n' | b'\r' | b':' | b'#' | b',' | b'[' | b']' | b'{' | b'}' | b'?');
        byte += 1;
    }
    table
};

/// `text` ends in a line break.
pub fn parse(text: &str) -> Option<Tree> {
    if !has_ordinary_characters(text) {
        return None;
    }
    let mut scanner = Scanner { text, at: 0, column: None, builder: Builder::new() };
    scanner.skip_to_content();
    scanner.block(scanner.column?)?;
    scanner.column.is_none().then(|| scanner.builder.into_tree())
}

/// Whether all is printable but for line breaks, which are LF or CRLF. A CR thus always ends its line.
fn has_ordinary_characters(text: &str) -> bool {
    // Without an early exit, the compiler tests many bytes at once.
    let is_plain_ascii =
        text.bytes().fold(true, |all, byte| all & (matches!(byte, b' '..=b'~') | (byte == b'\n') | (byte == b'\r')));
    if !is_plain_ascii
        && text.contains(|character| !matches!(character, '\n' | '\r') && json::is_unprintable(character))
    {
        return false;
    }
    memchr::memchr_iter(b'\r', text.as_bytes()).all(|at| text.as_bytes().get(at + 1) == Some(&b'\n'))
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// The indentation of the line being read; nothing at the end of the text.
    column: Option<usize>,
    builder: Builder,
}

struct Token<'a> {
    start: usize,
    end: usize,
    text: Cow<'a, str>,
    quoting: Quoting,
}

impl<'a> Scanner<'a> {
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn is_blank(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\n' | b'\r')
    }

    fn skip_spaces(&mut self) {
        while self.byte(self.at) == b' ' {
            self.at += 1;
        }
    }

    /// From the start of a line, past blank lines and comments.
    fn skip_to_content(&mut self) {
        self.column = None;
        while self.at < self.text.len() {
            let line = self.at;
            self.at += indentation(&self.text[line..]);
            if !matches!(self.byte(self.at), b'\n' | b'\r' | b'#') {
                self.column = Some(self.at - line);
                return;
            }
            self.at = lines::next(self.text, self.at);
        }
    }

    /// Moves on to the next line with content, if this one has no more.
    #[inline]
    fn end_line(&mut self) -> Option<()> {
        self.skip_spaces();
        match self.byte(self.at) {
            b'\n' => self.at += 1,
            b'\r' => self.at += 2,
            b'#' if self.byte(self.at - 1) == b' ' => self.at = lines::next(self.text, self.at),
            _ => return None,
        }
        self.skip_to_content();
        Some(())
    }

    fn is_at_dash(&self) -> bool {
        self.byte(self.at) == b'-' && self.is_blank(self.at + 1)
    }

    /// Whether a scalar that ends here is a key.
    fn is_at_colon(&self) -> bool {
        self.byte(self.at) == b':' && self.is_blank(self.at + 1)
    }

    fn block(&mut self, column: usize) -> Option<()> {
        if self.is_at_dash() {
            return self.list(column);
        }
        let key = self.token(Form::Block)?;
        self.map(key, column)
    }

    fn list(&mut self, column: usize) -> Option<()> {
        self.builder.open(Collection::List, Form::Block, self.at, None).ok()?;
        while self.column == Some(column) && self.is_at_dash() {
            let dash = self.at;
            self.at += 1;
            self.skip_spaces();
            if matches!(self.byte(self.at), b'[' | b'{' | b'|' | b'>') {
                self.value(column)?;
                continue;
            }
            let first = self.token(Form::Block)?;
            if self.is_at_colon() {
                let inner = column + first.start - dash;
                self.map(first, inner)?;
            } else {
                self.add(&first)?;
                self.end_line()?;
            }
        }
        self.close(column)
    }

    fn map(&mut self, mut key: Token<'a>, column: usize) -> Option<()> {
        self.builder.open(Collection::Map, Form::Block, key.start, None).ok()?;
        loop {
            self.key(&key)?;
            let after_colon = self.at;
            match self.end_line().map(|()| self.column) {
                None => self.value(column)?,
                Some(Some(inner)) if inner > column || (inner == column && self.is_at_dash()) => self.block(inner)?,
                Some(_) => {
                    self.add(&Token { start: after_colon, end: after_colon, text: "".into(), quoting: Quoting::Plain })?
                }
            }
            if self.column != Some(column) {
                return self.close(column);
            }
            key = self.token(Form::Block)?;
        }
    }

    /// A value that starts on the line of its key or dash, which is in `column`.
    fn value(&mut self, column: usize) -> Option<()> {
        match self.byte(self.at) {
            b'|' | b'>' => self.block_scalar(column)?,
            _ => self.inline(Form::Block)?,
        }
        self.end_line()
    }

    /// Takes a header with at most a `-`, and if it folds, only one paragraph without further indentation.
    fn block_scalar(&mut self, column: usize) -> Option<()> {
        let start = self.at;
        let body_start = lines::next(self.text, self.at);
        let header = without_break(&self.text[start..body_start]);
        let body = &self.text[body_start..];
        let folds = header.starts_with('>');
        let indent = indentation(body);
        if !matches!(&header[1..], "" | "-") || indent <= column {
            return None;
        }
        let is_blank = |line: &str| indentation(line) == line.len();
        let mut lines: Vec<&str> =
            body.lines().take_while(|line| is_blank(line) || indentation(line) >= indent).collect();
        while lines.pop_if(|line| line.is_empty()).is_some() {}
        let is_simple = |line: &&str| {
            if is_blank(line) { line.is_empty() && !folds } else { !folds || indentation(line) == indent }
        };
        if !lines.iter().all(is_simple) {
            return None;
        }
        let above_last: usize = body.split_inclusive('\n').take(lines.len().checked_sub(1)?).map(str::len).sum();
        self.at = body_start + above_last + lines.last()?.len();
        for line in &mut lines {
            *line = line.get(indent..).unwrap_or_default();
        }
        let text = lines.join(if folds { " " } else { "\n" }) + if header.ends_with('-') { "" } else { "\n" };
        self.add(&Token { start, end: self.at, text: text.into(), quoting: Quoting::Block })
    }

    /// A line indented further would continue the last scalar, or be a fault.
    fn close(&mut self, column: usize) -> Option<()> {
        (self.column <= Some(column)).then(|| self.builder.close(None).ok())?
    }

    #[inline(always)]
    fn key(&mut self, key: &Token) -> Option<()> {
        if !self.is_at_colon() || key.end - key.start >= LONGEST_KEY {
            return None;
        }
        self.add(key)?;
        self.at += 1;
        Some(())
    }

    #[inline(always)]
    fn add(&mut self, token: &Token) -> Option<()> {
        if token.quoting != Quoting::Plain || scalar::is_ordinary_word(&token.text) {
            return self.builder.string(token.start..token.end, &token.text, token.quoting);
        }
        self.builder.scalar(token.start..token.end, &token.text, token.quoting, None, None).ok()
    }

    fn inline(&mut self, within: Form) -> Option<()> {
        self.skip_spaces();
        let (collection, closer) = match self.byte(self.at) {
            b'[' => (Collection::List, b']'),
            b'{' => (Collection::Map, b'}'),
            _ => {
                let token = self.token(within)?;
                return self.add(&token);
            }
        };
        self.builder.open(collection, Form::Flow, self.at, None).ok()?;
        self.at += 1;
        self.skip_spaces();
        while self.byte(self.at) != closer {
            if collection == Collection::Map {
                self.token(Form::Flow).and_then(|key| self.key(&key))?;
            }
            self.inline(Form::Flow)?;
            self.skip_spaces();
            match self.byte(self.at) {
                b',' => self.at += 1,
                other if other != closer => return None,
                _ => {}
            }
            self.skip_spaces();
        }
        self.at += 1;
        self.builder.close(Some(self.at)).ok()
    }

    /// Inlined, as handing a token back through memory costs as much as finding it.
    #[inline(always)]
    fn token(&mut self, within: Form) -> Option<Token<'a>> {
        let start = self.at;
        let first = self.byte(start);
        if matches!(first, b'\'' | b'"') {
            let text = self.quoted(first)?;
            let quoting = if first == b'"' { Quoting::Double } else { Quoting::Single };
            return Some(Token { start, end: self.at, text, quoting });
        }
        if !first.is_ascii_alphanumeric() && !self.may_start_plain() {
            return None;
        }
        let text = self.plain(within)?.into();
        Some(Token { start, end: self.at, text, quoting: Quoting::Plain })
    }

    fn may_start_plain(&self) -> bool {
        let is_marker = self.text.get(self.at..).is_some_and(|rest| rest.starts_with("---") || rest.starts_with("..."));
        !(is_marker || self.is_at_dash() || self.is_blank(self.at) || scalar::is_indicator(self.byte(self.at)))
    }

    #[inline(always)]
    fn plain(&mut self, within: Form) -> Option<&'a str> {
        let start = self.at;
        let mut at = self.at;
        loop {
            at += self.text.as_bytes()[at..].iter().position(|byte| MAY_END_PLAIN[usize::from(*byte)])?;
            match (self.byte(at), within) {
                (b'\n' | b'\r', _) | (b',' | b']' | b'}', Form::Flow) => break,
                (b':', _) if self.is_blank(at + 1) => break,
                (b'#', _) if self.byte(at - 1) == b' ' => break,
                (b':', Form::Flow) if !self.byte(at + 1).is_ascii_alphanumeric() && self.byte(at + 1) != b'/' => {
                    return None;
                }
                (b'[' | b'{' | b'?', Form::Flow) => return None,
                _ => at += 1,
            }
        }
        while at > start && self.byte(at - 1) == b' ' {
            at -= 1;
        }
        self.at = at;
        self.text.get(start..at)
    }

    #[inline(never)]
    fn quoted(&mut self, quote: u8) -> Option<Cow<'a, str>> {
        let mut text = Cow::Borrowed("");
        let mut from = self.at + 1;
        loop {
            let escape = if quote == b'"' { b'\\' } else { quote };
            let stop = from + memchr::memchr3(quote, escape, b'\n', self.text.as_bytes().get(from..)?)?;
            text += &self.text[from..stop];
            text += match (self.byte(stop), self.byte(stop + 1)) {
                (b'\'', b'\'') => "'",
                (b'\\', b'"') => "\"",
                (b'\\', b'\\') => "\\",
                (b'\\', b'n') => "\n",
                (b'\\' | b'\n', _) => return None,
                _ => {
                    self.at = stop + 1;
                    return Some(text);
                }
            };
            from = stop + 2;
        }
    }
}
