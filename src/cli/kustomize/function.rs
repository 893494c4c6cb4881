//! Running inside kustomize, which passes no subcommand: as a KRM exec function, or as a legacy exec plugin.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::cli::args::Flags;
use crate::cli::config::{Config, Host};
use crate::cli::files::{Files, Reader, STDIN};
use crate::diagnostic::{Code, Diagnostic};
use crate::kube::pod;
use crate::manifest::{Object, Source};
use crate::value::Value;
use crate::{decoration, sidecarset};

/// What kustomize sent beside the objects.
struct Request {
    host: Host,
    config: Option<Object>,
}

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

    /// The settings from kustomize, or `None` if that is not the caller.
    pub fn config(self, flags: &Flags, reader: &Reader, reminds: bool) -> Result<Option<Config>, Diagnostic> {
        let flags = &flags.shared;
        let reads_stdin = flags.kustomize.is_empty()
            && flags.paths.iter().chain(&flags.filename).all(|path| path == Path::new(STDIN))
            && !io::stdin().is_terminal();
        let request = match &self {
            Call::Legacy(path) => {
                let config = first_object(&Files::new(reader).read_file(path)?)?;
                Some(Request { host: Host::KustomizeBuild, config })
            }
            Call::Ordinary | Call::Bare if reads_stdin => reader.peek_stdin(reminds, resource_list)??,
            Call::Ordinary | Call::Bare => None,
        };
        if request.is_none() && matches!(self, Call::Bare) {
            let message = "no command was given, and the input is no ResourceList from kustomize";
            return Err(Diagnostic::error(Code::Usage, message).hint("try `podgraft inject`, or `podgraft --help`"));
        }
        request.map(Request::into_config).transpose()
    }
}

impl Request {
    fn into_config(self) -> Result<Config, Diagnostic> {
        let mut config = Config { host: self.host, ..Config::default() };
        match self.config {
            Some(mut policy) if sidecarset::is_sidecarset(&policy.id) || decoration::is_decoration(&policy.id) => {
                policy.value.entries_mut().retain(|(key, _)| !matches!(key.as_str(), "argsOneLiner" | "argsFromFile"));
                config.spec.owner = Some(policy.id.name.to_string());
                config.policy = Some(policy);
            }
            Some(settings) => config = Config::from_object(&settings, self.host)?,
            None => {}
        }
        Ok(config)
    }
}

fn first_object(source: &Source) -> Result<Option<Object>, Diagnostic> {
    source.chunks.first().map_or(Ok(None), |chunk| Ok(source.parse(chunk)?.objects.into_iter().next()))
}

/// `None` unless the source is a ResourceList.
fn resource_list(source: &Source) -> Result<Option<Request>, Diagnostic> {
    let document = if source.file.text.contains("ResourceList") { source.only_document()? } else { None };
    let Some((list, span)) = document.filter(|(list, _)| list["kind"].str() == "ResourceList") else { return Ok(None) };
    let is_in_place = source.readable_objects().next().is_some_and(|first| is_written_back(&first.value));
    let is_given = list["functionConfig"].has_children();
    Ok(Some(Request {
        host: if is_in_place { Host::InPlaceFunction } else { Host::KustomizeBuild },
        config: if is_given { source.object_at(&list, &span, "functionConfig".into())? } else { None },
    }))
}

/// An in-place host marks each item with its file. `kustomize build` marks each with an id of its own instead.
fn is_written_back(item: &Value) -> bool {
    let annotations = pod::annotations(item);
    let has_file =
        annotations.has("internal.config.kubernetes.io/path") || annotations.has("config.kubernetes.io/path");
    has_file && !annotations.has("kustomize.config.k8s.io/id")
}
