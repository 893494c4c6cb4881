//! `--output-dir`: a directory whose files podgraft writes and removes, beside any that are not its own.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::write::{Change, Content};
use super::{ledger, lexical, real_path};
use crate::diagnostic::{Code, Diagnostic};
use crate::rewrite;

/// What the directory is to hold.
#[derive(Default)]
pub struct Mirror {
    /// By their paths inside it.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The real paths of the input, which must not be touched.
    pub sources: HashSet<PathBuf>,
}

impl Mirror {
    pub fn changes(self, directory: &Path) -> Result<Vec<Change>, Diagnostic> {
        let ledger_path = directory.join(ledger::FILE_NAME);
        refuse_links(directory, Path::new(ledger::FILE_NAME))?;
        let names: BTreeSet<PathBuf> = self.files.keys().cloned().collect();
        let new_ledger = Change::write(&ledger_path, ledger::write(&names).into())?;
        let written = ledger::read(new_ledger.before.bytes());

        let mut changes = Vec::new();
        for (name, content) in self.files {
            let target = directory.join(&name);
            if self.sources.contains(&real_path(&target)) {
                let message = format!("--output-dir would overwrite the source file {}", target.display());
                return Err(Diagnostic::error(Code::Usage, message).hint("choose another directory, or use --in-place"));
            }
            refuse_links(directory, &name)?;
            let change = Change::write(&target, content)?;
            if is_up_to_date(&change) || rewrite::is_earlier_rendering(change.before.bytes(), change.after.bytes()) {
                continue;
            }
            if change.before != Content::Missing && !written.contains(&name) {
                let message =
                    format!("--output-dir would overwrite {}, which podgraft did not write", target.display());
                let hint =
                    format!("move or delete it; {} lists the files that podgraft may replace", ledger_path.display());
                return Err(Diagnostic::error(Code::Usage, message).hint(hint));
            }
            changes.push(change);
        }
        for stale in written.difference(&names) {
            let path = directory.join(stale);
            if first_link(directory, stale).is_none() && path.is_file() && !self.sources.contains(&real_path(&path)) {
                changes.push(Change::remove(&path)?);
            }
        }
        if written != names {
            changes.push(new_ledger);
        }
        Ok(changes)
    }
}

/// With `autocrlf`, git checks out with CRLF what was written with LF.
fn is_up_to_date(Change { before, after, .. }: &Change) -> bool {
    let with_crlf = || str::from_utf8(after.bytes()).map(|text| text.replace('\n', "\r\n"));
    before == after || (*before != Content::Missing && with_crlf().is_ok_and(|text| text.as_bytes() == before.bytes()))
}

fn first_link(directory: &Path, name: &Path) -> Option<PathBuf> {
    let steps = name.ancestors().filter(|step| !step.as_os_str().is_empty());
    steps.map(|step| directory.join(step)).find(|path| path.is_symlink())
}

fn refuse_links(directory: &Path, name: &Path) -> Result<(), Diagnostic> {
    let Some(link) = first_link(directory, name) else { return Ok(()) };
    let message = format!("--output-dir would write through the link {}", link.display());
    Err(Diagnostic::error(Code::Usage, message).hint("remove the link, or choose another directory"))
}

/// The deepest directory that holds all the roots. A linked file is mirrored where its link is.
pub fn common_directory(roots: &[PathBuf]) -> PathBuf {
    let mut common: Option<PathBuf> = None;
    for root in roots {
        let mut folder = lexical(root);
        if !root.is_dir() {
            folder.pop();
        }
        common = Some(match common {
            Some(common) => common.iter().zip(&folder).take_while(|(a, b)| a == b).map(|(part, _)| part).collect(),
            None => folder,
        });
    }
    common.unwrap_or_default()
}
