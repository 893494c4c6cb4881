//! One input, cut into documents.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::list::{self, Chunk, Part};
use super::object::{Id, Object, Reach, objects_in};
use super::unreadable::{is_ellipsis, not_an_object, unreadable};
use crate::diagnostic::{Code, Diagnostic, SourceFile};
use crate::value::{Path, Value};
use crate::yaml::{self, Document, Encoding, Syntax};

pub struct Source {
    pub file: Arc<SourceFile>,
    pub encoding: Encoding,
    pub chunks: Vec<Chunk>,
    /// For the objects that overlays reach, and for all others.
    pub reach: HashMap<Id, Reach>,
    pub default_reach: Reach,
}

/// A chunk and the objects in it: one, none if it is empty, or the items of a List that is read whole.
pub struct Parsed<'a> {
    pub document: Document<'a>,
    pub objects: Vec<Object>,
    /// The path of the object that is all of this document, if one is.
    pub root: Path,
}

/// Each chunk of each source, in order.
pub fn all_chunks(sources: &[Source]) -> Vec<(&Source, &Chunk)> {
    sources.iter().flat_map(|source| source.chunks.iter().map(move |chunk| (source, chunk))).collect()
}

impl Source {
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Source, Diagnostic> {
        let (text, encoding) = yaml::decode(bytes).map_err(|fault| {
            let offset = fault.readable.len();
            let file = Arc::new(SourceFile { name: name.into(), text: fault.readable });
            Diagnostic::error(Code::Encoding, fault.message).at_offset(&file, offset).hint("save the file as UTF-8")
        })?;
        let file = Arc::new(SourceFile { name: name.into(), text });
        let in_file = |error| unreadable(&file, 0..file.text.len(), error);
        let chunks = match list::json_chunks(&file.text) {
            Some(chunks) => chunks,
            None => {
                let documents = yaml::split(&file.text).map_err(in_file)?;
                documents.into_iter().flat_map(|document| list::chunks(&file.text, document)).collect()
            }
        };
        yaml::check_count(chunks.len(), 0).map_err(in_file)?;
        Ok(Source { file, encoding, chunks, reach: HashMap::new(), default_reach: Reach::AsWritten })
    }

    pub fn text(&self, chunk: &Chunk) -> &str {
        &self.file.text[chunk.body.clone()]
    }

    pub fn is_json(&self) -> bool {
        !self.chunks.is_empty() && self.chunks.iter().all(|chunk| chunk.syntax == Syntax::Json)
    }

    pub fn document(&self, chunk: &Chunk) -> Result<Document<'_>, Diagnostic> {
        if matches!(chunk.part, Part::Head(_) | Part::Tail(_)) {
            return Ok(Document::empty());
        }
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
        let objects = self.objects_in(chunk, document.value())?;
        Ok(Parsed { document, objects, root: chunk.root() })
    }

    /// As [`parse`](Self::parse), for a reader that edits nothing. That is quicker for an item of a JSON dump.
    pub fn objects(&self, chunk: &Chunk) -> Result<Vec<Object>, Diagnostic> {
        let text = self.text(chunk);
        let is_json_item = chunk.syntax == Syntax::Json && matches!(chunk.part, Part::Item(_));
        // The slower reader allows deeper nesting, and says where a fault is.
        match (is_json_item && yaml::check_size(text).is_ok()).then(|| Value::from_json(text)) {
            Some(Ok(value)) => self.objects_in(chunk, &value),
            _ => Ok(self.parse(chunk)?.objects),
        }
    }

    /// `value` is what the chunk's text holds, or is to hold.
    fn objects_in(&self, chunk: &Chunk, value: &Value) -> Result<Vec<Object>, Diagnostic> {
        let list = match &chunk.part {
            Part::Item(list) => &list.frame,
            Part::Document | Part::Head(_) | Part::Tail(_) => &Value::Null,
        };
        let root = chunk.root();
        let mut objects = objects_in(root.read(value), list, &self.file, &chunk.body, root)
            .map_err(|fault| not_an_object(&self.file, chunk.body.clone(), fault))?;
        for object in &mut objects {
            object.reach = self.reach.get(&object.id).unwrap_or(&self.default_reach).clone();
        }
        Ok(objects)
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
        self.chunks.iter().filter_map(|chunk| self.objects(chunk).ok()).flatten()
    }

    /// The one document of a source that has just one. A List that is read item by item comes without its items.
    pub fn only_document(&self) -> Result<Option<(Value, Range<usize>)>, Diagnostic> {
        let is_start = |chunk: &&Chunk| matches!(chunk.part, Part::Document | Part::Head(_));
        let [only] = Vec::from_iter(self.chunks.iter().filter(is_start).take(2))[..] else { return Ok(None) };
        Ok(Some(match &only.part {
            Part::Head(list) => (list.frame.clone(), list.span.clone()),
            _ => (self.document(only)?.value().clone(), only.body.clone()),
        }))
    }

    /// The object at `path` in the document at `span`, if anything is there.
    pub fn object_at(&self, document: &Value, span: &Range<usize>, path: Path) -> Result<Option<Object>, Diagnostic> {
        Ok(objects_in(path.read(document), &Value::Null, &self.file, span, path.clone())?.pop())
    }

    /// The objects in a new value of one of its chunks, with Lists opened.
    pub fn flatten(&self, chunk: &Chunk, value: &Value) -> Result<Vec<Value>, Diagnostic> {
        Ok(self.objects_in(chunk, value)?.iter().map(Object::with_type_meta).collect())
    }
}
