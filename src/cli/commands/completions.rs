//! `podgraft completions`.

use clap_complete::Shell;

use crate::cli::help;

pub fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut help::definition(), "podgraft", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
