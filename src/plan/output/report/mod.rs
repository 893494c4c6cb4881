//! A plan written out for people or programs.

mod facts;
mod json;
mod markdown;
mod outline;
mod text;
mod waves;
mod wording;

use std::io::{self, Write};

pub use outline::Detail;

pub use crate::format::Format;
use crate::plan::UpdatePlan;
use crate::value::Value;
use crate::yaml;

pub fn write(plan: &UpdatePlan, format: Format, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Text => text::write(plan, detail, out),
        Format::Markdown => markdown::write(plan, detail, out),
        Format::Json => json::write(plan, out),
        Format::Yaml => out.write_all(yaml::print(&Value::from_serialize(plan)?).as_bytes()),
    }
}
