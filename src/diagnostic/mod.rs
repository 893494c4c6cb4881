//! A finding as data.

mod code;

use std::ops::Range;
use std::sync::Arc;

pub use code::Code;

use crate::value::{Path, Step};

/// In bytes. No valid name or key in Kubernetes is longer.
const LONGEST_NAME: usize = 320;
const LONGEST_MESSAGE: usize = 800;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// Worth knowing, though correct input can have one. `--strict` passes it.
    Note,
}

/// One input, decoded.
#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

/// What a finding is about. The exact line is worked out from the field path only if the finding is shown.
#[derive(Debug)]
pub struct Subject {
    /// Such as `Deployment prod/web`; empty if the text could not be read as an object.
    pub label: String,
    pub file: Arc<SourceFile>,
    /// The document, or an empty range at the fault if there is no readable document.
    pub span: Range<usize>,
    /// Where the object is in its document; the root unless it is in a List.
    pub path: Path,
}

/// What a later stage must know of a finding, where its code does not tell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tag {
    /// The plan's own report says the same.
    ShownInPlan,
    /// Kruise refuses the policy for it, though the Pod that the policy goes into may be sound.
    UpstreamOnly,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// Does not name the workload, so that findings with one cause can be counted together.
    pub message: String,
    pub hint: Option<String>,
    /// The field, from the subject's root.
    pub path: Path,
    pub subject: Option<Arc<Subject>>,
    pub tag: Option<Tag>,
}

/// Findings are rare, and made in hundreds of places. `cold` and `inline(never)` keep their code out of the way of
/// the checks, which makes those quicker to compile and to run.
impl Diagnostic {
    #[cold]
    #[inline(never)]
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity,
            code,
            message: message.into(),
            hint: None,
            path: Path::default(),
            subject: None,
            tag: None,
        }
    }

    #[cold]
    #[inline(never)]
    pub fn error(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, code, message)
    }

    #[cold]
    #[inline(never)]
    pub fn warning(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, code, message)
    }

    #[cold]
    #[inline(never)]
    pub fn note(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Note, code, message)
    }

    #[cold]
    #[inline(never)]
    pub fn hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hint = Some(hint.into());
        self
    }

    pub fn tagged(mut self, tag: Tag) -> Diagnostic {
        self.tag = Some(tag);
        self
    }

    #[cold]
    #[inline(never)]
    pub fn at(mut self, path: impl Into<Path>) -> Diagnostic {
        self.path = path.into();
        self
    }

    /// Sets the subject, unless the finding has one.
    #[cold]
    #[inline(never)]
    pub fn about(self, subject: &Arc<Subject>) -> Diagnostic {
        self.within(subject, &Path::default())
    }

    /// As [`about`](Self::about), for a finding whose path starts at `prefix` in the subject.
    #[cold]
    #[inline(never)]
    pub fn within(mut self, subject: &Arc<Subject>, prefix: &Path) -> Diagnostic {
        if self.subject.is_none() {
            self.subject = Some(subject.clone());
            self.path = prefix.join(&self.path);
        }
        self
    }

    /// Points at a byte of a file that could not be read further.
    #[cold]
    #[inline(never)]
    pub fn at_offset(self, file: &Arc<SourceFile>, offset: usize) -> Diagnostic {
        let subject = Subject { label: String::new(), file: file.clone(), span: offset..offset, path: Path::default() };
        self.about(&Arc::new(subject))
    }

    /// With each of its texts cut to a readable length, whatever input they quote.
    pub fn shortened(&self) -> Diagnostic {
        let shorten_step = |step: &Step| match step {
            Step::Key(key) => Step::Key(shortened(key, LONGEST_NAME).into()),
            Step::Named(name) => Step::Named(shortened(name, LONGEST_NAME).into()),
            Step::Index(index) => Step::Index(*index),
        };
        let subject = self.subject.as_ref().map(|subject| match &**subject {
            Subject { label, file, span, path } if label.len() > 2 * LONGEST_NAME => {
                let label = shortened(label, 2 * LONGEST_NAME);
                Arc::new(Subject { label, file: file.clone(), span: span.clone(), path: path.clone() })
            }
            _ => subject.clone(),
        });
        Diagnostic {
            message: shortened(&self.message, LONGEST_MESSAGE),
            // A hint may hold something to paste.
            hint: self.hint.as_ref().map(|hint| shortened(hint, 2 * LONGEST_MESSAGE)),
            path: Path(self.path.0.iter().map(shorten_step).collect()),
            subject,
            ..*self
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn is_note(&self) -> bool {
        self.severity == Severity::Note
    }
}

/// Keeps the start and the end, as a message says what is wrong before or after what it quotes.
fn shortened(text: &str, longest: usize) -> String {
    if text.len() <= longest {
        return text.into();
    }
    format!(
        "{}…{}",
        &text[..text.floor_char_boundary(longest / 2)],
        &text[text.ceil_char_boundary(text.len() - longest / 2)..]
    )
}

pub type Findings = Vec<Diagnostic>;

pub fn has_errors(findings: &[Diagnostic]) -> bool {
    findings.iter().any(Diagnostic::is_error)
}

/// Runs a check whose findings are about `subject`.
pub fn about<T>(subject: &Arc<Subject>, findings: &mut Findings, check: impl FnOnce(&mut Findings) -> T) -> T {
    let mut found = Findings::new();
    let result = check(&mut found);
    findings.extend(found.into_iter().map(|finding| finding.about(subject)));
    result
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.len() / 3).clamp(1, 4);
    let plausible = candidates.into_iter().filter(|name| name.len().abs_diff(word.len()) <= allowed);
    let distances = plausible.map(|name| (strsim::damerau_levenshtein(&word, &name.to_lowercase()), name));
    distances.min_by_key(|(distance, _)| *distance).filter(|(distance, _)| *distance <= allowed).map(|(_, name)| name)
}

/// A hint that names the [`nearest`] candidate, if one is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, candidates).map(|near| format!("did you mean `{near}`?"))
}

/// `1 Pod`, `2 Pods`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub fn some_of<T: AsRef<str>>(names: &[T], shown: usize) -> String {
    let first = names.iter().take(shown).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > shown { format!("{first} and {} more", names.len() - shown) } else { first }
}

/// Text from the input, made safe to show on one line of a terminal.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) { out.extend(character.escape_default()) } else { out.push(character) }
    }
    out
}
