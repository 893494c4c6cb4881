//! `podgraft inject`.

use std::path::Path;

use super::{manifests, plan};
use crate::cli::args::Inject;
use crate::cli::files::{Inputs, STDIN, mirror};
use crate::cli::kustomize::Call;
use crate::cli::output::Output;
use crate::cli::session::{Fallback, Session, Stop};
use crate::diagnostic::{Code, Diagnostic, counted, printable};
use crate::render::{Engine, Policies};
use crate::rewrite::{self, Consume, Form, Rewritten};

pub fn run(flags: &Inject, call: Call, session: &mut Session) -> Result<Output, Stop> {
    let writes_files = flags.in_place || flags.output_dir.is_some();
    // Only stdin tells whether kustomize is the caller, and then the settings file and its faults do not count.
    let from_file = if writes_files || matches!(call, Call::Ordinary) { session.configure_from_file() } else { Ok(()) };
    let file_findings = std::mem::take(&mut session.findings);
    let is_hosted = !writes_files && call.configure(session)?;
    if !is_hosted {
        session.findings = file_findings;
        from_file?;
    }
    session.settings.options.keeps_policies |= flags.keep_policies;
    let plan_file = flags.plan.clone().or(session.settings.plan.clone()).filter(|_| !flags.check);
    if plan_file.is_none() && (!flags.present.from.is_empty() || flags.present.from_rev.is_some()) {
        return Err(session.fail(Diagnostic::error(Code::Usage, "--from and --from-rev need --plan FILE")));
    }

    if plan_file.as_deref() == Some(Path::new(STDIN)) {
        return Err(
            session.fail(Diagnostic::error(Code::Usage, "--plan needs a file, as stdout carries only the manifests"))
        );
    }

    let paths = session.input_paths(if writes_files { Fallback::WorkingDirectory } else { Fallback::Stdin })?;
    let apart: Vec<_> = flags.output_dir.iter().chain(&plan_file).chain(&flags.present.from).cloned().collect();
    let inputs = session.read_inputs(&paths, &apart)?;
    let given = session.side_policies();
    let format = flags.output.or(session.settings.output.filter(|_| !is_hosted));
    let (consume, form) = match &flags.output_dir {
        Some(_) => (Consume::All, Form::AsWritten),
        None if flags.in_place || flags.check => (Consume::Nothing, Form::AsWritten),
        None => (
            if is_hosted { Consume::ExceptLocalConfig } else { Consume::All },
            manifests::stream_form(format, &inputs.sources),
        ),
    };
    let files = render(&inputs, given.clone(), consume, form, session)?;

    let mut output = if let Some(directory) = &flags.output_dir {
        manifests::require_content(&files, session)?;
        let changes =
            mirror::changes(directory, &paths, &manifests::with_paths(&inputs, &files, "--output-dir", session)?);
        let changes = session.check(changes)?;
        match flags.check {
            true => check(changes.iter().map(|change| change.path.display().to_string())),
            false => Output {
                summary: Some(format!("updated {}", counted(changes.len(), "file"))),
                files: changes,
                ..Output::default()
            },
        }
    } else if flags.check {
        if inputs.paths.contains(&None) {
            manifests::require_content(&files, session)?;
        }
        check(files.iter().filter(|file| file.is_changed()).map(|file| file.file.name.clone()))
    } else if flags.in_place {
        manifests::in_place(&inputs, &files, session)?
    } else {
        manifests::print(files, form, session)?
    };
    if let Some(file) = plan_file {
        output.files.push(plan::for_inject(&file, &flags.present, &paths, &inputs, given, session)?);
    }
    Ok(output)
}

/// Admits the policies, and applies them to the inputs.
pub fn render(
    inputs: &Inputs,
    given: Policies,
    consume: Consume,
    form: Form,
    session: &mut Session,
) -> Result<Vec<Rewritten>, Stop> {
    let policies = session.admit(given, &inputs.sources)?;
    let mut engine = Engine::new(&policies, &session.settings.options);
    let files = rewrite::inject(&inputs.sources, &mut engine, consume, form, &mut session.findings);
    session.proceed().map(|()| files)
}

fn check(stale: impl Iterator<Item = String>) -> Output {
    let lines: Vec<String> = stale.map(|name| printable(&name) + "\n").collect();
    let summary = format!("{} would change", counted(lines.len(), "file"));
    Output { has_findings: !lines.is_empty(), summary: Some(summary), ..Output::text(lines.concat()) }
}
