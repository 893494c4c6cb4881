//! Feeds the tree from libyaml's events.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use libyaml_safer::{Encoding, ErrorKind, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};
use regex::{Captures, Regex};

use super::builder::{Builder, Collection};
use super::tree::{Form, Quoting, Tree};
use super::{Error, lines};

/// How much text may be read again for the sake of stand-ins.
const REREAD_BYTES: usize = 64 << 20;

/// kubectl takes two things that libyaml does not. Text of the same length stands in for them, so that offsets hold.
#[derive(Default)]
struct StandIns {
    /// An unused character, for `\'` in double quotes.
    apostrophe: Option<char>,
    /// Where a letter stands for the colon that ends a plain scalar in a flow collection, as in `[0.0.0.0:, x]`.
    colons: HashSet<usize>,
}

/// The first document of `text`, which ends in a line break, and where it ends.
pub fn parse(text: &str) -> Result<(Tree, usize), Error> {
    let mut text = Cow::Borrowed(text);
    let mut stand_ins = StandIns::default();
    let mut attempts = REREAD_BYTES / text.len().max(1);
    loop {
        let result = check_tags(&text, &stand_ins).and_then(|()| read(&text, &stand_ins));
        match &result {
            Err(error) if attempts > 0 && stand_ins.mend(&mut text, error) => attempts -= 1,
            _ => return result,
        }
    }
}

impl StandIns {
    /// Says whether the fault was one of the two.
    fn mend(&mut self, text: &mut Cow<str>, error: &Error) -> bool {
        let at = error.offset;
        let rest = text.as_bytes().get(at..).unwrap_or_default();
        if matches!(rest, [b':', b',' | b']' | b'}', ..]) {
            text.to_mut().replace_range(at..=at, "x");
            return self.colons.insert(at);
        }
        if !rest.starts_with(b"\\'") {
            return false;
        }
        let is_unused = |c: &char| !text.contains(*c) && !text.to_lowercase().contains(&format!("{:04x}", *c as u32));
        self.apostrophe = self.apostrophe.or_else(|| ('\u{7f0}'..='\u{7ff}').find(is_unused));
        let Some(stand_in) = self.apostrophe else { return false };
        text.to_mut().replace_range(at..at + 2, &stand_in.to_string());
        true
    }

    /// The value of the scalar that ends at `end`, as it was written.
    fn restore(&self, mut value: String, end: usize) -> String {
        if end > 0 && self.colons.contains(&(end - 1)) && value.ends_with('x') {
            value.pop();
            value.push(':');
        }
        self.apostrophe.map(|stand_in| value.replace(stand_in, "'")).unwrap_or(value)
    }
}

/// The parser panics on a tag that a comma follows, as in `[!a, b]`. Only the parser can tell such a tag from the same
/// text in a string. So it first reads a copy with `@` for `!`, which a string may hold, and no token may start with.
fn check_tags(text: &str, stand_ins: &StandIns) -> Result<(), Error> {
    static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"!(?:<[!-=?-~]*>|[-0-9A-Za-z_;/?:@&=+$.%!~*'()]*),").expect("the pattern is valid")
    });
    if memchr::memchr(b'!', text.as_bytes()).is_none() {
        return Ok(());
    }
    let Cow::Owned(copy) = SUSPECT.replace_all(text, |found: &Captures| found[0].replace('!', "@")) else {
        return Ok(());
    };
    match read(&copy, stand_ins) {
        Err(Error { offset, .. }) if copy.as_bytes().get(offset) != text.as_bytes().get(offset) => {
            Err(Error::syntax(offset, "a tag here is malformed; put a space after it"))
        }
        // Any other fault stops the text itself at the same place.
        Err(_) | Ok(_) => Ok(()),
    }
}

fn read(text: &str, stand_ins: &StandIns) -> Result<(Tree, usize), Error> {
    let mut parser = Parser::new();
    parser.set_input(text.as_bytes());
    parser.set_encoding(Encoding::Utf8);
    let mut builder = Builder::default();
    let form = |is_flow: bool| if is_flow { Form::Flow } else { Form::Block };
    loop {
        let event = parser.parse().map_err(|error| describe(text, &error))?;
        let start = event.start_mark.index as usize;
        let end = event.end_mark.index as usize;
        match event.data {
            EventData::StreamStart { .. } => {}
            EventData::DocumentStart { version_directive: None, tag_directives, .. } if tag_directives.is_empty() => {}
            EventData::DocumentStart { .. } => return Err(Error::syntax(start, "kubectl does not read directives")),
            EventData::DocumentEnd { .. } | EventData::StreamEnd => return Ok((builder.into_tree(), end)),
            EventData::Alias { anchor } => builder.alias(start..end, &anchor)?,
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let value = stand_ins.restore(value, end);
                // A missing value may be reported at the next token, lines further on, or before its own colon.
                let is_misplaced = start == end && !text[..start].ends_with([':', '-']);
                let after_key = || lines::after_colon(text, builder.last_end()).unwrap_or(builder.last_end());
                let (start, end) = if is_misplaced { (after_key(), after_key()) } else { (start, end) };
                let (quoting, end) = match style {
                    ScalarStyle::SingleQuoted => (Quoting::Single, end),
                    ScalarStyle::DoubleQuoted => (Quoting::Double, end),
                    ScalarStyle::Literal | ScalarStyle::Folded => {
                        (Quoting::Block, start + block_length(&text[start..end]))
                    }
                    _ => (Quoting::Plain, if start < end { lines::past_tabbed_lines(text, end) } else { end }),
                };
                builder.scalar(start..end, &value, quoting, tag.as_deref(), anchor)?;
            }
            EventData::SequenceStart { anchor, style, .. } => {
                builder.open(Collection::List, form(style == SequenceStyle::Flow), start, anchor)?;
            }
            EventData::MappingStart { anchor, style, .. } => {
                builder.open(Collection::Map, form(style == MappingStyle::Flow), start, anchor)?;
            }
            EventData::SequenceEnd | EventData::MappingEnd => {
                // The `]` that ends `[a: b]` also ends the mapping inside it, with an empty span or none.
                let is_bracket = end == start + 1 && matches!(text.as_bytes().get(start), Some(b']' | b'}'));
                builder.close(is_bracket.then_some(end))?;
            }
        }
    }
}

/// A block scalar's length without the empty lines after it, unless `+` makes them part of it.
fn block_length(source: &str) -> usize {
    let indicators = source.split_once(['|', '>']).map_or("", |(_, rest)| rest);
    let keeps =
        indicators.bytes().take(2).take_while(|byte| matches!(byte, b'+' | b'1'..=b'9')).any(|byte| byte == b'+');
    if keeps { lines::without_break(source).len() } else { source.trim_end_matches(['\n', '\r']).len() }
}

fn describe(text: &str, error: &libyaml_safer::Error) -> Error {
    let Some(mark) = error.problem_mark() else {
        let is_refused =
            |c: char| (c.is_control() && !"\t\n\r\u{85}".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
        return Error::syntax(text.find(is_refused).unwrap_or(0), "YAML allows no raw control character");
    };
    let noticed = mark.index as usize;
    let start = error.context_mark().map_or(noticed, |context| context.index as usize);
    let is_late = noticed >= text.len() || (error.kind() == ErrorKind::Scanner && is_unfinished(text, start, noticed));
    let offset = if is_late { start } else { noticed };
    let message = match error.context().filter(|context| !context.is_empty()) {
        Some(context) => format!("invalid YAML: {} {context}", error.problem()),
        None => format!("invalid YAML: {}", error.problem()),
    };
    Error::syntax(offset, message)
}

/// Whether the token at `start` lacks its closing quote or its colon, which is noticed only on a later line. Else what
/// was noticed there is a tab, or a wrong escape in double quotes.
fn is_unfinished(text: &str, start: usize, noticed: usize) -> bool {
    let Some(token) = text.get(start..noticed) else { return false };
    let is_at = |byte: u8, offset: usize| text.as_bytes().get(offset) == Some(&byte);
    // The digits of `\x` and `\u` start two bytes after their backslash.
    let is_escape = token.starts_with('"') && (is_at(b'\\', noticed) || is_at(b'\\', noticed.wrapping_sub(2)));
    lines::has_break(token) && !is_at(b'\t', noticed) && !is_escape
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_short_text_makes_the_parser_panic() {
        let pieces = ["!", "!<", ">", ",", "a", "[", "]", "'", "\"", " ", ":", "\n", "%TAG ", "&", "\\", "|"];
        let mut texts = vec![String::from("["), String::new()];
        for _ in 0..4 {
            texts = texts.iter().flat_map(|text| pieces.map(|piece| format!("{text}{piece}"))).collect();
        }
        let faults = texts.iter().filter_map(|text| parse(&format!("{text}\n")).err());
        assert!(faults.filter(|fault| fault.message.starts_with("a tag here")).count() > 1000);
        for text in ["[a!b, 'c !d, e', \"!,\"]\n", "a: b !c, d # !e,\n", "[!<tag:yaml.org,2002:str> 1, !!str 2]\n"] {
            assert!(parse(text).is_ok(), "{text}");
        }
    }

    #[test]
    fn a_fault_is_shown_where_it_must_be_mended() {
        for (text, rest) in [
            ("a: 1\nb\nc: 2\n", "b\nc: 2\n"),
            ("a: 1\nb 2\n  c: 3\n", "b 2\n  c: 3\n"),
            ("a: 1\n\"b\"\n\nc: 2\n", "\"b\"\n\nc: 2\n"),
            ("a: \"b\nc: 2\n", "\"b\nc: 2\n"),
            ("a: 'b\n...\n", "'b\n...\n"),
            ("a: \"b\n  c\\q\"\n", "\\q\"\n"),
            ("a: \"b\n  c\\xzz\"\n", "zz\"\n"),
            ("a:\n  b: c\n\td: 1\n", "\td: 1\n"),
            ("a: |\n  b\n\tc\n", "\tc\n"),
            ("a:\n  b: 1\n c: 2\n", "c: 2\n"),
        ] {
            assert_eq!(&text[parse(text).unwrap_err().offset..], rest, "{text:?}");
        }
    }
}
