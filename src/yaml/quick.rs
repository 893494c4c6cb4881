//! A fast path for the YAML that most manifests are written in: block collections, simple block scalars, and other
//! scalars and flow collections that fit on one line. It gives up on anything else, faults included, and libyaml then
//! decides. Tests and a fuzz target hold it to the very tree that libyaml gives.

use std::borrow::Cow;

use super::lines::indentation;
use super::tree::{Builder, Collection, Form, Node, Quoting};
use crate::value::json;

/// Well below the length at which YAML stops taking a key for one.
const LONGEST_KEY: usize = 500;

/// `text` ends in a line break.
pub fn parse(text: &str) -> Option<Node> {
    let is_plain_ascii = text.bytes().fold(true, |all, byte| all & (matches!(byte, b' '..=b'~') | (byte == b'\n')));
    if !is_plain_ascii && text.contains(|character| character != '\n' && json::is_unprintable(character)) {
        return None;
    }
    let mut scanner = Scanner { text, at: 0, column: None, builder: Builder::default() };
    scanner.skip_to_content();
    scanner.block(scanner.column?)?;
    scanner.column.is_none().then(|| scanner.builder.into_root())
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
        matches!(self.byte(at), b' ' | b'\n')
    }

    fn skip_spaces(&mut self) {
        while self.byte(self.at) == b' ' {
            self.at += 1;
        }
    }

    fn skip_line(&mut self) {
        self.at = memchr::memchr(b'\n', &self.text.as_bytes()[self.at..]).map_or(self.text.len(), |n| self.at + n + 1);
    }

    /// From the start of a line, past blank lines and comments.
    fn skip_to_content(&mut self) {
        self.column = None;
        while self.at < self.text.len() {
            let line = self.at;
            self.skip_spaces();
            if !matches!(self.byte(self.at), b'\n' | b'#') {
                self.column = Some(self.at - line);
                return;
            }
            self.skip_line();
        }
    }

    /// Moves on to the next line with content, if this one has no more.
    fn end_line(&mut self) -> Option<()> {
        self.skip_spaces();
        if self.byte(self.at) != b'\n' && !(self.byte(self.at) == b'#' && self.byte(self.at - 1) == b' ') {
            return None;
        }
        self.skip_line();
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
        let (start, (header, body)) = (self.at, self.text[self.at..].split_once('\n')?);
        let (folds, indent) = (header.starts_with('>'), indentation(body));
        if !matches!(&header[1..], "" | "-") || indent <= column {
            return None;
        }
        let is_blank = |line: &str| indentation(line) == line.len();
        let mut lines: Vec<&str> =
            body.split('\n').take_while(|line| is_blank(line) || indentation(line) >= indent).collect();
        while lines.pop_if(|line| line.is_empty()).is_some() {}
        let is_simple = |line: &&str| {
            if is_blank(line) { line.is_empty() && !folds } else { !folds || indentation(line) == indent }
        };
        if !lines.iter().all(is_simple) {
            return None;
        }
        self.at += header.len() + lines.iter().map(|line| line.len() + 1).sum::<usize>();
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

    fn key(&mut self, key: &Token) -> Option<()> {
        (self.is_at_colon() && key.end - key.start < LONGEST_KEY).then(|| self.add(key))??;
        self.at += 1;
        Some(())
    }

    fn add(&mut self, token: &Token) -> Option<()> {
        self.builder.scalar(token.start..token.end, &token.text, token.quoting, None, None).ok()
    }

    fn inline(&mut self, within: Form) -> Option<()> {
        self.skip_spaces();
        let (collection, closer) = match self.byte(self.at) {
            b'[' => (Collection::List, b']'),
            b'{' => (Collection::Map, b'}'),
            _ => return self.token(within).and_then(|token| self.add(&token)),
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

    fn token(&mut self, within: Form) -> Option<Token<'a>> {
        let (start, rest) = (self.at, self.text.get(self.at..)?);
        let (text, quoting) = match self.byte(start) {
            quote @ (b'\'' | b'"') => {
                (self.quoted(quote)?, if quote == b'"' { Quoting::Double } else { Quoting::Single })
            }
            b'-' | b'.' if self.is_at_dash() || rest.starts_with("---") || rest.starts_with("...") => return None,
            first if b"\n?:,[]{}#&*!|>%@`".contains(&first) => return None,
            _ => (self.plain(within)?.into(), Quoting::Plain),
        };
        Some(Token { start, end: self.at, text, quoting })
    }

    fn plain(&mut self, within: Form) -> Option<&'a str> {
        let (start, mut at) = (self.at, self.at);
        loop {
            match (self.byte(at), within) {
                (b'\n', _) | (b',' | b']' | b'}', Form::Flow) => break,
                (b':', _) if self.is_blank(at + 1) => break,
                (b'#', _) if self.byte(at - 1) == b' ' => break,
                (b':', Form::Flow) if !self.byte(at + 1).is_ascii_alphanumeric() && self.byte(at + 1) != b'/' => {
                    return None;
                }
                (b'[' | b'{' | b'?', Form::Flow) => return None,
                _ => at += 1,
            }
        }
        let text = self.text[start..at].trim_end_matches(' ');
        self.at = start + text.len();
        Some(text)
    }

    fn quoted(&mut self, quote: u8) -> Option<Cow<'a, str>> {
        let (mut text, mut from) = (Cow::Borrowed(""), self.at + 1);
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
