//! How a document is laid out, so that new text can follow it.

use super::tree::{Form, Mark, Shape, Tree};
use super::{Spellings, Syntax, lines};
use crate::value::Text;

#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub newline: &'static str,
    /// From a key to the keys below it.
    pub indent: usize,
    /// From a key to the dashes below it.
    pub list_indent: usize,
    /// From a dash to its item.
    pub item_indent: usize,
    pub json: Option<JsonStyle<'a>>,
    /// Whether text of several lines may be written as a `|` block.
    pub literals: bool,
    /// Whether to use only forms whose meaning cannot depend on the text around them.
    pub is_cautious: bool,
    /// File modes to write in octal, with their spellings.
    pub octals: &'a [(i64, Text)],
    /// These say which strings with variables need quotes.
    pub spellings: &'a [&'a Spellings],
}

#[derive(Clone, Copy)]
pub struct JsonStyle<'a> {
    /// One level of indentation.
    pub unit: &'a str,
    pub is_spaced: bool,
}

impl Default for Style<'_> {
    fn default() -> Self {
        Style {
            newline: "\n",
            indent: 2,
            list_indent: 0,
            item_indent: 2,
            json: None,
            literals: true,
            is_cautious: false,
            octals: &[],
            spellings: &[],
        }
    }
}

impl<'a> Style<'a> {
    pub fn of(text: &'a str, tree: &Tree, syntax: Syntax) -> Style<'a> {
        let mut found = Found::default();
        found.search(text, tree, &tree.root);
        let default = Style::default();
        Style {
            newline: lines::newline(text),
            indent: found.indent.unwrap_or(default.indent),
            list_indent: found.list_indent.unwrap_or(default.list_indent),
            item_indent: found.item_indent.unwrap_or(default.item_indent),
            json: json_style(text, tree, syntax),
            // Readers disagree about a block that ends a file without a line break.
            literals: text.ends_with(['\n', '\r']),
            is_cautious: false,
            octals: &[],
            spellings: &[],
        }
    }

    pub fn cautious(self) -> Style<'a> {
        Style { literals: false, is_cautious: true, ..self }
    }
}

/// JSON after a `---` line is read as YAML, but stays JSON.
fn json_style<'a>(text: &'a str, tree: &Tree, syntax: Syntax) -> Option<JsonStyle<'a>> {
    let root = &tree.root;
    let Some([key, value]) = tree.keys_and_values(root).first() else {
        return (syntax == Syntax::Json).then_some(JsonStyle { unit: "  ", is_spaced: true });
    };
    let is_json = syntax == Syntax::Json
        || (matches!(root.shape, Shape::Map(Form::Flow)) && text[key.start()..].starts_with('"'));
    let outer = lines::margin(text, root.start()).unwrap_or("");
    let unit = lines::margin(text, key.start()).map_or("  ", |margin| margin.strip_prefix(outer).unwrap_or(margin));
    is_json.then_some(JsonStyle { unit, is_spaced: value.start() > key.end() + 1 })
}

#[derive(Default)]
struct Found {
    indent: Option<usize>,
    list_indent: Option<usize>,
    item_indent: Option<usize>,
}

impl Found {
    fn search(&mut self, text: &str, tree: &Tree, parent: &Mark) {
        let is_complete = self.indent.is_some() && self.list_indent.is_some() && self.item_indent.is_some();
        if is_complete || !parent.is_block() {
            return;
        }
        for [key, value] in tree.keys_and_values(parent) {
            let from_key = |offset: usize| lines::column(text, offset).checked_sub(lines::column(text, key.start()));
            match (value.shape, tree.children(value).first()) {
                (Shape::Map(Form::Block), Some(first)) if self.indent.is_none() => {
                    self.indent = from_key(first.start()).filter(|indent| *indent > 0);
                }
                (Shape::List(Form::Block), Some(first)) => {
                    let Some(dash) = lines::next_dash(text, value.start()) else { continue };
                    let gap = text.get(dash..first.start()).filter(|gap| gap.len() > 1 && !lines::has_break(gap));
                    self.list_indent = self.list_indent.or_else(|| from_key(dash));
                    self.item_indent = self.item_indent.or(gap.map(str::len));
                }
                _ => {}
            }
        }
        for child in tree.children(parent).iter().filter(|child| !child.children.is_empty()) {
            self.search(text, tree, child);
        }
    }
}
