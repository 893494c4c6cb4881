//! One run: its settings, its input, and what it has found so far.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::args::{DiagnosticFormat, Shared};
use super::config::{self, Config};
use super::files::{Inputs, Reader, Revision, STDIN, Walk, tidy};
use super::settings::Settings;
use super::terminal::{self, Progress};
use crate::diagnostic::{self, Code, Diagnostic, Findings, Severity};
use crate::manifest::{Located, Object, Source};
use crate::render::{Policies, Role};
use crate::rewrite;

/// The run cannot go on, and its findings say why.
pub struct Stop;

#[derive(Default)]
pub struct Session {
    pub flags: Shared,
    pub settings: Settings,
    pub reader: Reader,
    pub findings: Findings,
    pub progress: Progress,
    /// A policy that kustomize gave as the function's config.
    pub config_policy: Option<Object>,
    /// Whether notes are reported beside errors and warnings.
    pub shows_notes: bool,
}

/// What the input is if no path is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    Stdin,
    /// Files are to be written, so they must come from somewhere.
    WorkingDirectory,
    /// Policies alone may be enough.
    NothingBesidePolicies,
}

impl Session {
    pub fn new(flags: &Shared) -> Session {
        // These hold until the settings file is read, so that a fault in it is reported as the flags ask.
        let settings = Settings::resolve(flags, &Config::default(), &mut Findings::new());
        Session { flags: flags.clone(), progress: Progress::start(settings.is_quiet), settings, ..Session::default() }
    }

    pub fn check<T>(&mut self, result: Result<T, Diagnostic>) -> Result<T, Stop> {
        result.map_err(|fault| self.fail(fault))
    }

    pub fn fail(&mut self, fault: Diagnostic) -> Stop {
        self.findings.push(fault);
        Stop
    }

    /// Stops if there have been errors.
    pub fn proceed(&self) -> Result<(), Stop> {
        if diagnostic::has_errors(&self.findings) { Err(Stop) } else { Ok(()) }
    }

    pub fn configure(&mut self, config: &Config) -> Result<(), Stop> {
        self.settings = Settings::resolve(&self.flags, config, &mut self.findings);
        if self.settings.is_quiet {
            self.progress = Progress::default();
        }
        self.proceed()
    }

    pub fn configure_from_file(&mut self) -> Result<(), Stop> {
        let config =
            self.flags.config.clone().or_else(config::discover).map(|path| self.read_config(&path)).transpose()?;
        self.configure(&config.unwrap_or_default())
    }

    pub fn read_config(&mut self, path: &Path) -> Result<Config, Stop> {
        let config = self.reader.read_file(path).and_then(|source| Config::from_file(path, &source));
        self.check(config)
    }

    /// The paths of the main input. Something piped in comes before the paths in the settings file.
    pub fn input_paths(&mut self, fallback: Fallback) -> Result<Vec<PathBuf>, Stop> {
        let Settings { paths, default_paths, policies, .. } = &self.settings;
        if !paths.is_empty() {
            return Ok(paths.clone());
        }
        let needs_files = fallback == Fallback::WorkingDirectory || is_in_pre_commit();
        let otherwise = match default_paths.is_empty() {
            false => Some(default_paths.clone()),
            true if needs_files => Some(vec![".".into()]),
            true => (fallback == Fallback::NothingBesidePolicies && !policies.is_empty()).then(Vec::new),
        };
        let is_stdin_free = !policies.iter().chain(&self.settings.history).any(|path| path == Path::new(STDIN));
        let may_read_stdin = !needs_files && !io::stdin().is_terminal();
        match otherwise {
            Some(paths) if !may_read_stdin || !is_stdin_free || paths.is_empty() => Ok(paths),
            Some(paths) => {
                let is_piped = self.peek_stdin().map(|source| !source.file.text.is_empty());
                Ok(if self.check(is_piped)? { vec![STDIN.into()] } else { paths })
            }
            None if may_read_stdin => Ok(vec![STDIN.into()]),
            None => Err(self.fail(
                Diagnostic::error(Code::NoInput, "no input was given")
                    .hint("name files or directories, or pipe manifests in"),
            )),
        }
    }

    /// Where the settings name paths, the user may not expect standard input to be read at all.
    pub fn peek_stdin(&mut self) -> Result<&Source, Diagnostic> {
        let Settings { default_paths, is_quiet, diagnostics, .. } = &self.settings;
        let may_speak = !default_paths.is_empty() && !is_quiet && *diagnostics != DiagnosticFormat::Json;
        let message = "waiting for standard input; to use the paths in the settings instead, add </dev/null";
        terminal::remind_if_slow(may_speak.then_some(message), || self.reader.peek_stdin())
    }

    /// Reads manifests. Directory walks leave out the history, the policies and `apart`.
    pub fn read_inputs(&mut self, paths: &[PathBuf], apart: &[PathBuf]) -> Result<Inputs, Stop> {
        let walk =
            self.walk()?.apart_from(&self.settings.history).apart_from(apart).not_printing(&self.settings.policies);
        Ok(self.read(paths, &walk))
    }

    pub fn walk(&mut self) -> Result<Walk, Stop> {
        let walk = Walk::new(&self.settings.exclude);
        self.check(walk)
    }

    pub fn read(&mut self, paths: &[PathBuf], walk: &Walk) -> Inputs {
        let is_typed = paths.iter().any(|path| path == Path::new(STDIN)) && io::stdin().is_terminal();
        self.progress.phase(if is_typed { "" } else { "reading" });
        self.reader.read_all(paths, walk, &mut self.findings)
    }

    /// What `-p` and `--history` give. `exclude` is for manifests, and often names these very directories.
    pub fn side_policies(&mut self) -> Policies {
        let Settings { policies: given, history, .. } = self.settings.clone();
        // git removes a directory with its last file, and the commit that deletes the last policy must still render.
        if is_in_pre_commit()
            && given.iter().any(|path| !path.exists())
            && let Ok(head) = Revision::open("HEAD")
        {
            self.reader.may_be_missing.extend(given.iter().filter(|path| head.has(path)).map(|path| tidy(path)));
        }
        let mut policies = Policies::default();
        for (paths, role, walk) in
            [(&history, Role::History, Walk::default()), (&given, Role::Policy, Walk::default().apart_from(&history))]
        {
            let inputs = self.read(paths, &walk);
            policies.gather(&inputs.sources, role, &self.settings.options, &mut self.findings);
        }
        if let Some(policy) = &self.config_policy {
            policies.add(policy, Role::Policy, &self.settings.options, &mut self.findings);
        }
        policies
    }

    /// Adds the policies in `sources` to `policies`, and admits them all. On errors, the rest of the input is still
    /// read, so that everything is reported at once.
    pub fn admit(&mut self, mut policies: Policies, sources: &[Source]) -> Result<Policies, Stop> {
        policies.gather(sources, Role::Input, &self.settings.options, &mut self.findings);
        policies.admit(&self.settings.options, &mut self.findings);
        if self.proceed().is_err() {
            rewrite::each_document(sources, &mut self.findings, |_, _| Ok(()));
        }
        self.progress.phase("rendering");
        self.proceed().map(|()| policies)
    }

    /// An input without workloads gives an empty result, but one without any document is taken for a failed pipe.
    pub fn note_no_workloads(&mut self, sources: &[Source]) -> Result<(), Stop> {
        let is_blank = sources.iter().all(|source| source.file.text.trim().is_empty());
        let severity = if is_blank { Severity::Error } else { Severity::Warning };
        self.findings.push(Diagnostic::new(severity, Code::NoInput, "the input holds no Pod or workload"));
        self.proceed()
    }

    /// The findings as they are reported: merged, less those allowed, and under `--strict` all errors.
    pub fn verdicts(&self) -> Vec<Located> {
        let counts =
            |finding: &&Diagnostic| finding.is_error() || !self.settings.options.allowed.contains(&finding.code);
        let mut located = Located::all(self.findings.iter().filter(counts).cloned().collect());
        located.sort_by_key(|located| located.finding.severity);
        for Located { finding, .. } in &mut located {
            if self.settings.is_strict && !finding.is_note() {
                finding.severity = Severity::Error;
            }
        }
        located
    }

    pub fn colours_stdout(&self) -> bool {
        terminal::is_coloured(self.settings.colour, &io::stdout())
    }
}

fn is_in_pre_commit() -> bool {
    std::env::var_os("PRE_COMMIT").is_some()
}
