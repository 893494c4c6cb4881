//! `podgraft validate`.

use crate::cli::args::Validate;
use crate::cli::output::Output;
use crate::cli::session::{Fallback, Session, Stop};
use crate::cli::terminal::diagnostics::{self, Entry};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::render::{Engine, Options};
use crate::rewrite;

/// These mean that validation could not be done. Any other error is its result.
const OBSTACLES: [Code; 8] = [
    Code::Usage,
    Code::Io,
    Code::Config,
    Code::Encoding,
    Code::Syntax,
    Code::HelmTemplate,
    Code::Limit,
    Code::NotAnObject,
];

pub fn run(flags: &Validate, session: &mut Session) -> Result<Output, Stop> {
    let paths = session.input_paths(Fallback::NothingBesidePolicies)?;
    let inputs = session.read_inputs(&paths, &[])?;
    let given = session.side_policies();
    let mut summary = None;
    if let Ok(policies) = session.admit(given, &inputs.sources) {
        // Workloads in the input show what the policies would do to them.
        let options = Options { prunes: true, ..session.settings.options.clone() };
        let engine = Engine::new(&policies, &options);
        rewrite::dry_run(&inputs.sources, &engine, &mut session.findings);
        session.findings.extend(engine.closing_findings());
        if policies.is_empty() {
            session
                .findings
                .push(Diagnostic::warning(Code::NoPolicy, "there is no SidecarSet or PodDecoration to validate"));
        }
        summary = Some(format!(
            "checked {} and {}",
            counted(policies.sets.len(), "SidecarSet"),
            counted(policies.decorations.len(), "PodDecoration")
        ));
    }
    if session.findings.iter().any(|finding| finding.is_error() && OBSTACLES.contains(&finding.code)) {
        return Err(Stop);
    }
    let mut verdicts = session.verdicts();
    session.findings.clear();
    verdicts.retain(|verdict| verdict.finding.is_error() || !session.settings.is_quiet);
    let entries: Vec<Entry> = verdicts.iter().map(Entry::of).collect();
    let text = |_: &_| diagnostics::render(&verdicts, session.settings.diagnostics, session.colours_stdout());
    Ok(Output {
        has_findings: verdicts.iter().any(|verdict| verdict.finding.is_error()),
        summary,
        ..Output::report(&entries, flags.output, text)
    })
}
