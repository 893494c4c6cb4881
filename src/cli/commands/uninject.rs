//! `podgraft uninject`.

use super::manifests;
use crate::cli::args::Uninject;
use crate::cli::output::Output;
use crate::cli::session::{Fallback, Session, Stop};
use crate::rewrite::{self, Form};

pub fn run(flags: &Uninject, session: &mut Session) -> Result<Output, Stop> {
    let paths = session.input_paths(if flags.in_place { Fallback::WorkingDirectory } else { Fallback::Stdin })?;
    let inputs = session.read_inputs(&paths, &[])?;
    let form = if flags.in_place {
        Form::AsWritten
    } else {
        manifests::stream_form(flags.output.or(session.settings.output), &inputs.sources)
    };
    session.progress.phase("undoing");
    let files =
        rewrite::uninject(&inputs.sources, session.settings.named_owner.as_deref(), form, &mut session.findings);
    session.proceed()?;
    if flags.in_place { manifests::in_place(&inputs, &files, session) } else { manifests::print(files, form, session) }
}
