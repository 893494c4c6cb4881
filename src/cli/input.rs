//! What a run reads: its manifests, as one or several deployments, and the policies that are given beside them.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::Host;
use super::files::{Inputs, Repository, STDIN, Walk, failure, tidy};
use super::kustomize::Build;
use super::kustomize::overlays::{self, Overlays};
use super::oversights;
use super::session::{Session, Stop};
use super::settings::Input;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::parallel;
use crate::policy::{Policies, Role};

/// What the input is if neither flags nor settings name any.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    Stdin,
    /// The working directory in a hook of pre-commit, which pipes nothing in, and otherwise stdin.
    StdinOrHook,
    /// Files are to be written, so they must come from somewhere.
    WorkingDirectory,
    /// Policies alone may be enough.
    NothingBesidePolicies,
}

/// Every process that a hook starts inherits this.
fn is_in_pre_commit() -> bool {
    std::env::var_os("PRE_COMMIT").is_some()
}

impl Session<'_> {
    /// In a hook, what is committed must not depend on a file that is not.
    pub fn follow_pre_commit(&mut self) -> Result<(), Stop> {
        if !is_in_pre_commit() || self.settings.host != Host::CommandLine {
            return Ok(());
        }
        // A hook may go on to work in a directory that is no repository.
        let Ok(repository) = Repository::of(Path::new(".")) else { return Ok(()) };
        self.files.untracked = self.check(repository.untracked().map_err(failure))?.into_iter().collect();
        let settings = self.settings;
        let default_paths =
            settings.default_input.iter().filter(|_| settings.named_input.is_none()).flat_map(Input::all);
        for path in settings.config_file.iter().chain(&settings.policies).chain(&settings.history).chain(default_paths)
        {
            self.check(self.files.require_tracked(path))?;
        }
        // git removes a directory with its last file, and the commit that deletes the last policy must still render.
        let deleted = settings.policies.iter().filter(|path| !path.exists() && repository.had(path));
        self.files.optional.extend(deleted.map(|path| tidy(path)));
        Ok(())
    }

    /// Something piped in comes before the input that the settings file names.
    pub fn input(&mut self, fallback: Fallback) -> Result<Input, Stop> {
        let settings = self.settings;
        if let Some(named) = &settings.named_input {
            return Ok(named.clone());
        }
        let needs_files = fallback == Fallback::WorkingDirectory;
        let otherwise = if settings.default_input.is_some() {
            settings.default_input.clone()
        } else if needs_files || (fallback != Fallback::Stdin && is_in_pre_commit()) {
            Some(Input::of_paths(vec![".".into()]))
        } else if fallback == Fallback::NothingBesidePolicies && !settings.policies.is_empty() {
            return Ok(Input::of_paths(Vec::new()));
        } else {
            None
        };
        let may_read_stdin = !needs_files && !io::stdin().is_terminal();
        let is_stdin_taken = [&settings.policies, &settings.history, &settings.from]
            .into_iter()
            .flatten()
            .any(|path| path == Path::new(STDIN));
        match otherwise {
            Some(input) if !may_read_stdin || is_stdin_taken => Ok(input),
            Some(input) => {
                let is_piped =
                    self.files.reader.peek_stdin(settings.reminds_of_stdin, |source| !source.file.text.is_empty());
                Ok(if self.check(is_piped)? { Input::stdin() } else { input })
            }
            None if may_read_stdin => Ok(Input::stdin()),
            None => Err(self.fail(
                Diagnostic::error(Code::NoInput, "no input was given")
                    .hint("name files or directories, or pipe manifests in"),
            )),
        }
    }

    /// The manifests of each deployment. Directory walks leave out the history, the policies and `apart`.
    pub fn read_input(&mut self, input: &Input, apart: &[PathBuf], overlays: Overlays) -> Result<Vec<Inputs>, Stop> {
        let mut deployments = Vec::new();
        if !input.kustomizations.is_empty() {
            deployments = self.build_all(&input.kustomizations)?;
        }
        if input.kustomizations.is_empty() || !input.paths.is_empty() {
            let walk = self.walk(apart)?.not_printing(&self.settings.policies, &self.files);
            let mut inputs = self.read(&input.paths, &walk);
            self.findings.extend(oversights::unbuilt(&input.paths, &inputs, overlays, &self.files));
            if self.settings.policies.is_empty() {
                // The policies can then only be among the manifests.
                self.findings.extend(oversights::passed_over_policies(
                    &input.paths,
                    &inputs,
                    self.settings,
                    &self.files,
                ));
            }
            self.refuse_overlap(&inputs, &deployments)?;
            self.check(overlays::follow(&mut inputs, overlays, self.settings, &self.files, self.progress))?;
            self.findings.extend(inputs.environments.unchecked(Severity::Note));
            deployments.push(inputs);
        }
        Ok(deployments)
    }

    /// A file that is both plain input and part of a build would be deployed twice.
    fn refuse_overlap(&mut self, plain: &Inputs, built: &[Inputs]) -> Result<(), Stop> {
        for build in built.iter().flat_map(|inputs| &inputs.build) {
            if let Some(file) = plain.paths.iter().flatten().find(|file| build.lists(&self.files.real_path(file))) {
                let (file, directory) = (self.files.name(file), build.directory.display());
                let message = format!("{file} is under `paths`, and also part of {directory} under `kustomize`");
                let hint = "keep under `paths` only the manifests that no overlay deploys";
                return Err(self.fail(Diagnostic::error(Code::Config, message).hint(hint)));
            }
        }
        Ok(())
    }

    fn build_all(&mut self, directories: &[PathBuf]) -> Result<Vec<Inputs>, Stop> {
        self.progress.phase("building");
        let mut distinct: Vec<PathBuf> = Vec::new();
        for directory in directories.iter().map(|directory| tidy(directory)) {
            if !distinct.contains(&directory) {
                distinct.push(directory);
            }
        }
        let builds =
            parallel::map(&distinct, |directory| Build::run(directory, &self.settings.kustomize_args, &self.files));
        let mut deployments = Vec::new();
        for built in builds {
            if let Ok((build, source)) = self.check(built.map_err(Diagnostic::from)) {
                deployments.push(Inputs::of_build(build, source));
            }
        }
        self.proceed().map(|()| deployments)
    }

    pub fn walk(&mut self, apart: &[PathBuf]) -> Result<Walk, Stop> {
        let walk = self.check(Walk::new(&self.settings.exclude, &self.files))?;
        Ok(walk.apart_from(&self.settings.history, &self.files).apart_from(apart, &self.files))
    }

    pub fn read(&mut self, paths: &[PathBuf], walk: &Walk) -> Inputs {
        let is_typed = paths.iter().any(|path| path == Path::new(STDIN)) && io::stdin().is_terminal();
        self.progress.phase(if is_typed { "" } else { "reading" });
        self.files.read_all(paths, walk, &mut self.findings)
    }

    /// What `-p` and `--history` give. `exclude` is for manifests, and often names these very directories.
    pub fn side_policies(&mut self) -> Policies {
        let settings = self.settings;
        let mut policies = Policies::default();
        let history = self.read(&settings.history, &Walk::default());
        policies.gather(&history.sources, Role::History, &settings.options, &mut self.findings);

        let given = self.read(&settings.policies, &Walk::default().apart_from(&settings.history, &self.files));
        policies.gather(&given.sources, Role::Policy, &settings.options, &mut self.findings);
        for (source, path) in given.sources.iter().zip(&given.paths) {
            let is_named = path.as_ref().is_none_or(|path| !given.walked.contains(path));
            if is_named && !source.readable_objects().any(|object| Policies::has_use_for(&object)) {
                let message = format!("{} was given with -p, and holds no policy", source.file.name);
                self.findings.push(
                    Diagnostic::note(Code::NoPolicy, message).hint("nothing from -p is printed or injected into"),
                );
            }
        }
        self.findings.extend(oversights::passed_over_policies(&settings.policies, &given, settings, &self.files));
        if let Some(policy) = &settings.config_policy {
            policies.add(policy, Role::Policy, &settings.options, &mut self.findings);
        }
        policies
    }

    /// `given`, and what a build holds as local config.
    pub fn policies_beside(&mut self, inputs: &Inputs, given: &Policies) -> Policies {
        let mut policies = given.clone();
        if let Some(built) = &inputs.rendered_from {
            policies = self.policies_beside(built, given);
            policies.gather(&built.sources, Role::Input, &self.settings.options, &mut self.findings);
        }
        if let Some(build) = &inputs.build {
            let directory = self.files.real_path(&build.directory);
            policies.environment_values = self.settings.values_of_environment(&directory, &self.files);
        }
        for object in inputs.build.iter().flat_map(|build| &build.local_config) {
            policies.add(object, Role::Policy, &self.settings.options, &mut self.findings);
        }
        policies
    }

    /// Calls `work` on each deployment with the policies that are given beside it, and goes on after a failure so that
    /// everything is reported at once.
    pub fn each_deployment<'i, T>(
        &mut self,
        deployments: &'i [Inputs],
        given: &Policies,
        mut work: impl FnMut(&mut Self, &'i Inputs, Policies) -> Result<T, Stop>,
    ) -> Result<Vec<T>, Stop> {
        let mut results = Vec::new();
        for inputs in deployments {
            let policies = self.policies_beside(inputs, given);
            results.push(work(self, inputs, policies));
        }
        if deployments.len() > 1 {
            self.forgive_partial_matches(deployments);
        }
        results.into_iter().collect()
    }

    /// A policy that all deployments share has to match in only one of them.
    fn forgive_partial_matches(&mut self, deployments: &[Inputs]) {
        let builds = || deployments.iter().flat_map(|inputs| &inputs.sources);
        let with_workloads = builds().filter(|source| source.file.text.contains("containers:")).count();
        let shared_policy = |finding: &Diagnostic| {
            let subject = finding.subject.as_ref().filter(|_| finding.code == Code::NoMatch)?;
            builds().all(|source| !Arc::ptr_eq(&source.file, &subject.file)).then_some(Arc::as_ptr(subject))
        };
        let mut misses = HashMap::new();
        for policy in self.findings.iter().filter_map(shared_policy) {
            *misses.entry(policy).or_insert(0) += 1;
        }
        self.findings.retain(|finding| shared_policy(finding).is_none_or(|policy| misses[&policy] >= with_workloads));
    }
}
