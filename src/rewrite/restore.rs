//! Undoes injections in the text of one document.

use std::ops::Range;

use super::stream::{self, Edit, Form, Rewritten};
use super::unprovable;
use crate::diagnostic::{Diagnostic, Findings};
use crate::manifest::{Parsed, Source};
use crate::render::record::Record;
use crate::value::{Path, Value};
use crate::yaml::Document;
use crate::yaml::spelling_diff::{self, Hunk};

/// How much text may be read again to find out which hunks still fit, when not all do.
const RETRY_BYTES: usize = 64 << 20;

/// An object with one layer taken off.
pub struct Undone<'a> {
    pub path: &'a Path,
    pub value: Value,
    pub text: Vec<Hunk>,
}

/// Undoes `owner`'s injection, or without one, everybody's.
pub fn uninject(sources: &[Source], owner: Option<&str>, form: Form, findings: &mut Findings) -> Vec<Rewritten> {
    stream::rewrite(sources, form, findings, |parsed, _| {
        let mut edited = None;
        while let Some(document) = take_off_layer(parsed, edited.as_ref().unwrap_or(&parsed.document), owner)? {
            edited = Some(document);
        }
        Ok(edited.map_or(Edit::Keep, Edit::Replace))
    })
}

/// Undoes one run in all the objects that it touched.
fn take_off_layer(
    parsed: &Parsed,
    document: &Document,
    owner: Option<&str>,
) -> Result<Option<Document<'static>>, Diagnostic> {
    let mut records = Vec::new();
    for object in &parsed.objects {
        let value = object.subject.path.read(document.value());
        records.push((object, value, Record::read(value).map_err(|fault| fault.about(&object.subject))?));
    }
    let tops = || records.iter().filter_map(|(.., record)| Some(record.layers.last()?.owner.as_str()));
    let is_buried =
        |owner: &str| records.iter().any(|(.., record)| record.layers.iter().rev().skip(1).any(|l| l.owner == owner));
    let Some(next) = owner.or_else(|| tops().find(|top| !is_buried(top))).or_else(|| tops().next()).map(String::from)
    else {
        return Ok(None);
    };
    let mut undone = Vec::new();
    for (object, value, record) in &mut records {
        if record.layers.last().is_some_and(|top| top.owner == next) || (owner.is_some() && record.has_owner(&next)) {
            let (value, layer) = record.undo(value, &next).map_err(|fault| fault.about(&object.subject))?;
            undone.push(Undone { path: &object.subject.path, value, text: layer.text });
        }
    }
    (!undone.is_empty()).then(|| restore(document, &undone)).transpose()
}

pub fn with_values(document: &Document, undone: &[Undone]) -> Value {
    let mut value = document.value().clone();
    undone.iter().for_each(|object| object.path.write(&mut value, object.value.clone()));
    value
}

/// The document with the undone values, written as they were wherever that text still reads back as those values.
pub fn restore(document: &Document, undone: &[Undone]) -> Result<Document<'static>, Diagnostic> {
    let plain = document.edit(&with_values(document, undone)).map_err(unprovable)?;
    let mut placed = Vec::new();
    for (object, segment) in
        undone.iter().zip(segments(&plain, &Vec::from_iter(undone.iter().map(|object| object.path))))
    {
        let hunks = spelling_diff::place(&plain.text()[segment.clone()], &object.text);
        placed.extend(
            hunks.into_iter().map(|(range, text)| (segment.start + range.start..segment.start + range.end, text)),
        );
    }
    if placed.is_empty() {
        return Ok(plain);
    }
    let with = |hunks: &[(Range<usize>, &str)]| {
        plain.reread(spelling_diff::apply(plain.text(), hunks)).ok().filter(|spelled| spelled.value() == plain.value())
    };
    if let Some(exact) = with(&placed) {
        return Ok(exact);
    }
    let (mut fitting, mut best) = (Vec::new(), None);
    for hunk in placed.into_iter().take(RETRY_BYTES / plain.text().len().max(1)) {
        fitting.push(hunk);
        match with(&fitting) {
            Some(spelled) => best = Some(spelled),
            None => _ = fitting.pop(),
        }
    }
    Ok(best.unwrap_or(plain))
}

/// Cuts a document into one stretch of text for each of the objects at `paths`. Each keeps the hunks of its stretch.
pub fn segments(document: &Document, paths: &[&Path]) -> Vec<Range<usize>> {
    let starts = paths.iter().skip(1).map(|path| document.root().locate(path).span.start);
    let bounds: Vec<usize> = std::iter::once(0).chain(starts).chain([document.text().len()]).collect();
    bounds.windows(2).map(|pair| pair[0]..pair[1].max(pair[0])).collect()
}
