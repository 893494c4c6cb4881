//! `podgraft completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::args::Cli;

pub fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "podgraft", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
