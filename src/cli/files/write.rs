//! Changes files so that each is always whole, and so that none changes unless all the new content could be stored.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{io_error, real_path};
use crate::diagnostic::Diagnostic;

pub struct Change {
    pub path: PathBuf,
    /// Nothing removes the file.
    pub content: Option<Vec<u8>>,
}

impl Change {
    pub fn write(path: &Path, content: Vec<u8>) -> Change {
        Change { path: path.to_owned(), content: Some(content) }
    }

    /// Whether the file is not like this yet.
    pub fn is_needed(&self) -> bool {
        match &self.content {
            Some(content) => !self.path.is_file() || fs::read(&self.path).ok().as_ref() != Some(content),
            None => self.path.is_file(),
        }
    }
}

/// New content that is stored, but not yet in place. Dropping it leaves no trace.
#[derive(Default)]
pub struct Staged<'a> {
    steps: Vec<(&'a Change, Option<TempPath>)>,
    new_directories: Vec<PathBuf>,
}

pub fn stage(changes: &[Change]) -> Result<Staged<'_>, Diagnostic> {
    let mut staged = Staged::default();
    for change in changes {
        // A device or pipe, such as /dev/stderr, cannot be replaced and is written directly.
        let is_special = fs::metadata(&change.path).is_ok_and(|file| !file.is_file() && !file.is_dir());
        let content = change.content.as_ref().filter(|_| !is_special);
        let temporary = content.map(|content| staged.store(&real_path(&change.path), content)).transpose();
        staged.steps.push((change, temporary.map_err(|error| io_error("write", &change.path, &error))?));
    }
    Ok(staged)
}

impl Staged<'_> {
    fn store(&mut self, target: &Path, content: &[u8]) -> io::Result<TempPath> {
        let directory = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let missing: Vec<&Path> = directory.ancestors().take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            self.new_directories.push(folder.to_owned());
        }
        let present = fs::metadata(target).ok();
        match &present {
            Some(file) if file.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(file) if file.permissions().readonly() => return Err(io::Error::other("the file is read-only")),
            _ => {}
        }
        let mut builder = tempfile::Builder::new();
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let (mut file, path) = builder.prefix(".podgraft-").suffix(".tmp").make_in(directory, create)?.into_parts();
        if let Some(present) = present {
            keep_owner(&file, &present);
            file.set_permissions(present.permissions())?;
        }
        file.write_all(content)?;
        file.sync_all()?;
        Ok(path)
    }

    pub fn commit(mut self) -> Result<(), Diagnostic> {
        for (Change { path, content }, temporary) in self.steps.drain(..) {
            let done = match (temporary, content) {
                (Some(temporary), _) => temporary.persist(real_path(path)).map_err(|failure| failure.error),
                (None, Some(content)) => fs::write(path, content),
                (None, None) => fs::remove_file(path).map(|()| remove_if_empty(path.ancestors().skip(1))),
            };
            done.map_err(|error| io_error("replace", path, &error))?;
        }
        self.new_directories.clear();
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        self.steps.clear();
        self.new_directories.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

fn remove_if_empty<'a>(mut folders: impl Iterator<Item = &'a Path>) {
    let _ = folders.try_for_each(fs::remove_dir);
}

/// Only root may give a file away, and everyone else's stays theirs anyway.
#[cfg(unix)]
fn keep_owner(file: &File, present: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(present.uid()), Some(present.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}
