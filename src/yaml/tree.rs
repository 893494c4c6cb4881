//! A document's value, and where each part of it is written.
//!
//! The two are kept apart, so that no part of the value is stored twice. A [`Node`] walks both together.

use std::collections::HashMap;
use std::ops::Range;

use crate::limits;
use crate::value::{Entry, Path, Shared, Step, Value};

#[derive(Debug, Default, PartialEq)]
pub(super) struct Tree {
    /// With aliases and merge keys resolved.
    pub value: Value,
    pub root: Mark,
    /// Those of all other nodes. A collection's children stand together.
    pub marks: Vec<Mark>,
    /// The entries as written, of each mapping that has a `<<` or repeats a key. By its first child.
    pub irregular: HashMap<u32, Shared<Entry>>,
}

/// Where and how a node is written. The limits on a document keep its numbers within 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mark {
    /// From the anchor or tag to the last byte of content, without a final line break.
    pub bytes: Bounds,
    /// In [`Tree::marks`]. A mapping has keys and values in turn.
    pub children: Bounds,
    /// For an alias, the start of the node that it refers to.
    pub refers_to: u32,
    pub shape: Shape,
    pub has_anchor: bool,
    /// Whether this node or one below it is an alias.
    pub has_alias: bool,
}

/// A `Range` that is half as large, and `Copy`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bounds {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Scalar(Quoting),
    MergeKey,
    Alias,
    List(Form),
    Map(Form),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Block,
    Flow,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quoting {
    Plain,
    Single,
    Double,
    Block,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub value: &'a Value,
    pub(super) mark: &'a Mark,
    pub(super) tree: &'a Tree,
}

/// An entry of a mapping, as it is written.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub name: &'a str,
    pub key: &'a Mark,
    pub node: Node<'a>,
}

impl Bounds {
    #[inline]
    pub fn of(range: Range<usize>) -> Bounds {
        const { assert!(limits::DOCUMENT_BYTES < 1 << 31) };
        Bounds { start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }
}

impl Default for Shape {
    fn default() -> Shape {
        Shape::Scalar(Quoting::Plain)
    }
}

impl Mark {
    #[inline]
    pub fn start(&self) -> usize {
        self.bytes.start as usize
    }

    #[inline]
    pub fn end(&self) -> usize {
        self.bytes.end as usize
    }

    pub fn span(&self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn is_block(&self) -> bool {
        matches!(self.shape, Shape::List(Form::Block) | Shape::Map(Form::Block))
    }
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        Node { value: &self.value, mark: &self.root, tree: self }
    }

    #[inline]
    pub fn children(&self, parent: &Mark) -> &[Mark] {
        &self.marks[parent.children.start as usize..parent.children.end as usize]
    }

    /// The keys and values of a mapping; nothing for anything else.
    #[inline]
    pub fn keys_and_values(&self, mapping: &Mark) -> &[[Mark; 2]] {
        if matches!(mapping.shape, Shape::Map(_)) { self.children(mapping).as_chunks().0 } else { &[] }
    }

    pub fn has_scalar_at(&self, offset: usize) -> bool {
        let mut mark = &self.root;
        while matches!(mark.shape, Shape::List(_) | Shape::Map(_)) {
            let children = self.children(mark);
            let Some(child) = children.get(children.partition_point(|child| child.end() <= offset)) else {
                return false;
            };
            mark = child;
        }
        mark.span().contains(&offset)
    }
}

impl<'a> Node<'a> {
    pub(super) fn children(self) -> &'a [Mark] {
        self.tree.children(self.mark)
    }

    /// A list's items as written; nothing for anything else, an alias of a list included.
    pub(super) fn items(self) -> impl ExactSizeIterator<Item = Node<'a>> {
        self.children().iter().zip(self.value.items()).map(move |(mark, value)| Node { value, mark, ..self })
    }

    fn item(self, index: usize) -> Option<Node<'a>> {
        Some(Node { value: self.value.items().get(index)?, mark: self.children().get(index)?, ..self })
    }

    /// A mapping's entries as written; nothing for anything else.
    #[inline]
    pub(super) fn pairs(self) -> impl DoubleEndedIterator<Item = Pair<'a>> + ExactSizeIterator {
        let entries =
            self.tree.irregular.get(&self.mark.children.start).map_or(self.value.entries(), |written| written);
        let marks = self.tree.keys_and_values(self.mark).iter();
        marks.zip(entries).map(move |([key, mark], (name, value))| Pair {
            name,
            key,
            node: Node { value, mark, ..self },
        })
    }

    /// Where a mapping has `key` for the second time.
    pub fn repeated_key(self, key: &str) -> Option<usize> {
        self.pairs().filter(|pair| pair.name == key).nth(1).map(|second| second.key.start())
    }

    /// Where the key or list item at `path` is, or the nearest one above it that is written out.
    pub fn locate(self, path: &Path) -> Range<usize> {
        self.nearest(path).1.span()
    }

    /// The node at `path`, or the nearest one above it that is written out. With it, its key's mark or else its own.
    pub(super) fn nearest(self, path: &Path) -> (Node<'a>, &'a Mark) {
        let mut node = self;
        let mut label = self.mark;
        for step in &path.0 {
            let found = match step {
                Step::Key(key) => node.pairs().rfind(|pair| pair.name == key).map(|pair| (pair.node, pair.key)),
                Step::Index(index) => node.item(*index).map(|item| (item, item.mark)),
                Step::Named(name) => node.items().find(|item| item.value.name() == name).map(|item| (item, item.mark)),
            };
            let Some(found) = found else { break };
            (node, label) = found;
        }
        (node, label)
    }
}

/// The mappings that the value of a `<<` key brings in.
pub(super) fn merged(value: &Value) -> &[Value] {
    if value.is_list() { value.items() } else { std::slice::from_ref(value) }
}
