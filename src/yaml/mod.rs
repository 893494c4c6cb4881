//! Text to values with positions, and values back to the smallest edit. Knows nothing of Kubernetes, except that it
//! reads YAML the way kubectl does.

mod builder;
mod emit;
mod encoding;
mod json;
mod json_items;
mod libyaml;
mod lines;
mod list;
mod octals;
mod quick;
mod scalar;
pub mod spelling_diff;
mod spellings;
mod splice;
mod stream;
mod style;
mod tree;

use std::borrow::Cow;
use std::ops::Range;

pub use emit::{print, print_as_in};
pub use encoding::{Encoding, decode};
pub use list::items;
pub use spellings::Spellings;
pub use stream::{Chunk, Syntax, check_count, split};
pub use tree::Node;

use tiny_sort::stable;

use crate::diagnostic::Code;
use crate::limits;
use crate::value::{Path, Value};
use style::Style;
use tree::Tree;

/// Why text could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// In bytes from the start of the text given.
    pub offset: usize,
}

impl Error {
    fn syntax(offset: usize, message: impl Into<String>) -> Error {
        Error { code: Code::Syntax, message: message.into(), offset }
    }

    fn limit(offset: usize, message: impl Into<String>) -> Error {
        Error { code: Code::Limit, message: message.into(), offset }
    }
}

/// No edit was found that reads back as the wanted value.
#[derive(Debug, thiserror::Error)]
#[error("this document's layout cannot be edited safely")]
pub struct Uneditable;

/// One document: its text, and the tree that was read from it.
pub struct Document<'a> {
    text: Cow<'a, str>,
    syntax: Syntax,
    tree: Tree,
    /// Where reading stopped.
    end: usize,
}

impl<'a> Document<'a> {
    pub fn parse(text: impl Into<Cow<'a, str>>, syntax: Syntax) -> Result<Document<'a>, Error> {
        let text = text.into();
        check_size(&text)?;
        let (tree, end) = match syntax {
            Syntax::Json => (json::parse(&text)?, text.len()),
            Syntax::Yaml => {
                let source = lines::terminated(&text);
                quick::parse(&source).map_or_else(|| libyaml::parse(&source), |tree| Ok((tree, source.len())))?
            }
        };
        Ok(Document { text, syntax, tree, end })
    }

    pub fn empty() -> Document<'static> {
        Document { text: "".into(), syntax: Syntax::Yaml, tree: Tree::default(), end: 0 }
    }

    /// Reads other text in this document's syntax.
    pub fn reread(&self, text: String) -> Result<Document<'static>, Error> {
        Document::parse(text, self.syntax)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> Cow<'a, str> {
        self.text
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root()
    }

    pub fn value(&self) -> &Value {
        &self.tree.value
    }

    /// Where there is content after the document's end, which kubectl never reads.
    pub fn ignored_text(&self) -> Option<usize> {
        let mut offset = self.end;
        for line in self.text.get(self.end..)?.split_inclusive(['\n', '\r']) {
            let content = line.trim();
            if !(content.is_empty() || content.starts_with(['#', '%']) || matches!(content, "..." | "---")) {
                return Some(offset);
            }
            offset += line.len();
        }
        None
    }

    /// The document changed as little as possible to hold `wanted`, and read back to prove that it does.
    pub fn edit(&self, wanted: &Value) -> Result<Document<'static>, Uneditable> {
        self.edit_in(wanted, Style::of(&self.text, &self.tree, self.syntax))
    }

    /// As [`edit`](Self::edit), with new text spelt as in `spellings`, or else as the document has it elsewhere.
    pub fn edit_with(&self, wanted: &Value, spellings: &Spellings) -> Result<Document<'static>, Uneditable> {
        let own = Spellings::of_variables(&[&self.text]);
        let style = Style::of(&self.text, &self.tree, self.syntax);
        self.edit_in(wanted, Style { octals: &spellings.octals.0, spellings: &[spellings, &own], ..style })
    }

    fn edit_in(&self, wanted: &Value, style: Style) -> Result<Document<'static>, Uneditable> {
        let holding = |text: String| self.reread(text).ok().filter(|edited| edited.value() == wanted);
        let attempt = |style: Style| holding(self.splice(wanted, &style)?);
        // A `|+` block that comes to end the text needs the line break that the text lacked.
        let with_final_break = || holding(splice::splice(&lines::terminated(&self.text), self.root(), wanted, &style)?);
        attempt(style).or_else(|| attempt(style.cautious())).or_else(with_final_break).ok_or(Uneditable)
    }

    /// The text that [`edit`](Self::edit) tries first, not read back.
    pub fn draft(&self, wanted: &Value) -> Option<String> {
        self.splice(wanted, &Style::of(&self.text, &self.tree, self.syntax))
    }

    fn splice(&self, wanted: &Value, style: &Style) -> Option<String> {
        let source = lines::terminated(&self.text);
        let mut text = splice::splice(&source, self.root(), wanted, style)?;
        if source.len() > self.text.len() {
            text.truncate(lines::without_break(&text).len());
        }
        Some(text)
    }

    /// Where the lines of the list item at `path` are, and those lines with the dash in column 0. Both include the
    /// comments above the item. `None` unless the item has lines of its own, and no alias.
    pub fn item_lines(&self, path: &Path) -> Option<(Range<usize>, String)> {
        let text = &*self.text;
        let (node, item) = self.root().nearest(path);
        if node.value != path.read(self.value()) || item.has_alias {
            return None;
        }
        let dash = text[..item.start()].trim_end_matches(' ').strip_suffix('-')?.len();
        let column = lines::margin(text, dash)?.len();
        let start = lines::before_leading_comments(text, dash - column, column);
        let end = lines::past_inner_comments(text, lines::next(text, item.end().min(text.len())), column);
        let shifted =
            text[start..end].lines().map(|line| line[lines::indentation(line).min(column)..].to_owned() + "\n");
        Some((start..end, shifted.collect()))
    }

    /// The document without these stretches of its text. `None` if it cannot be read so, as when an anchor goes.
    pub fn without(&self, mut cuts: Vec<Range<usize>>) -> Option<Document<'static>> {
        stable::sort_by_key(&mut cuts, |cut| cut.start);
        let (mut rest, mut done) = (String::new(), 0);
        for cut in cuts {
            rest += self.text.get(done..cut.start)?;
            done = cut.end;
        }
        self.reread(rest + &self.text[done..]).ok()
    }

    /// Each comment, with its offset.
    pub fn comments(&self) -> Vec<(usize, &str)> {
        let mut comments = Vec::new();
        let mut line_end = 0;
        for offset in memchr::memchr_iter(b'#', self.text.as_bytes()) {
            if offset >= line_end && !self.tree.has_scalar_at(offset) {
                line_end = lines::next(&self.text, offset);
                comments.push((offset, self.text[offset..line_end].trim_end()));
            }
        }
        comments
    }
}

/// Whether the fast path, if it takes `text` at all, gives libyaml's tree.
#[cfg(any(test, fuzzing))]
pub fn readers_agree(text: &str) -> Option<bool> {
    let source = lines::terminated(text);
    let quick = quick::parse(&source)?;
    Some(libyaml::parse(&source).is_ok_and(|(slow, _)| slow == quick && slow.value.is_identical(&quick.value)))
}

pub fn check_size(text: &str) -> Result<(), Error> {
    if text.len() > limits::DOCUMENT_BYTES {
        return Err(Error::limit(0, format!("this document is larger than {} MiB", limits::DOCUMENT_BYTES >> 20)));
    }
    Ok(())
}
