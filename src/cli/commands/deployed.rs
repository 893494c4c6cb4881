//! What every environment deploys, for the commands that change files and must leave that as it is.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::cli::files::{Inputs, real_path, relative};
use crate::cli::kustomize::{Contents, Overlay, expected, rebuild};
use crate::cli::session::{Session, Stop};
use crate::cli::settings::{Input, Settings};
use crate::diagnostic::{Code, Diagnostic, Findings, Severity};
use crate::extract::proof::Change;
use crate::extract::{Deployed, Environment};
use crate::kustomize::{Disk, Tree};
use crate::manifest::{Object, Source};
use crate::parallel;
use crate::policy::Policies;
use crate::rewrite::{self, Destination, Rewritten};

pub struct Present {
    pub inputs: Inputs,
    /// For each source.
    pub paths: Vec<Option<PathBuf>>,
    pub overlays: Vec<Overlay>,
    /// The directories of the environments that cannot be built.
    pub unchecked: Vec<PathBuf>,
    /// The policies that each overlay is given beside it.
    pub beside: Policies,
}

/// The input's paths, and the files that its kustomizations are built from.
pub fn files_of(input: &Input, session: &mut Session) -> Result<Vec<PathBuf>, Stop> {
    let mut kustomizations = Vec::new();
    for directory in &input.kustomizations {
        kustomizations.push(session.check(session.files.require_kustomization(directory))?);
    }
    let tree = Tree::load(kustomizations, &session.files);
    let here = real_path(Path::new("."));
    let files = tree.resource_files(tree.kustomizations()).into_iter().filter(|path| path.is_file());
    Ok(BTreeSet::from_iter(files.map(|path| relative(&here, path))).into_iter().chain(input.paths.clone()).collect())
}

impl Present {
    /// Warns of each environment that cannot be built.
    pub fn of(mut inputs: Inputs, given: &Policies, session: &mut Session) -> Present {
        session.findings.retain(|finding| finding.code != Code::OverlayUnchecked);
        session.findings.extend(inputs.environments.unchecked(Severity::Warning));
        let beside = expected::policies_beside(&inputs, given, &session.settings.options, &session.files);
        let overlays = inputs.environments.take_builds();
        let unchecked = inputs.environments.directories().filter(|(_, is_unchecked)| *is_unchecked);
        let unchecked = unchecked.map(|(directory, _)| directory.clone()).collect();
        Present { paths: inputs.real_paths(&session.files), inputs, overlays, unchecked, beside }
    }

    /// What `inject` prints for each overlay.
    pub fn of_overlays(&self, session: &mut Session) -> Result<Vec<Environment>, Stop> {
        let shared: &Session = session;
        let one = |overlay: &Overlay| {
            let objects = render(&overlay.inputs, &self.beside, shared.settings, shared)?;
            let deployed = |(_, object): (usize, Object)| {
                let origin = self.inputs.environments.origin_of(&object);
                Deployed { origin: origin.map(|(_, it)| (it.source, it.object.id.clone())), object }
            };
            let name = Some((overlay.name.clone(), overlay.directory.clone()));
            Ok(Environment { overlay: name, objects: objects.into_iter().map(deployed).collect() })
        };
        let results: Vec<Result<Environment, Findings>> = parallel::map(&self.overlays, one);
        results.into_iter().map(|result| or_stop(result, session)).collect()
    }

    /// What `inject` prints for the files that no build stands for, with `rewritten` in their place if it has any.
    pub fn as_written(
        &self,
        rewritten: &[Rewritten],
        given: &Policies,
        settings: &Settings,
        session: &Session,
    ) -> Result<Environment, Findings> {
        let Inputs { tree, environments, sources, .. } = &self.inputs;
        let built = tree.resource_files(tree.below(self.overlays.iter().map(|overlay| overlay.directory.as_path())));
        let mut unbuilt = tree.resource_files(tree.below(environments.directories().map(|(path, _)| path.as_path())));
        let mut inputs = Inputs::default();
        let mut positions = Vec::new();
        for (position, (source, path)) in sources.iter().zip(&self.paths).enumerate() {
            if path.as_deref().is_none_or(|path| unbuilt.remove(path) || !built.contains(path)) {
                let bytes = rewritten.get(position).map_or_else(|| source.file.text.clone().into(), Rewritten::bytes);
                let mut read = Source::from_bytes(&source.file.name, bytes).map_err(|fault| vec![fault])?;
                read.default_reach = source.default_reach.clone();
                inputs.push(None, read);
                positions.push(position);
            }
        }
        // These are deployed beside the input.
        for source in unbuilt.into_iter().filter_map(|path| session.files.read(path)) {
            inputs.push(None, source);
        }
        let deployed = |(source, object): (usize, Object)| Deployed {
            origin: positions.get(source).map(|position| (*position, object.id.clone())),
            object,
        };
        let objects = render(&inputs, given, settings, session)?;
        Ok(Environment { overlay: None, objects: objects.into_iter().map(deployed).collect() })
    }

    /// Builds each overlay with `rewritten` and `others` in place, and lets `work` go on from there.
    pub fn rebuild<T: Send>(
        &self,
        rewritten: &[Rewritten],
        mut others: Contents,
        session: &Session,
        work: impl Fn(Inputs) -> Result<T, Findings> + Sync,
    ) -> Result<Vec<Result<T, Findings>>, Diagnostic> {
        session.progress.phase("building");
        others.extend(self.paths.iter().zip(rewritten).filter_map(|(path, file)| Some((path.clone()?, file.bytes()))));
        let results = rebuild(&self.overlays, &self.inputs.tree, &others, &session.files, |built| built.map(&work))?;
        let explain = |(result, overlay): (Result<_, String>, &Overlay)| {
            result.unwrap_or_else(|reason| {
                let message = format!("once the files are rewritten, {} no longer builds; {reason}", overlay.name);
                let finding = Diagnostic::error(Code::OverlayConflict, message);
                Err(Vec::from_iter(self.inputs.tree.get(&overlay.directory).map(|it| finding.about(&it.subject))))
            })
        };
        Ok(results.into_iter().zip(&self.overlays).map(explain).collect())
    }

    /// An error for each change, at the workload in the user's file or else at the environment's kustomization.
    pub fn refusals(&self, environment: &Environment, changes: &[&Change], hint: &str) -> Findings {
        let (code, name) = match &environment.overlay {
            Some((name, _)) => (Code::OverlayConflict, name.as_str()),
            None => (Code::NotExtractable, "`inject`"),
        };
        let sources: HashSet<usize> = changes.iter().filter_map(|change| Some(change.origin.as_ref()?.0)).collect();
        let written = sources.into_iter().flat_map(|source| {
            self.inputs.sources[source].readable_objects().map(move |object| ((source, object.id), object.subject))
        });
        let written: HashMap<_, _> = written.collect();
        let kustomization = environment.overlay.as_ref().and_then(|(_, directory)| self.inputs.tree.get(directory));
        let refusal = |change: &&Change| {
            let message = format!("once the files are rewritten, {name} would {}", change.what);
            let finding = Diagnostic::error(code, message).hint(hint);
            match (change.origin.as_ref().and_then(|origin| written.get(origin)), kustomization) {
                (Some(subject), _) => finding.at(change.path.clone()).about(subject),
                (None, Some(kustomization)) => finding.about(&kustomization.subject),
                (None, None) => finding,
            }
        };
        changes.iter().map(refusal).collect()
    }
}

/// The objects that `inject` prints, each with the position of its source. On failure, the errors.
pub fn render(
    inputs: &Inputs,
    given: &Policies,
    settings: &Settings,
    outer: &Session,
) -> Result<Vec<(usize, Object)>, Findings> {
    let (flags, progress) = (outer.flags, outer.progress);
    let mut session = Session { flags, settings, files: outer.files.clone(), progress, findings: Findings::new() };
    let mut run = || {
        let policies = session.policies_beside(inputs, given);
        let policies = session.admit(policies, inputs)?;
        let options = &settings.options;
        let files = rewrite::inject(&inputs.sources, &policies, options, Destination::STREAM, &mut session.findings);
        session.proceed()?;
        let mut objects = Vec::new();
        for (position, file) in files.iter().enumerate() {
            let printed = session.check(Source::from_bytes(&file.file.name, file.text().into()))?;
            let deployed = printed.readable_objects().filter(|object| !crate::policy::is_consumed(object, options));
            objects.extend(deployed.map(|object| (position, object)));
        }
        Ok(objects)
    };
    run().map_err(|Stop| session.findings.into_iter().filter(Diagnostic::is_error).collect())
}

pub fn or_stop<T>(result: Result<T, Findings>, session: &mut Session) -> Result<T, Stop> {
    result.map_err(|errors| {
        session.findings.extend(errors);
        Stop
    })
}
