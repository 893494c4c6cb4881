//! The transformers that can address a part of a workload, or change what selects it.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::Disk;
use super::json_patch::Operation;
use super::replacement::Replacement;
use super::target::Target;
use crate::diagnostic::Subject;
use crate::manifest::Source;
use crate::value::{self, Text, Value};

pub struct Step {
    pub action: Action,
    /// Where it is written.
    pub subject: Arc<Subject>,
    pub path: value::Path,
}

pub enum Action {
    StrategicMerge {
        target: Arc<Target>,
        patch: Value,
        may_rename: bool,
    },
    JsonPatch {
        target: Arc<Target>,
        operation: Operation,
    },
    Namespace {
        name: Text,
        only_if_unset: bool,
    },
    Rename {
        prefix: Text,
        suffix: Text,
    },
    /// `in_templates` stands for the fields that kustomize knows by itself.
    Labels {
        pairs: Value,
        in_templates: bool,
        fields: Vec<FieldSpec>,
    },
    Annotations {
        pairs: Value,
    },
    Replacement(Box<Replacement>),
}

/// A field that a transformer writes, in the objects of one kind or of all.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct FieldSpec {
    pub group: String,
    pub kind: String,
    /// With `/` between its keys.
    pub path: String,
}

/// A value with the place where it is written.
#[derive(Clone)]
pub struct Written {
    pub value: Value,
    pub subject: Arc<Subject>,
    path: value::Path,
}

impl Written {
    /// The documents that can be read.
    pub fn all_in(source: &Source) -> Vec<Written> {
        let mut documents = Vec::new();
        for chunk in &source.chunks {
            let Some(document) = source.document(chunk).ok().filter(|document| !document.value().is_null()) else {
                continue;
            };
            let root = value::Path::default();
            let subject = Subject {
                label: String::new(),
                file: source.file.clone(),
                span: chunk.body.clone(),
                path: root.clone(),
            };
            documents.push(Written { value: document.value().clone(), subject: Arc::new(subject), path: root });
        }
        documents
    }

    fn field(&self, key: &str) -> Written {
        Written { value: self.value[key].clone(), subject: self.subject.clone(), path: self.path.clone().key(key) }
    }

    fn items(&self) -> Vec<Written> {
        let item = |(index, value): (usize, &Value)| Written {
            value: value.clone(),
            subject: self.subject.clone(),
            path: self.path.clone().index(index),
        };
        self.value.items().iter().enumerate().map(item).collect()
    }

    /// The documents in this string. Their place is that of the string.
    fn inline(&self) -> Vec<Written> {
        let source = Source::from_bytes("", self.value.str().into());
        let documents = source.iter().flat_map(Written::all_in);
        documents.map(|document| Written { value: document.value, ..self.clone() }).collect()
    }

    /// The documents in the file that this string names.
    fn loaded(&self, directory: &Path, disk: &dyn Disk) -> Vec<Written> {
        let source = self.value.as_str().and_then(|name| disk.read(&directory.join(name)));
        source.iter().flat_map(Written::all_in).collect()
    }

    fn step(&self, action: Action) -> Step {
        Step { action, subject: self.subject.clone(), path: self.path.clone() }
    }
}

/// Whether an entry that may be a path is the text itself.
pub fn is_inline(entry: &str) -> bool {
    entry.contains('\n') || entry.contains(": ") || entry.starts_with('{')
}

/// In the order of kustomize's `configureBuiltinTransformers`. The plugins in files come after these.
pub fn of_kustomization(file: &Written, directory: &Path, disk: &dyn Disk) -> Vec<Step> {
    let mut steps = Steps { directory, disk, found: Vec::new() };
    steps.strategic_merges(&file.field("patchesStrategicMerge"));
    for entry in file.field("patches").items() {
        steps.patch(&entry);
    }
    if let Some(name) = file.value["namespace"].as_str().filter(|name| !name.is_empty()) {
        steps.found.push(file.step(Action::Namespace { name: name.into(), only_if_unset: false }));
    }
    steps.rename(file, "namePrefix", "nameSuffix");
    for entry in file.field("labels").items() {
        let in_templates = entry.value["includeSelectors"].is_true() || entry.value["includeTemplates"].is_true();
        steps.labels(&entry.field("pairs"), in_templates, &entry.value["fields"]);
    }
    steps.labels(&file.field("commonLabels"), true, &Value::Null);
    if file.value["commonAnnotations"].has_children() {
        steps.found.push(file.step(Action::Annotations { pairs: file.value["commonAnnotations"].clone() }));
    }
    for entry in file.field("patchesJson6902").items() {
        steps.patch(&entry);
    }
    steps.replacements(&file.field("replacements"));
    for variable in file.field("vars").items() {
        steps.found.extend(
            Replacement::of_variable(&variable.value).map(|read| variable.step(Action::Replacement(read.into()))),
        );
    }
    for entry in file.field("transformers").items().iter().filter(|entry| is_inline(entry.value.str())) {
        for config in entry.inline() {
            steps.found.extend(of_transformer(&config, directory, disk));
        }
    }
    steps.found
}

/// The steps of a built-in plugin's config. What any other plugin does cannot be known.
pub fn of_transformer(config: &Written, directory: &Path, disk: &dyn Disk) -> Vec<Step> {
    let mut steps = Steps { directory, disk, found: Vec::new() };
    match config.value["kind"].str() {
        _ if config.value["apiVersion"].str() != "builtin" => {}
        "PatchTransformer" | "PatchJson6902Transformer" => steps.patch(config),
        "PatchStrategicMergeTransformer" => {
            steps.strategic_merges(&config.field("paths"));
            steps.documents(config.field("patches").inline(), &Value::Null);
        }
        "NamespaceTransformer" => {
            let name = config.value["metadata"]["namespace"].str().into();
            steps
                .found
                .push(config.step(Action::Namespace { name, only_if_unset: config.value["unsetOnly"].is_true() }));
        }
        "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
            steps.rename(config, "prefix", "suffix")
        }
        "LabelTransformer" => steps.labels(&config.field("labels"), false, &config.value["fieldSpecs"]),
        "AnnotationsTransformer" => {
            steps.found.push(config.step(Action::Annotations { pairs: config.value["annotations"].clone() }));
        }
        "ReplacementTransformer" => steps.replacements(&config.field("replacements")),
        _ => {}
    }
    steps.found
}

/// The files that a built-in plugin's config names.
pub fn files_of_transformer(config: &Value) -> impl Iterator<Item = &str> {
    let replacements = config["replacements"].items().iter().map(|replacement| &replacement["path"]);
    let names = config["paths"].items().iter().chain([&config["path"]]).chain(replacements);
    names.filter_map(Value::as_str).filter(|name| config["apiVersion"].str() == "builtin" && !is_inline(name))
}

struct Steps<'a> {
    /// What paths are relative to.
    directory: &'a Path,
    disk: &'a dyn Disk,
    found: Vec<Step>,
}

impl Steps<'_> {
    fn strategic_merges(&mut self, list: &Written) {
        for entry in list.items() {
            let documents =
                if is_inline(entry.value.str()) { entry.inline() } else { entry.loaded(self.directory, self.disk) };
            self.documents(documents, &Value::Null);
        }
    }

    fn patch(&mut self, entry: &Written) {
        let loaded = entry.field("path").loaded(self.directory, self.disk);
        self.documents([loaded, entry.field("patch").inline(), entry.field("jsonOp").inline()].concat(), &entry.value);
    }

    /// A list is a JSON patch, and a mapping a strategic merge patch. `entry` may name their target.
    fn documents(&mut self, documents: Vec<Written>, entry: &Value) {
        let named = entry.get("target").and_then(Target::of_selector).map(Arc::new);
        for document in documents {
            if document.value.is_map() {
                let target = named.clone().unwrap_or_else(|| Arc::new(Target::of_object(&document.value)));
                let may_rename = entry["options"]["allowNameChange"].is_true();
                self.found.push(document.step(Action::StrategicMerge {
                    target,
                    patch: document.value.clone(),
                    may_rename,
                }));
            }
            for item in document.items() {
                if let (Some(target), Ok(operation)) = (&named, item.value.decode()) {
                    self.found.push(item.step(Action::JsonPatch { target: target.clone(), operation }));
                }
            }
        }
    }

    fn rename(&mut self, holder: &Written, prefix: &str, suffix: &str) {
        if holder.value.has(prefix) || holder.value.has(suffix) {
            let prefix = holder.value[prefix].str().into();
            self.found.push(holder.step(Action::Rename { prefix, suffix: holder.value[suffix].str().into() }));
        }
    }

    fn labels(&mut self, pairs: &Written, in_templates: bool, fields: &Value) {
        if pairs.value.has_children() {
            let fields = fields.decode().unwrap_or_default();
            self.found.push(pairs.step(Action::Labels { pairs: pairs.value.clone(), in_templates, fields }));
        }
    }

    fn replacements(&mut self, list: &Written) {
        for entry in list.items() {
            // A file holds one replacement, or a list of them.
            let loaded = entry.field("path").loaded(self.directory, self.disk);
            let listed = loaded.iter().flat_map(Written::items).collect();
            for written in [vec![entry], loaded, listed].concat() {
                self.found.extend(
                    Replacement::of(&written.value).map(|found| written.step(Action::Replacement(found.into()))),
                );
            }
        }
    }
}
