//! Turns paths into sources, from the disk or from a git revision.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::walk::{self, Walk};
use super::{Revision, STDIN, io_error, real_path, tidy};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::limits;
use crate::manifest::Source;

const BLOCK_BYTES: usize = 1 << 20;

/// Sources, and for each its file, which standard input lacks.
#[derive(Default)]
pub struct Inputs {
    pub sources: Vec<Source>,
    pub paths: Vec<Option<PathBuf>>,
}

/// Reads all the input of one run, within the limit on its size.
#[derive(Default)]
pub struct Reader {
    /// Read instead of the disk, for paths inside its repository.
    pub revision: Option<Revision>,
    /// Files that may be missing from the disk, because a change deletes them.
    pub may_be_missing: Vec<PathBuf>,
    bytes_read: usize,
    stdin: Stdin,
}

#[derive(Default)]
enum Stdin {
    #[default]
    Unread,
    Peeked(Source),
    Taken,
}

impl Reader {
    /// Everything at `paths`, each file once. `walk` says what directories leave out.
    pub fn read_all(&mut self, paths: &[PathBuf], walk: &Walk, findings: &mut Findings) -> Inputs {
        let (mut inputs, mut seen) = (Inputs::default(), HashSet::new());
        for path in paths {
            let found = if path == Path::new(STDIN) {
                self.take_stdin().map(|source| vec![(None, source)])
            } else {
                self.read_path(path, walk, findings)
                    .map(|found| found.into_iter().map(|(path, source)| (Some(path), source)).collect())
            };
            for (path, source) in found.map_err(|fault| findings.push(fault)).unwrap_or_default() {
                if path.as_deref().is_none_or(|path| seen.insert(real_path(path))) {
                    inputs.sources.push(source);
                    inputs.paths.push(path);
                }
            }
        }
        inputs
    }

    fn read_path(
        &mut self,
        path: &Path,
        walk: &Walk,
        findings: &mut Findings,
    ) -> Result<Vec<(PathBuf, Source)>, Diagnostic> {
        let path = tidy(path);
        let listed = match self.revision.as_ref().and_then(|revision| revision.list(&path)) {
            Some(files) if files != [path.clone()] => files,
            None if path.is_dir() => walk::list_directory(&path)?,
            None if !path.exists() && self.may_be_missing.contains(&path) => Vec::new(),
            _ => return Ok(vec![(path.clone(), self.read_file(&path)?)]),
        };
        Ok(walk.select(&path, listed, self, findings))
    }

    pub fn read_file(&mut self, path: &Path) -> Result<Source, Diagnostic> {
        let (name, bytes) = match self.revision.as_mut().and_then(|revision| revision.read(path)) {
            Some((name, bytes)) => {
                (name, bytes.and_then(|bytes| self.read_within_limit(bytes.as_slice(), bytes.len())))
            }
            None => {
                let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
                let bytes = opened
                    .and_then(|(size, file)| self.read_within_limit(file, usize::try_from(size).unwrap_or(usize::MAX)));
                (path.display().to_string(), bytes)
            }
        };
        Source::from_bytes(&name, bytes.map_err(|error| read_error(path, &error))?)
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        self.revision
            .as_ref()
            .and_then(|revision| revision.list(path))
            .map_or_else(|| path.exists(), |files| !files.is_empty())
    }

    /// Standard input, which stays there to be read as `-`.
    pub fn peek_stdin(&mut self) -> Result<&Source, Diagnostic> {
        if matches!(self.stdin, Stdin::Unread) {
            self.stdin = Stdin::Peeked(self.take_stdin()?);
        }
        match &self.stdin {
            Stdin::Peeked(source) => Ok(source),
            _ => Err(used_twice()),
        }
    }

    fn take_stdin(&mut self) -> Result<Source, Diagnostic> {
        match std::mem::replace(&mut self.stdin, Stdin::Taken) {
            Stdin::Unread => {
                let bytes = self
                    .read_within_limit(io::stdin().lock(), 0)
                    .map_err(|error| read_error(Path::new("<stdin>"), &error))?;
                Source::from_bytes("<stdin>", bytes)
            }
            Stdin::Peeked(source) => Ok(source),
            Stdin::Taken => Err(used_twice()),
        }
    }

    /// Stops early at bytes that cannot be text, so that an endless device is refused at once.
    fn read_within_limit(&mut self, mut input: impl Read, expected: usize) -> io::Result<Vec<u8>> {
        let allowed = limits::INPUT_BYTES - self.bytes_read;
        let mut bytes = Vec::new();
        if expected <= allowed {
            bytes.try_reserve_exact(expected)?;
        }
        while expected <= allowed && bytes.len() <= allowed {
            let start = bytes.len();
            if start == bytes.capacity() && start > expected {
                bytes.try_reserve_exact((start / 4).max(BLOCK_BYTES))?;
            }
            let count = input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut bytes)?;
            // UTF-16 text has zero bytes, but never four in a row.
            let nul: &[u8] = if matches!(bytes.first(), Some(0xfe | 0xff)) { &[0; 4] } else { &[0] };
            if (count < BLOCK_BYTES || memchr::memmem::find(&bytes[start..], nul).is_some()) && bytes.len() <= allowed {
                self.bytes_read += bytes.len();
                return Ok(bytes);
            }
        }
        Err(io::ErrorKind::FileTooLarge.into())
    }
}

fn used_twice() -> Diagnostic {
    Diagnostic::error(Code::Usage, "standard input is needed twice").hint("give the other input as a file")
}

fn read_error(path: &Path, error: &io::Error) -> Diagnostic {
    if error.kind() != io::ErrorKind::FileTooLarge {
        return io_error("read", path, error);
    }
    let message = format!("with {}, the input is larger than {} GiB", path.display(), limits::INPUT_BYTES >> 30);
    Diagnostic::error(Code::Limit, message).hint("run on one namespace or directory at a time")
}
