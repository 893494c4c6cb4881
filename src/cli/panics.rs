//! Turns a panic into a diagnostic like any other. The release profile does not unwind, so the run ends right here.
//! Only `finish` writes, so a panic before it leaves stdout empty and every file as it was.

use std::panic::{self, PanicHookInfo};
use std::sync::Once;

use super::files::temporary;
use super::finish;
use super::settings::Settings;
use crate::diagnostic::{Code, Diagnostic};

/// Replaces the panic hook. `settings` say how a fault is reported.
pub fn listen(settings: &Settings) {
    static FIRST: Once = Once::new();
    let settings = settings.clone();
    panic::set_hook(Box::new(move |panic| {
        // Several threads may meet the same fault.
        FIRST.call_once(|| {
            temporary::remove_all();
            finish::abort(describe(panic), &settings)
        });
    }));
}

fn describe(panic: &PanicHookInfo) -> Diagnostic {
    let place = panic.location().map_or(String::new(), |location| format!(" at {location}"));
    let what = panic.payload_as_str().unwrap_or("unknown");
    Diagnostic::error(Code::Internal, format!("podgraft failed{place}: {what}"))
        .hint("please report this, with the input")
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::process::Command;

    use super::*;
    use crate::cli::args::DiagnosticFormat;
    use crate::cli::files::temporary::Temporary;
    use crate::parallel;

    const IS_CHILD: &str = "PODGRAFT_TEST_PANICS";

    /// Runs itself again, as the hook ends the process.
    #[test]
    fn a_panic_is_reported_and_leaves_nothing_behind() {
        if std::env::var_os(IS_CHILD).is_some() {
            let mut settings = Settings::default();
            settings.diagnostics = DiagnosticFormat::Json;
            listen(&settings);
            let directory = Temporary::directory().unwrap();
            println!("\n{}", directory.path.display());
            parallel::map(0..100, |_| panic!("out of reach"));
        }
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.args(["a_panic_is_reported", "--nocapture"]).env(IS_CHILD, "1").output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(2), "{stderr}");
        let [finding]: [serde_json::Value; 1] = serde_json::from_str(&stderr).unwrap();
        let message = finding["message"].as_str().unwrap();
        assert!(finding["code"] == "internal" && message.contains("panics.rs:") && message.ends_with(": out of reach"));
        let directory = stdout.lines().last().unwrap();
        assert!(directory.contains("podgraft-") && !Path::new(directory).exists(), "{stdout}");
    }
}
