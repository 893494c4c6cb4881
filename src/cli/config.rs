//! `podgraft.yaml`, which is also kustomize's function config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::args::{self, Colour, DiagnosticFormat};
use super::files::Files;
use super::values::{self, Environment};
use crate::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::format::Format;
use crate::kube::{KruiseVersion, pod, pod_security};
use crate::manifest::{CustomKind, Object};
use crate::options::SplitMode;
use crate::ordering::Ordering;
use crate::plan::Model;
use crate::sidecarset::block::values::{GivenValue, ValueSource};
use crate::value::{self, DecodeError, Step, Value};

pub const FILE_NAME: &str = "podgraft.yaml";
pub const API_VERSION: &str = "podgraft.dev/v1";

#[derive(Clone, Default)]
pub struct Config {
    pub spec: Spec,
    /// What `spec.values` and `spec.kustomize` say.
    pub values: Vec<GivenValue>,
    pub environments: Vec<Environment>,
    /// What its paths are relative to.
    pub base: PathBuf,
    /// The file it came from, if it has one of its own.
    pub file: Option<PathBuf>,
    pub host: Host,
    /// A policy that kustomize gave in place of settings.
    pub policy: Option<Object>,
}

/// Who started podgraft, and so gave the settings.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Host {
    #[default]
    CommandLine,
    /// `kustomize build`, through a function or a legacy plugin.
    KustomizeBuild,
    /// `kustomize fn run` or kpt, which write the reply over the source files.
    InPlaceFunction,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Spec {
    pub paths: Several<PathBuf>,
    #[serde(alias = "policies")]
    pub policy: Several<PathBuf>,
    pub history: Several<PathBuf>,
    pub exclude: Several<String>,
    kustomize: Value,
    values: Value,
    #[serde(alias = "kustomizeArgs")]
    pub kustomize_arg: Several<String>,
    pub overlay_images: bool,
    pub output_dir: Option<PathBuf>,
    pub workloads: Workloads,
    pub seed: Option<u64>,
    pub namespace: Option<String>,
    #[serde(deserialize_with = "manifest_format")]
    pub output: Option<Format>,
    pub ordering: Option<Ordering>,
    #[serde(alias = "as-released")]
    pub as_released: bool,
    #[serde(deserialize_with = "kruise_version")]
    pub kruise_version: Option<KruiseVersion>,
    pub pod_security: Option<pod_security::Level>,
    #[serde(alias = "feature-gates")]
    pub feature_gates: FeatureGates,
    #[serde(alias = "no-verify")]
    pub no_verify: bool,
    pub prune: bool,
    pub owner: Option<String>,
    pub mark: bool,
    pub standalone: bool,
    pub no_record: bool,
    #[serde(deserialize_with = "split_mode")]
    pub split: SplitMode,
    #[serde(alias = "keep-policies")]
    pub keep_policies: bool,
    pub strict: bool,
    pub allow: Several<String>,
    pub diagnostics: Option<DiagnosticFormat>,
    #[serde(alias = "log-file")]
    pub log_file: Option<PathBuf>,
    pub color: Option<Colour>,
    pub quiet: bool,
    pub model: Option<Model>,
    pub plan: Option<PathBuf>,
    pub from: Several<PathBuf>,
    pub deletions: bool,
    pub details: bool,
}

/// Further kinds: those declared in full, and names from the built-in table.
#[derive(Clone, Default)]
pub struct Workloads {
    pub declared: Vec<CustomKind>,
    pub built_in: Vec<CustomKind>,
}

impl<'de> Deserialize<'de> for Workloads {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Workloads, D::Error> {
        let written = Value::deserialize(deserializer)?;
        let mut workloads = Workloads::default();
        for entry in if written.is_list() { written.items() } else { std::slice::from_ref(&written) } {
            match entry.as_str() {
                Some(name) => workloads.built_in.extend(CustomKind::built_in(name).map_err(D::Error::custom)?),
                None => workloads.declared.push(entry.decode().map_err(D::Error::custom)?),
            }
        }
        Ok(workloads)
    }
}

fn manifest_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Format>, D::Error> {
    one_of(&args::MANIFEST_FORMATS, deserializer).map(Some)
}

fn split_mode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SplitMode, D::Error> {
    one_of(SplitMode::value_variants(), deserializer)
}

fn kruise_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<KruiseVersion>, D::Error> {
    one_of(KruiseVersion::value_variants(), deserializer).map(Some)
}

/// A value spelt as on the command line. Unquoted, `1.8` is a number to YAML.
fn one_of<'de, T: ValueEnum, D: Deserializer<'de>>(allowed: &[T], deserializer: D) -> Result<T, D::Error> {
    let written = Value::deserialize(deserializer)?;
    let written = written.as_str().map_or_else(|| written.to_string(), String::from);
    let mut names = Vec::new();
    for choice in allowed {
        let Some(spelling) = choice.to_possible_value() else { continue };
        if spelling.matches(&written, false) {
            return Ok(choice.clone());
        }
        names.push(format!("`{}`", spelling.get_name()));
    }
    Err(D::Error::custom(format!("`{written}` is not one of {}", names.join(", "))))
}

#[derive(Clone, Default, Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub enum Several<T> {
    One(T),
    Many(Vec<T>),
    #[default]
    None,
}

#[derive(Clone, Default, Deserialize)]
#[serde(untagged, expecting = "expected a mapping of gate names to true or false")]
pub enum FeatureGates {
    Map(BTreeMap<String, bool>),
    Flag(String),
    #[default]
    None,
}

impl<T> Several<T> {
    pub fn as_slice(&self) -> &[T] {
        match self {
            Several::One(one) => std::slice::from_ref(one),
            Several::Many(many) => many,
            Several::None => &[],
        }
    }
}

impl FeatureGates {
    pub fn settings(&self) -> Result<Vec<(String, bool)>, String> {
        match self {
            FeatureGates::Map(map) => Ok(map.clone().into_iter().collect()),
            FeatureGates::Flag(text) => text.split(',').map(args::parse_gate).collect(),
            FeatureGates::None => Ok(Vec::new()),
        }
    }
}

/// The nearest settings file, from the working directory upward.
pub fn discover() -> Option<PathBuf> {
    let depth = std::env::current_dir().ok()?.ancestors().count();
    (0..depth)
        .map(|up| std::iter::repeat_n("..", up).chain([FILE_NAME]).collect::<PathBuf>())
        .find(|path| path.is_file())
}

impl Config {
    /// An empty file holds no settings.
    pub fn read(path: &Path, files: &Files) -> Result<Config, Diagnostic> {
        let source = files.read_file(path)?;
        let mut objects = Vec::new();
        for chunk in &source.chunks {
            let header = format!(
                "start it with `apiVersion: {API_VERSION}` and `kind: Podgraft`, and put the settings under `spec`"
            );
            objects.extend(
                source
                    .parse(chunk)
                    .map_err(|fault| if fault.code == Code::NotAnObject { fault.hint(header) } else { fault })?
                    .objects,
            );
        }
        let base = path.parent().unwrap_or(Path::new("")).to_owned();
        let config = match objects.as_slice() {
            [] => Config::default(),
            [only] => Config::from_object(only, Host::CommandLine)?,
            [_, second, ..] => {
                return Err(
                    Diagnostic::error(Code::Config, "a settings file holds one document").about(&second.subject)
                );
            }
        };
        Ok(Config { base, file: Some(path.to_owned()), ..config })
    }

    /// As a kustomize function's config, its name is the owner.
    pub fn from_object(object: &Object, host: Host) -> Result<Config, Diagnostic> {
        let fault = |path: value::Path, message: String| {
            Diagnostic::error(Code::Config, message).at(path).about(&object.subject)
        };
        if object.api_version != API_VERSION || !object.is_settings() {
            let message = format!(
                "settings need `apiVersion: {API_VERSION}` and `kind: Podgraft`, not {} {}",
                object.api_version, object.id.kind
            );
            return Err(fault("apiVersion".into(), message));
        }
        let is_misplaced =
            |key: &str| !matches!(key, "apiVersion" | "kind" | "metadata" | "spec" | "argsOneLiner" | "argsFromFile");
        if let Some((key, _)) = object.value.entries().iter().find(|(key, _)| is_misplaced(key)) {
            return Err(fault(value::Path::default().key(key), format!("unknown field `{key}`"))
                .hint("settings go under `spec`"));
        }
        let mut spec =
            Spec::decode(&object.value["spec"]).map_err(|fault| fault.within(&object.subject, &"spec".into()))?;
        if host != Host::CommandLine || pod::annotations(&object.value).has("config.kubernetes.io/function") {
            spec.owner = spec.owner.or(Some(object.id.name.to_string()).filter(|name| !name.is_empty()));
        }
        let values = values::in_settings(&spec.values, &object.subject, &"spec.values".into(), &ValueSource::Settings)?;
        let environments = values::environments(&spec.kustomize, &object.subject, with_suggestion)?;
        Ok(Config { spec, values, environments, host, ..Config::default() })
    }

    /// A path of its own, as seen from the working directory.
    pub fn path(&self, written: &Path) -> PathBuf {
        if written == Path::new("-") { written.into() } else { self.base.join(written) }
    }
}

impl Spec {
    /// With their other spellings. serde lists them only when it meets one that it does not know.
    pub fn field_names() -> &'static [&'static str] {
        value::object! { "?" => 1 }.decode::<Spec>().err().map_or(&[], |error| error.known_fields)
    }

    fn decode(written: &Value) -> Result<Spec, Diagnostic> {
        let fault = |key: &str, message: String| Diagnostic::error(Code::Config, message).at(key);
        let spec: Spec = written.decode().map_err(with_suggestion)?;
        for code in spec.allow.as_slice() {
            code.parse::<Code>().map_err(|message| fault("allow", message))?;
        }
        spec.feature_gates.settings().map_err(|message| fault("featureGates", message))?;
        Ok(spec)
    }
}

fn with_suggestion(DecodeError { path, message, known_fields }: DecodeError) -> Diagnostic {
    let (Some(Step::Key(unknown)), [_, ..]) = (path.0.last(), known_fields) else {
        return Diagnostic::error(Code::Config, message).at(path);
    };
    // Those with a dash are only the flags' spellings of the others.
    let known: Vec<&str> = known_fields.iter().copied().filter(|name| !name.contains('-')).collect();
    let hint =
        did_you_mean(unknown, known.iter().copied()).unwrap_or_else(|| format!("the fields are {}", known.join(", ")));
    Diagnostic::error(Code::Config, message).at(path).hint(hint)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    use super::*;

    /// These say what one run does, or where its settings are.
    const ONLY_FLAGS: [&str; 10] =
        ["container", "to", "inPlace", "check", "fromRev", "failOn", "workload", "save", "config", "filename"];
    const ONLY_SETTINGS: [&str; 1] = ["overlayImages"];
    const ALIASES: [&str; 2] = ["policies", "kustomizeArgs"];

    fn camel_case(flag: &str) -> String {
        let mut words = flag.split('_');
        let first = words.next().unwrap().to_owned();
        words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
    }

    #[test]
    fn every_flag_is_a_setting_and_every_setting_a_flag() {
        let definition = args::Cli::command();
        let reads_manifests = |command: &&clap::Command| command.get_arguments().any(|flag| flag.get_id() == "paths");
        let flags = definition.get_subcommands().filter(reads_manifests).flat_map(clap::Command::get_arguments);
        let mut flags: BTreeSet<String> = flags.map(|flag| camel_case(flag.get_id().as_str())).collect();
        for name in ONLY_FLAGS {
            assert!(flags.remove(name), "{name}");
        }
        flags.extend(ONLY_SETTINGS.map(String::from));

        let known = Spec::field_names().iter().copied();
        let settings = known.filter(|name| !name.contains('-') && !ALIASES.contains(name));
        assert_eq!(flags, settings.map(String::from).collect());

        let page = include_str!("../../docs/settings.md");
        for name in flags {
            assert!(page.contains(&format!("`{name}`")), "docs/settings.md lacks `{name}`");
        }
    }
}
