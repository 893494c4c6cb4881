//! Reads the old side of a plan, with the settings that it had.

use std::path::{Path, PathBuf};

use crate::cli::args::Present;
use crate::cli::config::{self, Config};
use crate::cli::files::{Revision, STDIN, tidy};
use crate::cli::session::{Session, Stop};
use crate::cli::settings::Settings;
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::Snapshot;
use crate::render::{Options, Policies};

/// Also lets the files that the revision has be missing now.
pub fn open_revision(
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

/// Runs `read` with the settings that `config` and the flags give, and returns those too.
fn with_old_settings<T>(config: &Config, session: &mut Session, read: impl FnOnce(&mut Session) -> T) -> (T, Options) {
    let old = Settings::resolve(&session.flags, config, &mut session.findings);
    let new = std::mem::replace(&mut session.settings, old);
    let result = read(session);
    (result, std::mem::replace(&mut session.settings, new).options)
}

pub fn at_revision(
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
pub fn at_paths(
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
