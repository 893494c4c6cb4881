//! Findings as text, JSON or GitHub annotations.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;

use crate::cli::args::DiagnosticFormat;
use crate::cli::output;
use crate::diagnostic::{Severity, counted, printable};
use crate::manifest::{Located, Place};

/// More than this many are only counted in text; JSON has them all.
const MOST_SHOWN: usize = 100;
/// How much of a long line is shown on each side of the place.
const CONTEXT_BYTES: usize = 80;

#[derive(Serialize)]
pub struct Entry<'a> {
    severity: Severity,
    code: &'static str,
    message: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    object: Option<&'a str>,
    path: Option<String>,
    hint: Option<&'a str>,
    count: usize,
}

impl<'a> Entry<'a> {
    pub fn of(Located { finding, count, place }: &'a Located) -> Entry<'a> {
        Entry {
            severity: finding.severity,
            code: finding.code.name(),
            message: &finding.message,
            file: place.as_ref().map(|place| place.file.name.as_str()),
            line: place.as_ref().map(|place| place.line),
            column: place.as_ref().map(|place| place.column),
            object: finding.subject.as_ref().map(|subject| subject.label.as_str()).filter(|label| !label.is_empty()),
            path: (!finding.path.is_root()).then(|| finding.path.to_string()),
            hint: finding.hint.as_deref(),
            count: *count,
        }
    }

    /// The object and field, and how many other objects have the same finding.
    fn context(&self) -> Option<String> {
        let mut parts: Vec<String> = self.object.map(String::from).into_iter().chain(self.path.clone()).collect();
        parts
            .extend((self.count > 1).then(|| format!("and in {} more, {} objects in all", self.count - 1, self.count)));
        (!parts.is_empty()).then(|| format!("in {}", parts.join(", ")))
    }
}

pub fn render(findings: &[Located], format: DiagnosticFormat, is_coloured: bool) -> String {
    match format {
        _ if findings.is_empty() => String::new(),
        DiagnosticFormat::Json => output::json(&findings.iter().map(Entry::of).collect::<Vec<_>>()),
        DiagnosticFormat::Github => findings.iter().map(|finding| github(&Entry::of(finding))).collect(),
        DiagnosticFormat::Text => {
            let renderer = if is_coloured { Renderer::styled() } else { Renderer::plain() };
            let mut blocks: Vec<String> =
                findings.iter().take(MOST_SHOWN).map(|finding| text(finding, &renderer)).collect();
            if findings.len() > MOST_SHOWN {
                blocks.push(format!(
                    "{} not shown; --diagnostics json lists them all\n",
                    counted(findings.len() - MOST_SHOWN, "more finding")
                ));
            }
            blocks.join("\n")
        }
    }
}

fn text(located: &Located, renderer: &Renderer) -> String {
    let entry = Entry::of(located);
    let level = match entry.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(printable(entry.message)).id(entry.code));
    let mut headers = None;
    if let Some(place) = &located.place {
        let (line, span) = excerpt(place);
        let name = printable(&place.file.name);
        headers = Some(
            [line[..span.start].chars().count() + 1, place.column]
                .map(|column| format!("{name}:{}:{column}", place.line)),
        );
        group = group.element(
            Snippet::source(line).path(name).line_start(place.line).annotation(AnnotationKind::Primary.span(span)),
        );
    }
    group = group.elements(entry.context().map(|context| Level::NOTE.message(printable(&context))));
    group = group.elements(entry.hint.map(|hint| Level::HELP.message(printable(hint))));
    let rendered = renderer.render(&[group]) + "\n";
    // The renderer counts columns in the excerpt, not in the line.
    headers.map(|[in_excerpt, in_line]| rendered.replacen(&in_excerpt, &in_line, 1)).unwrap_or(rendered)
}

/// The line of a place, cut to a readable length and free of control characters, and the place within it.
fn excerpt(Place { file, span, .. }: &Place) -> (String, std::ops::Range<usize>) {
    let (before, after) = file.text.split_at(span.start);
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
    let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    let after = after[..after.floor_char_boundary(CONTEXT_BYTES)].split(['\n', '\r']).next().unwrap_or_default();
    let (marked, rest) = after.split_at(after.floor_char_boundary(span.len()));
    let [before, marked, rest] = [before, marked, rest].map(|part| printable(&part.replace('\t', "    ")));
    let span = before.len()..before.len() + marked.len();
    ([before, marked, rest].concat(), span)
}

fn github(entry: &Entry) -> String {
    let data = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = entry.file.zip(entry.line.zip(entry.column));
    let place = place
        .map_or(String::new(), |(file, (line, column))| format!("file={},line={line},col={column},", property(file)));
    let lines: Vec<String> = [Some(entry.message.to_owned()), entry.context(), entry.hint.map(String::from)]
        .iter()
        .flatten()
        .map(|l| data(l))
        .collect();
    let level = match entry.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    format!("::{level} {place}title={}::{}\n", entry.code, lines.join("%0A"))
}
