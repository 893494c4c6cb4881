//! A file per command. Each makes an `Output`, and writes nothing itself.

pub mod completions;
pub mod diff;
pub mod explain;
pub mod inject;
mod manifests;
pub mod plan;
pub mod pods;
mod present;
pub mod revision;
pub mod uninject;
pub mod validate;
