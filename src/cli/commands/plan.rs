//! `podgraft plan`, and the plan that `inject --plan` writes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::present;
use crate::cli::args::{FailOn, Plan, PlanFormat, Present};
use crate::cli::files::write::Change;
use crate::cli::files::{Inputs, Revision, STDIN, io_error};
use crate::cli::output::{self, Output};
use crate::cli::session::{Fallback, Session, Stop};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::manifest::{Id, Located};
use crate::plan::report::{self, Detail, Format};
use crate::plan::{self, Model, Request, Snapshot, UpdatePlan, Warning};
use crate::render::Policies;

pub fn run(flags: &Plan, session: &mut Session) -> Result<Output, Stop> {
    let from = from_paths(&flags.present, session);
    if from.is_empty() && flags.present.from_rev.is_none() {
        let hint = "give --from PATH with a cluster dump or the old manifests, or --from-rev GITREV";
        return Err(session.fail(Diagnostic::error(Code::Usage, "a plan needs the present to start from").hint(hint)));
    }
    let is_stdin_taken = from.iter().any(|path| path == Path::new(STDIN)) && session.settings.paths.is_empty();
    let paths = match &flags.present.from_rev {
        None if is_stdin_taken
            && !(session.settings.default_paths.is_empty() && session.settings.policies.is_empty()) =>
        {
            session.settings.default_paths.clone()
        }
        None => session.input_paths(Fallback::NothingBesidePolicies)?,
        Some(_) => session.input_paths(Fallback::WorkingDirectory)?,
    };
    let revision = present::open_revision(&flags.present, &paths, session)?;
    let inputs = session.read_inputs(&paths, &from)?;
    let given = session.side_policies();
    let plan = make(&flags.present, revision, &inputs, given, None, session)?;

    let has_findings = flags.fail_on.iter().any(|what| match what {
        FailOn::Change => plan.has_changes(),
        FailOn::Recreate => plan.recreates_pods(),
        FailOn::Replace => plan.summary.must_replace > 0,
        FailOn::Stall => plan.summary.stalled > 0,
        FailOn::Unknown => plan.has_unknowns(),
    });
    let (format, is_coloured) = (flags.output, session.colours_stdout());
    let detail = if flags.details { Detail::Full } else { Detail::Summary };
    let output = Output::printing(move |out| write(&plan, format, detail, is_coloured, out));
    Ok(Output { has_findings, ..output })
}

pub fn for_inject(
    file: &Path,
    present: &Present,
    paths: &[PathBuf],
    inputs: &Inputs,
    given: Policies,
    session: &mut Session,
) -> Result<Change, Stop> {
    if let Some(id) = manifest_in(file, session) {
        let message = format!("the plan would overwrite {}, which holds {id}", file.display());
        return Err(session.fail(
            Diagnostic::error(Code::Usage, message).hint("--plan takes the file to write, as in `--plan plan.json`"),
        ));
    }
    let revision = present::open_revision(present, paths, session)?;
    let plan = make(present, revision, inputs, given, Some(Model::Rendered), session)?;
    let format = match file.extension().and_then(|extension| extension.to_str()) {
        Some("yaml" | "yml") => PlanFormat::Yaml,
        Some("md") => PlanFormat::Markdown,
        Some("txt") => PlanFormat::Text,
        _ => PlanFormat::Json,
    };
    let mut content = Vec::new();
    session.check(
        write(&plan, format, Detail::Summary, false, &mut content).map_err(|error| io_error("write", file, &error)),
    )?;
    Ok(Change::write(file, content))
}

/// The first object in an existing file that is no earlier plan.
fn manifest_in(file: &Path, session: &mut Session) -> Option<Id> {
    let source = file.is_file().then(|| session.reader.read_file(file).ok())??;
    let objects = source.chunks.iter().filter_map(|chunk| source.parse(chunk).ok()).flat_map(|parsed| parsed.objects);
    objects.map(|object| object.id).find(|id| !id.is("podgraft.dev", "UpdatePlan"))
}

fn write(
    plan: &UpdatePlan,
    format: PlanFormat,
    detail: Detail,
    is_coloured: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        PlanFormat::Text => output::with_colour(is_coloured, out, |out| report::write(plan, Format::Text, detail, out)),
        PlanFormat::Markdown => report::write(plan, Format::Markdown, detail, out),
        PlanFormat::Json => report::write(plan, Format::Json, detail, out),
        PlanFormat::Yaml => report::write(plan, Format::Yaml, detail, out),
    }
}

fn from_paths(present: &Present, session: &Session) -> Vec<PathBuf> {
    if present.from.is_empty() && present.from_rev.is_none() {
        session.settings.from.clone()
    } else {
        present.from.clone()
    }
}

fn make(
    present: &Present,
    revision: Option<(Revision, Vec<PathBuf>)>,
    inputs: &Inputs,
    given: Policies,
    default_model: Option<Model>,
    session: &mut Session,
) -> Result<UpdatePlan, Stop> {
    let (options, from) = (session.settings.options.clone(), from_paths(present, session));
    let history = given.without_policies();
    let desired = Snapshot::desired(&inputs.sources, given, &options, &mut session.findings);
    let sees_deletions = revision.is_some();
    if desired.is_empty() && !sees_deletions && session.proceed().is_ok() && default_model.is_none() {
        return Err(session.fail(Diagnostic::error(Code::NoInput, "the input holds no policy or workload to plan for")));
    }
    // Nobody can act on a warning about the old side.
    let new_findings = std::mem::take(&mut session.findings);
    let old_side = match revision {
        Some((revision, paths)) => present::at_revision(revision, paths, &desired, session),
        None if from.is_empty() => {
            let mut present = Snapshot::present(&inputs.sources, history, &desired, &options, &mut Findings::new());
            present.policies = present.policies.without_policies();
            Ok((present, None))
        }
        None => present::at_paths(&from, history, &desired, session),
    };
    session.findings.retain(Diagnostic::is_error);
    session.findings.splice(0..0, new_findings);
    let (old, old_options) = old_side?;
    session.proceed()?;

    session.progress.phase("planning");
    let model = present.model.or(session.settings.model).or(default_model);
    let request =
        Request { present: old, desired, options: &options, old_options: old_options.as_ref(), model, sees_deletions };
    let mut plan = plan::make(request, &mut session.findings).ok_or(Stop)?;
    let warning = |located: Located| Warning {
        code: located.finding.code.name(),
        object: located.finding.subject.map(|subject| subject.label.clone()).filter(|label| !label.is_empty()),
        count: located.count,
        message: located.finding.message,
    };
    for verdict in session.verdicts() {
        let list = if verdict.finding.is_note() { &mut plan.notes } else { &mut plan.warnings };
        list.push(warning(verdict));
    }
    Ok(plan)
}
