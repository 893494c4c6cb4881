//! Runs over all documents in parallel, and joins the results in their order.

use std::io::{self, Write};
use std::sync::Arc;

use super::piece::{self, Edit, Form, Piece};
use crate::diagnostic::{Diagnostic, Findings, SourceFile};
use crate::manifest::{Chunk, Parsed, Source, all_chunks};
use crate::parallel;
use crate::value::Value;
use crate::yaml::Encoding;

/// One input after rewriting.
pub struct Rewritten {
    pub file: Arc<SourceFile>,
    pub encoding: Encoding,
    is_json: bool,
    pieces: Vec<Piece>,
}

/// The documents that start within this much text take each step together. The code of all the steps is more than a
/// CPU keeps at hand, so that is quicker than taking one document through all of them.
const GROUP_BYTES: usize = 12 << 10;

/// Calls `visit` on each document. Gives `None` for one that is unreadable, or whose visit fails.
pub fn each_document<T: Send>(
    sources: &[Source],
    findings: &mut Findings,
    visit: impl Fn(&Parsed, &mut Findings) -> Result<T, Diagnostic> + Sync,
) -> Vec<Option<T>> {
    each_chunk(sources, findings, visit, |_, _, _, visited, _| visited)
}

/// The steps are parsing, `first`, and then `second` with the result of `first`.
fn each_chunk<F, T: Send>(
    sources: &[Source],
    findings: &mut Findings,
    first: impl Fn(&Parsed, &mut Findings) -> F + Sync,
    second: impl Fn(&Source, &Chunk, &Parsed, F, &mut Findings) -> Result<T, Diagnostic> + Sync,
) -> Vec<Option<T>> {
    let take_steps = |group: &[(&Source, &Chunk)]| {
        let parsed = Vec::from_iter(group.iter().map(|(source, chunk)| source.parse(chunk)));
        let mut under_way = Vec::with_capacity(group.len());
        for ((source, chunk), parsed) in group.iter().zip(parsed) {
            let mut found = Findings::new();
            let state = parsed.map(|parsed| {
                found.extend(parsed.document.ignored_text().map(|offset| source.ignored_text(chunk, offset)));
                (first(&parsed, &mut found), parsed)
            });
            under_way.push((state, found));
        }
        let mut results = Vec::with_capacity(group.len());
        for ((source, chunk), (state, mut found)) in group.iter().zip(under_way) {
            let result = state.and_then(|(of_first, parsed)| {
                let result = second(source, chunk, &parsed, of_first, &mut found);
                result.map_err(|fault| fault.at_offset(&source.file, chunk.body.start))
            });
            results.push((result.map_err(|fault| found.push(fault)).ok(), found));
        }
        results
    };
    let chunks = all_chunks(sources);
    let groups = chunks.chunk_by(|(a, earlier), (b, later)| {
        std::ptr::eq(*a, *b) && earlier.start / GROUP_BYTES == later.start / GROUP_BYTES
    });
    let mut results = Vec::with_capacity(chunks.len());
    for (result, found) in parallel::map(groups, take_steps).into_iter().flatten() {
        results.push(result);
        findings.extend(found);
    }
    results
}

pub fn rewrite(
    sources: &[Source],
    form: Form,
    findings: &mut Findings,
    edit: impl Fn(&Parsed, &mut Findings) -> Result<Edit, Diagnostic> + Sync,
) -> Vec<Rewritten> {
    rewrite_in_steps(sources, form, findings, |_, _| (), |parsed, (), findings| edit(parsed, findings))
}

/// As [`rewrite`], where `decide` says what a document is to hold, and `edit` then changes its text.
pub fn rewrite_in_steps<D>(
    sources: &[Source],
    form: Form,
    findings: &mut Findings,
    decide: impl Fn(&Parsed, &mut Findings) -> D + Sync,
    edit: impl Fn(&Parsed, D, &mut Findings) -> Result<Edit, Diagnostic> + Sync,
) -> Vec<Rewritten> {
    let pieces = each_chunk(sources, findings, decide, |source, chunk, parsed, decided, findings| {
        Piece::of(source, chunk, parsed, edit(parsed, decided, findings)?, form)
    });
    let mut pieces = pieces.into_iter().map(Option::unwrap_or_default);
    let whole = |source: &Source| {
        let mut pieces: Vec<Piece> = pieces.by_ref().take(source.chunks.len()).collect();
        piece::join(&mut pieces, source, form);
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
        self.pieces.iter().any(|piece| piece.has_content || piece.is_frame)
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
        for part in file.parts() {
            out.write_all(&encoding.encode(part))?;
        }
        previous = Some(file);
    }
    Ok(())
}
