//! Turns the difference between a tree and a wanted value into edits of the text.

mod align;
mod block;
mod flow;
mod moves;

use std::collections::HashSet;
use std::ops::Range;

use super::emit::{Emitter, Moved};
use super::lines;
use super::style::Style;
use super::tree::{Form, Mark, Node, Quoting, Shape, Tree};
use crate::value::Value;
use align::{Alignment, Member};
use moves::Removed;

/// `text` ends in a line break. Gives nothing if edits would overlap.
pub fn splice(text: &str, root: Node, wanted: &Value, style: &Style) -> Option<String> {
    let mut first = Splicer::new(text, style, &[], &[]);
    first.node(root, wanted, Slot::Root);
    let (moved, dashes) = moves::find(&first);
    if moved.is_empty() {
        return first.apply(0..text.len());
    }
    let mut second = Splicer::new(text, style, &moved, &dashes);
    second.node(root, wanted, Slot::Root);
    second.apply(0..text.len())
}

struct Edit {
    range: Range<usize>,
    text: String,
}

/// What holds a node.
#[derive(Clone, Copy)]
enum Slot<'a> {
    Root,
    /// A block mapping's key in `column`, whose colon ends at `indicator_end`.
    Key {
        column: usize,
        indicator_end: usize,
    },
    Dash {
        column: usize,
        indicator_end: usize,
    },
    /// A flow collection; `margin` starts the member's line, if it has a line to itself.
    Flow {
        margin: Option<&'a str>,
    },
}

struct Splicer<'a> {
    text: &'a str,
    style: &'a Style<'a>,
    edits: Vec<Edit>,
    /// Starts of anchored nodes that change or go. Their aliases must be written out.
    stale_anchors: HashSet<u32>,
    removed: Vec<Removed<'a>>,
    inserted: Vec<&'a Value>,
    moved: &'a [Moved<'a>],
    /// Where the moved items were.
    moved_dashes: &'a [usize],
}

impl<'a> Splicer<'a> {
    fn new(text: &'a str, style: &'a Style, moved: &'a [Moved], moved_dashes: &'a [usize]) -> Splicer<'a> {
        Splicer {
            text,
            style,
            edits: Vec::new(),
            stale_anchors: HashSet::new(),
            removed: Vec::new(),
            inserted: Vec::new(),
            moved,
            moved_dashes,
        }
    }

    fn emit(&self, write: impl FnOnce(&mut Emitter)) -> String {
        let mut emitter = Emitter::new(self.style, self.moved);
        write(&mut emitter);
        emitter.out
    }

    fn edit(&mut self, range: Range<usize>, text: String) {
        let text = if self.style.newline == "\n" { text } else { text.replace('\n', self.style.newline) };
        self.edits.push(Edit { range, text });
    }

    /// The text of `range` with the edits made. Insertions at one place keep the order they were found in.
    fn apply(mut self, range: Range<usize>) -> Option<String> {
        self.edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let mut out = String::with_capacity(range.len() + self.edits.iter().map(|edit| edit.text.len()).sum::<usize>());
        let mut copied = range.start;
        for edit in &self.edits {
            out.push_str(self.text.get(copied..edit.range.start)?);
            out.push_str(&edit.text);
            copied = edit.range.end;
        }
        out.push_str(self.text.get(copied..range.end)?);
        Some(out)
    }

    #[inline]
    fn node(&mut self, node: Node<'a>, wanted: &'a Value, slot: Slot<'a>) {
        let mark = node.mark;
        let is_same = node.value == wanted;
        let may_be_stale = match mark.shape {
            Shape::Alias => self.stale_anchors.contains(&mark.refers_to),
            _ => mark.has_alias && !self.stale_anchors.is_empty(),
        };
        if is_same && !may_be_stale {
            return;
        }
        if mark.has_anchor && !is_same {
            self.stale_anchors.insert(mark.bytes.start);
        }
        if self.only_values(node, wanted).is_none() {
            self.change(node, wanted, slot);
        }
    }

    fn change(&mut self, node: Node<'a>, wanted: &'a Value, slot: Slot<'a>) {
        let edited = Alignment::of(node, wanted).and_then(|alignment| {
            if node.mark.is_block() { self.block(node, &alignment) } else { self.flow(node, &alignment) }
        });
        if edited.is_none() {
            self.replace(node, wanted, slot);
        }
    }

    /// Writes out a key that is an alias of a node which changes or goes.
    fn key(&mut self, member: &Member) {
        if let Some((name, key)) = member.key
            && key.shape == Shape::Alias
            && self.stale_anchors.contains(&key.refers_to)
        {
            self.edit(key.span(), self.emit(|e| e.flow_member(None, &name.into(), None)));
        }
    }

    /// Notes that a node's text goes.
    fn forget(&mut self, tree: &Tree, mark: &Mark) {
        if mark.has_anchor {
            self.stale_anchors.insert(mark.bytes.start);
        }
        for child in tree.children(mark) {
            self.forget(tree, child);
        }
    }

    fn forget_member(&mut self, member: &Member) {
        if let Some((_, key)) = member.key {
            self.forget(member.node.tree, key);
        }
        self.forget(member.node.tree, member.node.mark);
    }

    fn replace(&mut self, node: Node<'a>, wanted: &'a Value, slot: Slot<'a>) {
        let mark = node.mark;
        self.forget(node.tree, mark);
        self.note_removed_items(node);
        self.inserted.extend(wanted.items());
        let quoting = match mark.shape {
            Shape::Scalar(quoting) => Some(quoting),
            _ => None,
        };
        let inline = |form: Form| self.emit(|e| e.inline(wanted, form, quoting.unwrap_or(Quoting::Plain)));
        let is_token = !mark.bytes.is_empty() && quoting.is_some_and(|quoting| quoting != Quoting::Block);
        let fits_token = !wanted.is_null() && !wanted.has_children() && !wanted.str().contains('\n');
        let text = match slot {
            Slot::Flow { margin } if self.style.json.is_some() => self.emit(|e| e.flow_member(None, wanted, margin)),
            Slot::Root | Slot::Flow { .. } => inline(Form::Flow),
            _ if is_token && fits_token => inline(Form::Block),
            Slot::Key { indicator_end, .. } if wanted.is_null() => return self.refill(mark, indicator_end, "\n"),
            Slot::Key { column, indicator_end } => {
                return self.refill(mark, indicator_end, &self.emit(|e| e.after_key(wanted, column)));
            }
            Slot::Dash { column, indicator_end } => {
                return self.refill(mark, indicator_end, &self.emit(|e| e.after_dash(wanted, column)));
            }
        };
        self.edit(mark.span(), text);
    }

    /// Replaces what follows a colon or dash, leaving a comment on that line where it is.
    fn refill(&mut self, mark: &Mark, indicator_end: usize, text: &str) {
        let (head, body) = text.split_once('\n').unwrap_or((text, ""));
        let end = mark.end().max(indicator_end);
        let second_line = lines::next(self.text, indicator_end);
        let after = lines::next(self.text, end);
        if mark.start() < second_line {
            // No tab may follow a bare dash.
            let rest = self.text[end..].trim_start_matches([' ', '\t']);
            let blanks = &self.text[end..self.text.len() - rest.len()];
            let end = if blanks.contains('\t') { end + blanks.len() } else { end };
            let gap = if self.text[end..].starts_with('#') { " " } else { "" };
            self.edit(indicator_end..end, [head, gap].concat());
            self.edit(after..after, body.into());
        } else {
            self.edit(indicator_end..indicator_end, head.into());
            self.edit(second_line..after, body.into());
        }
    }
}
