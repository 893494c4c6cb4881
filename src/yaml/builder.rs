//! Builds the tree from a parser's events, within the limits on a document.

use std::collections::HashMap;
use std::ops::Range;

use super::Error;
use super::scalar::{self, Scalar};
use super::tree::{self, Bounds, Form, Mark, Quoting, Shape, Tree};
use crate::limits;
use crate::value::{Entry, Shared, Value, has_repeated_key};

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
    start: u32,
    weight: usize,
    height: usize,
}

/// Bytes of text that weigh as much as one node when an alias repeats them.
const BYTES_PER_NODE: usize = 32;

#[derive(Default)]
pub(super) struct Builder {
    /// The nodes that are finished, and whose parents are still open.
    values: Vec<Value>,
    marks: Vec<Mark>,
    tree: Tree,
    open: Vec<Open>,
    anchors: HashMap<String, Anchored>,
    /// Nodes so far, those that aliases stand for included.
    weight: usize,
    aliased_weight: usize,
}

impl Builder {
    /// With room for an ordinary document.
    pub fn new() -> Builder {
        Builder {
            values: Vec::with_capacity(32),
            marks: Vec::with_capacity(32),
            tree: Tree { marks: Vec::with_capacity(256), ..Tree::default() },
            open: Vec::with_capacity(16),
            ..Builder::default()
        }
    }

    #[inline]
    fn expects_key(&self) -> bool {
        self.open.last().is_some_and(|open| {
            open.collection == Collection::Map && (self.marks.len() - open.first_child).is_multiple_of(2)
        })
    }

    /// Where the last finished node ends.
    pub fn last_end(&self) -> usize {
        self.marks.last().map_or(0, Mark::end)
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
        self.values.push(text.into());
        self.marks.push(Mark { bytes: Bounds::of(span), shape: Shape::Scalar(quoting), ..Mark::default() });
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
        let has_alias = shape == Shape::Alias;
        let weight = 1 + if has_alias { 0 } else { value.str().len() / BYTES_PER_NODE };
        self.grow(weight, 0, span.start)?;
        let mark = Mark { bytes: Bounds::of(span), shape, has_anchor: anchor.is_some(), has_alias, ..Mark::default() };
        self.finish(value, mark, anchor, weight, 0);
        Ok(())
    }

    #[inline]
    fn finish(&mut self, value: Value, mark: Mark, anchor: Option<String>, weight: usize, height: usize) {
        if let Some(name) = anchor {
            self.define(name, Anchored { value: value.clone(), start: mark.bytes.start, weight, height });
        }
        self.values.push(value);
        self.marks.push(mark);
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
        self.leaf(span, Scalar::Exact(value), Shape::Alias, None)?;
        if let Some(alias) = self.marks.last_mut() {
            alias.refers_to = start;
        }
        Ok(())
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
        let first_child = self.marks.len();
        self.open.push(Open { collection, form, start, anchor, first_child, weight_before, height: 1 });
        Ok(())
    }

    /// `bracket_end` is the end of the closing bracket, if there is one.
    pub fn close(&mut self, bracket_end: Option<usize>) -> Result<(), Error> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let (value, shape) = match open.collection {
            Collection::List => (self.values.drain(open.first_child..).collect(), Shape::List(open.form)),
            Collection::Map => (self.take_map(open.first_child)?, Shape::Map(open.form)),
        };
        let children = &self.marks[open.first_child..];
        let end = bracket_end.or(children.last().map(Mark::end)).unwrap_or(open.start);
        let first = self.tree.marks.len();
        let mark = Mark {
            bytes: Bounds::of(open.start..end),
            shape,
            children: Bounds::of(first..first + children.len()),
            refers_to: 0,
            has_anchor: open.anchor.is_some(),
            has_alias: self.aliased_weight > 0 && children.iter().any(|child| child.has_alias),
        };
        self.tree.marks.extend_from_slice(children);
        self.marks.truncate(open.first_child);
        self.grow(0, open.height, open.start)?;
        self.finish(value, mark, open.anchor, self.weight - open.weight_before, open.height);
        Ok(())
    }

    fn take_map(&mut self, first_child: usize) -> Result<Value, Error> {
        let marks = self.marks[first_child..].as_chunks().0;
        // Filled in place, as each `push` would check that it is not shared.
        let mut written = Shared::from_elem(Entry::default(), marks.len());
        for (entry, [key, value]) in written.make_mut().iter_mut().zip(self.values[first_child..].as_chunks_mut().0) {
            if let Value::Str(key) = key {
                std::mem::swap(&mut entry.0, key);
            }
            std::mem::swap(&mut entry.1, value);
        }
        self.values.truncate(first_child);
        if marks.iter().all(|[key, _]| key.shape != Shape::MergeKey) && !has_repeated_key(&written) {
            return Ok(Value::Map(written));
        }
        let value = resolve(&written, marks)?;
        self.tree.irregular.insert(self.tree.marks.len() as u32, written);
        Ok(value)
    }

    pub fn into_tree(mut self) -> Tree {
        Tree { value: self.values.pop().unwrap_or_default(), root: self.marks.pop().unwrap_or_default(), ..self.tree }
    }
}

/// What a mapping with `<<` or a repeated key means.
fn resolve(written: &[Entry], marks: &[[Mark; 2]]) -> Result<Value, Error> {
    let mut entries = Shared::with_capacity(written.len());
    for ((name, value), [key, mark]) in written.iter().zip(marks) {
        if key.shape != Shape::MergeKey {
            entries.push((name.clone(), value.clone()));
            continue;
        }
        // kubectl takes no alias of a list.
        let is_aliased_list = value.is_list() && !matches!(mark.shape, Shape::List(_));
        if is_aliased_list || !tree::merged(value).iter().all(Value::is_map) {
            return Err(Error::syntax(key.start(), "`<<` takes a mapping, or a list of mappings"));
        }
        for source in tree::merged(value).iter().rev() {
            entries.extend_from_slice(source.entries());
        }
    }
    Ok(Value::from_entries(entries))
}
