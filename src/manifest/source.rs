//! One input, cut into documents.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::object::{Id, Object, Reach, objects_in};
use super::unreadable::{is_ellipsis, not_an_object, unreadable};
use crate::diagnostic::{Code, Diagnostic, SourceFile};
use crate::value::{Path, Value, object};
use crate::yaml::{self, Chunk, Document, Encoding, Syntax};

pub struct Source {
    pub file: Arc<SourceFile>,
    pub encoding: Encoding,
    pub chunks: Vec<Chunk>,
    /// For the objects that overlays reach, and for all others.
    pub reach: HashMap<Id, Reach>,
    pub default_reach: Reach,
}

/// A document and the objects in it: one, none if it is empty, or a List's items.
pub struct Parsed<'a> {
    pub document: Document<'a>,
    pub objects: Vec<Object>,
}

/// An item of a JSON List, not yet read.
pub struct LazyItem<'a> {
    source: &'a Source,
    span: Range<usize>,
    list: Value,
}

impl Source {
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Source, Diagnostic> {
        let (text, encoding) = yaml::decode(bytes).map_err(|fault| {
            let offset = fault.readable.len();
            let file = Arc::new(SourceFile { name: name.into(), text: fault.readable });
            Diagnostic::error(Code::Encoding, fault.message).at_offset(&file, offset).hint("save the file as UTF-8")
        })?;
        let file = Arc::new(SourceFile { name: name.into(), text });
        let chunks = yaml::split(&file.text).map_err(|error| unreadable(&file, 0..file.text.len(), error))?;
        Ok(Source { file, encoding, chunks, reach: HashMap::new(), default_reach: Reach::AsWritten })
    }

    pub fn text(&self, chunk: &Chunk) -> &str {
        &self.file.text[chunk.body.clone()]
    }

    pub fn is_json(&self) -> bool {
        !self.chunks.is_empty() && self.chunks.iter().all(|chunk| chunk.syntax == Syntax::Json)
    }

    pub fn document(&self, chunk: &Chunk) -> Result<Document<'_>, Diagnostic> {
        Document::parse(self.text(chunk), chunk.syntax)
            .map_err(|error| unreadable(&self.file, chunk.body.clone(), error))
    }

    pub fn parse(&self, chunk: &Chunk) -> Result<Parsed<'_>, Diagnostic> {
        let document = self.document(chunk)?;
        // kubectl would keep the last value of each key, and so lose an object without a word.
        if let (Some(a), Some(b)) = (document.root().repeated_key("apiVersion"), document.root().repeated_key("kind")) {
            let finding = Diagnostic::error(Code::Syntax, "a second object starts here without a `---` line before it");
            let hint = "`cat` adds none between files; pass the files as arguments, or start each with `---`";
            return Err(finding.hint(hint).at_offset(&self.file, chunk.body.start + a.min(b)));
        }
        let mut objects = objects_in(document.value(), &Value::Null, &self.file, &chunk.body, Path::default())
            .map_err(|fault| not_an_object(&self.file, chunk.body.clone(), fault))?;
        for object in &mut objects {
            object.reach = self.reach.get(&object.id).unwrap_or(&self.default_reach).clone();
        }
        Ok(Parsed { document, objects })
    }

    /// The warning for the text from `offset` in a document, which has ended before it.
    pub fn ignored_text(&self, chunk: &Chunk, offset: usize) -> Diagnostic {
        let hint = if self.text(chunk)[..offset].lines().any(is_ellipsis) {
            "the dots above stand for fields that an example left out, and to YAML they end the document; delete them"
        } else {
            "start a new document with a `---` line"
        };
        let finding =
            Diagnostic::warning(Code::IgnoredText, "kubectl ignores this text, as the document before it has ended");
        finding.hint(hint).at_offset(&self.file, chunk.body.start + offset)
    }

    /// The objects in the documents that can be read, for a pass that leaves faults to another.
    pub fn readable_objects(&self) -> impl Iterator<Item = Object> {
        self.chunks.iter().filter_map(|chunk| self.parse(chunk).ok()).flat_map(|parsed| parsed.objects)
    }

    /// The object at `path` in one of its documents, if anything is there.
    pub fn object_at(&self, chunk: &Chunk, document: &Document, path: Path) -> Result<Option<Object>, Diagnostic> {
        Ok(objects_in(path.read(document.value()), &Value::Null, &self.file, &chunk.body, path.clone())?.pop())
    }

    /// The objects in a new value of one of its documents, with Lists opened.
    pub fn flatten(&self, chunk: &Chunk, value: &Value) -> Result<Vec<Value>, Diagnostic> {
        Ok(objects_in(value, &Value::Null, &self.file, &chunk.body, Path::default())?
            .iter()
            .map(Object::standalone)
            .collect())
    }

    /// The items of a JSON List, so that a cluster dump never has to be in memory as a whole tree.
    pub fn lazy_items(&self, chunk: &Chunk) -> Option<Vec<LazyItem<'_>>> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct List<'a> {
            api_version: String,
            kind: String,
            #[serde(borrow)]
            items: Vec<&'a RawValue>,
        }
        let text = Some(self.text(chunk)).filter(|_| chunk.syntax == Syntax::Json)?;
        let parsed = serde_json::from_str::<List>(text).ok().filter(|list| list.kind.ends_with("List"))?;
        let list = object! { "apiVersion" => parsed.api_version, "kind" => parsed.kind };
        let item = |raw: &RawValue| {
            let start = raw.get().as_ptr().addr() - self.file.text.as_ptr().addr();
            LazyItem { source: self, span: start..start + raw.get().len(), list: list.clone() }
        };
        Some(parsed.items.into_iter().map(item).collect())
    }
}

impl LazyItem<'_> {
    pub fn objects(&self) -> Result<Vec<Object>, Diagnostic> {
        let chunk = Chunk { start: self.span.start, body: self.span.clone(), syntax: Syntax::Json };
        let text = self.source.text(&chunk);
        // The slower reader allows deeper nesting, and says where a fault is.
        let value = match yaml::check_size(text).ok().and_then(|()| Value::from_json(text).ok()) {
            Some(value) => value,
            None => self.source.document(&chunk)?.value().clone(),
        };
        objects_in(&value, &self.list, &self.source.file, &self.span, Path::default())
    }
}
