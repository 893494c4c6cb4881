//! `podgraft.yaml`, which is also kustomize's function config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::args::{self, Colour, DiagnosticFormat, ManifestFormat};
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::kube::pod;
use crate::manifest::{CustomKind, Object, Source};
use crate::ordering::Ordering;
use crate::plan::Model;
use crate::value::{self, object};

pub const FILE_NAME: &str = "podgraft.yaml";
const API_VERSION: &str = "podgraft.dev/v1";

#[derive(Clone, Default)]
pub struct Config {
    pub spec: Spec,
    /// What its paths are relative to.
    pub base: PathBuf,
    /// The file it came from, if it has one of its own.
    pub file: Option<PathBuf>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Spec {
    pub paths: Several<PathBuf>,
    #[serde(alias = "policies")]
    pub policy: Several<PathBuf>,
    pub history: Several<PathBuf>,
    pub exclude: Several<String>,
    pub workloads: Vec<CustomKind>,
    pub seed: Option<u64>,
    pub namespace: Option<String>,
    pub output: Option<ManifestFormat>,
    pub ordering: Option<Ordering>,
    #[serde(alias = "as-released")]
    pub as_released: bool,
    #[serde(alias = "feature-gates")]
    pub feature_gates: FeatureGates,
    #[serde(alias = "no-verify")]
    pub no_verify: bool,
    pub prune: bool,
    pub owner: Option<String>,
    pub mark: bool,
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
    pub fn from_file(path: &Path, source: &Source) -> Result<Config, Diagnostic> {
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
            [only] => Config::from_object(only, false)?,
            [_, second, ..] => {
                return Err(
                    Diagnostic::error(Code::Config, "a settings file holds one document").about(&second.subject)
                );
            }
        };
        Ok(Config { base, file: Some(path.to_owned()), ..config })
    }

    /// As a kustomize function's config, its name is the owner.
    pub fn from_object(object: &Object, is_function: bool) -> Result<Config, Diagnostic> {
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
        let mut written = object.value["spec"].clone();
        if !written.is_null() && !written.is_map() {
            return Err(fault("spec".into(), "`spec` must be a mapping".into()));
        }
        written.entries_mut().retain(|(_, setting)| !setting.is_null());
        // One setting at a time, so that a fault has a place.
        for (key, setting) in written.entries() {
            if let Err((message, hint)) = read(&object! { key.clone() => setting.clone() }) {
                return Err(Diagnostic { hint, ..fault(value::Path::dotted("spec").key(key), message) });
            }
        }
        let mut spec = read(&written).map_err(|(message, _)| fault("spec".into(), message))?;
        if is_function || pod::annotations(&object.value).has("config.kubernetes.io/function") {
            spec.owner = spec.owner.or(Some(object.id.name.to_string()).filter(|name| !name.is_empty()));
        }
        Ok(Config { spec, ..Config::default() })
    }

    /// A path of its own, as seen from the working directory.
    pub fn path(&self, written: &Path) -> PathBuf {
        if written == Path::new("-") { written.into() } else { self.base.join(written) }
    }
}

/// A fault comes with its hint.
fn read(spec: &value::Value) -> Result<Spec, (String, Option<String>)> {
    let spec: Spec = serde_json::from_str(&spec.to_string()).map_err(|error| {
        let text = error.to_string();
        let message = text.split(" at line ").next().unwrap_or_default();
        let Some((unknown, expected)) =
            message.split_once(", expected one of ").filter(|_| message.starts_with("unknown field"))
        else {
            return (message.to_owned(), None);
        };
        let known = expected.split(", ").map(|name| name.trim_matches('`')).filter(|name| !name.contains('-'));
        let near = nearest(unknown.split('`').nth(1).unwrap_or_default(), known.clone());
        let hint = near.map_or_else(
            || format!("the fields are {}", known.collect::<Vec<_>>().join(", ")),
            |near| format!("did you mean `{near}`?"),
        );
        (unknown.to_owned(), Some(hint))
    })?;
    let codes = spec.allow.as_slice().iter().try_for_each(|code| code.parse::<Code>().map(drop));
    codes.and(spec.feature_gates.settings()).map_err(|message| (message, None))?;
    Ok(spec)
}
