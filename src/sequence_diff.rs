//! The differences between two sequences of text, such as lines or arguments.
//!
//! `similar::capture_diff_slices` would compile all six of that crate's algorithms, once for each type of item.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers, patience};

/// Few operations.
pub fn shortest(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut found = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut found, old, 0..old.len(), new, 0..new.len());
    found.into_inner().into_inner().into_ops()
}

/// Operations that keep the items which occur only once, as a reader of a diff expects.
pub fn readable(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut found = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = patience::diff(&mut found, old, 0..old.len(), new, 0..new.len());
    found.into_inner().into_inner().into_ops()
}
