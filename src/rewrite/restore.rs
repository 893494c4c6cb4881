//! Undoes injections in the text of one document.

use std::collections::HashMap;
use std::ops::Range;

use super::generated::{self, GeneratedObjects};
use super::items::{self, ItemChange};
use super::piece::Edit;
use super::stream::{self, Rewritten};
use super::{Destination, unprovable};
use crate::diagnostic::{Code, Diagnostic, Findings, Subject};
use crate::inject;
use crate::manifest::{Object, Parsed, Source};
use crate::options::Options;
use crate::record::{Record, Undone, edits, volumes};
use crate::value::{Path, Value};
use crate::yaml::Document;
use crate::yaml::spelling_diff::{self, Hunk};

/// How much text may be read again to find out which hunks still fit, when not all do.
const RETRY_BYTES: usize = 64 << 20;

/// An object with one layer taken off.
pub struct Restoration<'a> {
    pub path: &'a Path,
    pub value: Value,
    pub text: Vec<Hunk>,
}

/// Undoes `owner`'s injection, or without one, everybody's.
pub fn uninject(
    sources: &[Source],
    owner: Option<&str>,
    options: &Options,
    to: Destination,
    findings: &mut Findings,
) -> Vec<Rewritten> {
    let generated = GeneratedObjects::for_uninject(sources, owner, options, to.replaces_sources, findings);
    stream::rewrite(sources, to.form, findings, |parsed, findings| {
        if parsed.objects.iter().any(|object| object.is_encrypted()) {
            findings.extend(parsed.objects.iter().filter_map(|object| inject::encrypted(object, options)));
            return Ok(Edit::Keep);
        }
        let dropped: Vec<&Object> = parsed.objects.iter().filter(|object| generated.drops(object)).collect();
        if let Some(whole) = dropped.iter().find(|object| object.subject.path == parsed.root) {
            findings.extend(generated::lost_comment(parsed, whole).filter(|_| to.replaces_sources));
            return Ok(Edit::Retract);
        }
        let dropped: Vec<_> = dropped.iter().map(|object| (&object.subject.path, ItemChange::Drop)).collect();
        let mut edited = None;
        while let Some(document) =
            take_off_layer(parsed, edited.as_ref().unwrap_or(&parsed.document), owner, to, findings)?
        {
            edited = Some(document);
        }
        if let (Some(restored), Some(first), true) = (&edited, parsed.objects.first(), to.replaces_sources) {
            findings.extend(lost_comment(&parsed.document, restored, &first.subject));
        }
        if !dropped.is_empty() {
            let document = edited.as_ref().unwrap_or(&parsed.document);
            edited =
                Some(document.edit(&items::changed(document.value(), &parsed.root, &dropped)).map_err(unprovable)?);
        }
        Ok(edited.map_or(Edit::Keep, Edit::Replace))
    })
}

/// Injection writes no comment, so one that goes with the injected text is the user's.
pub fn lost_comment(given: &Document, restored: &Document, subject: &Subject) -> Option<Diagnostic> {
    let mut left: HashMap<&str, usize> = HashMap::new();
    for (_, comment) in restored.comments() {
        *left.entry(comment).or_default() += 1;
    }
    for (offset, comment) in given.comments() {
        match left.get_mut(comment).filter(|count| **count > 0) {
            Some(count) => *count -= 1,
            None => {
                let finding = Diagnostic::error(
                    Code::EditedInjection,
                    "this comment stands in injected text, and would be lost with it",
                );
                let hint = "move it to the policy, or pass --allow edited-injection to drop it";
                return Some(finding.hint(hint).at_offset(&subject.file, subject.span.start + offset));
            }
        }
    }
    None
}

/// Undoes one run in all the objects that it touched.
fn take_off_layer(
    parsed: &Parsed,
    document: &Document,
    owner: Option<&str>,
    to: Destination,
    findings: &mut Findings,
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
            let given: &Value = value;
            let Undone { mut value, layer, edits } =
                record.undo(given, &next).map_err(|fault| fault.about(&object.subject))?;
            for edit in edits.iter().filter(|edit| edit.is_lost_under(None)) {
                findings.push(edits::finding(edit, &layer, to.replaces_sources).about(&object.subject));
            }
            layer.keep_mounted_volumes(given, &value.clone(), &mut value);
            for (_, volume) in volumes::lost(given, &value).into_iter().filter(|_| !layer.has_digests()) {
                let message = format!("the volume `{}` goes with the injection, and is still mounted", volume.name());
                findings.push(Diagnostic::warning(Code::InvalidResult, message).about(&object.subject));
            }
            undone.push(Restoration { path: &object.subject.path, value, text: layer.text });
        }
    }
    (!undone.is_empty()).then(|| restore(document, &undone)).transpose()
}

pub fn with_values(document: &Document, undone: &[Restoration]) -> Value {
    let mut value = document.value().clone();
    for object in undone {
        object.path.write(&mut value, object.value.clone());
    }
    value
}

/// The document with the undone values, written as they were wherever that text still reads back as those values.
pub fn restore(document: &Document, undone: &[Restoration]) -> Result<Document<'static>, Diagnostic> {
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
    let mut fitting = Vec::new();
    let mut best = None;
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
    let starts = paths.iter().skip(1).map(|path| document.root().locate(path).start);
    let bounds: Vec<usize> = std::iter::once(0).chain(starts).chain([document.text().len()]).collect();
    bounds.windows(2).map(|pair| pair[0]..pair[1].max(pair[0])).collect()
}
