//! Reading and writing files.

mod git;
pub mod mirror;
mod read;
mod walk;
pub mod write;

use std::io;
use std::path::{Component, Path, PathBuf};

pub use git::Revision;
pub use read::{Inputs, Reader};
pub use walk::Walk;

use crate::diagnostic::{Code, Diagnostic};

pub const STDIN: &str = "-";

/// Hosts run podgraft in unexpected directories, so a relative path is reported with the working directory.
pub fn io_error(action: &str, path: &Path, error: &io::Error) -> Diagnostic {
    let text = error.to_string();
    let finding = Diagnostic::error(
        Code::Io,
        format!("cannot {action} {}: {}", path.display(), text.split(" (os error").next().unwrap_or_default()),
    );
    match std::env::current_dir() {
        Ok(directory) if path.is_relative() && error.kind() == io::ErrorKind::NotFound => {
            finding.hint(format!("the working directory is {}", directory.display()))
        }
        _ => finding,
    }
}

/// One spelling for each place, whether or not anything is there yet.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = std::env::current_dir().unwrap_or_default();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            other => {
                real.push(other);
                if real.is_symlink() {
                    real = real.canonicalize().unwrap_or(real);
                }
            }
        }
    }
    real
}

/// The path without `./`, as messages show it.
pub fn tidy(path: &Path) -> PathBuf {
    let tidied: PathBuf = path.components().filter(|component| *component != Component::CurDir).collect();
    if tidied.as_os_str().is_empty() { ".".into() } else { tidied }
}

/// With `/` between its parts on every system.
pub fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
