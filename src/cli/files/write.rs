//! Changes files so that each is always whole, and so that none changes unless all can.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::temporary::{self, Kind, Temporary};
use super::{io_error, real_path, work_tree_of};
use crate::diagnostic::{Code, Diagnostic};

/// Far below any system's limit on open files.
const MOST_LOCKS: usize = 128;

pub struct Change {
    pub path: PathBuf,
    /// What the file held when the change was worked out.
    pub before: Content,
    pub after: Content,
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
    /// Replaces what the file holds now.
    pub fn write(path: &Path, content: Vec<u8>) -> Result<Change, Diagnostic> {
        Ok(Change { path: path.to_owned(), before: Content::of(path)?, after: Content::Bytes(content) })
    }

    pub fn remove(path: &Path) -> Result<Change, Diagnostic> {
        Ok(Change { path: path.to_owned(), before: Content::of(path)?, after: Content::Missing })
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
    steps: Vec<(&'a Change, Option<Temporary>)>,
    new_directories: Vec<Temporary>,
}

pub fn stage(changes: &[Change]) -> Result<Staged<'_>, Diagnostic> {
    let mut staged = Staged::default();
    for change in changes {
        let stored = match (&change.before, &change.after) {
            (Content::Special, _) | (_, Content::Missing | Content::Special) => None,
            (_, Content::Bytes(content)) => {
                let stored = staged.store(&real_path(&change.path), content);
                Some(stored.map_err(|error| io_error("write", &change.path, &error))?)
            }
        };
        staged.steps.push((change, stored));
    }
    Ok(staged)
}

impl Staged<'_> {
    fn store(&mut self, target: &Path, content: &[u8]) -> io::Result<Temporary> {
        let directory = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let missing: Vec<&Path> = directory.ancestors().take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            let create = || Ok((fs::create_dir_all(folder)?, folder.to_owned()));
            self.new_directories.push(Temporary::new(Kind::EmptyDirectory, create)?.1);
        }
        let present = fs::metadata(target).ok();
        if present.as_ref().is_some_and(|file| file.permissions().readonly()) {
            return Err(io::Error::other("the file is read-only"));
        }
        let (mut file, temporary) = Temporary::new(Kind::File, || {
            let create = |path: &Path| File::options().write(true).create_new(true).open(path);
            Ok(tempfile::Builder::new().prefix(".podgraft-").suffix(".tmp").make_in(directory, create)?.keep()?)
        })?;
        if let Some(present) = present {
            keep_owner(&file, &present);
            file.set_permissions(present.permissions())?;
        }
        file.write_all(content)?;
        file.sync_all()?;
        Ok(temporary)
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        // Writing to a device can fail or block, so it comes before anything that cannot be taken back.
        for (change, _) in self.steps.iter().filter(|(change, _)| change.before == Content::Special) {
            fs::write(&change.path, change.after.bytes()).map_err(|error| io_error("write", &change.path, &error))?;
        }
        let _locks = self.exclude_other_runs();
        let _uninterrupted = temporary::hold_interrupts();
        for (change, _) in &self.steps {
            change.check_unchanged()?;
        }
        for (Change { path, after, .. }, stored) in &self.steps {
            let done = match stored {
                Some(stored) => fs::rename(&stored.path, real_path(path)),
                None if *after == Content::Missing && path.exists() => remove_with_empty_parents(path),
                None => Ok(()),
            };
            done.map_err(|error| io_error("replace", path, &error))?;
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

fn remove_with_empty_parents(path: &Path) -> io::Result<()> {
    fs::remove_file(path)?;
    for folder in path.ancestors().skip(1) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

/// Only root may give a file away, and everyone else's stays theirs anyway.
#[cfg(unix)]
fn keep_owner(file: &File, present: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(present.uid()), Some(present.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}
