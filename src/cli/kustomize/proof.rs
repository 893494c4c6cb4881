//! Builds each environment again with the rewritten files, and reports where the result is not as it should be.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::copy::{Contents, TreeCopy};
use super::environments::{self, Built, Environment, Origin, State};
use crate::cli::files::{Files, Inputs};
use crate::diagnostic::{self, Code, Diagnostic, Findings, Severity};
use crate::kube::pod;
use crate::kustomize::compare::{self, Intent};
use crate::kustomize::{Kustomization, Patch};
use crate::manifest::{Id, Object, Source};
use crate::options::Options;
use crate::parallel;
use crate::rewrite::Rewritten;
use crate::sidecarset::block::values::GivenValue;
use crate::value::{Text, Value, object};
use crate::{policy, record};

/// A rewrite of the input's files, to be held against the environments that reach them.
pub struct Proof<'a> {
    inputs: &'a Inputs,
    options: &'a Options,
    contents: Contents,
    /// One for each of the environments' origins.
    workloads: Vec<Workload<'a>>,
}

pub struct Workload<'a> {
    pub origin: &'a Origin,
    /// As its file will have it.
    pub rewritten: Object,
    /// Those that are for it, each with the directory that has it.
    patches: Vec<(&'a Path, &'a Patch)>,
}

/// One environment, built before and after the rewrite.
pub struct Builds<'a> {
    proof: &'a Proof<'a>,
    /// The directories of the kustomizations that it is made of.
    parts: HashSet<&'a Path>,
    /// Those of the kustomizations that rewrite any image.
    with_images: Vec<&'a Kustomization>,
    pub name: &'a str,
    pub values: &'a [GivenValue],
    pub before: &'a Built,
    pub after: Vec<Object>,
}

/// An object that the rewritten tree does not build as it should.
pub struct Conflict {
    /// The position of the workload that it comes from, if that is in the input.
    pub origin: Option<usize>,
    /// Follows the environment's name in a sentence.
    pub what: String,
}

/// What a command makes of two builds.
#[derive(Default)]
pub struct Verdict {
    pub conflicts: Vec<Conflict>,
    pub findings: Findings,
    /// Set if it cannot tell, with the reason.
    pub unchecked: Option<String>,
}

impl<'a> Proof<'a> {
    /// `rewritten` has a file for each of the input's sources, or none if nothing is rewritten.
    pub fn of(
        inputs: &'a Inputs,
        rewritten: &[Rewritten],
        options: &'a Options,
        files: &Files,
    ) -> Result<Proof<'a>, Diagnostic> {
        let mut proof = Proof { inputs, options, contents: Contents::new(), workloads: Vec::new() };
        if inputs.environments.all.is_empty() {
            return Ok(proof);
        }
        for (path, file) in inputs.real_paths(files).into_iter().zip(rewritten).filter(|(_, file)| file.is_changed()) {
            proof.contents.extend(path.map(|path| (path, file.bytes())));
        }
        let of_file = |origins: &'a [Origin]| {
            let file = rewritten.get(origins[0].source).filter(|file| file.is_changed());
            let source = file.map(|file| Source::from_bytes(&file.file.name, file.text().into())).transpose()?;
            let objects = source.iter().flat_map(Source::readable_objects);
            let objects: HashMap<Id, Object> = objects.map(|object| (object.id.clone(), object)).collect();
            let route = inputs.tree.route(&origins[0].file)?;
            let workload = |origin: &'a Origin| Workload {
                origin,
                rewritten: objects.get(&origin.object.id).unwrap_or(&origin.object).clone(),
                patches: route.patches_of(&origin.object, files),
            };
            Ok(Vec::from_iter(origins.iter().map(workload)))
        };
        let by_file: Vec<Result<_, Diagnostic>> =
            parallel::map(inputs.environments.origins.chunk_by(|a, b| a.source == b.source), of_file);
        for workloads in by_file {
            proof.workloads.extend(workloads?);
        }
        Ok(proof)
    }

    /// Builds the environments that the rewrite reaches, side by side, and lets `judge` compare each with what it was.
    /// `unchecked` is how serious it is if `judge` cannot tell. A conflict has no hint yet.
    pub fn run(&self, unchecked: Severity, judge: impl Fn(&Builds) -> Verdict + Sync) -> Result<Findings, Diagnostic> {
        let Inputs { tree, environments, .. } = self.inputs;
        let reached = tree.reaching(self.contents.keys().map(|path| path.as_path()));
        let to_build = environments.built().map(|(environment, _)| environment.directory.as_path());
        let to_build: HashSet<&Path> = to_build.filter(|directory| reached.contains(directory)).collect();
        let copy = (!to_build.is_empty()).then(|| TreeCopy::of(tree, to_build.clone(), &self.contents)).transpose()?;
        let suspects = self.suspects();

        let prove = |environment: &Environment| {
            let parts = tree.below([environment.directory.as_path()]);
            let mut suspected: HashMap<usize, Findings> = HashMap::new();
            let mut all_suspected = Findings::new();
            for (origin, finding) in parts.iter().filter_map(|part| suspects.get(&*part.directory)).flatten() {
                suspected.entry(*origin).or_default().push(finding.clone());
                all_suspected.push(finding.clone());
            }
            let State::Built(before) = &environment.state else { return all_suspected };
            let conflict = |what: &str| {
                let message = format!("once the files are rewritten, {} {what}", environment.name);
                Diagnostic::error(Code::OverlayConflict, message)
            };
            let after = match copy.as_ref().filter(|_| to_build.contains(environment.directory.as_path())) {
                None => before.source.readable_objects().collect(),
                Some(copy) => match before.build.of(&copy.locate(&environment.directory)) {
                    Ok(source) => source.readable_objects().collect(),
                    Err(_) if !all_suspected.is_empty() => return all_suspected,
                    Err(failure) => {
                        let what = format!("no longer builds; {}", copy.explain(failure));
                        return vec![conflict(&what).about(&environment.subject)];
                    }
                },
            };
            let with_images = parts.iter().copied().filter(|part| part.has_images()).collect();
            let parts = parts.iter().map(|part| part.directory.as_path()).collect();
            let verdict = judge(&Builds {
                proof: self,
                parts,
                with_images,
                name: &environment.name,
                values: &environment.values,
                before,
                after,
            });
            let mut findings = verdict.findings;
            if let Some(reason) = verdict.unchecked {
                findings.push(environments::unchecked(unchecked, &[&environment.name], &reason));
                findings.extend(all_suspected);
            } else if !diagnostic::has_errors(&findings) {
                for Conflict { origin, what } in verdict.conflicts {
                    let subject = origin.map_or(&environment.subject, |n| &self.workloads[n].origin.object.subject);
                    let at_patches = origin.and_then(|origin| suspected.remove(&origin));
                    findings.extend(at_patches.unwrap_or_else(|| vec![conflict(&what).about(subject)]));
                }
            }
            findings
        };
        Ok(parallel::map(&environments.all, prove).into_iter().flatten().collect())
    }

    /// The patches that the rewrite seems to derail, by their directories, each with its workload's position. Where an
    /// environment can be built they only give a conflict its line. Where it cannot, they are the conflicts.
    fn suspects(&self) -> HashMap<&Path, Vec<(usize, Diagnostic)>> {
        let mut suspects: HashMap<&Path, Vec<(usize, Diagnostic)>> = HashMap::new();
        for (position, workload) in self.workloads.iter().enumerate() {
            let Workload { origin, rewritten, patches } = workload;
            if patches.is_empty() || origin.object.value == rewritten.value {
                continue;
            }
            let removed = &self.containers(&origin.object) - &self.containers(rewritten);
            for (directory, patch) in patches.iter().filter(|(_, patch)| self.mended(workload, patch).is_none()) {
                let orphaned = patch.containers.iter().map(Value::name).find(|name| removed.contains(*name));
                let orphaned = orphaned.map(|name| {
                    patch.conflict(format!("once the files are rewritten, {} has no `{name}` to patch", rewritten.id))
                });
                if let Some(finding) = patch.moved_index(&origin.object, &rewritten.value).or(orphaned) {
                    suspects.entry(directory).or_default().push((position, finding));
                }
            }
        }
        suspects
    }

    /// A patch by index may have been hitting a sidecar since an earlier injection. If the rewrite gives the patch back
    /// its own container, this is a strategic merge patch that names that container and the field.
    fn mended(&self, Workload { origin, rewritten, .. }: &Workload, patch: &Patch) -> Option<Value> {
        let (hit, _) = patch.container_at_index(&origin.object.value)?;
        let meant = patch.container_at_index(&rewritten.value).filter(|(meant, _)| *meant != hit)?;
        let source = record::without_injections(&origin.object.value)?;
        if patch.container_at_index(&source) != Some(meant)
            || !self.injected_containers(&origin.object, origin).contains(hit)
        {
            return None;
        }
        let replaced = object! { "$patch" => "replace" };
        let mut named = meant.1.map_or(replaced.clone(), |field| object! { field => replaced.clone() });
        named.set("name", meant.0);
        Some(named)
    }

    /// The containers of `workload` that its origin does not have of its own. Under `--no-record`, nothing else tells.
    fn injected_containers(&self, workload: &Object, Origin { object, .. }: &Origin) -> HashSet<Text> {
        let source = record::without_injections(&object.value).map(|source| object.with_value(source));
        &self.containers(workload) - &self.containers(source.as_ref().unwrap_or(object))
    }

    fn containers(&self, workload: &Object) -> HashSet<Text> {
        let templates = workload.templates(&self.options.kinds);
        templates.iter().flat_map(|template| pod::all_containers(template.value)).map(|it| it.name().into()).collect()
    }
}

impl Builds<'_> {
    /// The workload in the input that an object of the first build comes from, with its position.
    pub fn workload_of(&self, built: &Object) -> Option<(usize, &Workload<'_>)> {
        let (position, _) = self.proof.inputs.environments.origin_of(built)?;
        Some((position, self.proof.workloads.get(position)?))
    }

    /// Where the second build is not `wanted`, whose objects are those of the first with the changes that they should
    /// get.
    pub fn conflicts(&self, wanted: &[Object]) -> Vec<Conflict> {
        let is_deployed = |object: &&Object| !policy::is_consumed(object, self.proof.options);
        let mut built: HashMap<&Id, &Object> = self.after.iter().map(|object| (&object.id, object)).collect();
        let mut conflicts = Vec::new();
        for object in wanted.iter().filter(is_deployed) {
            let workload = self.workload_of(object);
            let origin = workload.map(|(position, _)| position);
            let Some(after) = built.remove(&object.id) else {
                conflicts.push(Conflict { origin, what: format!("lacks {}", object.id) });
                continue;
            };
            let intent = workload.map(|(_, workload)| self.intent(workload, object)).unwrap_or_default();
            let mismatches = compare::mismatches(&object.value, &after.value, &intent);
            if let Some(mismatch) = mismatches.first() {
                conflicts.push(Conflict { origin, what: format!("builds {} {}", object.id, mismatch.describe()) });
            }
        }
        let gained = self.after.iter().filter(is_deployed).filter(|object| built.contains_key(&object.id));
        conflicts.extend(gained.map(|object| Conflict { origin: None, what: format!("gains {}", object.id) }));
        conflicts
    }

    /// What this environment means to do to the rewritten workload's containers.
    fn intent(&self, workload: &Workload, wanted: &Object) -> Intent {
        let injected = self.proof.injected_containers(&workload.rewritten, workload.origin);
        let mut intent = Intent::default();
        for (_, patch) in workload.patches.iter().filter(|(directory, _)| self.parts.contains(directory)) {
            intent.patches.extend(patch.containers.iter().filter(|it| injected.contains(it.name())).cloned());
            intent.patches.extend(self.proof.mended(workload, patch));
        }
        for template in wanted.templates(&self.proof.options.kinds) {
            for container in pod::all_containers(template.value).filter(|it| injected.contains(it.name())) {
                if self.with_images.iter().any(|part| part.names_image(container["image"].str())) {
                    intent.new_images.insert(container.name().into());
                }
            }
        }
        intent
    }
}
