//! One kustomization file, decoded: what it includes, and its steps in the order that kustomize takes them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::Disk;
use super::step::{self, Action, FieldSpec, Step, Written};
use crate::diagnostic::Subject;
use crate::value::{Value, object};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Its paths are real ones.
pub struct Kustomization {
    pub file: PathBuf,
    pub subject: Arc<Subject>,
    pub is_component: bool,
    /// Every file and directory that it names, as written.
    pub names: Vec<String>,
    /// Files and directories, with those under `bases`.
    pub resources: Vec<PathBuf>,
    /// Patches, and files that generators read.
    pub fragments: Vec<PathBuf>,
    pub(super) components: Vec<PathBuf>,
    /// Files and directories that hold the configs of plugins.
    pub(super) transformers: Vec<PathBuf>,
    other_paths: Vec<PathBuf>,
    /// The names of the images that it rewrites.
    pub(super) images: Vec<String>,
    /// ConfigMaps, which replacements may read.
    pub(super) generated: Vec<Value>,
    /// Where labels also go, from `configurations`.
    pub(super) label_fields: Vec<FieldSpec>,
    /// Whether it gives a schema, by which the lists of custom kinds merge.
    pub(super) has_schema: bool,
    pub(super) steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    kind: String,
    // A list may have a dash with nothing after it.
    resources: Vec<Option<String>>,
    bases: Vec<Option<String>>,
    components: Vec<Option<String>>,
    transformers: Vec<String>,
    generators: Vec<String>,
    validators: Vec<String>,
    configurations: Vec<String>,
    crds: Vec<String>,
    openapi: Option<FileReference>,
    config_map_generator: Vec<Generator>,
    secret_generator: Vec<Generator>,
    helm_globals: HelmGlobals,
    helm_charts: Vec<HelmChart>,
    patches_strategic_merge: Vec<String>,
    patches: Vec<FileReference>,
    patches_json6902: Vec<FileReference>,
    replacements: Vec<FileReference>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FileReference {
    path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Generator {
    name: String,
    literals: Vec<String>,
    /// Each is `PATH` or `KEY=PATH`.
    files: Vec<String>,
    envs: Vec<String>,
    env: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HelmGlobals {
    chart_home: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HelmChart {
    values_file: Option<String>,
    additional_values_files: Vec<String>,
}

impl Kustomization {
    pub(super) fn read(file: &Path, directory: &Path, disk: &dyn Disk) -> Option<Kustomization> {
        let written = Written::all_in(&disk.read(file)?).into_iter().next()?;
        let fields: Fields = written.value.decode().ok()?;
        // Some lists hold either a path or the text itself.
        let is_path = |name: &str| !name.is_empty() && !step::is_inline(name);
        let paths = |names: &mut dyn Iterator<Item = &String>| -> Vec<PathBuf> {
            names.filter(|name| is_path(name)).map(|name| disk.real_path(&directory.join(name))).collect()
        };

        let mut fragments = fields.patches_strategic_merge.clone();
        for patch in fields.patches.iter().chain(&fields.patches_json6902) {
            fragments.push(patch.path.clone());
        }
        for generator in fields.config_map_generator.iter().chain(&fields.secret_generator) {
            fragments.extend(
                generator.files.iter().map(|file| file.split_once('=').map_or(&**file, |(_, path)| path).into()),
            );
            fragments.extend(generator.envs.iter().chain(&generator.env).cloned());
        }
        let transformers = paths(&mut fields.transformers.iter());
        for config in transformers.iter().filter_map(|path| disk.read(path)).flat_map(|source| Written::all_in(&source))
        {
            fragments.extend(step::files_of_transformer(&config.value).map(String::from));
        }

        let mut others = [&fields.generators[..], &fields.validators, &fields.configurations, &fields.crds].concat();
        others.extend(fields.replacements.iter().chain(&fields.openapi).map(|reference| reference.path.clone()));
        for chart in &fields.helm_charts {
            others.push(fields.helm_globals.chart_home.clone().unwrap_or("charts".into()));
            others.extend(chart.additional_values_files.iter().chain(&chart.values_file).cloned());
        }

        let mut label_fields = Vec::new();
        for source in paths(&mut fields.configurations.iter()).iter().filter_map(|path| disk.read(path)) {
            for configuration in Written::all_in(&source) {
                for key in ["commonLabels", "templateLabels"] {
                    label_fields.extend(configuration.value[key].decode::<Vec<FieldSpec>>().unwrap_or_default());
                }
            }
        }

        let included = fields.resources.iter().chain(&fields.bases).chain(&fields.components).flatten();
        let names = included.chain(&fields.transformers).chain(&fragments).chain(&others);
        Some(Kustomization {
            names: names.filter(|name| is_path(name)).cloned().collect(),
            file: directory.join(file.file_name()?),
            subject: written.subject.clone(),
            is_component: fields.kind == "Component",
            resources: paths(&mut fields.resources.iter().chain(&fields.bases).flatten()),
            components: paths(&mut fields.components.iter().flatten()),
            transformers,
            fragments: paths(&mut fragments.iter()),
            other_paths: paths(&mut others.iter()),
            generated: fields
                .config_map_generator
                .iter()
                .map(|generator| generator.config_map(directory, disk))
                .collect(),
            images: written.value["images"].items().iter().map(|image| image.name().into()).collect(),
            label_fields,
            has_schema: fields.openapi.is_some(),
            steps: step::of_kustomization(&written, directory, disk),
        })
    }

    /// Every file and directory that it names. A remote one gives a path that does not exist.
    pub fn named_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.resources, &self.components, &self.transformers, &self.fragments, &self.other_paths]
            .into_iter()
            .flatten()
    }

    pub(super) fn sets_namespace(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.action, Action::Namespace { .. }))
    }
}

impl Generator {
    fn config_map(&self, directory: &Path, disk: &dyn Disk) -> Value {
        let files: Vec<_> =
            self.envs.iter().chain(&self.env).filter_map(|name| disk.read(&directory.join(name))).collect();
        let lines =
            files.iter().flat_map(|source| source.file.text.lines()).chain(self.literals.iter().map(String::as_str));
        let pairs = lines.filter_map(|line| line.split_once('='));
        let data: Value = pairs.map(|(key, value)| (key.into(), value.trim_matches('"').into())).collect();
        object! { "apiVersion" => "v1", "kind" => "ConfigMap", "metadata" => object! { "name" => &*self.name }, "data" => data }
    }
}
