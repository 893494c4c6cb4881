//! Runs the real binary in fresh directories. Tests that need another program are `#[ignore]`d, and `.ci/run` runs them.

#![cfg(unix)]

mod admission;
mod architecture;
mod cluster;
mod conformance;
mod diagnostics;
mod docs;
mod explain;
mod files;
mod fixtures;
mod generate;
mod hosts;
mod inject;
mod limits;
mod ordering;
mod plan;
mod pods;
mod properties;
mod proposals;
mod record;
mod released;
mod revisions;
mod sandbox;
mod settings;
