//! Running inside kustomize, which passes no subcommand: as a KRM exec function, or as a legacy exec plugin.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::config::Config;
use super::files::STDIN;
use super::session::{Session, Stop};
use crate::diagnostic::{Code, Diagnostic};
use crate::manifest::{Object, Source};
use crate::{decoration, sidecarset};

/// How the program was started.
pub enum Call {
    Ordinary,
    /// With no command, and something piped in: that must be a ResourceList.
    Bare,
    /// With the file that holds the plugin's config.
    Legacy(PathBuf),
}

impl Call {
    /// Turns either of kustomize's calls into one of `inject`.
    pub fn recognise(arguments: &mut Vec<OsString>) -> Call {
        let is_plugin = std::env::var_os("KUSTOMIZE_PLUGIN_CONFIG_ROOT").is_some();
        match arguments.get_mut(1) {
            Some(first) if is_plugin && Path::new(first).is_absolute() => {
                Call::Legacy(std::mem::replace(first, "inject".into()).into())
            }
            None if !io::stdin().is_terminal() => {
                arguments.push("inject".into());
                Call::Bare
            }
            _ => Call::Ordinary,
        }
    }

    /// Takes the settings from kustomize if that is the caller, and says whether it is.
    pub fn configure(self, session: &mut Session) -> Result<bool, Stop> {
        let flags = &session.flags;
        let reads_stdin = flags.paths.iter().chain(&flags.filename).all(|path| path == Path::new(STDIN))
            && !io::stdin().is_terminal();
        let found = match &self {
            Call::Legacy(path) => session.reader.read_file(path).and_then(|source| first_object(&source)).map(Some),
            _ if reads_stdin => session.peek_stdin().and_then(function_config),
            _ => Ok(None),
        };
        let config = match session.check(found)? {
            None if matches!(self, Call::Bare) => {
                let finding = Diagnostic::error(
                    Code::Usage,
                    "no command was given, and the input is no ResourceList from kustomize",
                );
                return Err(session.fail(finding.hint("try `podgraft inject`, or `podgraft --help`")));
            }
            None => return Ok(false),
            Some(Some(policy)) if sidecarset::is_sidecarset(&policy.id) || decoration::is_decoration(&policy.id) => {
                let mut config = Config::default();
                config.spec.owner = Some(policy.id.name.to_string());
                session.config_policy = Some(without_plugin_fields(policy));
                config
            }
            Some(Some(settings)) => session.check(Config::from_object(&settings, true))?,
            Some(None) => Config::default(),
        };
        session.configure(&config)?;
        session.settings.paths = vec![STDIN.into()];
        Ok(true)
    }
}

fn first_object(source: &Source) -> Result<Option<Object>, Diagnostic> {
    source.chunks.first().map_or(Ok(None), |chunk| Ok(source.parse(chunk)?.objects.into_iter().next()))
}

/// Nothing unless the source is a ResourceList, and then its config, if it has one.
fn function_config(source: &Source) -> Result<Option<Option<Object>>, Diagnostic> {
    let ([chunk], true) = (source.chunks.as_slice(), source.file.text.contains("ResourceList")) else {
        return Ok(None);
    };
    let document = source.document(chunk)?;
    if document.value()["kind"].str() != "ResourceList" {
        return Ok(None);
    }
    let is_given = document.value()["functionConfig"].has_children();
    Ok(Some(if is_given { source.object_at(chunk, &document, "functionConfig".into())? } else { None }))
}

fn without_plugin_fields(mut policy: Object) -> Object {
    policy.value.entries_mut().retain(|(key, _)| !matches!(key.as_str(), "argsOneLiner" | "argsFromFile"));
    policy
}
