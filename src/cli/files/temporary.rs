//! Files and directories that go when they are dropped, or when the process is interrupted or panics.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::{access, real_path};

/// What a shell reports for a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// In path order, so that going backwards meets a file before its directory.
static LEFTOVERS: Mutex<BTreeSet<(PathBuf, Kind)>> = Mutex::new(BTreeSet::new());
/// Held while files are put in place, which an interrupt must not cut short.
static COMMIT: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    File,
    /// Removed only if nothing was put into it.
    EmptyDirectory,
    Tree,
}

pub struct Temporary {
    pub path: PathBuf,
    kind: Kind,
}

fn lock<T>(mutex: &'static Mutex<T>) -> MutexGuard<'static, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove(path: &Path, kind: Kind) {
    let _ = match kind {
        Kind::File => fs::remove_file(path),
        Kind::EmptyDirectory => fs::remove_dir(path),
        Kind::Tree => fs::remove_dir_all(path),
    };
}

fn on_interrupt() {
    let _commit = lock(&COMMIT);
    let leftovers = lock(&LEFTOVERS);
    remove_each(&leftovers);
    std::process::exit(INTERRUPTED);
}

/// For a thread that has panicked. It does not wait for the list, which it may hold itself.
pub fn remove_all() {
    if let Ok(leftovers) = LEFTOVERS.try_lock() {
        remove_each(&leftovers);
    }
}

fn remove_each(leftovers: &BTreeSet<(PathBuf, Kind)>) {
    for (path, kind) in leftovers.iter().rev() {
        remove(path, *kind);
    }
}

/// Makes an interrupt wait until the result is dropped.
pub fn hold_interrupts() -> MutexGuard<'static, ()> {
    lock(&COMMIT)
}

impl Temporary {
    /// `create` makes it, and gives its path. No interrupt can come between that and noting it.
    pub fn new<T>(kind: Kind, create: impl FnOnce() -> io::Result<(T, PathBuf)>) -> io::Result<(T, Temporary)> {
        static HANDLER: Once = Once::new();
        // This fails only in a program that embeds podgraft and has a handler of its own.
        HANDLER.call_once(|| _ = ctrlc::set_handler(on_interrupt));
        let mut leftovers = lock(&LEFTOVERS);
        let (created, path) = create()?;
        leftovers.insert((path.clone(), kind));
        Ok((created, Temporary { path, kind }))
    }

    /// A new directory in the system's place for them.
    pub fn directory() -> io::Result<Temporary> {
        Temporary::directory_in(&std::env::temp_dir(), "podgraft-")
    }

    /// A new directory from which a relative path leads to `place`. On Windows none leads to another drive.
    pub fn directory_that_reaches(place: &Path) -> io::Result<Temporary> {
        let is_same_drive = real_path(&std::env::temp_dir()).components().next() == place.components().next();
        if is_same_drive {
            Temporary::directory()
        } else {
            Temporary::directory_in(place.parent().unwrap_or(place), ".podgraft-")
        }
    }

    fn directory_in(parent: &Path, prefix: &'static str) -> io::Result<Temporary> {
        let create = || Ok(((), real_path(&access::private_directory().prefix(prefix).tempdir_in(parent)?.keep())));
        Temporary::new(Kind::Tree, create).map(|((), directory)| directory)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut leftovers = lock(&LEFTOVERS);
        remove(&self.path, self.kind);
        leftovers.remove(&(self.path.clone(), self.kind));
    }
}
