//! Where rewritten manifests go, for the commands that make them.

use std::path::Path;

use crate::cli::args::ManifestFormat;
use crate::cli::files::Inputs;
use crate::cli::files::write::Change;
use crate::cli::output::{self, Output};
use crate::cli::session::{Session, Stop};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::manifest::Source;
use crate::rewrite::{self, Form, Rewritten};
use crate::yaml::Syntax;

/// The form in which `sources` can be printed as one stream.
pub fn stream_form(format: Option<ManifestFormat>, sources: &[Source]) -> Form {
    let sources: Vec<&Source> = sources.iter().filter(|source| !source.chunks.is_empty()).collect();
    let has_json = sources.iter().any(|source| source.chunks.iter().any(|chunk| chunk.syntax == Syntax::Json));
    match format {
        Some(ManifestFormat::Json) => Form::Values,
        Some(ManifestFormat::Yaml) => Form::Yaml,
        // kubectl reads no stream that goes back and forth between the two.
        None if has_json && sources.len() > 1 && !sources.iter().all(|source| source.is_json()) => Form::Yaml,
        None => Form::AsWritten,
    }
}

/// An empty stream would make a GitOps tool delete everything, so it is never a success.
pub fn require_content(files: &[Rewritten], session: &mut Session) -> Result<(), Stop> {
    if files.iter().any(Rewritten::has_content) {
        return Ok(());
    }
    let message = if files.iter().any(Rewritten::is_changed) {
        "the input holds only policies, so there is nothing to print"
    } else {
        "the input holds no objects"
    };
    Err(session.fail(
        Diagnostic::error(Code::NoInput, message)
            .hint("give the manifests too; if they come from a pipe, check that its source succeeded"),
    ))
}

pub fn print(files: Vec<Rewritten>, form: Form, session: &mut Session) -> Result<Output, Stop> {
    require_content(&files, session)?;
    let summary = Some(summary(&files));
    let output = Output::printing(move |out| match form {
        Form::Values => output::write_list(files.iter().flat_map(Rewritten::objects).map(output::list_item), out),
        _ => rewrite::print(&files, out),
    });
    Ok(Output { summary, ..output })
}

/// Each input with its path. `flag` is what needs them to be files.
pub fn with_paths<'a>(
    inputs: &'a Inputs,
    files: &'a [Rewritten],
    flag: &str,
    session: &mut Session,
) -> Result<Vec<(&'a Path, &'a Rewritten)>, Stop> {
    let pairs =
        inputs.paths.iter().zip(files).map(|(path, file)| Some((path.as_deref().filter(|path| path.is_file())?, file)));
    pairs
        .collect::<Option<_>>()
        .ok_or_else(|| session.fail(Diagnostic::error(Code::Usage, format!("{flag} needs files, not a stream"))))
}

pub fn in_place(inputs: &Inputs, files: &[Rewritten], session: &mut Session) -> Result<Output, Stop> {
    let changed = with_paths(inputs, files, "--in-place", session)?.into_iter().filter(|(_, file)| file.is_changed());
    let changes: Vec<Change> = changed.map(|(path, file)| Change::write(path, file.bytes())).collect();
    Ok(Output {
        summary: Some(format!("{}, and rewrote {}", summary(files), counted(changes.len(), "file"))),
        files: changes,
        ..Output::default()
    })
}

pub fn summary(files: &[Rewritten]) -> String {
    let (changed, all) =
        files.iter().map(Rewritten::counts).fold((0, 0), |sum, counts| (sum.0 + counts.0, sum.1 + counts.1));
    format!("changed {changed} of {}", counted(all, "document"))
}
