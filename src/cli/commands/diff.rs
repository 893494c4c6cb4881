//! `podgraft diff`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use similar::ChangeTag;

use super::{inject, manifests};
use crate::cli::files::{mirror, portable, real_path, relative, work_tree_of};
use crate::cli::input::Fallback;
use crate::cli::kustomize::overlays::Overlays;
use crate::cli::output::Output;
use crate::cli::session::{Session, Stop};
use crate::diagnostic::{Code, Diagnostic};
use crate::rewrite::Rewritten;
use crate::sequence_diff;
use crate::yaml::Encoding;

const CONTEXT_LINES: usize = 3;

pub fn run(session: &mut Session) -> Result<Output, Stop> {
    let input = session.input(Fallback::StdinOrHook)?;
    let deployments = session.read_input(&input, &[], Overlays::Anywhere)?;
    let given = session.side_policies();
    let files: Vec<Rewritten> =
        inject::rewrite_files(&deployments, &given, false, session)?.into_iter().flatten().collect();

    // git applies a patch to a real file, and not through a link.
    let paths = deployments
        .iter()
        .flat_map(|inputs| inputs.paths.iter().map(move |path| (inputs, path.as_deref().map(real_path))));
    let paths: Vec<_> = paths.collect();
    let top = top_directory(paths.iter().filter_map(|(_, path)| path.clone()).collect());
    let is_for_git = top.join(".git").exists();
    let mut patch = String::new();
    for ((inputs, path), file) in paths.iter().zip(&files).filter(|(_, file)| file.is_changed()) {
        if matches!(file.encoding, Encoding::Utf16Le | Encoding::Utf16Be) {
            let message =
                format!("{} is UTF-16, so its diff is shown as UTF-8, which git cannot apply to it", file.file.name);
            session.findings.push(Diagnostic::warning(Code::Encoding, message));
        }
        let name = match (path, inputs.kustomization()) {
            (Some(path), _) => portable(&relative(&top, path)),
            (None, Some(directory)) => portable(&directory.join("build")),
            (None, None) => "stdin".into(),
        };
        // With this line git reads names from the top of the repository, wherever it runs. Without it, from there.
        if is_for_git {
            let [old, new] = ['a', 'b'].map(|side| header_name(side, &name));
            let _ = writeln!(patch, "diff --git {} {}", old.trim_end_matches('\t'), new.trim_end_matches('\t'));
        }
        unified(&mut patch, &name, file, session.colours_stdout());
    }
    Ok(Output {
        has_findings: !patch.is_empty(),
        summary: Some(format!("would have {}", manifests::summary(&files))),
        ..Output::text(patch)
    })
}

/// Where the patch's names start: the top of the repository, or else the working directory if it holds every file.
fn top_directory(mut files: Vec<PathBuf>) -> PathBuf {
    let common = mirror::common_directory(&files);
    let here = real_path(Path::new("."));
    if let Some(top) = work_tree_of(&here)
        .filter(|top| common.starts_with(top))
        .or_else(|| work_tree_of(&common).filter(|_| !files.is_empty()))
    {
        return top.to_owned();
    }
    if files.is_empty() || common.starts_with(&here) {
        return here;
    }
    files.push(here);
    mirror::common_directory(&files)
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
    let old = [mark, &file.file.text].concat();
    let new = [mark, &file.text()].concat();
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut line = |style: Style, text: std::fmt::Arguments| {
        let style = if is_coloured { style } else { Style::new() };
        let _ = writeln!(out, "{style}{text}{style:#}");
    };
    line(Style::new().bold(), format_args!("--- {}\n+++ {}", header_name('a', name), header_name('b', name)));
    let mut old_at = 0;
    let mut new_at = 0;
    for hunk in similar::group_diff_ops(sequence_diff::readable(&old, &new), CONTEXT_LINES) {
        let skipped = hunk.first().map_or(0, |first| first.old_range().start.saturating_sub(old_at));
        let old_count: usize = hunk.iter().map(|op| op.old_range().len()).sum();
        let new_count: usize = hunk.iter().map(|op| op.new_range().len()).sum();
        old_at += skipped;
        new_at += skipped;
        line(
            AnsiColor::Cyan.on_default(),
            format_args!("@@ -{},{old_count} +{},{new_count} @@", old_at + 1, new_at + 1),
        );
        old_at += old_count;
        new_at += new_count;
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
