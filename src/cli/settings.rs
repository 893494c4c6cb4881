//! Flags laid over the settings file. The rest of the program sees only the result.

use std::path::PathBuf;

use super::args::{Colour, DiagnosticFormat, ManifestFormat, Shared};
use super::config::{Config, Several};
use crate::diagnostic::{Code, Diagnostic, Findings, nearest};
use crate::kube::{Dialect, Gate, Gates, names};
use crate::plan::Model;
use crate::render::Options;

#[derive(Clone, Default)]
pub struct Settings {
    pub options: Options,
    /// From the command line, and from the settings file.
    pub paths: Vec<PathBuf>,
    pub default_paths: Vec<PathBuf>,
    pub policies: Vec<PathBuf>,
    pub history: Vec<PathBuf>,
    /// Each pattern with the directory that it is relative to.
    pub exclude: Vec<(PathBuf, String)>,
    pub output: Option<ManifestFormat>,
    pub model: Option<Model>,
    pub plan: Option<PathBuf>,
    pub from: Vec<PathBuf>,
    /// The owner, if one was named.
    pub named_owner: Option<String>,
    pub config_file: Option<PathBuf>,
    pub is_strict: bool,
    pub is_quiet: bool,
    pub diagnostics: DiagnosticFormat,
    pub log_file: Option<PathBuf>,
    pub colour: Colour,
}

impl Settings {
    pub fn resolve(flags: &Shared, config: &Config, findings: &mut Findings) -> Settings {
        let (spec, defaults) = (&config.spec, Options::default());
        let paths =
            |written: &Several<PathBuf>| written.as_slice().iter().map(|path| config.path(path)).collect::<Vec<_>>();
        let either = |given: &[PathBuf], written| if given.is_empty() { paths(written) } else { given.to_vec() };
        let namespace = flags
            .namespace
            .clone()
            .or(spec.namespace.clone())
            .filter(|name| !name.is_empty())
            .unwrap_or(defaults.namespace);
        if !names::is_dns_label(&namespace) {
            findings.push(
                Diagnostic::error(Code::Usage, format!("`{namespace}` is not a valid namespace"))
                    .hint(names::DNS_LABEL),
            );
        }
        let gates = spec.feature_gates.settings().unwrap_or_default().into_iter().chain(flags.feature_gates.clone());
        let named_owner = flags.owner.clone().or(spec.owner.clone()).filter(|owner| !owner.is_empty());
        let mut kinds = spec.workloads.clone();
        for name in &flags.workloads {
            match crate::manifest::CustomKind::built_in(name) {
                Ok(rows) => kinds.extend(rows),
                Err(message) => findings.push(Diagnostic::error(Code::Usage, message)),
            }
        }
        let options = Options {
            seed: flags.seed.or(spec.seed).unwrap_or(defaults.seed),
            namespace,
            ordering: flags.ordering.or(spec.ordering).unwrap_or(defaults.ordering),
            dialect: Dialect::new(flags.as_released || spec.as_released, flags.kruise_version),
            gates: Gates(gates.filter_map(|(name, is_on)| Some((gate(&name, findings)?, is_on))).collect()),
            verifies: !(flags.no_verify || spec.no_verify),
            owner: named_owner.clone().unwrap_or(defaults.owner),
            prunes: flags.prune || spec.prune,
            marks: flags.mark || spec.mark,
            keeps_policies: spec.keep_policies,
            kinds,
            pod_security: flags.pod_security,
            allowed: spec
                .allow
                .as_slice()
                .iter()
                .filter_map(|code| code.parse().ok())
                .chain(flags.allow.iter().copied())
                .collect(),
        };
        let patterns = spec.exclude.as_slice().iter().map(|pattern| (config.base.clone(), pattern.clone()));
        Settings {
            options,
            paths: [flags.filename.as_slice(), &flags.paths].concat(),
            default_paths: paths(&spec.paths),
            policies: either(&flags.policy, &spec.policy),
            history: either(&flags.history, &spec.history),
            exclude: patterns.chain(flags.exclude.iter().map(|pattern| (PathBuf::new(), pattern.clone()))).collect(),
            output: spec.output,
            model: spec.model,
            plan: spec.plan.as_deref().map(|path| config.path(path)),
            from: paths(&spec.from),
            named_owner,
            config_file: config.file.clone(),
            is_strict: flags.strict || spec.strict,
            is_quiet: flags.quiet || spec.quiet,
            diagnostics: flags.diagnostics.or(spec.diagnostics).unwrap_or_default(),
            log_file: flags.log_file.clone().or(spec.log_file.as_deref().map(|path| config.path(path))),
            colour: flags.color.or(spec.color).unwrap_or_default(),
        }
    }
}

/// Kruise has many more gates, and users paste their whole list, so an unknown one is no error.
fn gate(name: &str, findings: &mut Findings) -> Option<Gate> {
    let found = Gate::NAMES.iter().find(|(known, _)| *known == name).map(|(_, gate)| *gate);
    if found.is_none() {
        let finding =
            Diagnostic::warning(Code::UnknownValue, format!("the feature gate `{name}` has no effect in podgraft"));
        let hint = nearest(name, Gate::NAMES.map(|(known, _)| known)).map(|near| format!("did you mean `{near}`?"));
        findings.push(Diagnostic { hint, ..finding });
    }
    found
}
