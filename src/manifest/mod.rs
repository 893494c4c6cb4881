//! Streams, Lists, object identity, and where each kind keeps its templates.

mod kinds;
mod locate;
mod object;
mod source;
mod unreadable;

pub use kinds::{CustomKind, KRUISE_GROUP, Kind, Template};
pub use locate::{Located, Place};
pub use object::{Id, Object};
pub use source::{Parsed, Source};
