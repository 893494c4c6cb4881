//! `podgraft diff`.

use std::fmt::Write;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use similar::{Algorithm, ChangeTag};

use super::{inject, manifests};
use crate::cli::files::{portable, real_path};
use crate::cli::output::Output;
use crate::cli::session::{Fallback, Session, Stop};
use crate::diagnostic::{Code, Diagnostic};
use crate::rewrite::{Consume, Form, Rewritten};
use crate::yaml::Encoding;

const CONTEXT_LINES: usize = 3;

pub fn run(session: &mut Session) -> Result<Output, Stop> {
    let paths = session.input_paths(Fallback::Stdin)?;
    let inputs = session.read_inputs(&paths, &[])?;
    let given = session.side_policies();
    let files = inject::render(&inputs, given, Consume::Nothing, Form::AsWritten, session)?;
    let mut patch = String::new();
    for (path, file) in inputs.paths.iter().zip(&files).filter(|(_, file)| file.is_changed()) {
        if matches!(file.encoding, Encoding::Utf16Le | Encoding::Utf16Be) {
            let message =
                format!("{} is UTF-16, so its diff is shown as UTF-8, which git cannot apply to it", file.file.name);
            session.findings.push(Diagnostic::warning(Code::Encoding, message));
        }
        unified(&mut patch, &path.as_deref().map_or("stdin".into(), name_in_patch), file, session.colours_stdout());
    }
    Ok(Output {
        has_findings: !patch.is_empty(),
        summary: Some(format!("would have {}", manifests::summary(&files))),
        ..Output::text(patch)
    })
}

/// git applies a patch to a path from the working directory, and not through a link.
fn name_in_patch(path: &Path) -> String {
    let real = real_path(path);
    portable(real.strip_prefix(real_path(Path::new("."))).unwrap_or(path)).trim_start_matches('/').to_owned()
}

/// A name as git writes it in a patch's header.
fn header_name(side: char, name: &str) -> String {
    if !name.contains(|c: char| c.is_control() || c == '"' || c == '\\') {
        return format!("{side}/{name}{}", if name.contains(' ') { "\t" } else { "" });
    }
    let escape = |byte: u8| {
        if byte.is_ascii_graphic() && !b"\"\\".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("\\{byte:03o}")
        }
    };
    format!("\"{side}/{}\"", name.bytes().map(escape).collect::<String>())
}

/// Lines end only in LF here, as they do for git.
fn unified(out: &mut String, name: &str, file: &Rewritten, is_coloured: bool) {
    let mark = if file.encoding == Encoding::Utf8Bom { "\u{feff}" } else { "" };
    let (old, new) = ([mark, &file.file.text].concat(), [mark, &file.text()].concat());
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut line = |style: Style, text: std::fmt::Arguments| {
        let style = if is_coloured { style } else { Style::new() };
        let _ = writeln!(out, "{style}{text}{style:#}");
    };
    line(Style::new().bold(), format_args!("--- {}\n+++ {}", header_name('a', name), header_name('b', name)));
    let (mut old_at, mut new_at) = (0, 0);
    for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Patience, &old, &new), CONTEXT_LINES) {
        let skipped = hunk.first().map_or(0, |first| first.old_range().start.saturating_sub(old_at));
        let (old_count, new_count) =
            hunk.iter().fold((0, 0), |(old, new), op| (old + op.old_range().len(), new + op.new_range().len()));
        (old_at, new_at) = (old_at + skipped, new_at + skipped);
        line(
            AnsiColor::Cyan.on_default(),
            format_args!("@@ -{},{old_count} +{},{new_count} @@", old_at + 1, new_at + 1),
        );
        (old_at, new_at) = (old_at + old_count, new_at + new_count);
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            let (sign, style) = match change.tag() {
                ChangeTag::Equal => (' ', Style::new()),
                ChangeTag::Delete => ('-', AnsiColor::Red.on_default()),
                ChangeTag::Insert => ('+', AnsiColor::Green.on_default()),
            };
            match change.value().strip_suffix('\n') {
                Some(text) => line(style, format_args!("{sign}{text}")),
                None => line(style, format_args!("{sign}{}\n\\ No newline at end of file", change.value())),
            }
        }
    }
}
