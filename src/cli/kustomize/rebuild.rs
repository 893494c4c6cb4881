//! Each environment as `-k` reads it, before a change and after it.

use std::path::PathBuf;

use super::Environments;
use super::copy::{Contents, TreeCopy};
use super::environments::{Environment, State};
use crate::cli::files::{Files, Inputs};
use crate::diagnostic::Diagnostic;
use crate::kustomize::Tree;
use crate::parallel;

/// An environment that kustomize has built.
pub struct Overlay {
    pub name: String,
    /// Its real path.
    pub directory: PathBuf,
    /// Its workloads lead back to their files by [`Environments::origin_of`].
    pub inputs: Inputs,
}

impl Environments {
    /// Hands over the builds. Only the environments without one stay.
    pub fn take_builds(&mut self) -> Vec<Overlay> {
        let mut overlays = Vec::new();
        for environment in std::mem::take(&mut self.all) {
            match environment {
                Environment { name, directory, state: State::Built(mut built), .. } => {
                    built.build.directory.clone_from(&directory);
                    overlays.push(Overlay { name, directory, inputs: Inputs::of_build(built.build, built.source) });
                }
                other => self.all.push(other),
            }
        }
        overlays
    }

    /// The directory of each, and whether it needs a build that it cannot have.
    pub fn directories(&self) -> impl Iterator<Item = (&PathBuf, bool)> {
        self.all.iter().map(|environment| (&environment.directory, matches!(environment.state, State::Unchecked(_))))
    }
}

/// Builds the overlays side by side with other `contents` in some files, and hands `work` each build, or the reason that
/// there is none.
pub fn rebuild<T: Send>(
    overlays: &[Overlay],
    tree: &Tree,
    contents: &Contents,
    files: &Files,
    work: impl Fn(Result<Inputs, String>) -> T + Sync,
) -> Result<Vec<T>, Diagnostic> {
    if overlays.is_empty() {
        return Ok(Vec::new());
    }
    let copy = TreeCopy::of(tree, overlays.iter().map(|overlay| overlay.directory.as_path()), contents)?;
    let again = |overlay: &Overlay| {
        let built = overlay.inputs.build.as_ref()?.again(&copy.locate(&overlay.directory), files);
        Some(work(built.map(|(build, source)| Inputs::of_build(build, source)).map_err(|it| copy.explain(it))))
    };
    Ok(parallel::map(overlays, again).into_iter().flatten().collect())
}
