//! A plan written out for people or programs.

mod markdown;
mod outline;
mod text;

use std::io::{self, Write};

use super::UpdatePlan;
use crate::value::Value;
use crate::yaml;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// With ANSI colours, for the writer to strip where they are not wanted.
    Text,
    Markdown,
    Json,
    Yaml,
}

pub fn write(plan: &UpdatePlan, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Text => text::write(plan, out),
        Format::Markdown => markdown::write(plan, out),
        Format::Json => {
            serde_json::to_writer_pretty(&mut *out, plan)?;
            writeln!(out)
        }
        Format::Yaml => out.write_all(yaml::print(&Value::from_serialize(plan)?).as_bytes()),
    }
}
