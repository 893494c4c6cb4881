//! The end of every run: the one place that writes files and stdout, and only if there was no error.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use super::args::DiagnosticFormat;
use super::files::{io_error, write};
use super::output::Output;
use super::session::Stop;
use super::settings::Settings;
use super::terminal::{self, diagnostics};
use crate::diagnostic::{Diagnostic, Findings, printable};
use crate::manifest::Located;

const DONE: u8 = 0;
const FINDINGS: u8 = 1;
const FAILED: u8 = 2;

pub fn finish(settings: &Settings, findings: Findings, result: Result<Output, Stop>) -> ExitCode {
    let shows_notes = result.as_ref().is_ok_and(|output| output.shows_notes);
    let mut verdicts = settings.verdicts(findings);
    // A note about no object is about the whole run, such as one that could reach no workload.
    verdicts.retain(|verdict| shows_notes || !verdict.finding.is_note() || verdict.finding.subject.is_none());
    report(&verdicts, settings);
    let Some(output) = result.ok().filter(|_| !verdicts.iter().any(|verdict| verdict.finding.is_error())) else {
        return FAILED.into();
    };
    let status = if output.has_findings { FINDINGS } else { DONE };
    let summary = output.summary.clone();
    let lines = output.report.clone().filter(|_| !settings.is_quiet && settings.diagnostics != DiagnosticFormat::Json);
    if let Err(fault) = deliver(output) {
        report(&Located::all(vec![fault]), settings);
        return FAILED.into();
    }
    let _ = io::stderr().write_all(lines.unwrap_or_default().as_bytes());
    if let Some(summary) = summary.filter(|_| !settings.is_quiet && io::stderr().is_terminal()) {
        let _ = writeln!(io::stderr(), "podgraft: {summary}");
    }
    status.into()
}

/// Ends the process from anywhere, for a fault that cannot be returned.
pub fn abort(fault: Diagnostic, settings: &Settings) -> ! {
    report(&Located::all(vec![fault]), settings);
    std::process::exit(FAILED.into())
}

/// Files are stored first and put in place last, so that a failure anywhere changes none.
fn deliver(output: Output) -> Result<(), Diagnostic> {
    let staged = write::stage(&output.files)?;
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match output.stdout.map_or(Ok(()), |print| print(&mut stdout)).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(io_error("write", Path::new("<stdout>"), &error))
        }
        _ => staged.commit(),
    }
}

fn report(verdicts: &[Located], settings: &Settings) {
    // Errors come first.
    let shown =
        if settings.is_quiet { verdicts.partition_point(|verdict| verdict.finding.is_error()) } else { verdicts.len() };
    let is_coloured = terminal::is_coloured(settings.colour, &io::stderr());
    let _ =
        io::stderr().write_all(diagnostics::render(&verdicts[..shown], settings.diagnostics, is_coloured).as_bytes());
    if let Some(path) = &settings.log_file {
        log(path, &diagnostics::render(verdicts, settings.diagnostics, false));
    }
}

fn log(path: &Path, text: &str) {
    if let Err(error) =
        File::options().create(true).append(true).open(path).and_then(|mut file| file.write_all(text.as_bytes()))
    {
        let _ = writeln!(io::stderr(), "warning: {}", printable(&io_error("write", path, &error).message));
    }
}

/// Prints help, the version, or a fault in the flags, which a host that hides stderr still finds in its log file.
pub fn usage(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let _ = error.print();
    if !error.use_stderr() {
        return DONE.into();
    }
    let words = arguments.iter().map(|argument| argument.to_string_lossy()).collect::<Vec<_>>();
    let separate = words.windows(2).find(|pair| pair[0] == "--log-file").map(|pair| pair[1].as_ref());
    if let Some(path) = separate.or(words.iter().find_map(|word| word.strip_prefix("--log-file="))) {
        log(Path::new(path), &error.render().to_string());
    }
    FAILED.into()
}
