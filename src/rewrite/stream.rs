//! Runs over all documents in parallel, and joins the results in their order.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::canary;
use crate::diagnostic::{Diagnostic, Findings, SourceFile};
use crate::manifest::{Parsed, Source};
use crate::value::Value;
use crate::yaml::{self, Chunk, Document, Encoding, Syntax};

/// How the result is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Each document in the syntax it came in.
    AsWritten,
    /// JSON documents become YAML.
    Yaml,
    /// Objects only, for one JSON List.
    Values,
}

pub enum Edit {
    Keep,
    Replace(Document<'static>),
    Drop,
    /// As `Keep` or `Replace`, with a further object after the document.
    Append(Option<Document<'static>>, Value),
    /// Drops a document that an earlier run appended.
    Retract,
}

/// One input after rewriting.
pub struct Rewritten {
    pub file: Arc<SourceFile>,
    pub encoding: Encoding,
    is_json: bool,
    pieces: Vec<Piece>,
}

#[derive(Default)]
struct Piece {
    /// The source text that stays: the separator, and the document too if `new` is empty.
    kept: Range<usize>,
    new: Box<str>,
    is_changed: bool,
    has_content: bool,
    /// In [`Form::Values`].
    objects: Vec<Value>,
    /// Whether the line break that ends the piece before came with this one, and goes with it.
    takes_line_break: bool,
}

impl Piece {
    fn drop_line_break(&mut self, source: &str) {
        if self.new.is_empty() {
            self.kept.end = self.kept.start + canary::without_line_break(&source[self.kept.clone()]).len();
        } else {
            self.new = canary::without_line_break(&self.new).into();
        }
    }
}

/// Calls `visit` on each document. Gives nothing for one that is unreadable, or whose visit fails.
pub fn each_document<T: Send>(
    sources: &[Source],
    findings: &mut Findings,
    visit: impl Fn(&Parsed, &mut Findings) -> Result<T, Diagnostic> + Sync,
) -> Vec<Option<T>> {
    each_chunk(sources, findings, |_, _, parsed, findings| visit(parsed, findings))
}

fn each_chunk<T: Send>(
    sources: &[Source],
    findings: &mut Findings,
    visit: impl Fn(&Source, &Chunk, &Parsed, &mut Findings) -> Result<T, Diagnostic> + Sync,
) -> Vec<Option<T>> {
    let chunks: Vec<_> =
        sources.iter().flat_map(|source| source.chunks.iter().map(move |chunk| (source, chunk))).collect();
    let one = |(source, chunk): (&Source, &Chunk)| {
        let mut found = Findings::new();
        let result = source.parse(chunk).and_then(|parsed| {
            if let Some(offset) = parsed.document.ignored_text() {
                found.push(source.ignored_text(chunk, offset));
            }
            visit(source, chunk, &parsed, &mut found).map_err(|fault| fault.at_offset(&source.file, chunk.body.start))
        });
        (result.map_err(|fault| found.push(fault)).ok(), found)
    };
    let (results, found): (Vec<_>, Vec<Findings>) = chunks.into_par_iter().map(one).unzip();
    findings.extend(found.into_iter().flatten());
    results
}

pub fn rewrite(
    sources: &[Source],
    form: Form,
    findings: &mut Findings,
    edit: impl Fn(&Parsed, &mut Findings) -> Result<Edit, Diagnostic> + Sync,
) -> Vec<Rewritten> {
    let pieces = each_chunk(sources, findings, |source, chunk, parsed, findings| {
        let (edited, appended) = match edit(parsed, findings)? {
            Edit::Drop => return Ok(Piece { is_changed: true, ..Piece::default() }),
            Edit::Retract => {
                let takes_line_break = !parsed.document.text().ends_with('\n');
                return Ok(Piece { is_changed: true, takes_line_break, ..Piece::default() });
            }
            Edit::Keep => (None, None),
            Edit::Replace(document) => (Some(document), None),
            Edit::Append(document, object) => (document, Some(object)),
        };
        let edited = edited.filter(|document| document.text() != parsed.document.text());
        let document = edited.as_ref().unwrap_or(&parsed.document);
        let value = document.value();
        let separator = chunk.start..chunk.body.start;
        let is_changed = edited.is_some() || appended.is_some();
        let piece = Piece { is_changed, has_content: !value.is_null(), ..Piece::default() };
        if form == Form::Values {
            return Ok(Piece { objects: source.flatten(chunk, value)?.into_iter().chain(appended).collect(), ..piece });
        }
        if form == Form::Yaml && chunk.syntax == Syntax::Json {
            let printed = [value].into_iter().chain(&appended).map(|object| format!("---\n{}", yaml::print(object)));
            return Ok(Piece { new: printed.collect(), ..piece });
        }
        if let Some(object) = &appended {
            let new = document.text().to_owned() + &canary::text_after(document, chunk.syntax, object)?;
            return Ok(Piece { kept: separator, new: new.into(), ..piece });
        }
        Ok(match edited {
            Some(document) => Piece { kept: separator, new: document.into_text().into(), ..piece },
            None => Piece { kept: chunk.start..chunk.body.end, ..piece },
        })
    });
    let mut pieces = pieces.into_iter().map(Option::unwrap_or_default);
    let whole = |source: &Source| {
        let mut pieces: Vec<Piece> = pieces.by_ref().take(source.chunks.len()).collect();
        if let [.., before, Piece { takes_line_break: true, .. }] = pieces.as_mut_slice() {
            before.drop_line_break(&source.file.text);
        }
        let is_json = source.is_json() && form != Form::Yaml;
        Rewritten { file: source.file.clone(), encoding: source.encoding, is_json, pieces }
    };
    sources.iter().map(whole).collect()
}

impl Rewritten {
    pub fn is_changed(&self) -> bool {
        self.pieces.iter().any(|piece| piece.is_changed)
    }

    /// How many of its documents changed, and how many it has.
    pub fn counts(&self) -> (usize, usize) {
        let documents = || self.pieces.iter().filter(|piece| piece.has_content);
        (documents().filter(|piece| piece.is_changed).count(), documents().count())
    }

    /// Whether anything but comments is left.
    pub fn has_content(&self) -> bool {
        self.pieces.iter().any(|piece| piece.has_content)
    }

    fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.pieces
            .iter()
            .flat_map(|piece| [&self.file.text[piece.kept.clone()], &piece.new])
            .filter(|part| !part.is_empty())
    }

    pub fn text(&self) -> String {
        self.parts().collect()
    }

    /// In the encoding it came in.
    pub fn bytes(&self) -> Vec<u8> {
        [self.encoding.byte_order_mark(), &self.encoding.encode(&self.text())].concat()
    }

    /// What the file held when it was read.
    pub fn original_bytes(&self) -> Vec<u8> {
        [self.encoding.byte_order_mark(), &self.encoding.encode(&self.file.text)].concat()
    }

    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.pieces.iter().flat_map(|piece| &piece.objects)
    }
}

/// Writes the inputs as one stream. A single one keeps its encoding; several become UTF-8.
pub fn print(files: &[Rewritten], out: &mut dyn Write) -> io::Result<()> {
    let files: Vec<&Rewritten> = files.iter().filter(|file| file.parts().next().is_some()).collect();
    let encoding = if let [only] = files[..] { only.encoding } else { Encoding::Utf8 };
    out.write_all(encoding.byte_order_mark())?;
    let mut previous: Option<&Rewritten> = None;
    for file in files {
        if let Some(previous) = previous {
            if !previous.parts().next_back().is_some_and(|last| last.ends_with('\n')) {
                out.write_all(b"\n")?;
            }
            if !(file.is_json && previous.is_json || file.parts().next().is_some_and(|first| first.starts_with("---")))
            {
                out.write_all(b"---\n")?;
            }
        }
        file.parts().try_for_each(|part| out.write_all(&encoding.encode(part)))?;
        previous = Some(file);
    }
    Ok(())
}
