//! What a command has made. Nothing of it leaves the process until the whole run is known to have succeeded.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::files::write::Change;
use crate::format::Format;
use crate::value::Value;
use crate::value::json::{self, Layout};
use crate::yaml;

pub type Printer = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()>>;

#[derive(Default)]
pub struct Output {
    pub stdout: Option<Printer>,
    pub files: Vec<Change>,
    /// Whether to exit 1.
    pub has_findings: bool,
    /// Whether notes are reported beside errors and warnings.
    pub shows_notes: bool,
    /// Lines for stderr that belong to the result, where stdout has another use.
    pub report: Option<String>,
    /// One line for a terminal.
    pub summary: Option<String>,
}

impl Output {
    pub fn printing(print: impl FnOnce(&mut dyn Write) -> io::Result<()> + 'static) -> Output {
        Output { stdout: Some(Box::new(print)), ..Output::default() }
    }

    pub fn text(text: String) -> Output {
        Output::printing(move |out| out.write_all(text.as_bytes()))
    }

    /// `data` as JSON or YAML, or what `text` makes of it.
    pub fn report<T: Serialize>(data: &T, format: Format, text: impl FnOnce(&T) -> String) -> Output {
        Output::text(match format {
            Format::Text | Format::Markdown => text(data),
            Format::Json => json(data),
            Format::Yaml => yaml::print(&Value::from_serialize(data).unwrap_or_default()),
        })
    }
}

/// Through our own writer, which also escapes the control characters that JSON would allow.
pub fn json(data: &impl Serialize) -> String {
    json::to_string(&Value::from_serialize(data).unwrap_or_default(), json::PRETTY) + "\n"
}

/// One object as an item of [`write_list`].
pub fn list_item(object: &Value) -> String {
    json::to_string(object, Layout::Indented { margin: "    ", unit: "  " })
}

pub fn write_list(items: impl Iterator<Item = String>, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [")?;
    let mut is_empty = true;
    for item in items {
        write!(out, "{}\n    {item}", if std::mem::take(&mut is_empty) { "" } else { "," })?;
    }
    writeln!(out, "{}]\n}}", if is_empty { "" } else { "\n  " })
}

/// Lets `write` use ANSI colours, and strips them unless they are wanted.
pub fn with_colour(
    is_coloured: bool,
    out: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut styled = Vec::new();
    write(&mut styled)?;
    out.write_all(&if is_coloured { styled } else { anstream::adapter::strip_bytes(&styled).into_vec() })
}

/// A path as a shell must be given it, in a command that podgraft suggests.
pub fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    if text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        text
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
