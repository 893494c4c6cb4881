//! Warnings for files that the user probably expects a run to use, and that it does not.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use tiny_sort::stable;

use super::config::{self, Host};
use super::files::{Files, Inputs, has_manifest_ending, is_kustomization, walker};
use super::kustomize::overlays::Overlays;
use super::output::shell_word;
use super::settings::Settings;
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kustomize::{Disk, Tree};
use crate::manifest::{Id, Object, Source};
use crate::{decoration, sidecarset};

/// Whoever gives a file one of these endings means it to be left out.
const SET_ASIDE: [&str; 9] = ["~", ".bak", ".orig", ".old", ".swp", ".disabled", ".off", ".example", ".md"];
/// No object in a cluster is larger.
const LARGEST_POLICY_BYTES: u64 = 1536 << 10;

/// A settings file in the working directory under a name that is not looked for.
pub fn misnamed_settings(settings: &Settings) -> Option<Diagnostic> {
    if settings.config_file.is_some() || settings.host != Host::CommandLine {
        return None;
    }
    let name =
        ["podgraft.yml", ".podgraft.yaml", ".podgraft.yml"].into_iter().find(|name| Path::new(name).is_file())?;
    let finding = Diagnostic::warning(Code::PassedOver, format!("{name} is not read, so no settings apply"));
    Some(finding.hint(format!("rename it to {}, or pass --config {name}", config::FILE_NAME)))
}

/// The overlays and charts among `paths`, which were read as plain files into `inputs`.
pub fn unbuilt(paths: &[PathBuf], inputs: &Inputs, overlays: Overlays, files: &Files) -> Findings {
    let real_paths: Vec<PathBuf> = paths.iter().map(|path| files.real_path(path)).collect();
    let is_outside = |resource: &PathBuf| !real_paths.iter().any(|path| resource.starts_with(path));
    let mut findings = Findings::new();
    let mut warn = |message, hint| findings.push(Diagnostic::warning(Code::PassedOver, message).hint(hint));
    for (path, real) in paths.iter().zip(&real_paths) {
        let name = files.name(path);
        if real.join("Chart.yaml").is_file() && inputs.sources.is_empty() {
            let command = format!("helm template {} | podgraft inject -", shell_word(path));
            warn(
                format!("{name} is a Helm chart, whose templates are not read"),
                format!("render it first: `{command}`"),
            );
        } else if let Some(file) = files.kustomization_in(real) {
            // Rewriting one directory of a tree is a fair wish. Printing it gives what nobody deploys.
            let is_whole_wanted = overlays == Overlays::None || inputs.sources.is_empty();
            let lacks_base =
                || Tree::load([file], files).get(real).is_some_and(|it| it.resources.iter().any(is_outside));
            if is_whole_wanted && lacks_base() {
                let message =
                    format!("{name} is a kustomize overlay, and without -k its bases and patches are not read");
                warn(message, format!("build it with `-k {}`", shell_word(path)));
            }
        } else if is_kustomization(path) && paths.len() == 1 && inputs.sources.iter().all(lists_resources) {
            let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
            warn(
                format!("{name} is a kustomization, and is not built"),
                format!("build it with `-k {}`", shell_word(directory)),
            );
        }
    }
    findings
}

/// Flux's own Kustomization objects are often kept under the same file name.
fn lists_resources(source: &Source) -> bool {
    source.only_document().ok().flatten().is_some_and(|(document, _)| document.has("resources"))
}

/// The policies below `roots` that the walks which gave `read` have left out, by their files' names or by `.gitignore`.
pub fn passed_over_policies(roots: &[PathBuf], read: &Inputs, settings: &Settings, files: &Files) -> Findings {
    let left_out = roots.iter().flat_map(|root| left_out_below(&files.locate(root)));
    let history: Vec<PathBuf> = settings.history.iter().map(|path| files.real_path(path)).collect();
    let is_history = |file: &Path| history.iter().any(|place| files.real_path(file).starts_with(place));
    let is_policy = |object: &Object| sidecarset::is_sidecarset(&object.id) || decoration::is_decoration(&object.id);
    let mut missed = Vec::new();
    for file in left_out.filter(|file| !is_history(file) && !files.is_untracked(file)) {
        let is_small = fs::metadata(&file).is_ok_and(|metadata| metadata.len() <= LARGEST_POLICY_BYTES);
        let Some(bytes) = is_small.then(|| fs::read(&file).ok()).flatten() else { continue };
        if let Ok(source) = Source::from_bytes(&files.name_of_real(&file), bytes)
            && may_hold_policy(&source.file.text)
        {
            missed.extend(source.readable_objects().filter(is_policy));
        }
    }
    if missed.is_empty() {
        return Findings::new();
    }
    // A copy of a policy that is in use is no loss.
    let sources = read.sources.iter().filter(|source| may_hold_policy(&source.file.text));
    let used: HashSet<Id> = sources.flat_map(Source::readable_objects).map(|object| object.id).collect();
    let warn = |policy: &Object| {
        let message = "this policy is not used: its file is hidden, ignored by git, or not named .yaml, .yml or .json";
        let hint = "rename the file, or give it by name with -p; to set it aside, end its name in .disabled";
        Diagnostic::warning(Code::PassedOver, message).hint(hint).about(&policy.subject)
    };
    missed.iter().filter(|policy| !used.contains(&policy.id)).map(warn).collect()
}

fn may_hold_policy(text: &str) -> bool {
    text.contains(sidecarset::KIND) || text.contains(decoration::KIND)
}

/// Whether a file could be a policy's by its name. This spares reading the code that lies beside manifests.
fn may_be_policy_file(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_like_yaml = [".y", ".json", ".txt", ".policy", ".conf"].iter().any(|part| name.contains(part));
    (is_like_yaml || file.extension().is_none()) && !SET_ASIDE.iter().any(|ending| name.ends_with(ending))
}

/// The files that a walk would not open, in the directories that it enters and directly in those that it turns back
/// at. Deeper than that lie build output and caches.
fn left_out_below(root: &Path) -> Vec<PathBuf> {
    let entries = |directory: &Path| fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut entered = HashSet::new();
    let mut opened = HashSet::new();
    for entry in walker(root).build().flatten() {
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            entered.insert(entry.into_path());
        } else if has_manifest_ending(entry.path()) {
            opened.insert(entry.into_path());
        }
    }
    let mut found = Vec::new();
    for path in entered.iter().flat_map(|directory| entries(directory)) {
        // A walk follows a link to a directory, which this listing does not.
        if opened.contains(&path) || entered.contains(&path) || (path.is_symlink() && path.is_dir()) {
            continue;
        }
        if !path.ends_with(".git") && !path.join(".podgraft-files").exists() {
            found.extend(entries(&path));
        }
        found.push(path);
    }
    found.retain(|path| may_be_policy_file(path) && path.is_file());
    stable::sort(&mut found);
    found
}

/// Whether Helm runs podgraft as its post-renderer, and so hides warnings.
pub fn is_post_renderer(inputs: &Inputs, settings: &Settings) -> bool {
    let ([source], [None], None) = (inputs.sources.as_slice(), inputs.paths.as_slice(), &inputs.build) else {
        return false;
    };
    let text = &source.file.text;
    // Helm 3 sends what `helm template` prints, and a user who pipes that in has been taught to write `-`.
    let is_helm_3 = settings.named_input.is_none() && text.starts_with("---\n# Source: ");
    is_helm_3 || text.contains("postrenderer.helm.sh/postrender-filename")
}
