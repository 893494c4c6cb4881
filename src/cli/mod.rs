//! Flags, settings, files, git, the terminal, exit status and host protocols. Nothing else touches the outside.

mod args;
mod commands;
mod config;
mod files;
mod finish;
#[cfg(test)]
mod generated;
mod help;
mod input;
mod kubectl;
mod kustomize;
mod output;
mod oversights;
mod panics;
mod session;
mod settings;
mod terminal;
mod values;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::FromArgMatches;

use crate::diagnostic::{Diagnostic, Findings};
use crate::{parallel, policy};
use args::{Cli, Command, Flags};
use config::Config;
use files::{Files, Reader};
use kustomize::Call;
use output::Output;
use session::{Session, Stop};
use settings::Settings;
use terminal::Progress;

/// More threads than this only contend for the allocator.
const MOST_THREADS: usize = 8;
const STACK_BYTES: usize = 16 << 20;

/// Runs the command line in `arguments`, whose first is the program's name.
///
/// It reads and writes the process's files and standard streams, and replaces the panic hook by one that reports the
/// fault and exits with 2.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let mut arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    if let Some(candidates) = kubectl::complete(&arguments) {
        return finish::finish(&Settings::default(), Findings::new(), Ok(Output::text(candidates)));
    }
    let threads = std::thread::available_parallelism().map_or(1, |count| count.get().min(MOST_THREADS));
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build_global();
    panics::listen(&Settings::default());
    // Another core has nothing to do while the flags and files are read.
    parallel::start(policy::prepare);

    let call = Call::recognise(&mut arguments);
    let definition = help::definition().bin_name(kubectl::program_name(&arguments));
    let command = match definition.try_get_matches_from(&arguments).and_then(|matches| Cli::from_arg_matches(&matches))
    {
        Ok(cli) => cli.command,
        Err(usage) => return finish::usage(&help::with_tip(usage), &arguments),
    };

    let flags = command.flags();
    let reader = Reader::default();
    let mut findings = Findings::new();
    let config = choose_config(&command, &flags, call, &reader);
    let is_config_sound = config.is_ok();
    // Without a config, the flags still say how its fault is reported.
    let config = config.map_err(|fault| findings.push(fault)).unwrap_or_default();
    let settings = Settings::resolve(&flags, &config, &mut findings);
    panics::listen(&settings);

    findings.extend(oversights::misnamed_settings(&settings).filter(|_| command.has_settings() && is_config_sound));

    let progress = Progress::start(settings.is_quiet);
    let mut session =
        Session { flags: &flags, settings: &settings, files: Files::new(&reader), progress: &progress, findings };
    let result = execute(&command, &mut session);
    let findings = session.findings;
    drop(progress);
    finish::finish(&settings, findings, result)
}

/// kustomize's config if that is the caller, and otherwise the settings file.
fn choose_config(command: &Command, flags: &Flags, call: Call, reader: &Reader) -> Result<Config, Diagnostic> {
    let from_file = || match flags.shared.config.clone().or_else(config::discover) {
        Some(path) => Config::read(&path, &Files::new(reader)),
        None => Ok(Config::default()),
    };
    match command {
        _ if !command.has_settings() => Ok(Config::default()),
        Command::Inject(inject) if !inject.in_place && inject.output_dir.is_none() => {
            // Only stdin tells who the caller is. The file says whether waiting for it would come as a surprise.
            let from_file = if matches!(call, Call::Ordinary) { from_file() } else { Ok(Config::default()) };
            let reminds = from_file.as_ref().is_ok_and(|config| settings::reminds_of_stdin(flags, config));
            call.config(flags, reader, reminds)?.map_or(from_file, Ok)
        }
        _ => from_file(),
    }
}

fn execute(command: &Command, session: &mut Session) -> Result<Output, Stop> {
    session.proceed()?;
    session.follow_pre_commit()?;
    match command {
        Command::Init(flags) => commands::init::run(flags, session),
        Command::Extract(flags) => commands::extract::run(flags, session),
        Command::Inject(flags) => commands::inject::run(flags, session),
        Command::Uninject(flags) => commands::uninject::run(flags, session),
        Command::Eject(flags) => commands::eject::run(flags, session),
        Command::Diff(_) => commands::diff::run(session),
        Command::Pods(_) => commands::pods::run(session),
        Command::Plan(flags) => commands::plan::run(flags, session),
        Command::Explain(flags) => commands::explain::run(flags, session),
        Command::Status(flags) => commands::status::run(flags, session),
        Command::Validate(flags) => commands::validate::run(flags, session),
        Command::Revision(flags) => commands::revision::run(flags, session),
        Command::Schema { of } => Ok(Output::text(commands::schema::text(*of))),
        Command::Completions { shell } => Ok(Output::text(commands::completions::script(*shell))),
    }
}
