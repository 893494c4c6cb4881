//! `podgraft plan`, and the plan that `inject --plan` writes.

use std::path::{Path, PathBuf};

use crate::cli::args::{FailOn, Plan, PlanFormat, Present};
use crate::cli::config::{self, Config};
use crate::cli::files::write::Change;
use crate::cli::files::{Inputs, Revision, STDIN, io_error, tidy};
use crate::cli::output::{self, Output};
use crate::cli::session::{Fallback, Session, Stop};
use crate::cli::settings::Settings;
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::manifest::Located;
use crate::plan::report::{self, Format};
use crate::plan::{self, Model, Request, Snapshot, UpdatePlan, Warning};
use crate::render::{Options, Policies};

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
    let revision = open_revision(&flags.present, &paths, session)?;
    let inputs = session.read_inputs(&paths, &from)?;
    let given = session.side_policies();
    let plan = make(&flags.present, revision, &inputs, given, None, session)?;

    let has_findings = flags.fail_on.iter().any(|what| match what {
        FailOn::Change => plan.has_changes(),
        FailOn::Recreate => plan.recreates_pods(),
        FailOn::Replace => plan.summary.must_replace > 0,
        FailOn::Stall => plan.summary.stalled > 0,
    });
    let (format, is_coloured) = (flags.output, session.colours_stdout());
    let output = Output::printing(move |out| write(&plan, format, is_coloured, out));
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
    let revision = open_revision(present, paths, session)?;
    let plan = make(present, revision, inputs, given, Some(Model::Rendered), session)?;
    let format = match file.extension().and_then(|extension| extension.to_str()) {
        Some("yaml" | "yml") => PlanFormat::Yaml,
        Some("md") => PlanFormat::Markdown,
        Some("txt") => PlanFormat::Text,
        _ => PlanFormat::Json,
    };
    let mut content = Vec::new();
    session.check(write(&plan, format, false, &mut content).map_err(|error| io_error("write", file, &error)))?;
    Ok(Change::write(file, content))
}

fn write(
    plan: &UpdatePlan,
    format: PlanFormat,
    is_coloured: bool,
    out: &mut dyn std::io::Write,
) -> std::io::Result<()> {
    match format {
        PlanFormat::Text => output::with_colour(is_coloured, out, |out| report::write(plan, Format::Text, out)),
        PlanFormat::Markdown => report::write(plan, Format::Markdown, out),
        PlanFormat::Json => report::write(plan, Format::Json, out),
        PlanFormat::Yaml => report::write(plan, Format::Yaml, out),
    }
}

fn from_paths(present: &Present, session: &Session) -> Vec<PathBuf> {
    if present.from.is_empty() && present.from_rev.is_none() {
        session.settings.from.clone()
    } else {
        present.from.clone()
    }
}

/// Also lets the files that the revision has be missing now.
fn open_revision(
    present: &Present,
    paths: &[PathBuf],
    session: &mut Session,
) -> Result<Option<(Revision, Vec<PathBuf>)>, Stop> {
    let Some(name) = &present.from_rev else { return Ok(None) };
    if paths.iter().any(|path| path == Path::new(STDIN)) {
        return Err(session
            .fail(Diagnostic::error(Code::Usage, "--from-rev needs paths to read at that revision, not a stream")));
    }
    let revision = session.check(Revision::open(name))?;
    if let Some(outside) = paths.iter().find(|path| revision.list(path).is_none()) {
        return Err(session
            .fail(Diagnostic::error(Code::Usage, format!("{} is outside the git repository", outside.display()))));
    }
    let named = paths.iter().chain(&session.settings.policies).chain(&session.settings.history).map(|path| tidy(path));
    session.reader.may_be_missing = named.filter(|path| revision.has(path)).collect();
    Ok(Some((revision, paths.to_vec())))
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
        Some((revision, paths)) => at_revision(revision, paths, &desired, session),
        None if from.is_empty() => {
            let mut present = Snapshot::present(&inputs.sources, history, &desired, &options, &mut Findings::new());
            present.policies = present.policies.without_policies();
            Ok((present, None))
        }
        None => at_paths(&from, history, &desired, session),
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
    plan.warnings = session.verdicts().into_iter().map(warning).collect();
    Ok(plan)
}

/// Runs `read` with the settings that `config` and the flags give, and returns those too.
fn with_old_settings<T>(config: &Config, session: &mut Session, read: impl FnOnce(&mut Session) -> T) -> (T, Options) {
    let old = Settings::resolve(&session.flags, config, &mut session.findings);
    let new = std::mem::replace(&mut session.settings, old);
    let result = read(session);
    (result, std::mem::replace(&mut session.settings, new).options)
}

fn at_revision(
    revision: Revision,
    paths: Vec<PathBuf>,
    desired: &Snapshot,
    session: &mut Session,
) -> Result<(Snapshot, Option<Options>), Stop> {
    let config_file = session.settings.config_file.clone().unwrap_or(config::FILE_NAME.into());
    let had_config = revision.list(&config_file).is_none_or(|files| !files.is_empty());
    session.reader.revision = Some(revision);
    let config = if had_config { session.read_config(&config_file)? } else { Config::default() };
    let (present, options) = with_old_settings(&config, session, |session| {
        let Settings { paths: named, default_paths, options, .. } = session.settings.clone();
        let inputs = session
            .read_inputs(if named.is_empty() && !default_paths.is_empty() { &default_paths } else { &paths }, &[])?;
        let given = session.side_policies();
        Ok(Snapshot::present(&inputs.sources, given, desired, &options, &mut session.findings))
    });
    Ok((present?, had_config.then_some(options)))
}

/// The old side has its own settings if it is a directory with a settings file, or holds a settings document.
fn at_paths(
    from: &[PathBuf],
    history: Policies,
    desired: &Snapshot,
    session: &mut Session,
) -> Result<(Snapshot, Option<Options>), Stop> {
    let own_file = from.iter().map(|path| path.join(config::FILE_NAME)).find(|file| file.is_file());
    let mut config = own_file.map(|file| session.read_config(&file)).transpose()?;
    let apart: Vec<PathBuf> =
        config.iter().flat_map(|c| c.spec.history.as_slice().iter().map(|path| c.path(path))).collect();
    let walk = session.walk()?.apart_from(&session.settings.history).apart_from(&apart);
    let inputs = session.read(from, &walk);
    if inputs.sources.iter().all(|source| source.chunks.is_empty())
        && inputs.paths.contains(&None)
        && session.proceed().is_ok()
    {
        return Err(session.fail(
            Diagnostic::error(Code::NoInput, "--from is empty")
                .hint("check that the command before the pipe succeeded"),
        ));
    }
    let load = |policies: Policies, session: &mut Session| {
        Snapshot::present(&inputs.sources, policies, desired, &session.settings.options, &mut session.findings)
    };
    if config.is_none() {
        let present = load(history.clone(), session);
        let Some(document) = &present.settings else { return Ok((present, None)) };
        let base = Path::new(&document.subject.file.name).parent().unwrap_or(Path::new("")).to_owned();
        config = Some(Config { base, ..session.check(Config::from_object(document, false))? });
    }
    let config = config.unwrap_or_default();
    let (present, options) = with_old_settings(&config, session, |session| {
        // The flags name the new side's policies.
        session.settings.policies = config.spec.policy.as_slice().iter().map(|path| config.path(path)).collect();
        session.settings.history = apart;
        let mut policies = session.side_policies();
        policies.inherit(&history);
        load(policies, session)
    });
    Ok((present, Some(options)))
}
