//! Merges findings with one cause, and finds the line and column of each.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, SourceFile, Subject};
use crate::value::Path;
use crate::yaml::{Document, Syntax};

pub struct Located {
    pub finding: Diagnostic,
    /// How many objects have this finding.
    pub count: usize,
    pub place: Option<Place>,
}

pub struct Place {
    pub file: Arc<SourceFile>,
    pub span: Range<usize>,
    /// Both from 1; the column in characters.
    pub line: usize,
    pub column: usize,
}

fn identity(finding: &Diagnostic) -> Option<(&str, usize, &Path)> {
    finding.subject.as_deref().map(|subject| (subject.file.name.as_str(), subject.span.start, &subject.path))
}

impl Located {
    /// In the order found. Every error stands alone, while a warning about many objects stands once, with a count.
    pub fn all(findings: Vec<Diagnostic>) -> Vec<Located> {
        let mut seen = HashSet::new();
        let mut groups = HashMap::new();
        let mut merged: Vec<(&Diagnostic, HashSet<_>)> = Vec::new();
        for finding in findings.iter().filter(|f| seen.insert((f.code, &f.message, identity(f), &f.path))) {
            let group = if finding.is_error() {
                merged.len()
            } else {
                *groups.entry((finding.severity, finding.code, &finding.message)).or_insert(merged.len())
            };
            if group == merged.len() {
                merged.push((finding, HashSet::new()));
            }
            merged[group].1.insert(identity(finding));
        }
        let mut locator = Locator::default();
        let locate = |(finding, objects): (_, HashSet<_>)| Located {
            place: locator.place(finding),
            finding: finding.shortened(),
            count: objects.len(),
        };
        merged.into_iter().map(locate).collect()
    }
}

/// Remembers the last document and line, since findings come in runs.
#[derive(Default)]
struct Locator<'a> {
    document: Option<(&'a str, Document<'a>)>,
    line: Option<(&'a Arc<SourceFile>, usize, usize)>,
}

impl<'a> Locator<'a> {
    fn place(&mut self, finding: &'a Diagnostic) -> Option<Place> {
        let subject = finding.subject.as_deref()?;
        let (text, span) =
            (&subject.file.text, self.span(subject, finding).unwrap_or(subject.span.start..subject.span.start));
        let start = text.floor_char_boundary(span.start);
        let (from, lines) = match self.line {
            Some((file, offset, lines)) if Arc::ptr_eq(file, &subject.file) && offset <= start => (offset, lines),
            _ => (0, 0),
        };
        let lines = lines + memchr::memchr_iter(b'\n', &text.as_bytes()[from..start]).count();
        self.line = Some((&subject.file, start, lines));
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        Some(Place {
            file: subject.file.clone(),
            span: start..span.end.max(start),
            line: lines + 1,
            column: text[line_start..start].chars().count() + 1,
        })
    }

    fn span(&mut self, subject: &'a Subject, finding: &Diagnostic) -> Option<Range<usize>> {
        let text = subject.file.text.get(subject.span.clone()).filter(|text| !text.is_empty())?;
        if !self.document.as_ref().is_some_and(|(known, _)| std::ptr::eq(*known, text)) {
            self.document = Some((text, parse(text)?));
        }
        let root = self.document.as_ref()?.1.root();
        let path = subject.path.join(&finding.path);
        // A finding about a whole object points at its name.
        let path = if finding.path.is_root() { path.key("metadata").key("name") } else { path };
        let span = root.locate(&path);
        Some(subject.span.start + span.start..subject.span.start + span.end)
    }
}

/// A subject that points at the `nth` occurrence of `needle`, from 0, in the string at `path`. It is `subject`
/// itself if the file spells that only with escapes.
pub fn subject_in_string(subject: &Arc<Subject>, path: &Path, needle: &str, nth: usize) -> Arc<Subject> {
    let find = || {
        let text = subject.file.text.get(subject.span.clone())?;
        let document = parse(text)?;
        // That is where the string's key starts, if it has one.
        let span = document.root().locate(&subject.path.join(path));
        let (offset, _) = text.get(span.start..)?.match_indices(needle).nth(nth)?;
        let start = subject.span.start + span.start + offset;
        Some(Subject {
            label: subject.label.clone(),
            file: subject.file.clone(),
            span: start..start,
            path: Path::default(),
        })
    };
    find().map_or_else(|| subject.clone(), Arc::new)
}

fn parse(text: &str) -> Option<Document<'_>> {
    Document::parse(text, Syntax::Json).or_else(|_| Document::parse(text, Syntax::Yaml)).ok()
}
