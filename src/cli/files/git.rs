//! Files as they are at a git revision.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::{portable, real_path, tidy};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;

pub struct Revision {
    name: String,
    tree: String,
    root: PathBuf,
    /// Relative to the root.
    files: Vec<PathBuf>,
    /// One process serves every read.
    batch: Child,
}

fn git(arguments: &[&str]) -> Result<String, Diagnostic> {
    let fault = |why: &str| Diagnostic::error(Code::Io, format!("--from-rev cannot use git: {}", why.trim()));
    let output = Command::new("git").args(arguments).output().map_err(|error| fault(&error.to_string()))?;
    if !output.status.success() {
        return Err(fault(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\n', '\0']).into())
}

impl Revision {
    pub fn open(name: &str) -> Result<Revision, Diagnostic> {
        let root = real_path(Path::new(&git(&["rev-parse", "--show-toplevel"])?));
        let tree = git(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{tree}}")]).map_err(|_| {
            Diagnostic::error(Code::Usage, format!("git knows no revision `{name}`"))
                .hint("a shallow clone may have to fetch it first")
        })?;
        let files = git(&["ls-tree", "-r", "-z", "--full-tree", "--name-only", &tree])?
            .split('\0')
            .map(PathBuf::from)
            .collect();
        let batch = Command::new("git")
            .args(["cat-file", "--batch", "--follow-symlinks"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let batch =
            batch.map_err(|error| Diagnostic::error(Code::Io, format!("--from-rev cannot run git: {error}")))?;
        Ok(Revision { name: name.into(), tree, root, files, batch })
    }

    fn inside(&self, path: &Path) -> Option<PathBuf> {
        real_path(path).strip_prefix(&self.root).ok().map(Path::to_owned)
    }

    /// The file at `path`, or those below it that are not hidden. Nothing if the path is outside the repository.
    pub fn list(&self, path: &Path) -> Option<Vec<PathBuf>> {
        let inside = self.inside(path)?;
        let below = self.files.iter().filter_map(|file| file.strip_prefix(&inside).ok());
        let visible = below.filter(|rest| rest.iter().all(|part| !part.as_encoded_bytes().starts_with(b".")));
        Some(visible.map(|rest| tidy(&path.join(rest))).collect())
    }

    pub fn has(&self, path: &Path) -> bool {
        self.list(path).is_some_and(|files| !files.is_empty())
    }

    /// The file's name for messages, and its bytes. Nothing if the path is outside the repository.
    pub fn read(&mut self, path: &Path) -> Option<(String, io::Result<Vec<u8>>)> {
        let request = format!("{}:{}", self.tree, portable(&self.inside(path)?));
        Some((format!("{}:{}", self.name, path.display()), self.request(&request)))
    }

    fn request(&mut self, object: &str) -> io::Result<Vec<u8>> {
        let (Some(input), Some(output), false) = (&mut self.batch.stdin, &mut self.batch.stdout, object.contains('\n'))
        else {
            return Err(io::ErrorKind::InvalidFilename.into());
        };
        writeln!(input, "{object}")?;
        // Git answers one request at a time, so the buffer never takes bytes of the next answer.
        let (mut output, mut header) = (BufReader::new(output), String::new());
        output.read_line(&mut header)?;
        let size: u64 =
            header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok()).ok_or(io::ErrorKind::NotFound)?;
        let (mut answer, mut bytes) = (output.take(size + 1), Vec::new());
        answer.by_ref().take(size.min(limits::INPUT_BYTES as u64 + 1)).read_to_end(&mut bytes)?;
        io::copy(&mut answer, &mut io::sink())?;
        if header.contains(" blob ") { Ok(bytes) } else { Err(io::ErrorKind::NotFound.into()) }
    }
}

impl Drop for Revision {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.batch.wait();
    }
}
