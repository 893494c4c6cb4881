//! What a directory holds, as far as `init` needs to know.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::POLICY_DIRECTORY;
use crate::cli::files::{Inputs, Walk, list_directory, real_path, relative, tidy};
use crate::cli::kustomize::{Build, Failure};
use crate::cli::session::{Session, Stop};
use crate::diagnostic::Diagnostic;
use crate::kustomize::{Kustomization, Tree};
use crate::manifest::{CustomKind, Kind, Object};
use crate::parallel;
use crate::{decoration, sidecarset};

/// Paths start at that directory.
#[derive(Default)]
pub struct Layout {
    pub overlays: BTreeSet<PathBuf>,
    /// Files and directories with manifests that no kustomization deploys.
    pub manifests: BTreeSet<PathBuf>,
    /// The overlays that do not build, each with the reason.
    pub broken: Vec<(PathBuf, String)>,
    /// Set if a Helm chart is all there is.
    pub chart: Option<PathBuf>,
}

pub fn look_at(directory: &Path, session: &mut Session) -> Result<Layout, Stop> {
    let inputs: Inputs = session.read(&[directory.to_owned()], &Walk::default());
    // A file that cannot be read is for the next command to report.
    session.findings.clear();
    let kinds = CustomKind::built_in("all").unwrap_or_default();
    let mut with_workloads = HashSet::new();
    let mut files = Vec::new();
    for (source, path) in inputs.sources.iter().zip(inputs.paths.iter().flatten()) {
        let objects: Vec<Object> = source.readable_objects().collect();
        if objects.iter().any(|object| Kind::of(&object.id, &kinds).is_some()) {
            with_workloads.insert(real_path(path));
        }
        let inside = path.strip_prefix(tidy(directory)).unwrap_or(path);
        let is_policy =
            |object: &Object| sidecarset::is_sidecarset(&object.id) || decoration::is_decoration(&object.id);
        if !inside.starts_with(POLICY_DIRECTORY) || !objects.iter().all(is_policy) {
            files.push((inside, real_path(path)));
        }
    }

    let top = real_path(directory);
    let tree = Tree::load(inputs.kustomizations.iter().cloned(), &session.files);
    let reaching = tree.reaching(with_workloads.iter().map(PathBuf::as_path));
    let mut overlays = tree.overlays();
    overlays.retain(|overlay| reaching.contains(overlay.directory.as_path()));
    let mut layout = Layout::default();
    if overlays.is_empty() {
        layout.chart = session.check(chart_in(directory, session))?.filter(|_| with_workloads.is_empty());
        let entry =
            |file: &Path| file.parent().and_then(|parent| parent.iter().next()).map_or(".".into(), PathBuf::from);
        layout.manifests = files.iter().filter(|_| layout.chart.is_none()).map(|(file, _)| entry(file)).collect();
        if layout.manifests.contains(Path::new(".")) {
            layout.manifests = [".".into()].into();
        }
        return Ok(layout);
    }

    session.progress.phase("building");
    let faults = parallel::map(&overlays, |overlay| fault_of(overlay, &tree, session));
    for (overlay, fault) in overlays.iter().zip(faults) {
        let name = relative(&top, &overlay.directory);
        match fault {
            Some(reason) => layout.broken.push((name, reason)),
            None => _ = layout.overlays.insert(name),
        }
    }
    // A file beside a kustomization that does not list it is a spare or a patch.
    let parts = tree.below(overlays.iter().map(|overlay| overlay.directory.as_path()));
    let in_tree = |part: &&Kustomization| part.named_paths.iter().chain([&part.file]).cloned().collect::<Vec<_>>();
    let taken: Vec<PathBuf> = parts.iter().flat_map(in_tree).collect();
    let taken: HashSet<&Path> = taken.iter().flat_map(|path| path.ancestors()).collect();
    files.retain(|(_, real)| !taken.contains(real.as_path()) && real.parent().is_none_or(|it| tree.get(it).is_none()));
    if files.iter().any(|(_, real)| with_workloads.contains(real)) {
        for (file, _) in files {
            let is_free = |place: &&Path| !taken.contains(top.join(place).as_path());
            layout.manifests.insert(file.ancestors().take_while(is_free).last().unwrap_or(file).to_owned());
        }
    }
    Ok(layout)
}

/// Why an overlay does not build. One with a remote base is not tried, as nobody has asked for a download.
fn fault_of(overlay: &Kustomization, tree: &Tree, session: &Session) -> Option<String> {
    let parts = tree.below([overlay.directory.as_path()]);
    if parts.iter().any(|part| part.remote().is_some()) {
        return None;
    }
    match Build::run(&overlay.directory, &[], &session.files) {
        Ok(_) | Err(Failure::NotInstalled) => None,
        Err(Failure::Refused { said, .. }) => Some(said),
        Err(other @ Failure::Other(_)) => Some(Diagnostic::from(other).message),
    }
}

fn chart_in(directory: &Path, session: &Session) -> Result<Option<PathBuf>, Diagnostic> {
    let listed = list_directory(directory, &session.files)?;
    let outermost =
        listed.iter().filter(|file| file.ends_with("Chart.yaml")).min_by_key(|file| file.components().count());
    Ok(outermost.map(|file| relative(&real_path(directory), &real_path(&file.with_file_name(".")))))
}
