//! The environments that reach the input's workloads, each built as it is before any change.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tiny_sort::stable;

use super::Build;
use super::build::Failure;
use super::copy::{self, Contents, TreeCopy};
use crate::cli::files::{Files, Inputs};
use crate::cli::settings::Settings;
use crate::diagnostic::{Code, Diagnostic, Findings, Severity, Subject, some_of};
use crate::kube::pod;
use crate::kustomize::{Kustomization, ORIGIN_ANNOTATION, Tree};
use crate::manifest::{CustomKind, Kind, Object, Placement, Source};
use crate::parallel;
use crate::record;
use crate::sidecarset::block::values::GivenValue;

/// Flux builds like this, so an overlay may list a file outside its own folder.
const UNRESTRICTED: [&str; 2] = ["--load-restrictor", "LoadRestrictionsNone"];

#[derive(Default)]
pub struct Environments {
    pub(super) all: Vec<Environment>,
    /// The workloads in the input that some kustomization lists, in the order of their files.
    pub(super) origins: Vec<Origin>,
    /// The names of the kustomization files that cannot be read.
    unreadable: Vec<String>,
    /// The builds may be asked about again, so their files have to stay.
    copy: Option<TreeCopy>,
}

/// A workload in its file.
pub struct Origin {
    /// The position of its file among the input's sources.
    pub source: usize,
    pub file: PathBuf,
    pub object: Object,
}

pub struct Environment {
    pub directory: PathBuf,
    /// What messages call it.
    pub name: String,
    /// Its kustomization file.
    pub subject: Arc<Subject>,
    pub values: Vec<GivenValue>,
    pub state: State,
}

pub enum State {
    /// It only lists resources, so its objects are as they are written.
    AsWritten,
    /// It cannot be built, for this reason.
    Unchecked(String),
    Built(Box<Built>),
}

pub struct Built {
    pub build: Build,
    /// Each workload from the input has an annotation with its position among the origins.
    pub source: Source,
}

impl Environments {
    /// `listed` are the real paths of the environments in the settings. Without any, every overlay is one.
    pub fn build(
        inputs: &Inputs,
        listed: &[PathBuf],
        settings: &Settings,
        files: &Files,
    ) -> Result<Environments, Diagnostic> {
        let tree = &inputs.tree;
        let origins = origins(inputs, &settings.options.kinds, files);
        let reaching = tree.reaching(origins.iter().map(|origin| origin.file.as_path()));
        let is_candidate = |kustomization: &&Kustomization| listed.contains(&kustomization.directory);
        let mut roots =
            if listed.is_empty() { tree.overlays() } else { tree.kustomizations().filter(is_candidate).collect() };
        // What `-k` names is deployed, even if another overlay is made from it.
        for directory in settings.named_input.iter().flat_map(|input| &input.kustomizations) {
            let named = tree.get(&files.real_path(directory));
            roots.extend(named.filter(|named| roots.iter().all(|root| root.directory != named.directory)));
        }
        roots.retain(|root| reaching.contains(root.directory.as_path()));

        let mut environments = Environments { origins, ..Environments::default() };
        environments.unreadable = tree.unreadable.iter().map(|file| files.name_of_real(file)).collect();
        let states: Vec<Option<State>> = roots
            .iter()
            .map(|root| {
                without_build(root, tree, listed, !settings.values_of_environment(&root.directory, files).is_empty())
            })
            .collect();
        let to_build = roots.iter().zip(&states).filter(|(_, state)| state.is_none());
        let to_build: Vec<&Path> = to_build.map(|(root, _)| root.directory.as_path()).collect();
        if !to_build.is_empty() {
            // kustomize has no limit of its own, and would not come to an end.
            for of_file in environments.origins.chunk_by(|a, b| a.source == b.source) {
                tree.route(&of_file[0].file)?;
            }
            environments.copy = Some(TreeCopy::of(tree, to_build, &environments.marked_files(inputs))?);
        }

        let arguments = [&UNRESTRICTED.map(String::from)[..], &settings.kustomize_args].concat();
        let finish = |(root, state): (&Kustomization, Option<State>)| {
            let built = || Some(environments.build_one(environments.copy.as_ref()?, root, &arguments, files));
            let name = files.name_of_real(&root.directory);
            Some(Environment {
                directory: root.directory.clone(),
                name: if name == "." { files.name_of_real(&root.file) } else { name },
                subject: root.subject.clone(),
                values: settings.values_of_environment(&root.directory, files),
                state: state.or_else(built)?,
            })
        };
        environments.all = parallel::map(roots.into_iter().zip(states), finish).into_iter().flatten().collect();
        Ok(environments)
    }

    fn marked_files(&self, inputs: &Inputs) -> Contents {
        let place = |object: &Object| (object.subject.span.start, object.subject.path.clone());
        let numbered: Vec<(usize, &Origin)> = self.origins.iter().enumerate().collect();
        let mark_file = |origins: &[(usize, &Origin)]| {
            let numbers: HashMap<_, usize> = origins.iter().map(|(n, origin)| (place(&origin.object), *n)).collect();
            let (_, first) = origins[0];
            let content = copy::edited(&inputs.sources[first.source], |object, value| {
                if let Some(number) = numbers.get(&place(object)) {
                    pod::annotate(value, ORIGIN_ANNOTATION, format!("n{number}"));
                }
            });
            (first.file.clone(), content)
        };
        parallel::map(numbered.chunk_by(|(_, a), (_, b)| a.source == b.source), mark_file).into_iter().collect()
    }

    fn build_one(&self, copy: &TreeCopy, root: &Kustomization, arguments: &[String], files: &Files) -> State {
        let build = || {
            let (build, source) = Build::run(&copy.locate(&root.directory), arguments, files)?;
            // A patch may have replaced all annotations. Only with its record can a workload be injected afresh.
            let text = copy::edited(&source, |object, value| {
                let written = self.origin_of(object).map(|(_, origin)| pod::annotations(&origin.object.value));
                if let Some(record) = written.and_then(|annotations| annotations.get(record::ANNOTATION)) {
                    pod::annotate(value, record::ANNOTATION, record.clone());
                }
            });
            Ok(Built { build, source: Source::from_bytes(&source.file.name, text)? })
        };
        build().map_or_else(|failure| State::Unchecked(copy.explain(failure)), |built| State::Built(built.into()))
    }

    /// The workload in the input that an object of a build comes from, with its position among the origins.
    pub fn origin_of(&self, built: &Object) -> Option<(usize, &Origin)> {
        let number = pod::annotations(&built.value)[ORIGIN_ANNOTATION].str().strip_prefix('n')?.parse().ok()?;
        Some((number, self.origins.get(number)?))
    }

    pub(super) fn built(&self) -> impl Iterator<Item = (&Environment, &Built)> {
        self.all.iter().filter_map(|environment| match &environment.state {
            State::Built(built) => Some((environment, &**built)),
            State::AsWritten | State::Unchecked(_) => None,
        })
    }

    pub(super) fn explain(&self, failure: Failure) -> String {
        self.copy.as_ref().map(|copy| copy.explain(failure)).unwrap_or_default()
    }

    /// What the environments make of each workload that any of them deploys.
    pub fn placements(&self, tree: &Tree, kinds: &[CustomKind]) -> Result<Vec<(&Origin, Vec<Placement>)>, Diagnostic> {
        let mut placements: Vec<(&Origin, Vec<Placement>)> = self.origins.iter().map(|it| (it, Vec::new())).collect();
        for (environment, built) in self.built() {
            for object in built.source.readable_objects() {
                if let Some((number, _)) = self.origin_of(&object) {
                    placements[number].1.push(Placement { overlay: environment.subject.clone(), value: object.value });
                }
            }
        }
        let unbuilt = self.all.iter().filter(|environment| !matches!(environment.state, State::Built(_)));
        let unbuilt: HashSet<&Path> = unbuilt.map(|environment| environment.directory.as_path()).collect();
        for of_file in placements.chunk_by_mut(|(a, _), (b, _)| a.source == b.source).filter(|_| !unbuilt.is_empty()) {
            let route = tree.route(&of_file[0].0.file)?;
            for (origin, found) in of_file {
                for (root, declared) in route.as_declared(&origin.object, kinds, |root| unbuilt.contains(root)) {
                    found.push(Placement { overlay: root.subject.clone(), value: declared.value });
                }
            }
        }
        for (_, found) in &mut placements {
            stable::sort_by(found, |a, b| a.overlay.file.name.cmp(&b.overlay.file.name));
        }
        placements.retain(|(_, found)| !found.is_empty());
        Ok(placements)
    }

    /// The Namespaces as the environments deploy them.
    pub fn namespaces(&self) -> impl Iterator<Item = Object> {
        let sources = self.built().map(|(_, built)| &built.source);
        let with_any = sources.filter(|source| source.file.text.contains("kind: Namespace"));
        with_any.flat_map(Source::readable_objects).filter(|object| object.id.is("", "Namespace"))
    }

    /// An `overlay-unchecked` for each reason that environments could not be built.
    pub fn unchecked(&self, severity: Severity) -> Findings {
        let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for environment in &self.all {
            if let State::Unchecked(reason) = &environment.state {
                by_reason.entry(reason).or_default().push(&environment.name);
            }
        }
        for file in &self.unreadable {
            by_reason.entry("it cannot be read as YAML").or_default().push(file);
        }
        by_reason.into_iter().map(|(reason, names)| unchecked(severity, &names, reason)).collect()
    }
}

/// It is about no object, so that every command prints it.
pub(super) fn unchecked(severity: Severity, names: &[&str], reason: &str) -> Diagnostic {
    let message = format!("{} could not be checked: {reason}", some_of(names, 8));
    let hint = "without a build, podgraft sees only `namespace`, the labels, and patches by index";
    Diagnostic::new(severity, Code::OverlayUnchecked, message).hint(hint)
}

fn origins(inputs: &Inputs, kinds: &[CustomKind], files: &Files) -> Vec<Origin> {
    if inputs.tree.kustomizations().next().is_none() {
        return Vec::new();
    }
    let of_file = |(source, file): (usize, Option<PathBuf>)| {
        let Some(file) = file.filter(|file| inputs.tree.lists(file)) else { return Vec::new() };
        let workloads = inputs.sources[source].readable_objects().filter(|it| Kind::of(&it.id, kinds).is_some());
        workloads.map(|object| Origin { source, file: file.clone(), object }).collect()
    };
    parallel::map(inputs.real_paths(files).into_iter().enumerate(), of_file).into_iter().flatten().collect()
}

/// The state of an environment that needs no build, or must not get one.
fn without_build(root: &Kustomization, tree: &Tree, listed: &[PathBuf], has_values: bool) -> Option<State> {
    let parts = tree.below([root.directory.as_path()]);
    if !has_values && parts.iter().all(|part| part.only_lists()) {
        return Some(State::AsWritten);
    }
    // kustomize would go to the network, which only the settings can ask for.
    let remote = parts.iter().find_map(|part| part.remote()).filter(|_| !listed.contains(&root.directory))?;
    Some(State::Unchecked(format!(
        "{remote} is fetched only for an environment that the settings list under `kustomize`"
    )))
}
