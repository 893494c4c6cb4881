//! Changes files so that each is always whole, and so that none changes unless all can.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tiny_sort::stable;

use super::temporary::{self, Kind, Temporary};
use super::{access, io_error, real_path, work_tree_of};
use crate::diagnostic::{Code, Diagnostic};

/// Far below any system's limit on open files.
const MOST_LOCKS: usize = 128;

pub struct Change {
    pub path: PathBuf,
    /// What the file held when the change was worked out.
    pub before: Content,
    pub after: Content,
    /// The file that this one is a copy of. Nobody gets access to the copy who lacks it to the original.
    pub original: Option<PathBuf>,
}

#[derive(PartialEq)]
pub enum Content {
    Missing,
    Bytes(Vec<u8>),
    /// A device or pipe, such as /dev/stderr, which cannot be replaced and is written directly.
    Special,
}

impl Content {
    pub fn of(path: &Path) -> Result<Content, Diagnostic> {
        match fs::metadata(path) {
            Ok(file) if file.is_dir() => Err(io_error("write", path, &io::ErrorKind::IsADirectory.into())),
            Ok(file) if !file.is_file() => Ok(Content::Special),
            Ok(_) => fs::read(path).map(Content::Bytes).map_err(|error| io_error("read", path, &error)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Content::Missing),
            Err(error) => Err(io_error("write", path, &error)),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Content::Bytes(bytes) => bytes,
            Content::Missing | Content::Special => &[],
        }
    }
}

impl Change {
    pub fn new(path: &Path, before: Content, after: Vec<u8>) -> Change {
        Change { path: path.to_owned(), before, after: Content::Bytes(after), original: None }
    }

    /// Replaces what the file holds now.
    pub fn write(path: &Path, content: Vec<u8>) -> Result<Change, Diagnostic> {
        Ok(Change::new(path, Content::of(path)?, content))
    }

    pub fn remove(path: &Path) -> Result<Change, Diagnostic> {
        Ok(Change { path: path.to_owned(), before: Content::of(path)?, after: Content::Missing, original: None })
    }

    /// Whether the file is not like this yet.
    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    /// Another run may have made this very change, which loses nothing.
    fn check_unchanged(&self) -> Result<(), Diagnostic> {
        let now = Content::of(&self.path)?;
        if now == self.before || now == self.after {
            return Ok(());
        }
        let message = format!("{} changed while podgraft was running, so no file was written", self.path.display());
        Err(Diagnostic::error(Code::ChangedOnDisk, message).hint("run it again"))
    }
}

/// New content that is stored, but not yet in place. Dropping it leaves no trace.
#[derive(Default)]
pub struct Staged<'a> {
    /// Each with its temporary file: the new content, or the name to which a file that is removed moves first.
    steps: Vec<(&'a Change, Temporary)>,
    devices: Vec<&'a Change>,
    new_directories: Vec<Temporary>,
}

pub fn stage(changes: &[Change]) -> Result<Staged<'_>, Diagnostic> {
    let mut staged = Staged::default();
    for change in changes {
        let target = real_path(&change.path);
        let temporary = match (&change.before, &change.after) {
            (Content::Special, _) => {
                staged.devices.push(change);
                continue;
            }
            (Content::Missing, Content::Missing) | (_, Content::Special) => continue,
            (Content::Bytes(_), Content::Missing) => {
                create_beside(&target, None).map(|(_, name)| name).map_err(|error| ("remove", error))
            }
            (_, Content::Bytes(content)) => staged
                .create_parents(&target)
                .and_then(|()| store(&target, content, change.original.as_deref()))
                .map_err(|error| ("write", error)),
        };
        staged.steps.push((change, temporary.map_err(|(action, error)| io_error(action, &change.path, &error))?));
    }
    // Where letter case is folded, a file that is removed and one that is written may be the same file.
    stable::sort_by_key(&mut staged.steps, |(change, _)| change.after != Content::Missing);
    Ok(staged)
}

/// A temporary file that can replace `target`.
fn store(target: &Path, content: &[u8], original: Option<&Path>) -> io::Result<Temporary> {
    let present = fs::metadata(target).ok();
    if present.as_ref().is_some_and(|file| file.permissions().readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    let original = original.map(fs::metadata).transpose()?;
    let (mut file, temporary) = create_beside(target, present.as_ref().or(original.as_ref()))?;
    if let Some(present) = present {
        access::keep(&file, &present, original.as_ref())?;
    }
    file.write_all(content)?;
    file.sync_all()?;
    Ok(temporary)
}

/// `model` is the file whose mode the new one gets.
fn create_beside(target: &Path, model: Option<&fs::Metadata>) -> io::Result<(File, Temporary)> {
    let directory = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
    Temporary::new(Kind::File, || {
        let create = |path: &Path| access::options_like(model).write(true).create_new(true).open(path);
        Ok(tempfile::Builder::new().prefix(".podgraft-").suffix(".tmp").make_in(directory, create)?.keep()?)
    })
}

impl Staged<'_> {
    fn create_parents(&mut self, target: &Path) -> io::Result<()> {
        let missing: Vec<&Path> = target.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            let create = || Ok((fs::create_dir_all(folder)?, folder.to_owned()));
            self.new_directories.push(Temporary::new(Kind::EmptyDirectory, create)?.1);
        }
        Ok(())
    }

    pub fn commit(mut self) -> Result<(), Diagnostic> {
        // Writing to a device can fail or block, and cannot be taken back, so it comes first.
        for change in &self.devices {
            fs::write(&change.path, change.after.bytes()).map_err(|error| io_error("write", &change.path, &error))?;
        }
        let _locks = self.exclude_other_runs();
        let _uninterrupted = temporary::hold_interrupts();
        for (change, _) in &self.steps {
            change.check_unchanged()?;
        }
        let mut done = Vec::new();
        for step @ (change, temporary) in &self.steps {
            let (action, outcome) = match change.after {
                // Another run has removed it.
                Content::Missing if !change.path.exists() => continue,
                Content::Missing => ("remove", fs::rename(&change.path, &temporary.path)),
                _ => ("replace", fs::rename(&temporary.path, real_path(&change.path))),
            };
            if let Err(error) = outcome {
                return Err(take_back(&done, io_error(action, &change.path, &error)));
            }
            done.push(step);
        }
        for (change, temporary) in std::mem::take(&mut self.steps) {
            drop(temporary);
            if change.after == Content::Missing {
                remove_empty_parents(&change.path);
            }
        }
        Ok(())
    }

    /// Locks a directory that any run on the same file would lock too, so that no lock file is needed. Where the file
    /// system has no such locks, the check for changes still narrows the race to an instant.
    fn exclude_other_runs(&self) -> Vec<File> {
        let parents: BTreeSet<PathBuf> =
            self.steps.iter().filter_map(|(change, _)| Some(real_path(&change.path).parent()?.to_owned())).collect();
        let anchors: BTreeSet<&Path> = parents.iter().map(|parent| work_tree_of(parent).unwrap_or(parent)).collect();
        let mut locks = Vec::new();
        for anchor in anchors.into_iter().take(MOST_LOCKS) {
            if let Ok(directory) = File::open(anchor)
                && directory.lock().is_ok()
            {
                locks.push(directory);
            }
        }
        locks
    }
}

impl Drop for Staged<'_> {
    /// The innermost goes first.
    fn drop(&mut self) {
        self.steps.clear();
        self.new_directories.reverse();
    }
}

/// Undoes these steps. A file that cannot be put back is named in the fault's hint.
fn take_back(done: &[&(&Change, Temporary)], fault: Diagnostic) -> Diagnostic {
    let mut stuck = Vec::new();
    for (change, temporary) in done.iter().rev() {
        let target = real_path(&change.path);
        let outcome = match (&change.before, &change.after) {
            (_, Content::Missing) => fs::rename(&temporary.path, &target),
            (Content::Bytes(old), _) => store(&target, old, None).and_then(|old| fs::rename(&old.path, &target)),
            _ => fs::remove_file(&target),
        };
        if outcome.is_err() {
            stuck.push(change.path.display().to_string());
        }
    }
    if stuck.is_empty() { fault } else { fault.hint(format!("these could not be put back: {}", stuck.join(", "))) }
}

fn remove_empty_parents(path: &Path) {
    for folder in path.ancestors().skip(1) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
}
