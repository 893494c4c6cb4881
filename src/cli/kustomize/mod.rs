//! kustomize as the caller, as a program that `-k` calls, and as what will read the files that podgraft writes.

mod build;
mod function;
pub mod overlays;
mod renames;

pub use build::Build;
pub use function::Call;
