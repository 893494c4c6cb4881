//! Flags laid over the settings file. The rest of the program sees only the result.

use std::path::{Path, PathBuf};

use tiny_sort::stable;

use super::args::{Colour, DiagnosticFormat, Flags};
use super::config::{Config, Host, Several};
use super::files::Files;
use super::files::STDIN;
use super::values::Environment;
use crate::diagnostic::{Code, Diagnostic, Findings, Severity, did_you_mean};
use crate::format::Format;
use crate::kube::{Dialect, Gate, Gates, names};
use crate::manifest::{CustomKind, Located, Object};
use crate::options::Options;
use crate::plan::Model;
use crate::sidecarset::block::values::GivenValue;

/// The errors that `--allow` lifts.
const LIFTABLE: [Code; 2] = [Code::OverlayConflict, Code::EditedInjection];

/// Never changed once resolved. The old side of a plan gets its own.
#[derive(Clone, Default)]
pub struct Settings {
    pub options: Options,
    pub host: Host,
    /// What the command line names.
    pub named_input: Option<Input>,
    /// What the settings file names.
    pub default_input: Option<Input>,
    environments: Vec<Environment>,
    /// Where that input is rendered to.
    output_dir: Option<PathBuf>,
    pub kustomize_args: Vec<String>,
    pub policies: Vec<PathBuf>,
    /// A policy that kustomize gave as the function's config.
    pub config_policy: Option<Object>,
    pub history: Vec<PathBuf>,
    /// Each pattern with the directory that it is relative to.
    pub exclude: Vec<(PathBuf, String)>,
    /// For manifests.
    pub output: Option<Format>,
    pub model: Option<Model>,
    pub plan: Option<PathBuf>,
    pub from: Vec<PathBuf>,
    pub from_rev: Option<String>,
    pub sees_deletions: bool,
    pub shows_details: bool,
    /// The owner, if one was named.
    pub named_owner: Option<String>,
    pub config_file: Option<PathBuf>,
    pub is_strict: bool,
    pub is_quiet: bool,
    pub reminds_of_stdin: bool,
    pub diagnostics: DiagnosticFormat,
    pub log_file: Option<PathBuf>,
    pub colour: Colour,
}

/// Where the manifests come from.
#[derive(Clone, Default, PartialEq)]
pub struct Input {
    /// Files, directories and `-`, which together are one environment.
    pub paths: Vec<PathBuf>,
    /// Directories to build. Each is an environment of its own.
    pub kustomizations: Vec<PathBuf>,
}

impl Input {
    fn of(paths: Vec<PathBuf>, kustomizations: Vec<PathBuf>) -> Option<Input> {
        Some(Input { paths, kustomizations }).filter(|input| input.all().next().is_some())
    }

    pub fn of_paths(paths: Vec<PathBuf>) -> Input {
        Input { paths, ..Input::default() }
    }

    pub fn stdin() -> Input {
        Input::of_paths(vec![STDIN.into()])
    }

    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().chain(&self.kustomizations)
    }
}

impl Settings {
    pub fn resolve(all_flags: &Flags, config: &Config, findings: &mut Findings) -> Settings {
        let flags = &all_flags.shared;
        let spec = &config.spec;
        let paths =
            |written: &Several<PathBuf>| written.as_slice().iter().map(|path| config.path(path)).collect::<Vec<_>>();
        let either = |given: &[PathBuf], written| if given.is_empty() { paths(written) } else { given.to_vec() };
        let named_owner = flags.owner.clone().or(spec.owner.clone()).filter(|owner| !owner.is_empty());
        let patterns = spec.exclude.as_slice().iter().map(|pattern| (config.base.clone(), pattern.clone()));
        let is_hosted = config.host != Host::CommandLine;
        let from_rev = all_flags.from.from_rev.clone();
        let locate = |listed: &Environment| Environment { path: config.path(&listed.path), ..listed.clone() };
        let environments: Vec<Environment> = config.environments.iter().map(locate).collect();
        Settings {
            options: options(all_flags, config, named_owner.as_deref(), findings),
            host: config.host,
            named_input: if is_hosted {
                Some(Input::stdin())
            } else {
                Input::of([flags.filename.as_slice(), &flags.paths].concat(), flags.kustomize.clone())
            },
            default_input: Input::of(paths(&spec.paths), environments.iter().map(|it| it.path.clone()).collect()),
            environments,
            output_dir: spec.output_dir.as_deref().map(|path| config.path(path)),
            kustomize_args: [spec.kustomize_arg.as_slice(), &flags.kustomize_arg].concat(),
            policies: either(&flags.policy, &spec.policy),
            config_policy: config.policy.clone(),
            history: [either(&flags.history, &spec.history).as_slice(), all_flags.save.as_slice()].concat(),
            exclude: patterns.chain(flags.exclude.iter().map(|pattern| (PathBuf::new(), pattern.clone()))).collect(),
            // A host takes its reply in the form that it sent.
            output: all_flags.output.or(spec.output.filter(|_| !is_hosted)),
            model: all_flags.from.model.or(spec.model),
            plan: all_flags.plan.clone().or(spec.plan.as_deref().map(|path| config.path(path))),
            from: if from_rev.is_some() { Vec::new() } else { either(&all_flags.from.from, &spec.from) },
            sees_deletions: all_flags.from.deletions || spec.deletions || from_rev.is_some(),
            from_rev,
            shows_details: all_flags.details || spec.details,
            named_owner,
            config_file: config.file.clone(),
            is_strict: flags.strict.unwrap_or(spec.strict),
            is_quiet: flags.quiet || spec.quiet,
            reminds_of_stdin: reminds_of_stdin(all_flags, config),
            diagnostics: flags.diagnostics.or(spec.diagnostics).unwrap_or_default(),
            log_file: flags.log_file.clone().or(spec.log_file.as_deref().map(|path| config.path(path))),
            colour: flags.color.or(spec.color).unwrap_or_default(),
        }
    }

    /// The directory that the settings file's paths start at.
    pub fn base(&self) -> &Path {
        self.config_file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// The kustomizations that the settings file lists.
    pub fn environments(&self) -> &[PathBuf] {
        self.default_input.as_ref().map_or(&[], |input| &input.kustomizations)
    }

    /// The values that the settings give the kustomization at this real path.
    pub fn values_of_environment(&self, directory: &Path, files: &Files) -> Vec<GivenValue> {
        let listed =
            self.environments.iter().filter(|it| !it.values.is_empty() && files.real_path(&it.path) == directory);
        listed.flat_map(|environment| environment.values.clone()).collect()
    }

    /// The setting `outputDir`, if `input` comes from the settings too.
    pub fn output_dir_for(&self, input: &Input) -> Option<&PathBuf> {
        self.output_dir.as_ref().filter(|_| self.named_input.is_none() && self.default_input.as_ref() == Some(input))
    }

    /// Whether the user has accepted this finding.
    pub fn allows(&self, finding: &Diagnostic) -> bool {
        self.options.allowed.contains(&finding.code) && (!finding.is_error() || LIFTABLE.contains(&finding.code))
    }

    /// The findings as they are reported: merged, less those allowed, and under `--strict` with warnings as errors.
    pub fn verdicts(&self, mut findings: Findings) -> Vec<Located> {
        findings.retain(|finding| !self.allows(finding));
        let mut located = Located::all(findings);
        stable::sort_by_key(&mut located, |located| located.finding.severity);
        for Located { finding, .. } in &mut located {
            if self.is_strict && !finding.is_note() {
                finding.severity = Severity::Error;
            }
        }
        located
    }
}

/// Where the settings name the input, the user may not expect standard input to be read at all.
pub fn reminds_of_stdin(Flags { shared: flags, .. }: &Flags, Config { spec, environments, .. }: &Config) -> bool {
    let names_input = !spec.paths.as_slice().is_empty() || !environments.is_empty();
    let is_json = flags.diagnostics.or(spec.diagnostics) == Some(DiagnosticFormat::Json);
    names_input && !flags.quiet && !spec.quiet && !is_json
}

fn options(
    all_flags: &Flags,
    Config { spec, values, .. }: &Config,
    owner: Option<&str>,
    findings: &mut Findings,
) -> Options {
    let flags = &all_flags.shared;
    let defaults = Options::default();
    let namespace = flags.namespace.clone().or(spec.namespace.clone()).filter(|name| !name.is_empty());
    let namespace = namespace.unwrap_or(defaults.namespace);
    if !names::is_dns_label(&namespace) {
        findings.push(
            Diagnostic::error(Code::Usage, format!("`{namespace}` is not a valid namespace")).hint(names::DNS_LABEL),
        );
    }

    let mut gates = Gates::default();
    for (name, is_on) in spec.feature_gates.settings().unwrap_or_default().iter().chain(&flags.feature_gates) {
        if let Some(gate) = gate(name, findings) {
            gates.0.push((gate, *is_on));
        }
    }

    // The first row for a kind counts, so the user's own come before the built-in ones.
    let mut kinds = [spec.workloads.declared.as_slice(), &spec.workloads.built_in].concat();
    for name in &flags.workloads {
        match CustomKind::built_in(name) {
            Ok(rows) => kinds.extend(rows),
            Err(message) => findings.push(Diagnostic::error(Code::Usage, message)),
        }
    }

    let standalone = flags.standalone || spec.standalone;
    let is_as_released = flags.as_released || spec.as_released;
    if standalone && is_as_released {
        let message = "--standalone is for clusters without Kruise, and --as-released does what Kruise does";
        findings.push(Diagnostic::error(Code::Usage, message).hint("drop one of them, from the flags or the settings"));
    }

    let allowed = spec.allow.as_slice().iter().filter_map(|code| code.parse().ok());
    Options {
        seed: flags.seed.or(spec.seed).unwrap_or(defaults.seed),
        namespace,
        ordering: flags.ordering.or(spec.ordering).unwrap_or(defaults.ordering),
        dialect: Dialect::new(is_as_released, flags.kruise_version.or(spec.kruise_version)),
        gates,
        verifies: !(flags.no_verify || spec.no_verify),
        owner: owner.map_or(defaults.owner, String::from),
        prunes: flags.prune || spec.prune,
        marks: flags.mark || spec.mark,
        standalone,
        records: !(flags.no_record || spec.no_record),
        // A bare `--split` only turns it on, and leaves the form to the settings.
        split: flags.split.map_or(spec.split, |flag| if flag.is_on() { flag.max(spec.split) } else { flag }),
        keeps_policies: all_flags.keep_policies || spec.keep_policies,
        follows_overlay_images: spec.overlay_images,
        values: [values.as_slice(), &flags.values].concat(),
        kinds,
        pod_security: flags.pod_security.or(spec.pod_security),
        allowed: allowed.chain(flags.allow.iter().copied()).collect(),
        ..Options::default()
    }
}

/// Kruise has many more gates, and users paste their whole list, so an unknown one is no error.
fn gate(name: &str, findings: &mut Findings) -> Option<Gate> {
    let found = Gate::NAMES.iter().find(|(known, _)| *known == name).map(|(_, gate)| *gate);
    if found.is_none() {
        let finding =
            Diagnostic::warning(Code::UnknownValue, format!("the feature gate `{name}` has no effect in podgraft"));
        let hint = did_you_mean(name, Gate::NAMES.map(|(known, _)| known));
        findings.push(Diagnostic { hint, ..finding });
    }
    found
}
