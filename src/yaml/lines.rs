//! Finding lines around byte offsets. A line ends in LF, CRLF or a lone CR.

use std::borrow::Cow;

/// The line break that the text uses.
pub fn newline(text: &str) -> &'static str {
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// The text with a final line break, as kubectl hands it to its parser.
pub fn terminated(text: &str) -> Cow<'_, str> {
    if text.ends_with(['\n', '\r']) { text.into() } else { [text, newline(text)].concat().into() }
}

pub fn without_break(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}

pub fn start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// The start of the line after the one that `offset` is in.
pub fn next(text: &str, offset: usize) -> usize {
    if text.as_bytes().get(offset) == Some(&b'\n') {
        return offset + 1;
    }
    match memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]) {
        Some(at) if text[offset + at..].starts_with("\r\n") => offset + at + 2,
        Some(at) => offset + at + 1,
        None => text.len(),
    }
}

pub fn column(text: &str, offset: usize) -> usize {
    offset - start(text, offset)
}

/// How many spaces the text starts with.
#[inline]
pub fn indentation(text: &str) -> usize {
    // A third of a manifest is indentation, so it is taken eight bytes at a time.
    let (words, rest) = text.as_bytes().as_chunks::<8>();
    for (position, word) in words.iter().enumerate() {
        let others = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return position * 8 + others.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|byte| **byte == b' ').count()
}

pub fn has_break(text: &str) -> bool {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some()
}

/// The blanks before `offset`, if nothing else is before it on its line.
pub fn margin(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| &text[before.len()..offset])
}

/// The column of the comment that fills the line starting at `line`, if one does.
fn comment_column(text: &str, line: usize) -> Option<usize> {
    let column = indentation(&text[line..]);
    text[line + column..].starts_with('#').then_some(column)
}

/// From the start of a line, past the comment lines indented beyond `column`, which belong to what is above them.
pub fn past_inner_comments(text: &str, mut line: usize, column: usize) -> usize {
    while comment_column(text, line).is_some_and(|found| found > column) {
        line = next(text, line);
    }
    line
}

/// From the start of a line, past blank lines, and past the margin of a comment after them.
pub fn past_blanks(text: &str, line: usize) -> usize {
    let rest = text[line..].trim_start_matches([' ', '\t', '\n', '\r']);
    let content = text.len() - rest.len();
    if rest.starts_with('#') { content } else { start(text, content) }
}

/// From the start of a line, back over the comment lines that introduce it.
pub fn before_leading_comments(text: &str, mut line: usize, column: usize) -> usize {
    while line > 0 {
        let above = start(text, without_break(&text[..line]).len());
        if comment_column(text, above).is_none_or(|found| found > column) {
            break;
        }
        line = above;
    }
    line
}

/// From the end of a plain scalar, to the end of the last blank or comment line after it that is indented with a tab.
/// Such a line is legal nowhere else, so it must stay or go with the scalar.
pub fn past_tabbed_lines(text: &str, mut end: usize) -> usize {
    let rest = text[end..].trim_start_matches([' ', '\t', '\n', '\r']);
    let gap = &text[end..text.len() - rest.len()];
    if let Some(tab) = gap.rfind('\t').filter(|tab| has_break(&gap[..*tab])) {
        let is_blank = has_break(&gap[tab..]) || rest.starts_with('#');
        end = if is_blank { without_break(&text[..next(text, end + tab)]).len() } else { end };
    }
    end
}

/// The next `-` indicator from `offset`, past blanks, comments, anchors and tags.
pub fn next_dash(text: &str, mut offset: usize) -> Option<usize> {
    loop {
        match text.as_bytes().get(offset)? {
            b'-' => return Some(offset),
            b'#' => offset = next(text, offset),
            b'&' | b'!' => offset += text[offset..].find([' ', '\t', '\n', '\r'])?,
            b' ' | b'\t' | b'\n' | b'\r' => offset += 1,
            _ => return None,
        }
    }
}

/// The offset after the colon that follows a key on its line.
pub fn after_colon(text: &str, key_end: usize) -> Option<usize> {
    if text[key_end..].starts_with(':') {
        return Some(key_end + 1);
    }
    text[key_end..].trim_start_matches([' ', '\t']).strip_prefix(':').map(|rest| text.len() - rest.len())
}
