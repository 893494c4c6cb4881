//! Reads the bytes of one run, within the limit on their number. Standard input can be looked at before it is used.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::io_error;
use crate::cli::terminal;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::manifest::Source;

const BLOCK_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Reader {
    bytes_read: AtomicUsize,
    stdin: Mutex<Stdin>,
}

#[derive(Default)]
enum Stdin {
    #[default]
    Unread,
    Peeked(Source),
    Taken,
}

impl Reader {
    /// `name` is what messages call the file.
    pub fn read_file(&self, path: &Path, name: &str) -> Result<Vec<u8>, Diagnostic> {
        let read = || {
            let file = File::open(path)?;
            let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
            self.read_within_limit(file, size)
        };
        read().map_err(|error| read_error(Path::new(name), &error))
    }

    /// Looks at standard input, which stays there to be read as `-`.
    pub fn peek_stdin<T>(&self, reminds: bool, look: impl FnOnce(&Source) -> T) -> Result<T, Diagnostic> {
        let message = "waiting for standard input; to use the paths in the settings instead, add </dev/null";
        let source = terminal::remind_if_slow(reminds.then_some(message), || self.take_stdin())?;
        let seen = look(&source);
        *self.stdin.lock().unwrap_or_else(PoisonError::into_inner) = Stdin::Peeked(source);
        Ok(seen)
    }

    pub fn take_stdin(&self) -> Result<Source, Diagnostic> {
        let state = std::mem::replace(&mut *self.stdin.lock().unwrap_or_else(PoisonError::into_inner), Stdin::Taken);
        match state {
            Stdin::Unread => {
                let bytes = self.read_within_limit(io::stdin().lock(), 0);
                Source::from_bytes("<stdin>", bytes.map_err(|error| read_error(Path::new("<stdin>"), &error))?)
            }
            Stdin::Peeked(source) => Ok(source),
            Stdin::Taken => Err(used_twice()),
        }
    }

    /// Stops early at bytes that cannot be text, so that an endless device is refused at once.
    fn read_within_limit(&self, mut input: impl Read, expected: usize) -> io::Result<Vec<u8>> {
        let allowed = limits::INPUT_BYTES.saturating_sub(self.bytes_read.load(Relaxed));
        if expected > allowed {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // What comes beyond the expected size is kept in blocks. One growing buffer would be copied again and again.
        let mut full_blocks: Vec<Vec<u8>> = Vec::new();
        let mut block = buffer(expected)?;
        let mut total = 0;
        loop {
            let start = block.len();
            let count = input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block)?;
            total += count;
            if total > allowed {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            // UTF-16 text has zero bytes, but never four in a row.
            let is_utf16 = matches!(full_blocks.first().unwrap_or(&block).first(), Some(0xfe | 0xff));
            let nul: &[u8] = if is_utf16 { &[0; 4] } else { &[0] };
            if count < BLOCK_BYTES || memchr::memmem::find(&block[start..], nul).is_some() {
                break;
            }
            if total > expected {
                full_blocks.push(std::mem::replace(&mut block, buffer(BLOCK_BYTES)?));
            }
        }
        self.bytes_read.fetch_add(total, Relaxed);
        if full_blocks.is_empty() {
            return Ok(block);
        }
        let mut bytes = buffer(total)?;
        for part in full_blocks.into_iter().chain([block]) {
            bytes.extend(part);
        }
        Ok(bytes)
    }
}

/// Lack of memory is an error here, where `Vec::with_capacity` would abort.
fn buffer(capacity: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(capacity)?;
    Ok(bytes)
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
