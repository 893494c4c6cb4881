//! Running git on one repository, whatever variables a hook has set.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::{path_from_bytes, real_path};

/// git sets these for a hook, some relative to the top of the work tree. They would mislead a git that runs in another
/// directory, or on another repository.
const HOOK_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_IMPLICIT_WORK_TREE"];

pub struct Repository {
    /// The top of the work tree.
    pub root: PathBuf,
    pub git_dir: PathBuf,
}

/// The nearest of a real path and the directories above it that has a `.git`.
pub fn work_tree_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

pub fn forget_repository(command: &mut Command) -> &mut Command {
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command
}

/// What a git command prints, if it succeeds.
pub(super) fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stdout(Stdio::piped()).output().context("cannot run git")?;
    ensure!(output.status.success(), "git failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}

/// The entries of a listing that was asked for with `-z`.
pub(super) fn entries(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|byte| *byte == 0).filter(|entry| !entry.is_empty())
}

impl Repository {
    /// The repository that holds `directory`.
    pub fn of(directory: &Path) -> Result<Repository> {
        let ask = |question: &str| {
            let mut git = Command::new("git");
            // Only a work tree without a `.git` needs the variables to be found.
            if work_tree_of(&real_path(directory)).is_some() {
                forget_repository(&mut git);
            }
            let answer = output(git.current_dir(directory).args(["rev-parse", question]))?;
            anyhow::Ok(real_path(&path_from_bytes(answer.strip_suffix(b"\n").unwrap_or(&answer))))
        };
        Ok(Repository { root: ask("--show-toplevel")?, git_dir: ask("--absolute-git-dir")? })
    }

    pub(super) fn git(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut git = Command::new("git");
        forget_repository(&mut git)
            .current_dir(&self.root)
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", &self.root);
        git.args(arguments);
        git
    }

    /// The tree of a revision.
    pub fn tree(&self, revision: &str) -> Result<String> {
        let tree =
            output(&mut self.git(["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")]))?;
        Ok(String::from_utf8_lossy(&tree).trim().to_owned())
    }

    /// Whether the last commit has anything at `path`.
    pub fn had(&self, path: &Path) -> bool {
        let mut git = self.git(["--literal-pathspecs", "ls-tree", "HEAD", "--"]);
        output(git.arg(real_path(path))).is_ok_and(|listing| !listing.is_empty())
    }

    /// The files that are neither ignored nor part of the commit being made.
    pub fn untracked(&self) -> Result<Vec<PathBuf>> {
        let mut git = self.git(["ls-files", "-z", "--others", "--exclude-standard"]);
        // `git commit -a` and `git commit PATH` make the commit from an index of their own.
        if let Some(index) = std::env::var_os("GIT_INDEX_FILE") {
            git.env("GIT_INDEX_FILE", index);
        }
        Ok(entries(&output(&mut git)?).map(|name| self.root.join(path_from_bytes(name))).collect())
    }
}
