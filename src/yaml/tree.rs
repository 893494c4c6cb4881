//! The tree of nodes with byte ranges, and how a parser's events build it.

use std::collections::HashMap;
use std::iter::once_with;
use std::ops::Range;

use super::Error;
use super::scalar::{self, Scalar};
use crate::limits;
use crate::value::{Entry, Path, Shared, Step, Value};

#[derive(Debug, PartialEq)]
pub struct Node {
    /// From the anchor or tag to the last byte of content, without a final line break.
    pub span: Range<usize>,
    /// With aliases and merge keys resolved.
    pub value: Value,
    pub(super) shape: Shape,
    pub(super) has_anchor: bool,
    /// Whether this node or one below it is an alias.
    pub(super) has_alias: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Shape {
    Scalar(Quoting),
    MergeKey,
    /// With the start of the node it refers to.
    Alias(usize),
    List(Form, Vec<Node>),
    /// Keys and values in turn.
    Map(Form, Vec<Node>),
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

impl Node {
    pub(super) fn children(&self) -> &[Node] {
        match &self.shape {
            Shape::List(_, children) | Shape::Map(_, children) => children,
            _ => &[],
        }
    }

    /// A map's keys and values as written.
    pub(super) fn pairs(&self) -> &[[Node; 2]] {
        if self.value.is_map() { self.children().as_chunks().0 } else { &[] }
    }

    pub(super) fn has_scalar_at(&self, offset: usize) -> bool {
        match &self.shape {
            Shape::List(_, children) | Shape::Map(_, children) => children
                .get(children.partition_point(|child| child.span.end <= offset))
                .is_some_and(|child| child.has_scalar_at(offset)),
            Shape::Scalar(_) | Shape::MergeKey | Shape::Alias(_) => self.span.contains(&offset),
        }
    }

    /// Where a mapping has `key` for the second time.
    pub fn repeated_key(&self, key: &str) -> Option<usize> {
        self.pairs()
            .iter()
            .filter(|[written, _]| written.value.str() == key)
            .nth(1)
            .map(|[second, _]| second.span.start)
    }

    /// The key or list item at `path`, or the nearest one above it that is written out.
    pub fn locate(&self, path: &Path) -> &Node {
        let mut node = self;
        let mut label = self;
        for step in &path.0 {
            let items = if node.value.is_list() { node.children() } else { &[] };
            let found = match step {
                Step::Key(key) => node.pairs().iter().rfind(|[k, _]| k.value.str() == key).map(|[k, v]| (v, k)),
                Step::Index(index) => items.get(*index).map(|item| (item, item)),
                Step::Named(name) => items.iter().find(|item| item.value.name() == name).map(|item| (item, item)),
            };
            let Some(found) = found else { break };
            (node, label) = found;
        }
        label
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Collection {
    List,
    Map,
}

struct Open {
    collection: Collection,
    form: Form,
    start: usize,
    anchor: Option<String>,
    first_child: usize,
    weight_before: usize,
    height: usize,
}

struct Anchored {
    value: Value,
    start: usize,
    weight: usize,
    height: usize,
}

/// Bytes of text that weigh as much as one node when an alias repeats them.
const BYTES_PER_NODE: usize = 32;

#[derive(Default)]
pub(super) struct Builder {
    finished: Vec<Node>,
    open: Vec<Open>,
    anchors: HashMap<String, Anchored>,
    /// Nodes so far, those that aliases stand for included.
    weight: usize,
    aliased_weight: usize,
}

impl Builder {
    /// With room for what an ordinary document has open at once.
    pub fn new() -> Builder {
        Builder { finished: Vec::with_capacity(64), open: Vec::with_capacity(16), ..Builder::default() }
    }

    #[inline]
    fn expects_key(&self) -> bool {
        self.open.last().is_some_and(|open| {
            open.collection == Collection::Map && (self.finished.len() - open.first_child).is_multiple_of(2)
        })
    }

    /// Where the last finished node ends.
    pub fn last_end(&self) -> usize {
        self.finished.last().map_or(0, |node| node.span.end)
    }

    #[inline]
    fn grow(&mut self, weight: usize, height: usize, offset: usize) -> Result<(), Error> {
        self.weight += weight;
        if self.weight > limits::DOCUMENT_NODES || self.open.len() + height > limits::NESTING {
            return Err(self.past_limit(offset));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.height = parent.height.max(height + 1);
        }
        Ok(())
    }

    #[cold]
    fn past_limit(&self, offset: usize) -> Error {
        if self.weight > limits::DOCUMENT_NODES {
            return Error::limit(offset, format!("this document has more than {} nodes", limits::DOCUMENT_NODES));
        }
        Error::limit(offset, format!("this is nested more than {} levels deep", limits::NESTING))
    }

    /// What [`scalar`](Self::scalar) does for text that is known to be a string, and has no anchor.
    #[inline(always)]
    pub fn string(&mut self, span: Range<usize>, text: &str, quoting: Quoting) -> Option<()> {
        self.weight += 1 + text.len() / BYTES_PER_NODE;
        let shape = Shape::Scalar(quoting);
        // Made in its place. `push` would make it on the stack, and then copy it.
        self.finished.extend(once_with(|| Node {
            span,
            value: text.into(),
            shape,
            has_anchor: false,
            has_alias: false,
        }));
        (self.weight <= limits::DOCUMENT_NODES).then_some(())
    }

    pub fn scalar(
        &mut self,
        span: Range<usize>,
        text: &str,
        quoting: Quoting,
        tag: Option<&str>,
        anchor: Option<String>,
    ) -> Result<(), Error> {
        let is_bare = quoting == Quoting::Plain && tag.is_none();
        let resolved = match tag {
            Some(tag) => scalar::resolve_tagged(text, tag).map_err(|why| Error::syntax(span.start, why))?,
            None => {
                is_bare.then(|| scalar::resolve_plain(text)).flatten().unwrap_or_else(|| Scalar::Exact(text.into()))
            }
        };
        let is_merge = text == "<<" && self.expects_key() && (is_bare || matches!(tag, Some(scalar::MERGE_TAG | "!")));
        self.leaf(span, resolved, if is_merge { Shape::MergeKey } else { Shape::Scalar(quoting) }, anchor)
    }

    pub fn leaf(
        &mut self,
        span: Range<usize>,
        scalar: Scalar,
        shape: Shape,
        anchor: Option<String>,
    ) -> Result<(), Error> {
        let value = if self.expects_key() { scalar.into_key() } else { scalar.into_value() };
        let value = value.map_err(|why| Error::syntax(span.start, why))?;
        let has_alias = matches!(shape, Shape::Alias(_));
        let weight = 1 + if has_alias { 0 } else { value.str().len() / BYTES_PER_NODE };
        self.grow(weight, 0, span.start)?;
        self.finish(Node { span, value, shape, has_anchor: anchor.is_some(), has_alias }, anchor, weight, 0);
        Ok(())
    }

    #[inline]
    fn finish(&mut self, node: Node, anchor: Option<String>, weight: usize, height: usize) {
        if let Some(name) = anchor {
            self.define(name, Anchored { value: node.value.clone(), start: node.span.start, weight, height });
        }
        self.finished.push(node);
    }

    fn define(&mut self, name: String, anchored: Anchored) {
        // An anchor of the same name inside this node is the later one.
        if self.anchors.get(&name).is_none_or(|inner| inner.start < anchored.start) {
            self.anchors.insert(name, anchored);
        }
    }

    pub fn alias(&mut self, span: Range<usize>, name: &str) -> Result<(), Error> {
        let Some(Anchored { value, start, weight, height }) = self.anchors.get(name) else {
            return Err(Error::syntax(
                span.start,
                format!("no anchor `&{name}` ends before this in the same document"),
            ));
        };
        let (value, start, weight, height) = (value.clone(), *start, *weight, *height);
        let written = self.weight - self.aliased_weight;
        self.aliased_weight += weight;
        if self.aliased_weight > limits::ALIAS_ALLOWANCE + limits::ALIAS_GROWTH * written {
            let message = format!("aliases grow this document to more than {} times its size", limits::ALIAS_GROWTH);
            return Err(Error::limit(span.start, message));
        }
        self.grow(weight - 1, height, span.start)?;
        self.leaf(span, Scalar::Exact(value), Shape::Alias(start), None)
    }

    #[inline]
    pub fn open(
        &mut self,
        collection: Collection,
        form: Form,
        start: usize,
        anchor: Option<String>,
    ) -> Result<(), Error> {
        if self.expects_key() {
            return Err(Error::syntax(start, "a key must be a string, not a list or mapping"));
        }
        if let Some(name) = &anchor {
            self.anchors.remove(name);
        }
        let weight_before = self.weight;
        self.grow(1, 1, start)?;
        let first_child = self.finished.len();
        self.open.push(Open { collection, form, start, anchor, first_child, weight_before, height: 1 });
        Ok(())
    }

    /// `bracket_end` is the end of the closing bracket, if there is one.
    pub fn close(&mut self, bracket_end: Option<usize>) -> Result<(), Error> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let children = self.finished.split_off(open.first_child);
        let end = bracket_end.or(children.last().map(|child| child.span.end)).unwrap_or(open.start);
        let has_alias = self.aliased_weight > 0 && children.iter().any(|child| child.has_alias);
        let (value, shape) = match open.collection {
            Collection::List => (children.iter().map(|c| c.value.clone()).collect(), Shape::List(open.form, children)),
            Collection::Map => (resolve_map(&children)?, Shape::Map(open.form, children)),
        };
        self.grow(0, open.height, open.start)?;
        let node = Node { span: open.start..end, value, shape, has_anchor: open.anchor.is_some(), has_alias };
        self.finish(node, open.anchor, self.weight - open.weight_before, open.height);
        Ok(())
    }

    pub fn into_root(mut self) -> Node {
        let shape = Shape::Scalar(Quoting::Plain);
        self.finished.pop().unwrap_or(Node {
            span: 0..0,
            value: Value::Null,
            shape,
            has_anchor: false,
            has_alias: false,
        })
    }
}

fn resolve_map(children: &[Node]) -> Result<Value, Error> {
    let mut entries: Shared<Entry> = Shared::with_capacity(children.len() / 2);
    for [key, value] in children.as_chunks().0 {
        if let Value::Str(name) = &key.value
            && !matches!(key.shape, Shape::MergeKey)
        {
            entries.push((name.clone(), value.value.clone()));
            continue;
        }
        for source in merged(value).iter().rev() {
            if !source.value.is_map() {
                return Err(Error::syntax(key.span.start, "`<<` takes a mapping, or a list of mappings"));
            }
            entries.extend_from_slice(source.value.entries());
        }
    }
    Ok(Value::from_entries(entries))
}

/// The mappings that the value of a `<<` key brings in.
pub(super) fn merged(value: &Node) -> &[Node] {
    match &value.shape {
        Shape::List(_, sources) => sources,
        _ => std::slice::from_ref(value),
    }
}
