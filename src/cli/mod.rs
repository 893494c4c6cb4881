//! Flags, settings, files, git, the terminal, exit status and host protocols. Nothing else touches the outside.

mod args;
mod commands;
mod config;
mod files;
mod finish;
#[cfg(test)]
mod generated;
mod kubectl;
mod kustomize;
mod output;
mod session;
mod settings;
mod terminal;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use crate::diagnostic::{Code, Diagnostic};
use args::{Cli, Command};
use kustomize::Call;
use output::Output;
use session::{Session, Stop};

/// More threads than this only contend for the allocator.
const MOST_THREADS: usize = 8;
const STACK_BYTES: usize = 16 << 20;

/// Runs the command line in `arguments`, whose first is the program's name.
///
/// It reads and writes the process's files and standard streams, and replaces the panic hook.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let mut arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    if let Some(candidates) = kubectl::complete(&arguments) {
        return finish::finish(Session::default(), Ok(Output::text(candidates)));
    }
    let call = Call::recognise(&mut arguments);
    let definition = Cli::command().bin_name(kubectl::program_name(&arguments));
    let command = match definition.try_get_matches_from(&arguments).and_then(|matches| Cli::from_arg_matches(&matches))
    {
        Ok(cli) => cli.command,
        Err(usage) => return finish::usage(&usage, &arguments),
    };

    let threads = std::thread::available_parallelism().map_or(1, |count| count.get().min(MOST_THREADS));
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build_global();
    // A panic becomes a diagnostic like any other, with nothing written.
    panic::set_hook(Box::new(|_| {}));
    let mut session = command.shared().map(Session::new).unwrap_or_default();
    let result =
        panic::catch_unwind(AssertUnwindSafe(|| execute(&command, call, &mut session))).unwrap_or_else(|panic| {
            let what = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied())
                .unwrap_or("unknown");
            Err(session.fail(
                Diagnostic::error(Code::Internal, format!("podgraft failed: {what}"))
                    .hint("please report this, with the input"),
            ))
        });
    finish::finish(session, result)
}

fn execute(command: &Command, call: Call, session: &mut Session) -> Result<Output, Stop> {
    // `inject` may get its settings from kustomize instead.
    if !matches!(command, Command::Inject(_) | Command::Completions { .. }) {
        session.configure_from_file()?;
    }
    match command {
        Command::Inject(flags) => commands::inject::run(flags, call, session),
        Command::Uninject(flags) => commands::uninject::run(flags, session),
        Command::Diff(_) => commands::diff::run(session),
        Command::Pods(flags) => commands::pods::run(flags, session),
        Command::Plan(flags) => commands::plan::run(flags, session),
        Command::Explain(flags) => commands::explain::run(flags, session),
        Command::Validate(flags) => commands::validate::run(flags, session),
        Command::Revision(flags) => commands::revision::run(flags, session),
        Command::Completions { shell } => Ok(Output::text(commands::completions::script(*shell))),
    }
}
