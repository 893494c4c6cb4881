//! The policies of a run: reading them, validating them, and saying which apply to a Pod.

pub mod bookkeeping;
mod draw;
mod id;
pub mod lint;
pub mod marks;
mod renames;
mod select;
mod skip;
mod store;
pub mod target;
mod values;

pub use bookkeeping::Bookkeeping;
pub use id::{PolicyId, PolicyKind, PolicyName};
pub use renames::{FieldPart, Mention, Renames};
pub use select::{Candidate, ChosenDecoration, ChosenSet, CountPartitions, Selection, Trace};
pub use skip::Skip;
pub use store::{Policies, Role, drop_upstream_only, is_consumed, prepare};
