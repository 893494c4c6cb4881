//! Kubernetes' own vocabulary: selectors, quantities, image references, defaults, types and validation.

mod amount;
pub mod defaults;
mod dialect;
pub mod image;
pub mod labels;
pub mod merge_patch;
pub mod names;
pub mod pod;
mod quantity;
pub mod schema;
mod selector;
pub mod validate;

pub use amount::{Amount, Rounding};
pub use dialect::{Dialect, Gate, Gates};
pub use quantity::Quantity;
pub use selector::Selector;
