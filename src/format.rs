//! The formats of output. Each command takes some of them.

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Markdown,
    Json,
    Yaml,
}
